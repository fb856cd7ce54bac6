//! Matching a config against a program's wishes.

/// How a config's value must relate to the one that is asked for.
#[derive(Clone, Copy)]
pub enum Rule {
    /// It is no smaller.
    AtLeast,
    /// It has all those bits.
    Mask,
    /// It is the same.
    Exact,
    /// It is the same, and only these may be asked for.
    OneOf(&'static [i32]),
    /// It may be anything.
    Ignored,
}

impl Rule {
    /// Whether a config with this value, or with none, will do.
    pub fn admits(self, wanted: i32, value: Option<i32>) -> bool {
        match self {
            Self::Ignored => true,
            Self::AtLeast => value.is_some_and(|value| value >= wanted),
            Self::Mask => value.is_some_and(|value| value & wanted == wanted),
            Self::Exact | Self::OneOf(_) => value == Some(wanted),
        }
    }
}
