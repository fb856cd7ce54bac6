//! `KHR_debug`'s object labels.

use crate::debug::{MAX_LABEL_LENGTH, limited_string};
use crate::{
    Context, Version,
    abi::{In, Out},
    error::{Result, invalid_enum, invalid_value, unsigned},
    gl,
    sync::{NO_SUCH_SYNC, sync_name},
};

fn new_label(len: i32, text: In<u8>) -> Result<Vec<u8>> {
    limited_string(text, if text.is_null() { 0 } else { len }, MAX_LABEL_LENGTH)
}

/// With nowhere to write, a query gives the label's whole length.
fn room(capacity: i32, out: Out<u8>) -> Result<usize> {
    unsigned(capacity).map(|capacity| if out.is_null() { usize::MAX } else { capacity })
}

impl Context {
    fn with_label(&mut self, kind: u32, name: u32, action: impl FnOnce(&mut Vec<u8>)) -> Result {
        let is_es3 = self.version == Version::Es3;
        let done = match kind {
            gl::BUFFER => self.shared.buffers.lock().label(name).map(action),
            gl::TEXTURE => self.shared.textures.lock().label(name).map(action),
            gl::RENDERBUFFER => self.shared.renderbuffers.lock().label(name).map(action),
            gl::SAMPLER if is_es3 => self.shared.samplers.lock().label(name).map(action),
            gl::FRAMEBUFFER => self.framebuffers.objects.label(name).map(action),
            gl::VERTEX_ARRAY => self.arrays.objects.label(name).map(action),
            gl::TRANSFORM_FEEDBACK if is_es3 => self.feedback.label(name).map(action),
            gl::QUERY if self.has_queries() => self.queries.objects.label(name).map(action),
            gl::DISPLAY_LIST if self.is_desktop() => {
                self.shared.lists.lock().label(name).map(action)
            }
            gl::SHADER | gl::PROGRAM => {
                self.shared.programs.lock().label(name, kind == gl::PROGRAM).map(action)
            }
            _ => return Err(invalid_enum("unknown kind of object")),
        };
        done.ok_or(invalid_value("no object of that kind has that name"))
    }

    pub(crate) fn object_label(&mut self, kind: u32, name: u32, len: i32, text: In<u8>) -> Result {
        let text = new_label(len, text)?;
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
        let capacity = room(capacity, out)?;
        self.with_label(kind, name, |label| out.set_string(label, capacity, length))
    }

    fn with_sync_label(&self, sync: In<u8>, action: impl FnOnce(&mut Vec<u8>)) -> Result {
        self.shared.syncs.lock().label(sync_name(sync.address())).map(action).ok_or(NO_SUCH_SYNC)
    }

    pub(crate) fn object_ptr_label(&mut self, sync: In<u8>, len: i32, text: In<u8>) -> Result {
        let text = new_label(len, text)?;
        self.with_sync_label(sync, |label| *label = text)
    }

    pub(crate) fn get_object_ptr_label(
        &mut self,
        sync: In<u8>,
        capacity: i32,
        length: Out<i32>,
        out: Out<u8>,
    ) -> Result {
        let capacity = room(capacity, out)?;
        self.with_sync_label(sync, |label| out.set_string(label, capacity, length))
    }
}
