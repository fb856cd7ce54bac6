//! A config's handle and attributes.

use std::sync::atomic::AtomicU8;

use tilepipe_gles::SurfaceFormat;
use tilepipe_pipe::Format;
use tilepipe_winsys::x11::Visual;

use crate::{
    abi::{Out, VisualInfo, handle_list},
    display::Display,
    error::{Error, Result},
    glx,
    thread::Thread,
};

/// Of each channel of the state tracker's accumulation buffer.
const ACCUMULATION_BITS: i32 = 16;
/// The most configs that a screen has.
pub(crate) const PER_SCREEN: usize = 1024;
/// The most screens that an X server has.
const SCREENS: usize = 16;

/// libglvnd tells the configs of its vendors apart by their handles, so ours are addresses in here.
/// They are the same on each connection, which programs rely on.
static HANDLES: [AtomicU8; SCREENS * PER_SCREEN] = [const { AtomicU8::new(0) }; _];

#[derive(Clone, Copy)]
pub(crate) struct Config {
    pub screen: i32,
    /// Its place among the screen's.
    pub index: usize,
    pub format: SurfaceFormat,
    pub visual: Visual,
    /// Of a pbuffer.
    pub max_size: u32,
}

impl Config {
    /// 0 if its screen is beyond the last.
    pub fn handle(self) -> usize {
        let place = HANDLES.get(self.screen as usize * PER_SCREEN + self.index);
        place.map_or(0, |place| std::ptr::from_ref(place).addr())
    }

    pub fn id(self) -> i32 {
        (self.screen as usize * PER_SCREEN + self.index) as i32 + 1
    }

    /// Whether a context of one can draw into a drawable of the other.
    pub fn is_compatible(self, other: Self) -> bool {
        let depths = [self, other].map(|it| it.format.depth_stencil.map(Format::depth_bits));
        self.screen == other.screen && (depths.contains(&None) || depths[0] == depths[1])
    }

    pub fn attribute(self, name: i32) -> Option<i32> {
        let format @ SurfaceFormat { depth_stencil, samples, .. } = self.format;
        let color = format.color_bits().map(|bits| bits as i32);
        Some(match name {
            glx::FBCONFIG_ID => self.id(),
            glx::SCREEN => self.screen,
            glx::VISUAL_ID => self.visual.id as i32,
            glx::X_VISUAL_TYPE if self.visual.is_true_color => glx::TRUE_COLOR,
            glx::X_VISUAL_TYPE => glx::DIRECT_COLOR,
            glx::BUFFER_SIZE => color.iter().sum(),
            glx::RED_SIZE..=glx::ALPHA_SIZE => color[(name - glx::RED_SIZE) as usize],
            glx::ACCUM_RED_SIZE..=glx::ACCUM_ALPHA_SIZE => {
                ACCUMULATION_BITS * i32::from(format.accumulation)
            }
            glx::DEPTH_SIZE => depth_stencil.map_or(0, Format::depth_bits) as i32,
            glx::STENCIL_SIZE => 8 * i32::from(depth_stencil.is_some_and(Format::has_stencil)),
            glx::DOUBLEBUFFER => format.double_buffered.into(),
            glx::SWAP_METHOD_OML if format.double_buffered => glx::SWAP_COPY_OML,
            glx::SWAP_METHOD_OML => glx::SWAP_UNDEFINED_OML,
            glx::SAMPLE_BUFFERS => (samples > 1).into(),
            glx::SAMPLES if samples > 1 => samples.into(),
            glx::RENDER_TYPE => glx::RGBA_BIT,
            glx::DRAWABLE_TYPE => glx::WINDOW_BIT | glx::PIXMAP_BIT | glx::PBUFFER_BIT,
            glx::MAX_PBUFFER_WIDTH | glx::MAX_PBUFFER_HEIGHT => self.max_size as i32,
            glx::MAX_PBUFFER_PIXELS => self.max_size.saturating_pow(2).min(i32::MAX as u32) as i32,
            glx::CONFIG_CAVEAT | glx::TRANSPARENT_TYPE => glx::NONE,
            glx::USE_GL | glx::RGBA | glx::X_RENDERABLE => 1,
            glx::SAMPLES
            | glx::LEVEL
            | glx::STEREO
            | glx::AUX_BUFFERS
            | glx::FRAMEBUFFER_SRGB_CAPABLE_ARB
            | glx::FLOAT_COMPONENTS_NV
            | glx::TRANSPARENT_INDEX_VALUE..=glx::TRANSPARENT_ALPHA_VALUE => 0,
            _ => return None,
        })
    }

