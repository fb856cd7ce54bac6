//! Reads of uniform buffers, whose sizes are known only at the draw, so the runtime makes them.
//!
//! The loads of one register's components share a call. Most loads at a fixed index never get here
//! in a main function, since the preamble makes them once a draw.

use tilepipe_ir::WriteMask;
use tilepipe_opt::ssa::{Element, Node, Op, Value};

use super::Translator;
use crate::LANES;
use crate::service::Task;

/// How many nodes ahead the other components are looked for.
const REACH: usize = 64;

impl Translator<'_, '_> {
    /// Translates the load `first`, and those of the `following` nodes that read its register.
    pub(super) fn read_buffer(&mut self, first: Value, slot: u8, following: &[Node]) {
        let program = self.program;
        let element = program[first].op.element().expect("a load names an element");
        let index = program[first].args[0];
        let straight = following.iter().take(REACH).map_while(Node::value);
        let component_of = |load: Value| match program[load].op {
            Op::LoadUniform(other @ Element { component, .. })
                if other == (Element { component, ..element })
                    && program[load].args[0] == index =>
            {
                Some((load, component))
            }
            _ => None,
        };
        let loads: Vec<_> = [first].into_iter().chain(straight).filter_map(component_of).collect();
        let components =
            WriteMask(loads.iter().fold(0, |mask, (_, component)| mask | 1 << component));
        self.builder.set_line(program[first].origin.line);
        let index = self.clamped_index(element, self.operand(index), program.array(element).len);
        let lanes = if index.is_wide() { LANES } else { 1 };
        let task = Task::ReadBuffer { position: usize::from(slot - 1), components, lanes };
        let register = self.call(task, &[index], index.is_wide());
        for (load, component) in loads {
            self.operands[load.index()] = register.row(component);
            self.translated[load.index()] = true;
        }
    }
}
