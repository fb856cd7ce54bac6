//! A compiled shader, with its per-draw preamble.

use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use tilepipe_guest::debug;
use tilepipe_ir::{Runaway, ValidShader, Vec4};
use tilepipe_simd::InstructionSet;

use crate::executable::{Executable, Extent};
use crate::module::{CodeModule, Definition, EntryPoint};
use crate::native::{self, Target};
use crate::translate::{self, Translation};
use crate::{Bound, LaneMask, Layout, Row, Textures, isa, portable};

/// The most rows of scratch memory that a shader's arrays and variables may take: 64 MiB.
const MAX_FRAME_ROWS: usize = 1 << 19;

/// How much stack the compilers get, whichever thread calls them.
const COMPILER_STACK: usize = 1 << 20;

/// What turns Cranelift IR into machine code. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Generator {
    /// Cranelift itself, with 128-bit vectors.
    Cranelift,
    /// This crate's own generator, with 256-bit vectors. It needs AVX2, FMA and F16C.
    Avx2,
    /// The same with 512-bit vectors. It needs AVX-512's parts F, DQ and VL.
    Avx512,
}

impl Generator {
    /// From the slowest to the fastest.
    pub const ALL: [Self; 3] = [Self::Cranelift, Self::Avx2, Self::Avx512];

    /// The one that goes with `instructions`, unless `TILEPIPE_DEBUG` holds `cranelift`.
    pub fn for_instructions(instructions: InstructionSet) -> Self {
        if debug::enabled("cranelift") { Self::Cranelift } else { Self::widest(instructions) }
    }

    /// Whether this machine can run its code. `TILEPIPE_DEBUG` may hide instruction sets.
    pub fn is_supported(self) -> bool {
        InstructionSet::available().iter().any(|&set| Self::widest(set) == self)
    }

    fn widest(instructions: InstructionSet) -> Self {
        // The native generator knows only System V's calling convention.
        match instructions.register_bits().filter(|_| cfg!(unix)) {
            Some(512) => Self::Avx512,
            Some(256) => Self::Avx2,
            _ => Self::Cranelift,
        }
    }

    pub(crate) fn define(
        self,
        module: &mut CodeModule,
        translation: &Translation,
    ) -> Result<Definition, CompileError> {
        let Translation { function, frame_rows, .. } = translation;
        match self {
            _ if *frame_rows > MAX_FRAME_ROWS => Err(CompileError::TooLarge),
            Self::Cranelift => portable::define(module, function, *frame_rows),
            Self::Avx2 => native::define(Target::Avx2, module, function, *frame_rows),
            Self::Avx512 => native::define(Target::Avx512, module, function, *frame_rows),
        }
    }
}

impl Default for Generator {
    /// The fastest that `TILEPIPE_DEBUG` leaves on.
    fn default() -> Self {
        Self::for_instructions(InstructionSet::best())
    }
}

/// How to compile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What makes the machine code.
    pub generator: Generator,
    /// Which passes run before the translation.
    pub compiler: tilepipe_opt::Options,
}

/// Why a shader was not compiled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompileError {
    /// The generator does not suit this machine.
    #[error("this processor lacks the generator's instructions; use the default generator")]
    Unsupported,
    /// The shader's arrays and variables are too large.
    #[error("the shader's arrays and variables have more than {MAX_FRAME_ROWS} components")]
    TooLarge,
    /// Cranelift refused.
    #[error("Cranelift cannot compile the shader: {0}")]
    Cranelift(String),
    /// The system refused.
    #[error("cannot map executable memory: {0}")]
    Memory(#[from] std::io::Error),
}

/// What all invocations of a draw read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uniforms<'a> {
    /// At least as many registers as the shader declares.
    pub constants: &'a [Vec4],
    /// The bound range of each uniform buffer, from `CONST[1]` on. A word that is not wholly inside
    /// one reads as zero, and so does a buffer that is missing.
    pub buffers: &'a [&'a [u8]],
    /// What [`Kernel::prepare`] made of them.
    pub derived: &'a [Vec4],
}