    /// Writes an attribute, and gives the command's result.
    fn answer(self, name: i32, out: Out<i32>) -> i32 {
        self.attribute(name)
            .map(|value| out.set(value))
            .map_or(glx::BAD_ATTRIBUTE, |()| glx::SUCCESS)
    }
}

impl Display {
    pub fn config(&self, handle: usize) -> Result<Config> {
        let place = handle.wrapping_sub(HANDLES.as_ptr().addr());
        let screen = (place < HANDLES.len()).then(|| self.screen((place / PER_SCREEN) as i32));
        let config = screen.flatten().and_then(|it| it.configs.get(place % PER_SCREEN).copied());
        config.ok_or(Error::GlxBadFbConfig)
    }

    /// The config that an `XVisualInfo` stands for.
    pub fn config_of_visual(&self, visual: Out<VisualInfo>) -> Result<Config> {
        let visual = visual.as_input::<VisualInfo>().get(0).ok_or(Error::BadValue(0))?;
        let config =
            self.screen(visual.screen).and_then(|it| it.config_of_visual(visual.id as u32));
        config.ok_or(Error::BadValue(visual.id as i32))
    }

    /// A new `XVisualInfo`.
    pub fn visual_of_config(&self, config: Config) -> Result<usize> {
        self.screen(config.screen).inspect(|screen| screen.hand_out_visual(config));
        self.xlib.describe_visual(config.screen, config.visual.id).map_err(|_| Error::Unraised)
    }
}

/// A list that the program frees, or null if it is empty.
pub(crate) fn write_list(configs: &[Config], count: Out<i32>) -> usize {
    let list = handle_list(&configs.iter().map(|config| config.handle()).collect::<Vec<_>>());
    count.set(list.map_or(0, |_| configs.len() as i32));
    list.unwrap_or(0)
}

impl Thread {
    pub fn get_fbconfigs(
        &mut self,
        display: Out<u8>,
        screen: i32,
        count: Out<i32>,
    ) -> Result<usize> {
        count.set(0);
        Ok(write_list(&self.screen(display, screen)?.configs, count))
    }

    pub fn get_fbconfig_attrib(
        &mut self,
        display: Out<u8>,
        config: usize,
        name: i32,
        out: Out<i32>,
    ) -> Result<i32> {
        Ok(self.display(display)?.config(config)?.answer(name, out))
    }

    pub fn get_visual_from_fbconfig(&mut self, display: Out<u8>, config: usize) -> Result<usize> {
        let display = self.display(display)?;
        display.visual_of_config(display.config(config)?)
    }

    pub fn get_config(
        &mut self,
        display: Out<u8>,
        visual: Out<VisualInfo>,
        name: i32,
        out: Out<i32>,
    ) -> Result<i32> {
        let display = self.display(display)?;
        let screen = visual.as_input::<VisualInfo>().get(0).map(|visual| visual.screen);
        Ok(match display.config_of_visual(visual) {
            Ok(config) => config.answer(name, out),
            Err(_) if screen.is_some_and(|screen| !display.has_screen(screen)) => glx::BAD_SCREEN,
            Err(_) if name == glx::USE_GL => {
                out.set(0);
                glx::SUCCESS
            }
            Err(_) => glx::BAD_VISUAL,
        })
    }
}
