//! Which passes run, and in what order.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::passes::{Keeps, PASSES, Pass};

/// A list of passes. The default is all of them; [`Options::none`] is `-O0`.
///
/// It parses from, and prints as, what `--passes` takes: names with commas between. `all` stands
/// for the default list, and `-NAME` drops a pass. A list that begins by dropping starts from `all`.
///
/// ```
/// use tilepipe_opt::Options;
///
/// let options: Options = "-dce".parse()?;
/// assert!(!options.has("dce"));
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

    /// Every pass in the default order, one a line, with what it does.
    pub fn list() -> String {
        PASSES.iter().fold(String::new(), |mut text, pass| {
            let note = if pass.keeps == Keeps::Meaning { " (may change rounding)" } else { "" };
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
        Self { order: (0..PASSES.len()).collect() }
    }
}

fn position(name: &str) -> Result<usize, UnknownPass> {
    let names = || PASSES.iter().map(|pass| pass.name);
    names().position(|known| known == name).ok_or_else(|| {
        let all = format!("the passes are {}", names().collect::<Vec<_>>().join(", "));
        UnknownPass { name: name.to_owned(), hint: tilepipe_ir::hint::suggest(name, names(), &all) }
    })
}

impl FromStr for Options {
    type Err = UnknownPass;

    fn from_str(text: &str) -> Result<Self, UnknownPass> {
        let mut options = if text.trim().starts_with('-') { Self::default() } else { Self::none() };
        for word in text.split([',', ' ']).filter(|word| !matches!(*word, "" | "none")) {
            match word.strip_prefix('-') {
                Some(name) => {
                    let dropped = position(name)?;
                    options.order.retain(|&kept| kept != dropped);
                }
                None if word == "all" => options.order.extend(Self::default().order),
                None => options.order.push(position(word)?),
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
