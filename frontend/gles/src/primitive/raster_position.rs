//! Where pixel rectangles and bitmaps go, and what their fragments carry.

use tilepipe_pipe::ir::math::saturate;

use crate::{
    Context,
    abi::In,
    error::Result,
    gl,
    query::Value,
    vertex_array::{Slot, TEXTURE_COORDS},
};

pub(super) const ORIGIN: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

#[derive(Clone, Copy)]
pub(crate) struct RasterPosition {
    /// `x`, `y` and depth in the window, then the `w` of clip space.
    pub window: [f32; 4],
    pub is_valid: bool,
    pub color: [f32; 4],
    pub secondary_color: [f32; 4],
    /// The fog coordinate.
    pub distance: f32,
    pub texture_coords: [[f32; 4]; TEXTURE_COORDS],
}

impl Default for RasterPosition {
    fn default() -> Self {
        Self {
            window: ORIGIN,
            is_valid: true,
            color: [1.0; 4],
            secondary_color: ORIGIN,
            distance: 0.0,
            texture_coords: [ORIGIN; TEXTURE_COORDS],
        }
    }
}

/// A position whose missing coordinates are those of the origin.
fn complete<T: Into<f64>>(given: impl IntoIterator<Item = T>) -> [f32; 4] {
    let mut given = given.into_iter();
    ORIGIN.map(|default| given.next().map_or(default, |value| value.into() as f32))
}

macro_rules! position_commands {
    ($set:ident $count:literal $coordinates:tt: $($type:ty, $scalars:ident $vector:ident;)+) => {$(
        position_commands!(@scalars $set $scalars $type, $coordinates);

        pub(crate) fn $vector(&mut self, values: In<$type>) -> Result {
            self.$set(complete(values.take($count)))
        }
    )+};
    (@scalars $set:ident $name:ident $type:ty, ($($value:ident)+)) => {
        pub(crate) fn $name(&mut self, $($value: $type),+) -> Result {
            self.$set(complete([$($value),+]))
        }
    };
}

impl Context {
    pub(crate) fn raster_position(&self) -> &RasterPosition {
        &self.primitives.raster
    }

    /// Moves a valid position, as a bitmap does.
    pub(crate) fn advance_raster_position(&mut self, [right, up]: [f32; 2]) {
        let raster = &mut self.primitives.raster;
        if raster.is_valid {
            raster.window[0] += right;
            raster.window[1] += up;
        }
    }

    fn set_raster_position(&mut self, object: [f32; 4]) -> Result {
        match self.transform_raster_position(object)? {
            Some(position) => self.place_raster_position(position),
            None => self.primitives.raster.is_valid = false,
        }
        Ok(())
    }

    fn set_window_position(&mut self, [x, y, z, _]: [f32; 4]) -> Result {
        let [near, far] = self.state.depth_range;
        let value = |slot| self.attribute_value(slot);
        let has_fog_coord = self.fixed.reads_fog_coord();
        self.place_raster_position(RasterPosition {
            window: [x, y, near + saturate(z) * (far - near), 1.0],
            is_valid: true,
            color: value(Slot::COLOR).map(saturate),
            secondary_color: value(Slot::SECONDARY_COLOR).map(saturate),
            distance: if has_fog_coord { value(Slot::FOG_COORD)[0] } else { 0.0 },
            texture_coords: std::array::from_fn(|unit| value(Slot::texture_coord(unit))),
        });
        Ok(())
    }

    fn place_raster_position(&mut self, position: RasterPosition) {
        self.primitives.raster = position;
        if let Some(selection) = self.primitives.reports.selection() {
            selection.hit(position.window[2].into());
        }
    }

    position_commands! { set_raster_position 2 (x y):
        i16, raster_pos2s raster_pos2sv;
        i32, raster_pos2i raster_pos2iv;
        f32, raster_pos2f raster_pos2fv;
        f64, raster_pos2d raster_pos2dv;
    }
    position_commands! { set_raster_position 3 (x y z):
        i16, raster_pos3s raster_pos3sv;
        i32, raster_pos3i raster_pos3iv;
        f32, raster_pos3f raster_pos3fv;
        f64, raster_pos3d raster_pos3dv;
    }
    position_commands! { set_raster_position 4 (x y z w):
        i16, raster_pos4s raster_pos4sv;
        i32, raster_pos4i raster_pos4iv;
        f32, raster_pos4f raster_pos4fv;
        f64, raster_pos4d raster_pos4dv;
    }
    position_commands! { set_window_position 2 (x y):
        i16, window_pos2s window_pos2sv;
        i32, window_pos2i window_pos2iv;
        f32, window_pos2f window_pos2fv;
        f64, window_pos2d window_pos2dv;
    }
    position_commands! { set_window_position 3 (x y z):
        i16, window_pos3s window_pos3sv;
        i32, window_pos3i window_pos3iv;
        f32, window_pos3f window_pos3fv;
        f64, window_pos3d window_pos3dv;
    }

    pub(super) fn query_raster_position(&self, name: u32) -> Option<Value> {
        let raster = self.raster_position();
        Some(match name {
            gl::CURRENT_RASTER_POSITION => Value::numbers(raster.window),
            gl::CURRENT_RASTER_POSITION_VALID => raster.is_valid.into(),
            gl::CURRENT_RASTER_DISTANCE => Value::numbers([raster.distance]),
            gl::CURRENT_RASTER_COLOR => Value::fractions(raster.color),
            gl::CURRENT_RASTER_SECONDARY_COLOR => Value::fractions(raster.secondary_color),
            // In RGBA mode it keeps its first value.
            gl::CURRENT_RASTER_INDEX => Value::numbers([1]),
            gl::CURRENT_RASTER_TEXTURE_COORDS => {
                Value::numbers(*raster.texture_coords.get(self.units.active)?)
            }
            _ => return None,
        })
    }
}
