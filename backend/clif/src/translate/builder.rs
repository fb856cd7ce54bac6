//! Writes Cranelift IR in the [dialect](crate::dialect).
//!
//! Its users hold [`Operand`]s, which are good in any later segment: a literal or a place is read
//! anew, and a computed value gets a store after its definition when it is first wanted elsewhere.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::immediates::Ieee32;
use cranelift_codegen::ir::types::{F32, I32};
use cranelift_codegen::ir::{
    Block, Inst, InstBuilder, InstructionData, MemFlagsData, SourceLoc, Type, Value,
};
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;

use super::frame::{Frame, Placement, Variable};
use crate::dialect::{self, Base, FIRST_SERVICE_STATUS, POINTER, ROW_BYTES};
use crate::service::RowAt;

/// A segment is cut after so many values, which bounds what a generator has to keep at once.
const SEGMENT_VALUES: usize = 512;

/// Somewhere in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// One of a variable's rows.
    Variable(Variable, u8),
    /// So many bytes after what a parameter points to.
    Fixed(Base, i32),
}

impl Place {
    pub fn row(base: Base, row: usize) -> Self {
        Self::Fixed(base, row as i32 * ROW_BYTES)
    }

    /// The row that this turned out to be.
    pub fn resolve(self, placement: &Placement) -> RowAt {
        match self {
            Self::Variable(variable, row) => {
                RowAt::Frame(placement.row(variable) + usize::from(row))
            }
            Self::Fixed(Base::Frame, offset) => RowAt::Frame((offset / ROW_BYTES) as usize),
            Self::Fixed(_, offset) => RowAt::Batch((offset / ROW_BYTES) as usize),
        }
    }
}

/// A place that holds a row if it is `wide`, and else one value for all lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub place: Place,
    pub wide: bool,
}

/// 32 bits in each lane, of no particular type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Literal(u32),
    /// Whatever the cell holds at the time of use.
    Cell(Cell),
    Computed {
        value: Value,
        segment: u32,
        wide: bool,
    },
}

impl Operand {
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Cell(Cell { wide: true, .. }) | Self::Computed { wide: true, .. })
    }

    /// A later row of a service's result.
    pub fn row(self, row: u8) -> Self {
        let Self::Cell(Cell { place: Place::Variable(result, first), wide }) = self else {
            unreachable!("a service's result is a variable")
        };
        Cell { place: Place::Variable(result, first + row), wide }.into()
    }
}

impl From<f32> for Operand {
    fn from(number: f32) -> Self {
        Self::Literal(number.to_bits())
    }
}

impl From<Cell> for Operand {
    fn from(cell: Cell) -> Self {
        Self::Cell(cell)
    }
}

/// The type of a value with lanes of type `lane`.
pub fn shaped(lane: Type, wide: bool) -> Type {
    if wide { dialect::wide(lane) } else { lane }
}

pub struct Builder<'a, 'f> {
    pub frame: Frame,
    function: &'a mut FunctionBuilder<'f>,
    parameters: [Value; Base::ALL.len()],
    entry: Block,
    /// Where the shader starts, and where it goes on after each service.
    resumptions: Vec<Block>,
    /// How many values there were when the segment started.
    segment_start: usize,
    /// The forms that operands have taken in this segment.
    forms: FxHashMap<(Operand, Type), Value>,
    /// Where the computed values that outlive their segment are.
    saved: FxHashMap<Value, Cell>,
    /// The loads and stores whose offsets wait for the frame's layout.
    accesses: Vec<(Inst, Variable)>,
}

impl<'a, 'f> Builder<'a, 'f> {
    /// `function` has to be at the start of its entry block.
    pub fn new(function: &'a mut FunctionBuilder<'f>) -> Self {
        let entry = function.current_block().expect("a function has an entry block");
        function.set_srcloc(SourceLoc::new(0));
        // The entry block is written last, but has to come first.
        function.func.layout.append_block(entry);
        let start = function.create_block();
        function.switch_to_block(start);
        Self {
            frame: Frame::default(),
            parameters: Base::ALL.map(|base| function.block_params(entry)[base as usize]),
            entry,
            resumptions: vec![start],
            function,
            segment_start: 0,
            forms: FxHashMap::default(),
            saved: FxHashMap::default(),
            accesses: Vec::new(),
        }
    }

    pub fn finish(self) -> Placement {
        let placement = self.frame.place();
        for (inst, variable) in self.accesses {
            if let InstructionData::Load { offset, .. } | InstructionData::Store { offset, .. } =
                &mut self.function.func.dfg.insts[inst]
            {
                *offset = (i32::from(*offset) + placement.row(variable) as i32 * ROW_BYTES).into();
            }
        }
        placement
    }

    /// Says which GLSL line the next instructions come from.
    pub fn set_line(&mut self, line: u32) {
        self.function.set_srcloc(SourceLoc::new(line));
    }

