//! Texture instructions, all brought down to the texture unit's one kind of sample.

use tilepipe_ir::{Lod, Stage, TextureTarget, WriteMask};

use super::Decoder;
use crate::instruction::{Instruction, TextureAccess};
use crate::micro::{External, Kind, Slot, TEXEL, TEXTURE_OPERANDS};
use crate::opcode::Opcode;

impl Decoder<'_> {
    pub(super) fn texture(
        &mut self,
        code: &Instruction,
        access: TextureAccess,
        mask: WriteMask,
    ) -> [Slot; 4] {
        let TextureAccess { unit, target, .. } = access;
        let opcode = code.mnemonic.opcode;
        self.interface.textures.push((unit, target));
        if matches!(opcode, Opcode::Txq | Opcode::Txf) || access.in_texels {
            self.external(External::TextureSize { unit });
        }
        if opcode == Opcode::Txq {
            let level = self.operand(code, 0, 0);
            return self.each(mask, |this, at| this.level_size(at, level));
        }
        let dimensions = match target {
            TextureTarget::D2 | TextureTarget::Shadow2D => 2,
            TextureTarget::D3 | TextureTarget::Cube => 3,
        };
        let scale = (opcode == Opcode::Txp).then(|| {
            let w = self.operand(code, 0, 3);
            self.op(Kind::Rcp, [w])
        });
        for at in 0..target.reference_axis().map_or(dimensions, |axis| axis + 1) {
            let value = match at {
                1 if access.one_row => self.float(0.5),
                _ if at < dimensions => self.coordinate(code, access, at, scale),
                _ => self.projected(code, at, scale),
            };
            self.push(Kind::Mov, TEXTURE_OPERANDS + at as Slot, [value], false);
        }
        let lod = self.level_of_detail(code, access, dimensions);
        self.interface.needs_quads |= lod.needs_quads();
        let offset = if opcode == Opcode::Txf { [0; 3] } else { access.offset };
        self.external(External::Sample { unit, target, lod, offset });
        [0, 1, 2, 3].map(|at| TEXEL + at)
    }

    fn level_size(&mut self, axis: usize, level: Slot) -> Slot {
        let operands = [self.emit(Kind::UShr, [TEXEL + axis as Slot, level]), self.bits(1)];
        self.emit(Kind::UMax, operands)
    }

    fn projected(&mut self, code: &Instruction, at: usize, scale: Option<Slot>) -> Slot {
        let value = self.operand(code, 0, at);
        scale.map_or(value, |scale| self.op(Kind::Mul, [value, scale]))
    }

    /// A normalised coordinate. That of `TXF` has its offset in it.
    fn coordinate(
        &mut self,
        code: &Instruction,
        access: TextureAccess,
        at: usize,
        scale: Option<Slot>,
    ) -> Slot {
        let value = self.projected(code, at, scale);
        if code.mnemonic.opcode == Opcode::Txf {
            let offset = f32::from(access.offset[at]);
            let terms = [self.emit(Kind::I2f, [value]), self.float(offset + 0.5)];
            let (centre, level) = (self.emit(Kind::Add, terms), self.operand(code, 0, 3));
            let size = self.level_size(at, level);
            return self.per_size(centre, size);
        }
        if access.in_texels { self.per_size(value, TEXEL + at as Slot) } else { value }
    }

    fn per_size(&mut self, texels: Slot, size: Slot) -> Slot {
        let operands = [texels, self.emit(Kind::U2f, [size])];
        self.emit(Kind::Div, operands)
    }

    fn level_of_detail(
        &mut self,
        code: &Instruction,
        access: TextureAccess,
        dimensions: usize,
    ) -> Lod<Slot> {
        const LEVEL: Slot = TEXTURE_OPERANDS + 3;
        let has_quads = self.assembly.stage == Stage::Fragment;
        let (source, value) = match code.mnemonic.opcode {
            Opcode::Txd => {
                self.gradients(code, access, dimensions);
                let vector = |first| [0, 1, 2].map(|axis| TEXTURE_OPERANDS + first + axis);
                return Lod::Gradients(vector(4), vector(8));
            }
            Opcode::Txb if has_quads => (Lod::Bias(LEVEL), self.operand(code, 0, 3)),
            Opcode::Txl => (Lod::Explicit(LEVEL), self.operand(code, 0, 3)),
            Opcode::Txf => {
                let level = self.operand(code, 0, 3);
                (Lod::Explicit(LEVEL), self.emit(Kind::I2f, [level]))
            }
            _ if has_quads => return Lod::Implicit,
            _ => return Lod::Zero,
        };
        self.push(Kind::Mov, LEVEL, [value], false);
        source
    }

    fn gradients(&mut self, code: &Instruction, access: TextureAccess, dimensions: usize) {
        for (position, at) in
            [1, 2].into_iter().flat_map(|position| (0..3).map(move |at| (position, at)))
        {
            let value = if at >= dimensions || (at == 1 && access.one_row) {
                self.float(0.0)
            } else {
                let change = self.operand(code, position, at);
                if access.in_texels { self.per_size(change, TEXEL + at as Slot) } else { change }
            };
            self.push(Kind::Mov, TEXTURE_OPERANDS + (4 * position + at) as Slot, [value], false);
        }
    }
}
