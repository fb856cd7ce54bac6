//! From `pipe` calls back to GLSL terms.

use std::collections::HashMap;
use std::rc::Rc;

use tilepipe_capture::{Call, Shadow};
use tilepipe_check::{Case, Picture};
use tilepipe_gles::Version;
use tilepipe_glsl::Linked;
use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{
    BoundState, Clear, Context, Draw, Image, Place, Rect, Symbol, Topology, Viewport,
};
use tilepipe_reference::Device;

use crate::forms::{FED_BUILTINS, Form, Merged, is_repeated};
use crate::glsl::SELECTOR;
use crate::target::Target;
use crate::test_file::{Step, TestFile, Vertex, link};
use crate::texture::Texture;
use crate::{commands, format};

/// Each instance is written out, and a draw with more primitives than this is not.
const MOST_PRIMITIVES: u64 = 1 << 22;

/// A test file of this form that makes the case's draws, if there is one.
pub fn to_test(case: &Case, pixel: [u32; 2], merged: &Merged, form: Form) -> Option<TestFile> {
    let Merged { sources, programs } = merged;
    let attributes = programs
        .iter()
        .flat_map(|(_, symbols)| symbols)
        .filter(|symbol| matches!(symbol.place, Place::Attribute(_)));
    let columns = attributes.flat_map(|symbol| {
        (0..commands::shape(&symbol.glsl_type)[0]).map(|column| (symbol.name.clone(), column as u8))
    });
    let fresh = BoundState {
        viewport: Viewport { far: 1.0, ..Viewport::default() },
        ..BoundState::default()
    };
    let mut converter = Converter {
        linked: link(sources, &form.target)?,
        form,
        shadow: Shadow::default(),
        store: Device::default(),
        columns: columns.collect(),
        steps: Vec::new(),
        state: commands::state(&fresh),
        textures: HashMap::new(),
    };

    case.setup.iter().try_for_each(|call| converter.follow(call))?;
    if !converter.is_stream() {
        converter.fill_like(pixel);
    }
    for (position, call) in case.work.iter().enumerate() {
        match call {
            _ if !is_repeated(case, position) => converter.follow(call)?,
            Call::Clear(clear) => converter.clear(clear),
            Call::Draw(draw) | Call::StreamOut { draw, .. } => {
                let bound = converter.shadow.bound().program;
                let number = programs.iter().position(|(id, _)| Some(*id) == bound)?;
                let line = format!("uniform int {SELECTOR} {number}");
                converter.steps.push(Step::Uniform(SELECTOR.into(), 0, line));
                converter.draw(&draw.as_draw(), &programs[number].1)?;
            }
            _ => {}
        }
    }
    let framebuffer = converter.shadow.bound().framebuffer;
    let [width, height] =
        if converter.is_stream() { [1, 1] } else { [framebuffer.width, framebuffer.height] };
    let pixel = if converter.is_stream() { [0, 0] } else { pixel };
    let Converter { form: Form { api, target }, mut columns, steps, .. } = converter;
    columns.extend(FED_BUILTINS.map(|(_, name)| (name.into(), 0)));
    let window = Rect { x: 0, y: 0, width, height };
    Some(TestFile { api, target, window, pixel, sources: sources.clone(), columns, steps })
}

struct Converter {
    form: Form,
    /// The file's program, which knows where the members of blocks lie.
    linked: Linked,
    shadow: Shadow,
    /// Holds the buffers and textures. It never draws.
    store: Device,
    /// Those of the attributes. Each vertex has [`FED_BUILTINS`] after them.
    columns: Vec<(String, u8)>,
    steps: Vec<Step>,
    /// What the file has set so far, so that nothing is set twice.
    state: Vec<String>,
    textures: HashMap<u32, Rc<Texture>>,
}

impl Converter {
    fn is_stream(&self) -> bool {
        matches!(self.form.target, Target::Stream(_))
    }

