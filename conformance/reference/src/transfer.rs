//! The bytes that copies, blits and streamed vertices write. Each is made before any is written.

use tilepipe_ir::{Runaway, Semantic};
use tilepipe_pipe::{Blit, Draw, Image, Rect, StreamTarget, fixed};

use crate::Device;
use crate::texture::pixels_of;

impl Device {
    pub(crate) fn copied(&self, dst: Image, src: Image, rect: Rect) -> Vec<u8> {
        let (from, to) = (self.format(src), self.format(dst));
        let source = self.textures.get(src.texture);
        if from.is_compressed() {
            return source.read(src, rect);
        }
        let size = to.bytes() * usize::from(self.textures.get(dst.texture).desc.samples);
        let mut data = vec![0; rect.area() * size];
        for ((x, y), out) in pixels_of(rect).zip(data.chunks_exact_mut(size)) {
            let pixel = source.pixels(src.level, [x, y, src.layer], 1);
            if size > to.bytes() {
                fixed::copy_to_samples(pixel, out);
            } else {
                fixed::copy_pixel(from, pixel, to, out);
            }
        }
        data
    }

    pub(crate) fn blitted(&self, blit: &Blit) -> (Rect, Vec<u8>) {
        let (source, to) = (self.textures.get(blit.src.texture), self.format(blit.dst));
        let rect = blit.written(&source.desc);
        let mut data = self.textures.get(blit.dst.texture).read(blit.dst, rect);
        for ((x, y), texel) in pixels_of(rect).zip(data.chunks_exact_mut(to.bytes())) {
            let fetch = |[x, y]: [u32; 2]| source.pixels(blit.src.level, [x, y, blit.src.layer], 1);
            fixed::blit_pixel(blit, &source.desc, [x, y], fetch, to, texel);
        }
        (rect, data)
    }

    /// One run of bytes for each target.
    pub(crate) fn streamed(
        &self,
        draw: &Draw<'_>,
        targets: &[StreamTarget],
    ) -> Result<Vec<Vec<u8>>, Runaway> {
        let mut interpreter = self.interpreter(&self.program().vertex);
        let mut streams = vec![Vec::new(); targets.len()];
        for corners in self.primitives(draw) {
            let primitive = self.shade(draw, corners, &mut interpreter)?;
            for corner in 0..draw.topology.corners() as usize {
                let register = |slot| primitive.output(Semantic::Generic(slot))[corner];
                let mut words = (0..=u16::MAX).flat_map(register);
                for (stream, target) in streams.iter_mut().zip(targets) {
                    let taken = words.by_ref().take(target.words as usize);
                    stream.extend(taken.flat_map(u32::to_le_bytes));
                }
            }
        }
        Ok(streams)
    }
}
