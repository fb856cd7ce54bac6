//! Hands filtered colours to the shader.

use bit_iter::BitIter;
use tilepipe_clif::{Row, Taps};
use tilepipe_pipe::Channel;
use tilepipe_pipe::ir::WriteMask;
use tilepipe_simd::kernels::filter::Bytes;
use tilepipe_simd::{Lanes, each};

use crate::row::{load, store};

/// Where the channels of one tap go. Each is converted once, as it leaves the filter.
#[derive(Clone, Copy)]
pub struct Outlet {
    /// Four bits for each [`Channel`]: the components that ask for it.
    askers: u32,
}

impl Outlet {
    /// For all components.
    pub fn new(swizzle: [Channel; 4]) -> Self {
        let bits = (0..4).map(|component| 1 << (4 * swizzle[component] as usize + component));
        Self { askers: bits.sum() }
    }

    #[inline(always)]
    pub fn only(self, components: WriteMask) -> Self {
        Self { askers: self.askers & (u32::from(components.0 & 0xf) * 0x11_1111) }
    }

    /// The first component that asks for a channel.
    #[inline(always)]
    fn home(self, channel: usize) -> Option<usize> {
        let askers = self.askers >> (4 * channel) & 0xf;
        (askers != 0).then_some(askers.trailing_zeros() as usize % 4)
    }

    /// Writes a batch.
    #[inline(always)]
    pub fn put<V: Lanes>(self, texels: &mut [Row; 4], colors: V::PerGroup<Bytes<V>>) {
        each!(channel < 4, {
            if let Some(home) = self.home(channel) {
                let values =
                    each!(i < V::GROUPS, Bytes::channel_of(colors[i].0[channel % 2], channel));
                each!(i < V::GROUPS, store(&mut texels[home], i, values[i]));
            }
        });
    }

    /// Fills the components that are constants, or that repeat others.
    #[inline(always)]
    pub fn finish<V: Lanes>(self, request: &mut Taps<'_>, tap: usize) {
        let mut rest = self.askers;
        each!(channel < 4, rest &= !self.home(channel).map_or(0, |home| 1 << (4 * channel + home)));
        for (channel, component) in BitIter::from(rest).map(|bit| (bit / 4, bit % 4)) {
            let home = self.home(channel).filter(|_| channel < 4);
            let constant = V::float(f32::from(channel == Channel::One as usize));
            for texels in request.texels(tap) {
                let values = match home {
                    Some(home) => each!(i < V::GROUPS, load(&texels[home], i)),
                    None => each!(_i < V::GROUPS, constant),
                };
                each!(i < V::GROUPS, store(&mut texels[component], i, values[i]));
            }
        }
    }
}

/// Gives an outlet the `$color` of each `$group` of a span.
macro_rules! put_each {
    ($outlet:expr, $texels:expr, |$group:ident| $color:expr) => {
        for (batch, texels) in $texels.enumerate() {
            let colors = each!(index < V::GROUPS, {
                let $group = batch % tilepipe_clif::MOST_BATCHES * V::GROUPS + index;
                $color
            });
            $outlet.put::<V>(texels, colors);
        }
    };
}

pub(super) use put_each;
