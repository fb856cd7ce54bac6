//! The second program of a link, which computes what transform feedback captures.

use std::ops::Range;

use tilepipe_ir::{Builder, File, Interpolation, Port, Semantic, Src, Stage};

use super::ports::Lowered;
use super::{Sources, Uniforms, attributes};
use crate::diagnostic::{Result, bail, link_error};
use crate::emit::Operand;
use crate::tree::{Special, Storage};
use crate::types::{Numeric, Type};
use crate::{Feedback, FeedbackMode, FeedbackVarying, Limits, LinkOptions};

/// A part of an output.
struct Captured<'n> {
    variable: &'n str,
    /// From the start of the variable.
    registers: Range<u32>,
    varying: FeedbackVarying,
}

/// Lowers the vertex shader again, with the captured words as its only outputs.
pub fn link(
    sources: &Sources<'_>,
    uniforms: &mut Uniforms,
    options: &LinkOptions,
) -> Result<Option<Feedback>> {
    if options.feedback_varyings.is_empty() {
        return Ok(None);
    }
    let mut all = Vec::new();
    let mut words = Vec::new();
    for name in &options.feedback_varyings {
        let new = resolve(sources, name)?;
        let overlaps = |old: &Captured<'_>| {
            old.variable == new.variable
                && old.registers.start < new.registers.end
                && new.registers.start < old.registers.end
        };
        if all.iter().any(overlaps) {
            bail!(link, "transform feedback captures `{name}` twice");
        }
        let count = new.varying.size * u32::from(new.varying.ty.components());
        match (options.feedback_mode, words.first_mut()) {
            (FeedbackMode::Interleaved, Some(total)) => *total += count,
            _ => words.push(count),
        }
        check_size(&words, options.feedback_mode, sources.limits())?;
        all.push(new);
    }
    let mut vertex = Lowered::without_outputs(sources, uniforms)?;
    attributes::place(&mut vertex, &options.attribute_bindings)?;
    write_words(&mut vertex, &all);
    let unoptimized_vertex = vertex.finish(uniforms)?;
    let mut fragment = Builder::new(Stage::Fragment);
    for port in unoptimized_vertex.outputs.iter().filter(|port| port.raw) {
        let interpolation = Interpolation::Constant;
        fragment.input(Port { interpolation, mask: port.mask, ..Port::new(port.semantic) });
    }
    uniforms.declare_in(&mut fragment.shader);
    Ok(Some(Feedback {
        vertex: tilepipe_opt::alone(&unoptimized_vertex, &options.optimizer),
        fragment: fragment.finish().map_err(|error| link_error(error.message))?,
        unoptimized_vertex,
        varyings: all.into_iter().map(|captured| captured.varying).collect(),
        words,
    }))
}

/// Finds `output`, `output[index]` or `output.field`.
fn resolve<'n>(sources: &Sources<'_>, name: &'n str) -> Result<Captured<'n>> {
    let (variable, part) = name.split_at(name.find(['[', '.']).unwrap_or(name.len()));
    let is_output = |storage| {
        matches!(
            storage,
            Storage::Varying | Storage::Special(Special::Position | Special::PointSize)
        )
    };
    let whole = match (sources.globals.get(variable), variable) {
        (Some(output), _) if is_output(output.storage) => &output.ty,
        // A built-in variable that the code never names is not among the globals.
        (None, "gl_Position") => &Type::VEC4,
        (None, "gl_PointSize") => &Type::FLOAT,
        _ => bail!(
            link,
            "transform feedback captures `{name}`, which the vertex shader does not output"
        ),
    };
    let Some((first, ty)) = part_of(whole, part) else {
        bail!(link, "transform feedback captures `{name}`, but a `{whole}` has no `{part}`");
    };
    let Some(numeric) = ty.element().numeric() else {
        bail!(link, "transform feedback cannot capture the whole struct `{name}`");
    };
    let registers = ty.extent().registers;
    let size = registers / u32::from(numeric.columns);
    let varying = FeedbackVarying { name: name.to_owned(), ty: numeric, size };
    Ok(Captured { variable, registers: first..first + registers, varying })
}

/// The first register and the type of what `[index]` or `.field` names.
fn part_of<'t>(whole: &'t Type, part: &str) -> Option<(u32, &'t Type)> {
    match whole {
        _ if part.is_empty() => Some((0, whole)),
        Type::Array(element, Some(len)) => {
            let index = (0..*len).find(|index| part == format!("[{index}]"))?;
            Some((index * element.extent().registers, element))
        }
        Type::Struct(structure) => {
            let field = &structure.fields[structure.position(part.strip_prefix('.')?)?];
            Some((field.offset.registers, &field.ty))
        }
        _ => None,
    }
}

fn check_size(words: &[u32], mode: FeedbackMode, limits: Limits) -> Result<()> {
    let limit = match mode {
        FeedbackMode::Interleaved => limits.feedback_interleaved_components,
        FeedbackMode::Separate => limits.feedback_separate_components,
    };
    if words.len() > limits.feedback_buffers as usize {
        bail!(link, "transform feedback has only {} separate buffers", limits.feedback_buffers);
    } else if words.iter().any(|&count| count > limit) {
        bail!(link, "transform feedback captures more than {limit} components into one buffer");
    }
    Ok(())
}

fn write_words(vertex: &mut Lowered<'_>, all: &[Captured<'_>]) {
    let mut word = 0;
    for Captured { variable, registers, varying } in all {
        let Numeric { scalar, rows, .. } = varying.ty;
        let found = vertex.find(variable);
        let invariant = found.is_some_and(|(output, _)| vertex.sources.is_invariant(output));
        for register in registers.clone() {
            let column = found.map_or(Operand::zero(scalar, rows), |(_, first)| {
                Operand::register(Src::new(File::Temp, first + register), scalar, rows)
            });
            for component in column.components() {
                let port = Port { raw: true, invariant, ..Port::new(Semantic::Generic(word / 4)) };
                vertex.write_output(port, (word % 4) as u8, component);
                word += 1;
            }
        }
    }
}
