//! The reference device, with a list of the calls that it gets.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tilepipe_capture::{Call, Listener, Tap};
use tilepipe_gles::{DeviceOptions, SurfaceFormat};
use tilepipe_pipe::{Caps, Context, Error, Image, Screen, TextureDesc, TextureId};
use tilepipe_reference::Reference;

use crate::client::Client;

#[derive(Default)]
struct Entries {
    calls: Vec<Call>,
    textures: HashMap<TextureId, TextureDesc>,
}

#[derive(Clone, Default)]
pub struct Journal(Arc<Mutex<Entries>>);

impl Journal {
    pub fn client(format: SurfaceFormat) -> (Self, Client) {
        let journal = Self::default();
        let client = Client::on(&journal, DeviceOptions::default(), format);
        (journal, client)
    }

    pub fn es3_client() -> (Self, Client) {
        let journal = Self::default();
        let client = Client::es3_on(&journal);
        (journal, client)
    }

    /// The calls since they were last taken.
    pub fn peek(&self) -> Vec<Call> {
        self.0.lock().calls.clone()
    }

    pub fn take(&self) -> Vec<Call> {
        std::mem::take(&mut self.0.lock().calls)
    }

    /// Those of them that move pixels or wait, with each image as its format and samples.
    pub fn take_words(&self) -> Vec<String> {
        let name = |image: Image| {
            let TextureDesc { format, samples, .. } = self.0.lock().textures[&image.texture];
            if samples > 1 { format!("{format:?}×{samples}") } else { format!("{format:?}") }
        };
        let words = |call| {
            Some(match call {
                Call::Clear(_) => "clear".into(),
                Call::Draw(_) => "draw".into(),
                Call::Finish => "finish".into(),
                Call::WriteTexture { image, .. } => format!("write {}", name(image)),
                Call::ReadTexture { image, .. } => format!("read {}", name(image)),
                Call::CopyTexture { dst, src, .. } => {
                    format!("copy {} from {}", name(dst), name(src))
                }
                Call::Invalidate(image) => format!("invalidate {}", name(image)),
                _ => return None,
            })
        };
        self.take().into_iter().filter_map(words).collect()
    }
}

impl Screen for Journal {
    fn name(&self) -> String {
        "journal".into()
    }

    fn caps(&self) -> Caps {
        Reference.caps()
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        Ok(Box::new(Tap(Writer(self.clone(), Reference.create_context()?))))
    }
}

struct Writer(Journal, Box<dyn Context>);

impl Listener for Writer {
    fn device(&mut self) -> &mut dyn Context {
        &mut *self.1
    }

    fn heard(&mut self, call: &Call<&[u8]>) {
        let mut entries = self.0.0.lock();
        if let Call::CreateTexture { id, desc } = *call {
            entries.textures.insert(id, desc);
        }
        entries.calls.push(call.owned());
    }

    fn take_errors(&mut self) -> Vec<Error> {
        self.1.take_errors()
    }
}
