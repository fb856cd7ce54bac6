//! What a running program asks of the machine around it, and tells it.

use crate::{LANES, Mask, Register};

/// One texture instruction's request.
pub type Sample<'a> = tilepipe_ir::Sample<'a, LANES>;

/// The units that a core is wired to. Lanes outside a mask may be given any value.
pub trait Wiring {
    /// Filters a texture.
    fn sample(&mut self, sample: &Sample, out: &mut Register);

    /// The width, height and depth of a texture's base level.
    fn texture_size(&mut self, unit: u32) -> [u32; 3];

    /// Reads a colour target, before the first instruction.
    fn fetch_color(&mut self, target: u16, mask: Mask, out: &mut Register);

    /// Announces an instruction, by its place in [`CoreProgram::info`](crate::CoreProgram::info), before
    /// the requests that it makes.
    fn issue(&mut self, _instruction: u32, _mask: Mask) {}

    /// Announces an access to the memory of `TEMP` arrays, with each lane's vec4 index.
    fn access_array(&mut self, _elements: &[u32; LANES], _mask: Mask, _write: bool) {}
}

/// Wiring with nothing behind it: textures and colour targets read zero.
#[derive(Clone, Copy, Debug)]
pub struct Unplugged;

impl Wiring for Unplugged {
    fn sample(&mut self, _: &Sample, out: &mut Register) {
        *out = [[0.0; LANES]; 4];
    }

    fn texture_size(&mut self, _: u32) -> [u32; 3] {
        [0; 3]
    }

    fn fetch_color(&mut self, _: u16, _: Mask, out: &mut Register) {
        *out = [[0.0; LANES]; 4];
    }
}
