//! Between the words of a texel and its channels, for colours that are not mixed as bytes.

use tilepipe_pipe::{Arithmetic, ChannelType, Field, Format, Layout};

use super::filter::widen_half;
use super::srgb;
use crate::{Lanes, each};

const LARGEST_HALF: f32 = 65504.0;

/// [`Format::unpack`] and [`Format::pack`] for one format.
#[derive(Clone, Copy)]
pub struct Packing {
    channels: [Channel; 4],
    /// What a missing alpha reads as.
    one: u32,
}

/// A channel within one word of a texel.
#[derive(Clone, Copy)]
struct Channel {
    number: ChannelType,
    word: u8,
    shift: u8,
    bits: u8,
}

impl Packing {
    /// `None` unless each channel of a colour has a field of its own, and is no byte.
    pub fn of(format: Format) -> Option<Self> {
        let info = format.info();
        let fields = match (info.layout, info.arithmetic) {
            (Layout::Color(fields), Arithmetic::Floats | Arithmetic::Integers) => fields,
            (Layout::Color(_), Arithmetic::Bytes)
            | (Layout::DepthStencil { .. } | Layout::Compressed(_), _) => return None,
        };
        let channels = each!(index < 4, {
            let Field { shift, bits } = fields[index];
            let is_linear = (info.channel_type, index) == (ChannelType::Srgb, 3);
            let number = if is_linear { ChannelType::Unorm } else { info.channel_type };
            Channel {
                number,
                word: (shift / 32) as u8,
                shift: (shift % 32) as u8,
                bits: bits as u8,
            }
        });
        let within_words = channels.iter().all(|channel| channel.shift + channel.bits <= 32);
        within_words.then_some(Self { channels, one: info.arithmetic.one() })
    }

    /// One channel as a shader sees it. `word` is asked for the word that holds it.
    #[inline(always)]
    pub fn channel<V: Lanes>(&self, index: usize, word: impl FnOnce(usize) -> V) -> V {
        match self.channels[index] {
            Channel { bits: 0, .. } => V::splat(if index == 3 { self.one } else { 0 }),
            channel => channel.decode(word(channel.word.into())),
        }
    }

    /// All four channels.
    #[inline(always)]
    pub fn unpack<V: Lanes>(&self, words: &[V; 4]) -> [V; 4] {
        let mut color = [V::zero(); 4];
        for (index, value) in color.iter_mut().enumerate() {
            *value = self.channel(
                index,
                #[inline(always)]
                |word| words[word % 4],
            );
        }
        color
    }

    /// A colour's words. Bits that belong to no channel are zero.
    #[inline(always)]
    pub fn pack<V: Lanes>(&self, color: &[V; 4]) -> [V; 4] {
        let mut words = [V::zero(); 4];
        for (channel, &value) in self.channels.iter().zip(color) {
            if channel.bits != 0 {
                let word = &mut words[usize::from(channel.word) % 4];
                *word = *word | channel.encode(value).shl(channel.shift.into());
            }
        }
        words
    }
}

impl Channel {
    #[inline(always)]
    fn largest(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    #[inline(always)]
    fn decode<V: Lanes>(self, word: V) -> V {
        let unused = u32::from(32 - self.bits);
        let at_top = word.shl(unused - u32::from(self.shift));
        match (self.number, self.bits) {
            (ChannelType::Unorm, _) => {
                at_top.shr(unused).to_float().fdiv(V::float(self.largest() as f32))
            }
            (ChannelType::Snorm, _) => {
                let scale = V::float((self.largest() / 2) as f32);
                at_top.signed_shr(unused).to_float().fdiv(scale).fmax(V::float(-1.0))
            }
            (ChannelType::Srgb, _) => srgb::to_light(at_top.shr(unused)),
            (ChannelType::Float, 32) | (ChannelType::Unsigned, _) => at_top.shr(unused),
            (ChannelType::Float, 16) => widen_half(at_top),
            (ChannelType::Float, _) => widen_half(at_top.shr(unused).shl(unused - 1)),
            (ChannelType::Signed, _) => at_top.signed_shr(unused),
        }
    }

    #[inline(always)]
    fn encode<V: Lanes>(self, value: V) -> V {
        let (largest, half_range) = (V::splat(self.largest()), (self.largest() / 2) as i32);
        match (self.number, self.bits) {
            (ChannelType::Unorm, _) => value.fclamp(0.0, 1.0).fmul(largest.to_float()).round(),
            (ChannelType::Snorm, _) => {
                value.fclamp(-1.0, 1.0).fmul(V::float(half_range as f32)).round() & largest
            }
            (ChannelType::Srgb, _) => srgb::from_light(value),
            (ChannelType::Float, 32) => is_nan(value).select(V::float(f32::NAN), value),
            (ChannelType::Float, 16) => {
                half_magnitude(value) | value.shr(31).shl(15).without(is_nan(value))
            }
            (ChannelType::Float, bits) => {
                let is_kept = is_nan(value) | value.equals(V::float(f32::INFINITY));
                half_magnitude(is_kept.select(value, value.fclamp(0.0, LARGEST_HALF)))
                    .shr(15 - u32::from(bits))
            }
            (ChannelType::Signed, _) => {
                value.max(V::int(-half_range - 1)).min(V::int(half_range)) & largest
            }
            (ChannelType::Unsigned, _) => value.unsigned_min(largest),
        }
    }
}

#[inline(always)]
fn is_nan<V: Lanes>(value: V) -> V {
    value.fabs().above(V::float(f32::INFINITY))
}

/// The nearest half float without its sign, ties to even.
#[inline(always)]
fn half_magnitude<V: Lanes>(value: V) -> V {
    const LEAST_NORMAL: f32 = 1.0 / 16384.0;
    /// The last place of a sum with this is that of a denormal half.
    const SHIFTER: f32 = 0.5;
    let magnitude = value.fabs();
    let denormal = magnitude.fadd(V::float(SHIFTER)) - V::float(SHIFTER);
    let rounding = V::splat(0xfff) + (magnitude.shr(13) & V::splat(1));
    let normal = (magnitude - V::splat((127 - 15) << 23) + rounding).shr(13).min(V::splat(0x7c00));
    let number = V::float(LEAST_NORMAL).above(magnitude).select(denormal, normal);
    is_nan(value).select(V::splat(0x7e00), number)
}
