//! The plain reference interpreter: four invocations in lockstep, one instruction at a time.

use std::array;

use crate::{
    File, Instruction, Interpolation, Lod, MAX_LOOP_ITERATIONS, Opcode, ReturnType, Sample,
    Semantic, Shape, Src, Stage, SystemValue, ValidShader, Vec4, eval, math,
};

/// One value for each lane of a 2×2 quad: (x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1).
pub type Quad<T> = [T; 4];

/// What lies outside a shader.
pub trait Environment {
    /// Samples a texture for a quad.
    fn sample(&mut self, request: &Sample<'_, 4>) -> Quad<Vec4>;
    /// The colour that a target holds under a lane; the bits of integers if it holds those.
    fn framebuffer(&mut self, target: u16, lane: usize) -> [f32; 4];
    /// Sees each result as it is written, with the swizzled and modified sources that made it.
    /// Components outside the write mask hold any value.
    fn observe(&mut self, _instruction: usize, _lane: usize, _sources: &[Vec4; 3], _result: Vec4) {}
}

/// An invocation passed [`MAX_LOOP_ITERATIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the shader never ends")]
pub struct Runaway;

/// An open block, with the lanes that wait for its end.
enum Block {
    Branch { other_arm: u8 },
    Loop { start: usize, broke: u8, continued: u8 },
    Call { caller: usize, returned: u8 },
}

/// The registers of four invocations of one shader.
#[derive(Debug)]
pub struct Interpreter {
    /// The `IN` registers, which the caller fills.
    pub inputs: Vec<Quad<Vec4>>,
    /// What `VERTEXID` reads.
    pub vertex_ids: Quad<u32>,
    /// What `INSTANCEID` reads.
    pub instance_id: u32,
    /// The uniform buffers from `CONST[1]` on, which the caller fills. Past its end, one reads as zero.
    pub uniform_buffers: Vec<Vec<Vec4>>,
    /// The `OUT` registers after a run.
    pub outputs: Vec<Quad<Vec4>>,
    shader: ValidShader,
    temps: Vec<Quad<Vec4>>,
    addresses: Vec<Quad<Vec4>>,
    subroutines: Vec<usize>,
}

fn lanes(mask: u8) -> impl Iterator<Item = usize> {
    (0..4).filter(move |lane| mask >> lane & 1 != 0)
}

impl Interpreter {
    /// Makes room for a shader's registers.
    pub fn new(shader: &ValidShader) -> Self {
        let zeros = |file| vec![Quad::default(); shader.register_count(file)];
        let code = &shader.instructions;
        Self {
            inputs: zeros(File::Input),
            vertex_ids: [0; 4],
            instance_id: 0,
            uniform_buffers: vec![Vec::new(); shader.uniform_buffers.len()],
            outputs: zeros(File::Output),
            shader: shader.clone(),
            temps: zeros(File::Temp),
            addresses: zeros(File::Addr),
            subroutines: (0..code.len()).filter(|&at| code[at].opcode == Opcode::BgnSub).collect(),
        }
    }

    /// Runs the lanes in the mask `active`, and returns the mask of those that discarded.
    pub fn run(
        &mut self,
        mut active: u8,
        constants: &[Vec4],
        environment: &mut dyn Environment,
    ) -> Result<u8, Runaway> {
        for file in [&mut self.outputs, &mut self.temps, &mut self.addresses] {
            file.fill(Quad::default());
        }
        let shader = self.shader.clone();
        let (mut at, mut discarded, mut blocks) = (0, 0, Vec::new());
        let mut iterations = [0; 4];
        loop {
            let code = &shader.instructions[at];
            let those = |test: fn(Vec4) -> bool| {
                let passes = |&lane: &usize| test(self.read(code.src[0], lane, constants));
                lanes(active).filter(passes).fold(0, |mask, lane| mask | 1 << lane)
            };
            match code.opcode {
                Opcode::End => return Ok(discarded),
                Opcode::Kill => discarded |= active,
                Opcode::KillIf => {
                    discarded |= those(|a| a.iter().any(|&c| f32::from_bits(c) < 0.0))
                }
                Opcode::If | Opcode::Uif => {
                    let taken = match code.opcode {
                        Opcode::If => those(|a| f32::from_bits(a[0]) != 0.0),
                        _ => those(|a| a[0] != 0),
                    };
                    blocks.push(Block::Branch { other_arm: active & !taken });
                    active = taken;
                }
                Opcode::Cal if active != 0 => {
                    blocks.push(Block::Call { caller: at, returned: 0 });
                    at = self.subroutines[code.callee as usize];
                }
                _ if code.dst.is_some() => self.execute(at, code, active, constants, environment),
                opcode => {
                    let next = steer(opcode, at, &mut active, &mut blocks);
                    if opcode == Opcode::EndLoop && next != at {
                        lanes(active).for_each(|lane| iterations[lane] += 1);
                        if iterations.iter().any(|&count| count > MAX_LOOP_ITERATIONS) {
                            return Err(Runaway);
                        }
                    }
                    at = next;
                }
            }
            at += 1;
        }
    }

