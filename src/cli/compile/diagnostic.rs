//! Errors that quote their source.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use tilepipe_glsl::{Diagnostics, Severity};

use super::input::File;

/// A message about the word that starts at byte `offset`.
pub fn quote(file: &File, level: Level, offset: usize, message: &str) -> String {
    let start = file.text.floor_char_boundary(offset);
    let rest = &file.text[start..];
    let word = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let annotation = AnnotationKind::Primary.span(start..start + word.unwrap_or(rest.len()));
    let snippet = Snippet::source(&file.text).path(&file.name).annotation(annotation);
    Renderer::plain().render(&[level.primary_title(message).element(snippet)])
}

/// The same for a line and a column in characters, both from 1, of the text from `start` on.
pub fn error_at(
    file: &File,
    start: usize,
    line: usize,
    column: usize,
    message: &str,
) -> anyhow::Error {
    let offset = start + tilepipe_text::hint::offset(&file.text[start..], line, column);
    anyhow::Error::msg(quote(file, Level::ERROR, offset, message))
}

/// The front end's messages about one file.
pub fn glsl(file: &File, diagnostics: &Diagnostics) -> String {
    let mut all: Vec<_> = diagnostics.0.iter().collect();
    all.sort_by_key(|diagnostic| diagnostic.severity != Severity::Error);
    let render = |diagnostic: &tilepipe_glsl::Diagnostic| {
        let is_error = diagnostic.severity == Severity::Error;
        let level = if is_error { Level::ERROR } else { Level::WARNING };
        match diagnostic.location {
            Some(location) => quote(file, level, location.offset as usize, &diagnostic.message),
            None => format!("{diagnostic} (in {})", file.name),
        }
    };
    all.into_iter().map(render).collect::<Vec<_>>().join("\n")
}
