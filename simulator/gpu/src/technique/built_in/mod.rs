//! The eliminations and policies that a description has keys for. They use the public interface
//! alone, as a researcher's technique would.

mod elimination;
pub mod replacement;
mod scheduler;
mod tile_order;

use self::elimination::{RenderingElimination, TransactionElimination};
use super::{CacheKind, Description, Needs, RenderHook, ReplacementPolicy, Technique};

/// Those that this GPU has. They come before all others, which may so overrule them.
pub fn techniques(gpu: &Description) -> Vec<Box<dyn Technique>> {
    let mut all: Vec<Box<dyn Technique>> = vec![Box::new(Policies(gpu.clone()))];
    if gpu.rendering_elimination {
        all.push(Box::<RenderingElimination>::default());
    }
    if gpu.transaction_elimination {
        all.push(Box::new(TransactionElimination));
    }
    all
}

/// The choices that a description makes by name.
struct Policies(Description);

impl Technique for Policies {
    fn needs(&self) -> Needs {
        Needs::empty()
    }

    fn render(&mut self, hook: &mut RenderHook) {
        hook.order_tiles(tile_order::rank(self.0.tile_order));
    }

    fn replacement(&mut self, cache: CacheKind) -> Option<Box<dyn ReplacementPolicy>> {
        Some(replacement::policy(self.0.cache(cache).replacement))
    }
}
