//! The attribute groups that [`State`] is made of.

use super::{Enables, State};
use crate::{draw::Dirty, gl};

/// A group's bit, its switches, the bindings that depend on it, and what copies its other state.
type Group = (u32, Enables, Dirty, fn(&mut State, &State));

const MULTISAMPLING: Enables = Enables::MULTISAMPLE
    .union(Enables::SAMPLE_ALPHA_TO_COVERAGE)
    .union(Enables::SAMPLE_ALPHA_TO_ONE)
    .union(Enables::SAMPLE_COVERAGE);

macro_rules! fields {
    ($($field:ident),+) => {
        |to, from| { $(to.$field = from.$field;)+ }
    };
}

const GROUPS: [Group; 9] = [
    (
        gl::COLOR_BUFFER_BIT,
        Enables::BLEND.union(Enables::DITHER),
        Dirty::BLEND,
        fields!(blend, blend_color, color_mask, clear_color, index_mask, clear_index),
    ),
    (
        gl::DEPTH_BUFFER_BIT,
        Enables::DEPTH_TEST,
        Dirty::DEPTH_STENCIL,
        fields!(depth_func, depth_mask, clear_depth),
    ),
    (gl::HINT_BIT, Enables::empty(), Dirty::empty(), fields!(hints)),
    (gl::LINE_BIT, Enables::empty(), Dirty::RASTERIZER, fields!(line_width)),
    (
        gl::MULTISAMPLE_BIT,
        MULTISAMPLING,
        Dirty::RASTERIZER.union(Dirty::SHADER_KEY),
        fields!(coverage_value, coverage_invert),
    ),
    (
        gl::POLYGON_BIT,
        Enables::CULL_FACE.union(Enables::POLYGON_OFFSET_FILL),
        Dirty::RASTERIZER,
        fields!(cull_face, front_face, polygon_offset),
    ),
    (gl::SCISSOR_BIT, Enables::SCISSOR_TEST, Dirty::SCISSOR, fields!(scissor)),
    (
        gl::STENCIL_BUFFER_BIT,
        Enables::STENCIL_TEST,
        Dirty::DEPTH_STENCIL,
        fields!(stencil, clear_stencil),
    ),
    (gl::VIEWPORT_BIT, Enables::empty(), Dirty::VIEWPORT, fields!(viewport, depth_range)),
];

impl State {
    /// Takes the groups of a `glPushAttrib` mask from `saved`, and says what may have changed.
    pub fn restore(&mut self, saved: &Self, mask: u32) -> Dirty {
        let mut changed = Dirty::empty();
        for (bit, switches, dirty, copy) in GROUPS {
            let flipped = (self.enables ^ saved.enables) & switches;
            if mask & (bit | gl::ENABLE_BIT) != 0 && !flipped.is_empty() {
                self.enables ^= flipped;
                changed |= dirty;
            }
            if mask & bit != 0 {
                copy(self, saved);
                changed |= dirty;
            }
        }
        changed
    }
}
