//! Recording and replay at the `pipe` level.
//!
//! A [`Recorder`] is a screen that writes every [`Call`] to a file on its way to another screen.
//! A [`Reader`] gives the calls back, and a [`Player`] checks each against the contract of
//! [`Context`](tilepipe_pipe::Context) before a driver sees it. A [`Shadow`] turns a live context
//! into the calls that recreate it, which is how an [`Excerpt`] changes devices between frames.
//!
//! ```
//! use tilepipe_capture::{Error, Player, Reader};
//! use tilepipe_pipe::Screen;
//!
//! fn replay(path: &std::path::Path, screen: &dyn Screen) -> Result<(), Error> {
//!     let mut player = Player::new(screen)?;
//!     for call in Reader::open(path)? {
//!         player.play(&call?)?;
//!     }
//!     Ok(())
//! }
//! ```
#![forbid(unsafe_code)]

mod call;
mod contract;
mod draw;
mod error;
mod excerpt;
mod file;
mod objects;
mod player;
mod recorder;
mod scribe;
mod shadow;
mod tap;
mod timeline;

pub use call::{Bytes, Call};
pub use draw::{DrawCall, IndexSource};
pub use error::Error;
pub use excerpt::Excerpt;
pub use file::{Reader, Writer, read_calls, write_calls};
pub use player::Player;
pub use recorder::Recorder;
pub use shadow::Shadow;
pub use tap::{Listener, Tap};
