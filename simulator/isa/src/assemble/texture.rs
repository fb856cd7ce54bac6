//! The unit, target and offset of a texture instruction.

use tilepipe_ir::TextureTarget;

use super::binding::{members, number};
use super::operand::bare_path;
use super::{Assembler, Pair, Result, Rule, children, fail, spelling};
use crate::instruction::TextureAccess;
use crate::limits;
use crate::opcode::{Opcode, Type};

impl<'a> Assembler<'a> {
    pub(super) fn texture_access(
        &mut self,
        opcode: Opcode,
        arguments: &[Pair<'a>],
    ) -> Result<TextureAccess> {
        let unit = match bare_path(&arguments[0]).as_deref() {
            Some([word]) if word.as_str() == "texture" => 0,
            Some([word, index]) if word.as_str() == "texture" => {
                *members(index, limits::TEXTURES)?.start()
            }
            _ => return fail(&arguments[0], "expected a unit, such as `texture[0]`"),
        };
        let name = spelling(&arguments[1]);
        let target = match name {
            "1D" | "2D" | "RECT" => TextureTarget::D2,
            "3D" => TextureTarget::D3,
            "CUBE" => TextureTarget::Cube,
            "ARRAY1D" | "ARRAY2D" => TextureTarget::D2Array,
            "SHADOW1D" | "SHADOW2D" | "SHADOWRECT" => TextureTarget::Shadow2D,
            "SHADOWARRAY1D" | "SHADOWARRAY2D" => TextureTarget::Shadow2DArray,
            "SHADOWCUBE" => TextureTarget::ShadowCube,
            "BUFFER" => return fail(&arguments[1], "`BUFFER` textures are not supported"),
            _ => return fail(&arguments[1], format!("unknown texture target `{name}`")),
        };
        if self.targets.insert(unit, name).is_some_and(|earlier| earlier != name) {
            return fail(&arguments[1], format!("`texture[{unit}]` was used with another target"));
        }
        let (one_row, in_texels) = (name.ends_with("1D"), name.ends_with("RECT"));
        let reference = target.reference_axis();
        match opcode {
            Opcode::Txf if target.info().is_cube || reference.is_some() => {
                return fail(&arguments[1], "`TXF` takes no cube map and no shadow target");
            }
            Opcode::Txb | Opcode::Txl | Opcode::Txp if reference == Some(3) && !one_row => {
                let opcode = opcode.row().name;
                let message = format!("`{opcode}` needs `w`, where `{name}` has its reference");
                return fail(&arguments[1], message);
            }
            Opcode::Txb2 if reference != Some(3) || one_row => {
                return fail(&arguments[1], "`TXB2` takes only `SHADOWCUBE` and `SHADOWARRAY2D`");
            }
            _ => {}
        }
        let axes = target.offset_axes() - usize::from(one_row);
        let offset = arguments.get(2).map_or(Ok([0; 3]), |offset| texel_offset(offset, axes))?;
        Ok(TextureAccess { unit, target, one_row, in_texels, offset })
    }
}

/// An offset along the first `axes` axes.
fn texel_offset(argument: &Pair, axes: usize) -> Result<[i8; 3]> {
    if argument.as_rule() != Rule::texel_offset {
        return fail(argument, "expected a texel offset such as `(1, -1)`");
    }
    let mut offset = [0; 3];
    for (axis, component) in children(argument).enumerate() {
        offset[axis] = match number(&component, Type::Signed)? as i32 {
            texels if texels != 0 && axis >= axes => {
                return fail(&component, "this target takes no offset along this axis");
            }
            texels @ -8..=7 => texels as i8,
            _ => return fail(&component, "a texel offset lies in -8 to 7"),
        };
    }
    Ok(offset)
}
