//! What the device gets for common states.

use tilepipe_capture::Call;

use super::*;
use crate::journal::Journal;

#[test]
fn dump() {
    let journal = Journal::default();
    let _client = Client::desktop_on(&journal);
    let _ = Call::<Vec<u8>>::Finish;
}
