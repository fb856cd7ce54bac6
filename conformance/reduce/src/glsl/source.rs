//! Splitting GLSL into tokens, finding its structure, and printing it a statement a line.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use std::rc::Rc;

use tilepipe_glsl::join_continued_lines;

/// The longest come first.
const LONG_OPERATORS: [&str; 21] = [
    "<<=", ">>=", "<<", ">>", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "==",
    "!=", "<=", ">=", "&&", "||", "^^",
];
const STATEMENT_WORDS: [&str; 9] =
    ["if", "for", "while", "return", "else", "do", "switch", "case", "default"];

/// A shader without its comments. A whole directive is one token.
#[derive(Clone, Debug, PartialEq)]
pub struct Source(pub Vec<Rc<str>>);

pub fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// Whether it is a word, but does not start a statement.
pub fn is_name(token: &str) -> bool {
    is_word(token) && !STATEMENT_WORDS.contains(&token)
}

pub fn is_number(token: &str) -> bool {
    token.strip_prefix('.').unwrap_or(token).starts_with(|first: char| first.is_ascii_digit())
}

fn without_comments(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        rest = match (rest.strip_prefix("//"), rest.strip_prefix("/*")) {
            (Some(comment), _) => comment.trim_start_matches(|letter| !"\r\n".contains(letter)),
            (_, Some(comment)) => {
                kept.push(' ');
                comment.split_once("*/").map_or("", |(_, after)| after)
            }
            _ => {
                kept.push(first);
                &rest[first.len_utf8()..]
            }
        };
    }
    kept
}

fn token_length(text: &str) -> usize {
    let mut previous = ' ';
    let is_decimal = is_number(text) && !text.starts_with("0x") && !text.starts_with("0X");
    let continues = |letter: char| {
        let is_exponent_sign = is_decimal && "eE".contains(previous) && "+-".contains(letter);
        previous = letter;
        letter.is_ascii_alphanumeric()
            || letter == '_'
            || is_exponent_sign
            || letter == '.' && is_number(text)
    };
    match text.chars().next() {
        Some('#') => text.find(['\r', '\n']).unwrap_or(text.len()),
        _ if is_word(text) || is_number(text) => {
            text.len() - text.trim_start_matches(continues).len()
        }
        first => match LONG_OPERATORS.iter().find(|&operator| text.starts_with(operator)) {
            Some(operator) => operator.len(),
            None => first.map_or(0, char::len_utf8),
        },
    }
}

impl Source {
    pub fn parse(text: &str) -> Self {
        let text = without_comments(&join_continued_lines(text.trim_start_matches('\u{feff}')));
        let mut rest = text.trim_start();
        let next = || {
            let (token, after) = rest.split_at(token_length(rest));
            rest = after.trim_start();
            (!token.is_empty()).then(|| token.trim_end().into())
        };
        Self(std::iter::from_fn(next).collect())
    }

    /// The token at a place, or nothing.
    pub fn at(&self, place: usize) -> &str {
        self.0.get(place).map_or("", |token| token)
    }

    pub fn spliced(&self, old: Range<usize>, new: &[Rc<str>]) -> Self {
        Self([&self.0[..old.start], new, &self.0[old.end..]].concat())
    }

    /// The place after a token, or after the closing bracket if it opens one.
    pub fn after(&self, start: usize) -> usize {
        let mut depth = 0;
        let closes = |&place: &usize| {
            depth += i32::from(["(", "[", "{"].contains(&self.at(place)))
                - i32::from([")", "]", "}"].contains(&self.at(place)));
            depth <= 0
        };
        (start..self.0.len()).find(closes).map_or(self.0.len(), |last| last + 1)
    }

