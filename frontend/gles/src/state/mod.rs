//! The state of the fixed-function stages, and the `pipe` objects that it amounts to.

mod commands;
mod enums;
mod groups;
mod hints;
mod switches;

pub(crate) use enums::{GlEnum, gl_enum};
use hints::Hints;
use tilepipe_pipe::{
    Blend, BlendEquation, BlendFactor, BlendOp, Caps, CompareFunc, DepthStencil, Rasterizer, Rect,
    StencilFace, StencilOp, Viewport,
};

use crate::gl;

bitflags::bitflags! {
    /// What `glEnable` switches.
    #[derive(Clone, Copy)]
    pub(crate) struct Enables: u16 {
        const BLEND = 1 << 0;
        const CULL_FACE = 1 << 1;
        const DEPTH_TEST = 1 << 2;
        /// Kept only to be queried: the specification lets dithering be the identity.
        const DITHER = 1 << 3;
        const POLYGON_OFFSET_FILL = 1 << 4;
        const SAMPLE_ALPHA_TO_COVERAGE = 1 << 5;
        const SAMPLE_COVERAGE = 1 << 6;
        const SCISSOR_TEST = 1 << 7;
        const STENCIL_TEST = 1 << 8;
        const PRIMITIVE_RESTART = 1 << 9;
        const RASTERIZER_DISCARD = 1 << 10;
        /// Without it, the sample operations are off. Coverage is still found at each sample.
        const MULTISAMPLE = 1 << 11;
        const SAMPLE_ALPHA_TO_ONE = 1 << 12;
    }
}

/// One facing's stencil state, with numbers as wide as the application gave them.
#[derive(Clone, Copy)]
pub(crate) struct Stencil {
    pub func: CompareFunc,
    pub reference: i32,
    pub value_mask: u32,
    pub write_mask: u32,
    /// When the stencil test fails, when the depth test fails, and when both pass.
    pub ops: [StencilOp; 3],
}

#[derive(Clone, Copy)]
pub(crate) struct State {
    pub enables: Enables,
    pub viewport: [i32; 4],
    pub depth_range: [f32; 2],
    pub scissor: [i32; 4],
    pub line_width: f32,
    pub cull_face: u32,
    pub front_face: u32,
    /// The factor, then the units.
    pub polygon_offset: [f32; 2],
    pub coverage_value: f32,
    pub coverage_invert: bool,
    pub depth_func: CompareFunc,
    pub depth_mask: bool,
    /// For front faces, then back faces.
    pub stencil: [Stencil; 2],
    /// For colour, then alpha.
    pub blend: [BlendEquation; 2],
    pub blend_color: [f32; 4],
    /// Bit 0 is red.
    pub color_mask: u8,
    pub clear_color: [f32; 4],
    pub clear_depth: f32,
    pub clear_stencil: i32,
    /// These two are kept only to be queried: no framebuffer holds colour indices.
    pub index_mask: u32,
    pub clear_index: f32,
    hints: Hints,
}

impl Default for State {
    fn default() -> Self {
        let stencil = Stencil {
            func: CompareFunc::Always,
            reference: 0,
            value_mask: !0,
            write_mask: !0,
            ops: [StencilOp::Keep; 3],
        };
        Self {
            enables: Enables::DITHER | Enables::MULTISAMPLE,
            viewport: [0; 4],
            depth_range: [0.0, 1.0],
            scissor: [0; 4],
            line_width: 1.0,
            cull_face: gl::BACK,
            front_face: gl::CCW,
            polygon_offset: [0.0; 2],
            coverage_value: 1.0,
            coverage_invert: false,
            depth_func: CompareFunc::Less,
            depth_mask: true,
            stencil: [stencil; 2],
            blend: [REPLACE; 2],
            blend_color: [0.0; 4],
            color_mask: 0xf,
            clear_color: [0.0; 4],
            clear_depth: 1.0,
            clear_stencil: 0,
            index_mask: !0,
            clear_index: 0.0,
            hints: Hints::default(),
        }
    }
}

