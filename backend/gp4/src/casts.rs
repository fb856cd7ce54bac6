//! Finds whether code reads bits as another type than they were written with.
//!
//! ```text
//! MUL.F t, a, b / SHR.U r, t, 23   →   OPTION TP_bit_casts;
//! ```
//!
//! NV_gpu_program4 leaves that undefined, even between signed and unsigned integers.

use rustc_hash::FxHashMap;
use tilepipe_ir::Shader;

use crate::code::{Address, Bank, Code, Opcode, Place, Type};

/// Sets of types, with a bit for each.
#[derive(Clone, Copy, Default)]
struct Uses {
    read: u8,
    written: u8,
}

/// `output_types` has the type that each component of a preamble's results is read as.
pub fn are_needed(code: &Code, interface: &Shader, output_types: &[Type]) -> bool {
    // TGSI does not say which type the reader of a raw output expects.
    if output_types.is_empty() && interface.outputs.iter().any(|port| port.raw) {
        return true;
    }
    let mut all = FxHashMap::<Place, Uses>::default();
    let mut note = |place: Place, data_type: Type, is_write: bool| {
        if let Some(index) = place.index() {
            all.entry(Place::Var(index)).or_default().read |= 1 << Type::Signed as u8;
        }
        let Some(place) = tracked(place) else { return };
        let uses = all.entry(place).or_default();
        *(if is_write { &mut uses.written } else { &mut uses.read }) |= 1 << data_type as u8;
    };
    for instruction in &code.instructions {
        // These only list what moves have passed.
        if matches!(instruction.opcode, Opcode::Cal | Opcode::Ret | Opcode::Label) {
            continue;
        }
        instruction.terms().for_each(|term| note(term.place, instruction.source_type(), false));
        for lane in &instruction.results {
            note(lane.place, instruction.result_type(), true);
            if let Place::Fixed(Bank::Output(output), component) = lane.place {
                let wanted = output_types.get(4 * output as usize + usize::from(component));
                note(lane.place, wanted.copied().unwrap_or(Type::Float), false);
            }
        }
    }
    all.into_iter().any(|(place, Uses { read, written })| match place {
        // An array of structs has members of several types in one component.
        Place::Fixed(Bank::Memory(_), _) => written != 0 && read & !written != 0,
        _ => (read | written).count_ones() > 1,
    })
}

/// What stands for `place`, if its uses can be told from those of others.
fn tracked(place: Place) -> Option<Place> {
    match place {
        Place::Fixed(Bank::Memory(address), component) => Some(Place::Fixed(
            Bank::Memory(Address { offset: 0, index: None, ..address }),
            component,
        )),
        Place::Literal(_) => None,
        _ => place.index().is_none().then_some(place),
    }
}
