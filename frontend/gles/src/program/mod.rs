//! Shader and program objects: their names and lifetimes.

mod binary;
mod bind;
mod blocks;
mod executable;
mod handles;
mod inputs;
mod introspect;
mod link;
mod uniform;
mod values;
mod variables;
mod variant;

use std::sync::Arc;

pub(crate) use binary::BINARY_FORMAT;
pub(crate) use bind::sampled_target;
pub(crate) use executable::Executable;
pub use executable::pipe_program;
use link::{Compiled, Wishes};
use tilepipe_glsl::Stage;
pub(crate) use uniform::Component;
pub(crate) use variant::{HostStage, Shaders};

use crate::{
    Context,
    abi::In,
    draw::Dirty,
    error::{Error, Result, invalid_enum, invalid_operation, invalid_value, unsigned},
    gl,
    names::Names,
    transform_feedback::CAPTURING,
    vertex_array::attribute_index,
};

const NO_SUCH_OBJECT: Error = invalid_value("no shader or program has that name");
const NOT_LINKED: Error = invalid_operation("the program has not been linked");

struct Shader {
    stage: Stage,
    source: Option<Arc<[u8]>>,
    /// The result of the last compilation, if that succeeded.
    compiled: Option<Compiled>,
}

#[derive(Default)]
struct ProgramObject {
    shaders: Vec<u32>,
    /// For the next link.
    wishes: Wishes,
    /// The result of the last link, if that succeeded.
    executable: Option<Arc<Executable>>,
    validated: bool,
    /// Kept only to be queried: every program has a binary.
    binary_hint: bool,
}

enum Kind {
    Shader(Shader),
    Program(ProgramObject),
}

struct Object {
    kind: Kind,
    info_log: String,
    /// The programs that a shader is attached to, or the contexts that use a program.
    users: u32,
    /// It goes, with its name, once it has no users.
    deleted: bool,
}

/// Shaders and programs, which share their names.
#[derive(Default)]
pub(crate) struct ShaderObjects(Names<Object>);

impl ShaderObjects {
    fn create(&mut self, kind: Kind) -> u32 {
        let name = self.0.reserve();
        let object = Object { kind, info_log: String::new(), users: 0, deleted: false };
        self.0.get_or_create(name, || object);
        name
    }

    fn object(&mut self, name: u32) -> Result<&mut Object> {
        self.0.get_mut(name).ok_or(NO_SUCH_OBJECT)
    }

    fn shader(&mut self, name: u32) -> Result<&mut Shader> {
        match &mut self.object(name)?.kind {
            Kind::Shader(shader) => Ok(shader),
            Kind::Program(_) => Err(invalid_operation("the name is a program's, not a shader's")),
        }
    }

    fn program(&mut self, name: u32) -> Result<&mut ProgramObject> {
        match &mut self.object(name)?.kind {
            Kind::Program(program) => Ok(program),
            Kind::Shader(_) => Err(invalid_operation("the name is a shader's, not a program's")),
        }
    }

    fn executable(&mut self, name: u32) -> Result<Arc<Executable>> {
        self.program(name)?.executable.clone().ok_or(NOT_LINKED)
    }

    /// For the questions that a program which is not linked answers with nothing.
    fn executable_if_linked(&mut self, name: u32) -> Result<Option<Arc<Executable>>> {
        Ok(self.program(name)?.executable.clone())
    }

    pub fn label(&mut self, name: u32, of_program: bool) -> Option<&mut Vec<u8>> {
        let is_program = self.program(name).is_ok();
        self.0.label(name).filter(|_| is_program == of_program)
    }

    /// Changes an object, and removes it if that leaves it deleted and unused.
    fn update(&mut self, name: u32, change: impl FnOnce(&mut Object)) {
        let Ok(object) = self.object(name) else { return };
        change(object);
        if object.deleted
            && object.users == 0
            && let Some(Object { kind: Kind::Program(program), .. }) = self.0.remove(name)
        {
            program.shaders.into_iter().for_each(|shader| self.release(shader));
        }
    }

    fn release(&mut self, name: u32) {
        self.update(name, |object| object.users -= 1);
    }
}

/// What `glUseProgram` installed. It stays in use even if a later link of the program fails.
pub(crate) struct CurrentProgram {
    pub name: u32,
    pub executable: Arc<Executable>,
}

fn stage(shader_type: u32) -> Result<Stage> {
    match shader_type {
        gl::VERTEX_SHADER => Ok(Stage::Vertex),
        gl::FRAGMENT_SHADER => Ok(Stage::Fragment),
        _ => Err(invalid_enum("unknown shader type")),
    }
}

impl Context {
    pub(crate) fn create_shader(&mut self, shader_type: u32) -> Result<u32> {
        let shader = Shader { stage: stage(shader_type)?, source: None, compiled: None };
        Ok(self.shared.programs.lock().create(Kind::Shader(shader)))
    }

    pub(crate) fn create_program(&mut self) -> u32 {
        self.shared.programs.lock().create(Kind::Program(ProgramObject::default()))
    }

