//! Expressions. None has an effect, and each can stand as an operand without more brackets.

use tilepipe_glsl::Stage;

use super::forms::{self, Use};
use super::types::{MEMBERS, Type, Variable};
use super::{OPAQUE_TRUE, OPAQUE_ZERO, Writer};

const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];
const LITERALS: [&str; 10] =
    ["0.0", "1.0", "1.0", "(-1.0)", "0.5", "2.0", "0.3", "(-0.75)", "1.7", "0.125"];
const UNSIGNED_LITERALS: [&str; 8] =
    ["0u", "1u", "2u", "5u", "255u", "0x80000000u", "0xffffffffu", "0x7fc12345u"];
const WILD_LITERALS: [&str; 5] = ["(-0.0)", "1e30", "1e-30", "289.0", "16777216.0"];

impl Writer {
    /// An expression of at most `depth` operations on top of each other.
    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> String {
        let callable: Vec<_> =
            self.functions.iter().filter(|function| function.result == Some(ty)).cloned().collect();
        let text = match self.dice.between(0..=9) {
            _ if depth == 0 => self.leaf(ty),
            0 => self.leaf(ty),
            1 if ty.is_simple() && ty.width() > 1 => self.gathered(ty, depth - 1),
            2 | 3 if !callable.is_empty() => {
                let function = self.dice.pick(&callable);
                self.call(&function)
            }
            _ => self.formed(ty, depth - 1),
        };
        self.disguised(text, ty)
    }

    /// The same, but kept small in a tame program, so that errors cannot grow without bound.
    pub(super) fn bounded(&mut self, ty: Type, depth: u32) -> String {
        match ty {
            _ if self.is_wild() => self.expression(ty, depth),
            Type::Float(_) => format!("clamp({}, -2.0, 2.0)", self.expression(ty, depth)),
            Type::Matrix(width) => {
                let columns: Vec<_> =
                    (0..width).map(|_| self.bounded(Type::Float(width), 0)).collect();
                format!("{ty}({})", columns.join(", "))
            }
            _ => self.expression(ty, depth.min(1)),
        }
    }

    fn formed(&mut self, ty: Type, depth: u32) -> String {
        let (wild, fragment) = (self.is_wild(), self.stage == Stage::Fragment);
        let allowed = |place| match place {
            Use::Anywhere => true,
            Use::Wild => wild,
            Use::WildFragment => wild && fragment,
            Use::WildVertex => wild && !fragment,
        };
        let form = self.dice.pick(&forms::of(ty, self.language, allowed));
        let (form, other) = form.split_once(" => ").unwrap_or((form, ""));
        let (width, other_width) = (ty.width(), self.dice.between(2..=4));
        let mut holes = Vec::new();
        let text = fill(form, ty, |hole| {
            let depth = if self.dice.one_in(3) { 0 } else { depth };
            let filling = match hole {
                'E' => self.exact_float(),
                'X' => self.look_up(ty, depth),
                'Z' => self.texture_size(ty, depth),
                _ => self.expression(hole_type(hole, ty, width, other_width), depth),
            };
            holes.push(filling.clone());
            filling
        });
        if other.is_empty() || !self.respell(2) {
            return text;
        }
        fill(other, ty, |hole| holes[usize::from(hole as u8 - b'0')].clone())
    }

    /// A vector from its components.
    fn gathered(&mut self, ty: Type, depth: u32) -> String {
        let parts: Vec<_> =
            (0..ty.width()).map(|_| self.expression(ty.with_width(1), depth)).collect();
        format!("{ty}({})", parts.join(", "))
    }

    fn exact_float(&mut self) -> String {
        let varying = match self.stage {
            Stage::Vertex => ["first.y", "second.x"],
            Stage::Fragment => ["(gl_FragCoord.x - 2.0)", "(gl_FragCoord.y - 1.0)"],
        };
        self.dice.pick(&[varying[0], varying[1], "scale", "tint.y"]).into()
    }

