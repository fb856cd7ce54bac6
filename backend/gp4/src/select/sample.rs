//! Emits texture instructions.

use smallvec::SmallVec;
use tilepipe_ir::{Opcode as Tgsi, ReturnType};
use tilepipe_opt::ssa::Value;

use super::Selector;
use crate::code::{Instruction, Lane, Opcode, Operand, Place, Term, Type, Var};

impl Selector<'_> {
    pub(super) fn sample(&mut self, value: Value, opcode: Tgsi, unit: u32, offset: [i8; 3]) {
        let def = &self.program[value];
        let components = self.wanted[value.index()].into_iter().zip(0..);
        let lane =
            |(var, at): (Option<Var>, u8)| Some(Lane { place: Place::Var(var?), pin: Some(at) });
        let results: SmallVec<[Lane; 4]> = components.filter_map(lane).collect();
        if results.is_empty() {
            return;
        }
        let opcode = match opcode {
            Tgsi::Txp => Opcode::Txp,
            Tgsi::Txb => Opcode::Txb,
            Tgsi::Txb2 => Opcode::Txb2,
            Tgsi::Txl => Opcode::Txl,
            Tgsi::Txd => Opcode::Txd,
            Tgsi::Txf => Opcode::Txf,
            Tgsi::Txq => Opcode::Txq,
            _ => Opcode::Tex,
        };
        let sampler = self.program.interface.samplers[unit as usize];
        let data_type = match sampler.returns {
            _ if opcode == Opcode::Txq => Type::Signed,
            ReturnType::Float => Type::Float,
            ReturnType::Signed => Type::Signed,
            ReturnType::Unsigned => Type::Unsigned,
        };
        let plain = Instruction::new(opcode, data_type).with_lines(&[def.origin.line]);
        let terms: Vec<Term> =
            def.args.iter().map(|&arg| self.term(arg, plain.source_type())).collect();
        let mut sources: Vec<Operand> =
            terms.chunks(sampler.target.coordinates()).map(Operand::from_slice).collect();
        match &mut sources[..] {
            [coordinates, w] if opcode != Opcode::Txb2 => {
                coordinates.resize(3, terms[1]);
                coordinates.push(w[0]);
                sources.truncate(1);
            }
            [_, across, up] => {
                across.truncate(sampler.target.info().axes);
                up.truncate(sampler.target.info().axes);
            }
            _ => {}
        }
        self.pending.push(Instruction { results, sources, target: unit, offset, ..plain });
    }
}
