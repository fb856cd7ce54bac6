//! The subcommands, one a file.

mod arguments;
mod compare;
mod compile;
mod demo;
mod env;
mod fuzz;
mod gpus;
mod inspect;
pub mod interrupt;
mod manual;
mod reduce;
mod replay;
mod report;
mod run;
pub mod status;
mod sweep;
mod test;
mod workloads;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// An OpenGL and OpenGL ES driver stack with a cycle-level GPU simulator underneath
#[derive(Parser)]
#[command(name = "tilepipe", bin_name = "tilepipe", version, after_help = EXAMPLES, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  tilepipe demo
  tilepipe run --frames 0..10 --stop --report gears.html -- es2gears
  tilepipe compile phong.vert phong.frag --emit gp4

Exit status:
  0  success
  1  wrong input, or a failed test
  2  wrong usage
  3  the devices disagree";

// The first line of each `Args` documents its command.
#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Run(run::Args),
    Replay(replay::Args),
    Inspect(inspect::Args),
    Workloads(workloads::Args),
    Sweep(sweep::Args),
    Report(report::Args),
    Compile(compile::Args),
    Compare(compare::Args),
    Test(test::Args),
    Gpus(gpus::Args),
    Reduce(reduce::Args),
    Fuzz(fuzz::Args),
    Env(env::Args),
    Manual(manual::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Demo(args) => demo::run(args),
            Self::Run(args) => run::run(args),
            Self::Replay(args) => replay::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Workloads(args) => workloads::run(args),
            Self::Sweep(args) => sweep::run(args),
            Self::Report(args) => report::run(args),
            Self::Compile(args) => compile::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Test(args) => test::run(args),
            Self::Gpus(args) => gpus::run(args),
            Self::Reduce(args) => reduce::run(args),
            Self::Fuzz(args) => fuzz::run(args),
            Self::Env(args) => env::run(args),
            Self::Manual(args) => manual::run(args),
        }
    }
}

pub fn main() -> ExitCode {
    crate::driver::survive_size_limit();
    let arguments = arguments::spread_settings(std::env::args_os());
    let outcome = match arguments::requested_list(&arguments) {
        Some(list) => status::print(list).map(|()| ExitCode::SUCCESS),
        None => {
            let Cli { command } = Cli::parse_from(arguments);
            tilepipe_guest::debug::explain();
            command.run()
        }
    };
    outcome.unwrap_or_else(|error| status::report(&error))
}
