//! The sizes, coordinates and shapes of points.

use tilepipe_ir::{Opcode, Port, Semantic};

use super::floats;
use crate::diagnostic::Result;
use crate::emit::{Emitter, Operand};
use crate::link::Uniforms;
use crate::link::ports::{Lowered, input, temporary};
use crate::{PointShape, Points};

pub fn size(vertex: &mut Lowered<'_>, uniforms: &mut Uniforms, points: Points) -> Result<()> {
    let size = match vertex.find("gl_PointSize") {
        _ if points.has_fixed_size => floats(vertex, uniforms, "tp_PointSize", 1)?,
        Some((_, written)) if points.shape != PointShape::Sprite => temporary(written, 1),
        _ => return Ok(()),
    };
    let emitter = &mut vertex.emitter;
    let size = match points.shape {
        PointShape::Sprite => size,
        PointShape::Aliased => {
            let raised = emitter.add(size, Operand::float(0.5));
            emitter.op(Opcode::Flr, &[raised])
        }
        // A disc touches the pixels whose centres lie up to half a pixel outside it.
        PointShape::Smooth => emitter.add(size, Operand::float(1.0)),
    };
    vertex.write_output(Port::new(Semantic::PointSize), 0, size);
    Ok(())
}

fn position_within(emitter: &mut Emitter) -> Operand {
    input(emitter, Port::new(Semantic::PointCoord), 0, 2)
}

/// Gives `gl_PointCoord` its origin, and replaces texture coordinates with it.
pub fn coordinates(fragment: &mut Lowered<'_>, points: Points) {
    let own = fragment.find("gl_PointCoord").filter(|_| points.has_lower_left_origin);
    let sets = fragment.find("gl_TexCoord").into_iter().flat_map(|(array, first)| {
        let replaced = |set: &u32| u32::from(points.replaced_coords) >> set & 1 != 0;
        (0..array.ty.extent().registers.min(8)).filter(replaced).map(move |set| first + set)
    });
    let targets: Vec<_> = own.map(|(_, temp)| temp).into_iter().chain(sets).collect();
    if targets.is_empty() {
        return;
    }
    fragment.before_main(|emitter| {
        let position = position_within(emitter);
        let (s, mut t) = (position.component(0), position.component(1));
        if points.has_lower_left_origin {
            t = emitter.add(Operand::float(1.0), -t);
        }
        let coordinate = emitter.gather(&[s, t, Operand::float(0.0), Operand::float(1.0)]);
        for target in targets {
            emitter.store_all(target, &[coordinate]);
        }
    });
}

/// Discards the fragments outside a smooth point, and returns the coverage of the others.
pub fn coverage(fragment: &mut Lowered<'_>) -> Operand {
    let result = fragment.emitter.temps(1);
    fragment.before_main(|emitter| {
        let position = position_within(emitter);
        let pixel = emitter.op(Opcode::Ddx, &[position.component(0)]);
        let offset = emitter.add(position, Operand::float(-0.5));
        let squared = emitter.dot(offset, offset);
        let distance = emitter.op(Opcode::Sqrt, &[squared]);
        let margin = emitter.add(Operand::float(0.5), -distance);
        emitter.flow(Opcode::KillIf, &[margin]);
        let pixels = emitter.op(Opcode::Div, &[margin, pixel]);
        let coverage = emitter.saturate(pixels);
        emitter.store_all(result, &[coverage]);
    });
    temporary(result, 1)
}
