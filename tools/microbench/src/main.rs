//! Prints what the microbenchmarks find on a GPU: `tilepipe-microbench [GPU [KEY=VALUE...]]`.

use std::io::Write;
use std::process::ExitCode;

use tilepipe_gpu::Description;

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let name = arguments.next().unwrap_or("default".into());
    match Description::load(&name, &arguments.collect::<Vec<_>>()) {
        Ok(gpu) => {
            let findings = tilepipe_microbench::measure(&gpu);
            // A reader that has gone needs no message.
            let _ =
                findings.iter().try_for_each(|finding| writeln!(std::io::stdout(), "{finding}"));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!(
                "error: {error}\nusage: tilepipe-microbench [PRESET|FILE.ron [KEY=VALUE...]]"
            );
            ExitCode::FAILURE
        }
    }
}
