//! Edits that make a shader smaller. Each leaves fewer tokens, statements or uses of variables.

use std::ops::Range;
use std::rc::Rc;

use super::source::{Source, is_name, is_number};
use crate::shrink::remove_runs;

const BINARY: [&str; 19] = [
    "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "&&",
    "||", "^^",
];
/// What may stand in for an operand, whatever its type.
const CONSTANTS: [&str; 13] = [
    "0.7",
    "vec4(0.7)",
    "vec3(0.7)",
    "vec2(0.7)",
    "1",
    "true",
    "1u",
    "ivec2(1)",
    "ivec3(1)",
    "ivec4(1)",
    "uvec2(1)",
    "uvec3(1)",
    "uvec4(1)",
];
/// Putting a value in place of more uses than this would only make the shader longer.
const MAX_INLINED_USES: usize = 2;

type Keep<'a> = dyn FnMut(&Source) -> bool + 'a;
/// The candidates that start at one token.
type Edit = fn(&Source, usize) -> Vec<Source>;

/// Says whether anything was taken away.
pub fn shrink(source: &mut Source, keep: &mut Keep<'_>) -> bool {
    let mut shrunk = false;
    for edit in [
        choose_branch,
        unwrap_block,
        choose_case,
        simplify_operand,
        drop_operand,
        drop_initializer,
        inline_variable,
    ] as [Edit; _]
    {
        shrunk |= drop_statements(source, keep);
        let mut place = 0;
        while place < source.0.len() {
            match edit(source, place).into_iter().find(|candidate| keep(candidate)) {
                Some(smaller) => (*source, shrunk) = (smaller, true),
                // A change to a header would mostly make its loop endless.
                None if source.at(place) == "for" => place = source.after(place + 1),
                None => place += 1,
            }
        }
    }
    shrunk
}

/// Goes from the last block to the first, since what is used comes before its uses.
fn drop_statements(source: &mut Source, keep: &mut Keep<'_>) -> bool {
    let starts: Vec<_> =
        (0..=source.0.len()).filter(|&place| place == 0 || source.at(place - 1) == "{").collect();
    starts.into_iter().rev().fold(false, |shrunk, start| {
        let block = move |source: &Source| {
            source.statements(
                start..start.checked_sub(1).map_or(source.0.len(), |brace| source.after(brace) - 1),
            )
        };
        let count = block(source).len();
        let remove = |run: Range<usize>| {
            let statements = block(source);
            let Some(run) = statements.get(run) else { return false };
            let candidate = source.spliced(run[0].start..run[run.len() - 1].end, &[]);
            keep(&candidate).then(|| *source = candidate).is_some()
        };
        remove_runs(count, remove) || shrunk
    })
}

/// `#if A / x / #else / y / #endif` → `x` or `y`
fn choose_branch(source: &Source, start: usize) -> Vec<Source> {
    let directive = |place: usize| source.directive(place);
    let (mut depth, mut bounds) = (0, Vec::new());
    for place in (start..source.0.len()).take_while(|_| directive(start).starts_with("if")) {
        depth += i32::from(directive(place).starts_with("if"));
        if depth == 1 && ["if", "el", "endif"].iter().any(|word| directive(place).starts_with(word))
        {
            bounds.push(place);
        }
        depth -= i32::from(directive(place).starts_with("endif"));
        if depth == 0 {
            return bounds
                .windows(2)
                .map(|pair| source.spliced(start..place + 1, &source.0[pair[0] + 1..pair[1]]))
                .collect();
        }
    }
    Vec::new()
}

