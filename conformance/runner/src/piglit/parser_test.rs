//! `.vert` and `.frag` files, whose `[config]` comment says whether they compile.

use std::sync::Arc;

use tilepipe_client::Gl;
use tilepipe_gles::Device;
use tilepipe_glsl::Version;
use tilepipe_ir::Stage;

use super::require::has_extension;
use crate::context;
use crate::outcome::{Outcome, Result};

#[derive(Default)]
struct Config<'a> {
    expect_result: &'a str,
    glsl_version: &'a str,
    require_extensions: &'a str,
    check_link: &'a str,
}

impl<'a> Config<'a> {
    fn parse(section: &'a str) -> Result<Self> {
        let (section, _) = section.split_once("[end config]").ok_or("[end config] is missing")?;
        let mut config = Self::default();
        for (key, value) in section.lines().filter_map(|line| line.split_once(':')) {
            let key = key.trim_start_matches(['/', '*', ' ', '\t']).trim_end();
            let setting = match key {
                "expect_result" => &mut config.expect_result,
                "glsl_version" => &mut config.glsl_version,
                "require_extensions" => &mut config.require_extensions,
                "check_link" => &mut config.check_link,
                other => return Err(format!("[config] has no key `{other}`")),
            };
            if !std::mem::replace(setting, value.trim()).is_empty() {
                return Err(format!("[config] has `{key}` twice"));
            }
        }
        if !matches!(config.expect_result, "pass" | "fail") || config.glsl_version.is_empty() {
            return Err("[config] needs `expect_result: pass` or `fail`, and `glsl_version`".into());
        }
        Ok(config)
    }
}

pub fn run(text: &str, stage: Stage, device: &Arc<Device>) -> Result<Outcome> {
    let Some((_, section)) = text.split_once("[config]") else {
        return Ok(Outcome::Skip("no [config] comment says what to expect".into()));
    };
    let config = Config::parse(section)?;
    let language = match config.glsl_version {
        "1.00" | "1.00 es" => Version::Es100,
        "3.00" | "3.00 es" => Version::Es300,
        "1.10" => Version::Desktop110,
        "1.20" => Version::Desktop120,
        other => return Ok(Outcome::Skip(format!("requires GLSL {other}"))),
    };
    let Some(gl) = context::for_language(device, [1, 1], language)? else {
        return Ok(Outcome::Skip(format!("requires GLSL {}", config.glsl_version)));
    };
    for word in config.require_extensions.split_whitespace() {
        let name = word.trim_start_matches('!');
        if has_extension(&gl, name) != (name == word) {
            return Ok(Outcome::Skip(format!("requires {word}")));
        }
    }
    let links = config.check_link.eq_ignore_ascii_case("true");
    match (build(&gl, text, stage, language, links), config.expect_result) {
        (Ok(()), "fail") if links => Err("the shader links, but should not".into()),
        (Ok(()), "fail") => Err("the shader compiles, but should not".into()),
        (Err(log), "pass") => Err(log),
        _ => Ok(Outcome::Pass),
    }
}

fn build(gl: &Gl, text: &str, stage: Stage, language: Version, links: bool) -> Result {
    let mut shaders = vec![gl.compile(stage, text)?];
    if links {
        if language.is_es() {
            let other = if stage == Stage::Vertex { Stage::Fragment } else { Stage::Vertex };
            let header = if language == Version::Es300 { "#version 300 es\n" } else { "" };
            shaders.push(gl.compile(other, &format!("{header}void main() {{}}"))?);
        }
        gl.link(&shaders, &[])?;
    }
    Ok(())
}
