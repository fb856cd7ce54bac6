//! A bound texture, as lines of a test file.

use std::fmt::{self, Display, Formatter};
use std::mem;

use tilepipe_gles::Version;
use tilepipe_pipe::{
    Channel, ChannelType, Context, Filter, Format, Image, Sampler, SamplerView, TextureDesc,
    TextureKind, Wrap,
};

use crate::commands::{compare, enumerant, float, floats};
use crate::format::ClientFormat;

const FACES: [&str; 6] =
    ["POSITIVE_X", "NEGATIVE_X", "POSITIVE_Y", "NEGATIVE_Y", "POSITIVE_Z", "NEGATIVE_Z"];

#[derive(Clone, PartialEq)]
pub struct Texture {
    unit: u32,
    api: Version,
    /// That of a 1D or rectangle sampler, whose texture is a 2D one to a driver.
    desktop_target: Option<&'static str>,
    view: SamplerView,
    desc: TextureDesc,
    client: ClientFormat,
    /// Each level's layers, one after another.
    levels: Vec<Vec<u8>>,
}

fn swizzled([red, green, blue, alpha]: [f32; 4], swizzle: [Channel; 4]) -> [f32; 4] {
    swizzle.map(|channel| match channel {
        Channel::Red => red,
        Channel::Green => green,
        Channel::Blue => blue,
        Channel::Alpha => alpha,
        Channel::Zero => 0.0,
        Channel::One => 1.0,
    })
}

impl Texture {
    /// `None` if a test file cannot hold its format.
    pub fn read(
        (unit, glsl_type): (u32, &str),
        mut view: SamplerView,
        desc: TextureDesc,
        context: &mut dyn Context,
        api: Version,
    ) -> Option<Self> {
        let (first, seen) = view.window(&desc);
        // A test file has no blocks, but their texels sample alike.
        let (stored, decoded) = (seen.format, seen.format.decoded());
        let is_es3 = api >= Version::Es3;
        // OpenGL 2.1 has no swizzles, so the texels take theirs here.
        let swizzle = if api == Version::Gl21 {
            mem::replace(&mut view.swizzle, Channel::RGBA)
        } else {
            Channel::RGBA
        };
        view.sampler.border =
            swizzled(view.sampler.border.map(f32::from_bits), swizzle).map(f32::to_bits);
        let is_named = ClientFormat::sized(decoded).is_some() && swizzle == Channel::RGBA;
        let format = match decoded.color_bits() {
            _ if !is_es3 || !decoded.is_color() || is_named => decoded,
            [8, ..] if decoded.info().channel_type == ChannelType::Unorm => Format::Rgba8,
            _ => Format::Rgba32f,
        };
        let is_converted = is_es3 && decoded.is_color() && !is_named;
        let client = if is_es3 {
            ClientFormat::sized(format)
        } else {
            ClientFormat::of(format, view.swizzle)
        }?;
        // `texelFetch` reaches the levels that the filter does not.
        let levels = if view.sampler.mip.is_some() || is_es3 { seen.levels } else { 1 };
        let desc = TextureDesc { format, levels, ..seen };
        let mut levels = vec![Vec::new(); desc.levels.into()];
        for image in desc.images(view.texture) {
            let mut bytes = context.inspect(Image { level: first + image.level, ..image });
            if stored.is_compressed() {
                let [width, height, _] = desc.level_size(image.level);
                bytes = stored.decode_image(&bytes, width, height);
            }
            if is_converted {
                let colors = bytes.chunks_exact(decoded.bytes()).map(|texel| decoded.unpack(texel));
                let channels = colors.flat_map(|color| swizzled(color, swizzle));
                bytes = match format {
                    Format::Rgba8 => {
                        channels.map(|channel| (channel * 255.0).round() as u8).collect()
                    }
                    _ => channels.flat_map(f32::to_le_bytes).collect(),
                };
            }
            levels[usize::from(image.level)].extend(bytes);
        }
        let targets = [("1D", "GL_TEXTURE_1D"), ("Rect", "GL_TEXTURE_RECTANGLE")];
        let desktop_target =
            targets.iter().find(|(part, _)| glsl_type.contains(part)).map(|it| it.1);
        Some(Self { unit, api, desktop_target, view, desc, client, levels })
    }

    /// The parameters that OpenGL ES 3.0 added, less those that have their first value.
    fn later_parameters(&self) -> Vec<(&'static str, String)> {
        let Sampler { compare: func, lod_range, max_anisotropy, .. } = self.view.sampler;
        let mut all = vec![("MAX_LEVEL", (self.desc.levels - 1).to_string())];
        let swizzles = ["SWIZZLE_R", "SWIZZLE_G", "SWIZZLE_B", "SWIZZLE_A"].into_iter();
        let changed =
            swizzles.zip(self.view.swizzle).zip(Channel::RGBA).filter(|((_, to), own)| to != own);
        all.extend(changed.map(|((name, to), _)| (name, enumerant(to))));
        let limits = ["MIN_LOD", "MAX_LOD"].into_iter().zip(lod_range).zip(Sampler::ANY_LOD);
        let changed = limits.filter(|((_, limit), any)| limit != any);
        all.extend(changed.map(|((name, limit), _)| (name, float(f32::from(limit) / 256.0))));
        all.extend(
            (max_anisotropy > 1).then(|| ("MAX_ANISOTROPY_EXT", max_anisotropy.to_string())),
        );
        if self.api == Version::Gl21 {
            let Sampler { lod_bias, border, .. } = self.view.sampler;
            all.extend((lod_bias != 0).then(|| ("LOD_BIAS", float(f32::from(lod_bias) / 256.0))));
            all.extend(
                (border != [0; 4]).then(|| ("BORDER_COLOR", floats(&border.map(f32::from_bits)))),
            );
        }
        if let Some(func) = func {
            all.push(("COMPARE_MODE", "GL_COMPARE_REF_TO_TEXTURE".into()));
            all.push(("COMPARE_FUNC", compare(func)));
        }
        all
    }

