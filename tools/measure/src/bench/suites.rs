//! Which cases run on which renderers, and what is made of the figures.

use clap::ValueEnum;

use crate::case::Case;
use crate::client::Workload::{self, *};
use crate::games::{Game, Span};
use crate::grid::Grid;
use crate::measure::Bench;
use crate::options::Size;
use crate::renderer::{Device, Driver, Peer, Renderer};
use crate::table::{Column, Table};
use crate::targets::Bound::{self, AtLeast, AtMost};

/// One kind of result.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Suite {
    /// glmark2's 33 scenes.
    Glmark2,
    /// Procedural shaders, small draws, small triangles, blended sprites and OpenGL ES 3.0.
    Workloads,
    /// Traces of Neverball, OpenArena and SuperTuxKart.
    Games,
    /// From glCompileShader to the first finished draw, and the games' first frames.
    Latency,
    /// jit with different numbers of threads.
    Threads,
    /// jit with ten times the triangles or draws.
    Scaling,
    /// sim beside softpipe on glmark2 and the games, and simulated cycles a second.
    Simulator,
    /// sim's peak memory after few frames and after many.
    Memory,
    /// What --capture costs jit, on glmark2.
    Recording,
}

const JIT: Driver = Driver::Ours(Device::Jit);
const WORKLOADS: [Workload; 10] =
    [Noise, Raymarch, Fractal, Draws, Triangles, Vertices, Sprites, Instances, Deferred, Shadows];
const COMPILES: [Workload; 4] = [CompileSprite, CompileLit, CompileNoise, CompileRaymarch];

/// The targets for our time over the peer's: its geometric mean, and its worst case.
type Targets = (Bound, Option<Bound>);
const GLMARK2_TIME: Targets = (AtMost(0.25), Some(AtMost(0.6)));
const WORKLOAD_TIME: Targets = (AtMost(0.25), None);
const GAME_TIME: Targets = (AtMost(0.4), Some(AtMost(0.6)));
const LATENCY: Targets = (AtMost(0.05), Some(AtMost(0.05)));
const SIMULATOR_TIME: Bound = AtMost(0.25);

pub fn run(suite: Suite, bench: &mut Bench<'_>) -> Vec<Table> {
    let (sizes, short) = (&bench.options.sizes, bench.options.short);
    let mut compare =
        |title: &str, cases, size, targets| beside_peers(bench, title.into(), cases, size, targets);
    let mut at_each_size = |name: &str, cases: Vec<Case>, targets| -> Vec<Table> {
        let table = |&size| compare(&format!("{name} at {size}"), cases.clone(), size, targets);
        sizes.iter().map(table).collect()
    };
    let mut tables = match suite {
        Suite::Glmark2 => at_each_size("glmark2", Case::glmark2(), GLMARK2_TIME),
        Suite::Workloads => {
            at_each_size("Other workloads", Case::clients(&WORKLOADS), WORKLOAD_TIME)
        }
        Suite::Games => vec![compare("Games", Case::games(Span::Play), sizes[0], GAME_TIME)],
        Suite::Latency => vec![
            compare(
                "From compiling to the first draw",
                Case::clients(&COMPILES),
                sizes[0],
                LATENCY,
            ),
            compare("The games' first compiles", Case::games(Span::Compiles), sizes[0], LATENCY),
        ],
        Suite::Threads => vec![
            threads(bench, "fragment", &[Noise, Raymarch, Fractal], AtLeast(1.8)),
            threads(bench, "vertex", &[Triangles, Vertices], AtLeast(1.6)),
        ],
        Suite::Scaling => vec![scaling(bench)],
        Suite::Simulator => {
            let games = Case::games(Span::ToExit(if short { 2 } else { 5 }));
            vec![simulator_on_glmark2(bench), simulator(bench, "on the games", games).0]
        }
        Suite::Memory => vec![memory_on_glmark2(bench), memory_on_a_game(bench)],
        Suite::Recording => vec![recording(bench)],
    };
    tables.retain(|table| !table.cases.is_empty());
    tables
}

