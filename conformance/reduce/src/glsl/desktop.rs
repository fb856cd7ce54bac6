//! Desktop GLSL, with its built-in attributes and uniforms as ordinary ones. A capture has their
//! values, but not the state of OpenGL that they came from.

use tilepipe_glsl::{Options, Stage, compile};
use tilepipe_pipe::{Origin, Place, Symbol};

use super::Source;

const VERSION: &str = "#version 120";

/// Whether a program's sources are not GLSL ES.
pub fn is_desktop(origin: &Origin) -> bool {
    let is_es = |text, stage| compile(text, stage, &Options::default()).is_ok();
    !is_es(&origin.vertex_source, Stage::Vertex) || !is_es(&origin.fragment_source, Stage::Fragment)
}

/// The type of a built-in uniform that has fields, and its length if it is an array.
fn struct_type(name: &str) -> Option<(&'static str, Option<u32>)> {
    let name = name.strip_prefix("gl_")?;
    Some(match name.strip_prefix("Front").or(name.strip_prefix("Back")).unwrap_or(name) {
        "Point" => ("gl_PointParameters", None),
        "Material" => ("gl_MaterialParameters", None),
        "LightSource" => ("gl_LightSourceParameters", Some(8)),
        "LightModel" => ("gl_LightModelParameters", None),
        "LightModelProduct" => ("gl_LightModelProducts", None),
        "LightProduct" => ("gl_LightProducts", Some(8)),
        "Fog" => ("gl_FogParameters", None),
        _ => return None,
    })
}

fn fed(name: &str) -> String {
    name.replacen("gl_", "fed_", 1)
}

/// Renames `name` wherever it is a whole word, in directives too. Says whether it is anywhere.
fn replace_word(source: &mut Source, name: &str, new: &str) -> bool {
    let mut is_found = false;
    for token in source.0.iter_mut().filter(|token| token.contains(name)) {
        let in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let pieces = token.split_inclusive(|letter| !in_word(letter)).map(|piece| {
            let (word, rest) = piece.split_at(piece.trim_end_matches(|it| !in_word(it)).len());
            is_found |= word == name;
            format!("{}{rest}", if word == name { new } else { word })
        });
        *token = pieces.collect::<String>().into();
    }
    is_found
}

/// Declares the built-in ones among `symbols` in both stages, under names of their own.
pub fn feed_state(sources: &mut [Source; 2], symbols: &mut [Symbol]) {
    let [vertex, _] = sources;
    while let Some(at) = vertex.0.iter().position(|token| &**token == "ftransform") {
        let product = Source::parse("(gl_ModelViewProjectionMatrix * gl_Vertex)");
        *vertex = vertex.spliced(at..vertex.after(at + 1), &product.0);
    }
    for Symbol { name, glsl_type, array_len, place } in symbols {
        // The viewport gives the depth range.
        if !name.starts_with("gl_") || name.starts_with("gl_DepthRange") {
            continue;
        }
        let whole = &name[..name.find(['[', '.']).unwrap_or(name.len())];
        let (ty, len) = struct_type(whole).unwrap_or((glsl_type, *array_len));
        let len = len.map(|len| format!("[{len}]")).unwrap_or_default();
        let (storage, stages) =
            if matches!(place, Place::Attribute(_)) { ("attribute", 1) } else { ("uniform", 2) };
        for source in &mut sources[..stages] {
            if replace_word(source, whole, &fed(whole)) {
                source.declare(&format!("{storage} {ty} {}{len};", fed(whole)));
            }
        }
        *name = fed(name);
    }
}

impl Source {
    /// Whether it has been made GLSL 1.20, which takes what GLSL 1.10 does.
    pub fn is_desktop(&self) -> bool {
        self.at(0) == VERSION
    }

    /// With one `#version`, though a stage may have been made of several sources.
    pub fn into_desktop(self) -> Self {
        let kept = (0..self.0.len()).filter(|&at| !self.directive(at).starts_with("version"));
        let kept = kept.map(|at| self.0[at].clone()).filter(|token| &**token != "mediump");
        Self([VERSION.into()].into_iter().chain(kept).collect())
    }
}
