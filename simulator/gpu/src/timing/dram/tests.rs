//! Traffic whose cost can be worked out on paper.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::stats::Counter::*;
use crate::stats::{Counters, Detail};
use crate::timing::port::{FRACTION, ticks};

/// Round figures: one channel, on which a line takes 8 cycles and a row holds 32 lines.
const PLAIN: &str = "bytes_per_cycle=8 latency=100 channels=1 banks=8 row_bytes=2048 \
    row_miss_cycles=32 bank_opening_gap=0 channel_opening_gap=0 read_queue=32 write_queue=32 \
    read_to_write_cycles=8 write_to_read_cycles=24 refresh_interval=0 refresh_cycles=0";
const ROW: Line = 32;
const READ: bool = false;
const WRITE: bool = true;

struct Bench {
    dram: Dram,
    ledger: Ledger,
}

impl Bench {
    /// [`PLAIN`], with some changes.
    fn new(changes: &str) -> Self {
        let mut gpu = Description { line_bytes: 64, ..Description::default() };
        for setting in PLAIN.split_whitespace().chain(changes.split_whitespace()) {
            let (key, value) = setting.split_once('=').unwrap();
            gpu.set(&format!("dram.{key}"), value).unwrap();
        }
        let mut ledger = Ledger::new(Detail::default(), 0);
        ledger.open_pass([1, 1], None);
        Self { dram: Dram::new(&gpu), ledger }
    }

    fn access(&mut self, arrival: Cycle, line: Line, write: bool) -> Cycle {
        let request = Request { line, class: Class::Color, write, owner: Owner::default() };
        self.dram.access(arrival, request, &mut self.ledger)
    }

    fn drain(&mut self) -> Cycle {
        self.dram.now = self.dram.drain(self.dram.now, &mut self.ledger);
        self.dram.now
    }

    /// Offers all the traffic at once, and returns the cycles until its last burst has ended.
    fn run(&mut self, traffic: impl IntoIterator<Item = (Line, bool)>) -> Cycle {
        let start = self.dram.now;
        for (line, write) in traffic {
            self.access(start, line, write);
        }
        self.drain() - start - Cycle::from(self.dram.figures.latency)
    }

    fn counters(&mut self) -> &Counters {
        self.dram.count(READ, &mut self.ledger);
        self.dram.count(WRITE, &mut self.ledger);
        self.ledger.counters(0)
    }

    fn occupied(&self) -> Cycle {
        self.dram.occupied() >> FRACTION
    }
}

fn stream(lines: Line, write: bool) -> impl Iterator<Item = (Line, bool)> {
    (0..lines).map(move |line| (line, write))
}

/// Lines that hardly ever share a row.
fn scattered(lines: usize, write: bool) -> impl Iterator<Item = (Line, bool)> {
    let next = |x: &u64| Some(x.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(1), next).take(lines).map(move |x| ((x >> 40) as Line, write))
}

/// Two streams that take turns.
fn two_streams(each: Line, writes: [bool; 2]) -> impl Iterator<Item = (Line, bool)> {
    (0..each).flat_map(move |line| [(line, writes[0]), ((1 << 20) + line, writes[1])])
}

#[track_caller]
fn assert_near(measured: u64, expected: u64, percent: u64) {
    let is_near = measured.abs_diff(expected) * 100 <= expected * percent;
    assert!(is_near, "{measured} is not within {percent}% of {expected}");
}

#[test]
fn a_lone_read_takes_the_latency_a_burst_and_any_row_miss() {
    let mut bench = Bench::new("");
    assert_eq!(bench.access(3, 0, READ), 3 + 32 + 8 + 100);
    assert_eq!(bench.access(501, 1, READ), 501 + 8 + 100);
}

#[test]
fn a_stream_hides_every_row_miss_but_its_first() {
    // The next row lies in another bank, which opens it while this one is still in use.
    for write in [READ, WRITE] {
        let mut bench = Bench::new("");
        assert_eq!(bench.run(stream(100 * ROW, write)), 32 + 3200 * 8);
        assert_eq!((bench.counters()[RowMisses], bench.counters()[RowHits]), (100, 3100));
        assert_eq!(bench.counters()[DramBusy], ticks(3200 * 8));
    }
}

