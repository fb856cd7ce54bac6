//! The steps that leave the arithmetic unit: textures, parameter buffers and arrays.

use bit_iter::BitIter;
use tilepipe_ir::{Lod, Vec4};

use crate::micro::{Access, COORDINATES, Code, Element, External, Load, Slot, TEXEL, Table};
use crate::{BufferLoad, LANES, Lanes, Mask, Register, Sample, Wiring};

/// What an external step works on.
pub struct Context<'a> {
    pub code: &'a Code,
    pub slots: &'a mut [Lanes],
    /// The present values of each table of constants.
    pub constants: &'a [Vec<Vec4>],
    pub wiring: &'a mut dyn Wiring,
}

#[inline]
pub fn register(slots: &mut [Lanes], first: Slot) -> &mut Register {
    slots[first as usize..].first_chunk_mut().expect("a register has four slots")
}

impl Context<'_> {
    pub fn perform(&mut self, external: External, mask: Mask) {
        match external {
            External::Sample { unit, target, lod, offset } => {
                let (operands, texel) = self.slots.split_at_mut(TEXEL as usize);
                let operand = |slot: Slot| &operands[slot as usize];
                let coords = [0, 1, 2, 3].map(|axis| operand(COORDINATES + axis));
                let axis = target.reference_axis().filter(|_| !matches!(lod, Lod::Size(_)));
                let reference = axis.map(|axis| coords[axis]);
                let request = Sample::new(unit, coords, lod.map(operand));
                let request = Sample { reference, offset, active: mask, ..request };
                self.wiring.sample(&request, register(texel, 0));
            }
            External::Load(load) => self.load(load, mask),
            External::Gather { access, result } => self.gather(access, result, mask),
            External::Scatter { access, values, guards } => {
                self.scatter(access, values, guards, mask)
            }
            External::Touch { element, write } => self.touch(element, &[0; LANES], mask, write),
        }
    }

    /// Tells the wiring that each lane accesses the element so many after `first`.
    fn touch(&mut self, first: Element, members: &[u32; LANES], mask: Mask, write: bool) {
        let elements = members.map(|member| first.index + member);
        match first.is_half {
            true => self.wiring.access_half_array(&elements, mask, write),
            false => self.wiring.access_array(&elements, mask, write),
        }
    }

    fn load(&mut self, Load { member, access, components, result }: Load, active: Mask) {
        let members = access.map_or([0; LANES], |access| self.members(access, active, false));
        let words = &members.map(|at| member.first_word + at * u32::from(member.words));
        let is_uniform = access.is_none();
        let request = BufferLoad { buffer: member.buffer, words, components, active, is_uniform };
        self.wiring.load_buffer(&request, register(self.slots, result));
    }

    /// The member that each lane addresses. Tells the wiring, if they lie in memory.
    fn members(&mut self, access: Access, mask: Mask, write: bool) -> [u32; LANES] {
        let (len, memory) = match &self.code.tables[access.table as usize] {
            Table::Slots(members, memory) => (members.len(), *memory),
            Table::Constants(members) => (members.len(), None),
            &Table::Buffer(len) => (len, None),
        };
        let members = self.slots[access.index as usize].map(|index| {
            (index.to_bits().wrapping_add(access.offset) as i32).clamp(0, len as i32 - 1) as u32
        });
        if let Some(first) = memory {
            self.touch(first, &members, mask, write);
        }
        members
    }

    fn gather(&mut self, access: Access, result: Slot, mask: Mask) {
        let members = self.members(access, mask, false);
        let table = access.table as usize;
        for lane in BitIter::from(mask) {
            let member = members[lane] as usize;
            let value = match &self.code.tables[table] {
                Table::Constants(_) => self.constants[table][member].map(f32::from_bits),
                Table::Buffer(_) => unreachable!("a buffer is loaded, not gathered"),
                Table::Slots(first, _) => {
                    register(self.slots, first[member]).each_ref().map(|slot| slot[lane])
                }
            };
            for (slot, value) in register(self.slots, result).iter_mut().zip(value) {
                slot[lane] = value;
            }
        }
    }

    fn scatter(
        &mut self,
        access: Access,
        values: [Slot; 4],
        guards: [Option<Slot>; 4],
        mask: Mask,
    ) {
        let members = self.members(access, mask, true);
        let Table::Slots(first, _) = &self.code.tables[access.table as usize] else {
            unreachable!("the assembler refuses a write to a constant");
        };
        for component in access.mask.components() {
            for lane in BitIter::from(mask) {
                let guard = guards[component].map(|guard| self.slots[guard as usize][lane]);
                if guard.is_none_or(|guard| guard.to_bits() != 0) {
                    let slot = first[members[lane] as usize] as usize + component;
                    self.slots[slot][lane] = self.slots[values[component] as usize][lane];
                }
            }
        }
    }
}
