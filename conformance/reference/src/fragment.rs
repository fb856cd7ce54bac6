//! From a triangle to the framebuffer, quad by quad.

use std::array;

use tilepipe_ir::{Interpreter, Quad, Runaway, Semantic, Vec4};
use tilepipe_pipe::fixed::{self, Triangle};
use tilepipe_pipe::{Image, Rect};

use crate::Device;
use crate::environment::lane_pixel;
use crate::vertex::Primitive;

/// The samples of a pixel that a triangle covers.
pub fn coverage(triangle: &Triangle, [x, y]: [u32; 2], samples: u8) -> u8 {
    if triangle.bounds.intersect(Rect { x, y, width: 1, height: 1 }).area() == 0 {
        return 0;
    }
    fixed::coverage(&triangle.edges(), x, y, fixed::sample_positions(samples))
}

impl Device {
    /// The `IN` registers of a quad.
    pub(crate) fn varyings(
        &self,
        primitive: &Primitive,
        triangle: &Triangle,
        quad: [u32; 2],
    ) -> Vec<Quad<Vec4>> {
        let pixels: Quad<_> = array::from_fn(|lane| lane_pixel(quad, lane));
        let samples = self.setup().samples;
        let fragments = pixels.map(|[x, y]| {
            triangle.planes.covered_fragment(x, y, samples, coverage(triangle, [x, y], samples))
        });
        let ports = self.program().fragment.inputs.iter();
        ports
            .map(|port| fragments.map(|f| f.input(port, primitive.output(port.semantic))))
            .collect()
    }

    pub(crate) fn rasterize(
        &mut self,
        primitive: &Primitive,
        triangle: &Triangle,
        interpreter: &mut Interpreter,
    ) -> Result<(), Runaway> {
        let samples = self.setup().samples;
        let needs_helpers = self.program().fragment.needs_quads();
        let Rect { x, y, width, height } = triangle.bounds;
        let row = |y| (x & !1..x + width).step_by(2).map(move |x| [x, y]);
        for quad in (y & !1..y + height).step_by(2).flat_map(row) {
            let masks: Quad<_> =
                array::from_fn(|lane| coverage(triangle, lane_pixel(quad, lane), samples));
            let covered = (0..4).fold(0, |lanes, lane| lanes | u8::from(masks[lane] != 0) << lane);
            if covered == 0 {
                continue;
            }
            interpreter.inputs = self.varyings(primitive, triangle, quad);
            let active = if needs_helpers { 0xf } else { covered };
            let discarded =
                interpreter.run(active, &self.constants, &mut self.surroundings(quad))?;
            for lane in (0..4).filter(|lane| (covered & !discarded) >> lane & 1 != 0) {
                let shader = &self.program().fragment;
                let output = |semantic| {
                    Some(interpreter.outputs[shader.output(semantic)?][lane].map(f32::from_bits))
                };
                let shaded = Shaded {
                    pixel: lane_pixel(quad, lane),
                    coverage: masks[lane],
                    depth: output(Semantic::Position).map(|position| position[2]),
                    colors: array::from_fn(|target| output(Semantic::Color(target as u16))),
                };
                self.merge(triangle, &shaded, samples);
            }
        }
        Ok(())
    }

    fn merge(&mut self, triangle: &Triangle, shaded: &Shaded, samples: u8) {
        let [x, y] = shaded.pixel;
        let alpha = shaded.colors[0].map_or(1.0, |color| color[3]);
        let mask = shaded.coverage & self.state.rasterizer.shaded_mask(samples, alpha);
        for (sample, &position) in fixed::sample_positions(samples).iter().enumerate() {
            let depth = shaded.depth.unwrap_or_else(|| triangle.planes.depth_at(x, y, position));
            if mask >> sample & 1 == 0 || !self.test(triangle.planes.front, depth, [x, y], sample) {
                continue;
            }
            self.tallies.add_samples(1);
            for (image, color) in self.state.framebuffer.colors.into_iter().zip(shaded.colors) {
                let (Some(image), Some(color)) = (image, color) else { continue };
                let format = self.format(image);
                let texel = self.textures.sample_mut(image, x, y, sample);
                self.state.blend.write(format, color, self.state.blend_color, texel);
            }
        }
    }

    /// The depth and stencil tests of one sample.
    fn test(&mut self, front: bool, incoming: f32, [x, y]: [u32; 2], sample: usize) -> bool {
        let depth_image = self.state.framebuffer.depth.map(|image| (image, self.format(image)));
        let stencil_image = self.state.framebuffer.stencil;
        let textures = &mut self.textures;
        let mut depth =
            depth_image.map(|(i, f)| f.load_depth(textures.sample_mut(i, x, y, sample)));
        let mut stencil = stencil_image.map(|image| textures.sample_mut(image, x, y, sample)[0]);
        let incoming = depth_image.map_or(0, |(_, format)| format.quantize_depth(incoming));
        let passed =
            self.state.depth_stencil.test(front, incoming, depth.as_mut(), stencil.as_mut());
        if let Some(((image, format), depth)) = depth_image.zip(depth) {
            format.store_depth(depth, textures.sample_mut(image, x, y, sample));
        }
        if let Some((image, stencil)) = stencil_image.zip(stencil) {
            textures.sample_mut(image, x, y, sample)[0] = stencil;
        }
        passed
    }

    pub(crate) fn format(&self, image: Image) -> tilepipe_pipe::Format {
        self.textures.get(image.texture).desc.format
    }
}

/// A fragment that its shader has not discarded.
struct Shaded {
    pixel: [u32; 2],
    coverage: u8,
    depth: Option<f32>,
    colors: [Option<[f32; 4]>; tilepipe_pipe::MAX_COLOR_TARGETS],
}
