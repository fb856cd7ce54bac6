//! `KHR_debug`'s object labels.

use crate::debug::{MAX_LABEL_LENGTH, limited_string};
use crate::{
    Context,
    abi::{In, Out},
    error::{Error, Result, invalid_enum, invalid_value, unsigned},
    gl,
};

const NO_SYNC_OBJECTS: Error = invalid_value("OpenGL ES 2.0 has no sync objects");

impl Context {
    fn with_label(&mut self, kind: u32, name: u32, action: impl FnOnce(&mut Vec<u8>)) -> Result {
        let done = match kind {
            gl::BUFFER => self.shared.buffers.lock().label(name).map(action),
            gl::TEXTURE => self.shared.textures.lock().label(name).map(action),
            gl::RENDERBUFFER => self.shared.renderbuffers.lock().label(name).map(action),
            gl::SAMPLER if self.is_es3() => self.shared.samplers.lock().label(name).map(action),
            gl::FRAMEBUFFER => self.framebuffers.objects.label(name).map(action),
            gl::VERTEX_ARRAY => self.arrays.objects.label(name).filter(|_| name != 0).map(action),
            gl::SHADER | gl::PROGRAM => {
                self.shared.programs.lock().label(name, kind == gl::PROGRAM).map(action)
            }
            _ => return Err(invalid_enum("unknown kind of object")),
        };
        done.ok_or(invalid_value("no object of that kind has that name"))
    }

    pub(crate) fn object_label(&mut self, kind: u32, name: u32, len: i32, text: In<u8>) -> Result {
        let len = if text.is_null() { 0 } else { len };
        let text = limited_string(text, len, MAX_LABEL_LENGTH)?;
        self.with_label(kind, name, |label| *label = text)
    }

    pub(crate) fn get_object_label(
        &mut self,
        kind: u32,
        name: u32,
        capacity: i32,
        length: Out<i32>,
        out: Out<u8>,
    ) -> Result {
        let capacity = unsigned(capacity)?;
        let capacity = if out.is_null() { usize::MAX } else { capacity };
        self.with_label(kind, name, |label| out.set_string(label, capacity, length))
    }

    pub(crate) fn object_ptr_label(&mut self, _sync: In<u8>, _len: i32, _text: In<u8>) -> Result {
        Err(NO_SYNC_OBJECTS)
    }

    pub(crate) fn get_object_ptr_label(
        &mut self,
        _sync: In<u8>,
        _capacity: i32,
        _length: Out<i32>,
        _out: Out<u8>,
    ) -> Result {
        Err(NO_SYNC_OBJECTS)
    }
}
