//! The fast path between pixels and texels that both have a byte for each channel.

use tilepipe_pipe::{ChannelType, Field, Format, Layout};

/// Where each byte of a pixel comes from: a byte of the other pixel, [`ZERO`] or [`ONE`].
pub(super) struct Shuffle {
    from_bytes: usize,
    to_bytes: usize,
    sources: [usize; 4],
}

pub(super) const ZERO: usize = 4;
pub(super) const ONE: usize = 5;

/// How many channels a format has, if each is one unsigned byte and red is the first.
pub(super) fn byte_channels(format: Format) -> Option<usize> {
    let Layout::Color(fields) = format.info().layout else { return None };
    let count = fields.iter().take_while(|field| field.bits > 0).count();
    let is_byte =
        |(at, &Field { shift, bits }): (usize, &Field)| (shift as usize, bits) == (8 * at, 8);
    let is_unsigned = matches!(format.info().channel_type, ChannelType::Unorm | ChannelType::Srgb);
    (is_unsigned && fields[..count].iter().enumerate().all(is_byte)).then_some(count)
}

impl Shuffle {
    pub fn new(from_bytes: usize, sources: impl Iterator<Item = usize>) -> Self {
        let mut shuffle = Self { from_bytes, to_bytes: 0, sources: [ZERO; 4] };
        for source in sources {
            shuffle.sources[shuffle.to_bytes] = source;
            shuffle.to_bytes += 1;
        }
        shuffle
    }

    /// Whether pixels stay the same, if only their first `used` bytes count.
    pub fn is_identity(&self, used: usize) -> bool {
        self.from_bytes == self.to_bytes && self.sources[..used] == [0, 1, 2, 3][..used]
    }

    pub fn apply(&self, from: &[u8], to: &mut [u8]) {
        match self.from_bytes {
            _ if self.is_identity(self.to_bytes) => to.copy_from_slice(from),
            1 => self.apply_from::<1>(from, to),
            2 => self.apply_from::<2>(from, to),
            3 => self.apply_from::<3>(from, to),
            _ => self.apply_from::<4>(from, to),
        }
    }

    fn apply_from<const FROM: usize>(&self, from: &[u8], to: &mut [u8]) {
        match self.to_bytes {
            1 => self.apply_sized::<FROM, 1>(from, to),
            2 => self.apply_sized::<FROM, 2>(from, to),
            3 => self.apply_sized::<FROM, 3>(from, to),
            _ => self.apply_sized::<FROM, 4>(from, to),
        }
    }

    fn apply_sized<const FROM: usize, const TO: usize>(&self, from: &[u8], to: &mut [u8]) {
        // With one shift and one mask for all pixels, the compiler makes vectors of this loop.
        let shifts = self.sources.map(|source| 8 * (source % 4));
        let masks = self.sources.map(|source| if source < ZERO { 0xff } else { 0 });
        let ones =
            u32::from_le_bytes(self.sources.map(|source| if source == ONE { 0xff } else { 0 }));
        for (from, to) in from.as_chunks::<FROM>().0.iter().zip(to.as_chunks_mut::<TO>().0) {
            let mut bytes = [0; 4];
            bytes[..FROM].copy_from_slice(from);
            let pixel = u32::from_le_bytes(bytes);
            let moved = |byte: usize| (pixel >> shifts[byte] & masks[byte]) << (8 * byte);
            let shuffled = (0..TO).fold(ones, |word, byte| word | moved(byte));
            to.copy_from_slice(&shuffled.to_le_bytes()[..TO]);
        }
    }
}
