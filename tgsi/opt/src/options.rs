//! Which passes run, and in what order.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::passes::{Keeps, PASSES, Pass};

/// A list of passes. The default is all that keep each result to within a rounding or two;
/// [`Options::none`] is `-O0`.
///
/// It parses from, and prints as, what `--passes` takes: names with commas between. `all` stands
/// for the default list, `-NAME` drops a pass, and `+NAME` puts one in its usual place. A list that
/// begins with one of those two starts from `all`.
///
/// ```
/// use tilepipe_opt::Options;
///
/// let options: Options = "-dce".parse()?;
/// assert!(!options.has("dce"));
/// assert!("+reassociate".parse::<Options>()?.to_string().contains("reassociate,contract"));
/// assert_eq!("none".parse(), Ok(Options::none()));
/// # Ok::<(), tilepipe_opt::UnknownPass>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Options {
    /// Positions in [`PASSES`].
    order: Vec<usize>,
}

/// A name in `--passes` that no pass has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no pass `{name}`; {hint}")]
pub struct UnknownPass {
    name: String,
    hint: String,
}

impl Options {
    /// No pass at all.
    pub const fn none() -> Self {
        Self { order: Vec::new() }
    }

    /// Whether no pass runs. Back ends then leave out their own optimisations too.
    pub const fn is_none(&self) -> bool {
        self.order.is_empty()
    }

    /// Whether the pass with this name runs.
    pub fn has(&self, name: &str) -> bool {
        self.passes().any(|pass| pass.name == name)
    }

    /// These options without the passes that may change a bit of a result.
    #[must_use]
    pub fn bit_preserving(&self) -> Self {
        let keeps_bits = |&position: &usize| PASSES[position].keeps >= Keeps::Bits;
        Self { order: self.order.iter().copied().filter(keeps_bits).collect() }
    }

    /// Every pass in its usual place, one a line, with what it does.
    pub fn list() -> String {
        PASSES.iter().fold(String::new(), |mut text, pass| {
            let note = match pass.keeps {
                Keeps::Algebra => " (off by default: may move a result far)",
                Keeps::Meaning => " (may change rounding)",
                Keeps::Bits | Keeps::Everything => "",
            };
            let _ = writeln!(text, "{:<19}{}{note}", pass.name, pass.summary);
            text
        })
    }

    pub(crate) fn passes(&self) -> impl Iterator<Item = &'static Pass> + Clone {
        self.order.iter().map(|&position| &PASSES[position])
    }
}

impl Default for Options {
    fn default() -> Self {
        let is_safe = |&position: &usize| PASSES[position].keeps >= Keeps::Meaning;
        Self { order: (0..PASSES.len()).filter(is_safe).collect() }
    }
}

fn position(name: &str) -> Result<usize, UnknownPass> {
    let names = || PASSES.iter().map(|pass| pass.name);
    names().position(|known| known == name).ok_or_else(|| {
        let all = format!("the passes are {}", names().collect::<Vec<_>>().join(", "));
        UnknownPass {
            name: name.to_owned(),
            hint: tilepipe_text::hint::suggest(name, names(), &all),
        }
    })
}

impl FromStr for Options {
    type Err = UnknownPass;

    fn from_str(text: &str) -> Result<Self, UnknownPass> {
        let amends = text.trim().starts_with(['-', '+']);
        let mut options = if amends { Self::default() } else { Self::none() };
        let order = &mut options.order;
        for word in text.split([',', ' ']).filter(|word| !matches!(*word, "" | "none")) {
            if let Some(name) = word.strip_prefix('-') {
                let dropped = position(name)?;
                order.retain(|&kept| kept != dropped);
            } else if let Some(name) = word.strip_prefix('+') {
                let added = position(name)?;
                if !order.contains(&added) {
                    let place = order.iter().position(|&later| later > added);
                    order.insert(place.unwrap_or(order.len()), added);
                }
            } else if word == "all" {
                order.extend(Self::default().order);
            } else {
                order.push(position(word)?);
            }
        }
        Ok(options)
    }
}

impl Display for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_none() {
            return out.write_str("none");
        }
        out.write_str(&self.passes().map(|pass| pass.name).collect::<Vec<_>>().join(","))
    }
}

impl TryFrom<String> for Options {
    type Error = UnknownPass;

    fn try_from(text: String) -> Result<Self, UnknownPass> {
        text.parse()
    }
}

impl From<Options> for String {
    fn from(options: Options) -> Self {
        options.to_string()
    }
}
