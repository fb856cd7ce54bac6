//! Descriptions and statistics files. `tilepipe-microbench` tests the machine.

mod description;
mod manual;
mod stats;
