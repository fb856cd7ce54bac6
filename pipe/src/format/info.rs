//! What a row of the format table says.

/// How the bits of a channel stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelType {
    /// 0 to 1, in equal steps.
    Unorm,
    /// -1 to 1, in equal steps. The least value stands for -1 too.
    Snorm,
    /// 0 to 1 along the sRGB curve, in eight bits. Alpha is [`ChannelType::Unorm`].
    Srgb,
    /// A float of 32 or 16 bits, or the top 11 or 10 bits of the latter without its sign.
    Float,
    /// An integer in two's complement, which a shader sees as such.
    Signed,
    /// An integer without a sign, which a shader sees as such.
    Unsigned,
}

/// Where a channel lies in a texel, which is read as one little-endian number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The place of its lowest bit.
    pub shift: u32,
    /// How many bits; 0 if the format lacks the channel.
    pub bits: u32,
}

impl Field {
    /// The value with all of its bits set.
    #[inline(always)]
    pub const fn largest(self) -> u32 {
        ((1u64 << self.bits) - 1) as u32
    }

    /// Its bits within the texel.
    #[inline(always)]
    pub const fn mask(self) -> u128 {
        (self.largest() as u128) << self.shift
    }
}

/// The smallest piece of an image that can be read alone: one texel, unless it is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// A power of two, at most 16.
    pub bytes: usize,
}

/// A way of compressing blocks. [`Format::decoded`](crate::Format::decoded) says what it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// As `OES_compressed_ETC1_RGB8_texture` has it.
    Etc1,
    /// ETC1 and three more modes.
    Etc2,
    /// ETC2 in which a texel may be transparent.
    Etc2Cutout,
    /// EAC for alpha, then ETC2.
    Etc2Eac,
    /// One channel of eleven bits.
    Eac,
    /// Two such blocks.
    EacPair,
    /// Two colours and two bits a texel.
    Dxt1,
    /// DXT1 in which a texel may be transparent.
    Dxt1Cutout,
    /// Four bits of alpha a texel, then DXT1.
    Dxt3,
    /// Two alphas and three bits a texel, then DXT1.
    Dxt5,
    /// ASTC's profile of low dynamic range.
    Astc,
    /// One texel, whose channels share an exponent.
    SharedExponent,
}

impl Codec {
    const fn block_bytes(self) -> usize {
        match self {
            Self::SharedExponent => 4,
            Self::Etc1 | Self::Etc2 | Self::Etc2Cutout | Self::Eac => 8,
            Self::Dxt1 | Self::Dxt1Cutout => 8,
            Self::Etc2Eac | Self::EacPair | Self::Dxt3 | Self::Dxt5 | Self::Astc => 16,
        }
    }
}

/// What the bits of a block hold. Bits that belong to nothing are ignored: they are read back as
/// ones in a colour, and as zeros beside depth or stencil.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Red, green, blue and alpha.
    Color([Field; 4]),
    /// Either or both.
    DepthStencil {
        /// Whole bytes: at most 24 bits of [`ChannelType::Unorm`], or a float of 32.
        depth: Field,
        /// Whether the texel's first byte is stencil.
        stencil: bool,
    },
    /// Colours that a codec gives.
    Compressed(Codec),
}

/// The numbers in which a format's texels are filtered, blended and averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// Fixed point: colours of [`ChannelType::Unorm`] with at most eight bits a channel.
    Bytes,
    /// All other colours but integers, and depth and stencil.
    Floats,
    /// None: integers are never mixed.
    Integers,
}

/// A row of the format table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormatInfo {
    /// Its unit of storage.
    pub block: Block,
    /// What a block holds.
    pub layout: Layout,
    /// Of the colour channels, or of the depth.
    pub channel_type: ChannelType,
    /// How texels are mixed.
    pub arithmetic: Arithmetic,
    /// Whether it may be in a framebuffer, be multisampled, and have its mipmaps generated.
    pub is_renderable: bool,
    /// Whether a linear filter mixes its texels. If not, that filter takes the nearest.
    pub is_filterable: bool,
}

impl FormatInfo {
    /// `count` channels of so many bits, red first.
    pub(super) const fn array(channel_type: ChannelType, bits: u32, count: usize) -> Self {
        let (mut fields, mut channel) = ([(0, 0); 4], 0);
        while channel < count {
            fields[channel] = (channel as u32 * bits, bits);
            channel += 1;
        }
        Self::packed(channel_type, count * bits as usize / 8, fields)
    }

