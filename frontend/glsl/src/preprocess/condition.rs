//! The integer expressions of `#if`, `#elif` and `#line`.

use super::lexer::{Kind, Token};
use super::number::{Number, read_number};
use crate::Version;
use crate::diagnostic::{Location, Result, bail};
use crate::limits::{self, recurse};

const PREFIX_PRECEDENCE: u8 = 11;

/// Reads expressions from tokens whose macros have been expanded.
pub struct Evaluator<'t, 's> {
    pub tokens: &'t [Token<'s>],
    pub version: Version,
    pub directive: Location,
}

/// The state of one operand.
#[derive(Clone, Copy)]
struct Nesting {
    depth: usize,
    /// False where `&&` or `||` has already decided, so that only syntax can be wrong.
    evaluated: bool,
}

impl<'s> Evaluator<'_, 's> {
    pub fn expression(&mut self) -> Result<i64> {
        self.binary(0, Nesting { depth: 0, evaluated: true })
    }

    fn next(&mut self) -> Result<Token<'s>> {
        let unfinished = || self.directive.error("the directive's expression is incomplete");
        self.tokens.split_off_first().copied().ok_or_else(unfinished)
    }

    /// Reads operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8, outer: Nesting) -> Result<i64> {
        if outer.depth > limits::NESTING {
            bail!(self.directive, "the expression nests more than {} deep", limits::NESTING);
        }
        let nesting = Nesting { depth: outer.depth + 1, ..outer };
        let mut left = recurse(|| self.unary(nesting))?;
        while let Some(level) = self.tokens.first().and_then(|token| precedence(token.text))
            && level > floor
        {
            let operator = self.next()?;
            let decided = operator.text == if left == 0 { "&&" } else { "||" };
            let evaluated = nesting.evaluated && !decided;
            let right = self.binary(level, Nesting { evaluated, ..nesting })?;
            left = match apply(operator.text, left, right) {
                None if evaluated => bail!(operator.location, "division by zero"),
                result => result.unwrap_or(0),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, nesting: Nesting) -> Result<i64> {
        let (token, version) = (self.next()?, self.version);
        let mut operand = || self.binary(PREFIX_PRECEDENCE, nesting);
        Ok(match (token.kind, token.text) {
            (Kind::Number | Kind::Computed(_), _) => match read_number(&token, version)? {
                Number::Int(value) | Number::Uint(value) => value.into(),
                Number::Float(_) => bail!(token.location, "the preprocessor takes only integers"),
            },
            (Kind::Word | Kind::InertWord, name) if nesting.evaluated && version.is_es() => {
                bail!(token.location, "`{name}` is not a macro")
            }
            (Kind::Word | Kind::InertWord, _) => 0,
            (_, "+") => operand()?,
            (_, "-") => operand()?.wrapping_neg(),
            (_, "~") => !operand()?,
            (_, "!") => (operand()? == 0).into(),
            (_, "(") => {
                let value = self.binary(0, nesting)?;
                if self.next()?.text != ")" {
                    bail!(token.location, "this `(` lacks a `)`");
                }
                value
            }
            (_, text) => bail!(token.location, "unexpected `{text}` in the directive"),
        })
    }
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

/// `None` for a division by zero.
fn apply(operator: &str, a: i64, b: i64) -> Option<i64> {
    Some(match operator {
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "<<" => a.wrapping_shl(b as u32),
        ">>" => a.wrapping_shr(b as u32),
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" if b != 0 => a.wrapping_div(b),
        "%" if b != 0 => a.wrapping_rem(b),
        _ => return None,
    })
}