    /// Every other texel; `None` if there is only one.
    pub fn halved(&self) -> Option<Self> {
        let (from @ [columns, rows, slices], to @ [width, height, layers]) =
            (self.desc.level_size(0), self.desc.level_size(1));
        let bytes = self.desc.format.bytes();
        let texel = |at: u32| {
            let (x, y, z) = (at % width, at / width % height, at / width / height);
            let source =
                (z * slices / layers * rows + y * rows / height) * columns + x * columns / width;
            &self.levels[0][source as usize * bytes..][..bytes]
        };
        let levels = match &self.levels[1..] {
            _ if from == to => return None,
            [] => vec![(0..width * height * layers).flat_map(texel).copied().collect()],
            smaller => smaller.to_vec(),
        };
        let desc = TextureDesc { width, height, layers, levels: levels.len() as u8, ..self.desc };
        Some(Self { desc, client: self.client.clone(), levels, ..*self })
    }
}

impl Display for Texture {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let ClientFormat { sized, format, ty, kept } = &self.client;
        let later = if sized.is_some() { self.later_parameters() } else { Vec::new() };
        let sized = sized.as_ref().map(|name| format!("GL_{name} ")).unwrap_or_default();
        let (target, faces, axes) = match self.desc.kind {
            TextureKind::D2 => (self.desktop_target.unwrap_or("GL_TEXTURE_2D"), 1, 2),
            TextureKind::D3 => ("GL_TEXTURE_3D", 1, 3),
            TextureKind::D2Array => ("GL_TEXTURE_2D_ARRAY", 1, 2),
            TextureKind::Cube => ("GL_TEXTURE_CUBE_MAP", FACES.len(), 2),
        };
        for (bytes, level) in self.levels.iter().zip(0..) {
            let [width, height, layers] = self.desc.level_size(level);
            for (bytes, face) in bytes.chunks(bytes.len() / faces).zip(FACES) {
                let (image, depth) = if faces > 1 {
                    (format!("{target}_{face}"), 1)
                } else {
                    (target.into(), layers)
                };
                write!(
                    out,
                    "texture data {} {image} {level} {width} {height} {depth} {sized}GL_{format} GL_{ty} ",
                    self.unit
                )?;
                let texels = bytes.chunks_exact(self.desc.format.bytes());
                texels
                    .flat_map(|texel| kept.iter().map(|&at| texel[at]))
                    .try_for_each(|byte| write!(out, "{byte:02x}"))?;
                writeln!(out)?;
            }
        }
        let sampler = self.view.sampler;
        let between_levels = |mip: Filter| enumerant(mip).replace("GL_", "_MIPMAP_");
        let filters = [
            (
                "MIN_FILTER",
                enumerant(sampler.min) + &sampler.mip.map(between_levels).unwrap_or_default(),
            ),
            ("MAG_FILTER", enumerant(sampler.mag)),
        ];
        let wrap = |wrap| match wrap {
            Wrap::Clamp | Wrap::ClampToBorder if self.api != Version::Gl21 => {
                enumerant(Wrap::ClampToEdge)
            }
            _ => enumerant(wrap),
        };
        let wraps =
            ["WRAP_S", "WRAP_T", "WRAP_R"].into_iter().zip(sampler.wrap.map(wrap)).take(axes);
        filters.into_iter().chain(wraps).chain(later).try_for_each(|(name, value)| {
            let ty = match name {
                "BORDER_COLOR" => "fv",
                _ if value.starts_with("GL_") => "i",
                _ => "f",
            };
            writeln!(out, "gl TexParameter{ty} {target} GL_TEXTURE_{name} {value}")
        })
    }
}

#[test]
fn compressed_blocks_are_written_as_their_texels() {
    use tilepipe_pipe::TextureId;
    let (mut device, texture) = (tilepipe_reference::Device::default(), TextureId(0));
    let desc = TextureDesc::flat(Format::Etc1, 3, 1);
    device.create_texture(texture, &desc).unwrap();
    device.write_texture(Image::base(texture), desc.level_rect(0), &[0x1e, 0, 0, 0, 0, 0, 0, 0]);
    let view = SamplerView::new(texture, Sampler::default());
    let text =
        Texture::read((0, "sampler2D"), view, desc, &mut device, Version::Es2).unwrap().to_string();
    assert!(text.contains("3 1 1 GL_RGB GL_UNSIGNED_BYTE 130202130202f00202\n"), "{text}");
}
