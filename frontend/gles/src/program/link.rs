//! Compiling, linking and validating.

use std::sync::Arc;

use tilepipe_glsl::{self as glsl, DesktopState, Limits, LinkOptions, Stage, Unit, Version};
use tilepipe_pipe::{Caps, ProgramId};
use tilepipe_text::decode_text;

use super::Executable;
use crate::{
    Context,
    draw::Dirty,
    error::{Result, warn},
    gl,
};

/// Which GLSL a context takes: ES alone, unless it has desktop state.
#[derive(Clone, Copy, Default)]
pub(crate) struct Language(pub Option<DesktopState>);

impl Language {
    pub fn is_desktop(self) -> bool {
        self.0.is_some()
    }

    /// Whether the application may bind or locate this variable.
    pub fn may_name(self, name: &[u8]) -> bool {
        self.is_desktop() || !name.starts_with(b"gl_")
    }
}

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

    fn compile(&self, source: &str, stage: Stage) -> std::result::Result<Unit, String> {
        let es_only = !self.language.is_desktop();
        let default_version = if es_only { Version::Es100 } else { Version::Desktop110 };
        let mut options = glsl::Options::default();
        options.es_only = es_only;
        options.default_version = default_version;
        options.limits = self.limits();
        glsl::compile(source, stage, &options).map_err(|errors| errors.to_string())
    }

    pub(crate) fn compile_shader(&mut self, name: u32) -> Result {
        let mut objects = self.shared.programs.lock();
        let shader = objects.shader(name)?;
        let (source, stage) = (shader.source.clone().unwrap_or_default(), shader.stage);
        // Other threads go on with their own shaders meanwhile.
        drop(objects);
        let unit = self.compile(&decode_text(&source), stage);
        if let Err(log) = &unit {
            self.debug.report(gl::DEBUG_SOURCE_SHADER_COMPILER, name, log);
        }
        let mut objects = self.shared.programs.lock();
        objects.shader(name)?.unit = unit.as_ref().ok().cloned();
        objects.object(name)?.info_log =
            unit.map_or_else(|log| log, |unit| unit.warnings().to_string());
        Ok(())
    }

    /// Gives the device's hook its chance to replace each stage.
    fn replace_units(
        &self,
        id: ProgramId,
        units: &mut Vec<Unit>,
    ) -> std::result::Result<(), String> {
        let Some(hook) = &self.device.options.replace_shaders else { return Ok(()) };
        for stage in [Stage::Vertex, Stage::Fragment] {
            if let Some(source) = hook(id, stage) {
                units.retain(|unit| unit.stage() != stage);
                units.push(self.compile(&source, stage).inspect_err(|log| {
                    warn(format_args!("a replacement in program {} has errors:\n{log}", id.0));
                })?);
            }
        }
        Ok(())
    }

    /// Makes an executable, or else an info log.
    fn link(
        &self,
        units: Option<Vec<Unit>>,
        attribute_bindings: Vec<(String, u32)>,
    ) -> std::result::Result<Arc<Executable>, String> {
        let mut units = units.ok_or("error: an attached shader has not been compiled\n")?;
        let mut next_id = self.device.next_program.lock();
        let id = *next_id;
        self.replace_units(id, &mut units)?;
        let mut options = LinkOptions::default();
        options.attribute_bindings = attribute_bindings;
        options.desktop = self.language.0.unwrap_or_default();
        options.optimizer = self.device.options.compiler.clone();
        let units: Vec<_> = units.iter().collect();
        let linked = glsl::link(&units, &options).map_err(|errors| errors.to_string())?;
        next_id.0 += 1;
        let executable = Executable::new(&self.device, id, linked);
        executable.map(Arc::new).map_err(|error| format!("error: {error}\n"))
    }

    pub(crate) fn link_program(&mut self, name: u32) -> Result {
        let mut objects = self.shared.programs.lock();
        let program = objects.program(name)?;
        let (shaders, bindings) = (program.shaders.clone(), program.attribute_bindings.clone());
        let units =
            shaders.iter().map(|&shader| objects.shader(shader).ok()?.unit.clone()).collect();
        drop(objects);
        let executable = self.link(units, bindings);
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
