//! Macro definitions and their expansion.

use std::mem;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token};
use super::paste::{self, Pasted};
use crate::diagnostic::{Location, Result, bail};
use crate::limits::{self, recurse};
use crate::{Extension, Version};

struct Macro<'s> {
    /// The position of each parameter; `None` for a macro that is used without parentheses.
    parameters: Option<FxHashMap<&'s str, usize>>,
    body: Vec<Token<'s>>,
}

impl Macro<'_> {
    fn same_as(&self, other: &Self) -> bool {
        let same = |(i, (a, b)): (usize, (&Token<'_>, &Token<'_>))| {
            a.text == b.text && (i == 0 || a.spaced == b.spaced)
        };
        self.parameters == other.parameters
            && self.body.len() == other.body.len()
            && self.body.iter().zip(&other.body).enumerate().all(same)
    }
}

struct Definition<'s> {
    replacement: Rc<Macro<'s>>,
    /// Set while its replacement is being read again.
    expanding: bool,
}

/// What is still to be read, last first.
enum Pending<'s> {
    Token(Token<'s>),
    EndOfMacro(&'s str),
}

/// Whether `defined` is an operator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Code,
    Condition,
}

pub struct Macros<'s> {
    pub version: Version,
    definitions: FxHashMap<&'s str, Definition<'s>>,
    pasted: &'s Pasted,
    tokens_produced: usize,
    depth: usize,
}

impl<'s> Macros<'s> {
    pub fn new(version: Version, pasted: &'s Pasted) -> Self {
        Self { version, definitions: FxHashMap::default(), pasted, tokens_produced: 0, depth: 0 }
    }

    /// The extensions that this source may enable.
    pub fn extensions(&self) -> impl Iterator<Item = Extension> + use<> {
        let version = self.version;
        Extension::ALL.into_iter().filter(move |extension| extension.extends(version))
    }

    fn predefined(&self, name: &Token<'_>) -> Option<u32> {
        match name.text {
            "__LINE__" => Some(name.location.line),
            "__FILE__" => Some(name.location.file),
            "__VERSION__" => Some(self.version.number()),
            "GL_ES" | "GL_FRAGMENT_PRECISION_HIGH" => self.version.is_es().then_some(1),
            text if text.starts_with("GL_") => {
                self.extensions().any(|extension| extension.name() == text).then_some(1)
            }
            _ => None,
        }
    }

    pub fn is_defined(&self, name: &Token<'_>) -> bool {
        self.definitions.contains_key(name.text) || self.predefined(name).is_some()
    }

    fn check_not_reserved(&self, name: &Token<'_>) -> Result<()> {
        if name.text.starts_with("GL_") || name.text == "defined" || self.predefined(name).is_some()
        {
            bail!(name.location, "the macro name `{}` is reserved", name.text);
        }
        Ok(())
    }

