//! Images that the application takes, into its memory or into a pixel buffer.

use tilepipe_pipe::{Channel, Format, ir::math::saturate};

use super::{
    format::{Encoding, LUMINANCE, PixelFormat},
    row::Row,
    shuffle::{self, Shuffle},
    store::{PixelLayout, PixelStore},
    transfer::PixelTransfer,
};
use crate::{Context, abi::Out, buffer::Buffer, device::Driver, error::Result, names::Shared};

/// Room for an image, which is known to be there.
pub(crate) struct PixelSink {
    format: PixelFormat,
    size: [u32; 3],
    store: PixelStore,
    destination: Destination,
}

struct Destination {
    layout: PixelLayout,
    buffer: Option<Shared<Buffer>>,
    out: Out<u8>,
    /// Where the first pixel is, in the buffer or after `out`.
    start: usize,
}

/// Tightly packed rows of uncompressed texels, and how they become pixels.
pub(crate) struct TexelRows<'a> {
    pub format: Format,
    pub texels: &'a [u8],
    pub width: u32,
    /// From the stored channels to red, green, blue and alpha.
    pub swizzle: [Channel; 4],
    /// For a read of the framebuffer, whose luminance is also the sum of red, green and blue. A
    /// texture's texels pass no transfer, and their luminance is red.
    pub transfer: Option<&'a PixelTransfer>,
}

impl Destination {
    fn write(&self, driver: &mut Driver, offset: usize, bytes: &[u8]) -> Result {
        match &self.buffer {
            Some(buffer) => buffer.lock().write_pixels(driver, self.start + offset, bytes)?,
            None => self.out.skip(self.start + offset).copy_from(bytes),
        }
        Ok(())
    }

    fn read(&self, driver: &mut Driver, offset: usize, len: usize) -> Result<Vec<u8>> {
        let at = self.start + offset;
        match &self.buffer {
            Some(buffer) => buffer.lock().read_pixels(driver, at, len),
            None => {
                Ok(self.out.as_input().skip(at).bytes(len).map_or(vec![0; len], <[u8]>::to_vec))
            }
        }
    }
}

/// Where a swizzle takes a channel from: a stored channel, or a constant of [`Shuffle`].
fn source(channel: Channel) -> usize {
    match channel {
        Channel::Red => 0,
        Channel::Green => 1,
        Channel::Blue => 2,
        Channel::Alpha => 3,
        Channel::Zero => shuffle::ZERO,
        Channel::One => shuffle::ONE,
    }
}

impl PixelSink {
    /// The way from a texel's bytes to a pixel's, if no arithmetic is needed.
    fn shuffle(&self, rows: &TexelRows<'_>) -> Option<Shuffle> {
        let stored = shuffle::byte_channels(rows.format)?;
        let is_computed = rows.transfer.is_some_and(|transfer| {
            !transfer.keeps(rows.format) || self.format.components.contains(&LUMINANCE)
        });
        let channels = self.format.byte_channels().filter(|_| !is_computed)?;
        let sources = channels.map(|channel| match source(rows.swizzle[channel % LUMINANCE]) {
            3 if stored < 4 => shuffle::ONE,
            missing @ ..3 if missing >= stored => shuffle::ZERO,
            source => source,
        });
        Some(Shuffle::new(rows.format.bytes(), sources))
    }

    fn convert(&self, rows: &TexelRows<'_>, texels: &[u8], row: &mut Row, pixels: &mut [u8]) {
        row.load_texels(rows.format, texels);
        if rows.swizzle != Channel::RGBA {
            for color in &mut row.colors {
                let [red, green, blue, alpha] = *color;
                *color = rows.swizzle.map(|from| [red, green, blue, alpha, 0.0, 1.0][source(from)]);
            }
        }
        rows.transfer.inspect(|transfer| transfer.apply(row));
        let is_clamped = !(rows.format.is_float() && self.format.is_float());
        let clamp = |value| if is_clamped { saturate(value) } else { value };
        row.colors.iter_mut().for_each(|color| *color = color.map(clamp));
        let luminance = |[red, green, blue, _]: [f32; 4]| match rows.transfer {
            Some(_) => clamp(red + green + blue),
            None => red,
        };
        row.store_pixels(self.format, luminance, pixels);
    }

