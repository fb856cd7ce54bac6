//! `pipe`'s formats as a test file spells them.

use tilepipe_glsl::Scalar;
use tilepipe_pipe::{Channel, ChannelType, Field, Format, Layout};

const CHANNELS: [&str; 4] = ["R", "RG", "RGB", "RGBA"];

/// What a shader reads from a format.
pub fn scalar(format: Format) -> Scalar {
    match format.info().channel_type {
        ChannelType::Signed => Scalar::Int,
        ChannelType::Unsigned => Scalar::Uint,
        ChannelType::Unorm | ChannelType::Snorm | ChannelType::Srgb | ChannelType::Float => {
            Scalar::Float
        }
    }
}

fn bytes_of(fields: &[Field]) -> Vec<usize> {
    let bytes = |field: &Field| field.shift as usize / 8..(field.shift + field.bits) as usize / 8;
    fields.iter().flat_map(bytes).collect()
}

/// How a test file gives texels to GL. Names lack their `GL_`.
#[derive(Clone, PartialEq)]
pub struct ClientFormat {
    /// OpenGL ES 3.0's name for what is stored.
    pub sized: Option<String>,
    pub format: &'static str,
    pub ty: &'static str,
    /// Which of a stored texel's bytes they take.
    pub kept: Vec<usize>,
}

impl ClientFormat {
    /// As OpenGL ES 2.0 takes it. `None` if that has no words for it.
    pub fn of(stored: Format, swizzle: [Channel; 4]) -> Option<Self> {
        let (info, bits) = (stored.info(), stored.color_bits());
        let packed = |format, ty| {
            Some(Self { sized: None, format, ty, kept: (0..stored.bytes()).collect() })
        };
        let fields = match info.layout {
            Layout::Color(fields) => fields,
            Layout::DepthStencil { depth, stencil } => {
                return match (depth.bits, stencil) {
                    (16, false) => packed("DEPTH_COMPONENT", "UNSIGNED_SHORT"),
                    (24, false) => packed("DEPTH_COMPONENT", "UNSIGNED_INT"),
                    (24, true) => packed("DEPTH_STENCIL", "UNSIGNED_INT_24_8"),
                    _ => None,
                };
            }
            Layout::Compressed(_) => return None,
        };
        let ty = match (info.channel_type, bits) {
            (ChannelType::Unorm, [5, 6, 5, 0]) => return packed("RGB", "UNSIGNED_SHORT_5_6_5"),
            (ChannelType::Unorm, [4, 4, 4, 4]) => return packed("RGBA", "UNSIGNED_SHORT_4_4_4_4"),
            (ChannelType::Unorm, [5, 5, 5, 1]) => return packed("RGBA", "UNSIGNED_SHORT_5_5_5_1"),
            (ChannelType::Unorm, [8, ..]) => "UNSIGNED_BYTE",
            (ChannelType::Float, [16, ..]) => "HALF_FLOAT",
            (ChannelType::Float, [32, ..]) => "FLOAT",
            _ => return None,
        };
        let (format, channels) = match (swizzle, bits) {
            ([Channel::Red, Channel::Red, _, Channel::One], _) => ("LUMINANCE", 1),
            ([Channel::Red, Channel::Red, ..], _) => ("LUMINANCE_ALPHA", 2),
            ([Channel::Zero, ..], _) => ("ALPHA", 1),
            (_, [_, 0, ..]) => ("RED", 1),
            (_, [_, _, 0, _]) => ("RG", 2),
            (_, [.., 0]) => ("RGB", 3),
            _ => ("RGBA", 4),
        };
        Some(Self { sized: None, format, ty, kept: bytes_of(&fields[..channels]) })
    }

