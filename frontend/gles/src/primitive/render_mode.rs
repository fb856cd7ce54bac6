//! Selection and feedback, which report primitives to the application instead of drawing them.

use crate::{
    Context,
    abi::Out,
    error::{Error, Result, invalid_enum, invalid_operation, unsigned},
    gl,
    query::Value,
};

const MAX_NAMES: usize = 128;

/// `GL_2D`. The registry's reader drops names that start with a digit.
const FIRST_VERTEX_TYPE: u32 = 0x600;
/// The values of a position, a colour and texture coordinates, from `GL_2D` to
/// `GL_4D_COLOR_TEXTURE`.
const VERTEX_LENGTHS: [[usize; 3]; 5] = [[2, 0, 0], [3, 0, 0], [3, 4, 0], [3, 4, 4], [4, 4, 4]];

/// An array of the application's that is filled from its start.
struct Array<T> {
    start: Out<T>,
    capacity: usize,
    /// Passes the capacity once a value has found no room.
    len: usize,
}

impl<T: Copy> Array<T> {
    fn new(start: Out<T>, capacity: i32) -> Result<Self> {
        Ok(Self { start, capacity: unsigned(capacity)?, len: 0 })
    }

    fn extend(&mut self, values: impl IntoIterator<Item = T>) {
        for value in values {
            if self.len < self.capacity {
                self.start.skip(self.len).set(value);
            }
            self.len += 1;
        }
    }

    /// Goes back to the start, and returns how many values there were, if all had room.
    fn rewind(&mut self) -> Option<usize> {
        Some(std::mem::take(&mut self.len)).filter(|&len| len <= self.capacity)
    }
}

pub(super) struct Selection {
    array: Array<u32>,
    names: Vec<u32>,
    records: usize,
    /// The least and the greatest depth of the hits since the last record.
    depths: Option<[f64; 2]>,
}

impl Selection {
    pub fn hit(&mut self, depth: f64) {
        let [least, greatest] = self.depths.unwrap_or([depth; 2]);
        self.depths = Some([least.min(depth), greatest.max(depth)]);
    }

    fn write_record(&mut self) {
        let Some(depths) = self.depths.take() else { return };
        self.array.extend([self.names.len() as u32]);
        self.array.extend(depths.map(|depth| (depth * f64::from(u32::MAX)).round() as u32));
        self.array.extend(self.names.iter().copied());
        self.records += 1;
    }

    fn finish(&mut self) -> Option<usize> {
        self.write_record();
        self.names.clear();
        let records = std::mem::take(&mut self.records);
        self.array.rewind().map(|_| records)
    }
}

pub(super) struct Feedback {
    array: Array<f32>,
    vertex_type: u32,
}

impl Feedback {
    /// Writes a token, or the number of a polygon's vertices.
    pub fn integer(&mut self, value: u32) {
        self.array.extend([value as f32]);
    }

    pub fn vertex(&mut self, window: [f32; 4], color: [f32; 4], texture_coord: [f32; 4]) {
        let lengths = VERTEX_LENGTHS[(self.vertex_type - FIRST_VERTEX_TYPE) as usize];
        for (values, len) in [window, color, texture_coord].into_iter().zip(lengths) {
            self.array.extend(values.into_iter().take(len));
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u32)]
enum RenderMode {
    #[default]
    Render = gl::RENDER,
    Select = gl::SELECT,
    Feedback = gl::FEEDBACK,
}

/// The render mode, and the state of each other mode once it has been given an array.
#[derive(Default)]
pub(super) struct Reports {
    mode: RenderMode,
    selection: Option<Selection>,
    feedback: Option<Feedback>,
}

impl Reports {
    /// The selection, in that mode.
    pub fn selection(&mut self) -> Option<&mut Selection> {
        self.selection.as_mut().filter(|_| self.mode == RenderMode::Select)
    }

    /// The feedback, in that mode.
    pub fn feedback(&mut self) -> Option<&mut Feedback> {
        self.feedback.as_mut().filter(|_| self.mode == RenderMode::Feedback)
    }

    pub fn query(&self, name: u32) -> Option<Value> {
        let (selection, feedback) = (self.selection.as_ref(), self.feedback.as_ref());
        Some(match name {
            gl::RENDER_MODE => (self.mode as u32).into(),
            gl::NAME_STACK_DEPTH => selection.map_or(0, |it| it.names.len()).into(),
            gl::MAX_NAME_STACK_DEPTH => MAX_NAMES.into(),
            gl::SELECTION_BUFFER_SIZE => selection.map_or(0, |it| it.array.capacity).into(),
            gl::FEEDBACK_BUFFER_SIZE => feedback.map_or(0, |it| it.array.capacity).into(),
            gl::FEEDBACK_BUFFER_TYPE => {
                feedback.map_or(FIRST_VERTEX_TYPE, |it| it.vertex_type).into()
            }
            _ => return None,
        })
    }
}

impl Context {
    /// Whether commands reach the framebuffer, which they do not in selection and feedback.
    #[inline]
    pub fn is_rendering(&self) -> bool {
        self.primitives.reports.mode == RenderMode::Render
    }

