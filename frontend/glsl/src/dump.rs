//! The typed tree as text.

use std::fmt::{Display, Write};

use crate::emit::{Operand, Operation};
use crate::limits::recurse;
use crate::tree::{
    Block, Direction, ExpressionId, ExpressionKind, Function, Initializer, Loop, Module,
    StatementKind, Storage, Variable,
};
use crate::types::{Precision, Scalar, Type};

/// Deeper nodes are not indented further, so that a long chain of operators prints in linear space.
const DEEPEST_INDENT: usize = 40;
/// The registers of a constant that are shown.
const SHOWN_REGISTERS: usize = 16;

struct Printer<'m> {
    module: &'m Module,
    text: String,
    depth: usize,
}

pub fn dump(module: &Module) -> String {
    let mut printer = Printer { module, text: String::new(), depth: 0 };
    printer.line(format_args!("{} {:?}", module.dialect.version, module.stage));
    for variable in module.variables.iter().filter(|variable| variable.global) {
        match &variable.initializer {
            Initializer::Constant(value) => {
                printer.line(format_args!("{} = {}", declaration(variable), constant(value)));
            }
            _ => printer.line(declaration(variable)),
        }
    }
    if !module.initializers.statements.is_empty() {
        printer.block("before main", &module.initializers);
    }
    module.functions.iter().for_each(|function| printer.function(function));
    printer.text
}

impl Printer<'_> {
    fn line(&mut self, text: impl Display) {
        let indent = 2 * self.depth.min(DEEPEST_INDENT);
        // Writing to a `String` cannot fail.
        let _ = writeln!(self.text, "{:indent$}{text}", "");
    }

    fn node(&mut self, title: impl Display, children: impl FnOnce(&mut Self)) {
        self.line(title);
        self.depth += 1;
        recurse(|| children(self));
        self.depth -= 1;
    }

    fn function(&mut self, function: &Function) {
        let parameters = function.parameters.iter().map(|parameter| {
            let direction = match parameter.direction {
                Direction::In => "",
                Direction::Out => "out ",
                Direction::InOut => "inout ",
            };
            format!("{direction}{}", declaration(&self.module[parameter.variable]))
        });
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let result = qualified(function.precision, &function.result);
        let title = format!("function {}({parameters}): {result}", function.name);
        self.block(&title, function.body.as_ref().unwrap_or(&Block::default()));
    }

    fn block(&mut self, title: &str, block: &Block) {
        self.node(title, |this| block.statements.iter().for_each(|s| this.statement(&s.kind)));
    }

    fn statement(&mut self, kind: &StatementKind) {
        match *kind {
            StatementKind::Declare(variable, value) => {
                self.parent(format_args!("declare {}", declaration(&self.module[variable])), value);
            }
            StatementKind::Evaluate(expression) => self.expression(expression),
            StatementKind::If(ref arms, ref otherwise) => {
                for (position, (condition, arm)) in arms.iter().enumerate() {
                    self.parent(if position == 0 { "if" } else { "else if" }, [*condition]);
                    self.block("then", arm);
                }
                if !otherwise.statements.is_empty() {
                    self.block("else", otherwise);
                }
            }
            StatementKind::Loop(ref repeated) => self.node("loop", |this| this.clauses(repeated)),
            StatementKind::Break => self.line("break"),
            StatementKind::Continue => self.line("continue"),
            StatementKind::Discard => self.line("discard"),
            StatementKind::Return(value) => self.parent("return", value),
        }
    }

    fn clauses(&mut self, repeated: &Loop) {
        let clause = |this: &mut Self, title, expression: Option<ExpressionId>| {
            if expression.is_some() {
                this.parent(title, expression);
            }
        };
        clause(self, "while", repeated.entry_condition);
        self.block("do", &repeated.body);
        clause(self, "step", repeated.step);
        clause(self, "while", repeated.repeat_condition);
    }

    fn parent(&mut self, title: impl Display, children: impl IntoIterator<Item = ExpressionId>) {
        self.node(title, |this| children.into_iter().for_each(|child| this.expression(child)));
    }

    fn expression(&mut self, id: ExpressionId) {
        let expression = &self.module[id];
        let title =
            format!("{}: {}", self.label(id), qualified(expression.precision, &expression.ty));
        self.parent(title, expression.kind.operands());
    }

    fn label(&self, id: ExpressionId) -> String {
        let module = self.module;
        match module[id].kind {
            ExpressionKind::Constant(ref value) => constant(value),
            ExpressionKind::Variable(variable) => module[variable].name.clone(),
            ExpressionKind::Field(base, position) => {
                format!(".{}", module[base].ty.fields()[position].name)
            }
            ExpressionKind::Swizzle(_, lanes) => {
                let width = module[id].ty.numeric().map_or(0, |vector| vector.rows.into());
                let letters = lanes.0.map(|lane| char::from(b"xyzw"[usize::from(lane)]));
                format!(".{}", String::from_iter(&letters[..width]))
            }
            ExpressionKind::Subscript(..) => "[]".into(),
            ExpressionKind::Apply(Operation::Negate, _) => "negate".into(),
            ExpressionKind::Apply(Operation::Not, _) => "!".into(),
            ExpressionKind::Apply(Operation::Complement, _) => "~".into(),
            ExpressionKind::Apply(Operation::Binary(operator), _) => operator.symbol().into(),
            ExpressionKind::Apply(Operation::Construct, _) => "construct".into(),
            ExpressionKind::Apply(Operation::BuiltIn(function), _) => function.name.into(),
            ExpressionKind::Texture(function, _) => function.name.into(),
            ExpressionKind::Call(function, _) => format!("call {}", module[function].name),
            ExpressionKind::Assign { operator, yields_old_value, .. } => {
                let timing = if yields_old_value { "postfix " } else { "" };
                format!("{timing}{}=", operator.map_or("", |operator| operator.symbol()))
            }
            ExpressionKind::Select { .. } => "select".into(),
            ExpressionKind::Sequence(..) => "sequence".into(),
        }
    }
}

