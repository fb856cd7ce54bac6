//! The configs that every display offers.

use tilepipe_gles::{SurfaceFormat, Version};
use tilepipe_pipe::{Caps, Format};

use crate::{
    abi::Out,
    egl,
    error::{Error, Result},
    process::Process,
    thread::Thread,
};

const COLORS: [Format; 3] = [Format::Rgba8, Format::Rgbx8, Format::Rgb565];
const DEPTHS: [Option<Format>; 4] =
    [None, Some(Format::Z16), Some(Format::Z24x8), Some(Format::Z24S8)];
const SAMPLES: [u8; 2] = [1, 4];
const COUNT: usize = COLORS.len() * DEPTHS.len() * SAMPLES.len();

/// X11's number for the class of our visual.
const TRUE_COLOR: i32 = 4;

/// What a display adds to each config.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    /// The visual of its windows, if it has a window system.
    pub visual: Option<u32>,
    pub caps: Caps,
}

impl Traits {
    pub fn has_es3(self) -> bool {
        Version::Es3.is_backed(&self.caps)
    }

    pub fn has_desktop(self) -> bool {
        Version::Gl21.is_backed(&self.caps)
    }

    pub fn max_size(self) -> u32 {
        self.caps.max_texture_size
    }
}

/// A config. Its handle is also its `EGL_CONFIG_ID`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Config(usize);

impl Config {
    pub fn new(handle: usize) -> Result<Self> {
        Error::BadConfig.unless((1..=COUNT).contains(&handle)).map(|()| Self(handle))
    }

    /// Those whose formats the driver has.
    pub fn all(traits: Traits) -> impl Iterator<Item = Self> {
        (1..=COUNT).map(Self).filter(move |config| {
            let SurfaceFormat { color, depth_stencil, .. } = config.format();
            depth_stencil
                .into_iter()
                .chain([color])
                .all(|format| traits.caps.formats.contains(format))
        })
    }

    pub fn id(self) -> i32 {
        self.0 as i32
    }

    pub fn format(self) -> SurfaceFormat {
        let index = self.0 - 1;
        let mut format = SurfaceFormat::default();
        format.depth_stencil = DEPTHS[index % DEPTHS.len()];
        format.color = COLORS[index / DEPTHS.len() % COLORS.len()];
        format.samples = SAMPLES[index / DEPTHS.len() / COLORS.len()];
        format
    }

    pub fn attribute(self, traits: Traits, name: i32) -> Option<i32> {
        let format @ SurfaceFormat { depth_stencil, samples, .. } = self.format();
        let [red, green, blue, alpha] = format.color_bits().map(|bits| bits as i32);
        Some(match name {
            egl::CONFIG_ID => self.id(),
            egl::RED_SIZE => red,
            egl::GREEN_SIZE => green,
            egl::BLUE_SIZE => blue,
            egl::ALPHA_SIZE => alpha,
            egl::BUFFER_SIZE => red + green + blue + alpha,
            egl::DEPTH_SIZE => depth_stencil.map_or(0, Format::depth_bits) as i32,
            egl::STENCIL_SIZE => 8 * i32::from(depth_stencil.is_some_and(Format::has_stencil)),
            egl::SAMPLE_BUFFERS => (samples > 1).into(),
            egl::SAMPLES if samples > 1 => samples.into(),
            egl::COLOR_BUFFER_TYPE => egl::RGB_BUFFER,
            egl::CONFORMANT | egl::RENDERABLE_TYPE => {
                egl::OPENGL_ES2_BIT
                    | if traits.has_es3() { egl::OPENGL_ES3_BIT } else { 0 }
                    | if traits.has_desktop() { egl::OPENGL_BIT } else { 0 }
            }
            egl::SURFACE_TYPE => {
                let window = traits.visual.map_or(0, |_| egl::WINDOW_BIT);
                window | egl::PBUFFER_BIT | egl::SWAP_BEHAVIOR_PRESERVED_BIT
            }
            egl::NATIVE_VISUAL_ID => traits.visual.unwrap_or(0) as i32,
            egl::NATIVE_VISUAL_TYPE => traits.visual.map_or(egl::NONE, |_| TRUE_COLOR),
            egl::MAX_PBUFFER_WIDTH | egl::MAX_PBUFFER_HEIGHT => traits.max_size() as i32,
            egl::MAX_PBUFFER_PIXELS => {
                traits.max_size().saturating_pow(2).min(i32::MAX as u32) as i32
            }
            egl::MAX_SWAP_INTERVAL => 1,
            egl::CONFIG_CAVEAT | egl::TRANSPARENT_TYPE => egl::NONE,
            egl::SAMPLES
            | egl::MIN_SWAP_INTERVAL
            | egl::LEVEL
            | egl::LUMINANCE_SIZE
            | egl::ALPHA_MASK_SIZE
            | egl::NATIVE_RENDERABLE
            | egl::BIND_TO_TEXTURE_RGB
            | egl::BIND_TO_TEXTURE_RGBA
            | egl::TRANSPARENT_RED_VALUE
            | egl::TRANSPARENT_GREEN_VALUE
            | egl::TRANSPARENT_BLUE_VALUE => 0,
            _ => return None,
        })
    }
}

/// Gives as many configs as there is room for, or only their number if `out` is null.
pub(crate) fn write_list(
    configs: &[Config],
    out: Out<usize>,
    room: i32,
    count: Out<i32>,
) -> Result {
    Error::BadParameter.unless(!count.is_null())?;
    let room = if out.is_null() { usize::MAX } else { room.max(0) as usize };
    let given = &configs[..configs.len().min(room)];
    out.fill(given.iter().map(|config| config.0));
    count.set(given.len() as i32);
    Ok(())
}

impl Thread {
    pub fn get_configs(
        &mut self,
        display: usize,
        out: Out<usize>,
        room: i32,
        count: Out<i32>,
    ) -> Result {
        let traits = Process::lock().objects(display)?.traits;
        write_list(&Config::all(traits).collect::<Vec<_>>(), out, room, count)
    }

    pub fn get_config_attrib(
        &mut self,
        display: usize,
        config: usize,
        name: i32,
        out: Out<i32>,
    ) -> Result {
        let traits = Process::lock().objects(display)?.traits;
        out.set(Config::new(config)?.attribute(traits, name).ok_or(Error::BadAttribute)?);
        Ok(())
    }
}
