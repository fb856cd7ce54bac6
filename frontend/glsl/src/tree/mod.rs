//! The typed syntax tree that the checker builds. Names are resolved, implicit conversions are
//! explicit, every constant expression is a value, and every number has its precision.

mod variable;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use smallvec::SmallVec;
use tilepipe_ir::{Stage, Swizzle};

pub use variable::{Initializer, Special, Storage, Variable};

use crate::builtin::TextureFunction;
use crate::emit::{BinaryOperator, Operand, Operation};
use crate::preprocess::Dialect;
use crate::types::{Precision, Type};
use crate::{Limits, Location};

/// One compiled source.
#[derive(Debug)]
pub struct Module {
    pub stage: Stage,
    pub dialect: Dialect,
    pub limits: Limits,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub expressions: Vec<Expression>,
    /// The declarations of global variables, which run before `main`.
    pub initializers: Block,
    pub discards: bool,
}

macro_rules! handles {
    ($($handle:ident => $arena:ident: $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $handle(pub u32);

        impl Index<$handle> for Module {
            type Output = $item;

            fn index(&self, handle: $handle) -> &$item {
                &self.$arena[handle.0 as usize]
            }
        }

        impl IndexMut<$handle> for Module {
            fn index_mut(&mut self, handle: $handle) -> &mut $item {
                &mut self.$arena[handle.0 as usize]
            }
        }
    )*};
}

handles! {
    VariableId => variables: Variable;
    FunctionId => functions: Function;
    ExpressionId => expressions: Expression;
}

/// The registers of a constant expression.
pub type Constant = Arc<[Operand]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub variable: VariableId,
    pub direction: Direction,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub location: Location,
    pub result: Type,
    /// That of the result.
    pub precision: Option<Precision>,
    pub parameters: Vec<Parameter>,
    /// `None` if this unit only declares it.
    pub body: Option<Block>,
    pub callees: Vec<FunctionId>,
}

impl Module {
    pub fn parameter_types<'m>(
        &'m self,
        parameters: &'m [Parameter],
    ) -> impl Iterator<Item = &'m Type> {
        parameters.iter().map(|parameter| &self[parameter.variable].ty)
    }
}

/// What evaluating an expression does besides arithmetic, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    Samples,
    Writes,
}

#[derive(Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub ty: Type,
    /// That of the value: `None` for booleans, structs and `void`, and only for them. A comparison
    /// and a compound assignment compute at the highest precision of their operands.
    pub precision: Option<Precision>,
    pub location: Location,
    pub effect: Effect,
}

pub type Arguments = SmallVec<[ExpressionId; 4]>;

#[derive(Debug)]
pub enum ExpressionKind {
    Constant(Constant),
    Variable(VariableId),
    Field(ExpressionId, usize),
    /// The expression's type says how many components count.
    Swizzle(ExpressionId, Swizzle),
    Subscript(ExpressionId, ExpressionId),
    Apply(Operation, Arguments),
    Texture(&'static TextureFunction, Arguments),
    Call(FunctionId, Arguments),
    /// `=`, a compound assignment, or an increment.
    Assign {
        target: ExpressionId,
        operator: Option<BinaryOperator>,
        value: ExpressionId,
        yields_old_value: bool,
    },
    /// `?:`, or an `&&` or `||` whose right side must not always run.
    Select {
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
    },
    Sequence(ExpressionId, ExpressionId),
}

impl ExpressionKind {
    pub fn operands(&self) -> Arguments {
        match *self {
            Self::Constant(_) | Self::Variable(_) => Arguments::new(),
            Self::Field(base, _) | Self::Swizzle(base, _) => Arguments::from_slice(&[base]),
            Self::Subscript(a, b)
            | Self::Sequence(a, b)
            | Self::Assign { target: a, value: b, .. } => Arguments::from_slice(&[a, b]),
            Self::Select { condition, accept, reject } => {
                Arguments::from_slice(&[condition, accept, reject])
            }
            Self::Apply(_, ref all) | Self::Texture(_, ref all) | Self::Call(_, ref all) => {
                all.clone()
            }
        }
    }
}

/// Whether running some code ends in a `return`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Returns {
    #[default]
    Never,
    Sometimes,
    Always,
}

/// Statements in order. Scopes are gone by now, so braces alone make no block. A `switch` has
/// become `if`s.
#[derive(Debug, Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub returns: Returns,
}

impl Block {
    pub fn push(&mut self, line: u32, kind: StatementKind) {
        let returns = kind.returns();
        self.returns = self.returns.max(returns);
        self.statements.push(Statement { kind, line, returns });
    }
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub line: u32,
    pub returns: Returns,
}

#[derive(Debug)]
pub enum StatementKind {
    Declare(VariableId, Option<ExpressionId>),
    Evaluate(ExpressionId),
    /// `if`, each `else if`, and `else`.
    If(Vec<(ExpressionId, Block)>, Block),
    Loop(Loop),
    Break,
    Continue,
    Discard,
    Return(Option<ExpressionId>),
}

#[derive(Debug, Default)]
pub struct Loop {
    /// Tested before each iteration.
    pub entry_condition: Option<ExpressionId>,
    pub body: Block,
    /// Evaluated after each iteration.
    pub step: Option<ExpressionId>,
    /// Tested after each iteration.
    pub repeat_condition: Option<ExpressionId>,
    /// It ends after a few iterations, whatever its body computes.
    pub counted: bool,
}

impl StatementKind {
    fn returns(&self) -> Returns {
        match self {
            Self::Return(_) => Returns::Always,
            Self::Loop(repeated) => repeated.body.returns.min(Returns::Sometimes),
            Self::If(arms, otherwise) => {
                let alike = arms.iter().all(|(_, arm)| arm.returns == otherwise.returns);
                if alike { otherwise.returns } else { Returns::Sometimes }
            }
            _ => Returns::Never,
        }
    }
}
