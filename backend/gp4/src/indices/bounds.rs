//! The least and the greatest that each integer can be, where a walk through the program is.

use tilepipe_ir::{MAX_LOOP_ITERATIONS, Opcode as Tgsi};
use tilepipe_opt::ssa::{Jump, Loop, Op, Program, Value};

/// Wider than a value, so that overflow shows.
#[derive(Clone, Copy)]
pub struct Interval([i64; 2]);

const ANY: Interval = Interval([i32::MIN as i64, i32::MAX as i64]);

/// A draw is abandoned before a counter has changed more often.
const MOST_STEPS: i64 = MAX_LOOP_ITERATIONS as i64 + 1;

impl Interval {
    /// What holds these numbers, or anything if one of them would wrap.
    fn around(numbers: &[i64]) -> Self {
        let ends = [numbers.iter().min(), numbers.iter().max()];
        match ends.map(|end| end.copied().filter(|&end| i32::try_from(end).is_ok())) {
            [Some(least), Some(most)] => Self([least, most]),
            _ => ANY,
        }
    }

    /// The result of an operation that is monotonic in each operand.
    fn with(self, other: Self, operation: fn(i64, i64) -> i64) -> Self {
        Self::around(self.0.map(|a| other.0.map(|b| operation(a, b))).as_flattened())
    }

    pub fn plus(self, offset: i32) -> Self {
        Self::around(&self.0.map(|end| end + i64::from(offset)))
    }

    pub fn ends(self) -> [i32; 2] {
        self.0.map(|end| end as i32)
    }
}

pub struct Bounds {
    intervals: Vec<Interval>,
    /// What each assumption has replaced.
    assumed: Vec<(Value, Interval)>,
}

impl Bounds {
    pub fn new(program: &Program) -> Self {
        let literal = |bits: u32| Interval([bits.cast_signed().into(); 2]);
        let intervals = program.values().map(|value| program.bits(value).map_or(ANY, literal));
        Self { intervals: intervals.collect(), assumed: Vec::new() }
    }

    pub fn of(&self, value: Value) -> Interval {
        self.intervals[value.index()]
    }

    pub fn define(&mut self, program: &Program, value: Value) {
        let Op::Alu(opcode) = program[value].op else { return };
        let arg = |position: usize| self.of(program[value].args[position]);
        self.intervals[value.index()] = match opcode {
            Tgsi::Uadd => arg(0).with(arg(1), |a, b| a + b),
            Tgsi::Umul => arg(0).with(arg(1), |a, b| a * b),
            Tgsi::Umad => arg(0).with(arg(1), |a, b| a * b).with(arg(2), |a, b| a + b),
            Tgsi::Ineg => Interval::around(&arg(0).0.map(|end| -end)),
            Tgsi::Imin => arg(0).with(arg(1), i64::min),
            Tgsi::Imax => arg(0).with(arg(1), i64::max),
            Tgsi::Ucmp => Interval::around([arg(1).0, arg(2).0].as_flattened()),
            _ => ANY,
        };
    }

    /// Bounds the parameters that change by a literal each time round.
    pub fn define_counters(&mut self, program: &Program, repeat: &Loop) {
        for (position, (&param, &first)) in repeat.params.iter().zip(&repeat.initial).enumerate() {
            // A step that is no literal may travel anywhere.
            let mut travels = vec![0];
            repeat.body.for_each_exit(&mut |exit| {
                if exit.jump == Jump::Continue {
                    let step = step(program, param, exit.values[position]);
                    travels.push(step.map_or(i64::MAX, |step| step * MOST_STEPS));
                }
            });
            let travel = Interval::around(&travels);
            self.intervals[param.index()] = self.of(first).with(travel, |a, b| a + b);
        }
    }

    /// Takes `condition` to be true or false from here on.
    pub fn assume(&mut self, program: &Program, condition: Value, holds: bool) {
        let (lower, upper, gap) = match (program[condition].op, &program[condition].args[..], holds)
        {
            (Op::Alu(Tgsi::Islt), &[a, b], true) | (Op::Alu(Tgsi::Isge), &[a, b], false) => {
                (a, b, 1)
            }
            (Op::Alu(Tgsi::Islt), &[a, b], false) | (Op::Alu(Tgsi::Isge), &[a, b], true) => {
                (b, a, 0)
            }
            _ => return,
        };
        let ([least, high], [low, most]) = (self.of(lower).0, self.of(upper).0);
        for (value, ends) in
            [(lower, [least, high.min(most - gap)]), (upper, [low.max(least + gap), most])]
        {
            // Code that never runs may as well be clamped.
            if ends[0] <= ends[1] {
                self.assumed.push((value, self.of(value)));
                self.intervals[value.index()] = Interval(ends);
            }
        }
    }

    /// A mark for [`Bounds::forget`].
    pub fn facts(&self) -> usize {
        self.assumed.len()
    }

    /// Takes back what has been assumed since `facts`.
    pub fn forget(&mut self, facts: usize) {
        for (value, interval) in self.assumed.drain(facts..).rev() {
            self.intervals[value.index()] = interval;
        }
    }
}

/// `next - counter`, if that is a literal.
fn step(program: &Program, counter: Value, next: Value) -> Option<i64> {
    match (program[next].op, &program[next].args[..]) {
        _ if next == counter => Some(0),
        (Op::Alu(Tgsi::Uadd), &[a, b] | &[b, a]) if a == counter => {
            program.bits(b).map(|bits| bits.cast_signed().into())
        }
        _ => None,
    }
}
