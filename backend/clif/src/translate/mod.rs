//! The one translation from a shader's scalar SSA form to Cranelift IR.

mod arithmetic;
mod buffers;
mod builder;
mod conversions;
pub mod faults;
mod flow;
mod frame;
mod primitives;
mod resume;
mod taps;
mod values;

use cranelift_codegen::ir::{Function, UserFuncName};
use cranelift_codegen::isa::TargetIsa;
use rustc_hash::FxHashMap;
use tilepipe_ir::{SystemValue, Vec4, WriteMask};
use tilepipe_opt::Divergence;
use tilepipe_opt::ssa::{Op, Program, Value};

use self::builder::{Builder, Cell, Operand, Place};
pub use self::conversions::{HALF_EXPONENTS, HALF_STEP, REBIAS};
use self::flow::OpenLoop;
use crate::dialect::{Base, DONE_STATUS};
use crate::service::{RowAt, Service};
use crate::{Input, Layout, function};

/// A shader as Cranelift IR, and what running it takes.
pub struct Translation {
    pub function: Function,
    pub layout: Layout,
    pub interface: Interface,
    /// How many rows of the frame the function uses.
    pub frame_rows: usize,
}

/// What a function expects of its runtime.
#[derive(Debug)]
pub struct Interface {
    /// What each status asks for.
    pub services: Vec<Service<RowAt>>,
    /// Whether a batch may start with the first service, since nothing comes before it.
    pub starts_with_service: bool,
    /// How many rows at the start of the frame have to be zero.
    pub zeroed_rows: usize,
    /// The row that has to hold all ones in the lanes that run.
    pub entry_row: Option<usize>,
    /// The row that ends up as all ones in the lanes that discard.
    pub discard_row: Option<usize>,
    /// The rows that count loop iterations. Left at zero, they stop the function when the batch
    /// as a whole passes the limit, which is cheap to tell. Filled with the limit, they stop it
    /// when one lane does.
    pub counter_rows: Vec<usize>,
}

/// Translates `program`. Its constants from `first_derived` on are a preamble's results.
pub fn translate(
    name: &str,
    program: &Program,
    first_derived: u32,
    isa: &dyn TargetIsa,
) -> Translation {
    let (function, (layout, interface, frame_rows)) =
        function::build(UserFuncName::testcase(name), isa, |function| {
            let mut translator = Translator {
                program,
                first_derived,
                divergence: Divergence::new(program),
                builder: Builder::new(function),
                layout: Layout::default(),
                operands: vec![primitives::FALSE; program.value_count()],
                translated: vec![false; program.value_count()],
                components: vec![WriteMask::NONE; program.value_count()],
                mask: None,
                loops: Vec::new(),
                services: Vec::new(),
                reserved: FxHashMap::default(),
                arrays: FxHashMap::default(),
            };
            translator.find_inputs();
            translator.nodes(&program.body);
            translator.store_outputs();
            let starts_with_service = translator.builder.starts_with_service();
            translator.dispatch();
            translator.finish(starts_with_service)
        });
    Translation { function, layout, interface, frame_rows }
}

/// Rows of the frame with one meaning throughout.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reserved {
    EntryMask,
    Discarded,
    /// How often any loop went round.
    BatchIterations,
    /// How often each lane may go round once that count has passed the limit.
    Allowance,
}

struct Translator<'a, 'f> {
    program: &'a Program,
    first_derived: u32,
    divergence: Divergence,
    builder: Builder<'a, 'f>,
    layout: Layout,
    /// What each value that has been reached became.
    operands: Vec<Operand>,
    /// Which nodes have been, some of them ahead of their turn.
    translated: Vec<bool>,
    /// The used components of each sample.
    components: Vec<WriteMask>,
    /// The active lanes; `None` outside divergent control flow.
    mask: Option<Operand>,
    loops: Vec<OpenLoop>,
    services: Vec<Service<Place>>,
    reserved: FxHashMap<Reserved, usize>,
    /// The first row of each used component of each `TEMP` array.
    arrays: FxHashMap<(u16, u8), usize>,
}