    /// Channels at these shifts, of so many bits.
    pub(super) const fn packed(
        channel_type: ChannelType,
        bytes: usize,
        fields: [(u32, u32); 4],
    ) -> Self {
        let [red, green, blue, alpha] = fields;
        let is_narrow = red.1 <= 8 && green.1 <= 8 && blue.1 <= 8 && alpha.1 <= 8;
        let arithmetic = match channel_type {
            ChannelType::Unorm if is_narrow => Arithmetic::Bytes,
            ChannelType::Unorm | ChannelType::Snorm | ChannelType::Srgb | ChannelType::Float => {
                Arithmetic::Floats
            }
            ChannelType::Signed | ChannelType::Unsigned => Arithmetic::Integers,
        };
        Self {
            block: Block { width: 1, height: 1, bytes },
            layout: Layout::Color([field(red), field(green), field(blue), field(alpha)]),
            channel_type,
            arithmetic,
            is_renderable: true,
            is_filterable: !matches!(arithmetic, Arithmetic::Integers),
        }
    }

    pub(super) const fn depth(channel_type: ChannelType, bytes: usize, depth: (u32, u32)) -> Self {
        Self {
            block: Block { width: 1, height: 1, bytes },
            layout: Layout::DepthStencil { depth: field(depth), stencil: false },
            channel_type,
            arithmetic: Arithmetic::Floats,
            is_renderable: true,
            is_filterable: true,
        }
    }

    pub(super) const fn with_stencil(self) -> Self {
        let Layout::DepthStencil { depth, .. } = self.layout else {
            panic!("colour has no stencil")
        };
        Self { layout: Layout::DepthStencil { depth, stencil: true }, ..self }
    }

    pub(super) const fn compressed(
        codec: Codec,
        channel_type: ChannelType,
        [width, height]: [u32; 2],
    ) -> Self {
        let is_narrow = !matches!(codec, Codec::Eac | Codec::EacPair);
        let in_bytes = is_narrow && matches!(channel_type, ChannelType::Unorm);
        Self {
            block: Block { width, height, bytes: codec.block_bytes() },
            layout: Layout::Compressed(codec),
            channel_type,
            arithmetic: if in_bytes { Arithmetic::Bytes } else { Arithmetic::Floats },
            is_renderable: false,
            is_filterable: true,
        }
    }

    /// The bits of a block that hold something.
    pub const fn used_bits(&self) -> u128 {
        match self.layout {
            Layout::Color([red, green, blue, alpha]) => {
                red.mask() | green.mask() | blue.mask() | alpha.mask()
            }
            Layout::DepthStencil { depth, stencil } => {
                depth.mask() | if stencil { 0xff } else { 0 }
            }
            Layout::Compressed(_) => self.all_bits(),
        }
    }

    /// The bits of a block.
    pub(crate) const fn all_bits(&self) -> u128 {
        u128::MAX >> (128 - 8 * self.block.bytes)
    }

    /// Fails the build for a row that the definitions cannot serve.
    pub(super) const fn checked(self) -> Self {
        assert!(self.block.bytes.is_power_of_two() && self.block.bytes <= 16, "pad the texel");
        assert!(self.used_bits() & !self.all_bits() == 0, "a channel lies outside the texel");
        let bits = match self.layout {
            Layout::Color([red, green, blue, alpha]) => {
                assert!(
                    self.can_code(red)
                        && self.can_code(green)
                        && self.can_code(blue)
                        && self.can_code(alpha)
                );
                red.bits + green.bits + blue.bits + alpha.bits
            }
            Layout::DepthStencil { depth, stencil } => {
                assert!(depth.shift % 8 == 0 && depth.bits % 8 == 0);
                assert!(matches!(
                    (self.channel_type, depth.bits),
                    (ChannelType::Unorm, ..=24) | (ChannelType::Float, 32)
                ));
                depth.bits + 8 * stencil as u32
            }
            Layout::Compressed(_) => 8 * self.block.bytes as u32,
        };
        assert!(self.used_bits().count_ones() == bits, "two channels overlap");
        self
    }

    const fn can_code(&self, Field { bits, .. }: Field) -> bool {
        bits == 0
            || match self.channel_type {
                ChannelType::Unorm => bits <= 16,
                ChannelType::Snorm => 2 <= bits && bits <= 16,
                ChannelType::Srgb => bits == 8,
                ChannelType::Float => matches!(bits, 10 | 11 | 16 | 32),
                ChannelType::Signed | ChannelType::Unsigned => bits <= 32,
            }
    }
}

const fn field((shift, bits): (u32, u32)) -> Field {
    Field { shift, bits }
}
