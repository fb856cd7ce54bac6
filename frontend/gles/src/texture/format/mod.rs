//! Internal formats, and which of them a context knows.

mod desktop;
mod drawn;
mod pixels;
mod table;

use desktop::{DESKTOP, GENERIC, with_blocks};
pub(crate) use pixels::{ClientFormat, swap_red_and_blue};
use table::{COMPRESSED, Needs, Row, S3TC, S3TC_SRGB, SIZED, UNSIZED_FLOATS};
use tilepipe_pipe::{Channel, ChannelType, Codec, Format, FormatSet, Layout, ir::ReturnType};

use super::TexTarget;
use crate::{Context, gl};

/// What a texture image or renderbuffer holds.
#[derive(Clone, Copy)]
pub(crate) struct TexelFormat {
    row: &'static Row,
    /// The row's, unless the driver lacks that compression or it has been [`Self::widened`].
    pub stored: Format,
    /// Whether the application named the size, rather than giving pixels that imply it. Only
    /// OpenGL ES has rules for such formats.
    pub is_sized: bool,
}

/// Whether they are the same effective internal format, stored alike.
impl PartialEq for TexelFormat {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.row, other.row) && self.stored == other.stored
    }
}

/// What a shader sees of a format's channels.
pub(crate) fn return_type(format: Format) -> ReturnType {
    match format.info().channel_type {
        ChannelType::Signed => ReturnType::Signed,
        ChannelType::Unsigned => ReturnType::Unsigned,
        ChannelType::Unorm | ChannelType::Snorm | ChannelType::Srgb | ChannelType::Float => {
            ReturnType::Float
        }
    }
}

pub(crate) fn is_integer(format: Format) -> bool {
    return_type(format) != ReturnType::Float
}

pub(crate) fn is_srgb(format: Format) -> bool {
    format.info().channel_type == ChannelType::Srgb
}

/// Whether a driver has every compressed format of an extension.
pub(super) fn has_compression(extension: &'static str, formats: FormatSet) -> bool {
    let mut rows = COMPRESSED.iter().filter(|row| row.as_texture == Needs::Extension(extension));
    rows.all(|row| formats.contains(row.stored))
}

/// Whether a driver has every format that an extension lets programs draw to.
pub(super) fn has_targets(extension: &'static str, formats: FormatSet) -> bool {
    let mut rows = SIZED.iter().filter(|row| row.as_target == Needs::Extension(extension));
    rows.all(|row| formats.contains(row.stored))
}

/// Whether a driver can store every sized format of OpenGL ES 3.0.
pub(crate) fn has_es3_formats(formats: FormatSet) -> bool {
    let mut rows = SIZED
        .iter()
        .chain(COMPRESSED)
        .filter(|row| matches!(row.as_texture, Needs::Nothing | Needs::Es3));
    rows.all(|row| formats.contains(row.stored) || formats.contains(row.stored.decoded()))
}

/// Whether a driver can store every format of OpenGL 2.1.
pub(crate) fn has_desktop_formats(formats: FormatSet) -> bool {
    DESKTOP.iter().all(|row| formats.contains(row.stored))
}

/// From the stored channels of a base format to the ones that a shader sees.
pub(super) fn base_swizzle(base: u32) -> [Channel; 4] {
    use Channel::{Green, One, Red, Zero};
    match base {
        gl::LUMINANCE | gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL => [Red, Red, Red, One],
        gl::LUMINANCE_ALPHA => [Red, Red, Red, Green],
        gl::ALPHA => [Zero, Zero, Zero, Red],
        gl::INTENSITY => [Red; 4],
        _ => Channel::RGBA,
    }
}

impl TexelFormat {
    fn new(row: &'static Row, is_sized: bool, formats: FormatSet) -> Self {
        let stored = if formats.contains(row.stored) { row.stored } else { row.stored.decoded() };
        Self { row, stored, is_sized }
    }