    /// The address of the selection or feedback array, for `glGetPointerv`.
    pub(crate) fn report_pointer(&self, name: u32) -> Option<usize> {
        let Reports { selection, feedback, .. } = &self.primitives.reports;
        let address = match name {
            gl::SELECTION_BUFFER_POINTER => selection.as_ref().map(|it| it.array.start.address()),
            gl::FEEDBACK_BUFFER_POINTER => feedback.as_ref().map(|it| it.array.start.address()),
            _ => return None,
        };
        Some(address.unwrap_or(0))
    }

    pub(crate) fn render_mode(&mut self, mode: u32) -> Result<i32> {
        let reports = &mut self.primitives.reports;
        let (mode, has_array) = match mode {
            gl::RENDER => (RenderMode::Render, true),
            gl::SELECT => (RenderMode::Select, reports.selection.is_some()),
            gl::FEEDBACK => (RenderMode::Feedback, reports.feedback.is_some()),
            _ => return Err(invalid_enum("unknown render mode")),
        };
        invalid_operation("the render mode has not been given a buffer").unless(has_array)?;
        let count = match std::mem::replace(&mut reports.mode, mode) {
            RenderMode::Render => Some(0),
            RenderMode::Select => reports.selection.as_mut().and_then(Selection::finish),
            RenderMode::Feedback => reports.feedback.as_mut().and_then(|it| it.array.rewind()),
        };
        Ok(count.map_or(-1, |count| count as i32))
    }

    pub(crate) fn select_buffer(&mut self, capacity: i32, start: Out<u32>) -> Result {
        let (reports, array) = (&mut self.primitives.reports, Array::new(start, capacity)?);
        invalid_operation("selection is under way").unless(reports.mode != RenderMode::Select)?;
        reports.selection = Some(Selection { array, names: Vec::new(), records: 0, depths: None });
        Ok(())
    }

    pub(crate) fn feedback_buffer(
        &mut self,
        capacity: i32,
        vertex_type: u32,
        start: Out<f32>,
    ) -> Result {
        let (reports, array) = (&mut self.primitives.reports, Array::new(start, capacity)?);
        invalid_operation("feedback is under way").unless(reports.mode != RenderMode::Feedback)?;
        invalid_enum("unknown type of feedback")
            .unless(vertex_type.wrapping_sub(FIRST_VERTEX_TYPE) < VERTEX_LENGTHS.len() as u32)?;
        reports.feedback = Some(Feedback { array, vertex_type });
        Ok(())
    }

    pub(crate) fn pass_through(&mut self, marker: f32) {
        if let Some(feedback) = self.primitives.reports.feedback() {
            feedback.integer(gl::PASS_THROUGH_TOKEN);
            feedback.array.extend([marker]);
        }
    }

    /// Reports a bitmap or pixel rectangle, and says whether that takes the place of drawing it.
    pub(crate) fn feed_back_pixels(&mut self, token: u32) -> bool {
        let raster = &self.primitives.raster;
        if let Some(feedback) = self.primitives.reports.feedback().filter(|_| raster.is_valid) {
            feedback.integer(token);
            feedback.vertex(raster.window, raster.color, raster.texture_coords[0]);
        }
        !self.is_rendering()
    }

    /// The name stack in selection mode, after the record for its present names.
    fn names_to_change(
        &mut self,
        check: impl FnOnce(usize) -> Result,
    ) -> Result<Option<&mut Vec<u32>>> {
        let Some(selection) = self.primitives.reports.selection() else { return Ok(None) };
        check(selection.names.len())?;
        selection.write_record();
        Ok(Some(&mut selection.names))
    }

    pub(crate) fn init_names(&mut self) -> Result {
        if let Some(names) = self.names_to_change(|_| Ok(()))? {
            names.clear();
        }
        Ok(())
    }

    pub(crate) fn push_name(&mut self, name: u32) -> Result {
        const FULL: Error = Error::new(gl::STACK_OVERFLOW, "the name stack is full");
        if let Some(names) = self.names_to_change(|depth| FULL.unless(depth < MAX_NAMES))? {
            names.push(name);
        }
        Ok(())
    }

    pub(crate) fn pop_name(&mut self) -> Result {
        const EMPTY: Error = Error::new(gl::STACK_UNDERFLOW, "the name stack is empty");
        if let Some(names) = self.names_to_change(|depth| EMPTY.unless(depth > 0))? {
            names.pop();
        }
        Ok(())
    }

    pub(crate) fn load_name(&mut self, name: u32) -> Result {
        const EMPTY: Error = invalid_operation("the name stack is empty");
        if let Some([.., top]) =
            self.names_to_change(|depth| EMPTY.unless(depth > 0))?.map(Vec::as_mut_slice)
        {
            *top = name;
        }
        Ok(())
    }
}
