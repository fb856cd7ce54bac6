//! Calls generated code, and does what it asks for.
//!
//! Generated code is trusted to stay within the sizes that its translation states: every address
//! is a fixed offset below those sizes, plus an index that is clamped at its use.
#![allow(unsafe_code)]

use std::mem;
use std::ops::Range;

use tilepipe_ir::{MAX_LOOP_ITERATIONS, Runaway, Vec4};

use crate::dialect::{DONE_STATUS, FIRST_SERVICE_STATUS, LOOP_LIMIT_STATUS};
use crate::executable::Executable;
use crate::service::{RowAt, Service, Task};
use crate::span::Span;
use crate::translate::Interface;
use crate::{LaneMask, MOST_BATCHES, Row, Sample, Scratch, Taps, Textures, Uniforms};

type Entry = unsafe extern "C" fn(*mut Row, *mut Row, *const Vec4, *const Vec4, *const u32) -> u32;

/// A [`Kernel`](crate::Kernel) with all that it reads and writes. Sizes have been checked, so a
/// batch costs little more than a call.
pub struct Bound<'a, T> {
    entry: Entry,
    interface: &'a Interface,
    uniforms: Uniforms<'a>,
    span: Span<'a>,
    batches: usize,
    /// The batches that count each lane's iterations, one bit each.
    counting: u32,
    textures: T,
}