/// The working memory of one thread. It grows to suit the largest kernel that has used it.
#[derive(Debug, Default)]
pub struct Scratch {
    frame: Vec<Row>,
    preamble_batch: Vec<Row>,
}

impl Scratch {
    #[inline]
    pub(crate) fn frame(&mut self, rows: usize) -> &mut [Row] {
        if self.frame.len() < rows {
            self.frame.resize(rows, Row::default());
        }
        &mut self.frame
    }
}

/// A shader as host code, which is freed on drop.
#[derive(Debug)]
pub struct Kernel {
    main: Routine,
    preamble: Option<Routine>,
}

#[derive(Debug)]
struct Routine {
    executable: Executable,
    layout: Layout,
}

impl Routine {
    fn new(
        translation: Translation,
        definition: &Definition,
        entry: EntryPoint,
        constants: u32,
    ) -> Self {
        let Translation { layout, interface, .. } = translation;
        let extent = Extent {
            frame_rows: definition.code.frame_rows,
            batch_rows: layout.rows,
            constants: constants as usize,
            derived: layout.derived,
        };
        Self { executable: Executable::new(entry, extent, interface), layout }
    }
}

/// Calls `then` with the translations of the shader's preamble, if it has one, and of the rest.
pub(crate) fn with_translations<T>(
    shader: &ValidShader,
    options: &Options,
    isa: &dyn TargetIsa,
    then: impl FnOnce(Option<Translation>, Translation) -> Result<T, CompileError>,
) -> Result<T, CompileError> {
    stacker::maybe_grow(COMPILER_STACK, COMPILER_STACK, || {
        let translate = |name, part: &ValidShader| {
            let mut program = tilepipe_opt::prepare(part, &options.compiler);
            program.round_separately();
            translate::translate(name, &program, shader.constants, isa)
        };
        let Some(split) = tilepipe_opt::preamble(shader, shader.constants, &options.compiler)
        else {
            return then(None, translate("main", shader));
        };
        let mut main = translate("main", &split.main);
        main.layout.derived = split.preamble.outputs.len();
        assert!(split.main.constants as usize <= shader.constants as usize + main.layout.derived);
        then(Some(translate("preamble", &split.preamble)), main)
    })
}

impl Kernel {
    /// Compiles `shader`. Work that depends on uniforms alone moves to [`Kernel::prepare`].
    pub fn compile(shader: &ValidShader, options: &Options) -> Result<Self, CompileError> {
        if !options.generator.is_supported() {
            return Err(CompileError::Unsupported);
        }
        Self::compile_for(shader, options, isa::native()?)
    }

    fn compile_for(
        shader: &ValidShader,
        options: &Options,
        isa: &OwnedTargetIsa,
    ) -> Result<Self, CompileError> {
        with_translations(shader, options, &**isa, |preamble, main| {
            // The main function comes first, and the preamble shares its last page if it fits.
            let translations: Vec<_> = [main].into_iter().chain(preamble).collect();
            let mut module = CodeModule::new(isa);
            let define = |translation| options.generator.define(&mut module, translation);
            let definitions = translations.iter().map(define).collect::<Result<Vec<_>, _>>()?;
            let entries = module.finalize(&definitions)?;
            let mut routines = translations.into_iter().zip(&definitions).zip(entries).map(
                |((translation, definition), entry)| {
                    Routine::new(translation, definition, entry, shader.constants)
                },
            );
            Ok(Self { main: routines.next().expect("main is defined"), preamble: routines.next() })
        })
    }