    /// The places in a range that are inside none of its brackets.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&place| Some(self.after(place)))
            .take_while(move |&place| place < range.end)
    }

    /// The statements, labels, declarations and directives of a block.
    pub fn statements(&self, block: Range<usize>) -> Vec<Range<usize>> {
        let (mut statements, mut start) = (Vec::new(), block.start);
        for place in self.outermost(block) {
            let (token, end) = (self.at(place), self.after(place));
            // After a name, a brace opens the members of a struct or an interface block.
            let goes_on = self.at(end) == "else"
                || token == "{"
                    && (is_name(self.at(place.wrapping_sub(1)))
                        || self.at(place.wrapping_sub(1)) == "do");
            let ends = [";", "{"].contains(&token) && !goes_on || self.ends_label(place);
            if token.starts_with('#') && start == place || ends {
                statements.push(start..end);
                start = end;
            }
        }
        statements
    }

    pub fn append_to_main(&mut self, statement: &str) {
        let is_main =
            |item: &Range<usize>| self.at(item.start + 1) == "main" && self.at(item.end - 1) == "}";
        if let Some(main) = self.statements(0..self.0.len()).into_iter().find(is_main) {
            *self = self.spliced(main.end - 1..main.end - 1, &Self::parse(statement).0);
        }
    }

    /// Whether the colon of a `case` or `default` is at this place.
    pub fn ends_label(&self, place: usize) -> bool {
        let earlier = (0..place).rev().map(|place| self.at(place));
        let mut own = earlier.take_while(|token| ![";", "{", "}", ":", "?"].contains(token));
        self.at(place) == ":" && own.any(|token| ["case", "default"].contains(&token))
    }

    /// Whether it is in GLSL ES 3.00.
    pub fn is_es3(&self) -> bool {
        let directive = self.at(0).strip_prefix('#').unwrap_or_default();
        directive.split_whitespace().eq(["version", "300", "es"])
    }

    /// Turns a built-in integer, if that is used, into an attribute.
    pub fn feed_builtin(&mut self, builtin: &str, attribute: &str) {
        if !self.0.iter().any(|token| token.contains(builtin)) {
            return;
        }
        self.0.iter_mut().for_each(|token| *token = token.replace(builtin, attribute).into());
        self.declare(&format!("in highp int {attribute};"));
    }

    /// Adds a declaration after every `#extension`, and outside every `#if`.
    pub fn declare(&mut self, declaration: &str) {
        let (mut depth, mut start, mut is_early) = (0, 0, false);
        for place in 0..self.0.len() {
            let directive = self.directive(place);
            depth +=
                i32::from(directive.starts_with("if")) - i32::from(directive.starts_with("endif"));
            is_early |= directive.starts_with("version") || directive.starts_with("extension");
            if is_early && depth == 0 {
                (start, is_early) = (place + 1, false);
            }
        }
        *self = self.spliced(start..start, &Self::parse(declaration).0);
    }

    /// What follows the `#` of a directive at this place, or nothing.
    pub fn directive(&self, place: usize) -> &str {
        self.at(place).strip_prefix('#').map_or("", str::trim_start)
    }

    /// Whether an operand ends at this place.
    pub fn ends_operand(&self, place: usize) -> bool {
        let token = self.at(place);
        is_name(token) || is_number(token) || [")", "]"].contains(&token)
    }

    fn has_space_before(&self, place: usize) -> bool {
        let (previous, token) = (self.at(place - 1), self.at(place));
        let follows_prefix = ["-", "+", "!", "~", "++", "--"].contains(&previous)
            && !self.ends_operand(place.wrapping_sub(2));
        let is_postfix =
            ["(", "[", "++", "--", "."].contains(&token) && self.ends_operand(place - 1);
        let would_fuse = follows_prefix && token.starts_with(['-', '+', '='])
            || token == "." && is_number(previous);
        would_fuse
            || !(follows_prefix
                || is_postfix
                || self.ends_label(place)
                || ["(", "[", "."].contains(&previous)
                || [")", "]", ",", ";"].contains(&token))
    }
}

impl Display for Source {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (mut blocks, mut parentheses, mut line_is_empty) = (0usize, 0, true);
        for (place, token) in self.0.iter().map(|token| &**token).enumerate() {
            let is_directive = token.starts_with('#');
            blocks = blocks.saturating_sub((token == "}").into());
            match line_is_empty {
                true => write!(out, "{:1$}", "", if is_directive { 0 } else { 4 * blocks })?,
                false if is_directive => writeln!(out)?,
                false if self.has_space_before(place) => out.write_str(" ")?,
                false => {}
            }
            out.write_str(token)?;
            blocks += usize::from(token == "{");
            parentheses += i32::from(token == "(") - i32::from(token == ")");
            let closes_line = token == "}" && !["else", ";"].contains(&self.at(place + 1))
                || self.ends_label(place);
            line_is_empty =
                is_directive || token == "{" || closes_line || token == ";" && parentheses == 0;
            if line_is_empty {
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIDY: &str = "\
#define K 2.0
struct S {
    float a[2];
};
void main() {
    for (int i = 0; i < 2; i++) x += -1.5e-3 - - -y.z * .5;
    if (!b) {
        return;
    } else {
        f(1, 2);
    }
}
";

    #[test]
    fn any_layout_prints_a_statement_a_line() {
        let untidy = "\u{feff}#define K 2.0 // é\r\nstruct S{float a[2];};/* } */void main ( ){for(int i=0;i<2;i++)\n\
                      x+=-1.5e-3- - -y.z*.5;if(!b){return;}else{f(1,2);}}";
        assert_eq!(Source::parse(untidy).to_string(), TIDY);
        assert_eq!(Source::parse(TIDY), Source::parse(untidy));
    }

    #[test]
    fn the_operators_and_labels_of_es_3_are_kept_whole() {
        let source = Source::parse("switch(a>>1){case 0x1E+2:a<<=~b?c:1u;default:a^=a&b;}");
        let tidy = "switch (a >> 1) {\n    case 0x1E + 2:\n    a <<= ~b ? c : 1u;\n    \
                    default:\n    a ^= a & b;\n}\n";
        assert_eq!(source.to_string(), tidy);
    }

    #[test]
    fn a_fed_builtin_is_declared_after_the_extensions() {
        let head = "#version 300 es\n#ifdef E\n#extension E : enable\n#endif\n";
        let mut source =
            Source::parse(&format!("{head}#define N gl_VertexID\nint n = gl_VertexID;"));
        source.feed_builtin("gl_VertexID", "id");
        source.feed_builtin("gl_InstanceID", "unused");
        assert!(source.is_es3());
        assert_eq!(
            source.to_string(),
            format!("{head}in highp int id;\n#define N id\nint n = id;\n")
        );
    }

    #[test]
    fn continued_lines_are_joined() {
        let continued = "#define K \\\r\n2.0 // and \\\n more\nfloat to\\\ntal;";
        assert_eq!(Source::parse(continued).to_string(), "#define K 2.0\nfloat total;\n");
    }

    #[test]
    fn statements_keep_their_tails() {
        let source = Source::parse(
            "struct S { float a; } s; if (a) b(); else { c(); } do { } while (d); uniform B { int i; } b; e;",
        );
        let statements = source.statements(0..source.0.len());
        assert_eq!(
            statements.iter().map(|range| source.at(range.start)).collect::<Vec<_>>(),
            ["struct", "if", "do", "uniform", "e"]
        );
    }
}
