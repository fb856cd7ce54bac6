//! A tile of the targets in a thread's own memory, and the tests and writes that change it.

mod depth;
mod group;
mod output;
mod sheet;

pub use depth::{AnyTests, NoTests, Tester, Tests};
pub use group::Group;
pub use output::{Output, fetch};
pub use sheet::{Sheets, Tile};
