//! A row of pixels on its way between the application's memory and an image.
//!
//! Every conversion is: load a row from one side, apply the pixel transfer, store it on the other.

use tilepipe_pipe::{ChannelType, Format};

use super::{
    format::{Contents, Encoding, LUMINANCE, PixelFormat},
    number::Number,
};

/// What a colour has in the channels that it was not given.
pub(super) const OPAQUE_BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Each part is empty, or as long as the row.
#[derive(Default)]
pub(super) struct Row {
    pub colors: Vec<[f32; 4]>,
    /// A float is too short for a depth of 32 bits.
    pub depths: Vec<f64>,
    /// Colour indices, or stencil.
    pub indices: Vec<u32>,
}

/// The format that has the same bytes, and no sRGB curve. OpenGL 2.1 converts only as it samples.
pub(super) fn without_curve(format: Format) -> Format {
    let is_twin = |other: &Format| {
        (other.info().layout, other.info().channel_type)
            == (format.info().layout, ChannelType::Unorm)
    };
    match format.info().channel_type {
        ChannelType::Srgb => Format::ALL.iter().copied().find(is_twin).unwrap_or(format),
        _ => format,
    }
}

fn largest(bits: u8) -> u32 {
    (1 << bits) - 1
}

impl Row {
    fn clear(&mut self) {
        self.colors.clear();
        self.depths.clear();
        self.indices.clear();
    }

    /// Takes `width` of the application's pixels: in the host's byte order, or from the top bit on.
    pub fn load_pixels(&mut self, format: PixelFormat, bytes: &[u8], width: usize) {
        self.clear();
        let pixels = bytes.chunks_exact(format.pixel_bits().div_ceil(8));
        let color = |fractions: &mut dyn Iterator<Item = f32>| {
            let mut color = OPAQUE_BLACK;
            for (&channel, fraction) in format.components.iter().zip(fractions) {
                match channel {
                    LUMINANCE => color[..3].fill(fraction),
                    _ => color[channel] = fraction,
                }
            }
            color
        };
        match (format.encoding, format.contents) {
            (Encoding::Bit, _) => {
                self.indices.extend((0..width).map(|x| u32::from(bytes[x / 8] >> (7 - x % 8) & 1)));
            }
            (Encoding::Numbers(number), Contents::Color) => {
                self.colors.extend(pixels.map(|pixel| {
                    let parts = pixel.chunks_exact(number.bytes());
                    color(&mut parts.map(|part| number.read_fraction(part) as f32))
                }));
            }
            (Encoding::Numbers(number), Contents::Depth) => {
                self.depths.extend(pixels.map(|pixel| number.read_fraction(pixel)));
            }
            (Encoding::Numbers(number), _) => {
                self.indices.extend(pixels.map(|pixel| number.read_index(pixel)));
            }
            (Encoding::Packed(word, fields), Contents::Color) => {
                self.colors.extend(pixels.map(|pixel| word.read_index(pixel)).map(|word| {
                    color(&mut fields.iter().map(|&(shift, bits)| {
                        (word >> shift & largest(bits)) as f32 / largest(bits) as f32
                    }))
                }));
            }
            (Encoding::Packed(word, _), _) => {
                for word in pixels.map(|pixel| word.read_index(pixel)) {
                    self.depths.push(f64::from(word >> 8) / f64::from(largest(24)));
                    self.indices.push(word & 0xff);
                }
            }
            (Encoding::FloatAndStencil, _) => {
                for (depth, stencil) in pixels.map(|pixel| pixel.split_at(4)) {
                    self.depths.push(Number::F32.read(depth));
                    self.indices.push(Number::U32.read_index(stencil) & 0xff);
                }
            }
        }
    }