    /// As OpenGL ES 3.0 takes it, less any stencil. `None` if that has no words for it.
    pub fn sized(stored: Format) -> Option<Self> {
        use ChannelType::{Float, Signed, Snorm, Srgb, Unorm, Unsigned};
        let (info, bits) = (stored.info(), stored.color_bits());
        let spelled = |sized: &str, format, ty, kept| {
            Some(Self { sized: Some(sized.into()), format, ty, kept })
        };
        let packed = |sized, format, ty| spelled(sized, format, ty, (0..stored.bytes()).collect());
        let fields = match info.layout {
            Layout::Color(fields) => fields,
            Layout::DepthStencil { depth, .. } => {
                const DEPTH: &str = "DEPTH_COMPONENT";
                return match depth.bits {
                    16 => packed("DEPTH_COMPONENT16", DEPTH, "UNSIGNED_SHORT"),
                    24 => packed("DEPTH24_STENCIL8", "DEPTH_STENCIL", "UNSIGNED_INT_24_8"),
                    32 => spelled("DEPTH_COMPONENT32F", DEPTH, "FLOAT", bytes_of(&[depth])),
                    _ => None,
                };
            }
            Layout::Compressed(_) => return None,
        };
        const TENS: &str = "UNSIGNED_INT_2_10_10_10_REV";
        let (suffix, ty) = match (info.channel_type, bits) {
            (Unorm, [5, 6, 5, 0]) => return packed("RGB565", "RGB", "UNSIGNED_SHORT_5_6_5"),
            (Unorm, [4, 4, 4, 4]) => return packed("RGBA4", "RGBA", "UNSIGNED_SHORT_4_4_4_4"),
            (Unorm, [5, 5, 5, 1]) => return packed("RGB5_A1", "RGBA", "UNSIGNED_SHORT_5_5_5_1"),
            (Unorm, [10, ..]) => return packed("RGB10_A2", "RGBA", TENS),
            (Unsigned, [10, ..]) => return packed("RGB10_A2UI", "RGBA_INTEGER", TENS),
            (Float, [11, ..]) => {
                return packed("R11F_G11F_B10F", "RGB", "UNSIGNED_INT_10F_11F_11F_REV");
            }
            (Srgb, [8, 8, 8, 8]) => return packed("SRGB8_ALPHA8", "RGBA", "UNSIGNED_BYTE"),
            (Unorm, [8, ..]) => ("", "UNSIGNED_BYTE"),
            (Snorm, [8, ..]) => ("_SNORM", "BYTE"),
            (Float, [16, ..]) => ("F", "HALF_FLOAT"),
            (Float, [32, ..]) => ("F", "FLOAT"),
            (Signed, [8, ..]) => ("I", "BYTE"),
            (Signed, [16, ..]) => ("I", "SHORT"),
            (Signed, [32, ..]) => ("I", "INT"),
            (Unsigned, [8, ..]) => ("UI", "UNSIGNED_BYTE"),
            (Unsigned, [16, ..]) => ("UI", "UNSIGNED_SHORT"),
            (Unsigned, [32, ..]) => ("UI", "UNSIGNED_INT"),
            (Unorm | Snorm | Srgb | Float | Signed | Unsigned, _) => return None,
        };
        let last = bits.iter().rposition(|&bits| bits > 0)?;
        let formats = match scalar(stored) {
            Scalar::Float => ["RED", "RG", "RGB", "RGBA"],
            _ => ["RED_INTEGER", "RG_INTEGER", "RGB_INTEGER", "RGBA_INTEGER"],
        };
        let sized = format!("{}{}{suffix}", CHANNELS[last], bits[0]);
        spelled(&sized, formats[last], ty, bytes_of(&fields[..=last]))
    }
}

#[test]
fn a_format_is_spelled_as_gl_takes_it_or_not_at_all() {
    let luminance = [Channel::Red, Channel::Red, Channel::Red, Channel::One];
    let spelled = |stored, swizzle| {
        ClientFormat::of(stored, swizzle)
            .map(|client| (client.format, client.ty, client.kept.len()))
    };
    assert_eq!(spelled(Format::Rgbx8, Channel::RGBA), Some(("RGB", "UNSIGNED_BYTE", 3)));
    assert_eq!(spelled(Format::Rg8, Channel::RGBA), Some(("RG", "UNSIGNED_BYTE", 2)));
    assert_eq!(spelled(Format::Rgba16f, luminance), Some(("LUMINANCE", "HALF_FLOAT", 2)));
    assert_eq!(spelled(Format::Rgb565, Channel::RGBA), Some(("RGB", "UNSIGNED_SHORT_5_6_5", 2)));
    assert_eq!(spelled(Format::Z24x8, luminance), Some(("DEPTH_COMPONENT", "UNSIGNED_INT", 4)));
    for stored in [Format::Rgba8Srgb, Format::Rgb10A2, Format::Z32fS8, Format::Etc1] {
        assert_eq!(spelled(stored, Channel::RGBA), None, "{stored:?}");
    }
}

#[test]
fn every_format_of_es_3_has_its_sized_name() {
    use Format::*;
    for (stored, sized, format, ty, bytes) in [
        (Rgbx8, "RGB8", "RGB", "UNSIGNED_BYTE", 3),
        (Rgba8Srgb, "SRGB8_ALPHA8", "RGBA", "UNSIGNED_BYTE", 4),
        (Rg8Snorm, "RG8_SNORM", "RG", "BYTE", 2),
        (R16f, "R16F", "RED", "HALF_FLOAT", 2),
        (Rgba32ui, "RGBA32UI", "RGBA_INTEGER", "UNSIGNED_INT", 16),
        (R16i, "R16I", "RED_INTEGER", "SHORT", 2),
        (Rgb10A2ui, "RGB10_A2UI", "RGBA_INTEGER", "UNSIGNED_INT_2_10_10_10_REV", 4),
        (Z32fS8, "DEPTH_COMPONENT32F", "DEPTH_COMPONENT", "FLOAT", 4),
    ] {
        let client = ClientFormat::sized(stored).unwrap();
        let spelled = (client.sized.as_deref(), client.format, client.ty, client.kept.len());
        assert_eq!(spelled, (Some(sized), format, ty, bytes));
    }
    let lacks_one =
        |format: &&Format| !format.is_compressed() && ClientFormat::sized(**format).is_none();
    let unnamed: Vec<_> = Format::ALL.iter().filter(lacks_one).collect();
    assert_eq!(
        unnamed,
        [&S8, &R16, &Rg16, &R16Snorm, &Rg16Snorm, &Rgba16, &Rgbx16, &Rgba16Snorm, &Rgbx8Srgb]
    );
}