fn declaration(variable: &Variable) -> String {
    let storage = match variable.storage {
        Storage::Plain => "",
        Storage::Const => "const ",
        Storage::Uniform => "uniform ",
        Storage::Attribute => "attribute ",
        Storage::Varying => "varying ",
        Storage::Output(Direction::InOut) => "inout ",
        Storage::Output(_) => "out ",
        Storage::Block => "uniform block ",
        Storage::PixelLocal(_) => "pixel local ",
        Storage::Special(_) => "built-in ",
    };
    let invariant = if variable.invariant { "invariant " } else { "" };
    let flat = if variable.flat { "flat " } else { "" };
    let centroid = if variable.centroid { "centroid " } else { "" };
    format!(
        "{invariant}{flat}{centroid}{storage}{}: {}",
        variable.name,
        qualified(variable.precision, &variable.ty)
    )
}

fn qualified(precision: Option<Precision>, ty: &Type) -> String {
    precision.map_or_else(|| ty.to_string(), |precision| format!("{} {ty}", precision.name()))
}

fn constant(value: &[Operand]) -> String {
    let components = value.iter().take(SHOWN_REGISTERS).flat_map(|operand| operand.components());
    let text = |component: Operand| {
        let bits = component.bits().unwrap_or_default()[0];
        match component.scalar {
            Scalar::Float => format!("{:?}", f32::from_bits(bits)),
            Scalar::Int => bits.cast_signed().to_string(),
            Scalar::Uint => format!("{bits}u"),
            Scalar::Bool => (bits != 0).to_string(),
        }
    };
    let rest = (value.len() > SHOWN_REGISTERS).then(|| "...".to_owned());
    match &components.map(text).chain(rest).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        all => format!("({})", all.join(", ")),
    }
}
