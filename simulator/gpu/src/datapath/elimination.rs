//! Rendering Elimination's signatures: hashes of everything that a tile's pixels depend on.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHasher};

use super::draw::DrawState;
use super::render::Render;
use super::tiler::Entry;
use super::uniform_buffer::BoundBuffer;
use crate::memory::Memory;
use crate::{Block, Surface};

pub fn signature(value: &impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// It leaves out what the textures hold, which an earlier pass may have yet to draw.
pub fn of_draw(draw: &DrawState) -> u64 {
    let textures = draw.fragment_textures().map(|bound| bound.view);
    let buffers: Vec<_> = draw.fragment_buffers().map(BoundBuffer::bytes).collect();
    let rasterizer = draw.setup.rasterizer;
    signature(&(
        (draw.program.signature, &draw.fragment.parameters, textures.collect::<Vec<_>>()),
        (draw.depth_stencil, draw.blend, draw.blend_color.map(f32::to_bits)),
        (rasterizer.sample_mask, rasterizer.alpha_to_coverage),
        (buffers, draw.skipped_targets),
    ))
}

pub fn of_tile(render: &Render, tile: u32, memory: &Memory) -> u64 {
    let mut hasher = FxHasher::default();
    for &entry in &render.lists[tile as usize] {
        match entry {
            Entry::Clear(number) => {
                let (clear, rect) = &render.clears[number as usize];
                (clear.color.map(f32::to_bits), clear.depth.map(f32::to_bits)).hash(&mut hasher);
                (clear.color_mask, clear.skipped_targets).hash(&mut hasher);
                (clear.stencil, clear.stencil_mask, rect).hash(&mut hasher);
            }
            Entry::Triangle { group, triangle } => {
                let group = &render.groups[group as usize];
                let visible = &group.triangles[usize::from(triangle)];
                let shape = &visible.triangle;
                (group.draw.signature, shape.corners, shape.bounds).hash(&mut hasher);
                for bound in group.draw.fragment_textures() {
                    hasher.write_u64(memory.version(bound.texture.block));
                }
                let planes = [shape.planes.depth, shape.planes.inverse_w];
                let planes = planes.iter().flat_map(|plane| [plane.base, plane.dx, plane.dy]);
                let varyings = visible.corners.iter().flat_map(|&corner| group.varyings(corner));
                planes.chain(varyings.copied()).for_each(|value| hasher.write_u32(value.to_bits()));
            }
        }
    }
    hasher.finish()
}

/// For each image and place in its swap chain, the signatures of the tiles that were last rendered
/// into it.
#[derive(Default)]
pub struct Signatures(HashMap<(Surface, usize), Vec<u64>>);

impl Signatures {
    fn key(render: &Render) -> Option<(Surface, usize)> {
        let mut outputs = render.outputs.iter().filter(|_| render.mode.design.skips_tiles());
        outputs.find_map(|output| Some((output.surface, output.destination.as_ref()?.home)))
    }

    /// Those of a render's target; none if it has had none, or if they are not in use.
    pub fn take(&mut self, render: &Render) -> Vec<u64> {
        Self::key(render).and_then(|key| self.0.remove(&key)).unwrap_or_default()
    }

    pub fn put(&mut self, render: &Render, tile: u32, signature: u64) {
        if let Some(key) = Self::key(render) {
            self.0.entry(key).or_insert_with(|| vec![0; render.lists.len()])[tile as usize] =
                signature;
        }
    }

    pub fn forget(&mut self, block: Block) {
        self.0.retain(|(surface, _), _| surface.texture.block != block);
    }
}
