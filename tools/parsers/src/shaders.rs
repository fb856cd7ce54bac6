//! The shader languages.

use tilepipe_glsl::{LinkOptions, Options, Stage, compile, link, lower_alone};
use tilepipe_ir::{Shader, ValidShader};
use tilepipe_isa::{Batch, CoreProgram, Unplugged};
use tilepipe_text::decode_text;

use crate::Verdict;

/// Parts a vertex shader from a fragment shader.
const SECOND_STAGE: &str = "// fragment\n";

/// A program is linked and optimised; a lone source is tried as either stage.
pub fn glsl(input: &[u8]) -> Verdict {
    let mut options = Options::default();
    options.es_only = false;
    let text = decode_text(input);
    if let Some((vertex, fragment)) = text.split_once(SECOND_STAGE) {
        let vertex = compile(vertex, Stage::Vertex, &options)?;
        let fragment = compile(fragment, Stage::Fragment, &options)?;
        link(&[&vertex, &fragment], &LinkOptions::default())?;
        return Ok(());
    }
    let unit = compile(&text, Stage::Fragment, &options)
        .or_else(|_| compile(&text, Stage::Vertex, &options))?;
    unit.dump_ast();
    lower_alone(&unit)?;
    Ok(())
}

pub fn tgsi(input: &[u8]) -> Verdict {
    survives_both_forms(&decode_text(input).parse()?);
    Ok(())
}

pub fn tokens(input: &[u8]) -> Verdict {
    let tokens: Vec<_> = input.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    survives_both_forms(&Shader::from_tokens(&tokens)?.validate()?);
    Ok(())
}

pub fn text_to_tokens(text: &[u8]) -> Vec<u8> {
    let shader: ValidShader = decode_text(text).parse().expect("seeds are valid");
    shader.to_tokens().into_iter().flat_map(u32::to_le_bytes).collect()
}

fn survives_both_forms(shader: &ValidShader) {
    assert_eq!(Shader::from_tokens(&shader.to_tokens()).expect("tokens read back"), **shader);
    let text = shader.to_string();
    let reread: ValidShader = text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(reread.to_string(), text);
}

/// A program without branches runs too; one with them might take its 2²⁰ iterations.
pub fn gp4(input: &[u8]) -> Verdict {
    let program = CoreProgram::assemble(&decode_text(input))?;
    if program.is_straight() {
        let mut batch = Batch::new();
        batch.bind(&program, &[]);
        batch.run(&program, 0b1111, &mut Unplugged)?;
    }
    Ok(())
}