    /// What `GL_TEXTURE_INTERNAL_FORMAT` says.
    pub fn name(self) -> u32 {
        let is_generic = GENERIC.as_ptr_range().contains(&std::ptr::from_ref(self.row));
        if is_generic { self.row.base } else { self.row.name }
    }

    /// The format of the pixels that fill it.
    pub fn base(self) -> u32 {
        self.row.base
    }

    /// The same for a plain format, and for one of S3TC the channels that its blocks have.
    pub fn base_format(self) -> u32 {
        match self.row.stored.info().layout {
            Layout::Compressed(Codec::Dxt1) => gl::RGB,
            _ if self.row.base == gl::NONE => gl::RGBA,
            _ => self.row.base,
        }
    }

    /// What a sample reads the stored texels as. OpenGL 2.1 draws and copies to an sRGB image
    /// without the curve, so it is stored without.
    pub fn sampled(self) -> Format {
        match self.row.name {
            gl::SRGB..=gl::COMPRESSED_SLUMINANCE_ALPHA => self.stored.with_srgb_curve(),
            _ => self.stored,
        }
    }

    /// The blocks that fill it, if the application sees it as compressed.
    pub fn blocks(self) -> Option<Format> {
        (self.row.base == gl::NONE).then_some(self.row.stored)
    }

    /// Whether the sized format may be filled with these pixels.
    pub fn takes(self, pixels: ClientFormat) -> bool {
        self.row.base == pixels.base && self.row.types.contains(&pixels.data_type)
    }

    pub fn is_depth(self) -> bool {
        self.stored.depth_bits() > 0
    }

    /// Whether it is a colour that the driver can write, and that GL does not see as compressed.
    pub fn is_written_color(self) -> bool {
        self.row.stored.is_color_target()
    }

    /// The channels of a framebuffer that it takes, in the order that it stores them.
    pub fn channels(self) -> &'static [usize] {
        match self.base_format() {
            gl::ALPHA if self.stores_alpha_last() => &[3; 4],
            gl::ALPHA => &[3],
            gl::INTENSITY => &[0],
            gl::LUMINANCE_ALPHA if self.stores_alpha_last() => &[0, 0, 0, 3],
            gl::LUMINANCE_ALPHA => &[0, 3],
            base => &[0, 1, 2, 3][..pixels::components(base).unwrap_or(0)],
        }
    }

    /// The bits of red, green, blue and alpha, without what only pads a texel.
    pub fn color_bits(self) -> [u32; 4] {
        let stored = match self.row.stored.info().layout {
            Layout::Compressed(Codec::Dxt1 | Codec::Dxt1Cutout) => [5, 6, 5, 1],
            Layout::Compressed(Codec::Dxt3) => [5, 6, 5, 4],
            Layout::Compressed(Codec::Dxt5) => [5, 6, 5, 8],
            _ if self.stores_alpha_last() => self.stored.color_bits(),
            _ => self.row.stored.color_bits(),
        };
        let mut bits = [0; 4];
        for (&channel, stored) in self.channels().iter().zip(stored) {
            bits[channel] = stored;
        }
        bits
    }

    /// From the stored channels to the ones that a shader sees.
    pub fn swizzle(self) -> [Channel; 4] {
        use Channel::{Alpha, Blue, Green, One, Red, Zero};
        match self.row.base {
            gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL if self.is_sized => [Red, Zero, Zero, One],
            gl::ALPHA if self.stores_alpha_last() => [Zero, Zero, Zero, Alpha],
            gl::LUMINANCE_ALPHA if self.stores_alpha_last() => [Red, Red, Red, Alpha],
            // A copy from the framebuffer fills the fourth channel too.
            gl::RGB | gl::RGB_INTEGER if self.is_sized && self.stored.color_bits()[3] > 0 => {
                [Red, Green, Blue, One]
            }
            base => base_swizzle(base),
        }
    }

    /// A border colour as a texel: in the stored channels, and within their range.
    pub fn border(self, color: [f32; 4]) -> [f32; 4] {
        let mut texel = [0.0, 0.0, 0.0, 1.0];
        for (stored, &channel) in texel.iter_mut().zip(self.channels()) {
            *stored = if self.stored.is_float() {
                color[channel]
            } else {
                color[channel].clamp(0.0, 1.0)
            };
        }
        texel
    }
}

