//! Waiting for earlier work, and asking whether it is done.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use tilepipe_pipe::{self as pipe, FenceState};

use crate::{Device, FrameEnd, abi::entry::with_current};

/// A program that looks at one fence more often than this is waiting for it.
const IDLE_LOOKS: u32 = 8;

/// Between two looks at work that is running.
const NAP: Duration = Duration::from_micros(50);

/// The work that a device had been given at some moment.
pub struct Fence {
    device: Arc<Device>,
    mark: pipe::Fence,
    /// How many clears and draws came before it.
    drawings: u64,
    is_signaled: AtomicBool,
    looks: AtomicU32,
}

impl Fence {
    /// A fence after all the work so far.
    pub fn new(device: Arc<Device>) -> Self {
        with_current(|context| {
            device.lock().map(|mut driver| context.offer_frame_end(&mut driver, FrameEnd::Fence))
        });
        if let Ok(mut driver) = device.lock() {
            driver.resolve_samples();
        }
        Self::in_mid_pass(device)
    }

    /// The same, but it ends no frame and resolves no samples.
    pub(crate) fn in_mid_pass(device: Arc<Device>) -> Self {
        let marks = device.lock().map(|mut driver| (driver.pipe.fence(), driver.drawings));
        let (mark, drawings) = marks.unwrap_or_default();
        Self { device, mark, drawings, is_signaled: false.into(), looks: 0.into() }
    }

    /// Returns when the work is done.
    pub fn wait(&self) {
        if !self.is_signaled.load(Relaxed) {
            self.device.finish();
            self.is_signaled.store(true, Relaxed);
        }
    }

    /// The same, but work that goes on by itself is left to, so that later work is not waited for.
    pub(crate) fn wait_for_no_more(&self) {
        loop {
            match self.state() {
                FenceState::Running => std::thread::sleep(NAP),
                FenceState::Done => return self.is_signaled.store(true, Relaxed),
                FenceState::Pending => return self.wait(),
            }
        }
    }

    /// Whether the work is done. A device that works only when it is waited for, as the simulator
    /// does, is waited for once the program keeps asking.
    pub fn is_signaled(&self) -> bool {
        if !self.is_signaled.load(Relaxed) {
            let is_waiting = self.looks.fetch_add(1, Relaxed) >= IDLE_LOOKS;
            match self.state() {
                FenceState::Running => {}
                // Even if the work is done, so that a capture shows that the program waited.
                _ if is_waiting => self.wait(),
                FenceState::Done => self.is_signaled.store(true, Relaxed),
                FenceState::Pending => {}
            }
        }
        self.is_signaled.load(Relaxed)
    }

    /// Whether the application has asked about it before.
    pub(crate) fn has_been_looked_at(&self) -> bool {
        self.looks.load(Relaxed) > 0
    }

    fn state(&self) -> FenceState {
        let Ok(mut driver) = self.device.lock() else { return FenceState::Done };
        let asked = (!self.device.options.repeatable).then(|| driver.pipe.look_at(self.mark));
        match asked.unwrap_or(FenceState::Pending) {
            FenceState::Pending if driver.settled >= self.drawings => FenceState::Done,
            state => state,
        }
    }
}
