//! What a draw of OpenGL 2.1 runs.
//!
//! A program with both stages runs as it was linked, as long as the state adds nothing to it. All
//! other draws run a variant: a link of the program's stages, of generated ones in place of those
//! that it lacks, and of the state that becomes code.

mod cache;
mod feeds;
mod host;
mod key;

use std::sync::Arc;

use cache::Cache;
pub(super) use feeds::Feeds;
pub(crate) use host::HostStage;
pub(super) use key::Stages;
use key::{Key, VertexStage};
use tilepipe_glsl::{DesktopState, Stage, Unit};

use super::{
    Executable,
    link::{Logged, Wishes},
};
use crate::{
    Context,
    draw::{Dirty, Mode},
    error::{Error, Result, invalid_operation, warn},
    fixed::DrawTraits,
};

const UNLINKED: Error = invalid_operation("the shaders for the current state do not link");

/// The last draw's shaders.
struct Choice {
    corners: u32,
    key: Key,
    executable: Arc<Executable>,
}

/// A context's variants.
#[derive(Default)]
pub(crate) struct Shaders {
    choice: Option<Choice>,
    variants: Cache<Executable>,
    host_stages: Cache<host::HostProgram>,
}

/// Says once why a variant is of no use.
fn reported<T>(outcome: Logged<T>) -> Option<Arc<T>> {
    let report = |log: &String| warn(format_args!("error: {UNLINKED}:\n{}", log.trim_end()));
    outcome.inspect_err(report).ok().map(Arc::new)
}

impl Context {
    fn application_program(&self) -> Option<&Arc<Executable>> {
        self.program.as_ref().map(|program| &program.executable)
    }

    /// What a draw of `mode` runs. It may link, so the device must not be locked.
    pub(crate) fn executable_for_draw(&mut self, mode: Mode) -> Result<Option<Arc<Executable>>> {
        let corners = mode.corners();
        let fits = |choice: &Choice| {
            // A logic operation depends on the targets' formats, which no dirty bit follows.
            choice.corners == corners && choice.key.state.logic_op.is_none()
        };
        let executable = match &self.shaders.choice {
            Some(choice)
                if fits(choice) && !self.dirty.intersects(Dirty::SHADER_KEY | Dirty::PROGRAM) =>
            {
                choice.executable.clone()
            }
            _ => self.choose_again(corners)?,
        };
        if let Some(program) = self.application_program() {
            executable.feeds.follow(program, &executable.values);
        }
        Ok(Some(executable))
    }

    fn choose_again(&mut self, corners: u32) -> Result<Arc<Executable>> {
        let projective = self.validated.projective;
        let key = self.draw_key(corners, DrawTraits { is_points: corners == 1, projective });
        let executable = match self.shaders.choice.take() {
            Some(last) if last.key == key => last.executable,
            _ => {
                self.dirty |= Dirty::PROGRAM;
                self.executable_of(&key)?
            }
        };
        self.shaders.choice = Some(Choice { corners, key, executable: executable.clone() });
        Ok(executable)
    }

    fn executable_of(&mut self, key: &Key) -> Result<Arc<Executable>> {
        if let Some(program) = self.application_program().filter(|_| key.adds_nothing()) {
            return Ok(program.clone());
        }
        if let Some(known) = self.shaders.variants.get(key) {
            return known.ok_or(UNLINKED);
        }
        let variant = reported(self.link_variant(key));
        let program = self.application_program().map(Arc::downgrade);
        self.shaders.variants.insert(*key, program, variant.clone());
        variant.ok_or(UNLINKED)
    }

    /// The application's shaders, and generated ones in place of the others.
    fn units_of(&self, key: &Key) -> Logged<Vec<Unit>> {
        let own = self.application_program().into_iter().flat_map(|it| &it.stages.units);
        let keeps_vertex = key.vertex == VertexStage::Application;
        let mut units: Vec<_> =
            own.filter(|unit| keeps_vertex || unit.stage() != Stage::Vertex).cloned().collect();
        let fragment = key.fragment.map(|key| key.source());
        for (source, stage) in [(key.vertex.source(), Stage::Vertex), (fragment, Stage::Fragment)] {
            if let Some(source) = source {
                units.push(self.compile(&source, stage)?.unit);
            }
        }
        Ok(units)
    }

    /// Keeps the application's attributes where its link has put them.
    fn variant_wishes(&self, key: &Key) -> Wishes {
        let attributes = self.application_program().into_iter().flat_map(|it| &it.attributes);
        let generic = attributes.filter(|attribute| !attribute.name.starts_with("gl_"));
        let attribute_bindings = match key.vertex {
            VertexStage::Fixed(key) => key.attribute_bindings(),
            _ => generic.map(|it| (it.name.clone(), it.location)).collect(),
        };
        Wishes { attribute_bindings, ..Wishes::default() }
    }

    fn link_variant(&self, key: &Key) -> Logged<Executable> {
        let mut state: DesktopState = key.state;
        state.separate_stages = true;
        let mut variant = self.link_units(self.units_of(key)?, &self.variant_wishes(key), state)?;
        let program = self.application_program().map(|program| &**program);
        variant.feeds.adopt(&variant.uniforms, program, variant.values.get_mut());
        if let Some(sampler) = variant.feeds.rectangle_sampler {
            variant.samplers[sampler] = None;
        }
        Ok(variant)
    }

    /// Links GLSL of the state tracker's own, to which no state adds anything. The device must not
    /// be locked.
    pub(crate) fn own_program(&self, vertex: &str, fragment: &str) -> Result<Executable> {
        let units = [(vertex, Stage::Vertex), (fragment, Stage::Fragment)]
            .map(|(source, stage)| Ok(self.compile(source, stage)?.unit));
        let units = units.into_iter().collect::<Logged<_>>();
        let linked =
            units.and_then(|it| self.link_units(it, &Wishes::default(), DesktopState::default()));
        reported(linked).and_then(Arc::into_inner).ok_or(UNLINKED)
    }
}
