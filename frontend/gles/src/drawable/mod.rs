//! The images behind framebuffer 0.

mod front;

use std::sync::Arc;

pub use front::FrontBuffer;
pub(crate) use front::FrontClaim;
use parking_lot::Mutex;
use tilepipe_pipe::{Format, Rect, TextureDesc};

use crate::{
    Device, FrameEnd,
    device::Driver,
    error::{Result, out_of_memory},
    framebuffer::{DrawBuffers, Sampling, Target},
    resource::Surface,
    texture::swap_red_and_blue,
};

/// Where a [`Target`] has a drawable's colour images. A single one counts as the back.
pub(crate) const BACK_IMAGE: usize = 0;
pub(crate) const FRONT_IMAGE: usize = 1;

/// What a [`Drawable`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SurfaceFormat {
    /// A fixed-point colour format.
    pub color: Format,
    /// A depth format, which may hold stencil too.
    pub depth_stencil: Option<Format>,
    /// 1 or 4.
    pub samples: u8,
    /// Whether OpenGL 2.1 finds a back buffer besides the front one.
    pub double_buffered: bool,
    /// Whether OpenGL 2.1 finds an accumulation buffer.
    pub accumulation: bool,
}

impl Default for SurfaceFormat {
    fn default() -> Self {
        Self {
            color: Format::Rgba8,
            depth_stencil: Some(Format::Z24S8),
            samples: 1,
            double_buffered: true,
            accumulation: false,
        }
    }
}

impl SurfaceFormat {
    /// The bits of red, green, blue and alpha.
    pub fn color_bits(self) -> [u32; 4] {
        self.color.color_bits()
    }
}

/// Tells a window's size, or `None` if the window is gone.
type SizeSource = Box<dyn Fn() -> Option<[u32; 2]> + Send + Sync>;

/// The images of a window or pbuffer.
pub struct Drawable {
    device: Arc<Device>,
    format: SurfaceFormat,
    images: Mutex<Images>,
    window_size: Option<SizeSource>,
    front_buffer: Option<Box<dyn FrontBuffer>>,
    front_claim: FrontClaim,
}

struct Images {
    size: [u32; 2],
    color: Surface,
    depth_stencil: Option<Surface>,
    /// Where multisampled colour is resolved to be shown.
    picture: Option<Surface>,
    /// See `front.rs`.
    front: Option<Surface>,
    accumulation: Option<Surface>,
    /// Whether the frame has a clear or draw yet.
    drawn: bool,
    /// Whether the front buffer has been drawn to since it was shown.
    is_front_ahead: bool,
}

impl Images {
    fn new(driver: &mut Driver, format: SurfaceFormat, size: [u32; 2]) -> Result<Self> {
        let mut create = |format, samples| {
            let flat = TextureDesc::flat(format, size[0].max(1), size[1].max(1));
            driver.create_render_target(TextureDesc { samples, ..flat })
        };
        let SurfaceFormat { color, depth_stencil, samples, .. } = format;
        // A mean of samples has more bits than each of them.
        let resolved = if color.color_bits()[3] > 0 { Format::Rgba8 } else { Format::Rgbx8 };
        Ok(Self {
            size,
            color: create(color, samples)?,
            depth_stencil: depth_stencil.map(|format| create(format, samples)).transpose()?,
            picture: (samples > 1).then(|| create(resolved, 1)).transpose()?,
            front: None,
            accumulation: None,
            drawn: false,
            is_front_ahead: false,
        })
    }

    /// Frames that are drawn to the front have no start that we could wait for.
    fn may_resize(&self) -> bool {
        !self.drawn || self.front.is_some()
    }

    /// The picture that one of the colour images makes.
    fn resolve<'a>(&'a self, driver: &mut Driver, image: &'a Surface) -> &'a Surface {
        let Some(picture) = &self.picture else { return image };
        driver.copy_whole(picture, image);
        picture
    }
}

impl Drawable {
    /// Allocates the images.
    pub fn new(device: &Arc<Device>, format: SurfaceFormat, size: [u32; 2]) -> Result<Self> {
        out_of_memory("the surface is larger than the largest texture")
            .unless(size.iter().all(|&side| side <= device.caps.max_texture_size))?;
        let images = Images::new(&mut *device.lock()?, format, size)?.into();
        Ok(Self {
            device: device.clone(),
            format,
            images,
            window_size: None,
            front_buffer: None,
            front_claim: FrontClaim::default(),
        })
    }

