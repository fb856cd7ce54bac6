//! A fragment shader's own outputs, and its pixel local storage.

use tilepipe_ir::{Dst, File, Port, Semantic, Src};

use super::ports::{Lowered, fetch};
use crate::FragmentOutput;
use crate::diagnostic::{Result, bail};
use crate::emit::{Operand, Value};
use crate::tree::{Direction, Storage, Variable};
use crate::types::{MemberLayout, Numeric, Scalar, Type};

/// The hidden target that holds pixel local storage, a word for each member.
const PIXEL_LOCAL: Port = Port { raw: true, ..Port::new(Semantic::Color(1)) };

/// Connects the outputs that the code reaches, and describes all that are declared.
pub fn connect(fragment: &mut Lowered<'_>) -> Result<Vec<FragmentOutput>> {
    let mut outputs = Vec::new();
    for variable in &fragment.sources.globals.variables {
        let (Storage::Output(direction), Some(ty)) =
            (variable.storage, variable.ty.element().numeric())
        else {
            continue;
        };
        let output = FragmentOutput {
            name: variable.name.clone(),
            ty,
            array_len: if let Type::Array(_, len) = variable.ty { len } else { None },
            location: variable.location.unwrap_or(0),
        };
        if has_pixel_local_storage(fragment) && output.location + output.array_len.unwrap_or(1) > 1
        {
            bail!(link, "with pixel local storage, `{}` can have only location 0", output.name);
        }
        if let Some((_, first)) = fragment.find(&variable.name) {
            for element in 0..output.array_len.unwrap_or(1) {
                let port = Port {
                    invariant: variable.invariant,
                    raw: ty.scalar != Scalar::Float,
                    ..Port::new(Semantic::Color((output.location + element) as u16))
                };
                if direction == Direction::InOut {
                    fragment.before_main(|emitter| fetch(emitter, port, first + element));
                }
                write_color(fragment, port, first + element, ty, direction);
            }
        }
        outputs.push(output);
    }
    connect_pixel_local_storage(fragment);
    Ok(outputs)
}

fn write_color(
    fragment: &mut Lowered<'_>,
    port: Port,
    temp: u32,
    ty: Numeric,
    direction: Direction,
) {
    let color = Operand::register(Src::new(File::Temp, temp), ty.scalar, 4);
    // What an output lacks is undefined. An alpha of one is the least surprise, and `inout` keeps
    // the target's.
    if ty.rows < 4 && direction == Direction::Out {
        fragment.emitter.store(Dst::new(File::Temp, temp), 3, Operand::one(ty.scalar));
    }
    fragment.write_output(port, 0, color);
}

pub fn has_pixel_local_storage(fragment: &Lowered<'_>) -> bool {
    let mut globals = fragment.sources.globals.variables.iter();
    globals.any(|global| matches!(global.storage, Storage::PixelLocal(_)))
}

/// Unpacks the members before `main`, and afterwards packs those that the code assigns to. The
/// other words keep their bits.
fn connect_pixel_local_storage(fragment: &mut Lowered<'_>) {
    let mut blocks = fragment.reached();
    blocks.retain(|(block, _)| matches!(block.storage, Storage::PixelLocal(_)));
    if blocks.is_empty() {
        return;
    }
    let temp = fragment.emitter.temps(1);
    let words = Operand::register(Src::new(File::Temp, temp), Scalar::Uint, 4);
    let formats = |block: &Variable| {
        let layouts = block.ty.fields().iter().map(|field| field.layout);
        let formats = layouts.filter_map(|layout| match layout {
            MemberLayout::PixelLocal(format) => Some(format),
            MemberLayout::Inherited | MemberLayout::Uniform(_) => None,
        });
        (0..).zip(formats).collect::<Vec<(u8, _)>>()
    };
    fragment.before_main(|emitter| {
        fetch(emitter, PIXEL_LOCAL, temp);
        for &(block, first) in &blocks {
            let formats = formats(block).into_iter();
            let members: Value = formats
                .map(|(word, format)| format.unpack(emitter, words.component(word)))
                .collect();
            emitter.store_all(first, &members);
        }
    });
    for (block, first) in blocks {
        for (word, format) in formats(block) {
            if block.written_fields >> word & 1 != 0
                && let Some(Numeric { scalar, rows, .. }) = format.ty().numeric()
            {
                let member = Src::new(File::Temp, first + u32::from(word));
                let packed =
                    format.pack(&mut fragment.emitter, Operand::register(member, scalar, rows));
                fragment.emitter.store(Dst::new(File::Temp, temp), word, packed);
            }
        }
    }
    fragment.write_output(PIXEL_LOCAL, 0, words);
}
