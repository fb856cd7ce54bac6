//! What a shader sees beyond its registers.

use std::array;

use tilepipe_ir::{Environment, Quad, Sample, Stage, Vec4};
use tilepipe_pipe::{BoundState, fixed};

use crate::texture::Textures;

/// One run of a shader, with all that is needed to repeat it.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// Which of the program's shaders ran.
    pub stage: Stage,
    /// The `IN` registers. A vertex is the same in all four lanes.
    pub inputs: Vec<Quad<Vec4>>,
    /// The vertex's index, or 0.
    pub vertex: u32,
    /// The vertex's instance, or 0.
    pub instance: u32,
    /// The fragment's pixel, or zeros.
    pub pixel: [u32; 2],
}

impl Invocation {
    /// Its lane in the quad.
    pub fn lane(&self) -> usize {
        (self.pixel[0] % 2 + self.pixel[1] % 2 * 2) as usize
    }
}

/// The bound textures and colour targets, as one quad sees them.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a> {
    pub(crate) state: &'a BoundState,
    pub(crate) textures: &'a Textures,
    /// Copies of the sampled textures that the draw also writes.
    pub(crate) frozen: Option<&'a Textures>,
    pub(crate) quad: [u32; 2],
}

impl Surroundings<'_> {
    /// The width, height and layers of what a sampler reads; zeros if nothing is bound.
    pub fn texture_size(&self, sampler: u32) -> [u32; 3] {
        let view = self.state.samplers[sampler as usize].as_ref();
        view.map_or([0; 3], |view| {
            view.window(&self.textures.get(view.texture).desc).1.level_size(0)
        })
    }

    /// Answers one lane of a request.
    pub fn texel<const N: usize>(&self, request: &Sample<'_, N>, lane: usize) -> Vec4 {
        let Some(view) = &self.state.samplers[request.sampler as usize] else {
            return [0, 0, 0, 1f32.to_bits()];
        };
        let frozen = self.frozen.and_then(|frozen| frozen.0.get(&view.texture));
        let texture = frozen.unwrap_or_else(|| self.textures.get(view.texture));
        fixed::sample(&texture.desc, view, request, lane, |level, at| texture.pixels(level, at, 1))
    }
}

impl Environment for Surroundings<'_> {
    fn sample(&mut self, request: &Sample<'_, 4>) -> Quad<Vec4> {
        array::from_fn(|lane| self.texel(request, lane))
    }

    fn framebuffer(&mut self, target: u16, lane: usize) -> [f32; 4] {
        let framebuffer = &self.state.framebuffer;
        let [x, y] = lane_pixel(self.quad, lane);
        match framebuffer.colors.get(usize::from(target)) {
            Some(Some(image)) if x < framebuffer.width && y < framebuffer.height => {
                let texture = self.textures.get(image.texture);
                texture.desc.format.unpack(texture.pixels(image.level, [x, y, image.layer], 1))
            }
            _ => [0.0; 4],
        }
    }
}

pub fn lane_pixel([x, y]: [u32; 2], lane: usize) -> [u32; 2] {
    [x + lane as u32 % 2, y + lane as u32 / 2]
}
