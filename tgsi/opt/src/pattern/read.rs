//! Reads one line of a table of rules.

use std::iter::Peekable;

use tilepipe_ir::{Opcode, Width};

use super::{Guard, Pattern, Variable};
use crate::ssa::Op;

/// A side of a rule as it is written, before it has a meaning.
#[derive(Debug)]
pub enum Tree<'a> {
    /// `a` or `a:bool`. On the right side, it is one that the pattern binds.
    Variable(Variable, Option<Guard>),
    /// `1.0` or `1`.
    Literal(u32),
    /// Any other word.
    Word(&'a str),
    /// `(name x y)`
    Call(&'a str, Vec<Tree<'a>>),
    /// `[x y]`
    Vector(Vec<Tree<'a>>),
}

const BRACKETS: [char; 4] = ['(', ')', '[', ']'];

/// The pattern and the right side of a rule.
pub(super) fn rule(text: &str) -> Result<(Pattern, Vec<Tree<'_>>), String> {
    let tokens = &mut tokens(text).peekable();
    let left = tree(tokens)?;
    if tokens.next() != Some("->") {
        return Err("a rule is `PATTERN -> RESULT`".into());
    }
    let mut right = vec![tree(tokens)?];
    while tokens.peek().is_some() {
        right.push(tree(tokens)?);
    }
    match right.iter().fold(0, |used, tree| used | tree.variables()) & !left.variables() {
        0 => Ok((Pattern::new(&left)?, right)),
        unbound => {
            let letter = char::from(b'a' + unbound.trailing_zeros() as u8);
            Err(format!("the pattern has no `{letter}`"))
        }
    }
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split_whitespace().flat_map(|word| word.split_inclusive(BRACKETS));
    let apart = pieces.flat_map(|piece| {
        <[&str; 2]>::from(piece.split_at(piece.find(BRACKETS).unwrap_or(piece.len())))
    });
    apart.filter(|token| !token.is_empty())
}

fn tree<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<Tree<'a>, String> {
    const CUT_SHORT: &str = "the rule ends too early";
    let (name, end) = match tokens.next().ok_or(CUT_SHORT)? {
        "(" => (Some(tokens.next().ok_or(CUT_SHORT)?), ")"),
        "[" => (None, "]"),
        word => return atom(word),
    };
    let mut items = Vec::new();
    while tokens.next_if_eq(&end).is_none() {
        items.push(tree(tokens)?);
    }
    Ok(match name {
        Some(name) => Tree::Call(name, items),
        None => Tree::Vector(items),
    })
}

fn atom(word: &str) -> Result<Tree<'_>, String> {
    let (name, condition) = word.split_once(':').map_or((word, None), |(a, b)| (a, Some(b)));
    if let &[letter @ b'a'..=b'h'] = name.as_bytes() {
        let variable = Variable(usize::from(letter - b'a'));
        return Ok(Tree::Variable(variable, condition.map(guard).transpose()?));
    }
    let bits = word.parse().map(i32::cast_unsigned).or_else(|_| word.parse().map(f32::to_bits));
    Ok(bits.map_or(Tree::Word(word), Tree::Literal))
}

fn guard(name: &str) -> Result<Guard, String> {
    Ok(match name {
        "lit" => Guard::Literal,
        "bool" => Guard::Boolean,
        "f16" => Guard::Half,
        "pow2" => Guard::PowerOfTwo,
        "divisor" => Guard::Divisor,
        "moderate" => Guard::Moderate,
        ">=0" => Guard::NotNegative,
        "=1" => Guard::One,
        "<=1" => Guard::AtMostOne,
        _ => return Err(format!("no condition `{name}`")),
    })
}

fn op(name: &str) -> Result<Op, String> {
    match name {
        "neg" => Ok(Op::Neg),
        "abs" => Ok(Op::Abs),
        "sat" => Ok(Op::Saturate),
        _ => {
            let (stem, width) =
                name.strip_suffix(".f16").map_or((name, Width::Full), |stem| (stem, Width::Half));
            let named = Opcode::ALL.iter().find(|code| code.info().name.eq_ignore_ascii_case(stem));
            named
                .and_then(|&opcode| Op::at(opcode, width))
                .ok_or_else(|| format!("no operation `{name}`"))
        }
    }
}

impl Tree<'_> {
    /// One bit for each variable in it.
    fn variables(&self) -> u8 {
        match self {
            Self::Variable(variable, _) => 1 << variable.0,
            Self::Literal(_) | Self::Word(_) => 0,
            Self::Call(_, items) | Self::Vector(items) => {
                items.iter().fold(0, |set, item| set | item.variables())
            }
        }
    }
}

impl Pattern {
    /// Reads a tree as SSA operations.
    pub(crate) fn new(tree: &Tree<'_>) -> Result<Self, String> {
        match tree {
            &Tree::Variable(variable, guard) => Ok(Self::Variable(variable, guard)),
            &Tree::Literal(bits) => Ok(Self::Literal(bits)),
            Tree::Word(word) => Err(format!("`{word}` is no variable and no literal")),
            Tree::Vector(_) => Err("SSA has no vectors".into()),
            Tree::Call(name, args) => Ok(Self::Operation {
                op: op(name.trim_end_matches('!'))?,
                args: args.iter().map(Self::new).collect::<Result<_, _>>()?,
                sole: name.ends_with('!'),
            }),
        }
    }
}