/// `driver` under the conditions that hold unless a suite varies them.
fn usual(bench: &Bench<'_>, driver: Driver) -> Renderer {
    let threads = bench.options.threads.last().copied();
    Renderer { threads, ..Renderer::new(driver, bench.options.sizes[0]) }
}

fn beside_peers(
    bench: &mut Bench<'_>,
    title: String,
    cases: Vec<Case>,
    size: Size,
    (mean, worst): Targets,
) -> Table {
    let devices = &bench.options.devices;
    let natural_peers = || devices.iter().map(|device| device.peer()).collect();
    let peers = bench.options.peers.clone().unwrap_or_else(natural_peers);
    let mut ours = Vec::from_iter(devices.iter().map(|&device| (Driver::Ours(device), device)));
    if devices.contains(&Device::Jit) && bench.surroundings.switches.is_some() {
        ours.push((Driver::Switched, Device::Jit));
    }
    let drivers: Vec<_> =
        ours.iter().map(|&(driver, _)| driver).chain(peers.into_iter().map(Driver::Mesa)).collect();
    let renderers: Vec<_> =
        drivers.iter().map(|&driver| Renderer { size, ..usual(bench, driver) }).collect();
    let grid = Grid::measure(bench, cases, &renderers);

    let names: Vec<_> = drivers.iter().map(|&driver| bench.surroundings.name(driver)).collect();
    let times = names.iter().enumerate().map(|(position, name)| grid.times(position, name));
    let mut table = grid.table(title, times.collect());
    for (ours, (_, device)) in ours.into_iter().enumerate() {
        let wanted = Driver::Mesa(device.peer());
        let Some(peer) = drivers.iter().position(|&driver| driver == wanted) else { continue };
        let title = format!("{} / {}", names[ours], names[peer]);
        let ratio = table.columns[ours].over(&table.columns[peer], title.clone());
        if device == Device::Jit {
            let [memory, peers] = [ours, peer].map(|at| grid.peak_memory(at, &names[at]));
            table.judge_mean(&ratio, mean);
            if let Some(worst) = worst {
                table.judge_worst(&ratio, worst);
            }
            let memory = memory.over(&peers, format!("Peak memory, {title}"));
            table.judge_worst(&memory, AtMost(1.0));
            table.columns.extend([ratio, memory]);
        } else {
            table.columns.push(ratio);
        }
    }
    table
}

/// `target` is for two threads over one.
fn threads(bench: &mut Bench<'_>, stage: &str, workloads: &[Workload], target: Bound) -> Table {
    let counts = match &bench.options.threads[..] {
        [] => &[1, 2],
        counts => counts,
    };
    let with = |&count| Renderer { threads: Some(count), ..usual(bench, JIT) };
    let renderers: Vec<_> = counts.iter().map(with).collect();
    let grid = Grid::measure(bench, Case::clients(workloads), &renderers);
    let times =
        counts.iter().enumerate().map(|(at, count)| grid.times(at, &format!("With {count}")));
    let mut table = grid.table(format!("Threads, {stage}-bound"), times.collect());
    for (at, count) in counts.iter().enumerate().skip(1) {
        let speed_up = table.columns[0].over(&table.columns[at], format!("Speed-up with {count}"));
        if [counts[0], *count] == [1, 2] {
            table.judge_worst(&speed_up, target);
        }
        table.columns.push(speed_up);
    }
    table
}

fn scaling(bench: &mut Bench<'_>) -> Table {
    let [tenth, whole] = [10, 100].map(|percent| {
        let cases = [Draws, Triangles, Vertices, Sprites].map(|load| Case::Client(load, percent));
        Grid::measure(bench, cases.into(), &[usual(bench, JIT)])
    });
    let mut table = whole.table("Scaling", vec![tenth.times(0, "A tenth"), whole.times(0, "All")]);
    let ratio = table.columns[1].over(&table.columns[0], "All / a tenth".into());
    table.judge_worst(&ratio, AtMost(11.0));
    table.columns.push(ratio);
    table
}

