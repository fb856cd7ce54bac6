//! SSA to TGSI: where values live, and how scalars are gathered into one operand.

use tilepipe_ir::{Dst, File, Opcode, Src, Swizzle, WriteMask};

use super::Exporter;
use crate::ssa::{Op, Value};

/// Something for each component that is in use.
pub(super) type Lanes<T> = [Option<T>; 4];

/// Up to four values, from `x` on.
pub(super) fn in_order(values: &[Value]) -> Lanes<Value> {
    std::array::from_fn(|lane| values.get(lane).copied())
}

pub(super) fn mask_of<T>(lanes: &Lanes<T>) -> WriteMask {
    WriteMask((0..4).map(|lane| u8::from(lanes[lane].is_some()) << lane).sum())
}

impl Exporter<'_> {
    pub(super) fn new_temp(&mut self) -> Dst {
        self.shader.temps += 1;
        Dst::new(File::Temp, self.shader.temps - 1)
    }

    pub(super) fn home(&self, value: Value) -> (u32, u8) {
        self.homes[value.index()].expect("a value is written before it is read")
    }

    /// Puts up to four values in one new register, each in its own lane if that is free.
    pub(super) fn house_together(&mut self, values: &[Value]) -> (Dst, Lanes<Value>) {
        let register = self.new_temp();
        let mut lanes = [None; 4];
        for &value in values {
            let wanted = usize::from(self.program[value].origin.lane);
            let lane =
                (wanted..wanted + 4).map(|lane| lane % 4).find(|&lane| lanes[lane].is_none());
            let lane = lane.expect("at most four values");
            lanes[lane] = Some(value);
            self.homes[value.index()] = Some((register.index, lane as u8));
        }
        (register.masked(mask_of(&lanes)), lanes)
    }

    /// Reads `value` in every component.
    pub(super) fn scalar(&mut self, mut value: Value) -> Src {
        let (mut negate, mut absolute) = (false, false);
        let (file, index, component) = loop {
            let def = &self.program[value];
            match def.op {
                Op::Neg => negate ^= !absolute,
                Op::Abs => absolute = true,
                Op::Const(bits) => break (File::Imm, self.immediate([bits; 4]), 0),
                Op::Input(index, component) => break (File::Input, index, component),
                Op::Uniform(index, component) => break (File::Const, index, component),
                Op::SystemValue(index) => break (File::SystemValue, index, 0),
                _ => break (File::Temp, self.home(value).0, self.home(value).1),
            }
            value = def.args[0];
        };
        Src { negate, absolute, swizzle: Swizzle::splat(component), ..Src::new(file, index) }
    }

    /// One operand that reads `values`, gathered into a new register if they are apart.
    pub(super) fn vector(&mut self, values: Lanes<Value>, allow_modifiers: bool) -> Src {
        let sources = self.sources(values);
        let first = sources.iter().find_map(|&source| source).expect("an operand has a component");
        let (source, mask) = joined(first, &sources);
        if mask == mask_of(&sources) && (allow_modifiers || !(source.negate || source.absolute)) {
            return source;
        }
        let gathered = self.new_temp();
        self.copy(gathered, sources);
        gathered.as_src()
    }

    pub(super) fn copy_values(&mut self, dst: Dst, values: Lanes<Value>) {
        let sources = self.sources(values);
        self.copy(dst, sources);
    }

    /// Writes a `MOV` for each register among `sources`.
    pub(super) fn copy(&mut self, dst: Dst, mut sources: Lanes<Src>) {
        while let Some(first) = sources.iter().find_map(|&source| source) {
            let (source, mask) = joined(first, &sources);
            let copy = self.push(Opcode::Mov, Some(dst.masked(mask)), &[source]);
            (copy.precise, copy.relaxed) = (false, false);
            mask.components().for_each(|lane| sources[lane] = None);
        }
    }

    /// A scalar operand for each value. The literals among them share one `IMM` register.
    fn sources(&mut self, values: Lanes<Value>) -> Lanes<Src> {
        let literals = values.map(|value| value.and_then(|value| self.program.bits(value)));
        let filler = literals.iter().find_map(|&literal| literal);
        let shared = filler.map(|filler| self.immediate(literals.map(|l| l.unwrap_or(filler))));
        let mut sources = [None; 4];
        for (lane, value) in values.into_iter().enumerate() {
            let Some(value) = value else { continue };
            sources[lane] = Some(match literals[lane].and(shared) {
                Some(index) => {
                    Src { swizzle: Swizzle::splat(lane as u8), ..Src::new(File::Imm, index) }
                }
                None => self.scalar(value),
            });
        }
        sources
    }

    fn immediate(&mut self, literal: [u32; 4]) -> u32 {
        *self.immediates.entry(literal).or_insert_with(|| {
            self.shader.immediates.push(literal);
            self.shader.immediates.len() as u32 - 1
        })
    }
}

/// One operand for those `sources` that differ from `first` only in component, and their lanes.
fn joined(first: Src, sources: &Lanes<Src>) -> (Src, WriteMask) {
    let (mut swizzle, mut mask) = (Swizzle::splat(first.swizzle.0[0]), WriteMask(0));
    for (lane, source) in sources.iter().enumerate() {
        if let Some(source) = source.filter(|&s| Src { swizzle: first.swizzle, ..s } == first) {
            swizzle.0[lane] = source.swizzle.0[0];
            mask.0 |= 1 << lane;
        }
    }
    (Src { swizzle, ..first }, mask)
}
