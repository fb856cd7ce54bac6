//! The table of functions that sample a texture.

use smallvec::{SmallVec, smallvec};
use tilepipe_ir::{File, Opcode, Src, Stage};

use super::Offered::{self, Always, Desktop, In, With};
use super::samplers::{Addressing, VOLUMES};
use crate::Extension;
use crate::SamplerKind::{self, Cube, D1, D2, D3, Shadow1D, Shadow2D};
use crate::emit::{Emitter, Operand, Value};
use crate::preprocess::Dialect;
use crate::types::{Scalar, Type};

/// Where the level of detail comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Detail {
    /// From neighbouring fragments, plus an optional bias.
    Implicit,
    Lod,
    Gradients,
}
use Detail::{Gradients, Implicit, Lod};

/// A function whose name has `Proj` in it divides by its coordinate's last component.
#[derive(Debug)]
pub struct TextureFunction {
    pub name: &'static str,
    sampler: SamplerKind,
    detail: Detail,
    offered: Offered,
}

const EXPLICIT: Offered = With(Extension::ShaderTextureLod);

const fn row(
    name: &'static str,
    sampler: SamplerKind,
    detail: Detail,
    offered: Offered,
) -> TextureFunction {
    TextureFunction { name, sampler, detail, offered }
}

static TABLE: &[TextureFunction] = &[
    row("texture2D", D2, Implicit, Always),
    row("texture2DProj", D2, Implicit, Always),
    row("texture2DLod", D2, Lod, In(Stage::Vertex, &Always)),
    row("texture2DProjLod", D2, Lod, In(Stage::Vertex, &Always)),
    row("textureCube", Cube, Implicit, Always),
    row("textureCubeLod", Cube, Lod, In(Stage::Vertex, &Always)),
    row("texture3D", D3, Implicit, VOLUMES),
    row("texture3DProj", D3, Implicit, VOLUMES),
    row("texture3DLod", D3, Lod, In(Stage::Vertex, &VOLUMES)),
    row("texture3DProjLod", D3, Lod, In(Stage::Vertex, &VOLUMES)),
    row("texture2DLodEXT", D2, Lod, In(Stage::Fragment, &EXPLICIT)),
    row("texture2DProjLodEXT", D2, Lod, In(Stage::Fragment, &EXPLICIT)),
    row("textureCubeLodEXT", Cube, Lod, In(Stage::Fragment, &EXPLICIT)),
    row("texture2DGradEXT", D2, Gradients, EXPLICIT),
    row("texture2DProjGradEXT", D2, Gradients, EXPLICIT),
    row("textureCubeGradEXT", Cube, Gradients, EXPLICIT),
    row("texture1D", D1, Implicit, Desktop),
    row("texture1DProj", D1, Implicit, Desktop),
    row("texture1DLod", D1, Lod, In(Stage::Vertex, &Desktop)),
    row("texture1DProjLod", D1, Lod, In(Stage::Vertex, &Desktop)),
    row("shadow1D", Shadow1D, Implicit, Desktop),
    row("shadow1DProj", Shadow1D, Implicit, Desktop),
    row("shadow1DLod", Shadow1D, Lod, In(Stage::Vertex, &Desktop)),
    row("shadow1DProjLod", Shadow1D, Lod, In(Stage::Vertex, &Desktop)),
    row("shadow2D", Shadow2D, Implicit, Desktop),
    row("shadow2DProj", Shadow2D, Implicit, Desktop),
    row("shadow2DLod", Shadow2D, Lod, In(Stage::Vertex, &Desktop)),
    row("shadow2DProjLod", Shadow2D, Lod, In(Stage::Vertex, &Desktop)),
];

/// A texture instruction that lacks only its sampler.
pub struct Sampling {
    opcode: Opcode,
    sources: Value,
}

impl Sampling {
    /// Samples `SAMP[sampler]` into `TEMP[result]`.
    pub fn emit(&self, emitter: &mut Emitter, sampler: u32, result: u32) {
        let mut sources = self.sources.clone();
        sources.push(Operand::register(Src::new(File::Sampler, sampler), Scalar::Float, 4));
        emitter.emit(self.opcode, Some(tilepipe_ir::Dst::new(File::Temp, result)), &sources);
    }
}

impl TextureFunction {
    pub fn find(name: &str, stage: Stage, dialect: &Dialect) -> Option<&'static Self> {
        TABLE.iter().find(|row| row.name == name && row.offered.to(stage, dialect))
    }

    fn projects(&self) -> bool {
        self.name.contains("Proj")
    }

    /// The type of the result's components.
    pub fn texel(&self) -> Scalar {
        self.sampler.texel()
    }

    /// Each overload: its result, then its parameters.
    pub fn overloads(&self, stage: Stage) -> Vec<SmallVec<[Type; 4]>> {
        let vector = |width| Type::vector(Scalar::Float, width);
        let dimensions = self.sampler.row().coordinates;
        let widths: &[u8] = if self.projects() { &[dimensions + 1, 4] } else { &[dimensions] };
        let tails: &[&[u8]] = match (self.detail, stage) {
            (Implicit, Stage::Vertex) => &[&[]],
            (Implicit, Stage::Fragment) => &[&[], &[1]],
            (Lod, _) => &[&[1]],
            (Gradients, _) => &[&[dimensions, dimensions]],
        };
        let overload = |width, tail: &[u8]| {
            let head = [Type::vector(self.texel(), 4), Type::Sampler(self.sampler), vector(width)];
            head.into_iter().chain(tail.iter().copied().map(vector)).collect()
        };
        widths.iter().flat_map(|&w| tails.iter().map(move |tail| overload(w, tail))).collect()
    }

    /// Computes the instruction's sources from the arguments that follow the sampler.
    pub fn prepare(&self, e: &mut Emitter, coordinate: Operand, extra: &[Operand]) -> Sampling {
        let mut position = coordinate.first(self.sampler.row().coordinates);
        let mut divisor = self.projects().then(|| coordinate.component(coordinate.width - 1));
        // Only `TXP` divides, and it has no room for anything else.
        if let Some(divisor) = divisor.take_if(|_| !extra.is_empty()) {
            let reciprocal = e.op(Opcode::Rcp, &[divisor]);
            position = e.mul(position, reciprocal);
        }
        let position = match self.sampler.row().addressing {
            Addressing::Direct => position,
            Addressing::FirstRow => {
                e.gather(&[position.first(1), Operand::float(0.0), position.component(2)])
            }
        };
        let (opcode, w) = match (self.detail, divisor, extra) {
            (Gradients, ..) => {
                return Sampling {
                    opcode: Opcode::Txd,
                    sources: smallvec![position, extra[0], extra[1]],
                };
            }
            (_, None, []) => return Sampling { opcode: Opcode::Tex, sources: smallvec![position] },
            (_, Some(divisor), _) => (Opcode::Txp, divisor),
            (Implicit, None, _) => (Opcode::Txb, extra[0]),
            (Lod, None, _) => (Opcode::Txl, extra[0]),
        };
        Sampling { opcode, sources: smallvec![e.gather(&[position.first(3), w])] }
    }
}
