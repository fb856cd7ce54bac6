//! What happens to a fragment before `main`: the polygon stipple, pixel rectangles and bitmaps.

use tilepipe_ir::{Array, Dst, File, Indirect, Opcode, Port, Semantic, Src, WriteMask};

use super::floats;
use crate::diagnostic::Result;
use crate::emit::{Emitter, Operand};
use crate::link::Uniforms;
use crate::link::ports::{Lowered, input, temporary};
use crate::types::{Scalar, Type};
use crate::{Rectangle, SamplerKind};

const STIPPLE_SIDE: u32 = 32;

pub fn discard_unless(emitter: &mut Emitter, condition: Operand) {
    let sign = emitter.select(condition, Operand::float(0.0), Operand::float(-1.0));
    emitter.flow(Opcode::KillIf, &[sign]);
}

fn window_position(emitter: &mut Emitter) -> Operand {
    input(emitter, Port::new(Semantic::Position), 0, 2)
}

pub fn stipple(fragment: &mut Lowered<'_>, uniforms: &mut Uniforms) -> Result<()> {
    let ty = Type::INT.array(Some(STIPPLE_SIDE));
    let first = uniforms.hidden("tp_Stipple", ty, fragment.sources)?.registers;
    fragment.emitter.builder.shader.constant_arrays.push(Array { first, len: STIPPLE_SIDE });
    fragment.before_main(|emitter| {
        let position = window_position(emitter);
        let pixel = emitter.op(Opcode::F2i, &[position]);
        let within = emitter.op(Opcode::And, &[pixel, Operand::int(STIPPLE_SIDE - 1)]);
        let address = emitter.builder.address().masked(WriteMask::X);
        emitter.emit(Opcode::Uarl, Some(address), &[within.component(1)]);
        let indirect = Some(Indirect { register: address.index as u16, component: 0 });
        let row =
            Operand::register(Src { indirect, ..Src::new(File::Const, first) }, Scalar::Int, 1);
        let shifted = emitter.op(Opcode::Shl, &[row, within.component(0)]);
        let is_set = emitter.op(Opcode::Islt, &[shifted, Operand::int(0)]);
        discard_unless(emitter, is_set);
    });
    Ok(())
}

pub fn read_rectangle(
    fragment: &mut Lowered<'_>,
    uniforms: &mut Uniforms,
    rectangle: Rectangle,
) -> Result<()> {
    let mapping = floats(fragment, uniforms, "tp_RectangleMapping", 4)?;
    let ty = Type::Sampler(SamplerKind::D2);
    let sampler = uniforms.hidden("tp_Rectangle", ty, fragment.sources)?.samplers;
    let (texel, color) = (fragment.emitter.temps(1), fragment.find("gl_Color"));
    fragment.before_main(|emitter| {
        let position = window_position(emitter);
        let coordinate = emitter.mad(position, mapping.slice(0, 2), mapping.slice(2, 2));
        let sources = [emitter.src(coordinate), Src::new(File::Sampler, sampler)];
        emitter.builder.emit(Opcode::Tex, Dst::new(File::Temp, texel), &sources);
        match (rectangle, color) {
            (Rectangle::Color, Some((_, color))) => {
                emitter.store_all(color, &[temporary(texel, 4)]);
            }
            (Rectangle::Bitmap, _) => {
                let is_set = emitter.op(Opcode::Fsne, &[temporary(texel, 1), Operand::float(0.0)]);
                discard_unless(emitter, is_set);
            }
            (Rectangle::Color, None) | (Rectangle::Depth, _) => {}
        }
    });
    if rectangle == Rectangle::Depth && !fragment.sources.writes("gl_FragDepth") {
        fragment.write_output(Port::new(Semantic::Position), 2, temporary(texel, 1));
    }
    Ok(())
}
