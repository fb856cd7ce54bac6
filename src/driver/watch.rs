//! The outermost screen: it shows each program and the end of each frame to the session.

use std::collections::HashMap;
use std::sync::Arc;

use tilepipe_capture::{Call, Listener, Tap};
use tilepipe_check::Picture;
use tilepipe_pipe::{Caps, Context, Error, Program, ProgramId, Screen, TextureDesc, TextureId};

use super::hooks::Hooks;

#[derive(Clone)]
pub struct Watch {
    pub screen: Arc<dyn Screen>,
    pub hooks: Arc<Hooks>,
    pub first_frame: u64,
}

impl Screen for Watch {
    fn name(&self) -> String {
        self.screen.name()
    }

    fn caps(&self) -> Caps {
        self.screen.caps()
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        let device =
            self.screen.create_context().inspect_err(|_| self.hooks.verdict.note_failure())?;
        let (hooks, frame) = (self.hooks.clone(), self.first_frame);
        Ok(Box::new(Tap(Watcher {
            device,
            hooks,
            frame,
            textures: HashMap::new(),
            errors: Vec::new(),
        })))
    }
}

struct Watcher {
    device: Box<dyn Context>,
    hooks: Arc<Hooks>,
    frame: u64,
    textures: HashMap<TextureId, TextureDesc>,
    errors: Vec<Error>,
}

impl Listener for Watcher {
    fn device(&mut self) -> &mut dyn Context {
        &mut *self.device
    }

    fn substitute(&mut self, id: ProgramId, program: &Program) -> Option<Program> {
        self.hooks.program(id, program)
    }

    fn heard(&mut self, call: &Call<&[u8]>) {
        match *call {
            Call::CreateTexture { id, desc } => drop(self.textures.insert(id, desc)),
            Call::DestroyTexture(id) => drop(self.textures.remove(&id)),
            Call::EndFrame(shown) => {
                self.errors.extend(self.device.take_errors());
                self.heard_errors(&self.errors);
                if self.hooks.stops_after(self.frame) {
                    self.errors.drain(..).for_each(|error| self.hooks.verdict.fail(error));
                }
                self.hooks.end_frame(self.frame, || {
                    let image = shown?;
                    Some(Picture::inspect(
                        &mut *self.device,
                        image,
                        self.textures.get(&image.texture)?,
                    ))
                });
                self.frame += 1;
            }
            _ => {}
        }
    }

    fn take_errors(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.errors)
    }

    /// Whoever takes the errors prints them.
    fn heard_errors(&self, errors: &[Error]) {
        if !errors.is_empty() {
            self.hooks.verdict.note_failure();
        }
    }
}
