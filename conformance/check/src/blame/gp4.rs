//! Matches the gp4 core's trace with the interpreter's.
//!
//! The back end reorders, merges and splits instructions, so the traces are matched by value. Each
//! gp4 instruction names the TGSI instructions that it stands for. It is at fault if it gives a
//! value that none of them gave, while one that they gave never turns up.

use std::collections::HashMap;

use tilepipe_ir::{Opcode, Shader, ValidShader, WriteMask};
use tilepipe_pipe::{Error, ProgramId};

use super::{Blame, MAX_STEPS, by_outcome, trace};
use crate::Backends;
use crate::executor::{Gp4, Issued, Job, Outcome, Step, same};

/// Whether a gp4 value stands for a TGSI one; a true comparison has several spellings.
fn matches(tgsi: u32, gp4: u32) -> bool {
    same(tgsi, gp4) || tgsi == !0 && [1, 1f32.to_bits()].contains(&gp4)
}

/// What a TGSI instruction read and gave, one of the times that it ran.
#[derive(Clone)]
struct Run {
    read: Vec<u32>,
    given: Vec<u32>,
}

/// A value that a TGSI instruction gave in one of its runs.
#[derive(Clone, Copy)]
struct Due {
    instruction: usize,
    run: usize,
    value: u32,
}

/// One step of the gp4 trace.
#[derive(Clone)]
struct Event<'a> {
    issued: Issued<'a>,
    /// The TGSI instructions that it stands for.
    origins: Vec<usize>,
    /// Whether one of those saturates.
    saturates: bool,
    /// Whether one of those compares.
    compares: bool,
    /// How often it has been issued before.
    run: usize,
    mask: WriteMask,
}

impl Event<'_> {
    fn text(&self) -> &str {
        self.issued.program.instruction_text(self.issued.instruction)
    }

    fn values(&self) -> impl Iterator<Item = u32> + Clone {
        self.mask.components().map(|component| self.issued.result[component])
    }

    /// Whether it only brings values to where another instruction wants them.
    fn is_copy(&self) -> bool {
        let text = self.text();
        (text.starts_with("MOV") || text.starts_with("SWZ"))
            && !text.contains("result.")
            && !self.saturates
    }

    fn is_run_of(&self, other: &Self) -> bool {
        std::ptr::eq(self.info(), other.info())
    }

    fn info(&self) -> &tilepipe_isa::Info {
        &self.issued.program.info()[self.issued.instruction as usize]
    }

    /// What it left in a component of a scoreboard entry, if it wrote that.
    fn wrote(&self, entry: u16, component: usize) -> Option<u32> {
        let info = self.info();
        let mut writes = info.writes.iter().zip(&info.write_masks);
        writes
            .any(|(&to, mask)| to == entry && mask.contains(component))
            .then(|| self.issued.result[component])
    }

    fn blame(
        &self,
        tgsi: Option<usize>,
        values: Option<[u32; 2]>,
        remark: Option<String>,
    ) -> Blame {
        let gp4 = Some((self.issued.instruction, self.text().to_owned()));
        Blame { tgsi: tgsi.or(self.origins.last().copied()), gp4, values, remark }
    }
}

/// The write mask in an instruction's text.
fn write_mask(text: &str) -> WriteMask {
    let destination = text
        .split([' ', '\t', ',', '('])
        .filter(|word| !word.is_empty())
        .nth(1)
        .unwrap_or_default();
    let suffix = destination.rsplit_once('.').map_or("xyzw", |(_, suffix)| suffix);
    let bit = |letter| "xyzw".find(letter).or("rgba".find(letter)).map(WriteMask::only);
    suffix
        .chars()
        .try_fold(WriteMask::NONE, |mask, letter| Some(mask | bit(letter)?))
        .unwrap_or(WriteMask::XYZW)
}

struct Traces<'a> {
    /// By instruction.
    tgsi: Vec<Vec<Run>>,
    gp4: Vec<Event<'a>>,
}