    fn follow(&mut self, call: &Call) -> Option<()> {
        self.shadow.follow(call);
        if matches!(call, Call::Draw(_) | Call::Clear(_)) {
            Some(())
        } else {
            call.apply(&mut self.store).ok()
        }
    }

    /// Fills the target with what the pixel held before the draws.
    fn fill_like(&mut self, pixel: [u32; 2]) {
        let target = self.shadow.bound().framebuffer;
        let mut texel = |image: Option<Image>| {
            let desc = self.shadow.texture(image?.texture)?;
            let picture = Picture::inspect(&mut self.store, image?, desc);
            Some((desc.format, picture.pixel(pixel).get(..desc.format.bytes())?.to_vec()))
        };
        let ([depth, stencil], colors) =
            ([target.depth, target.stencil].map(&mut texel), target.colors.map(&mut texel));
        let colors =
            colors.map(|color| color.map_or([0.0; 4], |(format, texel)| format.unpack(&texel)));
        let clear = Clear {
            color_mask: 0xf,
            depth: Some(depth.map_or(1.0, |(format, texel)| format.unpack(&texel)[0])),
            stencil: stencil.map_or(0, |(_, texel)| texel[0]),
            stencil_mask: 0xff,
            ..Clear::default()
        };
        self.clear_to(&clear, colors);
    }

    /// A clear with a colour for each target.
    fn clear_to(&mut self, clear: &Clear, colors: [[f32; 4]; 4]) {
        let Target::Images(images) = &self.form.target else {
            let lines = commands::clear(&Clear { color: colors[0], ..*clear });
            return self.steps.extend(lines.into_iter().map(Step::Command));
        };
        let mut lines = commands::clear(&Clear { color: [0.0; 4], color_mask: 0, ..*clear });
        for (target, (format, color)) in images.colors.into_iter().zip(colors).enumerate() {
            let own = |format| {
                commands::clear_target(&Clear { color, ..*clear }, target, format::scalar(format))
            };
            lines.extend(format.into_iter().flat_map(own));
        }
        self.steps.extend(lines.into_iter().map(Step::Command));
    }

    fn set_state(&mut self) {
        let bound = self.shadow.bound();
        self.steps.push(Step::Viewport(bound.viewport));
        self.steps.extend(bound.scissor.map(Step::Scissor));
        let state = commands::state(bound);
        self.steps.extend(
            state.iter().filter(|line| !self.state.contains(line)).cloned().map(Step::Command),
        );
        self.state = state;
    }

    fn clear(&mut self, clear: &Clear) {
        self.set_state();
        self.clear_to(clear, [clear.color; 4]);
        self.state.clear();
    }

    fn draw(&mut self, draw: &Draw<'_>, symbols: &[Symbol]) -> Option<()> {
        if !self.is_stream() {
            self.set_state();
        }
        let program = self.shadow.bound().program.and_then(|id| self.shadow.program(id));
        if let Some(program) = program.filter(|_| self.form.api == Version::Gl21) {
            self.steps.extend(commands::desktop_state(program).map(Step::Command));
        }
        let constants = self.shadow.constants();
        let mut locations = vec![None; self.columns.len()];
        for symbol in symbols.iter().filter(|symbol| !symbol.name.starts_with("gl_")) {
            let lines = match symbol.place {
                Place::Constant(first) => {
                    commands::uniform(symbol, constants.get(first as usize..).unwrap_or_default())
                }
                Place::Sampler(first) => {
                    let elements =
                        commands::elements(&symbol.name, symbol.array_len).into_iter().zip(first..);
                    elements
                        .map(|(name, unit)| self.bind_texture(&name, &symbol.glsl_type, unit))
                        .collect()
                }
                Place::UniformBuffer(slot) => {
                    self.fill_block(&symbol.name, slot);
                    continue;
                }
                Place::Attribute(first) => {
                    let own = self
                        .columns
                        .iter()
                        .zip(&mut locations)
                        .filter(|((name, _), _)| *name == symbol.name);
                    own.for_each(|((_, column), location)| {
                        *location = Some(first + u32::from(*column))
                    });
                    continue;
                }
            };
            let lines = lines.into_iter().zip(0..);
            self.steps.extend(
                lines.map(|(line, element)| Step::Uniform(symbol.name.clone(), element, line)),
            );
        }
        let mode = match draw.topology {
            Topology::Points => "GL_POINTS",
            Topology::Lines | Topology::LineStrip | Topology::LineLoop => "GL_LINES",
            Topology::Triangles | Topology::TriangleStrip | Topology::TriangleFan => "GL_TRIANGLES",
        };
        self.steps.push(Step::Draw(mode, self.primitives(draw, &locations)?));
        Some(())
    }

