//! Images that the application gives, from its memory or from a pixel buffer.

use std::borrow::Cow;

use tilepipe_pipe::{Format, Rect};

use super::{
    format::{Contents, Encoding, LUMINANCE, PixelFormat},
    row::Row,
    shuffle::{self, Shuffle},
    store::{PixelLayout, PixelStore, Unpacked},
    transfer::PixelTransfer,
};
use crate::{
    Context,
    abi::In,
    device::Driver,
    error::{Result, out_of_memory, unsigned},
};

/// The most bytes that are kept of one image, for a display list.
const MAX_COPY_BYTES: usize = 1 << 30;

/// An image with at least one pixel.
pub(crate) struct ClientImage<'a> {
    pub format: PixelFormat,
    pub size: [u32; 3],
    store: PixelStore,
    data: Unpacked<'a>,
}

impl ClientImage<'_> {
    pub fn recycle(self, driver: &mut Driver) {
        self.data.recycle(driver);
    }

    /// Its first slice.
    pub(super) fn rect(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.size[0], height: self.size[1] }
    }

    fn whole_row(&self, y: usize, z: usize) -> &[u8] {
        let PixelLayout { row_stride, image_stride, counts, .. } = self.data.layout;
        &self.data.bytes[z * image_stride + y * row_stride..][..counts[0]]
    }

    /// The bits of a bitmap's row from `x` on, in bytes whose top bits come first.
    pub(super) fn row_bits(&self, [x, y, z]: [usize; 3], width: usize) -> impl Iterator<Item = u8> {
        let (row, first) = (self.whole_row(y, z), self.store.first_bit() + x);
        let byte = move |at: usize| match row.get(first / 8 + at) {
            Some(byte) if self.store.is_lsb_first => byte.reverse_bits(),
            byte => byte.copied().unwrap_or(0),
        };
        (0..width.div_ceil(8)).map(move |at| {
            let aligned = u16::from_be_bytes([byte(at), byte(at + 1)]) << (first % 8) >> 8;
            aligned as u8 & u8::MAX << (8 * at + 8).saturating_sub(width)
        })
    }

    /// The pixels of a row from `x` on, as [`Row::load_pixels`] takes them.
    fn row_bytes(&self, start @ [x, y, z]: [usize; 3], width: usize) -> Cow<'_, [u8]> {
        if self.format.encoding == Encoding::Bit {
            return self.row_bits(start, width).collect();
        }
        let (pixel, element) = (self.format.pixel_bits() / 8, self.format.element_bytes());
        let mut bytes = Cow::Borrowed(&self.whole_row(y, z)[x * pixel..][..width * pixel]);
        if self.store.swaps_bytes && element > 1 {
            bytes.to_mut().chunks_exact_mut(element).for_each(<[u8]>::reverse);
        }
        bytes
    }

    /// The way from its bytes to a texel's, if no arithmetic is needed.
    fn shuffle(&self, stored: Format, channels: &[usize]) -> Option<Shuffle> {
        shuffle::byte_channels(stored)?;
        let given: Vec<_> = self.format.byte_channels()?.collect();
        let source = |at: usize| {
            let channel = channels.get(at).copied();
            let gives = |&of: &usize| Some(of) == channel || of == LUMINANCE && channel < Some(3);
            let found = channel.and_then(|_| given.iter().position(gives));
            found.unwrap_or(if channel.unwrap_or(at) == 3 { shuffle::ONE } else { shuffle::ZERO })
        };
        Some(Shuffle::new(given.len(), (0..stored.bytes()).map(source)))
    }

    /// One slice as tightly packed, uncompressed texels. A colour's `channels` are stored in that
    /// order, and an sRGB format takes them as they are.
    pub fn texels(
        &self,
        transfer: &PixelTransfer,
        slice: u32,
        stored: Format,
        channels: &[usize],
    ) -> Cow<'_, [u8]> {
        self.part_as_texels(transfer, [0, 0, slice], [self.size[0], self.size[1]], stored, channels)
    }

    /// The same for a rectangle inside a slice.
    pub(super) fn part_as_texels(
        &self,
        transfer: &PixelTransfer,
        origin: [u32; 3],
        size: [u32; 2],
        stored: Format,
        channels: &[usize],
    ) -> Cow<'_, [u8]> {
        let ([x, y, z], [width, height]) =
            (origin.map(|at| at as usize), size.map(|side| side as usize));
        let (layout, row_len) = (self.data.layout, width * stored.bytes());
        let shuffle = self.shuffle(stored, channels).filter(|_| transfer.keeps(stored));
        let is_same = |shuffle: &Shuffle| {
            shuffle::byte_channels(stored).is_some_and(|used| shuffle.is_identity(used))
        };
        if shuffle.as_ref().is_some_and(is_same)
            && !self.store.swaps_bytes
            && (x, layout.row_stride) == (0, row_len)
        {
            let start = z * layout.image_stride + y * row_len;
            return self.data.bytes[start..][..row_len * height].into();
        }
        let (mut texels, mut row) = (vec![0; row_len * height], Row::default());
        for (y, texels) in (y..).zip(texels.chunks_exact_mut(row_len)) {
            let bytes = self.row_bytes([x, y, z], width);
            if let Some(shuffle) = &shuffle {
                shuffle.apply(&bytes, texels);
                continue;
            }
            row.load_pixels(self.format, &bytes, width);
            match self.format.contents {
                Contents::ColorIndex => transfer.look_up_colors(&mut row),
                _ => transfer.apply(&mut row),
            }
            row.store_texels(stored, channels, texels);
        }
        texels.into()
    }
}