    fn leaf(&mut self, ty: Type) -> String {
        if self.dice.one_in(5) {
            return self.literal(ty);
        }
        let suits = |variable: &&Variable| match ty {
            Type::Float(_) => !matches!(variable.ty, Type::Int(_) | Type::Uint(_) | Type::Bool(_)),
            Type::Int(_) | Type::Uint(_) | Type::Bool(_) => {
                variable.ty.with_width(1) == ty.with_width(1)
            }
            _ => variable.ty == ty,
        };
        let suitable: Vec<_> = self.variables.iter().filter(suits).collect();
        let Some(last) = (suitable.len() as u32).checked_sub(1) else { return self.literal(ty) };
        // The latest of several draws, so that new variables are used most. Blocks add many old ones.
        let draws = if self.is_es3() { 4 } else { 2 };
        let position = (0..draws).map(|_| self.dice.between(0..=last)).fold(0, u32::max);
        let variable = suitable[position as usize].clone();
        self.read(&variable, ty)
    }

    fn literal(&mut self, ty: Type) -> String {
        let (scalar, count) = match ty {
            Type::Struct => return "Pair(vec3(0.5), -1.0, ivec2(2, 0))".into(),
            Type::Matrix(width) => (Type::Float(1), width * width),
            _ => (ty.with_width(1), ty.width()),
        };
        let count = if self.dice.one_in(2) { 1 } else { count };
        let part = |_| match scalar {
            Type::Int(_) => self.dice.pick(&["0", "1", "2", "3", "(-1)", "7"]),
            Type::Uint(_) => self.dice.pick(&UNSIGNED_LITERALS),
            Type::Bool(_) => self.dice.pick(&["true", "false"]),
            _ if self.is_wild() && self.dice.one_in(16) => self.dice.pick(&WILD_LITERALS),
            _ => self.dice.pick(&LITERALS),
        };
        let parts = (0..count).map(part).collect::<Vec<_>>().join(", ");
        if ty == scalar { parts } else { format!("{ty}({parts})") }
    }

    /// A value of type `wanted` from some part of `variable`.
    pub(super) fn read(&mut self, variable: &Variable, wanted: Type) -> String {
        let (mut text, mut ty) = (self.element(variable), variable.ty);
        while ty != wanted && !ty.is_simple() {
            (text, ty) = self.part(&text, ty);
        }
        if ty.width() > 1 && wanted.width() == 1 && self.dice.one_in(6) {
            (text, ty) = self.part(&text, ty);
        }
        if ty.width() > 1 && (ty.width() != wanted.width() || ty.is_simple() && self.dice.one_in(3))
        {
            (text, ty) =
                (self.swizzle(&text, ty.width(), wanted.width()), ty.with_width(wanted.width()));
        }
        match (ty, wanted) {
            _ if ty == wanted => text,
            (Type::Int(_) | Type::Uint(_), Type::Float(_)) if !self.is_wild() => {
                format!("clamp({wanted}({text}), -2.0, 2.0)")
            }
            _ => format!("{wanted}({text})"),
        }
    }

    /// Something that can be assigned to, with its type.
    pub(super) fn place(&mut self) -> Option<(String, Type)> {
        let writable: Vec<_> = self.variables.iter().filter(|variable| variable.writable).collect();
        let variable = (!writable.is_empty()).then(|| self.dice.pick(&writable).clone())?;
        let (mut text, mut ty) = (self.element(&variable), variable.ty);
        while !ty.is_simple() && !self.dice.one_in(3) {
            (text, ty) = self.part(&text, ty);
        }
        Some(match self.dice.between(0..=5) {
            _ if ty.width() == 1 || !ty.is_simple() => (text, ty),
            0 => self.part(&text, ty),
            1 | 2 => {
                let (start, count) = (self.dice.between(0..=3), self.dice.between(1..=ty.width()));
                let mask: String = (start..start + count)
                    .map(|at| COMPONENTS[(at % ty.width()) as usize])
                    .collect();
                (format!("{text}.{mask}"), ty.with_width(count))
            }
            _ => (text, ty),
        })
    }

