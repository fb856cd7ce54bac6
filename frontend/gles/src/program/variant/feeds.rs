//! Where the uniforms that the application does not set directly get their values.

use std::ops::Range;

use parking_lot::Mutex;
use tilepipe_glsl::{Uniform, UniformType};
use tilepipe_pipe::ir::Vec4;

use crate::{
    Context,
    fixed::{self, BuiltIn},
    program::{Executable, executable::registers_in, values::Values},
};

/// The registers of the largest built-in uniform: eight matrices, or the stipple's rows.
const MOST_REGISTERS: usize = 32;

#[derive(Clone, Copy)]
enum Source {
    Fixed(BuiltIn),
    Stipple,
    RectangleMapping,
}

#[derive(Default)]
pub(in crate::program) struct Feeds {
    built_ins: Vec<(Source, Range<usize>)>,
    /// `CONST` registers of the application's program, and where they start in the variant.
    constants: Vec<(Range<usize>, usize)>,
    /// The same for `SAMP` registers.
    samplers: Vec<(Range<usize>, usize)>,
    /// The `SAMP` register that reads a pixel rectangle, and so no texture unit.
    pub rectangle_sampler: Option<usize>,
}

fn registers(uniform: &Uniform) -> Range<usize> {
    let step = registers_in(uniform.ty) as usize;
    let first = uniform.register as usize;
    first..first + step * uniform.array_len.unwrap_or(1) as usize
}

impl Feeds {
    /// Finds the `gl_` uniforms.
    pub fn new(uniforms: &[Uniform]) -> Self {
        let mut feeds = Self::default();
        for uniform in uniforms.iter().filter(|uniform| uniform.name.starts_with("gl_")) {
            // All versions have the depth range, and the executable sets it.
            if !uniform.name.starts_with("gl_DepthRange") {
                feeds.add_built_in(uniform, BuiltIn::named(&uniform.name).map(Source::Fixed));
            }
        }
        feeds
    }

    fn add_built_in(&mut self, uniform: &Uniform, source: Option<Source>) {
        let Range { start, end } = registers(uniform);
        self.built_ins
            .extend(source.map(|source| (source, start..end.min(start + MOST_REGISTERS))));
    }

    /// Ties a variant's other uniforms to the application's program, or else to the state.
    pub fn adopt(
        &mut self,
        uniforms: &[Uniform],
        program: Option<&Executable>,
        values: &mut Values,
    ) {
        for uniform in uniforms.iter().filter(|uniform| !uniform.name.starts_with("gl_")) {
            let (name, own) = (uniform.name.as_str(), registers(uniform));
            let is_sampler = matches!(uniform.ty, UniformType::Sampler(_));
            if let Some(theirs) = program.and_then(|it| it.registers_of(name, uniform.ty)) {
                let shared = theirs.start..theirs.start + theirs.len().min(own.len());
                let copies = if is_sampler { &mut self.samplers } else { &mut self.constants };
                match copies.last_mut() {
                    Some((from, to))
                        if (from.end, *to + from.len()) == (shared.start, own.start) =>
                    {
                        from.end = shared.end;
                    }
                    _ => copies.push((shared, own.start)),
                }
                continue;
            }
            match (name, is_sampler) {
                ("tp_Rectangle", true) => self.rectangle_sampler = Some(own.start),
                (_, true) => values.units[own.start] = fixed::sampler_unit(name).unwrap_or(0),
                ("tp_Stipple", false) => self.add_built_in(uniform, Some(Source::Stipple)),
                ("tp_RectangleMapping", false) => {
                    self.add_built_in(uniform, Some(Source::RectangleMapping))
                }
                (_, false) => self.add_built_in(uniform, BuiltIn::named(name).map(Source::Fixed)),
            }
        }
    }

    /// Gives a variant what the application has set in `program` since the last time.
    #[inline]
    pub fn follow(&self, program: &Executable, variant: &Mutex<Values>) {
        if self.constants.is_empty() && self.samplers.is_empty() {
            return;
        }
        let (theirs, mut own) = (program.values.lock(), variant.lock());
        if std::mem::replace(&mut own.revision, theirs.revision) == theirs.revision {
            return;
        }
        for (from, to) in &self.constants {
            own.set_constants(*to, &theirs.constants[from.clone()]);
        }
        for (from, to) in &self.samplers {
            own.units[*to..][..from.len()].copy_from_slice(&theirs.units[from.clone()]);
        }
    }

    /// Brings the built-in uniforms up to date.
    #[inline]
    pub fn read_state(&self, context: &Context, values: &mut Values) {
        if self.built_ins.is_empty() {
            return;
        }
        let mut scratch = [Vec4::default(); MOST_REGISTERS];
        for (source, registers) in &self.built_ins {
            let fresh = &mut scratch[..registers.len()];
            fresh.fill(Vec4::default());
            match *source {
                Source::Fixed(built_in) => context.built_in_value(built_in, fresh),
                Source::RectangleMapping => fresh[0] = context.pixel_mapping().map(f32::to_bits),
                Source::Stipple => {
                    let rows = context.enabled_polygon_stipple().into_iter().flatten();
                    fresh.iter_mut().zip(rows).for_each(|(register, &row)| register[0] = row);
                }
            }
            values.set_constants(registers.start, fresh);
        }
    }
}