/// `if (c) { a } else { b }` → `a` or `b`; a loop → its body, once
fn unwrap_block(source: &Source, start: usize) -> Vec<Source> {
    let has_header = ["if", "for", "while"].contains(&source.at(start));
    let is_bare =
        source.at(start) == "{" && ["{", "}", ";", ":"].contains(&source.at(start.wrapping_sub(1)));
    let statement = (has_header || is_bare)
        .then(|| source.statements(start..source.0.len()).into_iter().next())
        .flatten();
    let Some(statement) = statement else { return Vec::new() };
    let body = if has_header { source.after(start + 1) } else { start };
    let counter = (start + 2..body)
        .find(|&place| source.at(place) == ";")
        .map_or(&[][..], |end| &source.0[start + 2..=end]);
    let blocks = source.outermost(body..statement.end).filter(|&place| source.at(place) == "{");
    let bodies = blocks
        .map(|brace| brace + 1..source.after(brace) - 1)
        .chain(has_header.then_some(body..statement.end));
    bodies
        .map(|body| {
            source.spliced(
                statement.clone(),
                &[counter, source.0.get(body).unwrap_or_default()].concat(),
            )
        })
        .collect()
}

/// `switch (n) { case 0: a; break; default: b; }` → `a` or `b`
fn choose_case(source: &Source, start: usize) -> Vec<Source> {
    if source.at(start) != "switch" {
        return Vec::new();
    }
    let brace = source.after(start + 1);
    let end = source.after(brace);
    let statements = source.statements(brace + 1..end - 1);
    let is_label = |statement: &Range<usize>| source.ends_label(statement.end - 1);
    let from_label = |label: usize| {
        let run = statements[label..].iter().take_while(|one| source.at(one.start) != "break");
        let tokens = run.filter(|one| !is_label(one)).flat_map(|one| &source.0[one.clone()]);
        source.spliced(start..end, &tokens.cloned().collect::<Vec<_>>())
    };
    (0..statements.len()).filter(|&at| is_label(&statements[at])).map(from_label).collect()
}

/// Where the name, number, call or parentheses at `start` end, and where their swizzles and indices do.
fn operand(source: &Source, start: usize) -> Option<[usize; 2]> {
    let (token, previous) = (source.at(start), start.wrapping_sub(1));
    let follows_head = source.ends_operand(previous)
        || [".", "if", "for", "while", "switch"].contains(&source.at(previous));
    let head = match token {
        _ if follows_head => return None,
        _ if is_name(token) && source.at(start + 1) == "(" => source.after(start + 1),
        _ if is_name(token) || is_number(token) || token == "(" => source.after(start),
        _ => return None,
    };
    let next = |&end: &usize| match source.at(end) {
        "." if end + 1 < source.0.len() => Some(end + 2),
        "[" => Some(source.after(end)),
        _ => None,
    };
    Some([head, std::iter::successors(Some(head), next).last()?])
}

/// `f(a, b)` → `a`, `b` or a constant; `(a)` → `a`
fn simplify_operand(source: &Source, start: usize) -> Vec<Source> {
    let Some([head, end]) = operand(source, start) else { return Vec::new() };
    let mut replacements: Vec<Vec<Rc<str>>> =
        CONSTANTS.iter().map(|text| Source::parse(text).0).collect();
    if let Some(open) = (start..head).find(|&place| source.at(place) == "(") {
        let commas = source.outermost(open + 1..head - 1).filter(|&place| source.at(place) == ",");
        let bounds: Vec<_> = [open].into_iter().chain(commas).chain([head - 1]).collect();
        for argument in bounds.windows(2).filter_map(|pair| source.0.get(pair[0] + 1..pair[1])) {
            replacements.push([argument, &source.0[head..end]].concat());
            replacements
                .push([&["(".into()], argument, &[")".into()], &source.0[head..end]].concat());
            replacements.extend((head < end).then(|| argument.to_vec()));
        }
    }
    let is_variable = is_name(source.at(start)) && head == start + 1;
    let frees_a_name = |new: &[Rc<str>]| {
        is_variable && new.len() == end - start && new.iter().any(|token| is_number(token))
    };
    replacements.retain(|new| new.len() < end - start || frees_a_name(new));
    replacements.iter().map(|new| source.spliced(start..end, new)).collect()
}

/// `a * b` → `a` or `b`
fn drop_operand(source: &Source, start: usize) -> Vec<Source> {
    let Some([_, end]) = operand(source, start) else { return Vec::new() };
    let with_operator_before =
        BINARY.contains(&source.at(start.wrapping_sub(1))).then(|| start - 1..end);
    let with_operator_after = BINARY.contains(&source.at(end)).then(|| start..end + 1);
    with_operator_before
        .into_iter()
        .chain(with_operator_after)
        .map(|range| source.spliced(range, &[]))
        .collect()
}