    /// Makes it follow the size of a window; see [`Drawable::fit_window`].
    pub fn following(self, size: impl Fn() -> Option<[u32; 2]> + Send + Sync + 'static) -> Self {
        if let Ok(mut driver) = self.device.lock() {
            driver.frames.has_window = true;
        }
        Self { window_size: Some(Box::new(size)), ..self }
    }

    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.images.lock().size
    }

    pub(crate) fn is_double_buffered(&self) -> bool {
        self.format.double_buffered
    }

    pub(crate) fn has_accumulation(&self) -> bool {
        self.format.accumulation
    }

    /// Whether what is drawn appears in a window without a swap.
    pub(crate) fn is_never_swapped(&self) -> bool {
        !self.format.double_buffered && self.window_size.is_some()
    }

    /// Takes the window's size, unless a frame is under way.
    pub fn fit_window(&self) {
        if let Some(window_size) = &self.window_size
            && (self.is_never_swapped() || self.images.lock().may_resize())
            && let Some(size) = window_size()
        {
            self.resize(size);
        }
    }

    /// Changes the size as far as limits allow. Colour stays in place at the top left.
    pub fn resize(&self, size: [u32; 2]) {
        let size = size.map(|side| side.clamp(1, self.device.caps.max_texture_size));
        let Ok(mut driver) = self.device.lock() else { return };
        let mut images = self.images.lock();
        if images.size == size {
            return;
        }
        let Ok(mut resized) = Images::new(&mut driver, self.format, size) else { return };
        if images.front.is_some() {
            let Ok(front) = driver.create_render_target(resized.color.storage.desc) else { return };
            resized.front = Some(front);
        }
        let fronts = images.front.iter().zip(&resized.front);
        for (old, new) in fronts.chain([(&images.color, &resized.color)]) {
            let Rect { width, height, .. } = old.rect().intersect(new.rect());
            let kept = Rect { x: 0, y: old.rect().height - height, width, height };
            if self.format.samples == 1 {
                driver.pipe.copy_texture(new.image(), [0, size[1] - height], old.image(), kept);
            }
        }
        *images = resized;
        driver.distrust_bindings();
    }

    /// Ends the frame. Colour is always kept, since programs read it and draw over it afterwards.
    pub fn swap(&self, keep_depth_stencil: bool) {
        let Ok(mut driver) = self.device.lock() else { return };
        driver.resolve_samples();
        let mut images = self.images.lock();
        // Before the pass ends, so that a tiler does not write depth out at all.
        if let Some(depth_stencil) = &images.depth_stencil
            && !keep_depth_stencil
            && images.drawn
        {
            driver.pipe.invalidate(depth_stencil.image());
        }
        if self.front_buffer.is_some() && !self.front_claim.is_shared() {
            images.front = None;
        }
        if let Some(front) = &images.front {
            // Without memory for the copy, the window is still right.
            let _ = images.copy_to_front(&mut driver, front);
        }
        let picture = images.resolve(&mut driver, &images.color).clone();
        if driver.frames.ends_at(FrameEnd::Swap) {
            driver.end_frame(Some(picture));
        }
        (images.drawn, images.is_front_ahead) = (false, false);
        driver.distrust_bindings();
    }

    /// Writes the picture as BGRA, top row first, if `bgra` is of its size.
    pub fn scan_out(&self, bgra: &mut [u8]) {
        let Ok(mut driver) = self.device.lock() else { return };
        let images = self.images.lock();
        let picture = match (&images.picture, &images.front) {
            (Some(picture), _) if !images.drawn => picture,
            (_, front) => images.resolve(&mut driver, front.as_ref().unwrap_or(&images.color)),
        };
        let (format, width) = (picture.format(), picture.rect().width);
        if bgra.len() != picture.rect().area() * 4 {
            return;
        }
        if format.is_four_bytes() {
            return driver.pipe.scan_out(picture.image(), width, bgra);
        }
        // A display would take this format as it is, so the device is not asked to convert it.
        let texels = driver.pipe.inspect(picture.image());
        let rows = texels.rchunks_exact(format.rect_bytes(width, 1));
        let texels = rows.flat_map(|row| row.chunks_exact(format.bytes()));
        for (texel, pixel) in texels.zip(bgra.as_chunks_mut().0) {
            *pixel = swap_red_and_blue(format.unpack8(texel));
        }
    }

    /// Notes that clears or draws follow.
    pub(crate) fn begin_drawing(&self, buffers: DrawBuffers) {
        let front = if self.format.double_buffered { FRONT_IMAGE } else { BACK_IMAGE };
        let mut images = self.images.lock();
        images.drawn = true;
        images.is_front_ahead |= buffers.contains(&Some(front));
    }

    /// The accumulation buffer, if there is one. It takes no memory until it is first asked for.
    pub(crate) fn accumulation(
        &self,
        driver: &mut Driver,
        format: Format,
    ) -> Result<Option<Surface>> {
        let mut images = self.images.lock();
        if self.format.accumulation && images.accumulation.is_none() {
            let desc = TextureDesc { format, samples: 1, ..images.color.storage.desc };
            images.accumulation = Some(driver.create_render_target(desc)?);
        }
        Ok(images.accumulation.clone())
    }

    pub(crate) fn target(&self) -> Target {
        let images = self.images.lock();
        let depth = images.depth_stencil.clone();
        let stencil = depth.clone().filter(|surface| surface.format().has_stencil());
        let sampling =
            if images.color.is_multisampled() { Sampling::Kept } else { Sampling::Single };
        let mut target = Target { depth, stencil, sampling, ..Target::default() };
        target.colors[BACK_IMAGE] = Some(images.color.clone());
        target.colors[FRONT_IMAGE] = images.front.clone();
        target
    }
}
