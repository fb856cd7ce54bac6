//! Smooth lines: rectangles whose fragment shader multiplies alpha by the pixel's coverage.

use glam::{DVec2, DVec4};
use tilepipe_pipe::ir::{
    Dst, File, Instruction, Interpolation, Opcode, Port, Semantic, Shader, Src, Swizzle, WriteMask,
};

/// A corner of a line's rectangle, which has half a pixel more on every side.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    /// Which end of the line it belongs to.
    pub end: usize,
    /// From that end, in pixels.
    pub step: DVec2,
    /// Its place from the rectangle's centre, along and across, and then half the rectangle's size.
    pub varying: DVec4,
}

/// Two counter-clockwise triangles, unless the line has no length.
pub(super) fn triangles([from, to]: [DVec2; 2], width: f64) -> Option<[Corner; 6]> {
    let along = (to - from).try_normalize()?;
    let reach = (DVec2::new(from.distance(to), width) + 1.0) / 2.0;
    let signs = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    Some(signs.map(|[forth, left]| Corner {
        end: usize::from(forth > 0.0),
        step: along * forth / 2.0 + along.perp() * left * reach.y,
        varying: DVec4::new(forth * reach.x, left * reach.y, reach.x, reach.y),
    }))
}

/// Makes a fragment shader apply the coverage, from a [`Corner::varying`] in `slot`.
///
/// ```text
/// MUL OUT[0], a, b   →   ADD_SAT c.xy, IN[n].zwzw, -|IN[n]|
///                        MUL c.w, c.x, c.y
///                        MUL t, a, b
///                        MOV OUT[0].xyz, t
///                        MUL OUT[0].w, t, c
/// ```
pub(super) fn apply_coverage(shader: &mut Shader, slot: u16) {
    const ALPHA: WriteMask = WriteMask::only(3);
    let place = Src::new(File::Input, shader.inputs.len() as u32);
    let port = Port { interpolation: Interpolation::Linear, ..Port::new(Semantic::Generic(slot)) };
    shader.inputs.push(port);
    let [coverage, color] = [0, 1].map(|index| Dst::new(File::Temp, shader.temps + index));
    shader.temps += 2;

    let emit = |opcode, dst: Dst, src: &[Src]| Instruction::new(opcode, Some(dst), src);
    let reach = place.swizzled(Swizzle([2, 3, 2, 3]));
    let margins = emit(Opcode::Add, coverage.masked(WriteMask::first(2)), &[reach, -place.abs()]);
    let factors = [0, 1].map(|axis| coverage.as_src().swizzled(Swizzle::splat(axis)));
    let mut code = vec![
        Instruction { saturate: true, ..margins },
        emit(Opcode::Mul, coverage.masked(ALPHA), &factors),
    ];
    for instruction in std::mem::take(&mut shader.instructions) {
        let is_alpha = |dst: &Dst| {
            dst.file == File::Output
                && dst.mask.contains(3)
                && matches!(shader.outputs[dst.index as usize].semantic, Semantic::Color(_))
        };
        let Some(output) = instruction.dst.filter(is_alpha) else {
            code.push(instruction);
            continue;
        };
        code.push(Instruction { dst: Some(color.masked(output.mask)), ..instruction });
        let rgb = output.mask & WriteMask::first(3);
        if rgb != WriteMask::NONE {
            code.push(emit(Opcode::Mov, output.masked(rgb), &[color.as_src()]));
        }
        code.push(emit(Opcode::Mul, output.masked(ALPHA), &[color.as_src(), coverage.as_src()]));
    }
    shader.instructions = code;
}
