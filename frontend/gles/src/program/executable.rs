//! What a link produces: the driver's program, its interface and its uniforms' values.

use std::{ops::Range, sync::Arc};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tilepipe_glsl::{
    Attribute, BlockMember, FeedbackVarying, FragmentOutput, Linked, SamplerKind, Uniform,
    UniformBlock, UniformType, Unit,
};
use tilepipe_pipe::{self as pipe, Origin, Place, ProgramId, Symbol, ir::Semantic};

use super::{
    binary::Recipe,
    inputs::input_slots,
    values::{DepthRange, Values},
    variant::{Feeds, Stages},
};
use crate::{
    Device,
    error::{Result, invalid_operation},
    resource::Lease,
    texture::UNITS,
    vertex_array,
};

/// What a uniform location means: one element of a uniform.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub ty: UniformType,
    pub register: u32,
    /// How many elements there are from this one on.
    pub remaining: u32,
    pub in_array: bool,
}

/// The second program of a link that captures varyings.
pub(crate) struct FeedbackProgram {
    pub id: ProgramId,
    _lease: Lease,
    pub(super) varyings: Vec<FeedbackVarying>,
    /// For each buffer, the words that one vertex adds to it.
    pub words: Vec<u32>,
}

pub(crate) struct Executable {
    pub id: ProgramId,
    _lease: Lease,
    /// What the driver has been given.
    pub code: pipe::Program,
    pub(super) stages: Stages,
    pub(super) feeds: Feeds,
    pub(super) attributes: Vec<Attribute>,
    /// `gl_VertexID` and `gl_InstanceID`, if they are used. Their indices follow the others'.
    pub(super) built_in_attributes: Vec<String>,
    pub(super) uniforms: Vec<Uniform>,
    pub blocks: Vec<UniformBlock>,
    /// Their indices follow those of `uniforms`.
    pub(super) block_members: Vec<BlockMember>,
    pub outputs: Vec<FragmentOutput>,
    pub uses_pixel_local: bool,
    /// The colour targets to which it writes floats; bit 0 is target 0.
    pub float_targets: u8,
    pub feedback: Option<FeedbackProgram>,
    pub(super) recipe: Recipe,
    /// By location.
    pub(super) slots: Vec<Slot>,
    /// Each uniform's first location.
    locations: FxHashMap<String, usize>,
    /// The attribute locations that either vertex shader reads, and what feeds each.
    pub inputs: Vec<(u8, vertex_array::Slot)>,
    /// By `SAMP` register; `None` for a sampler that is not active.
    pub samplers: Vec<Option<SamplerKind>>,
    pub(super) depth_range: DepthRange,
    pub values: Mutex<Values>,
}

/// What a driver gets for a linked program, with the sources and names that a diagnosis needs.
pub fn pipe_program(linked: &Linked) -> pipe::Program {
    let origin = Arc::new(Origin {
        symbols: symbols(linked),
        vertex_source: linked.vertex_source.clone(),
        fragment_source: linked.fragment_source.clone(),
        vertex: linked.unoptimized_vertex.clone(),
        fragment: linked.unoptimized_fragment.clone(),
    });
    pipe::Program { vertex: linked.vertex.clone(), fragment: linked.fragment.clone(), origin }
}

/// What a driver runs for transform feedback, if the link captures anything.
fn feedback_program(linked: &Linked, main: &pipe::Program) -> Option<pipe::Program> {
    let feedback = linked.feedback.as_ref()?;
    let origin = Arc::new(Origin {
        vertex: feedback.unoptimized_vertex.clone(),
        fragment: feedback.fragment.clone(),
        ..Origin::clone(&main.origin)
    });
    let (vertex, fragment) = (feedback.vertex.clone(), feedback.fragment.clone());
    Some(pipe::Program { vertex, fragment, origin })
}

fn symbols(linked: &Linked) -> Vec<Symbol> {
    let attributes = linked.attributes.iter().map(|attribute| Symbol {
        name: attribute.name.clone(),
        glsl_type: attribute.ty.to_string(),
        array_len: None,
        place: Place::Attribute(attribute.location),
    });
    let uniforms = linked.uniforms.iter().map(|uniform| Symbol {
        name: uniform.name.clone(),
        glsl_type: uniform.ty.to_string(),
        array_len: uniform.array_len,
        place: match uniform.ty {
            UniformType::Numeric(_) => Place::Constant(uniform.register),
            UniformType::Sampler(_) => Place::Sampler(uniform.register),
        },
    });
    let blocks = linked.blocks.iter().map(|block| Symbol {
        name: block.name.clone(),
        glsl_type: "uniform".into(),
        array_len: None,
        place: Place::UniformBuffer(block.slot - 1),
    });
    attributes.chain(uniforms).chain(blocks).collect()
}

/// The registers that one element takes.
pub(super) fn registers_in(ty: UniformType) -> u32 {
    match ty {
        UniformType::Numeric(numeric) => numeric.columns.into(),
        UniformType::Sampler(_) => 1,
    }
}

