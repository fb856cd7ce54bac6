//! Bindings: what `vertex.*`, `fragment.*`, `result.*`, `program.*`, `state.*` and literals name.

use std::ops::RangeInclusive;

use tilepipe_ir::{Semantic, Stage, Vec4};

use super::claims::Member;
use super::{Assembler, Pair, Result, Rule, child, children, error_at, fail, integer, spelling};
use crate::instruction::{Constant, Input, Place};
use crate::limits::{ATTRIBUTES, PARAMETERS, RESULTS, UNITS};
use crate::opcode::Type;

/// The conventional varyings take the slots after the generic ones.
const TEXCOORD: u32 = ATTRIBUTES;
pub const COLOR: u32 = TEXCOORD + UNITS;
const BACK_COLOR: u32 = COLOR + 2;
pub const FOG: u32 = BACK_COLOR + 2;
const CLIP: u32 = FOG + 1;

/// Parts of the language that name something which the pipeline does not have.
const UNFED: &[&str] = &["primitive.id", "result.id", "vertex.weight", "vertex.matrixindex"];

/// The bindings that OpenGL has arrays of.
const ARRAYS: &[&str] = &[
    "program.local",
    "program.env",
    "vertex.attrib",
    "vertex.texcoord",
    "fragment.attrib",
    "fragment.texcoord",
    "fragment.clip",
    "result.attrib",
    "result.texcoord",
    "result.clip",
];

/// What a binding stands for.
#[derive(Default)]
pub struct Bound {
    pub places: Vec<Place>,
    /// The same by name, if they are members of an array of OpenGL's.
    pub members: Vec<Member>,
}

impl From<Vec<Place>> for Bound {
    fn from(places: Vec<Place>) -> Self {
        Self { places, members: Vec::new() }
    }
}

/// A family of bindings: the `n`th member is `make(first + n)`.
struct Family {
    make: fn(u32) -> Place,
    first: u32,
    len: u32,
}

fn family(stage: Stage, words: &str) -> Option<Family> {
    use Stage::{Fragment, Vertex};
    let input: fn(u32) -> Place = |slot| Place::Input(Input::Port(Semantic::Generic(slot as u16)));
    let output: fn(u32) -> Place = |slot| Place::Output(Semantic::Generic(slot as u16));
    let many = |make, first, len| Some(Family { make, first, len });
    let one = |make, first| many(make, first, 1);
    let words =
        words.strip_suffix(".primary").filter(|rest| rest.contains(".color")).unwrap_or(words);
    match (stage, words) {
        (_, "program.local" | "program.env") => {
            many(|index| Place::Constant(Constant::Parameter(index)), 0, PARAMETERS)
        }
        (Vertex, "vertex.attrib") | (Fragment, "fragment.attrib") => many(input, 0, ATTRIBUTES),
        (Vertex, "vertex.position") => one(input, 0),
        (Vertex, "vertex.normal") => one(input, 2),
        (Vertex, "vertex.color") => one(input, 3),
        (Vertex, "vertex.color.secondary") => one(input, 4),
        (Vertex, "vertex.fogcoord") => one(input, 5),
        (Vertex, "vertex.texcoord") => many(input, 8, UNITS),
        (Vertex, "vertex.id") => one(|_| Place::Input(Input::VertexId), 0),
        (Vertex, "vertex.instance") => one(|_| Place::Input(Input::InstanceId), 0),
        (Vertex, "result.position") => one(|_| Place::Output(Semantic::Position), 0),
        (Vertex, "result.pointsize") => one(|_| Place::Output(Semantic::PointSize), 0),
        (Vertex, "result.attrib") => many(output, 0, RESULTS),
        (Vertex, "result.texcoord") => many(output, TEXCOORD, UNITS),
        (Vertex, "result.color" | "result.color.front") => one(output, COLOR),
        (Vertex, "result.color.secondary" | "result.color.front.secondary") => {
            one(output, COLOR + 1)
        }
        (Vertex, "result.color.back") => one(output, BACK_COLOR),
        (Vertex, "result.color.back.secondary") => one(output, BACK_COLOR + 1),
        (Vertex, "result.fogcoord") => one(output, FOG),
        (Vertex, "result.clip") => many(output, CLIP, UNITS),
        (Fragment, "fragment.texcoord") => many(input, TEXCOORD, UNITS),
        (Fragment, "fragment.color") => one(input, COLOR),
        (Fragment, "fragment.color.secondary") => one(input, COLOR + 1),
        (Fragment, "fragment.fogcoord") => one(input, FOG),
        (Fragment, "fragment.clip") => many(input, CLIP, UNITS),
        (Fragment, "fragment.position") => one(|_| port(Semantic::Position), 0),
        (Fragment, "fragment.facing") => one(|_| port(Semantic::Face), 0),
        (Fragment, "fragment.pointcoord") => one(|_| port(Semantic::PointCoord), 0),
        (Fragment, "fragment.target") => many(|n| Place::Input(Input::Target(n as u16)), 0, UNITS),
        (Fragment, "result.color") => many(|n| Place::Output(Semantic::Color(n as u16)), 0, UNITS),
        (Fragment, "result.depth") => one(|_| Place::Output(Semantic::Position), 0),
        _ => None,
    }
}

fn port(semantic: Semantic) -> Place {
    Place::Input(Input::Port(semantic))
}

