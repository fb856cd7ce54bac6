//! The builds of Mesa, and the ways to reach their llvmpipe.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::case::Case;

/// A build of Mesa beside the system's.
pub struct NewerMesa {
    pub libraries: PathBuf,
    /// What its `GL_VERSION` holds, such as `Mesa 26.2.3`.
    pub signature: String,
}

impl NewerMesa {
    pub fn find(folder: &Path) -> anyhow::Result<Self> {
        let libraries = std::path::absolute(folder.join("lib"))?;
        let files = fs::read_dir(&libraries)
            .with_context(|| format!("--mesa: cannot read {}", libraries.display()))?;
        let signature = files
            .filter_map(|file| {
                let name = file.ok()?.file_name().into_string().ok()?;
                Some(format!("Mesa {}", name.strip_prefix("libgallium-")?.strip_suffix(".so")?))
            })
            .next()
            .with_context(|| {
                format!("--mesa: {} holds no libgallium-VERSION.so", libraries.display())
            })?;
        Ok(Self { libraries, signature })
    }
}

/// A build of Mesa and an API. Which is the fastest differs from scene to scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    /// The system's build, through the program's own API.
    #[default]
    System,
    /// The system's build, through desktop GL in place of OpenGL ES.
    Desktop,
    /// The newer build, which may have desktop GL alone.
    Newer,
}

impl Variant {
    /// Those that can draw `case`.
    pub fn all(case: Case, has_newer: bool) -> Vec<Self> {
        let desktop = (!matches!(case, Case::Game(..))).then_some(Self::Desktop);
        [Self::System].into_iter().chain(desktop).chain(has_newer.then_some(Self::Newer)).collect()
    }

    pub fn is_desktop(self) -> bool {
        self != Self::System
    }

    pub fn remark(self) -> &'static str {
        match self {
            Self::System => "",
            Self::Desktop => " (desktop GL)",
            Self::Newer => " (the newer build)",
        }
    }
}
