//! The `##` operator. GLSL 1.10 and 1.20 lack it, but drivers take it there and programs use it.

use std::cell::OnceCell;

use super::lexer::{Token, measure};
use crate::diagnostic::{Result, bail};
use crate::limits;

pub const OPERATOR: &str = "##";

/// Keeps the texts of pasted tokens for as long as the source.
#[derive(Default)]
pub struct Pasted(OnceCell<Box<(String, Pasted)>>);

impl Drop for Pasted {
    /// Without recursion, since the list may be long.
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next {
            next = link.1.0.take();
        }
    }
}

/// Joins two tokens into one. `end` is the empty end of the list, and moves on.
pub fn paste<'s>(end: &mut &'s Pasted, left: Token<'s>, right: Token<'s>) -> Result<Token<'s>> {
    let text = left.spelling() + &right.spelling();
    let (kind, len) = measure(&text);
    if len > limits::TOKEN_BYTES {
        bail!(left.location, "this token is longer than {} bytes", limits::TOKEN_BYTES);
    } else if len < text.len() {
        bail!(left.location, "`##` makes `{text}`, which is not one token");
    }
    let (text, rest) = &**end.0.get_or_init(|| Box::new((text, Pasted::default())));
    *end = rest;
    Ok(Token { kind, text, ..left })
}

/// A macro's replacement, with each pair of `#` as one token.
pub fn find_operators<'s>(mut tokens: &[Token<'s>]) -> Result<Vec<Token<'s>>> {
    let mut body = Vec::new();
    loop {
        tokens = match tokens {
            [first, second, rest @ ..]
                if [first.text, second.text] == ["#"; 2] && !second.spaced =>
            {
                if body.is_empty() || rest.is_empty() {
                    bail!(first.location, "`##` needs a token on each side");
                }
                body.push(Token { text: OPERATOR, ..*first });
                rest
            }
            [first, ..] if first.text == "#" => bail!(first.location, "GLSL has no `#` operator"),
            [first, rest @ ..] => {
                body.push(*first);
                rest
            }
            [] => return Ok(body),
        };
    }
}