    /// The reverse. `luminance` makes that component from a colour.
    pub fn store_pixels(
        &self,
        format: PixelFormat,
        luminance: impl Fn([f32; 4]) -> f32,
        bytes: &mut [u8],
    ) {
        let component = |color: [f32; 4], channel| {
            f64::from(if channel == LUMINANCE { luminance(color) } else { color[channel] })
        };
        let steps = |fraction: f64, bits| (fraction * f64::from(largest(bits)) + 0.5) as u32;
        let pixels = bytes.chunks_exact_mut(format.pixel_bits().div_ceil(8));
        match (format.encoding, format.contents) {
            (Encoding::Bit, _) => {
                for (byte, indices) in bytes.iter_mut().zip(self.indices.chunks(8)) {
                    let bits = indices.iter().zip((0..8).rev());
                    *byte = bits.map(|(&index, place)| (index as u8 & 1) << place).sum();
                }
            }
            (Encoding::Numbers(number), Contents::Color) => {
                for (pixel, &color) in pixels.zip(&self.colors) {
                    let parts = pixel.chunks_exact_mut(number.bytes());
                    for (part, &channel) in parts.zip(format.components) {
                        number.write_fraction(component(color, channel), part);
                    }
                }
            }
            (Encoding::Numbers(number), Contents::Depth) => {
                pixels.zip(&self.depths).for_each(|(to, &depth)| number.write_fraction(depth, to));
            }
            (Encoding::Numbers(number), _) => {
                pixels.zip(&self.indices).for_each(|(to, &index)| number.write_index(index, to));
            }
            (Encoding::Packed(word, fields), Contents::Color) => {
                for (pixel, &color) in pixels.zip(&self.colors) {
                    let parts = fields.iter().zip(format.components).map(|(&field, &channel)| {
                        let (shift, bits) = field;
                        steps(component(color, channel), bits).min(largest(bits)) << shift
                    });
                    word.write_index(parts.sum(), pixel);
                }
            }
            (Encoding::Packed(word, _), _) => {
                for (pixel, (&depth, &stencil)) in pixels.zip(self.depths.iter().zip(&self.indices))
                {
                    word.write_index(steps(depth, 24) << 8 | stencil & 0xff, pixel);
                }
            }
            (Encoding::FloatAndStencil, _) => {
                for (pixel, (&depth, &stencil)) in pixels.zip(self.depths.iter().zip(&self.indices))
                {
                    Number::F32.write(depth, &mut pixel[..4]);
                    Number::U32.write_index(stencil & 0xff, &mut pixel[4..]);
                }
            }
        }
    }

    /// Takes all that a row of uncompressed texels holds.
    pub fn load_texels(&mut self, format: Format, texels: &[u8]) {
        self.clear();
        let (format, texels) = (without_curve(format), texels.chunks_exact(format.bytes()));
        if format.is_four_bytes() {
            // A division, unlike the devices' multiplication, gives the float nearest to each step.
            let color = |texel| format.unpack8(texel).map(|byte| f32::from(byte) / 255.0);
            self.colors.extend(texels.clone().map(color));
        } else if format.is_color() {
            self.colors.extend(texels.clone().map(|texel| format.unpack(texel)));
        } else if format.depth_bits() > 0 {
            let depths = texels.clone().map(|texel| format.load_depth(texel));
            self.depths.extend(depths.map(|depth| match format.has_float_depth() {
                true => f32::from_bits(depth).into(),
                false => f64::from(depth) / f64::from(format.largest_depth()),
            }));
        }
        if format.has_stencil() {
            self.indices.extend(texels.map(|texel| u32::from(texel[0])));
        }
    }

    /// The reverse. A colour's `channels` are stored in that order.
    pub fn store_texels(&self, format: Format, channels: &[usize], texels: &mut [u8]) {
        let (format, size) = (without_curve(format), format.bytes());
        if format.is_color() {
            for (texel, color) in texels.chunks_exact_mut(size).zip(&self.colors) {
                let stored = |at| channels.get(at).map_or(OPAQUE_BLACK[at], |&from| color[from]);
                format.pack(std::array::from_fn(stored), texel);
            }
        } else if format.depth_bits() > 0 {
            for (texel, &depth) in texels.chunks_exact_mut(size).zip(&self.depths) {
                let depth = match format.has_float_depth() {
                    true => format.quantize_depth(depth as f32),
                    false => (depth * f64::from(format.largest_depth()) + 0.5) as u32,
                };
                format.store_depth(depth, texel);
            }
        }
        if format.has_stencil() {
            for (texel, &stencil) in texels.chunks_exact_mut(size).zip(&self.indices) {
                texel[0] = stencil as u8;
            }
        }
    }
}
