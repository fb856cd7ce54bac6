//! Runs an OpenGL ES program on the `sim` device.

use std::sync::{Arc, mpsc};

use tilepipe_client::Gl;
use tilepipe_gles::{Device, DeviceOptions, SurfaceFormat, Version};
use tilepipe_gpu::stats::Frame;
use tilepipe_sim::{Options, Screen};

/// What a program left.
pub struct Outcome {
    /// The statistics of each frame that it swapped.
    pub frames: Vec<Frame>,
    /// The last of them, as RGBA.
    pub pixels: Vec<u8>,
}

/// Runs a program on a surface of this size.
///
/// # Panics
///
/// If the description is not valid, or the program makes a GL error.
pub fn run(options: Options, size: [u32; 2], program: impl FnOnce(&Gl)) -> Outcome {
    run_on(options, size, SurfaceFormat::default(), program)
}

/// [`run`] on a surface of this format.
pub fn run_on(
    options: Options,
    size: [u32; 2],
    format: SurfaceFormat,
    program: impl FnOnce(&Gl),
) -> Outcome {
    run_as(Version::Es2, options, size, format, program)
}

/// [`run`] in an OpenGL ES 3.0 context.
pub fn run_es3(options: Options, size: [u32; 2], program: impl FnOnce(&Gl)) -> Outcome {
    run_as(Version::Es3, options, size, SurfaceFormat::default(), program)
}

fn run_as(
    version: Version,
    mut options: Options,
    size: [u32; 2],
    format: SurfaceFormat,
    program: impl FnOnce(&Gl),
) -> Outcome {
    let (sender, frames) = mpsc::channel();
    let observer = move |frame| sender.send(frame).expect("the receiver outlives the device");

    options.observer = Some(Arc::new(observer));
    let screen = Screen::new(options);
    let device = Device::new(&screen, DeviceOptions::default()).expect("a valid description");
    let gl = Gl::offscreen_of(version, &device, size.map(u32::cast_signed), format)
        .expect("the surface is small");
    program(&gl);
    let frames = frames.try_iter().collect();
    let pixels = gl.read_colors().into_flattened();
    assert_eq!(gl.check_error(), Ok(()));
    device.shutdown();
    Outcome { frames, pixels }
}
