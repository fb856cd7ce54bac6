//! From an invocation that ends wrongly to the instruction where it first goes wrong.

pub mod gp4;
pub mod jit;

use crate::executor::{Job, Outcome, Step, interpret};

/// How many steps of an invocation are looked at.
const MAX_STEPS: usize = 50_000;

/// The first value that differs.
#[derive(Clone, Debug, Default)]
pub struct Blame {
    /// The instruction's place in the TGSI.
    pub tgsi: Option<usize>,
    /// Its place in the gp4 program, and its text.
    pub gp4: Option<(u32, String)>,
    /// The interpreter's value, then the suspect's.
    pub values: Option<[u32; 2]>,
    /// What else there is to say.
    pub remark: Option<String>,
}

fn trace(job: &Job<'_>) -> (Vec<Step>, Outcome) {
    let mut steps = Vec::new();
    let outcome =
        interpret(job, &mut |step| steps.extend((steps.len() < MAX_STEPS).then_some(step)));
    (steps, outcome)
}

/// When no step stands out: the last write of the first output that is wrong.
fn by_outcome(job: &Job<'_>, steps: &[Step], right: &Outcome, wrong: &Outcome) -> Blame {
    let Some((output, component, values)) = right.first_difference(wrong, job.shader) else {
        let verb = |outcome: &Outcome| match outcome {
            Outcome::Finished(_) => "finishes",
            Outcome::Discarded => "discards",
            Outcome::NeverEnds => "never ends",
        };
        let remark = format!("It {}, where the interpreter {}.", verb(wrong), verb(right));
        return Blame { remark: Some(remark), ..Blame::default() };
    };
    let writes_it = |&at: &usize| {
        job.shader.instructions[at].dst.is_some_and(|dst| {
            dst.file == tilepipe_ir::File::Output
                && dst.index as usize == output
                && dst.mask.contains(component)
        })
    };
    Blame {
        tgsi: steps.iter().map(|step| step.instruction).rfind(writes_it),
        values: Some(values),
        remark: Some("No earlier value stands out; this is the first output that differs.".into()),
        gp4: None,
    }
}
