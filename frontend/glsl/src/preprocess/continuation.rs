//! Line continuations. As in C, a backslash at the end of a line joins it to the next before any
//! token or comment is read.

use std::borrow::Cow;

/// Where a continuation was taken out.
#[derive(Clone, Copy)]
pub struct Joint {
    /// The byte of the joined text that follows it.
    pub offset: usize,
    /// The bytes of this continuation and all earlier ones.
    pub removed: usize,
}

/// A source without its continuations, and what it takes to find a place in the original.
pub struct Joined<'s> {
    pub text: Cow<'s, str>,
    pub joints: Vec<Joint>,
}

impl<'s> Joined<'s> {
    pub fn new(source: &'s str) -> Self {
        let (mut text, mut joints, mut copied) = (String::new(), Vec::new(), 0);
        for (backslash, _) in source.match_indices('\\') {
            if let Some(len) = line_ending(&source.as_bytes()[backslash + 1..]) {
                text.push_str(&source[copied..backslash]);
                copied = backslash + 1 + len;
                joints.push(Joint { offset: text.len(), removed: copied - text.len() });
            }
        }
        let text =
            if joints.is_empty() { source.into() } else { (text + &source[copied..]).into() };
        Self { text, joints }
    }
}

/// `source` as the preprocessor reads it: each line that ends in a backslash is joined to the next.
pub fn join_continued_lines(source: &str) -> Cow<'_, str> {
    Joined::new(source).text
}

/// The length of the line ending that `text` starts with.
pub fn line_ending(text: &[u8]) -> Option<usize> {
    match text {
        [b'\r', b'\n', ..] | [b'\n', b'\r', ..] => Some(2),
        [b'\r' | b'\n', ..] => Some(1),
        _ => None,
    }
}
