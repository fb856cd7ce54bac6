//! Host code cannot be traced, so the shader is rewritten to show the result of its nth step.

use tilepipe_ir::{
    Dst, File, Instruction, Opcode, Port, Semantic, Shader, Src, Stage, ValidShader, Vec4,
};
use tilepipe_pipe::Error;

use super::{Blame, by_outcome, trace};
use crate::Backends;
use crate::executor::{Jit, Job, Outcome, same};

fn is_probed(code: &Instruction) -> bool {
    code.dst.is_some_and(|dst| dst.file != File::Addr)
}

/// The shader, never discarding, with one more constant that numbers a step, and one more output
/// that takes that step's result.
fn with_probe(shader: &ValidShader) -> Result<ValidShader, Error> {
    let mut probed = Shader::clone(shader);
    let [result, count, hit, kept] = [0, 1, 2, 3].map(|n| Dst::new(File::Temp, shader.temps + n));
    let wanted = Src::new(File::Const, shader.constants);
    let one = Src::new(File::Imm, shader.immediates.len() as u32);
    let output = Dst::new(File::Output, shader.outputs.len() as u32);
    probed.temps += 4;
    probed.constants += 1;
    probed.immediates.push([1; 4]);
    let semantic = if shader.stage == Stage::Vertex { Semantic::Generic } else { Semantic::Color };
    probed.outputs.push(Port { raw: true, ..Port::new(semantic(u16::MAX)) });

    probed.instructions.clear();
    for code in shader
        .instructions
        .iter()
        .filter(|code| !matches!(code.opcode, Opcode::Kill | Opcode::KillIf))
    {
        if let Some(dst) = code.dst.filter(|_| is_probed(code)) {
            probed.instructions.extend([
                Instruction { dst: Some(result.masked(dst.mask)), ..code.clone() },
                Instruction::new(Opcode::Useq, Some(hit), &[count.as_src(), wanted]),
                Instruction::new(
                    Opcode::Ucmp,
                    Some(kept),
                    &[hit.as_src(), result.as_src(), kept.as_src()],
                ),
                Instruction::new(Opcode::Mov, Some(output), &[kept.as_src()]),
                Instruction::new(Opcode::Uadd, Some(count), &[count.as_src(), one]),
            ]);
        }
        probed.instructions.push(code.clone());
    }
    probed.validate().map_err(|error| Error::Compile(error.to_string()))
}

pub fn find(job: &Job<'_>, wrong: &Outcome, backends: &Backends) -> Result<Blame, Error> {
    let (steps, right) = trace(job);
    let shader = with_probe(job.shader)?;
    let jit = Jit::compile(&shader, backends)?;
    let mut constants = job.constants.to_vec();
    constants.resize(shader.constants as usize, Vec4::default());

    let probed = steps.iter().filter(|step| is_probed(&job.shader.instructions[step.instruction]));
    for (step, number) in probed.zip(0..) {
        constants[job.shader.constants as usize] = [number; 4];
        let Outcome::Finished(outputs) =
            jit.run(&Job { shader: &shader, constants: &constants, ..*job })
        else {
            break;
        };
        let got = outputs[job.shader.outputs.len()];
        let written = job.shader.instructions[step.instruction]
            .dst
            .into_iter()
            .flat_map(|dst| dst.mask.components());
        if let Some(values) = written.map(|c| [step.result[c], got[c]]).find(|&[a, b]| !same(a, b))
        {
            return Ok(Blame {
                tgsi: Some(step.instruction),
                values: Some(values),
                ..Blame::default()
            });
        }
    }
    Ok(by_outcome(job, &steps, &right, wrong))
}