fn simulator(bench: &mut Bench<'_>, on: &str, cases: Vec<Case>) -> (Table, Grid) {
    let renderers = [Driver::Counting, Driver::Mesa(Peer::Softpipe)].map(|by| usual(bench, by));
    let grid = Grid::measure(bench, cases, &renderers);
    let (ours, theirs) = (grid.times(0, "sim"), grid.times(1, "softpipe"));
    let ratio = ours.over(&theirs, "sim / softpipe".into());
    let mut table = grid.table(format!("The simulator {on}"), vec![ours, theirs, ratio.clone()]);
    table.judge_mean(&ratio, SIMULATOR_TIME);
    (table, grid)
}

fn simulator_on_glmark2(bench: &mut Bench<'_>) -> Table {
    let on = format!("on glmark2 at {}", bench.options.sizes[0]);
    let (mut table, grid) = simulator(bench, &on, Case::glmark2());
    table.columns.push(grid.column(0, "Million simulated cycles a second", |run| {
        Some(run.cycles_per_frame? / 1e3 / run.frame_ms)
    }));
    table
}

fn memory_on_glmark2(bench: &mut Bench<'_>) -> Table {
    let size = *bench.options.sizes.last().expect("the option has a default");
    let counts = if bench.options.short { [2, 6] } else { [4, 16] };
    let renderers = counts.map(|count| Renderer {
        size,
        frames: Some(count),
        ..usual(bench, Driver::Counting)
    });
    let grid = Grid::measure(bench, glmark2_sample(bench), &renderers);
    let peaks = [0, 1].map(|at| grid.peak_memory(at, &format!("{} frames", counts[at])));
    memory(&grid, &format!("on glmark2 at {size}"), peaks)
}

fn memory_on_a_game(bench: &mut Bench<'_>) -> Table {
    let counts = [20, if bench.options.short { 100 } else { 1000 }];
    let grids = counts.map(|count| {
        let case = Case::Game(Game::LONG, Span::ToExit(count));
        Grid::measure(bench, vec![case], &[usual(bench, Driver::Counting)])
    });
    let peaks = [0, 1].map(|at| grids[at].peak_memory(0, &format!("{} frames", counts[at])));
    memory(&grids[0], "on a game", peaks)
}

fn memory(grid: &Grid, on: &str, [few, many]: [Column; 2]) -> Table {
    let growth = many.over(&few, "Many frames / few".into());
    let title = format!("The simulator's memory {on}");
    let mut table = grid.table(title, vec![few, many.clone(), growth.clone()]);
    table.judge_worst(&many, AtMost(1024.0));
    // Later frames of an animation may hold a little more than the first.
    table.judge_worst(&growth, AtMost(1.1));
    table
}

fn recording(bench: &mut Bench<'_>) -> Table {
    let renderers = [JIT, Driver::Recording].map(|driver| usual(bench, driver));
    let grid = Grid::measure(bench, glmark2_sample(bench), &renderers);
    let mut table = grid.table("Recording", vec![grid.times(0, "jit"), grid.times(1, "Recording")]);
    table.columns.push(table.columns[1].over(&table.columns[0], "Recording / jit".into()));
    table
}

/// All scenes, or in a short run those with the most geometry, uploads and passes.
fn glmark2_sample(bench: &Bench<'_>) -> Vec<Case> {
    const DEMANDING: [&str; 4] = ["high-poly", "subdata", "effect=shadow", "refract"];
    let mut cases = Case::glmark2();
    if bench.options.short {
        cases.retain(|case| DEMANDING.iter().any(|word| case.name().contains(word)));
    }
    cases
}
