//! The `tilepipe` command.

mod cli;
mod launch;

fn main() -> std::process::ExitCode {
    tilepipe_guest::enter(cli::main)
}
