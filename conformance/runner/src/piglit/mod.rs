//! piglit's two formats.

mod blocks;
mod feedback;
mod fixed_state;
mod framebuffers;
mod parser_test;
mod probe;
mod raw;
mod require;
mod script;
mod sections;
mod texture;
mod vertex_data;

use std::sync::Arc;

use tilepipe_gles::Device;

pub(crate) use parser_test::run as run_parser_test;

use crate::outcome::{Outcome, Result, at_line};
use require::Requirements;
use script::Script;
use sections::Sections;

/// Runs the text of a `.shader_test` file in a new context of `device`.
pub fn run_shader_test(text: &str, device: &Arc<Device>) -> Outcome {
    run(text, device).unwrap_or_else(Outcome::Fail)
}

fn run(text: &str, device: &Arc<Device>) -> Result<Outcome> {
    let sections = Sections::split(text)?;
    let requirements = Requirements::parse(&sections.require)?;
    let Some(gl) = requirements.context(device)? else {
        return Ok(Outcome::Skip(format!("requires {}", requirements.api_name())));
    };
    if let Some(reason) = requirements.unmet(&gl) {
        return Ok(Outcome::Skip(reason));
    }
    if let Some((line, header)) = sections.unsupported {
        return at_line(line, Err(format!("the section `{header}` is not supported")));
    }
    let mut script = Script::new(&gl, &sections, requirements.language)?;
    for line in &sections.test {
        at_line(line.number, script.execute(&line.words()))?;
    }
    script.finish().map(|()| Outcome::Pass)
}
