//! All that a variant's code depends on. State that cannot change its result is left out, so that
//! it makes no new variant.

use tilepipe_glsl::{AlphaTest, DesktopState, LogicOp, PointShape, Points, Rectangle, Stage, Unit};
use tilepipe_pipe::{ChannelType, CompareFunc, Format, ProgramId};

use crate::{
    Context,
    fixed::{DrawTraits, FragmentKey, Varyings, VertexKey},
    framebuffer::Sampling,
    gl,
    pixel::PixelRole,
    vertex_array::TEXTURE_COORDS,
};

/// The truth table of `GL_COPY`.
const COPY: u8 = 0b0011;

/// A program's shaders, and what they have to do with the fixed functions.
pub(in crate::program) struct Stages {
    pub units: Vec<Unit>,
    has_vertex: bool,
    has_fragment: bool,
    /// What the fragment stage names.
    reads: Varyings,
    names_point_coord: bool,
    names_point_size: bool,
    names_frag_color: bool,
}

impl Stages {
    pub fn new(units: Vec<Unit>) -> Self {
        let of = |stage| units.iter().filter(move |unit| unit.stage() == stage);
        let names = |stage, name| of(stage).any(|unit| unit.uses(name));
        let mut reads = Varyings::empty();
        for varying in of(Stage::Fragment).flat_map(Unit::varyings) {
            let sets = (varying.array_len.unwrap_or(0) as usize).min(TEXTURE_COORDS);
            reads |= match varying.name.as_str() {
                "gl_Color" => Varyings::COLOR,
                "gl_SecondaryColor" => Varyings::SECONDARY_COLOR,
                "gl_FogFragCoord" => Varyings::FOG,
                "gl_TexCoord" => (0..sets).map(Varyings::texture_coord).collect(),
                _ => Varyings::empty(),
            };
        }
        Self {
            has_vertex: of(Stage::Vertex).next().is_some(),
            has_fragment: of(Stage::Fragment).next().is_some(),
            reads,
            names_point_coord: names(Stage::Fragment, "gl_PointCoord"),
            names_point_size: names(Stage::Vertex, "gl_PointSize"),
            names_frag_color: names(Stage::Fragment, "gl_FragColor"),
            units,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum VertexStage {
    Application,
    Fixed(VertexKey),
    /// Passes these on as they are, with a position in clip space.
    PassThrough(Varyings),
}

impl VertexStage {
    /// The GLSL, unless it is the application's.
    pub fn source(self) -> Option<String> {
        let wanted = match self {
            Self::Application => return None,
            Self::Fixed(key) => return Some(key.source()),
            Self::PassThrough(wanted) => wanted,
        };
        let mut lines = vec!["gl_Position = gl_Vertex;".to_owned()];
        let plain = [
            (Varyings::COLOR, "gl_FrontColor = gl_Color;"),
            (Varyings::SECONDARY_COLOR, "gl_FrontSecondaryColor = gl_SecondaryColor;"),
            (Varyings::FOG, "gl_FogFragCoord = gl_FogCoord;"),
        ];
        lines.extend(plain.iter().filter(|it| wanted.contains(it.0)).map(|it| it.1.to_owned()));
        let sets = (0..TEXTURE_COORDS).filter(|&set| wanted.contains(Varyings::texture_coord(set)));
        lines.extend(sets.map(|set| format!("gl_TexCoord[{set}] = gl_MultiTexCoord{set};")));
        let remark = "// The corners of a pixel rectangle, with the raster position's attributes.";
        Some(format!("#version 120\n{remark}\nvoid main() {{\n    {}\n}}\n", lines.join("\n    ")))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub program: Option<ProgramId>,
    pub vertex: VertexStage,
    /// `None` for the application's.
    pub fragment: Option<FragmentKey>,
    pub state: DesktopState,
}

impl Key {
    /// Whether the application's program serves as it is.
    pub fn adds_nothing(&self) -> bool {
        self.vertex == VertexStage::Application
            && self.fragment.is_none()
            && self.state == DesktopState::default()
    }
}

fn alpha_test(func: CompareFunc) -> Option<AlphaTest> {
    Some(match func {
        CompareFunc::Never => AlphaTest::Never,
        CompareFunc::Less => AlphaTest::Less,
        CompareFunc::Equal => AlphaTest::Equal,
        CompareFunc::LessEqual => AlphaTest::LessEqual,
        CompareFunc::Greater => AlphaTest::Greater,
        CompareFunc::NotEqual => AlphaTest::NotEqual,
        CompareFunc::GreaterEqual => AlphaTest::GreaterEqual,
        CompareFunc::Always => return None,
    })
}

/// The bits that a logic operation works on. It has no effect on floats.
fn channel_bits(format: Format) -> Option<[u8; 4]> {
    let is_fixed_point = format.info().channel_type == ChannelType::Unorm;
    is_fixed_point.then(|| format.color_bits().map(|bits| if bits == 0 { 8 } else { bits as u8 }))
}

impl Context {
    fn own_stages(&self) -> [Option<&Stages>; 2] {
        let stages = self.application_program().map(|program| &program.stages);
        [stages.filter(|it| it.has_vertex), stages.filter(|it| it.has_fragment)]
    }

    pub(crate) fn has_own_vertex_stage(&self) -> bool {
        self.own_stages()[0].is_some()
    }

    pub(super) fn draw_key(&self, corners: u32, mut traits: DrawTraits) -> Key {
        let (role, [mut own_vertex, own_fragment]) = (self.pixel_role(), self.own_stages());
        if role.is_some() {
            (own_vertex, traits.projective) = (None, u8::MAX);
        }
        let has_other_vertex = own_vertex.is_some() || role.is_some();
        let fragment = own_fragment.is_none().then(|| self.fragment_key(traits, has_other_vertex));
        let reads = fragment.map(|key| key.reads()).or(own_fragment.map(|stages| stages.reads));
        let reads = reads.unwrap_or(Varyings::empty());

        let (fixed, mut state) = (&self.fixed, DesktopState::default());
        state.alpha_test = fixed.alpha_test().and_then(alpha_test);
        state.logic_op = self.logic_op_key();
        // Coverage is taken from the alpha that is written, and matters more.
        state.alpha_to_one = self.state.alpha_to_one()
            && self.draws_samples()
            && !self.state.pipe_rasterizer(&self.device.caps).alpha_to_coverage;
        let further_targets = self.draw_buffer_count().saturating_sub(1) as u8;
        if own_fragment.is_none_or(|stages| stages.names_frag_color) {
            state.further_targets = further_targets;
        } else if further_targets > 0
            && self.framebuffers.saved_draw_buffers()[1..].iter().all(|&it| it == gl::NONE)
        {
            (state.further_targets, state.repeats_first_data) = (further_targets, true);
        }
        state.rectangle = role.map(|role| match role {
            PixelRole::Color => Rectangle::Color,
            PixelRole::Bitmap => Rectangle::Bitmap,
            PixelRole::Depth => Rectangle::Depth,
        });
        let vertex = match (role, own_vertex) {
            (Some(_), _) => VertexStage::PassThrough(reads),
            (None, Some(_)) => VertexStage::Application,
            (None, None) => VertexStage::Fixed(self.vertex_key(traits, reads)),
        };
        if role.is_none() {
            let reads_colors = reads.intersects(Varyings::COLOR | Varyings::SECONDARY_COLOR);
            state.clip_planes = fixed.clip_planes();
            state.flat_colors = reads_colors && corners > 1 && fixed.is_flat();
            state.two_sided =
                reads_colors && corners == 3 && fixed.is_two_sided(own_vertex.is_some());
            state.polygon_stipple = corners == 3 && self.enabled_polygon_stipple().is_some();
            if traits.is_points {
                state.points = self.points_key(reads);
            }
        }
        Key { program: self.application_program().map(|it| it.id), vertex, fragment, state }
    }

    /// The vertex stage alone, with all its outputs.
    pub(super) fn host_key(&self) -> Key {
        let traits = DrawTraits { is_points: false, projective: u8::MAX };
        let (program, vertex) = match self.own_stages() {
            [Some(_), _] => (self.application_program().map(|it| it.id), VertexStage::Application),
            [None, _] => (None, VertexStage::Fixed(self.vertex_key(traits, Varyings::all()))),
        };
        let mut state = DesktopState::default();
        state.two_sided = self.fixed.is_two_sided(program.is_some());
        Key { program, vertex, fragment: None, state }
    }

    fn points_key(&self, reads: Varyings) -> Points {
        let (points, [own_vertex, own_fragment]) = (&self.fixed.points, self.own_stages());
        let is_read = |set: &usize| reads.contains(Varyings::texture_coord(*set));
        let read_sets: u8 = (0..TEXTURE_COORDS).filter(is_read).map(|set| 1 << set).sum();
        let replaced_coords = self.fixed.sprite_units() & read_sets;
        let has_coords =
            replaced_coords != 0 || own_fragment.is_some_and(|it| it.names_point_coord);
        Points {
            has_fixed_size: own_vertex
                .is_some_and(|it| !(it.names_point_size && points.is_sized_by_shader)),
            shape: match (points.is_sprite, points.is_smooth) {
                (true, _) => PointShape::Sprite,
                // Samples give a point its exact size.
                (false, false) if self.state.multisamples() && self.draws_samples() => {
                    PointShape::Sprite
                }
                (false, true) => PointShape::Smooth,
                (false, false) => PointShape::Aliased,
            },
            replaced_coords,
            has_lower_left_origin: has_coords && points.has_lower_left_origin,
        }
    }

    fn draws_samples(&self) -> bool {
        self.draw_target().is_ok_and(|target| target.sampling != Sampling::Single)
    }

    fn logic_op_key(&self) -> Option<LogicOp> {
        let truth_table = self.fixed.logic_op().filter(|&table| table != COPY)?;
        let target = self.draw_target().ok()?;
        let drawn = target.drawn(self.framebuffers.draw_buffers());
        Some(LogicOp { truth_table, channel_bits: drawn.map(|it| channel_bits(it?.format())) })
    }
}