/// Whether a path that starts with this word is a binding rather than a variable.
pub fn is_reserved(word: &str) -> bool {
    ["vertex", "fragment", "primitive", "program", "result", "state", "texture"].contains(&word)
}

/// The members that a subscript chooses out of `len`.
pub fn members(subscript: &Pair, len: u32) -> Result<RangeInclusive<u32>> {
    let bounds = match subscript.as_rule() {
        Rule::integer => vec![integer(subscript)?],
        Rule::range => children(subscript).map(|end| integer(&end)).collect::<Result<_>>()?,
        _ => return fail(subscript, "relative addressing needs an array variable"),
    };
    let (first, last) = (bounds[0], bounds[bounds.len() - 1]);
    if first > last {
        fail(subscript, "the range runs backwards")
    } else if last >= len {
        fail(subscript, format!("index {last} is out of range: the last is {}", len - 1))
    } else {
        Ok(first..=last)
    }
}

impl Assembler<'_> {
    /// The places that `parts`, the names and subscripts of the path `whole`, stand for.
    pub(super) fn binding(&mut self, whole: &Pair, parts: &[Pair]) -> Result<Bound> {
        let names = parts.iter().take_while(|part| part.as_rule() == Rule::name);
        let words = names.clone().map(Pair::as_str).collect::<Vec<_>>().join(".");
        if UNFED.contains(&words.as_str()) {
            return fail(
                whole,
                format!("`{words}` is not supported: the pipeline has no such value"),
            );
        } else if words == "program.buffer" {
            return fail(whole, "`program.buffer` is only reached through `BUFFER` or `BUFFER4`");
        }
        let unknown = || format!("unknown binding `{}` for this kind of program", spelling(whole));
        let family =
            family(self.assembly.stage, &words).ok_or_else(|| error_at(whole, unknown()))?;
        let subscripts = &parts[names.count()..];
        let chosen = match subscripts {
            [] if family.len <= UNITS && !words.ends_with(".clip") => 0..=0,
            [] => return fail(whole, format!("`{words}` needs an index")),
            [subscript] if family.len > 1 => members(subscript, family.len)?,
            _ => return fail(whole, unknown()),
        };
        let option = match words.as_str() {
            "fragment.pointcoord" => Some("TP_point_coord"),
            "fragment.target" => Some("TP_framebuffer_fetch"),
            "result.color"
                if !subscripts.is_empty() && !self.options.contains(&"ATI_draw_buffers") =>
            {
                Some("ARB_draw_buffers")
            }
            _ => None,
        };
        if let Some(option) = option.filter(|option| !self.options.contains(option)) {
            return fail(whole, format!("`{}` needs `OPTION {option};`", spelling(whole)));
        }
        let places: Vec<_> =
            chosen.clone().map(|index| (family.make)(family.first + index)).collect();
        if words.starts_with("vertex.") {
            let claimed = self.claims.bind_attributes(&places, words == "vertex.attrib");
            claimed.map_err(|message| error_at(whole, message))?;
        }
        let array = ARRAYS.iter().find(|&&array| array == words);
        let members =
            array.into_iter().flat_map(|&array| chosen.clone().map(move |at| (array, at)));
        Ok(Bound { places, members: members.collect() })
    }

    /// OpenGL state assembles, so that such text can be read and counted, but nothing feeds it.
    pub(super) fn state(&mut self, pair: &Pair) -> Result<Vec<Place>> {
        let rows = match child(pair, Rule::matrix).map(|matrix| children(&matrix).next()) {
            Some(Some(rows)) => members(&rows, 4)?.count(),
            Some(None) => 4,
            None => 1,
        };
        self.assembly.state.get_or_insert_with(|| spelling(pair).to_owned());
        Ok(vec![Place::Constant(Constant::Literal([0; 4])); rows])
    }
}

/// A vector, or a scalar in all four components.
pub fn literal(pair: &Pair, data_type: Type) -> Result<Place> {
    let mut bits: Vec4 = [0, 0, 0, if data_type == Type::Float { 1f32.to_bits() } else { 1 }];
    // A declaration's braces parse as a list.
    if matches!(pair.as_rule(), Rule::vector | Rule::list) {
        for (position, component) in children(pair).enumerate() {
            let (Some(bits), Rule::signed) = (bits.get_mut(position), component.as_rule()) else {
                return fail(&component, "a vector holds one to four numbers");
            };
            *bits = number(&component, data_type)?;
        }
    } else {
        bits = [number(pair, data_type)?; 4];
    }
    Ok(Place::Constant(Constant::Literal(bits)))
}

pub fn number(pair: &Pair, data_type: Type) -> Result<u32> {
    let negative = pair.as_str().starts_with('-');
    let digits = children(pair).last().unwrap_or_else(|| pair.clone());
    let text = digits.as_str();
    if data_type == Type::Float {
        let decimal = text.parse::<f32>();
        let magnitude = decimal.or_else(|_| integer(&digits).map(|value| value as f32))?;
        return Ok(if negative { -magnitude } else { magnitude }.to_bits());
    }
    if digits.as_rule() == Rule::float {
        return fail(pair, format!("`{text}` is not an integer, as this operand must be"));
    }
    match integer(&digits)? {
        magnitude if !negative => Ok(magnitude),
        _ if data_type == Type::Unsigned => fail(pair, "an unsigned constant cannot be negative"),
        magnitude if magnitude <= 1 << 31 => Ok(magnitude.wrapping_neg()),
        _ => fail(pair, format!("`-{text}` does not fit in 32 bits")),
    }
}
