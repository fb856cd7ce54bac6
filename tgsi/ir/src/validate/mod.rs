//! The checks that back ends rely on.

mod declarations;
mod flow;
mod operands;
mod texture;

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::Shader;

/// Why a shader is not valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct ValidationError {
    /// The position of the faulty instruction; `None` for a faulty declaration.
    pub instruction: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for ValidationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(instruction) = self.instruction {
            write!(f, "instruction {instruction}: ")?;
        }
        f.write_str(&self.message)
    }
}

/// A shader that has passed [`Shader::validate`]. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValidShader(Arc<Shader>);

impl Deref for ValidShader {
    type Target = Shader;

    fn deref(&self) -> &Shader {
        &self.0
    }
}

impl Shader {
    /// Checks the shader, and returns the type that back ends take.
    pub fn validate(self) -> Result<ValidShader, ValidationError> {
        let fault = |instruction, message| ValidationError { instruction, message };
        declarations::check(&self).map_err(|message| fault(None, message))?;
        for (at, code) in self.instructions.iter().enumerate() {
            operands::check(&self, code).map_err(|message| fault(Some(at), message))?;
        }
        flow::check(&self.instructions).map_err(|(at, message)| fault(Some(at), message))?;
        Ok(ValidShader(Arc::new(self)))
    }
}

/// Returns a formatted message as the error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}
use require;
