//! Runs a shader over a batch of lanes, and adds its warps to the trace.

use std::sync::Arc;

use tilepipe_isa::{Batch, Mask};

use super::draw::{Bound, DrawState};
use super::recorder::{FetchColor, Notes, Surroundings, Texels, first_lanes};
use super::rerun::{Ingredients, Recipe};
use crate::memory::Memory;
use crate::trace::{Scripts, Span, Warp};

/// The most words of trace that a batch with loops keeps. A longer one is run again when it is timed.
#[derive(Clone, Copy)]
pub enum Allowance {
    /// For a trace that is soon used up.
    Large = 1 << 14,
    /// For one that lives as long as its pass, or has grown long.
    Small = 1 << 10,
}

pub struct Executor {
    pub batch: Batch,
    /// The serial number of what is bound.
    bound: u64,
    notes: Notes,
    /// What the last run began with, if its notes were too long.
    ingredients: Option<Arc<Ingredients>>,
}

impl Default for Executor {
    fn default() -> Self {
        Self { batch: Batch::new(), bound: 0, notes: Notes::default(), ingredients: None }
    }
}

impl Executor {
    pub fn bind(&mut self, bound: &Bound) {
        if std::mem::replace(&mut self.bound, bound.serial) != bound.serial {
            self.batch.bind(&bound.shader.code, &bound.parameters);
        }
    }

    /// Runs the bound shader, and returns the lanes that live. A shader that never ends abandons
    /// its draw, and from then on none do.
    pub fn run(
        &mut self,
        (bound, draw): (&Bound, &DrawState),
        memory: &Memory,
        mask: Mask,
        fetch_color: Option<FetchColor>,
        allowance: Allowance,
    ) -> Mask {
        let Self { batch, notes, .. } = self;
        notes.clear(draw.mode.warp_size);
        self.ingredients = None;
        if draw.runaway.get().is_some() {
            return 0;
        }
        let around = Surroundings {
            mode: &draw.mode,
            textures: &draw.textures,
            buffers: &draw.buffers,
            texels: Texels::Live(memory),
            line_shift: memory.line_shift,
            fetch_color,
        };
        let room = match bound.shader.costs.is_straight {
            true => usize::MAX,
            false if draw.mode.reruns_all => 0,
            false => allowance as usize,
        };
        let code = &bound.shader.code;
        let (alive, fits) =
            notes.take(&bound.shader, &around, room, |host| batch.run(code, mask, host));
        let Ok(alive) = alive else {
            draw.runaway.get_or_init(|| (bound.shader.number, bound.shader.role.stage()));
            notes.clear(draw.mode.warp_size);
            return 0;
        };
        if !fits {
            self.ingredients =
                Some(Arc::new(Ingredients::new(bound, draw, memory, batch, fetch_color)));
        }
        alive
    }

    /// Adds the last run's warps to `scripts`. It began with `mask`, and took up so many lanes.
    pub fn warps(
        &self,
        bound: &Bound,
        draw: &DrawState,
        lanes: (Mask, usize),
        scripts: &mut Scripts,
    ) -> impl Iterator<Item = Warp> {
        let numbers = 0..lanes.1.div_ceil(draw.mode.warp_size);
        numbers.map(move |number| self.warp(number, (bound, draw), lanes, scripts))
    }

    /// The same for the one with this number.
    #[inline(always)]
    pub fn warp(
        &self,
        number: usize,
        (bound, draw): (&Bound, &DrawState),
        (mask, invocations): (Mask, usize),
        scripts: &mut Scripts,
    ) -> Warp {
        let (size, first_run, accesses) =
            (draw.mode.warp_size, scripts.runs.len(), scripts.words.len());
        let (first_lane, lanes) = (number * size, mask >> (number * size) & first_lanes(size));
        let recipe = match self.ingredients.clone() {
            Some(ingredients) => scripts.add_recipe(Recipe { ingredients, first_lane, lanes }),
            None => {
                self.notes.write(number, size, scripts);
                None
            }
        };
        Warp {
            account: draw.account,
            shader: bound.number,
            runs: Span::new(first_run, scripts.runs.len()),
            accesses: accesses as u32,
            recipe,
            lanes: lanes.count_ones() as u8,
            invocations: size.min(invocations - first_lane) as u8,
            group: 0,
        }
    }
}
