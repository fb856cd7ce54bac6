//! Reads a `.test` file.

use pest::Parser;
use pest::error::LineColLocation;
use tilepipe_glsl::Version;
use tilepipe_ir::Stage;

use super::{Case, Expectation, ExtensionNeed, Role, Variable};
use crate::outcome::{Result, at_line};
use crate::value::{Value, numeric_type};
use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "deqp/test.pest"]
    pub struct Grammar;
}

/// The longest name of a case with its groups, which every case in a group repeats.
const NAME_BYTES: usize = 1024;

type Node<'a> = pest::iterators::Pair<'a, Rule>;

/// The cases of a file. One with a `both` shader becomes `NAME_vertex` and `NAME_fragment`.
pub fn parse(text: &str) -> Result<Vec<Case>> {
    let nodes = Grammar::parse(Rule::file, text).map_err(|error| {
        let (LineColLocation::Pos((line, _)) | LineColLocation::Span((line, _), _)) =
            error.line_col;
        format!("line {line}: {}", error.variant.message())
    })?;
    let (mut cases, mut path) = (Vec::new(), Vec::new());
    for node in nodes {
        let fail = |message: &str| at_line(node.line_col().0, Err(message));
        let name = node.clone().into_inner().next().map_or("", |name| name.as_str());
        match node.as_rule() {
            Rule::group | Rule::case if path.join(".").len() + name.len() > NAME_BYTES => {
                return fail("the name, with those of its groups, is too long");
            }
            Rule::group => path.push(name),
            Rule::end if path.pop().is_none() => return fail("this `end` closes no group"),
            Rule::EOI if !path.is_empty() => return fail("a group lacks its `end`"),
            Rule::case => cases.extend(case([&path[..], &[name]].concat().join("."), node)?),
            _ => {}
        }
    }
    Ok(cases)
}

fn case(name: String, node: Node<'_>) -> Result<Vec<Case>> {
    let (mut case, mut both) = (Case { name, ..Case::default() }, None);
    for clause in node.clone().into_inner() {
        if let Err(message) = add_clause(&mut case, &mut both, clause.clone()) {
            return at_line(clause.line_col().0, Err(message));
        }
    }
    // Some cases leave the version to their shaders.
    let sources = [&both, &case.vertex, &case.fragment];
    let has_version = node.clone().into_inner().any(|clause| clause.as_rule() == Rule::version);
    if !has_version
        && sources.into_iter().flatten().any(|source| source.starts_with("#version 300 es"))
    {
        case.language = Version::Es300;
    }
    match (both, case.vertex.is_some(), case.fragment.is_some()) {
        (both @ Some(_), false, false) => Ok(vec![
            Case { name: format!("{}_vertex", case.name), vertex: both.clone(), ..case.clone() },
            Case { name: format!("{}_fragment", case.name), fragment: both, ..case },
        ]),
        (None, true, true) => Ok(vec![case]),
        _ if case.unsupported.is_some() => Ok(vec![case]),
        _ => at_line(node.line_col().0, Err("a case needs `both`, or `vertex` and `fragment`")),
    }
}

fn add_clause(case: &mut Case, both: &mut Option<String>, clause: Node<'_>) -> Result {
    let words: Vec<_> = clause.clone().into_inner().map(|part| part.as_str()).collect();
    let mut unsupported = |what: &str| _ = case.unsupported.get_or_insert(what.to_owned());
    match (clause.as_rule(), &words[..]) {
        (Rule::expect, ["pass"]) => case.expectation = Expectation::Pass,
        (Rule::expect, ["build_successful"]) => case.expectation = Expectation::Builds,
        (Rule::expect, ["compile_fail"]) => case.expectation = Expectation::CompileFails,
        (Rule::expect, ["link_fail"]) => case.expectation = Expectation::LinkFails,
        (Rule::expect, ["compile_or_link_fail"]) => {
            case.expectation = Expectation::CompileOrLinkFails
        }
        (Rule::expect, ["validation_fail"]) | (Rule::other, _) => unsupported("OpenGL ES 3.1"),
        (Rule::expect, _) => return Err(format!("`{}` is not an expectation", words.join(" "))),
        (Rule::version, ["100", ..])
        | (Rule::require, ["full_glsl_es_100_support" | "only_glsl_es_100_support"]) => {}
        (Rule::version, ["300", "es"]) => case.language = Version::Es300,
        (Rule::version, _) => unsupported(&format!("GLSL {}", words.join(" "))),
        (Rule::require, _) => unsupported(&words.join(" ")),
        (Rule::extension, _) => case.extensions.push(extension(&words)),
        (Rule::shader, ["both", source]) => *both = Some(unquote(source)),
        (Rule::shader, ["vertex", source]) => case.vertex = Some(unquote(source)),
        (Rule::shader, ["fragment", source]) => case.fragment = Some(unquote(source)),
        (Rule::shader, [stage, ..]) => unsupported(&format!("{stage} shaders")),
        (Rule::values, _) => {
            case.variables = clause.into_inner().map(variable).collect::<Result<_>>()?
        }
        _ => {}
    }
    Ok(())
}

fn extension(words: &[&str]) -> ExtensionNeed {
    let mut need = ExtensionNeed::default();
    for &word in words {
        match word {
            "vertex" => need.stages.push(Stage::Vertex),
            "fragment" => need.stages.push(Stage::Fragment),
            _ => {
                need.names.extend(word.starts_with('"').then(|| word.trim_matches('"').to_owned()))
            }
        }
    }
    need
}

fn variable(node: Node<'_>) -> Result<Variable> {
    let mut parts = node.into_inner();
    let [role, ty, name] = [(); 3].map(|()| parts.next().map_or("", |part| part.as_str()));
    let role = match role {
        "input" => Role::Input,
        "output" => Role::Output,
        "uniform" => Role::Uniform,
        _ => return Err(format!("expected `input`, `output` or `uniform`, found `{role}`")),
    };
    let ty = numeric_type(ty)?;
    let value = |value: Node<'_>| {
        let numbers = value.into_inner().filter(|part| part.as_rule() == Rule::number);
        Value::parse(ty, &numbers.map(|number| number.as_str()).collect::<Vec<_>>())
    };
    Ok(Variable {
        role,
        ty,
        name: name.to_owned(),
        values: parts.map(value).collect::<Result<_>>()?,
    })
}

/// Takes the first line's indentation off every line, which matters where a line is continued.
fn unindent(text: &str) -> String {
    let is_blank = |letter: &char| " \t".contains(*letter);
    let width = |letter| if letter == '\t' { 4 } else { 1 };
    let indentation: usize = text.chars().take_while(is_blank).map(width).sum();
    let shorten = |line: &'_ str| {
        let mut taken = 0;
        let is_indentation = |letter: &char| {
            let has_more = taken < indentation;
            taken += width(*letter);
            has_more && is_blank(letter)
        };
        line.chars().skip_while(is_indentation).collect::<String>()
    };
    text.split_inclusive('\n').map(shorten).collect()
}

/// A shader without its quotes and escapes. Its first line is the one after the opening quotes.
fn unquote(quoted: &str) -> String {
    let inside = quoted[2..quoted.len() - 2].trim_start_matches(' ');
    let first_line = inside.strip_prefix('\n').or(inside.strip_prefix("\r\n"));
    let mut letters = first_line.unwrap_or(inside).chars();
    let next = || match letters.next()? {
        '\\' => letters.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }),
        plain => Some(plain),
    };
    unindent(&std::iter::from_fn(next).collect::<String>())
}