impl Traces<'_> {
    fn given(&self, instruction: usize) -> impl Iterator<Item = Due> {
        let runs = self.tgsi[instruction].iter().enumerate();
        runs.flat_map(move |(run, Run { given, .. })| {
            given.iter().map(move |&value| Due { instruction, run, value })
        })
    }

    /// The values that an event's should be among. Those that merged instructions only hand to each
    /// other are left out.
    fn due(&self, event: &Event<'_>) -> Vec<Due> {
        let is_handed_on = |due: &Due| {
            let others = event.origins.iter().filter(|&&other| other != due.instruction);
            let mut runs = others.filter_map(|&other| self.tgsi[other].get(due.run));
            runs.any(|run| run.read.contains(&due.value) && !run.given.contains(&due.value))
        };
        event
            .origins
            .iter()
            .flat_map(|&at| self.given(at))
            .filter(|due| !is_handed_on(due))
            .collect()
    }

    /// Whether a value comes from the event at `position`, from another run of it, or from a later
    /// instruction. An earlier one's value may have been a mere step on the way.
    fn turns_up(&self, due: &Due, position: usize) -> bool {
        let all = self.gp4.iter().enumerate();
        let mut finals =
            all.filter(|&(when, other)| when >= position || other.is_run_of(&self.gp4[position]));
        finals.any(|(_, other)| {
            other.origins.contains(&due.instruction)
                && other.values().any(|value| matches(due.value, value))
        })
    }

    /// Both truth values turn up sooner or later, so comparisons are matched run by run.
    fn wrong_truth(&self, position: usize, due: &[Due]) -> Option<(Due, u32)> {
        let event = &self.gp4[position];
        let goes_on = |later: &Event<'_>| {
            !later.is_run_of(event)
                && !later.is_copy()
                && later.origins.iter().any(|at| event.origins.contains(at))
        };
        let mut left: Vec<_> = due.iter().filter(|due| due.run == event.run).copied().collect();
        let mut take =
            |value| left.iter().position(|due| matches(due.value, value)).map(|at| left.remove(at));
        let strays: Vec<_> = event.values().filter(|&value| take(value).is_none()).collect();
        let found = (*left.first()?, *strays.first()?);
        (!self.gp4[position..].iter().any(goes_on)).then_some(found)
    }

    /// The first event that gives a stray value in place of one that is due.
    fn first_stray(&self) -> Option<Blame> {
        let mut dues = HashMap::new();
        let mut computing = self.gp4.iter().enumerate().filter(|(_, event)| !event.is_copy());
        computing.find_map(|(position, event)| {
            let due = dues.entry(&event.origins).or_insert_with(|| self.due(event));
            let (due, stray) = if event.compares {
                self.wrong_truth(position, due)?
            } else {
                let stray = event
                    .values()
                    .find(|&value| !due.iter().any(|due| matches(due.value, value)))?;
                (*due.iter().find(|due| !self.turns_up(due, position))?, stray)
            };
            let own = || event.blame(Some(due.instruction), Some([due.value, stray]), None);
            Some(self.wrong_operand(position, due.run).unwrap_or_else(own))
        })
    }

    /// Finds why a register that an event reads lacks the operand of a run: another instruction
    /// wrote over it, or a copy brought the wrong one.
    fn wrong_operand(&self, position: usize, run: usize) -> Option<Blame> {
        let reader = &self.gp4[position];
        let runs = reader.origins.iter().filter_map(|&at| self.tgsi[at].get(run));
        let operands: Vec<_> = runs.flat_map(|run| run.read.iter().copied()).collect();
        let is_operand = |value: u32| {
            operands.iter().any(|&operand| operand << 1 == value << 1 || matches(operand, value))
        };
        let earlier = self.gp4[..position]
            .iter()
            .rev()
            .take_while(|event| std::ptr::eq(event.issued.program, reader.issued.program));
        let reads = reader.info().reads.iter().zip(&reader.info().read_masks);
        let mut components =
            reads.flat_map(|(&entry, mask)| mask.components().map(move |c| (entry, c)));
        components.find_map(|(entry, component)| {
            let history: Vec<_> = earlier
                .clone()
                .filter_map(|event| Some((event, event.wrote(entry, component)?)))
                .collect();
            let Some(age) = history.iter().position(|&(_, value)| is_operand(value)) else {
                let &(copy, _) = history.first().filter(|(writer, _)| writer.is_copy())?;
                let remark = format!("It brings `{}` the wrong operand.", reader.text());
                return Some(copy.blame(None, None, Some(remark)));
            };
            let (culprit, value) = history[age.checked_sub(1)?];
            // An expansion of one TGSI instruction may well build on its operand's register.
            let is_step_of_reader = !culprit.is_run_of(reader) && culprit.origins == reader.origins;
            let (name, reader) = (["x", "y", "z", "w"][component], reader.text());
            let remark = format!(
                "It overwrites the {name} component of a register, which `{reader}` still needs."
            );
            (!is_step_of_reader)
                .then(|| culprit.blame(None, Some([history[age].1, value]), Some(remark)))
        })
    }

    /// The test that led the core into code that the interpreter never ran.
    fn wrong_turn(&self) -> Option<Blame> {
        let never_ran = |event: &Event<'_>| {
            !event.origins.is_empty() && event.origins.iter().all(|&at| self.tgsi[at].is_empty())
        };
        let astray = self.gp4.iter().position(never_ran)?;
        let test = self.gp4[..astray].iter().rfind(|event| event.text().contains(".CC"))?;
        let remark = format!(
            "The core then runs `{}`, which the interpreter does not.",
            self.gp4[astray].text()
        );
        Some(test.blame(None, None, Some(remark)))
    }
}

