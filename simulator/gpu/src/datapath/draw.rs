//! A draw's state, resolved once for all the units.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use tilepipe_isa::{Semantic, Stage, Vec4};
use tilepipe_pipe::fixed::Setup;
use tilepipe_pipe::{Blend, CompareFunc, DepthStencil, MAX_COLOR_TARGETS, Topology};

use super::executor::{Allowance, Executor};
use super::mode::Mode;
use super::render::Render;
use super::texture_unit::BoundTexture;
use super::uniform_buffer::{BoundBuffer, BoundBuffers};
use super::vertex_fetch::Sources;
use crate::memory::Memory;
use crate::program::{Linked, LoadedStage, Shader};
use crate::technique::{Needs, Primitive};
use crate::timing::Timing;
use crate::trace::{Account, GeometryWork, Line, Scripts};
use crate::{Block, Draw, Targets};

/// A shader with its parameters.
#[derive(Clone)]
pub struct Bound {
    /// Differs from that of every other.
    pub serial: u64,
    pub shader: Arc<Shader>,
    /// What traces call the shader.
    pub number: u32,
    pub parameters: Arc<[Vec4]>,
}

impl Bound {
    fn new(shader: &Arc<Shader>, uniforms: &[Vec4], timing: Option<&mut Timing>) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        let used = uniforms.len().min(shader.code.parameters() as usize);
        Self {
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            shader: Arc::clone(shader),
            number: timing.map_or(0, |timing| timing.number(shader)),
            parameters: uniforms[..used].into(),
        }
    }

    /// Makes room for a preamble's results, from this parameter on.
    fn clear_from(&mut self, first: u32) -> impl Iterator<Item = &mut Vec4> {
        let kept = self.parameters.iter().take(first as usize).copied();
        let all = kept.chain(std::iter::repeat([0; 4]));
        self.parameters = all.take(self.shader.code.parameters() as usize).collect();
        Arc::make_mut(&mut self.parameters).iter_mut().skip(first as usize)
    }
}

/// When a draw's fragments are tested and shaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Tested, and never shaded, since they write no colour.
    DepthOnly,
    /// Tested, and then shaded.
    EarlyTest,
    /// Shaded first, since the shader decides their coverage or depth. With `rejects`, those that
    /// already fail the depth test are dropped before that.
    LateTest { rejects: bool },
}

/// What the raster phase needs of a draw.
pub struct DrawState {
    pub mode: Mode,
    pub account: Account,
    pub program: Arc<Linked>,
    pub fragment: Bound,
    pub setup: Setup,
    pub depth_stencil: DepthStencil,
    pub blend: Blend,
    pub blend_color: [f32; 4],
    /// By unit.
    pub textures: Arc<[Option<BoundTexture>]>,
    pub buffers: BoundBuffers,
    /// The blocks that count its samples, and their lines.
    pub queries: Vec<(Block, Line)>,
    /// The colour targets that it neither writes nor reads.
    pub skipped_targets: u8,
    pub order: Order,
    /// Whether a fragment that passes leaves nothing of the colours before it.
    pub is_opaque: bool,
    /// Whether each triangle must be written before the next is shaded.
    pub is_serial: bool,
    /// The fragment program's output for each target that it writes.
    pub colors: [Option<usize>; MAX_COLOR_TARGETS],
    /// The program and stage of a shader that never ended, which abandons the draw.
    pub runaway: OnceLock<(u32, Stage)>,
    is_reported: AtomicBool,
    /// Of its state, if tiles have signatures.
    pub signature: u64,
    /// Whether a fragment that passes changes a depth image.
    pub writes_depth: bool,
    pub topology: Topology,
    pub primitives: u64,
    pub identity: Identity,
    /// Whether a technique has dropped it, and what keeps each primitive otherwise.
    pub is_dropped: bool,
    pub filters: Vec<Filter>,
}

type Filter = Box<dyn Fn(&Primitive) -> bool + Send + Sync>;

/// What techniques know a draw by.
#[derive(Clone, Copy, Default)]
pub struct Identity {
    pub mesh: u64,
    pub object: u64,
}

