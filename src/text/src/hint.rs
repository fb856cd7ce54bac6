//! What the error messages of every parser share.

/// The known name that `name` is most likely a slip for. `units` finds `texture.units` too.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let alike = |known: &str| strsim::normalized_damerau_levenshtein(&name, known);
    let score = |known: &'a str| {
        let last = known.rsplit('.').next().unwrap_or(known);
        (alike(known).max(alike(last) * 0.9), known)
    };
    let (likeness, best) = known.into_iter().map(score).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness > 0.55).then_some(best)
}

/// A question about the [`nearest`] name, or else `otherwise`.
pub fn suggest<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    nearest(name, known).map_or_else(|| otherwise.into(), |best| format!("did you mean `{best}`?"))
}

/// The byte offset of a line and a column in characters, both from 1.
pub fn offset(text: &str, line: usize, column: usize) -> usize {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let before = text[start..].chars().take(column.saturating_sub(1));
    start + before.map(char::len_utf8).sum::<usize>()
}
