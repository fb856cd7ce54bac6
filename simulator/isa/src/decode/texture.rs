//! Texture instructions, all brought down to the texture unit's one kind of request.

use tilepipe_ir::{Lod, Stage, TextureTarget, WriteMask};

use super::Decoder;
use crate::instruction::{Instruction, TextureAccess};
use crate::micro::{COORDINATES, External, GRADIENTS, Kind, LEVEL, Slot, TEXEL};
use crate::opcode::Opcode;

impl Decoder<'_> {
    pub(super) fn texture(
        &mut self,
        code: &Instruction,
        access: TextureAccess,
        mask: WriteMask,
    ) -> [Slot; 4] {
        let TextureAccess { unit, target, offset, .. } = access;
        let opcode = code.mnemonic.opcode;
        self.interface.textures.push((unit, target));
        if opcode == Opcode::Txq {
            let level = self.operand(code, 0, 0);
            self.ask_size(access, level);
            let has_layers_in_y = access.one_row && is_array(target);
            let axes = if has_layers_in_y { [0, 2, 1, 3] } else { [0, 1, 2, 3] };
            return self.each(mask, |_, at| TEXEL + axes[at]);
        }
        let access =
            TextureAccess { in_texels: access.in_texels && opcode != Opcode::Txf, ..access };
        if access.in_texels {
            let level = self.bits(0);
            self.ask_size(access, level);
        }
        let scale = (opcode == Opcode::Txp).then(|| {
            let w = self.operand(code, 0, 3);
            self.op(Kind::Rcp, [w])
        });
        for at in 0..target.coordinates() {
            let value = self.coordinate(code, access, at, scale);
            self.push(Kind::Mov, COORDINATES + at as Slot, [value], false);
        }
        let lod = self.level_of_detail(code, access);
        self.interface.needs_quads |= lod.needs_quads();
        self.external(External::Sample { unit, target, lod, offset });
        [0, 1, 2, 3].map(|at| TEXEL + at)
    }

    /// Has the size of a level put into [`TEXEL`].
    fn ask_size(&mut self, TextureAccess { unit, target, .. }: TextureAccess, level: Slot) {
        self.push(Kind::Mov, LEVEL, [level], false);
        self.external(External::Sample { unit, target, lod: Lod::Size(LEVEL), offset: [0; 3] });
    }

    /// A coordinate of the request, its layer or its reference.
    fn coordinate(
        &mut self,
        code: &Instruction,
        access: TextureAccess,
        at: usize,
        scale: Option<Slot>,
    ) -> Slot {
        if access.one_row && at == 1 {
            return self.float(if code.mnemonic.opcode == Opcode::Txf { 0.0 } else { 0.5 });
        }
        // A 1D array has its layer and its reference one component earlier.
        let is_earlier = access.one_row && is_array(access.target) && at > 1;
        let value = self.operand(code, 0, at - usize::from(is_earlier));
        let value = scale.map_or(value, |scale| self.op(Kind::Mul, [value, scale]));
        if access.in_texels && at < 2 { self.per_size(value, at) } else { value }
    }

    fn per_size(&mut self, texels: Slot, axis: usize) -> Slot {
        let operands = [texels, self.emit(Kind::U2f, [TEXEL + axis as Slot])];
        self.emit(Kind::Div, operands)
    }

    fn level_of_detail(&mut self, code: &Instruction, access: TextureAccess) -> Lod<Slot> {
        let has_quads = self.assembly.stage == Stage::Fragment;
        let (source, value) = match code.mnemonic.opcode {
            Opcode::Txd => {
                let [across, up] = [0, 1].map(|which| self.gradient(code, access, which));
                return Lod::Gradients(across, up);
            }
            Opcode::Txb if has_quads => (Lod::Bias(LEVEL), self.operand(code, 0, 3)),
            Opcode::Txb2 => (Lod::Bias(LEVEL), self.operand(code, 1, 0)),
            Opcode::Txl => (Lod::Explicit(LEVEL), self.operand(code, 0, 3)),
            Opcode::Txf => (Lod::Texel(LEVEL), self.operand(code, 0, 3)),
            _ if has_quads => return Lod::Implicit,
            _ => return Lod::Zero,
        };
        self.push(Kind::Mov, LEVEL, [value], false);
        source
    }

    fn gradient(&mut self, code: &Instruction, access: TextureAccess, which: usize) -> [Slot; 3] {
        let axes = access.target.info().axes - usize::from(access.one_row);
        [0, 1, 2].map(|at| {
            let value = if at < axes {
                let change = self.operand(code, 1 + which, at);
                if access.in_texels { self.per_size(change, at) } else { change }
            } else {
                self.float(0.0)
            };
            let slot = GRADIENTS[which] + at as Slot;
            self.push(Kind::Mov, slot, [value], false);
            slot
        })
    }
}

fn is_array(target: TextureTarget) -> bool {
    target.info().layer.is_some()
}
