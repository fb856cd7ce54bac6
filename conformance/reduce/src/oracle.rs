//! Running a candidate.

use std::sync::{Arc, mpsc};

use tilepipe_capture::{Call, Listener, Tap};
use tilepipe_check::Backends;
use tilepipe_gles::{Device, DeviceOptions};
use tilepipe_pipe::{Context, Error, Format, Screen};
use tilepipe_runner::run_shader_test;

use crate::test_file::{TestFile, probe};

pub struct Oracle {
    device: Arc<Device>,
    options: DeviceOptions,
    /// The first pixel of each difference.
    differences: mpsc::Receiver<[u32; 2]>,
}

impl Oracle {
    pub fn new(backends: &Backends) -> Result<Self, Error> {
        let (sender, differences) = mpsc::channel();
        let check = backends
            .check(move |difference| sender.send(difference.mismatch.first).unwrap_or_default());
        let mut options = DeviceOptions::default();
        options.compiler = backends.sim.compiler.clone();
        Ok(Self { device: Device::new(&*check, options.clone())?, options, differences })
    }

    /// The file without its probe, and the first pixel in which the devices differ.
    fn run(&self, test: &TestFile) -> Option<(String, [u32; 2])> {
        let text = test.text()?;
        // Whether the probe holds does not matter: it ends the pass.
        run_shader_test(&(text.clone() + &probe([0, 0], [0.0; 4])), &self.device);
        let pixels: Vec<_> = self.differences.try_iter().collect();
        Some((text, *pixels.first()?))
    }

    pub fn differs(&self, test: &TestFile) -> bool {
        self.run(test).is_some()
    }

    /// The file with a probe for the reference device's colour, so that it passes once the fault is gone.
    pub fn final_text(&self, test: &TestFile) -> Result<Option<String>, Error> {
        let Some((text, pixel)) = self.run(test) else { return Ok(None) };
        let (sender, colors) = mpsc::channel();
        let device = Device::new(
            &Witness { pixel, width: test.window.width, sender },
            self.options.clone(),
        )?;
        run_shader_test(&(text.clone() + &probe(pixel, [0.0; 4])), &device);
        Ok(colors.try_recv().ok().map(|color| text + &probe(pixel, color)))
    }
}

/// The reference device, telling one pixel's colour whenever the window is read.
#[derive(Clone)]
struct Witness {
    pixel: [u32; 2],
    width: u32,
    sender: mpsc::Sender<[f32; 4]>,
}

impl Screen for Witness {
    fn name(&self) -> String {
        tilepipe_reference::Reference.name()
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        Ok(Box::new(Tap(Witnessed(self.clone(), tilepipe_reference::Device::default()))))
    }
}

struct Witnessed(Witness, tilepipe_reference::Device);

impl Listener for Witnessed {
    fn device(&mut self) -> &mut dyn Context {
        &mut self.1
    }

    fn heard(&mut self, call: &Call<&[u8]>) {
        let Self(Witness { pixel: [x, y], width, sender }, device) = self;
        if let Call::ReadTexture { image, .. } = *call {
            let texel = &device.inspect(image)[(*y * *width + *x) as usize * 4..][..4];
            sender.send(Format::Rgba8.unpack(texel)).unwrap_or_default();
        }
    }
}
