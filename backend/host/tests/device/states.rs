//! Random state objects.

use rand::Rng;
use tilepipe_pipe::*;

use crate::harness::Script;

/// The colour formats that floats can be drawn into.
pub fn color_formats() -> Vec<Format> {
    FormatSet::of(|format| format.is_color_target() && !is_integer(format)).iter().collect()
}

pub fn is_integer(format: Format) -> bool {
    format.info().arithmetic == Arithmetic::Integers
}

pub const TOPOLOGIES: [Topology; 7] = {
    use Topology::*;
    [Points, Lines, LineStrip, LineLoop, Triangles, TriangleStrip, TriangleFan]
};

impl Script {
    /// A size that ends within a tile or on its edge.
    pub fn size(&mut self) -> [u32; 2] {
        self.pick(&[[1, 1], [64, 64], [67, 35], [37, 70], [133, 66]])
    }

    /// A rectangle within a size.
    pub fn rect(&mut self, [width, height]: [u32; 2]) -> Rect {
        let (x, y) = (self.random.random_range(0..width), self.random.random_range(0..height));
        let [width, height] =
            [width - x, height - y].map(|room| self.random.random_range(0..=room));
        Rect { x, y, width, height }
    }

    fn compare(&mut self) -> CompareFunc {
        use CompareFunc::*;
        self.pick(&[Never, Less, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always])
    }

    fn stencil_face(&mut self) -> StencilFace {
        use StencilOp::*;
        let ops = [Keep, Zero, Replace, Increment, Decrement, Invert, IncrementWrap, DecrementWrap];
        let [fail, depth_fail, pass] = [(); 3].map(|()| self.pick(&ops));
        let [reference, value_mask, write_mask] =
            [(); 3].map(|()| self.pick(&[0, 1, 0x5a, 0xff, 0xff]));
        StencilFace {
            func: self.compare(),
            reference,
            value_mask,
            write_mask,
            fail,
            depth_fail,
            pass,
        }
    }

    pub fn bind_tests(&mut self) {
        let stencil = self.one_in(3).then(|| [self.stencil_face(), self.stencil_face()]);
        let tests =
            DepthStencil { depth_func: self.compare(), depth_write: !self.one_in(3), stencil };
        self.bind(Binding::DepthStencil(tests));
    }

    fn equation(&mut self, by_source_alpha: bool) -> BlendEquation {
        use {BlendFactor::*, BlendOp::*};
        let common = [Zero, One, SrcAlpha, OneMinusSrcAlpha, ConstantColor, OneMinusConstantAlpha];
        if by_source_alpha {
            return BlendEquation { op: Add, src: self.pick(&common), dst: self.pick(&common) };
        }
        let colors =
            [SrcColor, OneMinusSrcColor, DstColor, OneMinusDstColor, OneMinusConstantColor];
        let alphas = [DstAlpha, OneMinusDstAlpha, ConstantAlpha, SrcAlphaSaturate];
        let all = [&common[..], &colors, &alphas].concat();
        let op = self.pick(&[Add, Subtract, ReverseSubtract, Min, Max]);
        BlendEquation { op, src: self.pick(&all), dst: self.pick(&all) }
    }

    fn color_mask(&mut self) -> u8 {
        if self.one_in(4) { self.random.random_range(0..16) } else { 0xf }
    }

    pub fn bind_blend(&mut self) {
        let by_source_alpha = self.one_in(2);
        let equations = (!self.one_in(3)).then(|| [(); 2].map(|()| self.equation(by_source_alpha)));
        let (color_mask, constant) = (self.color_mask(), self.random.random());
        self.bind(Binding::Blend(Blend { equations, color_mask }));
        self.bind(Binding::BlendColor(constant));
    }

    pub fn bind_rasterizer(&mut self) {
        let rasterizer = Rasterizer {
            front_ccw: self.one_in(2),
            cull_front: self.one_in(5),
            cull_back: self.one_in(3),
            offset_factor: self.pick(&[0.0, 0.0, 1.5]),
            offset_units: self.pick(&[0.0, 0.0, -300.0]),
            line_width: self.pick(&[1.0, 2.0, 5.3]),
            sample_mask: self.pick(&[0xf, 0xf, 0x5, 0]),
            alpha_to_coverage: self.one_in(3),
        };
        self.bind(Binding::Rasterizer(rasterizer));
    }

    pub fn bind_scissor(&mut self) {
        let size = [self.framebuffer.width + 3, self.framebuffer.height + 3];
        let scissor = self.one_in(3).then(|| self.rect(size));
        self.bind(Binding::Scissor(scissor));
    }

    pub fn bind_viewport(&mut self) {
        let [x, y] = [(); 2].map(|()| self.pick(&[0, 0, 7, -20]));
        let [width, height] = [(); 2].map(|()| self.pick(&[50, 101, 140, 140, 8192]));
        let [near, far] = self.pick(&[[0.0, 1.0], [0.9, 0.2]]);
        self.bind(Binding::Viewport(Viewport { x, y, width, height, near, far }));
    }

    pub fn bind_sampler(&mut self, image: Image) {
        let [min, mag, mip] = [(); 3].map(|()| self.pick(&[Filter::Nearest, Filter::Linear]));
        let sampler = Sampler { min, mag, mip: Some(mip), ..Sampler::default() };
        let view = SamplerView::new(image.texture, sampler);
        self.bind(Binding::Sampler(0, Some(view)));
    }

    /// Makes every fragment show, however many cover it.
    pub fn accumulate(&mut self) {
        let sum = BlendEquation { op: BlendOp::Add, src: BlendFactor::One, dst: BlendFactor::One };
        self.context.clear(&Clear { color_mask: 0xf, ..Clear::default() });
        self.bind(Binding::Blend(Blend { equations: Some([sum; 2]), color_mask: 0xf }));
    }

    pub fn set_constants(&mut self) {
        let values =
            [(); 2].map(|()| [(); 4].map(|()| self.random.random_range(-0.3f32..0.3).to_bits()));
        let count = self.random.random_range(0..=2);
        self.context.set_constants(&values[..count]);
    }

    pub fn clear(&mut self) {
        let integer = |value: i32| f32::from_bits(value as u32);
        let clear = Clear {
            color: self.pick(&[[0.0; 4], [0.2, 0.4, 1.5, 0.6], [3, 70000, -5, 200].map(integer)]),
            skipped_targets: self.pick(&[0, 0, 1, 2, 0xe]),
            color_mask: self.color_mask(),
            depth: self.pick(&[None, Some(0.6), Some(1.0)]),
            stencil: self.pick(&[0, 1, 0xfe]),
            stencil_mask: self.pick(&[0, 0x0f, 0xff]),
        };
        self.context.clear(&clear);
    }
}
