//! The depth and stencil tests, a block at a time.

use tilepipe_pipe::{CompareFunc, DepthStencil, Format, StencilFace, StencilOp};
use tilepipe_simd::Lanes;
use tilepipe_simd::kernels::depth::{Comparison, DepthTest};

use super::sheet::Tile;
use crate::grid::Blocks;
use crate::targets::{DEPTH, STENCIL};

/// A draw's tests, without those that have no effect.
#[derive(Clone, Copy)]
pub struct Tests {
    pub depth: Option<DepthTest>,
    pub writes_depth: bool,
    pub stencil: Option<[StencilFace; 2]>,
}

impl Tests {
    pub const NONE: Self = Self { depth: None, writes_depth: false, stencil: None };

    pub fn new(state: &DepthStencil, depth_format: Option<Format>, has_stencil: bool) -> Self {
        let matters = state.depth_func != CompareFunc::Always || state.depth_write;
        let depth =
            depth_format.filter(|_| matters).map(|format| DepthTest::new(state.depth_func, format));
        let stencil = state.stencil.filter(|_| has_stencil);
        Self { depth, writes_depth: depth.is_some() && state.depth_write, stencil }
    }

    /// Whether they may change what is stored.
    pub fn writes(&self) -> bool {
        self.writes_depth || self.writes_stencil()
    }

    fn writes_stencil(&self) -> bool {
        self.stencil.iter().flatten().any(StencilFace::writes)
    }

    /// Opens the sheets that they need.
    #[inline]
    pub fn open<V: Lanes>(&self, tile: &mut Tile<'_>) {
        if self.depth.is_some() {
            tile.open::<V>(DEPTH, self.writes_depth);
        }
        if self.stencil.is_some() {
            tile.open::<V>(STENCIL, self.writes_stencil());
        }
    }

    /// The tests of one sample, on sheets that are open.
    #[inline(always)]
    pub fn on<'a>(&'a self, tile: &'a mut Tile<'_>, sample: usize) -> AnyTests<'a> {
        let [.., depths, stencils] = tile.sheets;
        let writes = self.writes_depth;
        AnyTests {
            depth: self.depth.map(|test| DepthOnly {
                test,
                writes,
                stored: &mut depths[sample].blocks,
            }),
            stencil: self.stencil.as_ref().map(|faces| (faces, &mut *stencils[sample].blocks)),
        }
    }
}

/// Tests blocks. The rasteriser is compiled once for each kind.
pub trait Tester {
    /// Updates what is stored, and returns the mask of the `covered` lanes that pass.
    fn test<V: Lanes>(&mut self, block: usize, covered: V, depth: V, front: bool) -> V;
}

pub struct NoTests;

impl Tester for NoTests {
    #[inline(always)]
    fn test<V: Lanes>(&mut self, _: usize, covered: V, _: V, _: bool) -> V {
        covered
    }
}

pub struct DepthOnly<'a> {
    test: DepthTest,
    writes: bool,
    stored: &'a mut Blocks,
}

impl DepthOnly<'_> {
    /// Whether it may be a [`Tester`] by itself.
    #[inline(always)]
    pub fn is_unorm(&self) -> bool {
        self.test.is_unorm()
    }

    /// Writes the covered depths that pass, and returns their mask.
    #[inline(always)]
    fn commit<V: Lanes>(&mut self, block: usize, covered: V, (incoming, passes): (V, V)) -> V {
        let passed = covered & passes;
        if self.writes {
            self.stored.set_where(block, passed, incoming);
        }
        passed
    }
}

impl Tester for DepthOnly<'_> {
    #[inline(always)]
    fn test<V: Lanes>(&mut self, block: usize, covered: V, depth: V, _: bool) -> V {
        self.commit(block, covered, self.test.apply_unorm(depth, self.stored.get(block)))
    }
}

pub struct AnyTests<'a> {
    pub depth: Option<DepthOnly<'a>>,
    pub stencil: Option<(&'a [StencilFace; 2], &'a mut Blocks)>,
}

impl Tester for AnyTests<'_> {
    #[inline(always)]
    fn test<V: Lanes>(&mut self, block: usize, covered: V, depth: V, front: bool) -> V {
        let mut reached = covered;
        if let Some((faces, stored)) = &self.stencil {
            let face = &faces[usize::from(!front)];
            let incoming = V::splat((face.reference & face.value_mask).into());
            let stored = stored.get::<V>(block) & V::splat(face.value_mask.into());
            reached = covered & Comparison::new(face.func).passes(incoming, stored);
        }
        let passed = match &mut self.depth {
            Some(own) => own.commit(block, reached, own.test.apply(depth, own.stored.get(block))),
            None => reached,
        };
        if let Some((faces, stored)) = &mut self.stencil {
            let (face, old) = (&faces[usize::from(!front)], stored.get::<V>(block));
            let new = covered.select(updated(face, face.fail, old), old);
            let new = reached.select(updated(face, face.depth_fail, old), new);
            let new = passed.select(updated(face, face.pass, old), new);
            stored.set(block, old ^ (old ^ new) & V::splat(face.write_mask.into()));
        }
        passed
    }
}

/// Only the low byte of the result counts.
#[inline(always)]
fn updated<V: Lanes>(face: &StencilFace, op: StencilOp, stored: V) -> V {
    let one = V::splat(1);
    match op {
        StencilOp::Keep => stored,
        StencilOp::Zero => V::zero(),
        StencilOp::Replace => V::splat(face.reference.into()),
        StencilOp::Increment => stored.saturating_add8(one),
        StencilOp::Decrement => stored.saturating_sub8(one),
        StencilOp::Invert => stored.not(),
        StencilOp::IncrementWrap => stored + one,
        StencilOp::DecrementWrap => stored - one,
    }
}
