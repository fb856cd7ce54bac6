//! Makes the trace of a long-running warp as it is needed, by running the warp a second time.
//!
//! A loop can go round a million times, and read hundreds of lines in each turn. So the trace holds
//! only what such a warp began with. The second run gives the same runs and words as the first.

use std::fmt;
use std::sync::Arc;

use tilepipe_isa::{Batch, LANES, Lanes, Mask, Register};
use tilepipe_pipe::MAX_COLOR_TARGETS;

use super::draw::{Bound, DrawState};
use super::mode::Mode;
use super::recorder::{FetchColor, Notes, Surroundings, Texels};
use super::texture_unit::BoundTexture;
use super::uniform_buffer::BoundBuffers;
use crate::memory::Memory;
use crate::trace::Scripts;

/// How many instructions are made at a time.
const STRIDE: u64 = 512;

/// All that a batch's run depends on.
pub struct Ingredients {
    bound: Bound,
    mode: Mode,
    textures: Arc<[Option<BoundTexture>]>,
    texels: Vec<Arc<Vec<u8>>>,
    buffers: BoundBuffers,
    line_shift: u32,
    inputs: Vec<Register>,
    vertex_ids: Lanes,
    instance_ids: Lanes,
    /// What the colour targets held, if the shader reads them.
    colors: Vec<Register>,
}

impl Ingredients {
    /// Of the run that `batch` has just made.
    pub fn new(
        bound: &Bound,
        draw: &DrawState,
        memory: &Memory,
        batch: &Batch,
        fetch_color: Option<FetchColor>,
    ) -> Self {
        let (inputs, vertex_ids) = batch.inputs();
        let mut texels = vec![Arc::default(); draw.textures.len()];
        for &(unit, _) in bound.shader.code.textures() {
            if let Some(bound) = draw.texture(unit) {
                texels[unit as usize] = memory.snapshot(bound.texture.block);
            }
        }
        let mut colors = Vec::new();
        if let Some(fetch) = fetch_color.filter(|_| bound.shader.code.fetches_color()) {
            colors.resize(MAX_COLOR_TARGETS, [[0.0; LANES]; 4]);
            (0..).zip(&mut colors).for_each(|(target, color)| fetch(target, color));
        }
        let (mode, textures, line_shift) = (draw.mode, draw.textures.clone(), memory.line_shift);
        let (bound, buffers, instance_ids) =
            (bound.clone(), draw.buffers.clone(), *batch.instance_id());
        Self {
            bound,
            mode,
            textures,
            texels,
            buffers,
            line_shift,
            inputs,
            vertex_ids,
            instance_ids,
            colors,
        }
    }

    fn surroundings<'a>(&'a self, fetch_color: Option<FetchColor<'a>>) -> Surroundings<'a> {
        let Self { ref mode, line_shift, ref textures, ref texels, ref buffers, .. } = *self;
        Surroundings {
            mode,
            textures,
            texels: Texels::Kept(texels),
            buffers,
            line_shift,
            fetch_color,
        }
    }
}

/// One warp of a batch.
#[derive(Clone)]
pub struct Recipe {
    pub ingredients: Arc<Ingredients>,
    pub first_lane: usize,
    /// Its lanes that run, from bit 0.
    pub lanes: Mask,
}

impl fmt::Debug for Recipe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "lanes {:#x} from {}", self.lanes, self.first_lane)
    }
}

/// A warp that is being run again, in the first lanes of a batch of its own.
pub struct Rerun {
    recipe: Recipe,
    batch: Batch,
    notes: Notes,
}

impl Rerun {
    pub fn new(recipe: Recipe) -> Self {
        let (ingredients, mut batch) = (&*recipe.ingredients, Batch::new());
        let Bound { shader, parameters, .. } = &ingredients.bound;
        let to_front = |mut lanes: Lanes| {
            lanes.rotate_left(recipe.first_lane);
            lanes
        };
        batch.bind(&shader.code, parameters);
        for (input, register) in ingredients.inputs.iter().enumerate() {
            *batch.input_mut(input) = register.map(to_front);
        }
        *batch.vertex_id_mut() = to_front(ingredients.vertex_ids);
        *batch.instance_id_mut() = to_front(ingredients.instance_ids);
        let fetch = |target: u16, out: &mut Register| {
            ingredients.colors.get(usize::from(target)).inspect(|color| *out = color.map(to_front));
        };
        let (around, mut notes) = (ingredients.surroundings(Some(&fetch)), Notes::default());
        notes.take(shader, &around, usize::MAX, |host| {
            batch.start(&shader.code, recipe.lanes, host)
        });
        Self { recipe, batch, notes }
    }

    /// How many lanes it began with.
    pub fn lanes(&self) -> u8 {
        self.recipe.lanes.count_ones() as u8
    }

    /// The next runs and their words, until the warp has ended.
    pub fn advance(&mut self) -> Option<Scripts> {
        let Self { recipe: Recipe { ingredients, .. }, batch, notes } = self;
        let (shader, size) = (&ingredients.bound.shader, ingredients.mode.warp_size);
        let (around, mut scripts) = (ingredients.surroundings(None), Scripts::default());
        while scripts.runs.is_empty() {
            notes.clear(size);
            let resume =
                |host: &mut dyn tilepipe_isa::Wiring| batch.resume(&shader.code, host, STRIDE);
            let (has_ended, _) = notes.take(shader, &around, usize::MAX, resume);
            notes.write(0, size, &mut scripts);
            if has_ended.expect("it ended the first time") {
                break;
            }
        }
        Some(scripts).filter(|scripts| !scripts.runs.is_empty())
    }
}
