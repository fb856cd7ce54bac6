//! The parser: from tokens to pest's parse tree.

mod nesting;
mod words;

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

pub use grammar::Rule;
pub use words::basic_type;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::preprocess::{Preprocessed, Token};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "syntax/glsl.pest"]
    pub struct Grammar;
}

/// The parser's stack for one level of nesting, with room to spare in an unoptimised build.
const STACK_PER_LEVEL: usize = 16 << 10;

pub type Node<'a> = pest::iterators::Pair<'a, Rule>;
pub type Nodes<'a> = pest::iterators::Pairs<'a, Rule>;

/// Tokens as the grammar reads them.
pub struct Spelled<'a> {
    tokens: &'a [Token<'a>],
    end: Location,
    text: String,
    /// Where each token starts in `text`.
    starts: Vec<u32>,
    /// The bytes of stack that the parser needs.
    stack: usize,
}

impl<'a> Spelled<'a> {
    pub fn new(source: &'a Preprocessed<'a>) -> Result<Self> {
        let tokens = &source.tokens;
        let mut text = String::with_capacity(4 * tokens.len());
        let mut starts = Vec::with_capacity(tokens.len());
        for token in tokens {
            starts.push(text.len() as u32);
            text.push_str(words::spelling(token, &source.dialect)?);
            text.push(' ');
        }
        let stack = (nesting::depth(tokens)? + 4) * STACK_PER_LEVEL;
        Ok(Self { tokens, end: source.end, text, starts, stack })
    }

    /// The declarations of the source.
    pub fn parse(&self) -> Result<Nodes<'_>> {
        self.parse_from(0, Rule::unit)
    }

    /// Reads the statement that starts with `node` again, as a `declaration`.
    pub fn as_declaration(&self, node: &Node<'_>) -> Result<Node<'_>> {
        Ok(self.parse_from(self.start(node), Rule::declaration)?.required())
    }

    fn parse_from(&self, start: usize, rule: Rule) -> Result<Nodes<'_>> {
        stacker::maybe_grow(self.stack, self.stack, || {
            let nodes = grammar::Grammar::parse(rule, &self.text[start..]);
            nodes.map_err(|error| self.explain(start, &error))
        })
    }

    /// Where `node` starts in `text`. Every parse is given a tail of that.
    fn start(&self, node: &Node<'_>) -> usize {
        self.text.len() - node.get_input().len() + node.as_span().start()
    }

    /// The first token of `node`.
    pub fn token(&self, node: &Node<'_>) -> &'a Token<'a> {
        &self.tokens[self.position(self.start(node))]
    }

    fn position(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| (start as usize) < offset)
    }

    fn explain(&self, start: usize, error: &Error<Rule>) -> Diagnostic {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let tried = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives.as_slice(),
            ErrorVariant::CustomError { .. } => &[],
        };
        let wanted = [
            (Rule::EOI, "a declaration"),
            (Rule::block, "a statement"),
            (Rule::term, "an expression"),
            (Rule::assignment, "an expression"),
            (Rule::expression, "an expression"),
            (Rule::declarator, "a name"),
            (Rule::parenthesis, "`)`"),
            (Rule::semicolon, "`;`"),
            (Rule::name, "a name"),
        ];
        let wanted = wanted.iter().find(|(rule, _)| tried.contains(rule));
        let (location, found) = match self.tokens.get(self.position(start + offset)) {
            Some(token) => (token.location, format!("`{}`", token.text.escape_debug())),
            None => (self.end, "end of the source".to_owned()),
        };
        location.error(match wanted {
            Some((_, wanted)) => format!("unexpected {found}; expected {wanted}"),
            None => format!("unexpected {found}"),
        })
    }
}

/// Reads a node's children in the order of its rule.
pub trait Children<'a> {
    /// The next child, which the grammar guarantees.
    fn required(&mut self) -> Node<'a>;

    /// The next child, if it is a `rule`.
    fn optional(&mut self, rule: Rule) -> Option<Node<'a>>;
}

impl<'a> Children<'a> for Nodes<'a> {
    fn required(&mut self) -> Node<'a> {
        self.next().expect("the grammar requires this child")
    }

    fn optional(&mut self, rule: Rule) -> Option<Node<'a>> {
        self.peek().filter(|node| node.as_rule() == rule).and_then(|_| self.next())
    }
}
