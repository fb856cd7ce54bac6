//! The two devices under suspicion.

use std::sync::Arc;

use tilepipe_pipe::Screen;

use crate::{Check, Difference};

/// The options of both back ends.
#[derive(Clone, Default)]
pub struct Backends {
    /// The `jit` device's.
    pub jit: tilepipe_host::Options,
    /// The `sim` device's.
    pub sim: tilepipe_sim::Options,
}

impl Backends {
    /// The `jit` device.
    pub fn jit(&self) -> Arc<dyn Screen> {
        Arc::new(tilepipe_host::Screen::new(self.jit.clone()))
    }

    /// The `sim` device.
    pub fn sim(&self) -> Arc<dyn Screen> {
        Arc::new(tilepipe_sim::Screen::new(self.sim.clone()))
    }

    /// The `check` device; `on_difference` hears of each pass that differs.
    pub fn check(
        &self,
        on_difference: impl Fn(&mut Difference<'_>) + Send + Sync + 'static,
    ) -> Arc<dyn Screen> {
        Arc::new(Check::new([self.jit(), self.sim()], self.sim.first_frame, on_difference))
    }

    /// Both devices, for repeating work that nobody else must hear of.
    pub(crate) fn unobserved(&self) -> [Arc<dyn Screen>; 2] {
        let mut sim = self.sim.clone();
        sim.observer = None;
        sim.detail = Default::default();
        [self.jit(), Arc::new(tilepipe_sim::Screen::new(sim))]
    }
}