const REPLACE: BlendEquation =
    BlendEquation { op: BlendOp::Add, src: BlendFactor::One, dst: BlendFactor::Zero };

/// The part of a rectangle, given as x, y, width and height, that is not left of or below zero.
pub(crate) fn visible_part([x, y, width, height]: [i32; 4]) -> Rect {
    let extent = |start: i32, size: i32| size.saturating_add(start.min(0)).max(0) as u32;
    Rect {
        x: x.max(0) as u32,
        y: y.max(0) as u32,
        width: extent(x, width),
        height: extent(y, height),
    }
}

impl State {
    /// Whether clears and draws are dropped before they reach a pixel.
    #[inline]
    pub fn discards(&self) -> bool {
        self.enables.contains(Enables::RASTERIZER_DISCARD)
    }

    #[inline]
    pub fn restarts(&self) -> bool {
        self.enables.contains(Enables::PRIMITIVE_RESTART)
    }

    pub fn multisamples(&self) -> bool {
        self.enables.contains(Enables::MULTISAMPLE)
    }

    /// Whether fragments on a multisampled target get an alpha of 1.
    pub fn alpha_to_one(&self) -> bool {
        self.enables.contains(Enables::MULTISAMPLE | Enables::SAMPLE_ALPHA_TO_ONE)
    }

    pub fn pipe_viewport(&self) -> Viewport {
        let ([x, y, width, height], [near, far]) = (self.viewport, self.depth_range);
        Viewport { x, y, width: width as u32, height: height as u32, near, far }
    }

    pub fn pipe_scissor(&self) -> Option<Rect> {
        self.enables.contains(Enables::SCISSOR_TEST).then(|| visible_part(self.scissor))
    }

    pub fn pipe_rasterizer(&self, caps: &Caps) -> Rasterizer {
        let on = |switch| self.enables.contains(switch);
        let [offset_factor, offset_units] =
            if on(Enables::POLYGON_OFFSET_FILL) { self.polygon_offset } else { [0.0; 2] };
        let covered = (1 << (self.coverage_value * 4.0).round() as u8) - 1;
        let covered = if self.coverage_invert { covered ^ 0xf } else { covered };
        Rasterizer {
            front_ccw: self.front_face == gl::CCW,
            cull_front: on(Enables::CULL_FACE) && self.cull_face != gl::BACK,
            cull_back: on(Enables::CULL_FACE) && self.cull_face != gl::FRONT,
            offset_factor,
            offset_units,
            line_width: self.line_width.clamp(1.0, caps.max_line_width as f32),
            sample_mask: if on(Enables::MULTISAMPLE | Enables::SAMPLE_COVERAGE) {
                covered
            } else {
                0xf
            },
            alpha_to_coverage: on(Enables::MULTISAMPLE | Enables::SAMPLE_ALPHA_TO_COVERAGE),
        }
    }

    pub fn pipe_depth_stencil(&self) -> DepthStencil {
        let face = |Stencil { func, reference, value_mask, write_mask, ops }| StencilFace {
            func,
            reference: reference.clamp(0, 255) as u8,
            value_mask: value_mask as u8,
            write_mask: write_mask as u8,
            fail: ops[0],
            depth_fail: ops[1],
            pass: ops[2],
        };
        let depth_test = self.enables.contains(Enables::DEPTH_TEST);
        DepthStencil {
            depth_func: if depth_test { self.depth_func } else { CompareFunc::Always },
            depth_write: depth_test && self.depth_mask,
            stencil: self.enables.contains(Enables::STENCIL_TEST).then(|| self.stencil.map(face)),
        }
    }

    /// Blending that only replaces is turned off, so that the draw counts as opaque.
    pub fn pipe_blend(&self) -> Blend {
        let blends = self.enables.contains(Enables::BLEND) && self.blend != [REPLACE; 2];
        Blend { equations: blends.then_some(self.blend), color_mask: self.color_mask }
    }
}
