//! Runs a shader through the interpreter and through each generator, and compares every bit.

use std::array;

use tilepipe_clif::{
    Generator, Input, Kernel, LANES, LaneMask, Options, Row, Sample, Scratch, Textures, Uniforms,
};
use tilepipe_ir::{Environment, Interpreter, Quad, Runaway, ValidShader, Vec4, math};
use tilepipe_random::texel;

/// What one batch reads.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub constants: Vec<Vec4>,
    /// From `CONST[1]` on.
    pub buffers: Vec<Vec<u8>>,
    /// By register, then by lane.
    pub inputs: Vec<[Vec4; LANES]>,
    pub lanes: LaneMask,
}

/// The outputs of each lane, and the lanes that did not discard.
type Outcome = Result<(Vec<Vec<Vec4>>, LaneMask), Runaway>;

/// Each generator that this machine can run.
pub fn generators() -> impl Iterator<Item = Generator> {
    Generator::ALL.into_iter().filter(|generator| generator.is_supported())
}

/// Returns whether every batch ran to its end.
#[track_caller]
pub fn check(shader: &ValidShader, compiler: &tilepipe_opt::Options, batches: &[Batch]) -> bool {
    let expected: Vec<_> = batches.iter().map(|batch| interpret(shader, batch)).collect();
    let mut scratch = Scratch::default();
    for generator in generators() {
        let mut options = Options::default();
        options.generator = generator;
        options.compiler = compiler.clone();
        let kernel =
            Kernel::compile(shader, &options).unwrap_or_else(|error| panic!("{error}\n{shader}"));
        for (batch, expected) in batches.iter().zip(&expected) {
            let context = || format!("{generator:?}, constants {:x?}\n{shader}", batch.constants);
            match (execute(&kernel, shader, batch, &mut scratch), expected) {
                (Ok((outputs, kept)), Ok((expected, expected_kept))) => {
                    assert_eq!(kept, *expected_kept, "{}", context());
                    for lane in (0..LANES).filter(|lane| batch.lanes >> lane & 1 != 0) {
                        let (got, want) =
                            (outputs[lane].as_flattened(), expected[lane].as_flattened());
                        let same = got.iter().zip(want).enumerate().all(|(at, (&a, &b))| {
                            a == b || !shader.outputs[at / 4].raw && math::same_bits(a, b)
                        });
                        let inputs =
                            || batch.inputs.iter().map(|input| input[lane]).collect::<Vec<_>>();
                        assert!(
                            same,
                            "{:x?} gave {got:x?}, not {want:x?}; {}",
                            inputs(),
                            context()
                        );
                    }
                }
                (got, want) => assert_eq!(got.is_ok(), want.is_ok(), "{}", context()),
            }
        }
    }
    expected.iter().all(Result::is_ok)
}

fn interpret(shader: &ValidShader, batch: &Batch) -> Outcome {
    let mut interpreter = Interpreter::new(shader);
    for (registers, bytes) in interpreter.uniform_buffers.iter_mut().zip(&batch.buffers) {
        let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let padded = |words: &[u32]| array::from_fn(|at| words.get(at).copied().unwrap_or(0));
        *registers = words.chunks(4).map(padded).collect();
    }
    let (mut outputs, mut kept) = (Vec::new(), batch.lanes);
    for first in (0..LANES).step_by(4) {
        for (quad, input) in interpreter.inputs.iter_mut().zip(&batch.inputs) {
            quad.copy_from_slice(&input[first..first + 4]);
        }
        interpreter.vertex_ids = array::from_fn(|lane| (first + lane) as u32);
        interpreter.instance_id = first as u32 / 4;
        let active = (batch.lanes >> first & 0xf) as u8;
        let discarded = interpreter.run(active, &batch.constants, &mut World { shader, first })?;
        kept &= !(LaneMask::from(discarded) << first);
        outputs
            .extend((0..4).map(|lane| interpreter.outputs.iter().map(|quad| quad[lane]).collect()));
    }
    Ok((outputs, kept))
}

fn execute(kernel: &Kernel, shader: &ValidShader, batch: &Batch, scratch: &mut Scratch) -> Outcome {
    let (layout, mut world) = (kernel.layout(), World { shader, first: 0 });
    let mut rows = vec![Row([0xdead_beef; LANES]); layout.rows];
    for (row, input) in rows.iter_mut().zip(&layout.inputs) {
        row.0 = array::from_fn(|lane| match *input {
            Input::Register { register, component } => {
                batch.inputs[register as usize][lane][usize::from(component)]
            }
            Input::Framebuffer { component, .. } => {
                stored_colour(lane)[usize::from(component)].to_bits()
            }
            Input::VertexId => lane as u32,
            Input::InstanceId => lane as u32 / 4,
        });
    }
    let (inputs, constants) = (rows[..layout.inputs.len()].to_vec(), &batch.constants[..]);
    let (mut derived, mut masks) = (vec![[0; 4]; layout.derived], [batch.lanes]);
    let buffers: Vec<_> = batch.buffers.iter().map(Vec::as_slice).collect();
    let uniforms = Uniforms { constants, buffers: &buffers, derived: &[] };
    kernel.prepare(uniforms, &mut derived, scratch, &mut world)?;
    kernel.run(
        Uniforms { derived: &derived, ..uniforms },
        &mut rows,
        &mut masks,
        scratch,
        &mut world,
    )?;
    assert!(rows.starts_with(&inputs), "the kernel changed its inputs");
    let register = |lane: usize, places: &[Option<usize>; 4]| {
        places.map(|row| row.map_or(0, |row| rows[row].0[lane]))
    };
    let lane = |lane| layout.outputs.iter().map(|places| register(lane, places)).collect();
    Ok(((0..LANES).map(lane).collect(), masks[0]))
}

fn stored_colour(lane: usize) -> [f32; 4] {
    array::from_fn(|component| (4 * lane + component) as f32 / 128.0)
}

struct World<'a> {
    shader: &'a ValidShader,
    /// The batch's lane that is the first of the interpreter's quad.
    first: usize,
}

impl World<'_> {
    fn texel<const N: usize>(&self, request: &tilepipe_ir::Sample<'_, N>, lane: usize) -> [u32; 4] {
        texel(self.shader.samplers[request.sampler as usize], request, lane)
    }
}

impl Environment for World<'_> {
    fn sample(&mut self, request: &tilepipe_ir::Sample<'_, 4>) -> Quad<[u32; 4]> {
        array::from_fn(|lane| self.texel(request, lane))
    }

    fn framebuffer(&mut self, _: u16, lane: usize) -> [f32; 4] {
        stored_colour(self.first + lane)
    }
}

impl Textures for World<'_> {
    fn sample(&mut self, request: &Sample<'_>, texels: &mut [Row; 4]) {
        for lane in request.lanes() {
            for component in request.components.components() {
                texels[component].0[lane] = self.texel(request, lane)[component];
            }
        }
    }
}