    /// The separate primitives of all instances, with the attributes at `locations`.
    fn primitives(&self, draw: &Draw<'_>, locations: &[Option<u32>]) -> Option<Vec<Rc<[Vertex]>>> {
        let (topology, indices) = (draw.topology, self.store.index_bytes(draw));
        let count = Some(draw.primitives(indices)).filter(|&count| count <= MOST_PRIMITIVES)?;
        let vertex = |position: u32, instance: u32| -> Vertex {
            let index = self.store.index(draw, position);
            let fetch = |at| self.store.attribute(draw, at, index, instance);
            let attributes = locations.iter().map(|at| at.map_or(Vec4::default(), fetch));
            attributes.chain([[index; 4], [instance; 4]]).collect()
        };
        let mut primitives = Vec::new();
        for instance in (0..draw.instances).take_while(|_| count > 0) {
            for run in draw.runs(indices) {
                let length = run.end - run.start;
                primitives.extend((0..topology.primitive_count(length)).map(|n| {
                    let corners =
                        topology.primitive(n, length).into_iter().take(topology.corners() as usize);
                    corners.map(|at| vertex(run.start + at, instance)).collect::<Rc<[_]>>()
                }));
            }
        }
        Some(primitives)
    }

    /// Sets each member of the block `name` to what the range in `slot` holds.
    fn fill_block(&mut self, name: &str, slot: u32) {
        let Some(block) = self.linked.blocks.iter().find(|block| block.name == name) else {
            return;
        };
        let range = self.shadow.bound().uniform_buffers.get(slot as usize).copied().flatten();
        let range = range.filter(|range| self.shadow.buffer_size(range.buffer).is_some());
        let mut bytes = vec![0; range.map_or(0, |range| range.size.min(block.size as usize))];
        if let Some(range) = range {
            let read = self.store.inspect_buffer(range.buffer, range.offset, &mut bytes);
            read.expect("the reference device reads buffers");
        }
        if let Some((_, index)) = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
            self.steps.push(Step::Command(format!("ubo array index {index}")));
        }
        for member in &self.linked.block_members[block.members.clone()] {
            let lines = commands::member(member, &bytes).into_iter().zip(0..);
            let step = |(line, element)| Step::Uniform(member.name.clone(), element, line);
            self.steps.extend(lines.map(step));
        }
    }

    /// Returns the line that points the sampler `name` at the texture.
    fn bind_texture(&mut self, name: &str, glsl_type: &str, unit: u32) -> String {
        let view = self.shadow.bound().samplers.get(unit as usize).copied().flatten();
        if let Some((view, &desc)) =
            view.and_then(|view| Some((view, self.shadow.texture(view.texture)?)))
            && let Some(texture) =
                Texture::read((unit, glsl_type), view, desc, &mut self.store, self.form.api)
        {
            let texture = Rc::new(texture);
            if self.textures.insert(unit, texture.clone()).as_ref() != Some(&texture) {
                self.steps.push(Step::Texture(texture));
            }
        }
        format!("uniform int {name} {unit}")
    }
}
