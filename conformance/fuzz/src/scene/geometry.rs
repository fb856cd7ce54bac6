//! Vertices, and the draws that take them.

use std::array;

use tilepipe_capture::{Bytes, Call, DrawCall, IndexSource};
use tilepipe_pipe::ComponentType::*;
use tilepipe_pipe::{Attribute, Binding, BufferId, IndexType, Topology, VertexFormat};

use super::Scene;
use crate::dice::Dice;
use crate::program::ATTRIBUTES;

/// One value for each attribute.
pub type Vertex = [[f32; 4]; ATTRIBUTES.len()];

const FLOATS: VertexFormat = VertexFormat::floats(4);

/// About how many pixels a primitive may reach across, which keeps large targets cheap.
const REACH: f32 = 9.0;

/// A triangle strip that fills the target.
pub fn quad(seed: u64) -> [Vertex; 4] {
    let mut dice = Dice::new(seed, "quad");
    [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
        .map(|[x, y]| vertex(&mut dice, [x, y, 0.0, 1.0], false))
}

pub fn draw_quad(seed: u64, calls: &mut Vec<Call>) {
    calls.extend((0..ATTRIBUTES.len() as u8).map(|location| bind(location, None, FLOATS, 0)));
    let user_vertices = bytes(&quad(seed));
    calls.push(Call::Draw(DrawCall { user_vertices, ..DrawCall::new(Topology::TriangleStrip, 4) }));
}

impl Scene {
    /// Binds the attributes, and gives the draw that takes them.
    pub(super) fn random_geometry(
        &mut self,
        dice: &mut Dice,
        size: [u32; 2],
        special: bool,
    ) -> DrawCall {
        use Topology::*;
        let is_es3 = self.plan.is_es3();
        let rare = dice.pick(&[Points, Points, Lines, LineStrip, LineLoop]);
        let topology =
            dice.pick(&[Triangles, Triangles, TriangleStrip, TriangleStrip, TriangleFan, rare]);
        let count = dice.pick(&[3, 3, 4, 4, 6]);
        let mut user_vertices = bytes(&random_vertices(dice, count, size, special));
        let buffer =
            dice.one_in(2).then(|| self.create_buffer(&std::mem::take(&mut user_vertices)));
        self.calls.push(bind(0, buffer, FLOATS, 0));
        for location in 1..ATTRIBUTES.len() as u8 + u8::from(is_es3) {
            let divisor = if is_es3 { dice.pick(&[0, 0, 0, 1, 2]) } else { 0 };
            let is_integer = usize::from(location) == ATTRIBUTES.len();
            self.calls.push(match dice.between(0..=9) {
                0 => {
                    let value = array::from_fn(|_| dice.number(2.0, special).to_bits());
                    Call::Bind(Binding::Attribute(location, Attribute::Constant(value)))
                }
                _ if is_integer => bind(location, buffer, integer_format(dice), divisor),
                1 => bind(location, buffer, random_format(dice), divisor),
                2 if is_es3 => bind(location, buffer, word_format(dice), divisor),
                _ => bind(location, buffer, FLOATS, divisor),
            });
        }
        let mut draw = DrawCall { user_vertices, ..DrawCall::new(topology, count) };
        if is_es3 && dice.one_in(3) {
            draw.instances = dice.pick(&[2, 2, 2, 3, 3, 5, 0]);
        }
        if dice.one_in(if is_es3 { 3 } else { 5 }) {
            self.add_indices(dice, &mut draw);
        }
        draw
    }

    /// An index may be one past the last vertex.
    fn add_indices(&mut self, dice: &mut Dice, draw: &mut DrawCall) {
        let (vertices, first) = (draw.count, dice.between(0..=draw.count));
        draw.restart = self.plan.is_es3() && !dice.one_in(3);
        draw.count += if draw.restart { dice.between(0..=5) } else { 0 };
        let ty = dice.pick(&[IndexType::U8, IndexType::U16, IndexType::U32]);
        let index =
            |at| if draw.restart && dice.one_in(5) { u32::MAX } else { at % (vertices + 1) };
        let indices = (first..first + draw.count).map(index);
        let data: Bytes =
            indices.flat_map(|at| at.to_le_bytes().into_iter().take(ty as usize)).collect();
        draw.indices = match dice.one_in(2) {
            true => IndexSource::Buffer(ty, self.create_buffer(&data), 0),
            false => IndexSource::User(ty, data),
        };
    }
}

fn vertex(dice: &mut Dice, position: [f32; 4], special: bool) -> Vertex {
    let mut values: Vertex = array::from_fn(|_| array::from_fn(|_| dice.number(2.0, special)));
    values[0] = position;
    values
}

/// They go round a centre, so that their triangles are not slivers. Some need clipping.
fn random_vertices(dice: &mut Dice, count: u32, size: [u32; 2], special: bool) -> Vec<Vertex> {
    let reach = size.map(|side| (REACH / side as f32).min(1.6));
    let centre = reach.map(|reach| dice.within((1.0 - reach).max(0.3)));
    let (start, turn) = (dice.within(3.0), dice.pick(&[2.0, -2.0]));
    let (flat, broken) = (dice.one_in(3), special && dice.one_in(6));
    let place = |number: u32| {
        let (sine, cosine) = (start + turn * number as f32 + dice.within(0.4)).sin_cos();
        let w = if flat { 1.0 } else { 1.0 + dice.within(0.6) };
        let place =
            [centre[0] + reach[0] * cosine, centre[1] + reach[1] * sine, dice.within(1.1), 1.0];
        let position =
            place.map(|c| if broken && dice.one_in(3) { dice.number(2.0, true) } else { c * w });
        vertex(dice, position, special)
    };
    (0..count).map(place).collect()
}

fn random_format(dice: &mut Dice) -> VertexFormat {
    let component = dice.pick(&[I8, U8, I16, U16, Fixed, F16, F32]);
    let count = dice.between(1..=4) as u8;
    VertexFormat { component, count, normalized: dice.one_in(2), integer: false }
}

/// One of those that OpenGL ES 3.0 adds for floats.
fn word_format(dice: &mut Dice) -> VertexFormat {
    let component = dice.pick(&[I32, U32, PackedI10, PackedU10]);
    let count = if matches!(component, I32 | U32) { dice.between(1..=4) as u8 } else { 4 };
    VertexFormat { component, count, normalized: !dice.one_in(3), integer: false }
}

fn integer_format(dice: &mut Dice) -> VertexFormat {
    let component = dice.pick(&[I8, U8, I16, U16, I32, U32]);
    VertexFormat { component, count: dice.between(1..=4) as u8, normalized: false, integer: true }
}

fn bytes(vertices: &[Vertex]) -> Bytes {
    bytemuck::cast_slice(vertices).into()
}

/// The integer attribute has no bytes of its own, and takes those of the position.
fn bind(location: u8, buffer: Option<BufferId>, format: VertexFormat, divisor: u32) -> Call {
    let stride = size_of::<Vertex>() as u32;
    let offset = 16 * u32::from(location) % stride;
    let array = Attribute::Array { buffer, offset, stride, format, divisor };
    Call::Bind(Binding::Attribute(location, array))
}