#[test]
fn one_bank_hides_no_row_miss() {
    assert_eq!(Bench::new("banks=1").run(stream(100 * ROW, READ)), 100 * (32 + 32 * 8));
    // Before it closes a row that was written, the bank recovers for 24 cycles.
    assert_eq!(Bench::new("banks=1").run(stream(100 * ROW, WRITE)), 100 * (32 + 32 * 8) + 99 * 24);
}

#[test]
fn a_copy_turns_the_bus_twice_for_each_batch_of_writes() {
    // Three quarters of the queue start a batch, and here they all go. So each round is 24 reads,
    // 24 writes, and 8 + 24 cycles of turning. With so many banks, the streams do not meet.
    let mut bench = Bench::new("banks=1024 row_bytes=65536");
    assert_near(bench.run(two_streams(2400, [READ, WRITE])), 100 * (48 * 8 + 32), 1);
    assert_near(bench.counters()[Turnarounds], 200, 1);
    assert_near(bench.occupied(), 100 * (48 * 8 + 32), 1);
    // Without room to gather writes, each round is one read and one write.
    let mut bench = Bench::new("banks=1024 row_bytes=65536 write_queue=1");
    assert_near(bench.run(two_streams(2400, [READ, WRITE])), 2400 * (2 * 8 + 32), 1);
    assert_near(bench.counters()[Turnarounds], 4800, 1);
}

#[test]
fn scattered_reads_are_bound_by_how_fast_rows_open() {
    let cycles = |changes| Bench::new(changes).run(scattered(4000, READ));
    // With banks to spare, by the bus or by the channel's gap between openings.
    assert_near(cycles("banks=1024"), 4000 * 8, 1);
    assert_near(cycles("banks=1024 channel_opening_gap=12"), 4000 * 12, 1);
    // In one bank, by a miss and a burst, or by the bank's gap.
    assert_near(cycles("banks=1"), 4000 * (32 + 8), 1);
    assert_near(cycles("banks=1 bank_opening_gap=60"), 4000 * 60, 1);
    // Two channels have half of the bandwidth each, but open twice as many rows.
    assert_near(cycles("banks=1024 channel_opening_gap=24 channels=2"), 4000 * 12, 3);
}

#[test]
fn a_queue_of_one_opens_one_row_at_a_time() {
    // A row starts to open when the burst before it starts, so a read takes a row miss.
    let mut bench = Bench::new("banks=1024 read_queue=1");
    assert_near(bench.run(scattered(4000, READ)), 4000 * 32, 1);
    // The bus is idle for most of that time, and yet no other request could have used it.
    assert_near(bench.occupied(), 4000 * 32, 1);
}

#[test]
fn the_queue_sorts_two_streams_that_fight_over_a_bank() {
    let run = |changes: &str| {
        let mut bench = Bench::new(&format!("banks=1 {changes}"));
        (bench.run(two_streams(1024, [READ; 2])), bench.counters()[RowMisses])
    };
    // In order, every read misses.
    assert_eq!(run("read_queue=1"), (2048 * (32 + 8), 2048));
    // A queue that holds a row of each stream opens every row once.
    assert_eq!(run("read_queue=64"), (2048 * 8 + 64 * 32, 64));
    // With long rows, the bank changes rows when the queue holds only the other stream's Q reads.
    // While it serves n of those, n / 2 more come in, so they run out at n = 2Q.
    let (cycles, misses) = run("read_queue=16 row_bytes=65536");
    assert_near(misses, 2048 / 32, 8);
    assert_eq!(cycles, 2048 * 8 + misses * 32);
}

#[test]
fn the_write_queue_sorts_by_rows() {
    // The idle bus takes the first 9 writes, which open both rows. Each later batch has 12 writes
    // for either row, and starts with the row that is open.
    let mut bench = Bench::new("banks=1 row_bytes=65536");
    bench.run(two_streams(960, [WRITE; 2]));
    assert_eq!(bench.counters()[RowMisses], 2 + (1920 - 9_u64).div_ceil(24));
}

