//! Errors that point into a description's text.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use tilepipe_text::hint;

/// What is wrong with a description. It prints the offending line, without a leading `error:`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DescriptionError(pub(super) String);

/// A fault that is not yet tied to a place.
pub(super) struct Fault {
    pub message: String,
    pub hint: String,
}

impl Fault {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }

    /// `name` is none of the `known` things of its `kind`; `otherwise` is the hint when none is close.
    pub fn unknown<'a>(
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) -> Self {
        Self::new(format!("unknown {kind} `{name}`"), hint::suggest(name, known, otherwise))
    }
}

impl From<Fault> for DescriptionError {
    fn from(Fault { message, hint }: Fault) -> Self {
        Self(if hint.is_empty() { message } else { format!("{message}: {hint}") })
    }
}

/// A description's text and where it came from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub text: &'a str,
    pub path: &'a str,
}

impl Source<'_> {
    /// An error at `part`, which is a slice of the text.
    pub fn blame(self, part: &str, fault: Fault) -> DescriptionError {
        let start = part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        match self.text.get(start..start.saturating_add(part.len())) {
            Some(_) => self.annotate(start..start + part.len(), &fault),
            None => fault.into(),
        }
    }

    /// An error for what `ron` found wrong in `part`, which is a slice of the text.
    pub fn syntax(self, part: &str, error: &ron::error::SpannedError) -> DescriptionError {
        let ron::error::Position { line, col } = error.span.end;
        let at = hint::offset(part, line, col);
        self.blame(&part[at..at], Fault::new("this is not RON", error.code.to_string()))
    }

    fn annotate(self, span: Range<usize>, fault: &Fault) -> DescriptionError {
        let annotation = AnnotationKind::Primary.span(span).label(&fault.hint);
        let snippet = Snippet::source(self.text).path(self.path).annotation(annotation);
        let report = [Level::ERROR.no_name().primary_title(&fault.message).element(snippet)];
        DescriptionError(Renderer::plain().render(&report))
    }
}
