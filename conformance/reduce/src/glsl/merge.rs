//! Several shaders of one stage as one, with a uniform that picks which runs.

use std::collections::HashSet;

use super::source::{Source, is_name};

pub const SELECTOR: &str = "program";

/// What a symbol of the `number`th shader is called afterwards.
pub fn renamed(name: &str, number: usize) -> String {
    if name.starts_with("gl_") { name.into() } else { format!("p{number}_{name}") }
}

/// The names of a shader's global variables, functions and structs.
pub fn globals(source: &Source) -> HashSet<&str> {
    let mut names = HashSet::new();
    for item in source
        .statements(0..source.0.len())
        .into_iter()
        .filter(|item| source.at(item.start) != "precision")
    {
        let places: Vec<_> = source.outermost(item).collect();
        for pair in places.windows(2) {
            let (previous, name) = (source.at(pair[0]), source.at(pair[1]));
            let is_declared = (is_name(previous) || [",", "{"].contains(&previous))
                && !is_name(source.at(pair[1] + 1));
            names.extend((is_declared && is_name(name)).then_some(name));
        }
    }
    names
}

pub fn merge<'a>(sources: impl Iterator<Item = &'a Source>) -> Source {
    let (mut first, mut rest, mut calls) = (Vec::new(), Vec::new(), String::new());
    for (number, source) in sources.enumerate() {
        let globals = globals(source);
        for (place, token) in source.0.iter().enumerate() {
            match token.strip_prefix('#').map(str::trim_start) {
                Some(directive) if directive.starts_with("version") => {}
                Some(directive) if directive.starts_with("extension") => first.push(token.clone()),
                _ if globals.contains(&**token) && source.at(place.wrapping_sub(1)) != "." => {
                    rest.push(renamed(token, number).into())
                }
                _ => rest.push(token.clone()),
            }
        }
        calls += &format!("if ({SELECTOR} == {number}) {}();", renamed("main", number));
    }
    let main = Source::parse(&format!("uniform mediump int {SELECTOR}; void main() {{ {calls} }}"));
    Source([first, rest, main.0].concat())
}

/// One shader's `#pragma STDGL invariant(all)` covers all that are merged with it, so every varying
/// of the merged fragment shader must then be invariant too.
pub fn match_invariance([vertex, fragment]: [Source; 2]) -> [Source; 2] {
    if !vertex.0.iter().any(|token| token.starts_with('#') && token.contains("STDGL")) {
        return [vertex, fragment];
    }
    let mut tokens = Vec::new();
    for (place, token) in fragment.0.iter().enumerate() {
        if &**token == "varying" && fragment.at(place.wrapping_sub(1)) != "invariant" {
            tokens.push("invariant".into());
        }
        tokens.push(token.clone());
    }
    [vertex, Source(tokens)]
}

#[cfg(test)]
mod tests {
    use tilepipe_glsl::{LinkOptions, Options, Stage, compile, link};

    use super::*;

    #[test]
    fn an_invariant_program_merges_with_another() {
        let plain = "varying lowp float k; void main() {}";
        let [vertex, fragment] =
            match_invariance(["#pragma STDGL invariant(all)\n", "invariant "].map(|prefix| {
                merge([Source::parse(&format!("{prefix}{plain}")), Source::parse(plain)].iter())
            }));
        let units =
            [(vertex, Stage::Vertex), (fragment, Stage::Fragment)].map(|(source, stage)| {
                compile(&source.to_string(), stage, &Options::default()).unwrap()
            });
        link(&units.each_ref(), &LinkOptions::default()).unwrap();
    }

    #[test]
    fn a_shader_merges_with_itself() {
        let source = Source::parse(
            "#version 100
             precision highp float;
             struct Light { vec4 color; };
             uniform Light a, b[2];
             const float k = float(2);
             vec4 mixed(Light light) { return light.color.a * a.color * k; }
             void main() { gl_FragColor = mixed(b[1]); }",
        );
        let merged = merge([&source, &source].into_iter()).to_string();
        assert!(merged.contains("light.color.a * p1_a.color * p1_k"), "{merged}");
        compile(&merged, Stage::Fragment, &Options::default()).unwrap();
    }
}