#[test]
fn refresh_takes_its_share_and_closes_the_rows() {
    // Of every 4000 cycles, 400 go to the refresh and 32 to opening the row again. The other
    // 3568 carry 446 lines, or 443 if the bank must recover from a write for 24. The stream starts
    // half a period before the first refresh.
    for (write, each) in [(READ, 446), (WRITE, 443)] {
        let mut bench = Bench::new("refresh_interval=4000 refresh_cycles=400");
        let lines = (0..each * 50).map(|line| (line % ROW, write));
        assert_eq!(bench.run(lines), 50 * 4000 + 32);
        assert_eq!(bench.counters()[RowMisses], 51);
    }
}

#[test]
fn a_read_waits_for_a_refresh() {
    let mut bench = Bench::new("refresh_interval=4000 refresh_cycles=400");
    bench.access(0, 0, READ);
    // The first refresh lasts from 1800 to 2200.
    assert_eq!(bench.access(1700, 1, READ), 1700 + 8 + 100);
    assert_eq!(bench.access(1900, 2, READ), 2200 + 32 + 8 + 100);
}

#[test]
fn writes_are_accepted_at_once_until_their_queue_is_full() {
    let mut bench = Bench::new("");
    let accepted: Vec<_> = (0..34).map(|line| bench.access(0, line, WRITE)).collect();
    assert_eq!(accepted[..32], [0; 32]);
    // Entries come free as the first batch goes out, after its row miss.
    assert_eq!(accepted[32..], [32, 40]);
}

#[test]
fn an_idle_bus_takes_writes_from_a_quarter_of_the_queue_on() {
    let mut bench = Bench::new("");
    (0..8).for_each(|line| _ = bench.access(0, line, WRITE));
    assert_eq!(bench.counters()[RowMisses], 0);
    bench.access(0, 8, WRITE);
    assert_eq!((bench.counters()[RowMisses], bench.counters()[RowHits]), (1, 8));
}

#[test]
fn rows_that_open_behind_other_bursts_add_no_occupied_time() {
    // Pairs of lines from scattered rows keep a bus of eight banks almost full.
    let mut bench = Bench::new("bytes_per_cycle=10 channel_opening_gap=9 bank_opening_gap=51");
    let pairs = scattered(4000, READ).flat_map(|(line, _)| [(line, READ), (line ^ 1, READ)]);
    let cycles = bench.run(pairs);
    assert_near(cycles, 8000 * 64 / 10, 2);
    assert!((8000 * 64 / 10 - 1..=cycles).contains(&bench.occupied()));
}

#[test]
fn a_read_passes_queued_writes_unless_one_is_to_its_line() {
    let read = |line| {
        let mut bench = Bench::new("");
        bench.access(0, 5, WRITE);
        bench.access(0, line, READ)
    };
    assert_eq!(read(6), 32 + 8 + 100);
    assert_eq!(read(5), 32 + 8 + 24 + 8 + 100);
}

#[test]
fn a_read_does_not_wait_for_requests_that_were_booked_ahead() {
    for write in [READ, WRITE] {
        let mut bench = Bench::new("");
        (0..2 * ROW).for_each(|line| _ = bench.access(10_000, line, write));
        assert_eq!(bench.access(0, 2 * ROW, READ), 32 + 8 + 100);
    }
}

#[test]
fn a_read_between_two_batches_turns_the_bus_twice() {
    let mut bench = Bench::new("write_queue=1");
    bench.access(0, 0, WRITE);
    bench.access(1000, 1, WRITE);
    let before = bench.counters()[Turnarounds];
    bench.access(500, 2, READ);
    bench.access(600, 3, READ);
    assert_eq!(bench.counters()[Turnarounds] - before, 2);
}