impl Context {
    /// `None` if the command has no pixels.
    pub(crate) fn client_image<'a>(
        &self,
        driver: &mut Driver,
        format: PixelFormat,
        size: [u32; 3],
        store: PixelStore,
        pointer: In<u8>,
    ) -> Result<Option<ClientImage<'a>>> {
        let layout = store.layout_of_bits(size, format.pixel_bits())?;
        if layout.len == 0 {
            return Ok(None);
        }
        let data = self.unpacked(driver, pointer, layout, format.element_bytes())?;
        Ok(data.map(|data| ClientImage { format, size, store, data }))
    }

    /// A copy of an image, as [`Context::with_tight_unpacking`] reads it: with no gaps but to end
    /// each row of a bitmap, whose top bits come first.
    pub(crate) fn tight_image(
        &self,
        [format, data_type]: [u32; 2],
        [width, height, depth]: [i32; 3],
        is_3d: bool,
        pointer: In<u8>,
    ) -> Result<Option<Vec<u8>>> {
        let size = [unsigned(width)?, unsigned(height)?, unsigned(depth)?];
        let format = PixelFormat::new(format, data_type)?;
        let len = PixelStore::TIGHT.layout_of_bits(size, format.pixel_bits())?.len;
        let mut copy = Vec::new();
        out_of_memory("the image is too large to copy")
            .unless(len <= MAX_COPY_BYTES && copy.try_reserve_exact(len).is_ok())?;
        let store = if is_3d { self.pixels.unpack } else { self.pixels.unpack.flat() };
        let mut driver = self.device.lock()?;
        let Some(image) = self.client_image(&mut driver, format, size, store, pointer)? else {
            return Ok(None);
        };
        let [width, height, depth] = size.map(|side| side as usize);
        for row in 0..height * depth {
            copy.extend_from_slice(&image.row_bytes([0, row % height, row / height], width));
        }
        image.recycle(&mut driver);
        Ok(Some(copy))
    }

    /// Runs commands whose images are copies of ours.
    pub(crate) fn with_tight_unpacking<T>(&mut self, commands: impl FnOnce(&mut Self) -> T) -> T {
        let store = std::mem::replace(&mut self.pixels.unpack, PixelStore::TIGHT);
        let buffer = self.buffers.pixel_unpack.take();
        let outcome = commands(self);
        (self.pixels.unpack, self.buffers.pixel_unpack) = (store, buffer);
        outcome
    }

    /// Bytes to which no storage mode applies, from memory or from the unpack buffer.
    pub(crate) fn unpacked_bytes<'a>(
        &self,
        pointer: In<u8>,
        len: usize,
        element_bytes: usize,
    ) -> Result<Option<Cow<'a, [u8]>>> {
        let layout = PixelLayout::run(len);
        let data = self.unpacked(&mut *self.device.lock()?, pointer, layout, element_bytes)?;
        Ok(data.map(|data| data.bytes))
    }
}