impl<'a, T: Textures> Bound<'a, T> {
    /// `rows` holds so many `batches`, each `stride` rows after the one before.
    #[inline(always)]
    pub(crate) fn new(
        executable: &'a Executable,
        uniforms: Uniforms<'a>,
        (rows, stride, batches): (&'a mut [Row], usize, usize),
        scratch: &'a mut Scratch,
        textures: T,
    ) -> Self {
        let extent = &executable.extent;
        assert!(uniforms.constants.len() >= extent.constants, "too few constants");
        assert!(uniforms.derived.len() >= extent.derived, "too few derived constants");
        assert!(stride >= extent.batch_rows && rows.len() >= stride * batches, "too few rows");
        let frames = scratch.frames(extent.frame_rows * batches);
        Self {
            // SAFETY: the mapping holds a function of this type there, and is borrowed for `'a`.
            entry: unsafe { mem::transmute::<*const u8, Entry>(executable.entry()) },
            interface: &executable.interface,
            uniforms,
            span: Span { rows, stride, frames, frame_stride: extent.frame_rows },
            batches,
            counting: 0,
            textures,
        }
    }

    /// The rows that it was bound to.
    #[inline(always)]
    pub fn rows(&mut self) -> &mut [Row] {
        self.span.rows
    }

    /// Runs `lanes` of the first batch, helpers included, and returns those that did not discard.
    /// The other lanes may hold any bits.
    #[inline(always)]
    pub fn run(&mut self, lanes: LaneMask) -> Result<LaneMask, Runaway> {
        let mut masks = [lanes];
        self.run_span(&mut masks).map(|()| masks[0])
    }

    /// The same for a batch for each mask, out of which it takes the lanes that discard. Batches
    /// that reach the same texture instruction are sampled together.
    ///
    /// # Panics
    ///
    /// If there are more masks than batches were bound.
    #[inline(always)]
    pub fn run_span(&mut self, masks: &mut [LaneMask]) -> Result<(), Runaway> {
        let mut statuses = [DONE_STATUS; MOST_BATCHES];
        let (statuses, mut waiting) = (&mut statuses[..masks.len()], DONE_STATUS);
        self.counting = 0;
        for (batch, &lanes) in masks.iter().enumerate().filter(|(_, lanes)| **lanes != 0) {
            self.prepare_frame(batch, lanes);
            statuses[batch] = match self.interface.starts_with_service {
                true => FIRST_SERVICE_STATUS,
                false => self.resume(batch, DONE_STATUS, lanes)?,
            };
            waiting |= statuses[batch];
        }
        while mem::replace(&mut waiting, DONE_STATUS) != DONE_STATUS {
            let mut first = 0;
            while let Some(&status) = statuses.get(first) {
                let alike = statuses[first..].iter().take_while(|&&own| own == status).count();
                let batches = first..first + alike;
                first = batches.end;
                if status == DONE_STATUS {
                    continue;
                }
                let service = &self.interface.services[(status - FIRST_SERVICE_STATUS) as usize];
                self.perform(service, batches.clone(), masks);
                for batch in batches {
                    statuses[batch] = self.resume(batch, status, masks[batch])?;
                    waiting |= statuses[batch];
                }
            }
        }
        if let Some(row) = self.interface.discard_row {
            for (batch, lanes) in masks.iter_mut().enumerate() {
                *lanes &= !self.span.frame(batch)[row].to_mask();
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn prepare_frame(&mut self, batch: usize, lanes: LaneMask) {
        let Interface { zeroed_rows, entry_row, .. } = *self.interface;
        if zeroed_rows == 0 {
            return;
        }
        for (index, row) in self.span.frame(batch)[..zeroed_rows].iter_mut().enumerate() {
            *row = Row::from_mask(if entry_row == Some(index) { lanes } else { 0 });
        }
    }

    /// Goes on where a batch returned `status`, and gives its next one.
    #[inline(always)]
    fn resume(&mut self, batch: usize, status: u32, lanes: LaneMask) -> Result<u32, Runaway> {
        match self.call(batch, status) {
            LOOP_LIMIT_STATUS => self.restart_counting_each_lane(batch, lanes),
            status => Ok(status),
        }
    }

    #[cold]
    fn restart_counting_each_lane(
        &mut self,
        batch: usize,
        lanes: LaneMask,
    ) -> Result<u32, Runaway> {
        if self.counting >> batch & 1 != 0 {
            return Err(Runaway);
        }
        self.counting |= 1 << batch;
        self.prepare_frame(batch, lanes);
        for &row in &self.interface.counter_rows {
            self.span.frame(batch)[row].0.fill(MAX_LOOP_ITERATIONS);
        }
        self.resume(batch, DONE_STATUS, lanes)
    }

    #[inline(always)]
    fn call(&mut self, batch: usize, status: u32) -> u32 {
        assert!(batch < self.batches, "too many masks");
        let (Uniforms { constants, derived, .. }, span) = (self.uniforms, &mut self.span);
        let frame = span.frames.as_mut_ptr().wrapping_add(batch * span.frame_stride);
        let rows = span.rows.as_mut_ptr().wrapping_add(batch * span.stride);
        // SAFETY: `new` has checked that each pointer is to as much memory as the code uses.
        unsafe { (self.entry)(frame, rows, constants.as_ptr(), derived.as_ptr(), &status) }
    }

    #[inline(always)]
    fn perform(&mut self, service: &Service<RowAt>, batches: Range<usize>, masks: &[LaneMask]) {
        let mut active = [0; MOST_BATCHES];
        let active = &mut active[..batches.len()];
        for (active, batch) in active.iter_mut().zip(batches.clone()) {
            *active = service.mask.map_or(masks[batch], |at| self.span.row(batch, at).to_mask());
        }
        if let Task::Taps { sampler, is_implicit, distinct: [s, t, _], ref taps } = service.task {
            let args = &service.args[..];
            let (coords, result) =
                ([&args[..s], &args[s..s + t], &args[s + t..]], service.result_row());
            let span = self.span.from(batches.start);
            let mut request = Taps { sampler, is_implicit, taps, active, coords, result, span };
            return self.textures.sample_taps(&mut request);
        }
        let span = &mut self.span;
        for (batch, &active) in batches.zip(&*active) {
            let Task::Sample { sampler, coords, reference, lod, offset, components } = service.task
            else {
                service.perform(span, batch, self.uniforms, active);
                continue;
            };
            let (rows, texels) = span.around_texels(batch, service.result_row());
            let argument = |index: u8| rows.get(service.args[usize::from(index)]).floats();
            let request = Sample {
                sampler,
                coords: coords.map(argument),
                reference: reference.map(argument),
                lod: lod.map(argument),
                offset,
                active: active.into(),
                components,
            };
            self.textures.sample(&request, texels);
        }
    }
}