    /// Applies `build` to `args`, read as lanes of type `lane` and made wide if any is.
    pub fn compute<const N: usize>(
        &mut self,
        lane: Type,
        args: [Operand; N],
        build: impl FnOnce(&mut FunctionBuilder<'_>, [Value; N]) -> Value,
    ) -> Operand {
        self.limit_segment();
        let ty = shaped(lane, args.iter().any(|arg| arg.is_wide()));
        let args = args.map(|arg| self.value(arg, ty));
        let value = build(self.function, args);
        self.computed(value)
    }

    /// A new variable of one row.
    pub fn variable(&mut self, wide: bool) -> Cell {
        let variable = self.frame.variable(1, self.frame.segment());
        Cell { place: Place::Variable(variable, 0), wide }
    }

    pub fn store(&mut self, cell: Cell, operand: Operand) {
        self.limit_segment();
        let value = self.value(operand, shaped(self.lane_type(operand), cell.wide));
        self.touch(cell.place);
        self.store_value(cell.place, value, None);
        for ty in [F32, I32].into_iter().flat_map(|lane| [lane, dialect::wide(lane)]) {
            self.forms.remove(&(cell.into(), ty));
        }
    }

    /// Stores a wide value as soon as it is computed, to a place that nothing else uses.
    pub fn store_early(&mut self, place: Place, operand: Operand) {
        match operand {
            Operand::Computed { value, wide: true, .. } => {
                self.store_value(place, value, Some(value))
            }
            _ => self.store(Cell { place, wide: true }, operand),
        }
    }

    /// A row that holds `operand`, for a service to read.
    pub fn in_row(&mut self, operand: Operand) -> Place {
        match operand {
            Operand::Cell(Cell { place, wide: true }) => place,
            Operand::Computed { value, segment, wide: true } => self.save(value, segment).place,
            _ => {
                let cell = self.variable(true);
                self.store(cell, operand);
                cell.place
            }
        }
    }

    /// Reads the element of an array that is `bytes` after `first`.
    pub fn load_element(&mut self, first: Cell, bytes: Operand) -> Operand {
        self.limit_segment();
        let (pointer, offset) = self.element(first.place, bytes);
        let ty = shaped(F32, first.wide);
        let value = self.function.ins().load(ty, MemFlagsData::trusted(), pointer, offset);
        self.computed(value)
    }

    /// Writes the row of an array that is `bytes` after `first`.
    pub fn store_element(&mut self, first: Place, bytes: Operand, operand: Operand) {
        self.limit_segment();
        let value = self.value(operand, dialect::wide(self.lane_type(operand)));
        let (pointer, offset) = self.element(first, bytes);
        self.function.ins().store(MemFlagsData::trusted(), value, pointer, offset);
    }

    /// Returns to ask for the next service, which reads `places`, and goes on after it.
    pub fn ask(&mut self, places: &[Place]) {
        self.leave(FIRST_SERVICE_STATUS + self.resumptions.len() as u32 - 1);
        let next = self.label();
        self.resumptions.push(next);
        self.bind(next);
        // They live on after the service, so that its results do not share their rows.
        places.iter().for_each(|&place| self.touch(place));
    }

    /// Whether the shader starts by asking for its first service.
    pub fn starts_with_service(&self) -> bool {
        let start = dialect::Segment::of(self.function.func, self.resumptions[0]);
        let returns = self.function.func.dfg.insts[start.end].opcode().is_return();
        // The one instruction is the status.
        returns && start.body.len() == 1 && self.resumptions.len() > 1
    }

    /// Goes to the empty entry block, once all else is written. Returns where it may jump to.
    pub fn back_to_entry(&mut self) -> Vec<Block> {
        self.set_line(0);
        self.function.switch_to_block(self.entry);
        self.start_segment();
        std::mem::take(&mut self.resumptions)
    }

    pub fn label(&mut self) -> Block {
        self.function.create_block()
    }

    /// Goes on at `label`, falling into it unless the current block has ended.
    pub fn bind(&mut self, label: Block) {
        self.jump(label);
        self.function.switch_to_block(label);
        self.start_segment();
    }

    /// Ends the current block, unless it has ended.
    pub fn jump(&mut self, label: Block) {
        let last = self.function.func.layout.last_inst(self.block());
        if !last.is_some_and(|inst| self.function.func.dfg.insts[inst].opcode().is_terminator()) {
            self.function.ins().jump(label, &[]);
        }
    }

    /// Goes on if any lane of `condition` is not zero, and else to `label`.
    pub fn jump_unless(&mut self, condition: Operand, label: Block) {
        let next = self.label();
        let condition = if condition.is_wide() {
            let lanes = self.value(condition, dialect::wide(I32));
            self.function.ins().vany_true(lanes)
        } else {
            self.value(condition, I32)
        };
        self.function.ins().brif(condition, next, &[], label, &[]);
        self.bind(next);
    }

    /// Says that the current block seldom runs.
    pub fn mark_cold(&mut self) {
        self.function.set_cold_block(self.block());
    }

    pub fn leave(&mut self, status: u32) {
        let status = self.value(Operand::Literal(status), I32);
        self.function.ins().return_(&[status]);
    }

    /// The type in which `operand` needs no cast.
    pub fn lane_type(&self, operand: Operand) -> Type {
        match operand {
            Operand::Computed { value, .. } => self.function.func.dfg.value_type(value).lane_type(),
            _ => F32,
        }
    }

    fn block(&self) -> Block {
        self.function.current_block().expect("writing starts in the entry block")
    }

    fn start_segment(&mut self) {
        self.frame.next_segment();
        self.segment_start = self.function.func.dfg.num_values();
        self.forms.clear();
    }

    fn limit_segment(&mut self) {
        if self.function.func.dfg.num_values() - self.segment_start > SEGMENT_VALUES {
            let next = self.label();
            self.bind(next);
        }
    }

    fn computed(&self, value: Value) -> Operand {
        let wide = self.function.func.dfg.value_type(value).is_vector();
        Operand::Computed { value, segment: self.frame.segment(), wide }
    }

    /// `operand` as a value of this segment.
    fn value(&mut self, operand: Operand, ty: Type) -> Value {
        if let Operand::Computed { value, segment, .. } = operand
            && segment == self.frame.segment()
            && self.function.func.dfg.value_type(value) == ty
        {
            return value;
        }
        self.forms.get(&(operand, ty)).copied().unwrap_or_else(|| {
            let value = self.make_value(operand, ty);
            self.forms.insert((operand, ty), value);
            value
        })
    }

    fn make_value(&mut self, operand: Operand, ty: Type) -> Value {
        debug_assert!(ty.is_vector() || !operand.is_wide());
        match operand {
            _ if ty.is_vector() && !operand.is_wide() => {
                let scalar = self.value(operand, ty.lane_type());
                self.function.ins().splat(ty, scalar)
            }
            Operand::Literal(bits) if ty == F32 => {
                self.function.ins().f32const(Ieee32::with_bits(bits))
            }
            Operand::Literal(bits) => self.function.ins().iconst(I32, i64::from(bits)),
            Operand::Cell(Cell { place, .. }) => {
                self.touch(place);
                let (pointer, offset) = self.address(place);
                let value = self.function.ins().load(ty, MemFlagsData::trusted(), pointer, offset);
                self.note_access(self.function.func.dfg.value_def(value).unwrap_inst(), place);
                value
            }
            Operand::Computed { value, segment, .. } if segment == self.frame.segment() => {
                self.function.ins().bitcast(ty, MemFlagsData::new(), value)
            }
            Operand::Computed { value, segment, .. } => {
                let cell = self.save(value, segment);
                self.value(cell.into(), ty)
            }
        }
    }

    /// The cell that `value` is stored to, right after its definition in `segment`.
    fn save(&mut self, value: Value, segment: u32) -> Cell {
        self.saved.get(&value).copied().unwrap_or_else(|| {
            let place = Place::Variable(self.frame.variable(1, segment), 0);
            self.store_value(place, value, Some(value));
            let cell = Cell { place, wide: self.function.func.dfg.value_type(value).is_vector() };
            self.saved.insert(value, cell);
            cell
        })
    }

    /// Stores here, or else right `after` a definition.
    fn store_value(&mut self, place: Place, value: Value, after: Option<Value>) {
        let (pointer, offset) = self.address(place);
        let flags = MemFlagsData::trusted();
        let inst = match after {
            None => self.function.ins().store(flags, value, pointer, offset),
            // A `FunctionBuilder` only appends, and the definition's block may have ended.
            Some(after) => {
                let definition = self.function.func.dfg.value_def(after).unwrap_inst();
                let mut cursor = FuncCursor::new(self.function.func).after_inst(definition);
                cursor.use_srcloc(definition);
                cursor.ins().store(flags, value, pointer, offset)
            }
        };
        self.note_access(inst, place);
    }

    fn address(&self, place: Place) -> (Value, i32) {
        let (base, offset) = match place {
            Place::Variable(_, row) => (Base::Frame, i32::from(row) * ROW_BYTES),
            Place::Fixed(base, offset) => (base, offset),
        };
        (self.parameters[base as usize], offset)
    }

    fn element(&mut self, first: Place, bytes: Operand) -> (Value, i32) {
        let (base, offset) = self.address(first);
        let bytes = self.value(bytes, I32);
        let bytes = self.function.ins().uextend(POINTER, bytes);
        (self.function.ins().iadd(base, bytes), offset)
    }

    fn touch(&mut self, place: Place) {
        if let Place::Variable(variable, _) = place {
            self.frame.touch(variable);
        }
    }

    fn note_access(&mut self, inst: Inst, place: Place) {
        if let Place::Variable(variable, _) = place {
            self.accesses.push((inst, variable));
        }
    }
}
