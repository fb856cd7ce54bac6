//! Deliberate faults, which show that the cross-check can fail and what it then says. Each back end
//! declares its own with [`faults!`](crate::faults).

use std::sync::OnceLock;

/// The variable that names the fault, unless [`Fault::inject`] has.
pub const VARIABLE: &str = "TILEPIPE_INJECT_FAULT";

static INJECTED: OnceLock<Option<String>> = OnceLock::new();

/// A mistake that somebody who changes a back end or the hardware model might make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// As `--inject-fault` takes it.
    pub name: &'static str,
    /// What goes wrong.
    pub effect: &'static str,
}

impl Fault {
    /// Gives this process the fault. Has no effect once any code has asked about faults.
    pub fn inject(self) {
        INJECTED.get_or_init(|| Some(self.name.to_owned()));
    }

    /// Whether this process is to have this fault.
    pub fn injected(self) -> bool {
        INJECTED.get_or_init(|| std::env::var(VARIABLE).ok()).as_deref() == Some(self.name)
    }
}

/// Declares a constant for each [`Fault`] from its name and effect, and `FAULTS`, which lists them.
#[macro_export]
macro_rules! faults {
    ($($constant:ident $name:literal $effect:literal)*) => {
        $(pub(crate) const $constant: $crate::fault::Fault =
            $crate::fault::Fault { name: $name, effect: $effect };)*

        /// The faults that can be injected into this crate.
        pub const FAULTS: &[$crate::fault::Fault] = &[$($constant),*];
    };
}