fn slots_of(uniform: &Uniform) -> impl Iterator<Item = Slot> {
    let (len, step) = (uniform.array_len.unwrap_or(1), registers_in(uniform.ty));
    (0..len).map(move |element| Slot {
        ty: uniform.ty,
        register: uniform.register + element * step,
        remaining: len - element,
        in_array: uniform.array_len.is_some(),
    })
}

/// By register, of which there are `count`.
pub(super) fn sampler_kinds(uniforms: &[Uniform], count: usize) -> Vec<Option<SamplerKind>> {
    let mut kinds = vec![None; count];
    for slot in uniforms.iter().flat_map(slots_of) {
        if let UniformType::Sampler(kind) = slot.ty {
            kinds[slot.register as usize] = Some(kind);
        }
    }
    kinds
}

fn float_targets(program: &pipe::Program) -> u8 {
    let floats = program.fragment.outputs.iter().filter(|port| !port.raw);
    floats.fold(0, |targets, port| match port.semantic {
        Semantic::Color(target) => targets | 1 << target,
        _ => targets,
    })
}

/// A name without the `[index]` at its end, and that index.
pub(super) fn split_index(name: &str) -> Option<(&str, u32)> {
    let (array, digits) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, digits.parse().ok().filter(|index: &u32| index.to_string() == digits)?))
}

impl Executable {
    /// A program that captures varyings takes the next id too.
    pub(super) fn new(
        device: &Device,
        id: ProgramId,
        linked: Linked,
        units: Vec<Unit>,
    ) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let program = pipe_program(&linked);
        let lease = device.lock()?.create_program(id, &program)?;
        let second = feedback_program(&linked, &program);
        let programs = || [&program].into_iter().chain(&second);
        let mut feedback = None;
        if let Some((captured, second)) = linked.feedback.zip(second.as_ref()) {
            let id = ProgramId(id.0 + 1);
            let _lease = device.lock()?.create_program(id, second)?;
            let (varyings, words) = (captured.varyings, captured.words);
            feedback = Some(FeedbackProgram { id, _lease, varyings, words });
        }

        let Linked { attributes, uniforms, constants, blocks, block_members, outputs, .. } = linked;
        let (mut slots, mut locations) = (Vec::new(), FxHashMap::default());
        for uniform in &uniforms {
            locations.insert(uniform.name.clone(), slots.len());
            slots.extend(slots_of(uniform));
        }
        let declared = programs().flat_map(|it| [&it.vertex, &it.fragment]);
        let samplers = declared.map(|it| it.samplers.len()).max().unwrap_or(0);
        Ok(Self {
            id,
            _lease: lease,
            stages: Stages::new(units),
            feeds: Feeds::new(&uniforms),
            depth_range: DepthRange::new(&uniforms),
            inputs: input_slots(programs().map(|program| &program.vertex), &attributes),
            samplers: sampler_kinds(&uniforms, samplers),
            values: Mutex::new(Values::new(constants, blocks.len())),
            float_targets: float_targets(&program),
            uses_pixel_local: linked.pixel_local_storage,
            attributes,
            built_in_attributes: linked.built_in_attributes,
            uniforms,
            blocks,
            block_members,
            outputs,
            feedback,
            code: program,
            recipe: Recipe::default(),
            slots,
            locations,
        })
    }

    /// The location of a uniform, or of an element as in `lights[2]`.
    pub(super) fn location(&self, name: &str) -> Option<usize> {
        if let Some(&location) = self.locations.get(name) {
            return Some(location);
        }
        let (array, index) = split_index(name)?;
        let first = *self.locations.get(array)?;
        let Slot { in_array, remaining, .. } = self.slots[first];
        (in_array && index < remaining).then_some(first + index as usize)
    }

    /// The `CONST` or `SAMP` registers of a uniform, if it has this type.
    pub(super) fn registers_of(&self, name: &str, ty: UniformType) -> Option<Range<usize>> {
        let first = self.slots[*self.locations.get(name)?];
        let (start, len) = (first.register as usize, first.remaining * registers_in(ty));
        (first.ty == ty).then_some(start..start + len as usize)
    }

    /// The first `CONST` or `SAMP` register of a uniform.
    pub fn register(&self, name: &str) -> Option<usize> {
        Some(self.slots[self.location(name)?].register as usize)
    }

    /// Fails if active samplers of different types read one texture unit.
    pub fn check_units(&self, values: &Values) -> Result {
        let mut types = [None; UNITS];
        let mut agrees = |(kind, unit): (&Option<SamplerKind>, u8)| {
            kind.is_none_or(|kind| *types[usize::from(unit)].get_or_insert(kind) == kind)
        };
        invalid_operation("samplers of different types read one texture unit")
            .unless(self.samplers.iter().zip(values.units).all(&mut agrees))
    }
}