    /// Writes a rectangle of the image, which starts at `origin`.
    pub fn write(&self, driver: &mut Driver, origin: [u32; 3], rows: &TexelRows<'_>) -> Result {
        let from_len = rows.format.rect_bytes(rows.width, 1);
        if rows.texels.is_empty() {
            return Ok(());
        }
        let to_len = (rows.width as usize * self.format.pixel_bits()).div_ceil(8);
        let mut pixels = vec![0; rows.texels.len() / from_len * to_len];
        let (shuffle, mut row) = (self.shuffle(rows), Row::default());
        for (from, to) in rows.texels.chunks_exact(from_len).zip(pixels.chunks_exact_mut(to_len)) {
            match &shuffle {
                Some(shuffle) => shuffle.apply(from, to),
                None => self.convert(rows, from, &mut row, to),
            }
        }
        self.write_pixels(driver, origin, rows.width, &mut pixels)
    }

    /// Writes one whole slice of a texture.
    pub fn write_texture(
        &self,
        driver: &mut Driver,
        slice: u32,
        format: Format,
        texels: &[u8],
        swizzle: [Channel; 4],
    ) -> Result {
        let rows = TexelRows { format, texels, width: self.size[0], swizzle, transfer: None };
        self.write(driver, [0, 0, slice], &rows)
    }

    /// Writes rows as [`Row::store_pixels`] gives them.
    fn write_pixels(
        &self,
        driver: &mut Driver,
        origin: [u32; 3],
        width: u32,
        pixels: &mut [u8],
    ) -> Result {
        let ([x, y, z], width) = (origin.map(|at| at as usize), width as usize);
        let (layout, bits) = (self.destination.layout, self.format.pixel_bits());
        let start = z * layout.image_stride + y * layout.row_stride;
        let (offsets, len) = ((start..).step_by(layout.row_stride), (width * bits).div_ceil(8));
        if self.format.encoding == Encoding::Bit {
            let mut rows = offsets.zip(pixels.chunks_exact(len));
            return rows.try_for_each(|(at, row)| self.write_bits(driver, at, x, width, row));
        }
        if self.store.swaps_bytes {
            pixels.chunks_exact_mut(self.format.element_bytes()).for_each(<[u8]>::reverse);
        }
        let run = if len == layout.row_stride { pixels.len() } else { len };
        let mut runs = offsets.zip(pixels.chunks_exact(run));
        runs.try_for_each(|(at, run)| self.destination.write(driver, at + x * bits / 8, run))
    }

    /// Writes `width` bits into the row at `offset`, and keeps the bits around them.
    fn write_bits(
        &self,
        driver: &mut Driver,
        offset: usize,
        x: usize,
        width: usize,
        bits: &[u8],
    ) -> Result {
        let first = self.store.first_bit() + x;
        let (offset, first) = (offset + first / 8, first % 8);
        let mut bytes = self.destination.read(driver, offset, (first + width).div_ceil(8))?;
        for (from, to) in (0..width).zip(first..) {
            let place = if self.store.is_lsb_first { to % 8 } else { 7 - to % 8 };
            let bit = bits[from / 8] >> (7 - from % 8) & 1;
            bytes[to / 8] = bytes[to / 8] & !(1 << place) | bit << place;
        }
        self.destination.write(driver, offset, &bytes)
    }
}

impl Context {
    fn destination(
        &self,
        layout: PixelLayout,
        element_bytes: usize,
        out: Out<u8>,
    ) -> Result<Destination> {
        let (buffer, mut start) = (self.buffers.pixel_pack.clone(), layout.start);
        if let Some(buffer) = &buffer {
            start = layout.start_in_buffer(out.address(), element_bytes)?;
            buffer.lock().check_pixels(start, layout.len)?;
        }
        Ok(Destination { layout, buffer, out, start })
    }

    pub(crate) fn pixel_sink(
        &self,
        format: PixelFormat,
        size: [u32; 3],
        store: PixelStore,
        out: Out<u8>,
    ) -> Result<PixelSink> {
        let layout = store.layout_of_bits(size, format.pixel_bits())?;
        let destination = self.destination(layout, format.element_bytes(), out)?;
        Ok(PixelSink { format, size, store, destination })
    }

    /// Packs a bitmap of at least one bit, as [`Context::tight_image`] gives it.
    pub(crate) fn pack_bitmap(&self, size: [u32; 2], bits: &[u8], out: Out<u8>) -> Result {
        let (size, store) = ([size[0], size[1], 1], self.pixels.pack.flat());
        let sink = self.pixel_sink(PixelFormat::BITMAP, size, store, out)?;
        sink.write_pixels(&mut *self.device.lock()?, [0; 3], size[0], &mut bits.to_vec())
    }

    /// Writes bytes to which no storage mode applies, to memory or to the pack buffer.
    pub(crate) fn pack_bytes(&self, bytes: &[u8], element_bytes: usize, out: Out<u8>) -> Result {
        let destination = self.destination(PixelLayout::run(bytes.len()), element_bytes, out)?;
        destination.write(&mut *self.device.lock()?, 0, bytes)
    }
}