    /// Handles `#define name rest`.
    pub fn define(&mut self, name: &Token<'s>, rest: &[Token<'s>]) -> Result<()> {
        self.check_not_reserved(name)?;
        if let Some(hash) = rest.iter().find(|token| token.text == "#" && self.version.is_es()) {
            bail!(hash.location, "{} has no `#` or `##` operator", self.version);
        }
        let replacement = match rest {
            [open, rest @ ..] if open.text == "(" && !open.spaced => {
                let Some(close) = rest.iter().position(|token| token.text == ")") else {
                    bail!(open.location, "the macro's parameters lack a `)`");
                };
                let parameters = Some(parameters(&rest[..close])?);
                Macro { parameters, body: paste::find_operators(&rest[close + 1..])? }
            }
            _ => Macro { parameters: None, body: paste::find_operators(rest)? },
        };
        if self.definitions.get(name.text).is_some_and(|old| !old.replacement.same_as(&replacement))
        {
            bail!(name.location, "the macro `{}` is already defined differently", name.text);
        }
        let definition = Definition { replacement: Rc::new(replacement), expanding: false };
        self.definitions.insert(name.text, definition);
        Ok(())
    }

    pub fn undefine(&mut self, name: &Token<'s>) -> Result<()> {
        self.check_not_reserved(name)?;
        self.definitions.remove(name.text);
        Ok(())
    }

    /// Appends `tokens` to `out`, with every macro replaced.
    pub fn expand(
        &mut self,
        tokens: &[Token<'s>],
        context: Context,
        out: &mut Vec<Token<'s>>,
    ) -> Result<()> {
        let mut pending: Vec<_> = tokens.iter().rev().copied().map(Pending::Token).collect();
        while let Some(mut token) = self.next(&mut pending) {
            if token.kind != Kind::Word {
                // Only words expand.
            } else if context == Context::Condition && token.text == "defined" {
                token.kind = Kind::Computed(self.defined_operator(&token, &mut pending)?.into());
            } else if let Some(value) = self.predefined(&token) {
                token.kind = Kind::Computed(value);
            } else if self.replace(&token, context, &mut pending)? {
                continue;
            }
            out.push(token);
        }
        Ok(())
    }

    fn next(&mut self, pending: &mut Vec<Pending<'s>>) -> Option<Token<'s>> {
        loop {
            match pending.pop()? {
                Pending::EndOfMacro(name) => self.set_expanding(name, false),
                Pending::Token(mut token) => {
                    if self.definitions.get(token.text).is_some_and(|found| found.expanding) {
                        token.kind = Kind::InertWord;
                    }
                    return Some(token);
                }
            }
        }
    }

    fn set_expanding(&mut self, name: &str, expanding: bool) {
        if let Some(definition) = self.definitions.get_mut(name) {
            definition.expanding = expanding;
        }
    }

    fn defined_operator(
        &mut self,
        operator: &Token<'s>,
        pending: &mut Vec<Pending<'s>>,
    ) -> Result<bool> {
        let mut name = self.next(pending);
        if name.is_some_and(|token| token.text == "(") {
            name = self.next(pending);
            if self.next(pending).is_none_or(|token| token.text != ")") {
                name = None;
            }
        }
        match name {
            Some(name) if name.is_word() => Ok(self.is_defined(&name)),
            _ => bail!(operator.location, "`defined` needs the name of a macro"),
        }
    }

    /// If `name` starts the use of a macro, puts the replacement in front of `pending`.
    fn replace(
        &mut self,
        name: &Token<'s>,
        context: Context,
        pending: &mut Vec<Pending<'s>>,
    ) -> Result<bool> {
        let Some(definition) = self.definitions.get(name.text) else { return Ok(false) };
        let replacement = Rc::clone(&definition.replacement);
        let pastes = replacement.body.iter().any(|token| token.text == paste::OPERATOR);
        let (mut arguments, mut as_written, mut location) = (Vec::new(), Vec::new(), name.location);
        if let Some(parameters) = &replacement.parameters {
            let next = self.next(pending);
            if next.is_none_or(|token| token.text != "(") {
                pending.extend(next.map(Pending::Token));
                return Ok(false);
            }
            let end = self.read_arguments(name, parameters.len(), pending, &mut arguments)?;
            if pastes {
                as_written.clone_from(&arguments);
            }
            self.expand_arguments(name, context, &mut arguments)?;
            // `__LINE__` in the replacement is the line on which the call ends.
            if end.line != location.line {
                location = end;
            }
        }
        self.set_expanding(name.text, true);
        pending.push(Pending::EndOfMacro(name.text));
        // From the right, so that `pending` holds the right operand of each `##`.
        let (body, mut right_operand) = (&replacement.body, pending.len());
        let is_operator = |at: usize| body.get(at).is_some_and(|it| it.text == paste::OPERATOR);
        for (at, token) in body.iter().enumerate().rev().filter(|&(at, _)| !is_operator(at)) {
            let own = [Token { location, ..*token }];
            let is_operand = is_operator(at + 1) || is_operator(at.wrapping_sub(1));
            let arguments = if is_operand { &as_written } else { &arguments };
            let parameter = replacement.parameters.as_ref().and_then(|all| all.get(token.text));
            let mut tokens = parameter.map_or(&own[..], |&position| &arguments[position]);
            self.produce(name, tokens.len().max(1))?;
            if !is_operator(at + 1) {
                right_operand = pending.len();
            }
            if let ([rest @ .., left], [.., Pending::Token(right)]) =
                (tokens, &mut pending[right_operand..])
            {
                *right = paste::paste(&mut self.pasted, *left, *right)?;
                self.produce(name, right.text.len())?;
                tokens = rest;
            }
            pending.extend(tokens.iter().rev().copied().map(Pending::Token));
        }
        Ok(true)
    }

    fn produce(&mut self, name: &Token<'s>, count: usize) -> Result<()> {
        self.tokens_produced += count;
        if self.tokens_produced > limits::TOKENS {
            bail!(name.location, "macros expand to more than {} tokens", limits::TOKENS);
        }
        Ok(())
    }

    /// Reads up to the closing parenthesis, and returns where that is.
    fn read_arguments(
        &mut self,
        name: &Token<'s>,
        expected: usize,
        pending: &mut Vec<Pending<'s>>,
        arguments: &mut Vec<Vec<Token<'s>>>,
    ) -> Result<Location> {
        let (mut argument, mut depth) = (Vec::new(), 0);
        while let Some(token) = self.next(pending) {
            match token.text {
                "," if depth == 0 => arguments.push(mem::take(&mut argument)),
                ")" if depth == 0 => {
                    if expected > 0 || !argument.is_empty() {
                        arguments.push(argument);
                    }
                    if arguments.len() != expected {
                        let (text, found) = (name.text, arguments.len());
                        bail!(name.location, "`{text}` takes {expected} arguments, not {found}");
                    }
                    return Ok(token.location);
                }
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    argument.push(token);
                }
            }
        }
        bail!(name.location, "the arguments of `{}` lack a `)`", name.text)
    }

    fn expand_arguments(
        &mut self,
        name: &Token<'s>,
        context: Context,
        arguments: &mut [Vec<Token<'s>>],
    ) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            bail!(name.location, "macro calls nest more than {} deep", limits::NESTING);
        }
        for argument in arguments {
            let tokens = mem::take(argument);
            self.produce(name, tokens.len())?;
            recurse(|| self.expand(&tokens, context, argument))?;
        }
        self.depth -= 1;
        Ok(())
    }
}

fn parameters<'s>(tokens: &[Token<'s>]) -> Result<FxHashMap<&'s str, usize>> {
    let mut positions = FxHashMap::default();
    let Some(last) = tokens.last() else { return Ok(positions) };
    for (position, parameter) in tokens.split(|token| token.text == ",").enumerate() {
        match parameter {
            [name] if name.is_word() => {
                if positions.insert(name.text, position).is_some() {
                    bail!(name.location, "two parameters are named `{}`", name.text);
                }
            }
            _ => {
                let location = parameter.last().unwrap_or(last).location;
                bail!(location, "a macro's parameters are names with commas between them");
            }
        }
    }
    Ok(positions)
}
