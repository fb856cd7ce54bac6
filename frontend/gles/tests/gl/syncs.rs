//! Sync objects.

use std::sync::Arc;

use tilepipe_gles::{Context, ShareGroup, Version};

use crate::{client::*, journal::Journal};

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