/// The shader with each instruction's place, from 1, for its line. The back end carries these into
/// its comments.
fn numbered(shader: &ValidShader) -> Result<ValidShader, Error> {
    let mut numbered = Shader::clone(shader);
    numbered.instructions.iter_mut().zip(1..).for_each(|(code, line)| code.line = line);
    numbered.validate().map_err(|error| Error::Compile(error.to_string()))
}

fn runs_by_instruction(shader: &ValidShader, steps: &[Step]) -> Vec<Vec<Run>> {
    let mut runs = vec![Vec::new(); shader.instructions.len()];
    for step in steps {
        let code = &shader.instructions[step.instruction];
        let needed = |source| {
            shader
                .components_needed(code, source)
                .components()
                .map(move |c| step.sources[source][c])
        };
        runs[step.instruction].push(Run {
            read: (0..code.src.len().min(step.sources.len())).flat_map(needed).collect(),
            given: code
                .dst
                .iter()
                .flat_map(|dst| dst.mask.components())
                .map(|c| step.result[c])
                .collect(),
        });
    }
    runs
}

fn compares(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Slt | Sle | Sgt | Sge | Seq | Sne | Fslt | Fsge | Fseq | Fsne)
        || matches!(opcode, Islt | Isge | Uslt | Usge | Useq | Usne)
}

/// Runs `gp4`, whose comments name the lines of `commented`.
fn events<'a>(gp4: &'a Gp4, commented: &ValidShader, job: &Job<'_>) -> (Vec<Event<'a>>, Outcome) {
    let code = &commented.instructions;
    let (mut events, mut latest) = (Vec::<Event<'a>>::new(), HashMap::new());
    let outcome = gp4.run(job, &mut |issued| {
        let Issued { program, instruction, .. } = issued;
        if events.len() == MAX_STEPS {
            return;
        }
        events.push(
            match latest.insert((std::ptr::from_ref(program), instruction), events.len()) {
                Some(previous) => Event {
                    issued,
                    run: events[previous].run + 1,
                    ..Event::clone(&events[previous])
                },
                None => {
                    let lines: Vec<_> = program.source_lines(instruction).collect();
                    let origins: Vec<_> =
                        (0..code.len()).filter(|&at| lines.contains(&code[at].line)).collect();
                    Event {
                        issued,
                        saturates: origins.iter().any(|&at| code[at].saturate),
                        compares: !origins.is_empty()
                            && origins.iter().all(|&at| compares(code[at].opcode)),
                        origins,
                        run: 0,
                        mask: write_mask(program.instruction_text(instruction)),
                    }
                }
            },
        );
    });
    (events, outcome)
}

pub fn find(job: &Job<'_>, id: ProgramId, backends: &Backends) -> Result<Blame, Error> {
    let (steps, right) = trace(job);
    let numbered = numbered(job.shader)?;
    // An outlined instruction stands for many, but names one.
    let mut inline = backends.clone();
    inline.sim.compiler =
        format!("{},-outline", backends.sim.compiler).parse().expect("the pass exists");
    let mut gp4 = Gp4::compile(id, &numbered, &inline)?;
    if gp4.run(job, &mut drop).agrees_with(&right, job.shader) {
        gp4 = Gp4::compile(id, &numbered, backends)?;
    }
    // A user's text has GLSL lines in its comments, or nothing.
    let (events, wrong) = events(&gp4, if gp4.replaced { job.shader } else { &numbered }, job);

    let traces = Traces { tgsi: runs_by_instruction(job.shader, &steps), gp4: events };
    Ok(traces.first_stray().or_else(|| traces.wrong_turn()).unwrap_or_else(|| {
        let blame = by_outcome(job, &steps, &right, &wrong);
        let gave_it = |event: &Event<'_>| {
            blame.values.is_some_and(|[_, wrong]| event.values().any(|value| value == wrong))
        };
        let Some(last) = traces.gp4.iter().rposition(gave_it) else { return blame };
        let own = || traces.gp4[last].blame(blame.tgsi, blame.values, blame.remark);
        traces.wrong_operand(last, traces.gp4[last].run).unwrap_or_else(own)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn write_masks_are_read_from_the_text() {
        assert_eq!(write_mask("MAD.SAT R0.xz, R1.y, R2, R3"), WriteMask(0b0101));
        assert_eq!(write_mask("MOV.U  R1.w(NE.x), R0.x"), WriteMask(0b1000));
        assert_eq!(write_mask("MOV result.color, R0.x"), WriteMask::XYZW);
        assert_eq!(write_mask("MOV result.color.rg, R0"), WriteMask(0b0011));
        assert_eq!(write_mask("ADD R2, R0.x, R1"), WriteMask::XYZW);
    }
}
