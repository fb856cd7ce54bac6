//! The shaders that are measured.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tilepipe_glsl::{Stage, Unit, Version};
use tilepipe_gp4::Compiled;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

pub struct Shader {
    pub name: String,
    pub stage: Stage,
    pub source: String,
    /// Its language, unless it has a `#version`.
    pub version: Version,
}

/// piglit's test files are parted by a hash of their names.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Half {
    /// The half to look at while working on the compiler
    Tuning,
    /// The half to measure on
    HeldOut,
}

impl Shader {
    pub fn read(path: &Path, stage: Stage) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().display().to_string();
        Ok(Self { name, stage, source: text(path)?, version: Version::Es100 })
    }

    pub fn unit(&self) -> Result<Unit> {
        let mut options = tilepipe_glsl::Options::default();
        options.default_version = self.version;
        options.es_only = false;
        Ok(tilepipe_glsl::compile(&self.source, self.stage, &options)?)
    }

    /// Compiles it alone, as `tilepipe compile` does.
    pub fn compile(&self) -> Result<Compiled> {
        let options = tilepipe_gp4::Options::default();
        let tgsi =
            tilepipe_opt::alone(&tilepipe_glsl::lower_alone(&self.unit()?)?, &options.passes);
        Ok(tilepipe_gp4::compile(&tgsi, &options))
    }
}

fn text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(tilepipe_text::decode_text(&bytes))
}

fn distinct(mut shaders: Vec<Shader>, place: &Path) -> Result<Vec<Shader>> {
    let mut seen = HashSet::new();
    shaders.retain(|shader| seen.insert(xxh3_64(shader.source.as_bytes())));
    ensure!(!shaders.is_empty(), "{} holds no shader", place.display());
    Ok(shaders)
}

/// The distinct `.vert` and `.frag` files of a folder.
pub fn folder(folder: &Path) -> Result<Vec<Shader>> {
    let mut shaders = Vec::new();
    for entry in WalkDir::new(folder).max_depth(1).sort_by_file_name() {
        let path = entry?.into_path();
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(end) if end == "vert" => shaders.push(Shader::read(&path, Stage::Vertex)?),
            Some(end) if end == "frag" => shaders.push(Shader::read(&path, Stage::Fragment)?),
            _ => {}
        }
    }
    distinct(shaders, folder)
}

/// The distinct shaders of piglit's GLSL 1.10 and 1.20 execution tests, in a fixed random order.
pub fn piglit(root: &Path, half: Half) -> Result<Vec<Shader>> {
    let mut shaders = Vec::new();
    for (language, version) in [("1.10", Version::Desktop110), ("1.20", Version::Desktop120)] {
        for origin in ["tests", "generated_tests"] {
            let folder = root.join(format!("{origin}/spec/glsl-{language}/execution"));
            for entry in WalkDir::new(&folder) {
                let path =
                    entry.context("cannot read piglit's tests (package piglit)")?.into_path();
                let name = format!("{language}/{}", path.strip_prefix(&folder)?.display());
                let Some(name) = name.strip_suffix(".shader_test") else { continue };
                if xxh3_64(name.as_bytes()).is_multiple_of(2) == (half == Half::Tuning) {
                    shaders.extend(sections(name, &text(&path)?, version));
                }
            }
        }
    }
    shaders.sort_by_cached_key(|shader| xxh3_64(shader.name.as_bytes()));
    distinct(shaders, root)
}

/// The shaders of a `.shader_test`, each with the `#version` that piglit would give it.
fn sections(name: &str, test: &str, version: Version) -> Vec<Shader> {
    let shader = |section: &str| {
        let (stage, extension, body) = match section.split_once('\n')? {
            ("vertex shader]", body) => (Stage::Vertex, "vert", body),
            ("fragment shader]", body) => (Stage::Fragment, "frag", body),
            _ => return None,
        };
        let head = if body.contains("#version") {
            String::new()
        } else {
            format!("#version {}\n", version.number())
        };
        Some(Shader {
            name: format!("{name}.{extension}"),
            stage,
            source: head + body + "\n",
            version,
        })
    };
    test.split("\n[").filter_map(shader).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_file_gives_its_shaders_with_a_version() {
        let test = "[require]\nGLSL >= 1.20\n[vertex shader passthrough]\n\
            [fragment shader]\nvoid main() { gl_FragColor = vec4(1); }\n[test]\ndraw rect -1 -1 2 2";
        let [shader] = &sections("a", test, Version::Desktop120)[..] else { panic!("one shader") };
        assert_eq!(shader.name, "a.frag");
        assert_eq!(shader.source, "#version 120\nvoid main() { gl_FragColor = vec4(1); }\n");
        assert_eq!(shader.compile().unwrap().main.instructions, 1);
    }
}
