//! The command line and the driver library, as a user meets them.

mod clock;
mod demo;
mod faults;
mod files;
mod manners;
mod manual;
mod processes;
mod run;
mod user;
mod workspace;
