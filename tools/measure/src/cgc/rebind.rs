//! Points cgc's text at the places that our linker chose. No instruction is changed.

use std::collections::HashMap;

use anyhow::{Context, Result};
use tilepipe_glsl::Linked;

/// A comment such as `#var float4x4 m :  : c[0], 4 : -1 : 1`.
struct Variable<'a> {
    name: &'a str,
    /// As in `$vin.ATTR0`; empty for a uniform.
    semantic: &'a str,
    /// As in `c[`, `texunit ` or `ATTR`.
    file: &'a str,
    first: u32,
    count: u32,
}

fn variables(text: &str) -> impl Iterator<Item = Variable<'_>> {
    text.lines().filter_map(|line| {
        let fields: Vec<_> = line.strip_prefix("#var ")?.split(" : ").collect();
        let [declaration, semantic, place, ..] = fields[..] else { return None };
        let (file, numbers) = place.split_at(place.find(|letter: char| letter.is_ascii_digit())?);
        let mut numbers = numbers.split([']', ',', ' ']).filter_map(|number| number.parse().ok());
        let (name, first) = (declaration.split(' ').nth(1)?, numbers.next()?);
        Some(Variable { name, semantic, file, first, count: numbers.next().unwrap_or(1) })
    })
}

/// Our register for a uniform, or for an element such as `weights[2]`.
fn register(linked: &Linked, variable: &Variable) -> Option<u32> {
    let split = variable.name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
    let (name, element) = split.unwrap_or((variable.name, "0"));
    let uniform = linked.uniforms.iter().find(|uniform| uniform.name == name)?;
    Some(uniform.register + element.parse::<u32>().ok()? * variable.count)
}

/// Rewrites one stage's `text`. Varyings go where `vertex`, cgc's vertex program, puts them.
pub fn stage(text: &str, vertex: &str, linked: &Linked) -> Result<String> {
    let mut moves = HashMap::new();
    for variable in variables(text) {
        let (binding, first) = match (variable.file, variable.semantic.starts_with("$vin")) {
            ("c[", _) => ("program.local[", register(linked, &variable)),
            ("texunit ", _) => ("texture[", register(linked, &variable)),
            ("ATTR", true) if text == vertex => {
                let attribute =
                    linked.attributes.iter().find(|attribute| attribute.name == variable.name);
                ("vertex.attrib[", attribute.map(|attribute| attribute.location))
            }
            ("ATTR", true) => {
                let written = variables(vertex)
                    .find(|output| output.name == variable.name && output.file == "ATTR");
                ("fragment.attrib[", written.map(|written| written.first))
            }
            _ => continue,
        };
        let first =
            first.with_context(|| format!("`{}` has no place in our program", variable.name))?;
        moves.extend((0..variable.count).map(|at| ((binding, variable.first + at), first + at)));
    }
    let bindings = ["program.local[", "texture[", "vertex.attrib[", "fragment.attrib["];
    let moved = |text: String, binding| {
        renumber(&text, binding, |old| *moves.get(&(binding, old)).unwrap_or(&old))
    };
    Ok(bindings.into_iter().fold(text.to_owned(), moved))
}

/// Changes the index after each `binding`; a range becomes a list.
fn renumber(text: &str, binding: &str, new: impl Fn(u32) -> u32) -> String {
    let mut pieces = text.split(binding);
    let head = pieces.next().unwrap_or_default().to_owned();
    let rewrite = |piece: &str| {
        let (range, rest) = piece.split_once(']')?;
        let (first, last) = range.split_once("..").unwrap_or((range, range));
        let members =
            (first.parse().ok()?..=last.parse().ok()?).map(|old| format!("{binding}{}]", new(old)));
        Some(members.collect::<Vec<_>>().join(", ") + rest)
    };
    pieces.fold(head, |text, piece| {
        text + &rewrite(piece).unwrap_or_else(|| format!("{binding}{piece}"))
    })
}

#[cfg(test)]
mod tests {
    use tilepipe_glsl::{LinkOptions, Stage, compile, link};

    use super::*;

    #[test]
    fn uniforms_and_varyings_move_by_name() {
        let vertex = "uniform vec4 first; varying vec2 v; void main() { gl_Position = first; v = first.xy; }";
        let fragment = "precision highp float; uniform mat2 m; varying vec2 v;
            void main() { gl_FragColor = (m * v).xyxy; }";
        let units = [(vertex, Stage::Vertex), (fragment, Stage::Fragment)]
            .map(|(source, stage)| compile(source, stage, &Default::default()).unwrap());
        let linked = link(&[&units[0], &units[1]], &LinkOptions::default()).unwrap();
        let m = linked.uniforms.iter().find(|uniform| uniform.name == "m").unwrap().register;
        let text =
            "#var float2x2 m :  : c[7], 2 : -1 : 1\n#var float2 v : $vin.ATTR0 : ATTR0 : -1 : 1
            {program.local[7..8]} fragment.attrib[0].x";
        let moved = stage(text, "#var float2 v : $vout.ATTR3 : ATTR3 : -1 : 1", &linked).unwrap();
        let expected =
            format!("{{program.local[{m}], program.local[{}]}} fragment.attrib[3].x", m + 1);
        assert!(moved.ends_with(&expected), "{moved}");
    }
}
