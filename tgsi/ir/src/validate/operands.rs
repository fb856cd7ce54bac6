//! One instruction's operands.

use super::{require, texture};
use crate::{
    Dst, File, Indirect, Instruction, Opcode, Semantic, Shader, Shape, Src, Stage, ValueType,
    Width, WriteMask,
};

pub(super) fn check(shader: &Shader, code: &Instruction) -> Result<(), String> {
    let info = code.opcode.info();
    let (name, sources) = (info.name, info.sources.len());
    require!(code.src.len() == sources, "{name} takes {sources} source(s)");
    require!(code.dst.is_some() || info.result.is_none(), "{name} needs a destination");
    require!(code.dst.is_none() || info.result.is_some(), "{name} has no destination");
    require!(code.callee == 0 || code.opcode == Opcode::Cal, "{name} calls nothing");
    require!(
        !code.saturate || matches!(info.result, Some(ValueType::Float | ValueType::Any)),
        "{name} has no float result to saturate"
    );
    require!(
        code.width == Width::Full || matches!(info.result, Some(ValueType::Float | ValueType::Any)),
        "{name} has no float result, and only a float can have 16 bits"
    );
    let fragment_only = matches!(code.opcode, Opcode::Txb | Opcode::Txb2)
        || matches!(info.shape, Shape::Derivative | Shape::Discard | Shape::FramebufferFetch);
    require!(!fragment_only || shader.stage == Stage::Fragment, "{name} needs a fragment shader");
    if let Some(dst) = code.dst {
        destination(shader, code.opcode, dst)?;
    }
    (0..sources).try_for_each(|position| source(shader, code, position))?;
    if let Some(sampler) = shader.sampler_of(code) {
        return texture::check(code, sampler);
    }
    require!(code.offset == [0; 3], "{name} takes no texel offset");
    Ok(())
}

fn destination(shader: &Shader, opcode: Opcode, dst: Dst) -> Result<(), String> {
    let Dst { file, index, mask, .. } = dst;
    let allowed = match opcode {
        Opcode::Arl | Opcode::Uarl => file == File::Addr,
        _ => matches!(file, File::Temp | File::Output),
    };
    require!(allowed, "{} cannot write {file}", opcode.info().name);
    register(shader, dst.as_src())?;
    require!(matches!(mask.0, 1..=0xf), "the write mask must name one to four components");
    require!(
        file != File::Output || shader.outputs[index as usize].mask & mask == mask,
        "OUT[{index}] is written outside its declared components"
    );
    Ok(())
}

fn source(shader: &Shader, code: &Instruction, position: usize) -> Result<(), String> {
    let (info, src) = (code.opcode.info(), code.src[position]);
    let (name, file, index) = (info.name, src.file, src.index);
    register(shader, src)?;
    require!(src.swizzle.0.iter().all(|&c| c < 4), "a swizzle names a fifth component");
    let allowed = match info.shape {
        Shape::Texture if position + 1 == code.src.len() => file == File::Sampler,
        Shape::FramebufferFetch => {
            file == File::Output
                && matches!(shader.outputs[index as usize].semantic, Semantic::Color(_))
        }
        _ => !matches!(file, File::Output | File::Addr | File::Sampler),
    };
    require!(allowed, "{name} cannot read {file}[{index}] as source {position}");
    require!(
        !(src.negate || src.absolute) || info.sources[position] != ValueType::Int,
        "{name} reads an integer, which takes no modifier"
    );
    if file == File::Input {
        let needed = shader.components_needed(code, position).components();
        let read = needed.fold(WriteMask::NONE, |m, c| m | WriteMask(1 << src.swizzle.0[c]));
        require!(
            shader.inputs[index as usize].mask & read == read,
            "IN[{index}] is read outside its declared components"
        );
    }
    Ok(())
}

fn register(shader: &Shader, operand: Src) -> Result<(), String> {
    let Src { file, buffer, index, .. } = operand;
    if buffer == 0 {
        require!((index as usize) < shader.register_count(file), "{file}[{index}] is not declared");
    } else {
        require!(file == File::Const, "{file} has one dimension");
        require!(
            shader.array_around(operand).is_some(),
            "CONST[{buffer}][{index}] is not declared"
        );
    }
    if let Some(Indirect { register, component }) = operand.indirect {
        require!(u32::from(register) < shader.addresses, "ADDR[{register}] is not declared");
        require!(component < 4, "an address names a fifth component");
        require!(
            shader.array_around(operand).is_some(),
            "{file}[{index}] is addressed indirectly, but is not in an array"
        );
    }
    Ok(())
}