impl Translator<'_, '_> {
    fn find_inputs(&mut self) {
        let (program, inputs) = (self.program, &mut self.layout.inputs);
        program.for_each_use(&program.body, &mut |value| inputs.extend(input_of(program, value)));
        program.body.for_each_value(&mut |value| {
            if let Op::Extract(component) = program[value].op {
                let tuple = program[value].args[0];
                self.components[tuple.index()].0 |= 1 << component;
                if let Op::FramebufferFetch(register) = program[tuple].op {
                    inputs.push(Input::Framebuffer { register, component });
                }
            }
        });
        inputs.sort_unstable();
        inputs.dedup();
    }

    fn store_outputs(&mut self) {
        let inputs = self.layout.inputs.iter().enumerate();
        let mut rows: FxHashMap<_, _> =
            inputs.map(|(row, &input)| (self.input(input), row)).collect();
        for register in 0..self.program.interface.outputs.len() {
            let values = self.program.output(register);
            let components = std::array::from_fn(|component| {
                let (operand, next) = (self.operand(values[component]), rows.len());
                (operand != primitives::FALSE).then(|| {
                    *rows.entry(operand).or_insert_with(|| {
                        self.builder.store_early(Place::row(Base::Batch, next), operand);
                        next
                    })
                })
            });
            self.layout.outputs.push(components);
        }
        self.layout.rows = rows.len().max(1);
        self.builder.leave(DONE_STATUS);
    }

    /// Also returns how many rows of the frame the function uses.
    fn finish(mut self, starts_with_service: bool) -> (Layout, Interface, usize) {
        let placement = self.builder.finish();
        let resolve = |service: Service<Place>| service.map(|place| place.resolve(&placement));
        let interface = Interface {
            services: self.services.into_iter().map(resolve).collect(),
            starts_with_service,
            zeroed_rows: placement.fixed_rows,
            entry_row: self.reserved.get(&Reserved::EntryMask).copied(),
            discard_row: self.reserved.get(&Reserved::Discarded).copied(),
            counter_rows: [Reserved::BatchIterations, Reserved::Allowance]
                .iter()
                .filter_map(|which| self.reserved.get(which).copied())
                .collect(),
        };
        self.layout.discards = interface.discard_row.is_some();
        (self.layout, interface, placement.rows)
    }

    fn operand(&self, value: Value) -> Operand {
        match self.program[value].op {
            Op::Const(bits) => Operand::Literal(bits),
            Op::Uniform(register, component) => self.constant(register, component).into(),
            _ => input_of(self.program, value)
                .map_or(self.operands[value.index()], |input| self.input(input)),
        }
    }

    fn input(&self, input: Input) -> Operand {
        let row = self.layout.inputs.binary_search(&input).expect("every use has been seen");
        Cell { place: Place::row(Base::Batch, row), wide: true }.into()
    }

    fn constant(&self, register: u32, component: u8) -> Cell {
        let (base, register) = match register.checked_sub(self.first_derived) {
            Some(derived) => (Base::Derived, derived),
            None => (Base::Constants, register),
        };
        let offset =
            register as usize * size_of::<Vec4>() + usize::from(component) * size_of::<u32>();
        Cell { place: Place::Fixed(base, offset as i32), wide: false }
    }

    fn reserved(&mut self, which: Reserved) -> Cell {
        let row = *self.reserved.entry(which).or_insert_with(|| self.builder.frame.reserve(1));
        let wide = which != Reserved::BatchIterations;
        Cell { place: Place::row(Base::Frame, row), wide }
    }

    /// All ones in the active lanes.
    fn active(&mut self) -> Operand {
        self.mask.unwrap_or_else(|| self.reserved(Reserved::EntryMask).into())
    }
}

fn input_of(program: &Program, value: Value) -> Option<Input> {
    match program[value].op {
        Op::Input(register, component) => Some(Input::Register { register, component }),
        Op::SystemValue(index) => Some(match program.interface.system_values[index as usize] {
            SystemValue::VertexId => Input::VertexId,
            SystemValue::InstanceId => Input::InstanceId,
        }),
        _ => None,
    }
}
