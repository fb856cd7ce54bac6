//! Splits a source into preprocessing tokens, a line at a time.

use super::continuation::{Joined, Joint, line_ending};
use crate::diagnostic::{Location, Result, bail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A word that named a macro inside that macro's own expansion, and so never expands.
    InertWord,
    /// Anything that starts like a number; it is read only if it reaches the parser.
    Number,
    /// The value of `__LINE__`, `defined` or the like, which has no text of its own.
    Computed(u32),
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    /// Whether white space or a comment comes before it.
    pub spaced: bool,
    pub text: &'s str,
    pub location: Location,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::InertWord)
    }

    /// Its text, or the value that stands in place of that.
    pub fn spelling(&self) -> String {
        match self.kind {
            Kind::Computed(value) => value.to_string(),
            _ => self.text.to_owned(),
        }
    }
}

/// Reads the joined text, but gives the lines, columns and offsets of the original.
pub struct Lexer<'s> {
    source: &'s str,
    offset: usize,
    /// The continuations after `offset`.
    joints: &'s [Joint],
    /// The bytes of those before it.
    removed: usize,
    line_start: usize,
    /// The number of the next line, which `#line` changes.
    pub line: u32,
    pub file: u32,
}

impl<'s> Lexer<'s> {
    pub fn new(Joined { text: source, joints }: &'s Joined<'s>) -> Self {
        let offset = if source.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { source, offset, joints, removed: 0, line_start: offset, line: 1, file: 0 }
    }

    pub fn at_end(&self) -> bool {
        self.offset == self.source.len()
    }

    pub fn location(&mut self) -> Location {
        self.pass_joints();
        let column = (self.offset - self.line_start + 1) as u32;
        let offset = (self.offset + self.removed) as u32;
        Location { file: self.file, line: self.line, column, offset }
    }

    /// Counts a line for each continuation up to here.
    fn pass_joints(&mut self) {
        while let [joint, later @ ..] = self.joints
            && joint.offset <= self.offset
        {
            (self.joints, self.removed) = (later, joint.removed);
            self.start_line(joint.offset);
        }
    }

    fn start_line(&mut self, offset: usize) {
        self.line = self.line.saturating_add(1);
        self.line_start = offset;
    }

    /// The next token of this line. At the line's end, moves to the next line.
    pub fn next_in_line(&mut self) -> Result<Option<Token<'s>>> {
        let start = self.offset;
        self.skip_blanks()?;
        if self.at_end() || self.skip_newline() {
            return Ok(None);
        }
        let rest = &self.source[self.offset..];
        let (kind, len) = measure(rest);
        let spaced = self.offset > start;
        let token = Token { kind, spaced, text: &rest[..len], location: self.location() };
        self.offset += len;
        Ok(Some(token))
    }

    fn rest(&self) -> &'s [u8] {
        &self.source.as_bytes()[self.offset..]
    }

    fn skip_newline(&mut self) -> bool {
        let Some(len) = line_ending(self.rest()) else { return false };
        self.pass_joints();
        self.offset += len;
        self.start_line(self.offset);
        true
    }

    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\x0b' | b'\x0c', ..] => self.offset += 1,
                rest @ [b'/', b'/', ..] => {
                    self.offset += rest.iter().take_while(|c| !matches!(c, b'\r' | b'\n')).count();
                }
                [b'/', b'*', ..] => self.skip_block_comment()?,
                _ => return Ok(()),
            }
        }
    }

    fn skip_block_comment(&mut self) -> Result<()> {
        let start = self.location();
        self.offset += 2;
        while !self.rest().starts_with(b"*/") {
            if self.at_end() {
                bail!(start, "this comment never ends");
            }
            if !self.skip_newline() {
                self.offset += 1;
            }
        }
        self.offset += 2;
        Ok(())
    }
}

/// The kind and length of the token that `text` starts with.
pub fn measure(text: &str) -> (Kind, usize) {
    let in_word = |c: u8| c.is_ascii_alphanumeric() || c == b'_';
    let bytes = text.as_bytes();
    let punctuation = match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
            let continues = |pair: &&[u8]| match **pair {
                [b'e' | b'E', b'+' | b'-'] => !hexadecimal,
                _ => in_word(pair[1]) || pair[1] == b'.',
            };
            return (Kind::Number, 1 + bytes.windows(2).take_while(continues).count());
        }
        [first, ..] if in_word(*first) => {
            return (Kind::Word, bytes.iter().take_while(|&&c| in_word(c)).count());
        }
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [first, b'=', ..] if b"+-*/%<>=!&|^".contains(first) => 2,
        [first, second, ..] if first == second && b"+-<>&|^".contains(first) => 2,
        _ => text.chars().next().map_or(0, char::len_utf8),
    };
    (Kind::Punctuation, punctuation)
}
