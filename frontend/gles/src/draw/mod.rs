//! Draws, and the commands that wait for them.

mod capture;
mod client_arrays;
mod commands;
mod geometry;
mod host;
mod indices;
mod inputs;
mod mode;
mod validate;

pub(crate) use geometry::{Geometry, Indices, Layout, Vertices};
pub(crate) use host::HostVertices;
use inputs::Inputs;
pub(crate) use mode::Mode;
use tilepipe_pipe::{Binding, Draw, Topology};
pub(crate) use validate::{Dirty, Validated};

use crate::{
    Context, FrameEnd,
    error::{Result, out_of_memory},
    vertex_array::Slot,
};

/// The most vertices or indices in one draw, over all its instances.
pub(crate) const MAX_VERTICES: u32 = 1 << 26;

/// How many vertices a driver would get, over all instances.
#[inline]
fn check_size(&Geometry { mode, count, instances, .. }: &Geometry<'_>) -> Result<u64> {
    let vertices = match mode.topology() {
        Some(_) => count.into(),
        None => 3 * u64::from(mode.pieces(count)),
    };
    let total = vertices * u64::from(instances);
    out_of_memory("the draw has more than 2^26 vertices").unless(total <= MAX_VERTICES.into())?;
    Ok(total)
}

impl Context {
    /// A draw under all of the context's state.
    #[inline]
    pub(crate) fn draw_batch(&mut self, geometry: &Geometry<'_>) -> Result {
        if self.is_desktop() {
            if self.lacks_positions(geometry) {
                return self.draw_target().map(drop);
            }
            if self.draws_on_host(geometry.mode) {
                self.prepare_choice(geometry)?;
                return self.draw_on_host(geometry);
            }
        }
        self.draw_on_device(geometry)
    }

    /// Without positions, arrays make no vertices for the fixed function. A program needs none.
    fn lacks_positions(&self, geometry: &Geometry<'_>) -> bool {
        matches!(geometry.vertices, Vertices::Arrays)
            && self.program.is_none()
            && self.arrays.objects.current.source_of(Slot::POSITION).is_none()
    }

    /// Finds out all that the choice of shaders depends on. The choice may link, and so is made
    /// before the device is locked for the draw.
    fn prepare_choice(&mut self, geometry: &Geometry<'_>) -> Result {
        self.dirty |= self.claim(&mut *self.device.lock()?);
        if self.dirty.contains(Dirty::ATTRIBUTES) || !matches!(geometry.vertices, Vertices::Arrays)
        {
            let projective = self.projective_coords(geometry.vertices);
            if std::mem::replace(&mut self.validated.projective, projective) != projective {
                self.dirty |= Dirty::SHADER_KEY;
            }
            self.dirty |= Dirty::ATTRIBUTES;
        }
        Ok(())
    }

    /// A draw that ignores the render mode, polygon modes and the line stipple.
    pub(crate) fn draw_on_device(&mut self, geometry: &Geometry<'_>) -> Result {
        let total = check_size(geometry)?;
        if let Some(capture) = self.feedback.current.capture() {
            capture.admit(geometry)?;
        }
        let variant;
        let executable = if total == 0 {
            None
        } else if self.is_desktop() {
            self.prepare_choice(geometry)?;
            variant = self.executable_for_draw(geometry.mode)?;
            variant.as_deref()
        } else {
            self.program.as_ref().map(|program| &*program.executable)
        };
        let Some(executable) = executable else { return self.draw_target().map(drop) };

        // The bindings of other vertices than the arrays' hold for one draw.
        let own_vertices = match geometry.vertices {
            Vertices::Arrays => Dirty::empty(),
            Vertices::Host(..) | Vertices::Device(..) => Dirty::ATTRIBUTES,
        };
        let mut driver = self.device.lock()?;
        let mut dirty = self.dirty | own_vertices;
        let has_images = self.bind_images(&mut driver, executable, &mut dirty);
        self.dirty = dirty;
        self.validated.has_images = has_images?;
        if self.dirty.intersects(Dirty::ATTRIBUTES | Dirty::PROGRAM) {
            self.validated.inputs.client_arrays =
                self.bind_attributes(&mut driver, executable, geometry.vertices)?;
            driver.bind(Binding::Program(executable.id));
        }
        if self.dirty.intersects(Dirty::UNIFORM_BUFFERS | Dirty::PROGRAM) {
            self.bind_uniform_buffers(&mut driver, executable)?;
        }
        self.bind_fixed_function(&mut driver, self.dirty);
        self.bind_constants(&mut driver, executable, self.dirty);
        self.dirty = own_vertices;

        let (indices, count) = self.find_indices(geometry)?;
        let restart = self.state.restarts() && matches!(geometry.indices, Indices::Elements(..));
        let topology = geometry.mode.topology().unwrap_or(Topology::Triangles);
        let instances = geometry.instances;
        let draw = Draw { indices, instances, restart, ..Draw::new(topology, count) };
        let is_seen = self.validated.has_images && !self.state.discards();
        let capture = self.feedback.current.capture();
        if count == 0 || !is_seen && capture.is_none() {
            return Ok(());
        }
        let source = (geometry, &*self.arrays.objects.current);
        let Some(draw) = self.validated.inputs.complete(&mut driver, source, draw)? else {
            return Ok(());
        };
        if let Some(capture) = capture {
            self.queries.add_primitives(capture.append(&mut driver, executable, &draw)?);
        }
        if is_seen {
            self.queries.before_draw(&mut driver)?;
            driver.draw(&draw);
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self) -> Result {
        let mut driver = self.device.lock()?;
        self.end_samples(&mut driver);
        self.offer_frame_end(&mut driver, FrameEnd::Flush);
        driver.pipe.flush();
        drop(driver);
        self.show_front();
        Ok(())
    }

    pub(crate) fn finish(&mut self) -> Result {
        let mut driver = self.device.lock()?;
        self.end_samples(&mut driver);
        self.offer_frame_end(&mut driver, FrameEnd::Finish);
        driver.finish();
        drop(driver);
        self.show_front();
        Ok(())
    }
}
