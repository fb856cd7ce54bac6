//! Operands in parameter buffers. Each is one load, of just the components that are used.

use tilepipe_ir::WriteMask;

use super::Decoder;
use crate::instruction::{BufferMember, Place};
use crate::micro::{External, Load, Slot};

impl Decoder<'_> {
    /// One component of `place`, which is `member` or in the array that starts with it.
    pub(super) fn read_buffer(
        &mut self,
        place: Place,
        member: BufferMember,
        position: usize,
        component: usize,
    ) -> Slot {
        let step = self.current.loads[position].unwrap_or_else(|| self.load(place, member));
        self.current.loads[position] = Some(step);
        let External::Load(load) = &mut self.code.externals[step] else {
            unreachable!("only loads are listed");
        };
        let word = component % usize::from(member.words);
        load.components = load.components | WriteMask::only(word);
        load.result + word as Slot
    }

    fn load(&mut self, place: Place, member: BufferMember) -> usize {
        self.info().buffer_reads += 1;
        self.interface.buffers.push(member.buffer);
        let is_relative = matches!(place, Place::Relative { .. });
        let access = is_relative.then(|| self.access(place, WriteMask::XYZW));
        let result = self.scratch(4);
        self.external(External::Load(Load { member, access, components: WriteMask::NONE, result }));
        self.code.externals.len() - 1
    }
}