    fn execute(
        &mut self,
        at: usize,
        code: &Instruction,
        active: u8,
        constants: &[Vec4],
        environment: &mut dyn Environment,
    ) {
        let Some(dst) = code.dst.filter(|_| active != 0) else { return };
        let mut sources = Quad::<[Vec4; 3]>::default();
        for lane in lanes(active) {
            for (value, &src) in sources[lane].iter_mut().zip(&code.src) {
                *value = self.read(src, lane, constants);
            }
        }
        let whole_quad = active == 0xf && self.shader.stage == Stage::Fragment;
        let floats = || sources.map(|lane| lane.map(|source| source.map(f32::from_bits)));
        let bits = |quad: Quad<[f32; 4]>| quad.map(|lane| lane.map(f32::to_bits));
        let pinned = |quad: Quad<Vec4>| quad.map(|lane| lane.map(math::pin_nan));
        let results = match code.opcode.info().shape {
            Shape::Derivative if whole_quad => {
                pinned(bits(derivative(code.opcode, floats().map(|s| s[0]))))
            }
            Shape::Derivative => Quad::default(),
            Shape::Texture => {
                let texels = sample(&self.shader, code, floats(), active, environment);
                let returns = self.shader.sampler_of(code).map(|sampler| sampler.returns);
                let are_floats = returns == Some(ReturnType::Float) && code.opcode != Opcode::Txq;
                if are_floats { pinned(texels) } else { texels }
            }
            Shape::FramebufferFetch => {
                let port = self.shader.outputs[code.src[0].index as usize];
                let Semantic::Color(target) = port.semantic else {
                    unreachable!("the validator allows colours alone")
                };
                let colors = bits(array::from_fn(|lane| environment.framebuffer(target, lane)));
                if port.raw { colors } else { pinned(colors) }
            }
            _ => sources.map(|lane| eval::vector(code.opcode, &lane).unwrap_or_default()),
        };
        for lane in lanes(active) {
            let mut result = results[lane].map(|bits| code.width.round(bits));
            if code.saturate {
                result = result.map(|bits| math::saturate(f32::from_bits(bits)).to_bits());
            }
            environment.observe(at, lane, &sources[lane], result);
            let index = self.resolve(dst.as_src(), lane);
            let file = match dst.file {
                File::Output => &mut self.outputs,
                File::Addr => &mut self.addresses,
                _ => &mut self.temps,
            };
            dst.mask.components().for_each(|c| file[index][lane][c] = result[c]);
        }
    }

    fn resolve(&self, operand: Src, lane: usize) -> usize {
        let Some(by) = operand.indirect else { return operand.index as usize };
        let array = self.shader.array_around(operand).expect("the validator demands an array");
        let offset = self.addresses[usize::from(by.register)][lane][usize::from(by.component)];
        let element = (operand.index - array.first).wrapping_add(offset).cast_signed();
        array.first as usize + element.clamp(0, array.len as i32 - 1) as usize
    }

    fn is_interpolated(&self, input: usize) -> bool {
        self.shader.stage == Stage::Fragment
            && self.shader.inputs[input].interpolation != Interpolation::Constant
    }

