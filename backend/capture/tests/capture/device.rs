//! A device that draws nothing, but keeps buffers, whole-image writes, queries and a log of its calls.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tilepipe_capture::{Call, DrawCall, Listener, Tap};
use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::*;

const FEATURES: Features = Features::READ_BUFFERS.union(Features::COUNT_PRIMITIVES);

#[derive(Clone, Default)]
pub struct Logbook(Arc<Mutex<Vec<Call>>>);

impl Logbook {
    pub fn calls(&self) -> Vec<Call> {
        self.0.lock().unwrap().clone()
    }

    pub fn count(&self, test: impl Fn(&Call) -> bool) -> usize {
        self.calls().iter().filter(|call| test(call)).count()
    }
}

impl Screen for Logbook {
    fn name(&self) -> String {
        "logbook".into()
    }

    fn caps(&self) -> Caps {
        Caps::default().with(FEATURES)
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        Ok(Box::new(Tap(Logging(self.clone(), Contents::default()))))
    }
}

struct Logging(Logbook, Contents);

impl Listener for Logging {
    fn device(&mut self) -> &mut dyn Context {
        &mut self.1
    }

    fn heard(&mut self, call: &Call<&[u8]>) {
        self.0.0.lock().unwrap().push(call.owned());
    }
}

#[derive(Default)]
struct Contents {
    images: HashMap<Image, Vec<u8>>,
    buffers: HashMap<BufferId, Vec<u8>>,
    tallies: Tallies,
    /// Each draw takes ten nanoseconds.
    time: u64,
}

impl Context for Contents {
    fn create_texture(&mut self, id: TextureId, desc: &TextureDesc) -> Result<(), Error> {
        self.images
            .extend(desc.images(id).map(|image| (image, vec![0; desc.image_bytes(image.level)])));
        Ok(())
    }
    fn write_texture(&mut self, image: Image, _: Rect, data: &[u8]) {
        self.images.insert(image, data.into());
    }
    fn inspect(&mut self, image: Image) -> Vec<u8> {
        self.images[&image].clone()
    }
    fn create_buffer(&mut self, id: BufferId, size: usize) -> Result<(), Error> {
        self.buffers.insert(id, vec![0; size]);
        Ok(())
    }
    fn write_buffer(&mut self, id: BufferId, offset: usize, data: &[u8]) {
        // The tests of the file write far more than their buffer holds.
        let buffer = self.buffers.entry(id).or_default().iter_mut().skip(offset);
        buffer.zip(data).for_each(|(to, from)| *to = *from);
    }
    fn inspect_buffer(
        &mut self,
        id: BufferId,
        offset: usize,
        data: &mut [u8],
    ) -> Result<(), Error> {
        data.copy_from_slice(&self.buffers[&id][offset..][..data.len()]);
        Ok(())
    }
    fn begin_query(&mut self, id: QueryId, kind: QueryKind, start: u64) -> Result<(), Error> {
        self.tallies.begin(id, kind, start, Features::all())
    }
    fn end_query(&mut self, id: QueryId) {
        self.tallies.end(id);
    }
    fn read_query(&mut self, id: QueryId) -> Result<u64, Error> {
        Ok(self.tallies.read(id))
    }
    fn draw(&mut self, draw: &Draw<'_>) {
        self.tallies.add_primitives(draw.primitives(&[]));
        self.time += 10;
        self.tallies.set_time(self.time);
    }
    /// Every byte that it streams is the number of instances.
    fn stream_out(&mut self, draw: &Draw<'_>, targets: &[StreamTarget]) -> Result<(), Error> {
        for target in targets {
            let bytes = DrawCall::from(draw).streamed_bytes(target).unwrap();
            self.write_buffer(target.buffer, target.offset, &vec![draw.instances as u8; bytes]);
        }
        Ok(())
    }
    fn blit(&mut self, _: &Blit) -> Result<(), Error> {
        Ok(())
    }
    fn create_program(&mut self, _: ProgramId, _: &Program) -> Result<(), Error> {
        Ok(())
    }
    fn take_errors(&mut self) -> Vec<Error> {
        Vec::new()
    }
    fn destroy_buffer(&mut self, _: BufferId) {}
    fn read_texture(&mut self, _: Image, _: Rect, _: &mut [u8]) {}
    fn copy_texture(&mut self, _: Image, _: [u32; 2], _: Image, _: Rect) {}
    fn generate_mipmap(&mut self, _: TextureId) {}
    fn invalidate(&mut self, _: Image) {}
    fn destroy_texture(&mut self, _: TextureId) {}
    fn destroy_program(&mut self, _: ProgramId) {}
    fn bind(&mut self, _: &Binding) {}
    fn set_constants(&mut self, _: &[Vec4]) {}
    fn clear(&mut self, _: &Clear) {}
    fn flush(&mut self) {}
    fn finish(&mut self) {}
    fn end_frame(&mut self, _: Option<Image>) {}
}
