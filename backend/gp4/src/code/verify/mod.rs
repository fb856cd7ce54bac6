//! Checks the rules of the form, which grow with its [`Phase`](super::Phase). Debug builds run it
//! after every pass.

mod flow;
mod operands;
#[cfg(test)]
mod tests;

use super::Code;

type Verdict = Result<(), String>;

fn require(holds: bool, fault: &str) -> Verdict {
    if holds { Ok(()) } else { Err(fault.into()) }
}

impl Code {
    /// Names the first instruction that breaks a rule, and the rule.
    pub fn verify(&self) -> Verdict {
        let mut walk = flow::Walk::new(self);
        for instruction in &self.instructions {
            operands::check(instruction, self)
                .and_then(|()| walk.step(instruction))
                .map_err(|fault| format!("`{}`: {fault}", self.spell(instruction)))?;
        }
        walk.finish()
    }
}
