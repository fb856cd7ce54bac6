//! Shows what a pass has drawn so far, without ending it.
//!
//! The cross-check looks at the pixels after each run of draws, and no count may depend on that.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::attachment::Attachment;
use super::mode::Mode;
use super::render::Render;
use super::transfer;
use super::workers::Workers;
use crate::memory::{Contents, Memory};
use crate::technique::Needs;
use crate::{Block, Surface};

/// Copies of a render's targets, and how much of each tile's list has been drawn into them.
#[derive(Default)]
pub struct Preview {
    copies: Vec<(Block, Contents)>,
    drawn: Vec<usize>,
    /// The samples that have passed in that much, by query.
    counts: FxHashMap<Block, u64>,
}

impl Preview {
    /// One of the render's [surfaces](Render::surfaces), as the render would leave it. Memory must
    /// hold all that earlier renders draw.
    pub fn image(
        &mut self,
        render: &Render,
        surface: Surface,
        memory: &mut Memory,
        workers: &Workers,
    ) -> Vec<u8> {
        let resolve = render.resolves.iter().find(|resolve| resolve.to == surface);
        let place = resolve.map(|resolve| resolve.place).or(render.place_of(surface));
        let attachment = place.and_then(|place| render.attachments[place]);
        let Some(Attachment { surface: from, .. }) =
            attachment.filter(|attachment| !attachment.is_discarded || resolve.is_some())
        else {
            return vec![0; surface.range().len()];
        };
        self.borrow_memory(render, memory, workers);
        let (pixels, mut image) = (&memory.bytes(from.texture.block)[from.range()], Vec::new());
        match resolve {
            Some(_) => transfer::convert(from, pixels, surface, &mut image),
            None => image.extend_from_slice(pixels),
        }
        self.exchange(memory);
        image
    }

    /// What the render would add to a query. Memory must hold all that earlier renders draw.
    pub fn count(
        &mut self,
        render: &Render,
        query: Block,
        memory: &mut Memory,
        workers: &Workers,
    ) -> u64 {
        self.borrow_memory(render, memory, workers);
        self.exchange(memory);
        self.counts.get(&query).copied().unwrap_or(0)
    }

    /// Puts its copies in the place of the targets, and draws what they lack.
    fn borrow_memory(&mut self, render: &Render, memory: &mut Memory, workers: &Workers) {
        for block in render.attachments.iter().flatten().map(|at| at.surface.texture.block) {
            if self.copies.iter().all(|&(known, _)| known != block) {
                self.copies.push((block, memory.contents(block).clone()));
            }
        }
        self.exchange(memory);
        self.catch_up(render, memory, workers);
    }

    fn exchange(&mut self, memory: &mut Memory) {
        self.copies.iter_mut().for_each(|(block, copy)| memory.swap(*block, copy));
    }

    fn catch_up(&mut self, render: &Render, memory: &mut Memory, workers: &Workers) {
        self.drawn.resize(render.lists.len(), 0);
        let new = render.lists.iter().zip(&mut self.drawn);
        let lists: Vec<_> = new
            .map(|(list, drawn)| list[std::mem::replace(drawn, list.len())..].to_vec())
            .collect();
        if lists.iter().all(Vec::is_empty) {
            return;
        }
        let mode = Mode { timed: false, needs: Needs::empty(), ..render.mode };
        let mut rest = Render {
            lists,
            attachments: render.attachments.map(|old| old.as_ref().map(Attachment::continued)),
            groups: render.groups.iter().map(Arc::clone).collect(),
            clears: render.clears.clone(),
            sampled: render.sampled.clone(),
            ..Render::new(&render.targets, mode, render.account)
        };
        rest.plan_outputs(memory);
        for (query, _, count) in rest.run(memory, workers, &mut drop) {
            *self.counts.entry(query).or_default() += count;
        }
    }
}