impl Context {
    fn has(&self, needs: Needs) -> bool {
        match needs {
            Needs::Nothing => true,
            Needs::Es3 => self.has_es3(),
            Needs::Extension(name) => self.offers(name),
            Needs::Never => false,
        }
    }

    fn texel_format(&self, row: &'static Row, is_sized: bool) -> TexelFormat {
        TexelFormat::new(row, is_sized, self.device.caps.formats)
    }

    /// The uncompressed format of textures that has this sized name.
    pub(super) fn sized_format(&self, name: u32) -> Option<TexelFormat> {
        let row = SIZED.iter().find(|row| row.name == name && self.has(row.as_texture))?;
        Some(self.texel_format(row, true))
    }

    /// The format that pixels imply, if they may fill a texture without a sized name.
    pub(super) fn unsized_format(&self, pixels: ClientFormat) -> Option<TexelFormat> {
        let is_float = matches!(pixels.data_type, gl::FLOAT | gl::HALF_FLOAT);
        let is_allowed =
            |row: &&Row| row.as_texture == Needs::Nothing || is_float && row.stored.is_color();
        let row = SIZED.iter().chain(UNSIZED_FLOATS).find(|row| pixels.is_native_to(row));
        Some(self.texel_format(row.filter(is_allowed)?, false))
    }

    /// What OpenGL 2.1 stores for an internal format.
    pub(super) fn desktop_format(&self, target: TexTarget, name: u32) -> Option<TexelFormat> {
        let takes_blocks = matches!(target, TexTarget::D2 | TexTarget::Cube);
        self.compressed_format(if takes_blocks { with_blocks(name) } else { name }).or_else(|| {
            let row = DESKTOP
                .iter()
                .chain(GENERIC)
                .find(|row| row.name == name && self.has(row.as_texture))?;
            Some(self.texel_format(row, false))
        })
    }

    fn has_blocks(&self, row: &Row) -> bool {
        match row.as_texture {
            needs if !self.is_desktop() => self.has(needs),
            S3TC => self.has(S3TC),
            S3TC_SRGB => self.has(S3TC) && self.device.caps.formats.contains(row.stored),
            _ => false,
        }
    }

    /// `GL_COMPRESSED_TEXTURE_FORMATS`. OpenGL lists only those that suit any picture.
    pub(super) fn compressed_formats(&self) -> impl Iterator<Item = TexelFormat> {
        let is_general = |row: &Row| !is_srgb(row.stored) && row.stored != Format::Dxt1Rgba;
        let listed = COMPRESSED
            .iter()
            .filter(move |row| self.has_blocks(row) && (!self.is_desktop() || is_general(row)));
        listed.map(|row| self.texel_format(row, true))
    }

    pub(super) fn compressed_format(&self, name: u32) -> Option<TexelFormat> {
        let row = COMPRESSED.iter().find(|row| row.name == name && self.has_blocks(row))?;
        Some(self.texel_format(row, true))
    }

    /// The format of renderbuffers that has this name.
    pub(crate) fn target_format(&self, name: u32) -> Option<TexelFormat> {
        if self.is_desktop() {
            // A count of components is a name for textures alone.
            let row = DESKTOP.iter().find(|row| row.name == name && name > 4)?;
            return Some(self.texel_format(row, false).widened());
        }
        let name = if name == gl::BGRA_EXT { gl::BGRA8_EXT } else { name };
        let row = SIZED.iter().find(|row| row.name == name && self.has(row.as_target))?;
        Some(self.texel_format(row, self.has_es3()))
    }

    /// Whether a framebuffer may have an image of this format.
    pub(crate) fn can_draw_to(&self, format: TexelFormat) -> bool {
        self.has(format.row.as_target) || self.is_desktop() && format.is_legacy_target()
    }
}
