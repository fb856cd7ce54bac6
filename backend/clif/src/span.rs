//! The memory of several batches that go through a kernel together.

use crate::Row;
use crate::service::RowAt;

/// The most batches in a span.
pub const MOST_BATCHES: usize = 8;

/// Each batch's rows and its frame.
pub struct Span<'a> {
    pub rows: &'a mut [Row],
    pub stride: usize,
    pub frames: &'a mut [Row],
    pub frame_stride: usize,
}

/// The rows of one batch, but for four of its frame.
pub struct OtherRows<'a> {
    before: &'a [Row],
    after: &'a [Row],
    batch: &'a [Row],
}

impl Span<'_> {
    /// The batches from `first` on.
    #[inline(always)]
    pub fn from(&mut self, first: usize) -> Span<'_> {
        let Self { stride, frame_stride, .. } = *self;
        let (rows, frames) =
            (&mut self.rows[first * stride..], &mut self.frames[first * frame_stride..]);
        Span { rows, stride, frames, frame_stride }
    }

    /// A batch's frame and its rows.
    #[inline(always)]
    pub fn batch(&mut self, batch: usize) -> (&mut [Row], &mut [Row]) {
        (
            &mut self.frames[batch * self.frame_stride..][..self.frame_stride],
            &mut self.rows[batch * self.stride..][..self.stride],
        )
    }

    #[inline(always)]
    pub fn frame(&mut self, batch: usize) -> &mut [Row] {
        &mut self.frames[batch * self.frame_stride..][..self.frame_stride]
    }

    /// The rows from one of the first batch on, and the distance to the same row of the next.
    #[inline(always)]
    pub fn column(&self, at: RowAt) -> (&[Row], usize) {
        match at {
            RowAt::Frame(row) => (&self.frames[row..], self.frame_stride),
            RowAt::Batch(row) => (&self.rows[row..], self.stride),
        }
    }

    #[inline(always)]
    pub fn row(&self, batch: usize, at: RowAt) -> &Row {
        let (rows, stride) = self.column(at);
        &rows[batch * stride]
    }

    /// Lends the four rows of a batch's frame from `first` on, beside its others.
    #[inline(always)]
    pub fn around_texels(&mut self, batch: usize, first: usize) -> (OtherRows<'_>, &mut [Row; 4]) {
        let (frame, batch) = self.batch(batch);
        let (before, rest) = frame.split_at_mut(first);
        let (texels, after) = rest.split_first_chunk_mut().expect("the service fits the frame");
        (OtherRows { before, after, batch }, texels)
    }
}

impl<'a> OtherRows<'a> {
    #[inline(always)]
    pub fn get(&self, at: RowAt) -> &'a Row {
        match at {
            RowAt::Frame(row) if row < self.before.len() => &self.before[row],
            RowAt::Frame(row) => &self.after[row - self.before.len() - 4],
            RowAt::Batch(row) => &self.batch[row],
        }
    }
}
