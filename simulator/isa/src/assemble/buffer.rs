//! The bindings of `BUFFER` and `BUFFER4` variables.

use super::binding::members;
use super::{Assembler, Pair, Result, Rule, children, error_at, fail};
use crate::instruction::{BufferMember, Constant, Place};
use crate::limits::{BUFFERS, PARAMETERS};

impl Assembler<'_> {
    /// The words or vectors that `path` names. `size` is that of the array being declared.
    pub(super) fn buffer(
        &mut self,
        path: &Pair,
        has_vectors: bool,
        size: Option<u32>,
    ) -> Result<Vec<Place>> {
        let parts: Vec<_> = children(path).collect();
        let (point, subscript) = match &parts[..] {
            [program, buffer, point, rest @ ..]
                if (program.as_str(), buffer.as_str()) == ("program", "buffer")
                    && point.as_rule() == Rule::integer
                    && rest.len() < 2 =>
            {
                (point, rest.first())
            }
            _ => return fail(path, "a buffer variable is bound to `program.buffer[n]`"),
        };
        let buffer = *members(point, BUFFERS)?.start();
        self.claims.bind_buffer(buffer, has_vectors).map_err(|why| error_at(path, why))?;
        let words = if has_vectors { 4 } else { 1 };
        let len = 4 * PARAMETERS / u32::from(words);
        let whole = 0..=size.unwrap_or(len).clamp(1, len) - 1;
        let chosen = subscript.map_or(Ok(whole), |subscript| members(subscript, len))?;
        let place = |index| match (buffer, has_vectors) {
            (0, true) => Place::Constant(Constant::Parameter(index)),
            (0, false) => Place::Constant(Constant::Word(index)),
            _ => {
                Place::Buffer(BufferMember { buffer, first_word: index * u32::from(words), words })
            }
        };
        Ok(chosen.map(place).collect())
    }
}

/// Whether `next` is the member of the same buffer that comes after `place`.
pub fn is_followed_by(place: &Place, next: &Place) -> bool {
    *next
        == match *place {
            Place::Constant(Constant::Parameter(at)) => {
                Place::Constant(Constant::Parameter(at + 1))
            }
            Place::Constant(Constant::Word(at)) => Place::Constant(Constant::Word(at + 1)),
            Place::Buffer(member) => {
                let first_word = member.first_word + u32::from(member.words);
                Place::Buffer(BufferMember { first_word, ..member })
            }
            _ => return false,
        }
}
