//! Pixel transfer: the scales, biases and look-ups that pixels pass on every way in or out.

use tilepipe_pipe::{Format, ir::math::saturate};

use super::{
    maps::{Map, PixelMaps},
    row::Row,
};
use crate::{
    Context,
    error::{BAD_PARAMETER, Result},
    gl,
    query::Value,
};

/// The names of the scale and the bias of red, green, blue, alpha and depth.
const SCALES: [u32; 5] =
    [gl::RED_SCALE, gl::GREEN_SCALE, gl::BLUE_SCALE, gl::ALPHA_SCALE, gl::DEPTH_SCALE];
const BIASES: [u32; 5] =
    [gl::RED_BIAS, gl::GREEN_BIAS, gl::BLUE_BIAS, gl::ALPHA_BIAS, gl::DEPTH_BIAS];
const DEPTH: usize = 4;

/// What `GL_PIXEL_MODE_BIT` saves, but for the read buffer.
#[derive(Clone, Copy)]
pub(crate) struct PixelModes {
    maps_color: bool,
    maps_stencil: bool,
    index_shift: i32,
    index_offset: i32,
    scales: [f32; 5],
    biases: [f32; 5],
    pub(super) zoom: [f32; 2],
}

impl Default for PixelModes {
    fn default() -> Self {
        Self {
            maps_color: false,
            maps_stencil: false,
            index_shift: 0,
            index_offset: 0,
            scales: [1.0; 5],
            biases: [0.0; 5],
            zoom: [1.0; 2],
        }
    }
}

#[derive(Default)]
pub(crate) struct PixelTransfer {
    pub modes: PixelModes,
    pub(super) maps: PixelMaps,
}

impl PixelModes {
    fn keeps_component(&self, component: usize) -> bool {
        (self.scales[component], self.biases[component]) == (1.0, 0.0)
    }

    pub(super) fn keeps_colors(&self) -> bool {
        !self.maps_color && (0..4).all(|channel| self.keeps_component(channel))
    }

    pub(super) fn keeps_depths(&self) -> bool {
        self.keeps_component(DEPTH)
    }

    pub(super) fn keeps_stencils(&self) -> bool {
        !self.maps_stencil && (self.index_shift, self.index_offset) == (0, 0)
    }

    fn shifted(&self, index: u32) -> u32 {
        let places = self.index_shift.unsigned_abs();
        let shifted = match self.index_shift {
            0.. => index.unbounded_shl(places),
            _ => index.unbounded_shr(places),
        };
        shifted.wrapping_add_signed(self.index_offset)
    }

    pub(super) fn query(&self, name: u32) -> Option<Value> {
        let find = |names: [u32; 5], values: [f32; 5]| {
            names.iter().position(|&known| known == name).map(|at| Value::numbers([values[at]]))
        };
        Some(match name {
            gl::MAP_COLOR => self.maps_color.into(),
            gl::MAP_STENCIL => self.maps_stencil.into(),
            gl::INDEX_SHIFT => Value::numbers([self.index_shift]),
            gl::INDEX_OFFSET => Value::numbers([self.index_offset]),
            gl::ZOOM_X => Value::numbers([self.zoom[0]]),
            gl::ZOOM_Y => Value::numbers([self.zoom[1]]),
            _ => return find(SCALES, self.scales).or_else(|| find(BIASES, self.biases)),
        })
    }

    fn set(&mut self, name: u32, value: f64) -> Result {
        let place = |names: [u32; 5]| names.iter().position(|&known| known == name);
        match (name, place(SCALES), place(BIASES)) {
            (gl::MAP_COLOR, ..) => self.maps_color = value != 0.0,
            (gl::MAP_STENCIL, ..) => self.maps_stencil = value != 0.0,
            (gl::INDEX_SHIFT, ..) => self.index_shift = value.round() as i32,
            (gl::INDEX_OFFSET, ..) => self.index_offset = value.round() as i32,
            (_, Some(at), _) => self.scales[at] = value as f32,
            (_, _, Some(at)) => self.biases[at] = value as f32,
            _ => return Err(BAD_PARAMETER),
        }
        Ok(())
    }
}

impl PixelTransfer {
    /// Whether it leaves all that this format holds as it is.
    pub fn keeps(&self, format: Format) -> bool {
        (!format.is_color() || self.modes.keeps_colors())
            && (format.depth_bits() == 0 || self.modes.keeps_depths())
            && (!format.has_stencil() || self.modes.keeps_stencils())
    }

    /// Transfers a row whose indices are stencil. Depths come out clamped, and colours do not.
    pub(super) fn apply(&self, row: &mut Row) {
        let Self { modes, maps } = self;
        if !modes.keeps_colors() {
            for color in &mut row.colors {
                *color = std::array::from_fn(|channel| {
                    let value = color[channel] * modes.scales[channel] + modes.biases[channel];
                    match modes.maps_color {
                        true => maps.of_fraction(Map::COLOR_TO_COLOR[channel], saturate(value)),
                        false => value,
                    }
                });
            }
        }
        let [scale, bias] = [modes.scales[DEPTH], modes.biases[DEPTH]].map(f64::from);
        for depth in &mut row.depths {
            *depth = (*depth * scale + bias).clamp(0.0, 1.0);
        }
        if !modes.keeps_stencils() {
            for stencil in &mut row.indices {
                *stencil = modes.shifted(*stencil);
                if modes.maps_stencil {
                    *stencil = maps.of_index(Map::Stencil, *stencil).round() as i64 as u32;
                }
            }
        }
    }

    /// Turns a row of colour indices into colours, which are then neither scaled nor mapped.
    pub(super) fn look_up_colors(&self, row: &mut Row) {
        let indices = row.indices.drain(..).map(|index| self.modes.shifted(index));
        let color = |index| Map::INDEX_TO_COLOR.map(|map| self.maps.of_index(map, index) as f32);
        row.colors.extend(indices.map(color));
    }

    /// Transfers uncompressed texels into another format, which stores `channels` in that order.
    pub fn convert_texels(
        &self,
        from: Format,
        texels: &[u8],
        to: Format,
        channels: &[usize],
    ) -> Vec<u8> {
        const RUN: usize = 1024;
        let mut converted = vec![0; texels.len() / from.bytes() * to.bytes()];
        let mut row = Row::default();
        let runs = texels.chunks(RUN * from.bytes()).zip(converted.chunks_mut(RUN * to.bytes()));
        for (given, stored) in runs {
            row.load_texels(from, given);
            self.apply(&mut row);
            row.store_texels(to, channels, stored);
        }
        converted
    }
}

impl Context {
    pub(crate) fn pixel_transferf(&mut self, name: u32, value: f32) -> Result {
        self.pixel_path.transfer.modes.set(name, value.into())
    }

    pub(crate) fn pixel_transferi(&mut self, name: u32, value: i32) -> Result {
        self.pixel_path.transfer.modes.set(name, value.into())
    }

    pub(crate) fn pixel_zoom(&mut self, x: f32, y: f32) {
        self.pixel_path.transfer.modes.zoom = [x, y];
    }
}