    fn read(&self, src: Src, lane: usize, constants: &[Vec4]) -> Vec4 {
        let index = self.resolve(src, lane);
        let register = match src.file {
            File::Input if self.is_interpolated(index) => {
                self.inputs[index][lane].map(math::pin_nan)
            }
            File::Input => self.inputs[index][lane],
            File::Temp => self.temps[index][lane],
            File::Const => {
                let buffer = match usize::from(src.buffer).checked_sub(1) {
                    Some(position) => &self.uniform_buffers[position],
                    None => constants,
                };
                buffer.get(index).copied().unwrap_or_default()
            }
            File::Imm => self.shader.immediates[index],
            File::SystemValue => match self.shader.system_values[index] {
                SystemValue::VertexId => [self.vertex_ids[lane]; 4],
                SystemValue::InstanceId => [self.instance_id; 4],
            },
            File::Output | File::Addr | File::Sampler => Vec4::default(),
        };
        src.swizzle.0.map(|c| eval::modify(register[usize::from(c)], src.absolute, src.negate))
    }
}

/// Follows unconditional control flow, and returns the instruction to go on after.
fn steer(opcode: Opcode, at: usize, active: &mut u8, blocks: &mut Vec<Block>) -> usize {
    match (opcode, blocks.last_mut()) {
        (Opcode::BgnLoop, _) => blocks.push(Block::Loop { start: at, broke: 0, continued: 0 }),
        (Opcode::Else, Some(Block::Branch { other_arm })) => std::mem::swap(active, other_arm),
        (Opcode::EndLoop, Some(Block::Loop { start, continued, .. }))
            if *active | *continued != 0 =>
        {
            *active |= std::mem::take(continued);
            return *start;
        }
        (Opcode::EndIf | Opcode::EndLoop | Opcode::EndSub, _) => match blocks.pop() {
            Some(Block::Branch { other_arm: waiting } | Block::Loop { broke: waiting, .. }) => {
                *active |= waiting;
            }
            Some(Block::Call { caller, returned }) => {
                *active |= returned;
                return caller;
            }
            None => unreachable!("the validator matches blocks"),
        },
        (Opcode::Brk | Opcode::Cont | Opcode::Ret, _) => {
            let waiting = blocks.iter_mut().rev().find_map(|block| match (opcode, block) {
                (Opcode::Brk, Block::Loop { broke, .. }) => Some(broke),
                (Opcode::Cont, Block::Loop { continued, .. }) => Some(continued),
                (Opcode::Ret, Block::Call { returned, .. }) => Some(returned),
                _ => None,
            });
            // A return from the main program waits for nothing.
            *waiting.unwrap_or(&mut 0) |= std::mem::take(active);
        }
        _ => {}
    }
    at
}

fn derivative(opcode: Opcode, values: Quad<[f32; 4]>) -> Quad<[f32; 4]> {
    let step = if opcode == Opcode::Ddx { 1 } else { 2 };
    array::from_fn(|lane| array::from_fn(|c| values[lane | step][c] - values[lane & !step][c]))
}

fn sample(
    shader: &ValidShader,
    code: &Instruction,
    sources: Quad<[[f32; 4]; 3]>,
    active: u8,
    environment: &mut dyn Environment,
) -> Quad<Vec4> {
    let [mut at, across, up]: [[Quad<f32>; 4]; 3] =
        array::from_fn(|source| array::from_fn(|axis| sources.map(|lane| lane[source][axis])));
    let w = at[3];
    if code.opcode == Opcode::Txp {
        at = at.map(|axis| array::from_fn(|lane| axis[lane] * math::rcp(w[lane])));
    }
    let lod = match code.opcode {
        Opcode::Txl => Lod::Explicit(&w),
        Opcode::Txf => Lod::Texel(&w),
        Opcode::Txq => Lod::Size(&at[0]),
        Opcode::Txd => {
            Lod::Gradients([&across[0], &across[1], &across[2]], [&up[0], &up[1], &up[2]])
        }
        _ if shader.stage != Stage::Fragment => Lod::Zero,
        Opcode::Txb => Lod::Bias(&w),
        Opcode::Txb2 => Lod::Bias(&across[0]),
        _ => Lod::Implicit,
    };
    let sampler = code.sampler().unwrap_or_default();
    let reference = shader.samplers[sampler as usize].target.reference_axis();
    let reference = reference.filter(|_| code.opcode != Opcode::Txq).map(|axis| &at[axis]);
    let request = Sample::new(sampler, at.each_ref(), lod);
    environment.sample(&Sample { reference, offset: code.offset, active: active.into(), ..request })
}
