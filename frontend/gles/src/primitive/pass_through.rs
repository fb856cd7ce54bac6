//! The programs that draw vertices which the host has shaded: a vertex shader that only passes
//! them on, before the fragment shader of the application's state.

use std::sync::Arc;

use tilepipe_pipe::{
    self as pipe, MAX_ATTRIBUTES, Origin, Place, ProgramId,
    ir::{
        Builder, File, Indirect, Opcode, Port, Semantic, Shader, Src, Stage, SystemValue,
        ValidShader, ValidationError,
    },
};

use super::smooth::apply_coverage;
use crate::{
    Device,
    error::{Result, invalid_operation},
    program::Executable,
    resource::Lease,
};

/// How many programs a context keeps.
const KEPT: usize = 32;

/// The registers in the uniform buffer that holds vertices too wide for the attributes.
pub(super) const SPILL_REGISTERS: usize = 4096;

/// What changes in the fragment shader.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Changes {
    /// To a driver, points and lines all face the front, even those of a polygon that does not.
    pub faces_back: bool,
    /// The varying from which a smooth line has its coverage. It is a vertex's last register.
    pub coverage: Option<u16>,
}

struct Entry {
    key: (ProgramId, Changes),
    id: ProgramId,
    _lease: Lease,
}

/// The programs, with the one that was used last at the end.
#[derive(Default)]
pub(super) struct PassThroughs(Vec<Entry>);

impl PassThroughs {
    /// Its vertices hold the outputs of the executable's vertex shader, in their order.
    pub fn get(
        &mut self,
        device: &Device,
        executable: &Executable,
        changes: Changes,
    ) -> Result<ProgramId> {
        let key = (executable.id, changes);
        let entry = match self.0.iter().position(|entry| entry.key == key) {
            Some(index) => self.0.remove(index),
            None => {
                const WHY: &str = "the program cannot take vertices from the host";
                let program = derive(executable, changes).or(Err(invalid_operation(WHY)))?;
                let mut next_id = device.next_program.lock();
                let (id, mut driver) = (*next_id, device.lock()?);
                next_id.0 += 1;
                let outcome = driver.create_program(id, &program);
                Entry { key, id, _lease: driver.accept(outcome, WHY)? }
            }
        };
        if self.0.len() == KEPT {
            self.0.remove(0);
        }
        Ok(self.0.push_mut(entry).id)
    }
}

fn derive(
    Executable { id, code: program, .. }: &Executable,
    changes: Changes,
) -> std::result::Result<pipe::Program, ValidationError> {
    let coverage = changes.coverage.map(|slot| Port::new(Semantic::Generic(slot)));
    let outputs: Vec<_> = program.vertex.outputs.iter().copied().chain(coverage).collect();
    let vertex = pass_on(&outputs, &program.vertex)?;
    let mut fragment = Shader::clone(&program.fragment);
    if changes.faces_back {
        face_back(&mut fragment);
    }
    if let Some(slot) = changes.coverage {
        apply_coverage(&mut fragment, slot);
    }
    fragment.uniform_buffers.clone_from(&vertex.uniform_buffers);
    let fragment = fragment.validate()?;
    let symbols = program.origin.symbols.iter();
    let origin = Origin {
        vertex_source: format!(
            "// For polygon modes, line stipple or smooth lines, the host runs the vertex shader\n\
             // of program {}. This stage passes its results on, and has no GLSL.\n",
            id.0
        ),
        fragment_source: program.origin.fragment_source.clone(),
        vertex: vertex.clone(),
        fragment: fragment.clone(),
        symbols: symbols.filter(|it| !matches!(it.place, Place::Attribute(_))).cloned().collect(),
    };
    Ok(pipe::Program { vertex, fragment, origin: Arc::new(origin) })
}

/// The first registers of a vertex come as attributes, and the rest from the uniform buffer.
fn pass_on(outputs: &[Port], model: &Shader) -> std::result::Result<ValidShader, ValidationError> {
    let mut builder = Builder::new(Stage::Vertex);
    builder.shader.constants = model.constants;
    builder.shader.constant_arrays.clone_from(&model.constant_arrays);
    builder.shader.samplers.clone_from(&model.samplers);
    if outputs.len() > MAX_ATTRIBUTES {
        builder.shader.uniform_buffers = vec![SPILL_REGISTERS as u32];
        let factors =
            [builder.system_value(SystemValue::VertexId), builder.int(outputs.len() as i32)];
        let (start, address) = (builder.temp(), builder.address());
        builder.emit(Opcode::Umul, start, &factors);
        builder.emit(Opcode::Uarl, address, &[start.as_src()]);
    }
    for (register, &port) in outputs.iter().enumerate() {
        let value = if register < MAX_ATTRIBUTES {
            builder.input(Port::new(Semantic::Generic(register as u16)))
        } else {
            let indirect = Some(Indirect { register: 0, component: 0 });
            Src { buffer: 1, indirect, ..Src::new(File::Const, register as u32) }
        };
        let output = builder.output(port);
        if output.mask.components().next().is_some() {
            builder.emit(Opcode::Mov, output, &[value]);
        }
    }
    builder.finish()
}

/// Reads -1 in place of the facing.
fn face_back(shader: &mut Shader) {
    let Some(face) = shader.input(Semantic::Face) else { return };
    let back = shader.immediates.len() as u32;
    shader.immediates.push([(-1f32).to_bits(); 4]);
    for src in shader.instructions.iter_mut().flat_map(|instruction| &mut instruction.src) {
        if (src.file, src.index) == (File::Input, face as u32) {
            (src.file, src.index) = (File::Imm, back);
        }
    }
}