    /// What the rows of a batch hold.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.main.layout
    }

    /// Does the work that is the same for a whole draw, and fills `derived`. It reads
    /// nothing of [`Uniforms::derived`].
    ///
    /// # Panics
    ///
    /// If there are fewer constants than the shader declares, or `derived` is shorter than
    /// [`Layout::derived`].
    pub fn prepare(
        &self,
        uniforms: Uniforms<'_>,
        derived: &mut [Vec4],
        scratch: &mut Scratch,
        textures: &mut dyn Textures,
    ) -> Result<(), Runaway> {
        let Some(Routine { executable, layout }) = &self.preamble else { return Ok(()) };
        let mut batch = std::mem::take(&mut scratch.preamble_batch);
        batch.resize(layout.rows.max(batch.len()), Row::default());
        let status = Bound::new(executable, uniforms, &mut batch, scratch, textures).run(1);
        for (register, rows) in derived[..layout.outputs.len()].iter_mut().zip(&layout.outputs) {
            *register = rows.map(|row| row.map_or(0, |row| batch[row].0[0]));
        }
        scratch.preamble_batch = batch;
        status.map(drop)
    }

    /// Gets ready to run batches in `rows`, one after another.
    ///
    /// # Panics
    ///
    /// If there are too few rows or uniforms.
    #[inline]
    pub fn bind<'a, T: Textures>(
        &'a self,
        uniforms: Uniforms<'a>,
        rows: &'a mut [Row],
        scratch: &'a mut Scratch,
        textures: T,
    ) -> Bound<'a, T> {
        Bound::new(&self.main.executable, uniforms, rows, scratch, textures)
    }

    /// Runs one batch for each mask. `rows` holds the batches one after another.
    ///
    /// A mask names the lanes that run, helpers included; the others may hold any bits. Lanes that
    /// discard are taken out of it.
    ///
    /// # Panics
    ///
    /// If there are too few rows or uniforms.
    pub fn run(
        &self,
        uniforms: Uniforms<'_>,
        rows: &mut [Row],
        masks: &mut [LaneMask],
        scratch: &mut Scratch,
        textures: &mut dyn Textures,
    ) -> Result<(), Runaway> {
        for (index, mask) in masks.iter_mut().enumerate().filter(|(_, mask)| **mask != 0) {
            let batch = &mut rows[index * self.main.layout.rows..];
            *mask = self.bind(uniforms, batch, scratch, &mut *textures).run(*mask)?;
        }
        Ok(())
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;
    use crate::NoTextures;

    #[test]
    fn a_processor_with_only_sse2_calls_library_functions() {
        let processor = cranelift_native::builder_with_options(false).unwrap();
        let isa = isa::configure(processor).unwrap();
        let shader = "FRAG
            DCL IN[0], GENERIC[0], PERSPECTIVE
            DCL OUT[0], COLOR
            DCL OUT[1].x, COLOR[1]
            FLR OUT[0].x, IN[0].xxxx
            CEIL OUT[0].y, IN[0].xxxx
            TRUNC OUT[0].z, IN[0].xxxx
            ROUND OUT[0].w, IN[0].xxxx
            MAD OUT[1].x, IN[0].xxxx, IN[0].xxxx, IN[0].xxxx
            END";
        let options = Options { generator: Generator::Cranelift, ..Options::default() };
        let kernel = Kernel::compile_for(&shader.parse().unwrap(), &options, &isa).unwrap();
        let numbers = std::array::from_fn(|lane| (lane as f32 - 15.0) / 6.0);
        let mut rows = vec![Row::default(); kernel.layout().rows];
        *rows[0].floats_mut() = numbers;
        let mut scratch = Scratch::default();
        kernel.bind(Uniforms::default(), &mut rows, &mut scratch, NoTextures).run(!0).unwrap();
        let models =
            [f32::floor, f32::ceil, f32::trunc, f32::round_ties_even, |x: f32| x.mul_add(x, x)];
        let outputs = kernel.layout().outputs.iter().flatten().flatten();
        let results: Vec<_> = outputs.map(|&row| *rows[row].floats()).collect();
        assert_eq!(results, models.map(|model| numbers.map(model)));
    }
}