    pub(super) fn swizzle(&mut self, vector: &str, width: u32, count: u32) -> String {
        let letters: String =
            (0..count).map(|_| self.dice.pick(&COMPONENTS[..width as usize])).collect();
        format!("{vector}.{letters}")
    }

    fn element(&mut self, variable: &Variable) -> String {
        let index = variable.length.map(|length| format!("[{}]", self.index(length)));
        format!("{}{}", variable.name, index.unwrap_or_default())
    }

    /// A member of a struct, a column of a matrix or a component of a vector.
    fn part(&mut self, whole: &str, ty: Type) -> (String, Type) {
        let part = match ty {
            Type::Struct => {
                let (name, member) = self.dice.pick(&MEMBERS);
                return (format!("{whole}.{name}"), member);
            }
            Type::Matrix(width) => Type::Float(width),
            _ => ty.with_width(1),
        };
        (format!("{whole}[{}]", self.index(ty.width())), part)
    }

    /// In a wild program it may be out of range, but never as a constant, which would not compile.
    fn index(&mut self, length: u32) -> String {
        let is_counter =
            |variable: &&Variable| variable.ty == Type::Int(1) && variable.length.is_none();
        let counter =
            self.variables.iter().rfind(is_counter).map_or(OPAQUE_ZERO, |v| &v.name).to_owned();
        let dynamic = match self.dice.between(0..=5) {
            0 | 1 => return self.dice.between(0..=length - 1).to_string(),
            2 if self.is_es3() && self.dice.one_in(3) => "(masks.x & 3u)".into(),
            2 => "steps.y".into(),
            3 => format!("int({})", self.exact_float()),
            4 if self.is_wild() => format!("int(total.x * 3.0) - {counter}"),
            _ => counter,
        };
        if self.is_wild() {
            dynamic
        } else {
            format!("int(clamp(float({dynamic}), 0.0, {}.0))", length - 1)
        }
    }

    /// In the rewritten program, sometimes a longer way to say `text`.
    fn disguised(&mut self, text: String, ty: Type) -> String {
        let Some(dice) = &mut self.spelling else { return text };
        match (dice.between(0..=40), ty) {
            (0, _) => format!("SAME({text})"),
            (1, _) => format!("({OPAQUE_ZERO}, {text})"),
            (2, _) if ty != Type::Struct => format!("({OPAQUE_TRUE} ? {text} : {ty}(3))"),
            (3, _) if ty.is_simple() => format!("{ty}({text})"),
            (4, Type::Float(1)) => format!("Pair(vec3(1.0), {text}, ivec2(0)).weight"),
            (5, Type::Float(3)) => format!("vec4(0.0, ({text}).zyx).wzy"),
            (6, Type::Float(_)) => format!("(-(-{text}))"),
            (6, Type::Int(_)) => format!("({text} + {OPAQUE_ZERO})"),
            (7, Type::Bool(1)) => format!("({OPAQUE_TRUE} && {text})"),
            _ => text,
        }
    }
}

/// `form` with `#` as the name of `ty`, and each hole as `filling` gives it.
fn fill(form: &str, ty: Type, mut filling: impl FnMut(char) -> String) -> String {
    let mut text = String::new();
    let mut characters = form.chars();
    while let Some(character) = characters.next() {
        match character {
            '#' => text += &ty.to_string(),
            '$' => text.extend(characters.next().map(&mut filling)),
            _ => text.push(character),
        }
    }
    text
}

fn hole_type(hole: char, own: Type, width: u32, other_width: u32) -> Type {
    match hole {
        'f' => Type::Float(width),
        'i' => Type::Int(width),
        'u' => Type::Uint(width),
        'b' => Type::Bool(width),
        'm' => Type::Matrix(width),
        'v' => Type::Float(other_width),
        'j' => Type::Int(other_width),
        'c' => Type::Bool(other_width),
        'F' => Type::Float(1),
        'I' => Type::Int(1),
        'U' => Type::Uint(1),
        'B' => Type::Bool(1),
        _ => hole.to_digit(10).map_or(own, Type::Float),
    }
}
