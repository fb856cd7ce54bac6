//! A compiled shader, with its per-draw preamble.

use tilepipe_guest::debug;
use tilepipe_ir::{Runaway, ValidShader, Vec4};

use crate::executable::{Executable, Extent, MachineCode};
use crate::translate::{self, Translation};
use crate::{Bound, LaneMask, Layout, Row, Textures, avx2, portable};

/// The most rows of scratch memory that a shader's arrays and variables may take: 64 MiB.
const MAX_FRAME_ROWS: usize = 1 << 19;

/// How much stack the compilers get, whichever thread calls them.
const COMPILER_STACK: usize = 1 << 20;

/// What turns Cranelift IR into machine code. Both give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Generator {
    /// Cranelift itself, with 128-bit vectors.
    Cranelift,
    /// This crate's 256-bit generator, for x86-64 processors with AVX2 and FMA.
    Avx2,
}

impl Generator {
    /// Whether this machine can run its code.
    pub fn is_supported(self) -> bool {
        self == Self::Cranelift || avx2::is_supported()
    }

    pub(crate) fn generate(self, translation: &Translation) -> Result<MachineCode, CompileError> {
        let Translation { function, frame_rows, .. } = translation;
        match self {
            _ if *frame_rows > MAX_FRAME_ROWS => Err(CompileError::TooLarge),
            Self::Cranelift => portable::generate(function, *frame_rows),
            Self::Avx2 => Ok(avx2::generate(function, *frame_rows)),
        }
    }
}

impl Default for Generator {
    /// The fastest here, unless `TILEPIPE_DEBUG` holds `cranelift` or `noavx2`.
    fn default() -> Self {
        let switched_off = debug::enabled("cranelift") || debug::enabled("noavx2");
        if Self::Avx2.is_supported() && !switched_off { Self::Avx2 } else { Self::Cranelift }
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
    #[error("this processor lacks AVX2 or FMA; use the Cranelift generator")]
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
        constants: u32,
        generator: Generator,
    ) -> Result<Self, CompileError> {
        let code = generator.generate(&translation)?;
        let Translation { layout, interface, .. } = translation;
        let extent = Extent {
            frame_rows: code.frame_rows,
            batch_rows: layout.rows,
            constants: constants as usize,
            derived: layout.derived,
        };
        Ok(Self { executable: Executable::new(&code, extent, interface)?, layout })
    }
}

/// Calls `then` with the translations of the shader's preamble, if it has one, and of the rest.
pub(crate) fn with_translations<T>(
    shader: &ValidShader,
    options: &Options,
    then: impl FnOnce(Option<Translation>, Translation) -> T,
) -> T {
    stacker::maybe_grow(COMPILER_STACK, COMPILER_STACK, || {
        let translate = |name, part: &ValidShader| {
            translate::translate(
                name,
                &tilepipe_opt::prepare(part, &options.compiler),
                shader.constants,
            )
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
    /// Compiles `shader`. Work that depends on constants alone moves to [`Kernel::prepare`].
    pub fn compile(shader: &ValidShader, options: &Options) -> Result<Self, CompileError> {
        if !options.generator.is_supported() {
            return Err(CompileError::Unsupported);
        }
        with_translations(shader, options, |preamble, main| {
            let routine =
                |translation| Routine::new(translation, shader.constants, options.generator);
            Ok(Self { main: routine(main)?, preamble: preamble.map(routine).transpose()? })
        })
    }

    /// What the rows of a batch hold.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.main.layout
    }

    /// Does the work that is the same for a whole draw, and fills `derived`.
    ///
    /// # Panics
    ///
    /// If there are fewer `constants` than the shader declares, or `derived` is shorter than
    /// [`Layout::derived`].
    pub fn prepare(
        &self,
        constants: &[Vec4],
        derived: &mut [Vec4],
        scratch: &mut Scratch,
        textures: &mut dyn Textures,
    ) -> Result<(), Runaway> {
        let Some(Routine { executable, layout }) = &self.preamble else { return Ok(()) };
        let mut batch = std::mem::take(&mut scratch.preamble_batch);
        batch.resize(layout.rows.max(batch.len()), Row::default());
        let uniforms = Uniforms { constants, derived: &[] };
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