#[test]
fn replayed_load_leaves_the_rest_of_the_bus() {
    // 100 of every 128 cycles are taken, which is 12.5 slots. That leaves 3.5 for the stream.
    let mut bench = Bench::new("");
    let (mut lines, mut done) = (0, 0);
    for now in (0..128_000).step_by(128) {
        bench.dram.now = now;
        bench.dram.occupy(now, ticks(100));
        while done < now + 128 + 100 {
            done = bench.access(now, lines % ROW, READ);
            lines += 1;
        }
    }
    assert_near(lines.into(), 3500, 1);
    assert_eq!(bench.counters()[DramBusy], ticks(lines * 8));
    assert_eq!(bench.occupied(), u64::from(lines) * 8);
}

#[test]
fn nothing_before_a_drain_changes_what_follows_it() {
    let figures = "bytes_per_cycle=20 channels=2 refresh_interval=3000 refresh_cycles=200";
    let traffic = || two_streams(1000, [READ, WRITE]);
    let mut used = Bench::new(figures);
    used.run(scattered(777, WRITE).chain(stream(9, READ)));
    assert_eq!(used.run(traffic()), Bench::new(figures).run(traffic()));
}

fn any_figures() -> impl Strategy<Value = String> {
    let key = |name: &'static str, values: &'static [f64]| {
        prop::sample::select(values).prop_map(move |value| format!("{name}={value} "))
    };
    let (times, sizes) = (&[0.0, 1.0, 2.0, 31.0, 200.0, 10_000.0], &[1.0, 2.0, 3.0, 32.0, 200.0]);
    let keys = vec![
        key("bytes_per_cycle", &[0.01, 0.05, 1.0, 20.0, 200.0]),
        key("channels", &[1.0, 2.0, 3.0, 32.0]),
        key("row_bytes", &[64.0, 2048.0, 65536.0]),
        key("banks", sizes),
        key("read_queue", sizes),
        key("write_queue", sizes),
        key("row_miss_cycles", times),
        key("bank_opening_gap", times),
        key("channel_opening_gap", times),
        key("read_to_write_cycles", times),
        key("write_to_read_cycles", times),
        key("refresh_interval", times),
        key("refresh_cycles", times),
    ];
    keys.prop_map(|settings| settings.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_figures_serve_any_traffic(
        figures in any_figures(),
        steps in prop::collection::vec((0..20u64, 0..300u64, 0..400u32, 0..100u32), 1..400),
    ) {
        let mut bench = Bench::new(&figures);
        let (mut lines, mut last, mut occupied) = (0, 0, 0);
        for (pause, ahead, line, kind) in steps {
            bench.dram.now += pause * pause;
            let arrival = bench.dram.now + ahead;
            match kind {
                0 => prop_assert!(bench.dram.drain(bench.dram.now, &mut bench.ledger) >= last),
                1..4 => bench.dram.occupy(bench.dram.now, ticks(line)),
                _ => {
                    let write = kind % 2 == 0;
                    let done = bench.access(arrival, line, write);
                    prop_assert!(done >= arrival + 100 * u64::from(!write));
                    (lines, last) = (lines + 1, last.max(done));
                }
            }
            prop_assert!(bench.occupied() >= occupied);
            occupied = bench.occupied();
        }
        let end = bench.drain();
        prop_assert!(end >= last);
        prop_assert_eq!(bench.counters()[RowHits] + bench.counters()[RowMisses], lines);
        let busy = bench.counters()[DramBusy];
        prop_assert!(busy <= bench.dram.occupied() && busy <= end << FRACTION);
    }
}

#[test]
fn listing_the_draws_that_write_changes_no_time() {
    let times = |detail| {
        let mut bench = Bench { ledger: Ledger::new(detail, 0), ..Bench::new("") };
        let pass = bench.ledger.open_pass([1, 1], None);
        let draws = [0, 1, 2].map(|program| bench.ledger.open_draw(pass, program));
        let mut times = Vec::new();
        for ((line, _), &draw) in scattered(600, WRITE).zip(draws.iter().cycle()) {
            let (line, write) = (line % (24 * ROW), line % 5 != 0);
            let request = Request { line, class: Class::Color, write, owner: draw.into() };
            times.push(bench.dram.access(0, request, &mut bench.ledger));
        }
        times
    };
    assert_eq!(times(Detail::ALL), times(Detail::default()));
}
