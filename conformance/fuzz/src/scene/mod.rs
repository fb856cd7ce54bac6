//! What a program draws: targets, textures, uniforms, geometry and state, as `pipe` calls.

mod copies;
mod feedback;
mod geometry;
mod state;
mod targets;
mod textures;
pub mod uniforms;

use tilepipe_capture::Call;
use tilepipe_gles::pipe_program;
use tilepipe_glsl::{Linked, Scalar};
use tilepipe_pipe::{
    Binding, BufferId, BufferRange, ChannelType, Clear, Format, FormatSet, Image, ProgramId,
    QueryId, QueryKind, TextureDesc, TextureId,
};

pub use self::geometry::quad;
pub use self::textures::{TAME_SIDE, tame_texels};
use crate::dice::Dice;
use crate::program::Plan;

/// The width and height of a tame scene.
pub const TAME_SIZE: u32 = 4;

const PROGRAM: ProgramId = ProgramId(0);

#[derive(Clone)]
pub struct Scene {
    plan: Plan,
    pub calls: Vec<Call>,
    /// The images that it draws into.
    targets: Vec<(Image, TextureDesc)>,
    /// The images that it blits to.
    copies: Vec<(Image, TextureDesc)>,
    /// The buffers that transform feedback writes.
    pub captures: Vec<BufferRange>,
    pub queries: Vec<QueryId>,
}

impl Scene {
    /// The same plan gives the same scene for every spelling of a program, wherever the linker has
    /// put its uniforms. A tame scene is one quad with plain state, as [`crate::Llvmpipe`] draws it.
    pub fn new(plan: Plan, linked: &Linked) -> Self {
        let mut dice = Dice::new(plan.seed, "scene");
        let (calls, targets, copies, captures, queries) = Default::default();
        let mut scene = Self { plan, calls, targets, copies, captures, queries };
        let size = if plan.is_wild() {
            scene.random_targets(&mut dice, linked)
        } else {
            scene.tame_target()
        };
        scene.calls.push(Call::CreateProgram { id: PROGRAM, program: pipe_program(linked) });
        scene.calls.push(Call::Bind(Binding::Program(PROGRAM)));
        scene.bind_textures(linked);
        if plan.is_wild() {
            scene.create_feedback_program(linked);
            scene.random_draws(&mut dice, size, linked);
        } else {
            scene.calls.push(Call::Clear(Clear { color_mask: 0xf, ..Clear::default() }));
            scene.set_uniforms(plan.seed, false, linked, &mut Vec::new());
            geometry::draw_quad(plan.seed, &mut scene.calls);
        }
        scene.calls.push(Call::EndFrame(None));
        scene
    }

    /// The images that it writes, with the first colour target first.
    pub fn images(&self) -> impl Iterator<Item = &(Image, TextureDesc)> {
        self.targets.iter().chain(&self.copies)
    }

    fn random_draws(&mut self, dice: &mut Dice, size: [u32; 2], linked: &Linked) {
        let (seed, is_es3, special) = (self.plan.seed, self.plan.is_es3(), dice.one_in(3));
        self.calls.push(Call::Clear(state::clear(dice, true)));
        let (mut counting, mut blocks) = (Vec::new(), Vec::new());
        for draw in 0..dice.pick(&[1, 1, 2, 3]) {
            self.set_uniforms(seed ^ draw << 56, special, linked, &mut blocks);
            state::bind_all(dice, size, &mut self.calls);
            if draw > 0 && dice.one_in(8) {
                self.calls.push(dice.pick(&[Call::Flush, Call::Invalidate(self.targets[0].0)]));
                let skipped_targets = if is_es3 { dice.byte() & 0xf } else { 0 };
                self.calls
                    .push(Call::Clear(Clear { skipped_targets, ..state::clear(dice, false) }));
            }
            if self.targets[0].1.samples > 1 && dice.one_in(2) {
                self.resolve_and_reload();
            }
            if is_es3 {
                self.begin_or_end_queries(dice, &mut counting);
            }
            let draw = self.random_geometry(dice, size, special);
            self.stream_out(dice, &draw, linked);
            self.calls.push(Call::Draw(draw));
            if is_es3 && dice.one_in(5) {
                self.random_blit(dice);
            }
        }
        self.calls.extend(counting.into_iter().map(|(_, id)| Call::EndQuery(id)));
    }

    /// `counting` has the queries that have begun and not ended.
    fn begin_or_end_queries(&mut self, dice: &mut Dice, counting: &mut Vec<(QueryKind, QueryId)>) {
        let ended = counting.extract_if(.., |_| dice.one_in(2));
        self.calls.extend(ended.map(|(_, id)| Call::EndQuery(id)));
        for (kind, rarity) in [(QueryKind::SamplesPassed, 3), (QueryKind::Primitives, 6)] {
            if dice.one_in(rarity) && counting.iter().all(|&(other, _)| other != kind) {
                let id = QueryId(self.queries.len() as u32);
                self.calls.push(Call::BeginQuery { id, kind, start: 0 });
                self.queries.push(id);
                counting.push((kind, id));
            }
        }
    }

    /// The number of its call is a name that nothing else has.
    fn create_texture(&mut self, desc: TextureDesc) -> TextureId {
        let id = TextureId(self.calls.len() as u32);
        self.calls.push(Call::CreateTexture { id, desc });
        id
    }

    fn create_buffer(&mut self, data: &[u8]) -> BufferId {
        let id = BufferId(self.calls.len() as u32);
        self.calls.push(Call::CreateBuffer { id, size: data.len() });
        self.calls.push(Call::WriteBuffer { id, offset: 0, data: data.into() });
        id
    }
}

/// Any row of the format table that `fits`, so that a new row is tried unasked.
fn any_format(dice: &mut Dice, fits: impl Fn(Format) -> bool) -> Format {
    dice.pick(&Vec::from_iter(FormatSet::of(fits).iter()))
}

/// What a shader reads from a format, or writes to it.
fn scalar_of(format: Format) -> Scalar {
    use ChannelType::*;
    match format.info().channel_type {
        Unorm | Snorm | Srgb | Float => Scalar::Float,
        Signed => Scalar::Int,
        Unsigned => Scalar::Uint,
    }
}
