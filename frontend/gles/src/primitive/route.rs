//! How one kind of piece reaches the device.

use std::sync::Arc;

use glam::Vec4;
use tilepipe_pipe::{
    Attribute, Binding, BufferRange, Draw, MAX_ATTRIBUTES, Rasterizer, Topology, VertexFormat,
    ir::{Interpolation, Semantic},
};

use super::{
    pass_through::{Changes, SPILL_REGISTERS},
    pipeline::Pipeline,
};
use crate::{
    Context,
    device::Driver,
    draw::{Dirty, Mode},
    error::Result,
    program::Executable,
};

/// The most vertices in one draw on the device.
const BATCH: usize = 6 << 10;

/// Points, lines or triangles, and the shaders that the state gives them.
pub(super) struct Route {
    pub mode: Mode,
    executable: Arc<Executable>,
    /// Where the outputs of its vertex shader start in a row, and whether each is flat.
    pub first_register: usize,
    pub is_flat: Vec<bool>,
    /// Which of those outputs is the position.
    pub position: usize,
    /// For smooth lines, the varying that they add.
    pub coverage: Option<u16>,
    /// Whether points and lines from back faces differ from the others.
    pub tells_faces: bool,
}

impl Route {
    /// The registers of each vertex that the device gets.
    pub fn registers(&self) -> usize {
        self.is_flat.len() + usize::from(self.coverage.is_some())
    }

    /// The most vertices that one draw may have.
    pub fn capacity(&self) -> usize {
        if self.registers() > MAX_ATTRIBUTES { SPILL_REGISTERS / self.registers() } else { BATCH }
    }

    fn topology(&self) -> Topology {
        match self.mode {
            Mode::Points => Topology::Points,
            Mode::Lines if self.coverage.is_none() => Topology::Lines,
            _ => Topology::Triangles,
        }
    }
}

/// Binds vertices of so many registers, as the pass-through shader takes them.
fn bind_vertices(driver: &mut Driver, bytes: &[u8], registers: usize) -> Result {
    let [size, stride] = [1, registers].map(|count| (count * size_of::<Vec4>()) as u32);
    for location in 0..registers.min(MAX_ATTRIBUTES) as u8 {
        let (offset, format) = (u32::from(location) * size, VertexFormat::floats(4));
        let attribute = Attribute::Array { buffer: None, offset, stride, format, divisor: 0 };
        driver.bind(Binding::Attribute(location, attribute));
    }
    if registers > MAX_ATTRIBUTES {
        // It is freed when the device is next taken, which is after the draw.
        let (buffer, _lease) = driver.create_buffer(bytes.len())?;
        driver.pipe.write_buffer(buffer, 0, bytes);
        let range = BufferRange { buffer, offset: 0, size: bytes.len() };
        driver.bind(Binding::UniformBuffer(0, Some(range)));
    }
    Ok(())
}

impl Context {
    /// Adds the vertex shader for `mode` to the pipeline, unless there is none to draw with.
    pub(super) fn route(
        &mut self,
        pipeline: &mut Pipeline,
        mode: Mode,
        is_smooth: bool,
    ) -> Result<Option<Route>> {
        let Some(executable) = self.executable_for_draw(mode)? else { return Ok(None) };
        let (vertex, fragment) = (&executable.code.vertex, &executable.code.fragment);
        let Some(position) = vertex.output(Semantic::Position) else {
            return Ok(None);
        };
        let first_register = pipeline.registers();
        let source = self.host_stage_of(&executable);
        pipeline.add(self.stage(source, first_register)?);

        let input = |semantic| Some(fragment.inputs[fragment.input(semantic)?]);
        let is_flat = |semantic| {
            matches!(semantic, Semantic::Generic(_))
                && input(semantic).is_some_and(|it| it.interpolation == Interpolation::Constant)
        };
        let is_free = |&slot: &u16| {
            let semantic = Semantic::Generic(slot);
            vertex.output(semantic).or(fragment.input(semantic)).is_none()
        };
        let free_slot = (0..self.device.caps.max_varyings as u16).find(is_free);
        let stencil = self.state.pipe_depth_stencil().stencil;
        let tells_faces =
            input(Semantic::Face).is_some() || stencil.is_some_and(|[front, back]| front != back);
        Ok(Some(Route {
            mode,
            first_register,
            is_flat: vertex.outputs.iter().map(|port| is_flat(port.semantic)).collect(),
            position,
            coverage: free_slot.filter(|_| is_smooth && mode == Mode::Lines),
            tells_faces: tells_faces && mode != Mode::Triangles,
            executable,
        }))
    }

    /// Draws vertices of [`Route::registers`] each.
    pub(super) fn draw_route(
        &mut self,
        route: &Route,
        faces_back: bool,
        values: &[Vec4],
    ) -> Result {
        // This makes its shaders the current ones again, after those of another route.
        self.executable_for_draw(route.mode)?;
        let (device, changes) =
            (self.device.clone(), Changes { faces_back, coverage: route.coverage });
        let program = self.primitives.pass_throughs.get(&device, &route.executable, changes)?;
        let mut driver = device.lock()?;
        if !self.bind_draw_state(&mut driver, &route.executable)? {
            return Ok(());
        }
        self.dirty |= Dirty::ATTRIBUTES | Dirty::RASTERIZER | Dirty::DEPTH_STENCIL;

        driver.bind(Binding::Program(program));
        if route.coverage.is_some() {
            // Its triangles are no polygons: they face the front, and are neither culled nor offset.
            let Rasterizer { sample_mask, alpha_to_coverage, .. } =
                self.state.pipe_rasterizer(&device.caps);
            let rasterizer = Rasterizer { sample_mask, alpha_to_coverage, ..Rasterizer::default() };
            driver.bind(Binding::Rasterizer(rasterizer));
        }
        if faces_back {
            let mut tests = self.state.pipe_depth_stencil();
            tests.stencil = tests.stencil.map(|[_, back]| [back; 2]);
            driver.bind(Binding::DepthStencil(tests));
        }
        let floats: Vec<f32> = values.iter().flat_map(Vec4::to_array).collect();
        let user_vertices = bytemuck::cast_slice(&floats);
        self.queries.before_draw(&mut driver)?;
        bind_vertices(&mut driver, user_vertices, route.registers())?;
        let count = (values.len() / route.registers()) as u32;
        driver.draw(&Draw { user_vertices, ..Draw::new(route.topology(), count) });
        Ok(())
    }
}
