//! Drives the simulator as a library: finds the narrowest DRAM bus that costs a capture at most 10%.
//!
//! ```sh
//! tilepipe demo
//! cargo run --release --example simulate -- tilepipe-demo/lights.tpc
//! ```

use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result};
use tilepipe_capture::{Call, Player, read_calls};
use tilepipe_gpu::Description;
use tilepipe_gpu::stats::{Counter, Counters, Frame};
use tilepipe_sim::{Options, Screen};

/// The sum of the counters of all frames.
fn simulate(calls: &[Call], gpu: &Description) -> Result<Counters> {
    let (sender, frames) = mpsc::channel();
    let observer =
        move |frame: Frame| sender.send(frame).expect("the receiver outlives the device");
    let mut options = Options::default();
    options.gpu = gpu.clone();
    options.observer = Some(Arc::new(observer));
    let mut player = Player::new(&Screen::new(options))?;
    calls.iter().try_for_each(|call| player.play(call))?;
    drop(player);

    let mut total = Counters::default();
    frames.try_iter().for_each(|frame| total += &frame.counters);
    Ok(total)
}

fn main() -> Result<()> {
    let path = PathBuf::from(std::env::args_os().nth(1).context("give a capture")?);
    let calls = read_calls(&path)?;
    let mut gpu = Description::preset("default")?;
    let mut best = None;
    for bytes_per_cycle in [64.0, 32.0, 16.0, 8.0, 4.0, 2.0, 1.0] {
        gpu.dram.bytes_per_cycle = bytes_per_cycle;
        let total = simulate(&calls, &gpu)?;
        let cycles = total[Counter::Cycles];
        println!(
            "{bytes_per_cycle:>2} bytes a cycle: {cycles:>9} cycles. {}",
            total.bottleneck(&gpu)
        );
        if cycles * 10 > *best.get_or_insert(cycles) * 11 {
            println!("{} bytes a cycle are enough.", bytes_per_cycle * 2.0);
            break;
        }
    }
    Ok(())
}