/// What only the geometry phase needs of a draw.
pub struct Front {
    pub vertex: Bound,
    /// What bins, if the whole vertex program does not.
    pub position: Option<Bound>,
    pub sources: Sources,
    pub preambles: Vec<GeometryWork>,
}

impl DrawState {
    /// Resolves a draw, and runs its preambles: those of its vertex stage alone, unless it
    /// `rasterizes`.
    pub fn new(
        (draw, buffers, rasterizes): (&Draw<'_>, BoundBuffers, bool),
        render: &Render,
        memory: &mut Memory,
        mut timing: Option<&mut Timing>,
        executor: &mut Executor,
    ) -> (Self, Front) {
        let program = &draw.program.0;
        let open = |timing: &mut Timing| {
            timing.ledger().open_draw(render.account, program.fragment.main.number)
        };
        let account = timing.as_deref_mut().map_or(0, open);
        let fragment = Bound::new(&program.fragment.main, draw.parameters, timing.as_deref_mut());
        let mut state = Self::resolve((draw, buffers), render, account, fragment, memory);
        let sources = Sources::new(draw, memory, render.mode.kernels);

        let mut preambles = Vec::new();
        let mut bind = |stage: &LoadedStage| {
            let mut main = Bound::new(&stage.main, draw.parameters, timing.as_deref_mut());
            if let Some(preamble) = &stage.preamble {
                let preamble = Bound::new(preamble, draw.parameters, timing.as_deref_mut());
                let results = main.clear_from(stage.first_computed);
                preambles.extend(state.run_preamble(&preamble, results, memory, executor));
            }
            main
        };
        let vertex = bind(&program.vertex);
        // Index-driven shading has no other source of positions, so it needs them in every frame.
        let bins = rasterizes && (render.mode.timed || render.mode.vertex.is_index_driven());
        let position = program.position.as_ref().filter(|_| bins).map(&mut bind);
        if rasterizes {
            state.fragment = bind(&program.fragment);
        }
        state.primitives = sources.assembly.primitives();
        if render.mode.needs.contains(Needs::SIGNATURES) {
            state.signature = super::signature::of_draw(&state);
        }
        (state, Front { vertex, position, sources, preambles })
    }

    fn resolve(
        (draw, buffers): (&Draw<'_>, BoundBuffers),
        render: &Render,
        account: Account,
        fragment: Bound,
        memory: &mut Memory,
    ) -> Self {
        let (targets, samples) = (&render.targets, render.samples());
        let depth_bits = targets.depth.map_or(0, |depth| depth.format().depth_bits());
        let mut textures = Vec::new();
        for unit in draw.program.texture_units() {
            textures.resize_with(textures.len().max(unit + 1), || None);
            if let Some(&Some((texture, view))) = draw.textures.get(unit) {
                textures[unit].get_or_insert_with(|| BoundTexture::new(texture, view, memory));
            }
        }
        // The pass may get those that it lacks later on.
        let lacked =
            targets.colors.iter().rev().fold(0, |bits, at| bits << 1 | u8::from(at.is_none()));
        let skipped_targets = draw.skipped_targets | lacked;
        let colors = std::array::from_fn(|target| {
            let is_written = skipped_targets >> target & 1 == 0 && draw.blend.color_mask != 0;
            fragment.shader.output(Semantic::Color(target as u16)).filter(|_| is_written)
        });
        let is_bound_twice =
            |target: usize| render.places[target].is_some_and(|place| place != target);
        let is_serial =
            fragment.shader.code.fetches_color() || (0..colors.len()).any(is_bound_twice);
        let mut blend = draw.blend;
        for equation in blend.equations.iter_mut().flatten() {
            if crate::faults::BLEND_ORDER.injected() {
                std::mem::swap(&mut equation.src, &mut equation.dst);
            }
        }
        Self {
            mode: render.mode,
            account,
            program: Arc::clone(&draw.program.0),
            setup: Setup::new(&draw.viewport, &draw.rasterizer, draw.bounds, depth_bits, samples),
            depth_stencil: draw.depth_stencil,
            blend,
            blend_color: draw.blend_color,
            textures: textures.into(),
            buffers,
            queries: draw.queries.iter().map(|&block| (block, memory.buffer_line(block))).collect(),
            skipped_targets,
            order: order(draw, &fragment.shader, &colors, samples),
            is_opaque: !is_serial && replaces_all(draw, &colors, targets),
            is_serial,
            colors,
            fragment,
            runaway: OnceLock::new(),
            is_reported: false.into(),
            signature: 0,
            writes_depth: depth_bits != 0 && draw.depth_stencil.depth_write,
            topology: draw.topology,
            primitives: 0,
            identity: Identity::default(),
            is_dropped: false,
            filters: Vec::new(),
        }
    }

    fn run_preamble<'a>(
        &self,
        preamble: &Bound,
        results: impl Iterator<Item = &'a mut Vec4>,
        memory: &Memory,
        executor: &mut Executor,
    ) -> Option<GeometryWork> {
        executor.bind(preamble);
        executor.run((preamble, self), memory, 1, None, Allowance::Small);
        for (number, result) in results.enumerate() {
            if let Some(output) = preamble.shader.output(Semantic::Generic(number as u16)) {
                *result = executor.batch.output(output).map(|lanes| lanes[0].to_bits());
            }
        }
        self.mode.timed.then(|| {
            let mut scripts = Scripts::default();
            let warp = executor.warp(0, (preamble, self), (1, 1), &mut scripts);
            GeometryWork::Preamble(warp, Arc::new(scripts))
        })
    }

    /// Its account, and the program and stage that abandoned it, the first time that this finds one.
    pub fn take_runaway(&self) -> Option<(Account, (u32, Stage))> {
        let runaway =
            self.runaway.get().filter(|_| !self.is_reported.swap(true, Ordering::Relaxed));
        runaway.map(|&runaway| (self.account, runaway))
    }

    pub fn texture(&self, unit: u32) -> Option<&BoundTexture> {
        self.textures.get(unit as usize)?.as_ref()
    }

    /// The textures that its raster phase reads.
    pub fn fragment_textures(&self) -> impl Iterator<Item = &BoundTexture> {
        self.fragment.shader.code.textures().iter().filter_map(|&(unit, _)| self.texture(unit))
    }

    /// The uniform buffers that its raster phase reads.
    pub fn fragment_buffers(&self) -> impl Iterator<Item = &BoundBuffer> {
        self.fragment.shader.buffers().filter_map(|slot| self.buffers.get(slot)?.as_ref())
    }

    /// Whether a framebuffer fetch from this colour target reads it.
    pub fn fetches(&self, target: usize) -> bool {
        self.fragment.shader.code.fetches_color()
            && target < MAX_COLOR_TARGETS
            && self.skipped_targets >> target & 1 == 0
    }

    /// Whether its shader makes its depths.
    pub fn shades_depth(&self) -> bool {
        self.fragment.shader.output(Semantic::Position).is_some()
    }

    /// Whether it writes the rasteriser's own depths, with no stencil test.
    pub fn writes_plain_depth(&self) -> bool {
        self.writes_depth && !self.shades_depth() && self.depth_stencil.stencil.is_none()
    }

    /// Whether it reads the depth image, and whether it may change it.
    pub fn depth_use(&self) -> (bool, bool) {
        let DepthStencil { depth_func, depth_write, .. } = self.depth_stencil;
        (depth_write || depth_func != CompareFunc::Always, depth_write)
    }
}

fn order(draw: &Draw<'_>, shader: &Shader, colors: &[Option<usize>], samples: u8) -> Order {
    let writes_depth = shader.output(Semantic::Position).is_some();
    let covers_by_alpha = samples > 1 && draw.rasterizer.alpha_to_coverage;
    if writes_depth || covers_by_alpha || shader.code.discards() {
        // Under any other comparison, a fragment that fails now fails after those before it, too.
        let tests = draw.depth_stencil;
        let is_final = tests.depth_func != CompareFunc::NotEqual && !tests.writes_stencil();
        Order::LateTest { rejects: is_final && !writes_depth }
    } else if colors.iter().all(Option::is_none) {
        Order::DepthOnly
    } else {
        Order::EarlyTest
    }
}

fn replaces_all(draw: &Draw<'_>, colors: &[Option<usize>], to: &Targets) -> bool {
    let writes_all = to.colors.iter().zip(colors).all(|(to, from)| to.is_some() == from.is_some());
    draw.blend == Blend::default() && writes_all
}
