//! From `pipe` calls back to GLSL terms.

use std::collections::HashMap;
use std::rc::Rc;

use tilepipe_capture::{Call, Shadow};
use tilepipe_check::{Case, Picture};
use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{
    BoundState, Clear, Draw, Image, Place, ProgramId, Rect, Symbol, Topology, Viewport,
};
use tilepipe_reference::Device;

use crate::commands;
use crate::glsl::{self, SELECTOR, Source};
use crate::test_file::{Step, TestFile, Vertex};
use crate::texture::Texture;

/// A test file that makes the case's draws. `None` if it has none.
pub fn to_test(case: &Case, pixel: [u32; 2]) -> Option<TestFile> {
    let (sources, programs) = merged_program(case)?;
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
        columns: columns.collect(),
        state: commands::state(&fresh),
        ..Converter::default()
    };

    case.setup.iter().try_for_each(|call| converter.follow(call))?;
    converter.fill_like(pixel);
    for call in &case.work {
        converter.follow(call)?;
        match call {
            Call::Clear(clear) => converter.clear(clear),
            Call::Draw(draw) => {
                let number = programs
                    .iter()
                    .position(|(id, _)| Some(*id) == converter.shadow.bound().program)?;
                converter.steps.push(Step::Uniform(
                    SELECTOR.into(),
                    0,
                    format!("uniform int {SELECTOR} {number}"),
                ));
                converter.draw(&draw.as_draw(), &programs[number].1);
            }
            _ => {}
        }
    }
    let target = converter.shadow.bound().framebuffer;
    let window = Rect { x: 0, y: 0, width: target.width, height: target.height };
    Some(TestFile { window, pixel, sources, columns: converter.columns, steps: converter.steps })
}

type Programs = Vec<(ProgramId, Vec<Symbol>)>;

/// A test file has one program, so several become one, with a uniform that picks among them.
fn merged_program(case: &Case) -> Option<([Source; 2], Programs)> {
    let (mut shadow, mut programs, mut sources) = (Shadow::default(), Programs::new(), Vec::new());
    for call in case.calls() {
        shadow.follow(call);
        let Some(id) = shadow.bound().program.filter(|_| matches!(call, Call::Draw(_))) else {
            continue;
        };
        if programs.iter().all(|(known, _)| *known != id) {
            let origin = &shadow.program(id)?.origin;
            sources.push(
                [&origin.vertex_source, &origin.fragment_source].map(|text| Source::parse(text)),
            );
            programs.push((id, origin.symbols.clone()));
        }
    }
    if sources.len() < 2 {
        return Some((sources.pop()?, programs));
    }
    for (number, (_, symbols)) in programs.iter_mut().enumerate() {
        symbols.iter_mut().for_each(|symbol| symbol.name = glsl::renamed(&symbol.name, number));
    }
    let merged = [0, 1].map(|stage| glsl::merge(sources.iter().map(|both| &both[stage])));
    Some((glsl::match_invariance(merged), programs))
}

#[derive(Default)]
struct Converter {
    shadow: Shadow,
    /// Holds the buffers and textures. It never draws.
    store: Device,
    columns: Vec<(String, u8)>,
    steps: Vec<Step>,
    /// What the file has set so far, so that nothing is set twice.
    state: Vec<String>,
    textures: HashMap<u32, Rc<Texture>>,
}

impl Converter {
    fn follow(&mut self, call: &Call) -> Option<()> {
        self.shadow.follow(call);
        if matches!(call, Call::Draw(_) | Call::Clear(_)) {
            Some(())
        } else {
            call.apply(&mut self.store).ok()
        }
    }

    /// Fills the window with what the pixel held before the draws.
    fn fill_like(&mut self, pixel: [u32; 2]) {
        let target = self.shadow.bound().framebuffer;
        let mut texel = |image: Option<Image>| {
            let desc = self.shadow.texture(image?.texture)?;
            let picture = Picture::inspect(&mut self.store, image?, desc);
            Some((desc.format, picture.pixel(pixel).get(..desc.format.bytes())?.to_vec()))
        };
        let [color, depth, stencil] =
            [target.colors[0], target.depth, target.stencil].map(&mut texel);
        let clear = Clear {
            color: color.map_or([0.0; 4], |(format, texel)| format.unpack(&texel)),
            color_mask: 0xf,
            depth: Some(depth.map_or(1.0, |(format, texel)| format.unpack(&texel)[0])),
            stencil: stencil.map_or(0, |(_, texel)| texel[0]),
            stencil_mask: 0xff,
        };
        self.steps.extend(commands::clear(&clear).into_iter().map(Step::Command));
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
        self.steps.extend(commands::clear(clear).into_iter().map(Step::Command));
        self.state.clear();
    }

    fn draw(&mut self, draw: &Draw<'_>, symbols: &[Symbol]) {
        self.set_state();
        let constants = self.shadow.constants();
        let mut locations = vec![None; self.columns.len()];
        for symbol in symbols.iter().filter(|symbol| !symbol.name.starts_with("gl_")) {
            let lines = match symbol.place {
                Place::Constant(first) => {
                    commands::uniform(symbol, constants.get(first as usize..).unwrap_or_default())
                }
                Place::Sampler(first) => {
                    let elements = commands::elements(symbol).into_iter().zip(first..);
                    elements.map(|(name, unit)| self.bind_texture(&name, unit)).collect()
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
        let (mode, corners) = match draw.topology {
            Topology::Points => ("GL_POINTS", 1),
            Topology::Lines | Topology::LineStrip | Topology::LineLoop => ("GL_LINES", 2),
            _ => ("GL_TRIANGLES", 3),
        };
        let vertex = |&position: &u32| -> Vertex {
            let index = self.store.index(draw, position);
            locations
                .iter()
                .map(|at| at.map_or(Vec4::default(), |at| self.store.attribute(draw, at, index)))
                .collect()
        };
        let primitive =
            |n| draw.topology.primitive(n, draw.count)[..corners].iter().map(vertex).collect();
        let primitives = (0..draw.topology.primitive_count(draw.count)).map(primitive).collect();
        self.steps.push(Step::Draw(mode, primitives));
    }

    /// Returns the line that points the sampler `name` at the texture.
    fn bind_texture(&mut self, name: &str, unit: u32) -> String {
        let view = self.shadow.bound().samplers.get(unit as usize).copied().flatten();
        if let Some((view, &desc)) =
            view.and_then(|view| Some((view, self.shadow.texture(view.texture)?)))
            && let Some(texture) = Texture::read(unit, view, desc, &mut self.store)
        {
            let texture = Rc::new(texture);
            if self.textures.insert(unit, texture.clone()).as_ref() != Some(&texture) {
                self.steps.push(Step::Texture(texture));
            }
        }
        format!("uniform int {name} {unit}")
    }
}
