//! Sync objects.

use std::sync::Arc;

use tilepipe_gles::{Context, ShareGroup, Version};
use tilepipe_pipe::{self as pipe, Caps, FenceState, Screen};

use crate::{client::*, journal::Journal, spy::Spy};

fn fence_after_a_clear() -> usize {
    clear_to(RED);
    glFenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0)
}

fn status(sync: usize) -> u32 {
    answer(|out| glGetSynciv(sync, gl::SYNC_STATUS, 1, no_output(), out)) as u32
}

#[test]
fn only_a_wait_with_a_timeout_waits() {
    let (journal, _client) = Journal::es3_client();
    let sync = fence_after_a_clear();
    glWaitSync(sync, 0, u64::MAX);
    assert_eq!(glClientWaitSync(sync, gl::SYNC_FLUSH_COMMANDS_BIT, 0), gl::TIMEOUT_EXPIRED);
    assert_eq!((status(sync), journal.take_words()), (gl::UNSIGNALED, vec!["clear".into()]));
    let outcomes = [1, 1].map(|timeout| glClientWaitSync(sync, 0, timeout));
    assert_eq!(outcomes, [gl::CONDITION_SATISFIED, gl::ALREADY_SIGNALED]);
    assert_eq!((status(sync), journal.take_words()), (gl::SIGNALED, vec!["finish".into()]));
}

#[test]
fn a_sync_belongs_to_its_share_group_until_it_is_deleted() {
    let client = Client::es3();
    let group = Arc::<ShareGroup>::default();
    let member = || Context::with_version(&client.device, &group, false, Version::Es3).ok();
    let outsider = replace_current(member());
    let sync = glFenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0);
    replace_current(outsider);
    assert!(!glIsSync(sync));
    let outsider = replace_current(member());
    assert!(glIsSync(sync) && !glIsSync(sync + 1));
    glDeleteSync(sync);
    assert_eq!((glClientWaitSync(sync, 0, 0), glGetError()), (gl::WAIT_FAILED, gl::INVALID_VALUE));
    replace_current(outsider);
}

/// The spy, which claims all that our own devices can do.
struct Boastful(Spy);

impl Screen for Boastful {
    fn name(&self) -> String {
        self.0.name()
    }

    fn caps(&self) -> Caps {
        Caps::common()
    }

    fn create_context(&self) -> Result<Box<dyn pipe::Context>, pipe::Error> {
        self.0.create_context()
    }
}

#[test]
fn a_wait_lets_running_work_end_by_itself_and_finishes_no_later_work() {
    let spy = Spy::default();
    let _client = Client::es3_on(&Boastful(spy.clone()));
    let (first, second) = (fence_after_a_clear(), fence_after_a_clear());
    *spy.fence_states() = vec![FenceState::Done, FenceState::Running, FenceState::Running];
    assert_eq!(glClientWaitSync(first, 0, 1), gl::CONDITION_SATISFIED);
    assert!(spy.fence_states().is_empty());
    assert_eq!([first, second].map(status), [gl::SIGNALED, gl::UNSIGNALED]);
}