/// The place of the semicolon, if a declaration `T name = value;` has its `=` here.
fn declaration_end(source: &Source, equals: usize) -> Option<usize> {
    let declares = source.at(equals) == "="
        && [1, 2].iter().all(|&back| is_name(source.at(equals.wrapping_sub(back))));
    source
        .outermost(equals..source.0.len())
        .take_while(|_| declares)
        .find(|&place| source.at(place) == ";")
}

/// `T x = e;` → `T x;`
fn drop_initializer(source: &Source, equals: usize) -> Vec<Source> {
    declaration_end(source, equals)
        .map(|end| source.spliced(equals..end, &[]))
        .into_iter()
        .collect()
}

/// `T x = e; f(x);` → `f((e));`
fn inline_variable(source: &Source, equals: usize) -> Vec<Source> {
    let Some(end) = declaration_end(source, equals) else { return Vec::new() };
    let start =
        (0..equals).rfind(|&place| !is_name(source.at(place))).map_or(0, |before| before + 1);
    let scope_end = source
        .outermost(end..source.0.len())
        .find(|&place| source.at(place) == "}")
        .unwrap_or(source.0.len());
    let is_use =
        |&place: &usize| source.at(place) == source.at(equals - 1) && source.at(place - 1) != ".";
    let uses: Vec<_> = (end..scope_end).filter(is_use).collect();
    if uses.len() > MAX_INLINED_USES {
        return Vec::new();
    }
    let value = [&["(".into()], &source.0[equals + 1..end], &[")".into()]].concat();
    let inlined = uses
        .iter()
        .rev()
        .fold(source.clone(), |source, &place| source.spliced(place..place + 1, &value));
    vec![inlined.spliced(start..end + 1, &[])]
}

#[cfg(test)]
mod tests {
    use tilepipe_glsl::{Options, Stage, compile};

    use super::*;

    #[test]
    fn a_shader_shrinks_to_the_call_that_matters() {
        let mut source = Source::parse(
            "#ifdef GL_ES
             precision highp float;
             #else
             #define lowp
             #endif
             varying vec3 normal;
             uniform vec4 lights[2];
             float unused(float x) { return x * x; }
             void main() {
                 vec3 n = normalize(normal);
                 float sum = unused(n.y);
                 for (int i = 0; i < 2; i++) {
                     if (sum > 0.0) { sum += dot(n, lights[i].xyz); } else { gl_FragColor = exp2(lights[i]) * sum; }
                 }
             }",
        );
        let mut keep = |source: &Source| {
            let text = source.to_string();
            text.contains("gl_FragColor = exp2(")
                && compile(&text, Stage::Fragment, &Options::default()).is_ok()
        };
        while shrink(&mut source, &mut keep) {}
        assert_eq!(source.to_string(), "void main() {\n    gl_FragColor = exp2(vec4(0.7));\n}\n");
    }

    #[test]
    fn a_shader_of_es_3_shrinks_too() {
        let mut source = Source::parse(
            "#version 300 es
             layout(std140) uniform Tints { highp uvec4 tint; int mode; } tints;
             flat in highp uint bits;
             layout(location = 0) out highp vec2 color;
             void main() {
                 switch (tints.mode & 3) {
                     case 0: color.x = 1.0; break;
                     case 1:
                     default: color = unpackHalf2x16(bits >> 2 ^ tints.tint.x % 7u);
                 }
             }",
        );
        let mut keep = |source: &Source| {
            let text = source.to_string();
            text.contains("color = unpackHalf2x16(")
                && compile(&text, Stage::Fragment, &Options::default()).is_ok()
        };
        while shrink(&mut source, &mut keep) {}
        let text = source.to_string();
        assert!(text.ends_with("void main() {\n    color = unpackHalf2x16(1u);\n}\n"), "{text}");
        assert_eq!(text.lines().count(), 5, "{text}");
    }
}
