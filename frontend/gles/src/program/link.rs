//! Compiling, linking and validating.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tilepipe_glsl::{
    self as glsl, DesktopState, FeedbackMode, Limits, LinkOptions, Stage, Unit, Version,
};
use tilepipe_pipe::{Caps, ProgramId};
use tilepipe_text::decode_text;

use super::{Executable, binary::Recipe};
use crate::{
    Context,
    draw::Dirty,
    error::{Result, warn},
    gl,
};

/// A shader that has compiled.
#[derive(Clone)]
pub(super) struct Compiled {
    pub unit: Unit,
    /// What it was compiled from; the shader may have had another source since.
    pub source: Arc<str>,
}

/// What the application asks of a link, besides its shaders.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Wishes {
    pub attribute_bindings: Vec<(String, u32)>,
    pub feedback_varyings: Vec<String>,
    pub is_feedback_separate: bool,
}

/// A result, or else an info log.
pub(super) type Logged<T> = std::result::Result<T, String>;

impl Context {
    /// The limits that the compiler enforces and `glGet` reports.
    pub(crate) fn limits(&self) -> Limits {
        let Caps { max_constants, max_varyings, .. } = self.device.caps;
        let mut limits = Limits::default();
        limits.constants = max_constants;
        limits.uniform_vectors = max_constants / 2;
        limits.varying_vectors = max_varyings;
        limits
    }

    pub(super) fn compile(&self, source: &str, stage: Stage) -> Logged<Compiled> {
        let es_only = !self.is_desktop();
        let default_version = if es_only { Version::Es100 } else { Version::Desktop110 };
        let mut options = glsl::Options::default();
        options.es_only = es_only;
        options.es3 = self.has_es3() && !self.is_desktop();
        options.default_version = default_version;
        options.limits = self.limits();
        let unit = glsl::compile(source, stage, &options).map_err(|errors| errors.to_string())?;
        Ok(Compiled { unit, source: source.into() })
    }

    pub(crate) fn compile_shader(&mut self, name: u32) -> Result {
        let mut objects = self.shared.programs.lock();
        let shader = objects.shader(name)?;
        let (source, stage) = (shader.source.clone().unwrap_or_default(), shader.stage);
        // Other threads go on with their own shaders meanwhile.
        drop(objects);
        let compiled = self.compile(&decode_text(&source), stage);
        if let Err(log) = &compiled {
            self.debug.report(gl::DEBUG_SOURCE_SHADER_COMPILER, name, log);
        }
        let mut objects = self.shared.programs.lock();
        objects.shader(name)?.compiled = compiled.as_ref().ok().cloned();
        objects.object(name)?.info_log =
            compiled.map_or_else(|log| log, |it| it.unit.warnings().to_string());
        Ok(())
    }

    /// Gives the device's hook its chance to replace each stage.
    fn replace_units(&self, id: ProgramId, units: &mut Vec<Unit>) -> Logged<()> {
        let Some(hook) = &self.device.options.replace_shaders else { return Ok(()) };
        for stage in [Stage::Vertex, Stage::Fragment] {
            if let Some(source) = hook(id, stage) {
                units.retain(|unit| unit.stage() != stage);
                units.push(
                    self.compile(&source, stage)
                        .inspect_err(|log| {
                            warn(format_args!(
                                "a replacement in program {} has errors:\n{log}",
                                id.0
                            ));
                        })?
                        .unit,
                );
            }
        }
        Ok(())
    }

    pub(super) fn link_options(&self, wishes: &Wishes, state: DesktopState) -> LinkOptions {
        let mut options = LinkOptions::default();
        options.attribute_bindings = wishes.attribute_bindings.clone();
        options.feedback_varyings = wishes.feedback_varyings.clone();
        if wishes.is_feedback_separate {
            options.feedback_mode = FeedbackMode::Separate;
        }
        options.desktop = state;
        options.optimizer = self.device.options.compiler.clone();
        options
    }

    /// Makes the driver's next program.
    pub(super) fn link_units(
        &self,
        mut units: Vec<Unit>,
        wishes: &Wishes,
        state: DesktopState,
    ) -> Logged<Executable> {
        let mut next_id = self.device.next_program.lock();
        let id = *next_id;
        self.replace_units(id, &mut units)?;
        let linked =
            glsl::link(&units.iter().collect::<Vec<_>>(), &self.link_options(wishes, state));
        let linked = linked.map_err(|errors| errors.to_string())?;
        next_id.0 += 1 + u32::from(linked.feedback.is_some());
        Executable::new(&self.device, id, linked, units)
            .map_err(|error| format!("error: {error}\n"))
    }

    pub(super) fn link(&self, shaders: Vec<Compiled>, wishes: Wishes) -> Logged<Executable> {
        let units: Vec<_> = shaders.iter().map(|shader| shader.unit.clone()).collect();
        let lacks = |stage| units.iter().all(|unit| unit.stage() != stage);
        let mut state = DesktopState::default();
        state.separate_stages =
            self.is_desktop() && (lacks(Stage::Vertex) || lacks(Stage::Fragment));
        let mut executable = self.link_units(units, &wishes, state)?;
        executable.recipe = Recipe::new(shaders, wishes);
        Ok(executable)
    }

    pub(crate) fn link_program(&mut self, name: u32) -> Result {
        let mut objects = self.shared.programs.lock();
        let program = objects.program(name)?;
        self.check_not_captured(name)?;
        let (shaders, wishes) = (program.shaders.clone(), program.wishes.clone());
        let shaders: Option<_> =
            shaders.iter().map(|&shader| objects.shader(shader).ok()?.compiled.clone()).collect();
        drop(objects);
        let shaders = shaders.ok_or("error: an attached shader has not been compiled\n".into());
        self.set_executable(name, shaders.and_then(|shaders| self.link(shaders, wishes)))
    }

    /// Gives a program the outcome of a link.
    pub(super) fn set_executable(&mut self, name: u32, executable: Logged<Executable>) -> Result {
        let executable = executable.map(Arc::new);
        match (&executable, &mut self.program) {
            (Ok(executable), Some(current)) if current.name == name => {
                current.executable = executable.clone();
                self.dirty |= Dirty::PROGRAM;
            }
            (Ok(_), _) => {}
            (Err(log), _) => self.debug.report(gl::DEBUG_SOURCE_SHADER_COMPILER, name, log),
        }
        let mut objects = self.shared.programs.lock();
        let program = objects.program(name)?;
        (program.executable, program.validated) = (executable.as_ref().ok().cloned(), false);
        objects.object(name)?.info_log = executable.err().unwrap_or_default();
        Ok(())
    }

    pub(crate) fn validate_program(&mut self, name: u32) -> Result {
        let mut objects = self.shared.programs.lock();
        objects.program(name)?;
        let verdict =
            objects.executable(name).and_then(|linked| linked.check_units(&linked.values.lock()));
        objects.program(name)?.validated = verdict.is_ok();
        if let Err(error) = verdict {
            let log = &mut objects.object(name)?.info_log;
            if log.is_empty() {
                *log = format!("error: {error}\n");
            }
        }
        Ok(())
    }
}
