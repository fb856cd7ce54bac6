//! A compiled program, and how its kernels' rows connect to the fixed-function stages.

use tilepipe_clif::{Input, Kernel, Layout};
use tilepipe_pipe::ir::{self, Interpolation, Semantic, ValidShader, Vec4};
use tilepipe_pipe::{Error, MAX_COLOR_TARGETS, ProgramId};

/// An attribute that the vertex shader reads.
pub struct AttributeRows {
    /// `None` for an input that is no attribute, and reads as zeros.
    pub location: Option<usize>,
    /// Components that are not read go to the spare row.
    pub rows: [usize; 4],
}

/// A fragment input that is not a varying with perspective.
#[derive(Clone, Copy)]
pub enum Special {
    /// The pixel's centre along this axis.
    Center(usize),
    Depth,
    InverseW,
    Face,
    PointCoord(usize),
    Constant(f32),
    /// The last vertex's varying at this index.
    Flat(usize),
    /// The varying at this index, without perspective.
    Linear(usize),
    Framebuffer {
        target: usize,
        channel: usize,
    },
}

/// One stage's kernel. Its rows are followed by a row of zeros and a spare one.
pub struct Stage {
    pub kind: ir::Stage,
    pub kernel: Kernel,
    /// The `SAMP` registers that it reads, one bit each.
    pub samplers: u32,
}

impl Stage {
    fn compile(shader: &ValidShader, options: &tilepipe_clif::Options) -> Result<Self, Error> {
        let kernel = Kernel::compile(shader, options).map_err(|e| Error::Compile(e.to_string()))?;
        Ok(Self { kind: shader.stage, kernel, samplers: shader.samplers_used() })
    }

    pub fn layout(&self) -> &Layout {
        self.kernel.layout()
    }

    pub fn zero_row(&self) -> usize {
        self.layout().rows
    }

    pub fn spare_row(&self) -> usize {
        self.layout().rows + 1
    }

    /// The rows from one batch of a span to the next.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.layout().rows + 2
    }

    fn output_rows(&self, shader: &ValidShader, semantic: Semantic) -> Option<[usize; 4]> {
        let rows = self.layout().outputs[shader.output(semantic)?];
        Some(rows.map(|row| row.unwrap_or(self.zero_row())))
    }
}

pub struct CompiledProgram {
    pub id: ProgramId,
    /// How many `CONST` registers the kernels may read.
    pub constants: usize,
    /// How many bytes of each uniform buffer they may read.
    pub uniform_buffer_sizes: Vec<usize>,

    pub vertex: Stage,
    pub attributes: Vec<AttributeRows>,
    pub vertex_id: Option<usize>,
    pub instance_id: Option<usize>,
    /// The rows of the position, then of the point size.
    pub position: [usize; 5],
    /// The vertex kernel's row for each varying, in blocks of four padded with zeros.
    pub varying_sources: Vec<[usize; 4]>,
    /// The rows of each generic output, with its index.
    generics: Vec<(u16, [usize; 4])>,

    pub fragment: Stage,
    /// The fragment kernel's row for each varying that has perspective; these come first.
    pub varying_rows: Vec<usize>,
    /// Those of the varyings with perspective that are taken at the centroid.
    pub centroids: Vec<usize>,
    pub specials: Vec<(usize, Special)>,
    /// The varying that holds each vertex's `w`, if interpolation without perspective needs it.
    pub vertex_w: usize,
    pub colors: [Option<[usize; 4]>; MAX_COLOR_TARGETS],
    pub depth: Option<usize>,
}

impl CompiledProgram {
    pub fn compile(
        id: ProgramId,
        source: &tilepipe_pipe::Program,
        options: &tilepipe_clif::Options,
    ) -> Result<Self, Error> {
        let vertex = Stage::compile(&source.vertex, options)?;
        let fragment = Stage::compile(&source.fragment, options)?;
        let vertex_rows = |semantic| {
            vertex.output_rows(&source.vertex, semantic).unwrap_or([vertex.zero_row(); 4])
        };
        let [x, y, z, w] = vertex_rows(Semantic::Position);

        let (mut sources, mut varying_rows, mut specials) = (Vec::new(), Vec::new(), Vec::new());
        let (mut others, mut centroids) = (Vec::new(), Vec::new());
        for (row, &input) in fragment.layout().inputs.iter().enumerate() {
            match classify(&source.fragment, input) {
                Ok(special) => specials.push((row, special)),
                Err((
                    semantic,
                    component,
                    place @ (Interpolation::Perspective | Interpolation::Centroid),
                )) => {
                    centroids.extend((place == Interpolation::Centroid).then_some(sources.len()));
                    sources.push(vertex_rows(semantic)[component]);
                    varying_rows.push(row);
                }
                Err((semantic, component, interpolation)) => {
                    others.push((row, vertex_rows(semantic)[component], interpolation));
                }
            }
        }
        let vertex_w = sources.len();
        sources.extend((!others.is_empty()).then_some(w));
        for (row, source, interpolation) in others {
            let is_flat = interpolation == Interpolation::Constant;
            let special = if is_flat { Special::Flat } else { Special::Linear };
            specials.push((row, special(sources.len())));
            sources.push(source);
        }
        sources.resize(sources.len().next_multiple_of(4), vertex.zero_row());

        let fragment_rows = |semantic| fragment.output_rows(&source.fragment, semantic);
        let vertex_input =
            |wanted| vertex.layout().inputs.iter().position(|&input| input == wanted);
        let generic = |port: &ir::Port| match port.semantic {
            Semantic::Generic(index) => Some((index, vertex_rows(port.semantic))),
            _ => None,
        };
        Ok(Self {
            id,
            uniform_buffer_sizes: uniform_buffer_sizes([&source.vertex, &source.fragment]),
            generics: source.vertex.outputs.iter().filter_map(generic).collect(),
            centroids,
            constants: source.vertex.constants.max(source.fragment.constants) as usize,
            attributes: attributes(&source.vertex, &vertex),
            vertex_id: vertex_input(Input::VertexId),
            instance_id: vertex_input(Input::InstanceId),
            position: [x, y, z, w, vertex_rows(Semantic::PointSize)[0]],
            varying_sources: sources.as_chunks().0.to_vec(),
            varying_rows,
            specials,
            vertex_w,
            colors: std::array::from_fn(|target| fragment_rows(Semantic::Color(target as u16))),
            depth: fragment_rows(Semantic::Position).map(|rows| rows[2]),
            vertex,
            fragment,
        })
    }

