//! Appends a vertex shader's outputs to runs of bytes, for `stream_out`.

use bytemuck::cast_slice;
use tilepipe_pipe::StreamTarget;
use tilepipe_pipe::ir::Vec4;
use tilepipe_simd::{Lanes, kernel};

use super::vertex::{Outputs, Vertices};
use crate::batch::{Command, Piece};
use crate::shader::{Core, Draw};

/// What one call has made so far.
pub struct Streams {
    /// For each target, the size of a vertex and then all the bytes.
    targets: Vec<(usize, Vec<u8>)>,
    /// The registers of each shaded vertex of a piece.
    registers: Vec<Vec4>,
}

impl Streams {
    pub fn new(targets: &[StreamTarget]) -> Self {
        let targets = targets.iter().map(|target| (4 * target.words as usize, Vec::new()));
        Self { targets: targets.collect(), registers: Vec::new() }
    }

    /// Each target's.
    pub fn bytes(&self) -> impl Iterator<Item = &[u8]> {
        self.targets.iter().map(|(_, bytes)| &bytes[..])
    }

    /// Adds each corner of a piece's primitives.
    pub(super) fn extend<V: Lanes>(
        &mut self,
        vertices: &mut Vertices,
        core: &mut Core,
        piece: &Piece,
    ) {
        let vertex_size: usize = self.targets.iter().map(|(size, _)| size).sum();
        for (command, primitives) in piece.commands() {
            let Command::Draw(call) = &piece.batch.commands[command] else { continue };
            let draw = Draw::new(&piece.batch, call);
            let rows = draw.program.generic_rows(vertex_size.div_ceil(size_of::<Vec4>()));
            kernel!(V, vertices.assembly.assemble::<V>(call, &piece.sources, primitives));
            let slots = vertices.assembly.vertices().len().next_multiple_of(V::COUNT);
            self.registers.resize(slots * rows.len(), Vec4::default());
            let outputs = Outputs { rows: &rows, blocks: &mut self.registers };
            vertices.shade::<V>(core, &draw, &piece.sources, outputs);
            if call.is_abandoned() {
                // Like the other devices, this then writes nothing.
                return self.targets.iter_mut().for_each(|(_, bytes)| bytes.clear());
            }
            let corners = call.topology.corners() as usize;
            let primitives = &vertices.assembly.corners()[..vertices.assembly.primitives];
            for &slot in primitives.iter().flat_map(|slots| &slots[..corners]) {
                let mut vertex: &[u8] = cast_slice(&self.registers[slot as usize * rows.len()..]);
                for (size, bytes) in &mut self.targets {
                    bytes.extend_from_slice(&vertex[..*size]);
                    vertex = &vertex[*size..];
                }
            }
        }
    }
}