    pub(crate) fn is_shader(&mut self, name: u32) -> bool {
        self.shared.programs.lock().shader(name).is_ok()
    }

    pub(crate) fn is_program(&mut self, name: u32) -> bool {
        self.shared.programs.lock().program(name).is_ok()
    }

    pub(crate) fn delete_shader(&mut self, name: u32) -> Result {
        if name != 0 {
            let mut objects = self.shared.programs.lock();
            objects.shader(name)?;
            objects.update(name, |object| object.deleted = true);
        }
        Ok(())
    }

    pub(crate) fn delete_program(&mut self, name: u32) -> Result {
        if name != 0 {
            let mut objects = self.shared.programs.lock();
            objects.program(name)?;
            objects.update(name, |object| object.deleted = true);
        }
        Ok(())
    }

    pub(crate) fn shader_source(
        &mut self,
        name: u32,
        count: i32,
        strings: In<In<u8>>,
        lengths: In<i32>,
    ) -> Result {
        let strings = strings.take(unsigned(count)?).enumerate();
        let mut objects = self.shared.programs.lock();
        let shader = objects.shader(name)?;
        let parts = strings.map(|(i, part)| part.string(lengths.get(i).unwrap_or(-1)));
        // Programs often count the terminator in a length. As in Mesa, the source ends at a NUL.
        let source = parts.flatten().copied().take_while(|&byte| byte != 0).collect();
        shader.source = Some(source);
        Ok(())
    }

    pub(crate) fn shader_binary(
        &mut self,
        count: i32,
        _shaders: In<u32>,
        _format: u32,
        _binary: In<u8>,
        length: i32,
    ) -> Result {
        unsigned::<u32, _>(count.min(length))?;
        Err(invalid_enum("there are no binary shader formats"))
    }

    /// The compiler holds nothing between compilations.
    pub(crate) fn release_shader_compiler(&mut self) {}

    pub(crate) fn attach_shader(&mut self, program: u32, shader: u32) -> Result {
        let mut objects = self.shared.programs.lock();
        let attached = objects.program(program)?.shaders.clone();
        let stage = objects.shader(shader)?.stage;
        for other in attached {
            let may_share_stage = self.is_desktop() && other != shader;
            invalid_operation("a shader of that stage is already attached")
                .unless(may_share_stage || objects.shader(other)?.stage != stage)?;
        }
        objects.program(program)?.shaders.push(shader);
        objects.update(shader, |object| object.users += 1);
        Ok(())
    }

    pub(crate) fn detach_shader(&mut self, program: u32, shader: u32) -> Result {
        let mut objects = self.shared.programs.lock();
        objects.program(program)?;
        objects.shader(shader)?;
        let attached = &mut objects.program(program)?.shaders;
        invalid_operation("the shader is not attached").unless(attached.contains(&shader))?;
        attached.retain(|&other| other != shader);
        objects.release(shader);
        Ok(())
    }

    pub(crate) fn bind_attrib_location(
        &mut self,
        program: u32,
        index: u32,
        name: In<u8>,
    ) -> Result {
        attribute_index(index)?;
        let mut objects = self.shared.programs.lock();
        let bindings = &mut objects.program(program)?.wishes.attribute_bindings;
        let name = String::from_utf8_lossy(name.terminated());
        invalid_operation("names that start with gl_ are reserved")
            .unless(!name.starts_with("gl_"))?;
        bindings.retain(|(other, _)| *other != name);
        bindings.push((name.into_owned(), index));
        Ok(())
    }

    pub(crate) fn transform_feedback_varyings(
        &mut self,
        program: u32,
        count: i32,
        names: In<In<u8>>,
        mode: u32,
    ) -> Result {
        invalid_enum("unknown buffer mode")
            .unless(matches!(mode, gl::INTERLEAVED_ATTRIBS | gl::SEPARATE_ATTRIBS))?;
        let (count, is_separate): (usize, _) = (unsigned(count)?, mode == gl::SEPARATE_ATTRIBS);
        invalid_value("the count is above GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS")
            .unless(!is_separate || count <= self.limits().feedback_buffers as usize)?;
        let mut objects = self.shared.programs.lock();
        let wishes = &mut objects.program(program)?.wishes;
        let names = names.take(count).map(|name| String::from_utf8_lossy(name.terminated()).into());
        (wishes.feedback_varyings, wishes.is_feedback_separate) = (names.collect(), is_separate);
        Ok(())
    }

    pub(crate) fn use_program(&mut self, name: u32) -> Result {
        CAPTURING.unless(self.feedback.current.capture().is_none())?;
        self.install_program(name)
    }

    pub(crate) fn install_program(&mut self, name: u32) -> Result {
        let mut objects = self.shared.programs.lock();
        let executable = (name != 0).then(|| objects.executable(name)).transpose()?;
        objects.update(name, |object| object.users += 1);
        let next = executable.map(|executable| CurrentProgram { name, executable });
        if let Some(previous) = std::mem::replace(&mut self.program, next) {
            objects.release(previous.name);
        }
        self.dirty |= Dirty::PROGRAM;
        Ok(())
    }
}