    /// The vertex kernel's rows for the first so many generic outputs.
    pub fn generic_rows(&self, count: usize) -> Vec<[usize; 4]> {
        let mut all = vec![[self.vertex.zero_row(); 4]; count];
        for &(index, rows) in self.generics.iter().filter(|own| usize::from(own.0) < count) {
            all[usize::from(index)] = rows;
        }
        all
    }

    /// The `SAMP` registers that either stage reads, one bit each.
    pub fn samplers(&self) -> u32 {
        self.vertex.samplers | self.fragment.samplers
    }

    /// The `SAMP` registers that the geometry phase may read. It runs both preambles.
    pub fn geometry_samplers(&self) -> u32 {
        let has_preamble = self.fragment.layout().derived > 0;
        self.vertex.samplers | if has_preamble { self.fragment.samplers } else { 0 }
    }

    pub fn fetches_framebuffer(&self) -> bool {
        self.specials.iter().any(|(_, special)| matches!(special, Special::Framebuffer { .. }))
    }
}

fn uniform_buffer_sizes(shaders: [&ValidShader; 2]) -> Vec<usize> {
    let [vertex, fragment] = shaders.map(|shader| &shader.uniform_buffers[..]);
    let size = |slot: usize| {
        let registers = vertex.get(slot).max(fragment.get(slot));
        registers.map_or(0, |&registers| registers as usize * size_of::<Vec4>())
    };
    (0..vertex.len().max(fragment.len())).map(size).collect()
}

fn attributes(shader: &ValidShader, stage: &Stage) -> Vec<AttributeRows> {
    let row_of = |register: usize, component: usize| {
        let wanted = Input::Register { register: register as u32, component: component as u8 };
        stage.layout().inputs.binary_search(&wanted).unwrap_or(stage.spare_row())
    };
    let attribute = |(register, port): (usize, &tilepipe_pipe::ir::Port)| AttributeRows {
        location: match port.semantic {
            Semantic::Generic(location) => Some(location.into()),
            _ => None,
        },
        rows: std::array::from_fn(|component| row_of(register, component)),
    };
    let all = shader.inputs.iter().enumerate().map(attribute);
    all.filter(|attribute| attribute.rows != [stage.spare_row(); 4]).collect()
}

/// What a fragment input is: special, or else a component of a varying.
fn classify(
    shader: &ValidShader,
    input: Input,
) -> Result<Special, (Semantic, usize, Interpolation)> {
    let (port, component) = match input {
        Input::Register { register, component } => (shader.inputs[register as usize], component),
        Input::Framebuffer { register, component } => {
            (shader.outputs[register as usize], component)
        }
        Input::VertexId | Input::InstanceId => return Ok(Special::Constant(0.0)),
    };
    Ok(match (port.semantic, usize::from(component)) {
        (Semantic::Color(target), channel) if matches!(input, Input::Framebuffer { .. }) => {
            Special::Framebuffer { target: target.into(), channel }
        }
        (Semantic::Position, 2) => Special::Depth,
        (Semantic::Position, 3) => Special::InverseW,
        (Semantic::Position, axis) => Special::Center(axis),
        (Semantic::Face, 0) => Special::Face,
        (Semantic::PointCoord, axis @ (0 | 1)) => Special::PointCoord(axis),
        (Semantic::Face | Semantic::PointCoord, 3) => Special::Constant(1.0),
        (Semantic::Face | Semantic::PointCoord, _) => Special::Constant(0.0),
        (semantic, component) => return Err((semantic, component, port.interpolation)),
    })
}
