//! The front buffer of a double-buffered surface.
//!
//! Most programs never name it, and a swap must not cost them a copy that no real driver makes. So
//! the image exists only while some context draws to it or reads it. Otherwise the window alone
//! has those pixels.

use std::sync::Arc;

use tilepipe_pipe::{Format, Rect, TextureDesc};

use super::{Drawable, Images};
use crate::{
    Context, device::Driver, error::Result, resource::Surface, texture::swap_red_and_blue,
};

/// Where a [`Drawable`]'s front buffer is seen.
pub trait FrontBuffer: Send + Sync {
    /// Shows what [`Drawable::scan_out`] gives.
    fn show(&self, drawable: &Drawable);
    /// What it has last been given, if that is of this size.
    fn shown(&self, size: [u32; 2]) -> Option<Vec<u8>>;
}

/// Keeps a front image from being dropped at a swap.
#[derive(Clone, Default)]
pub(crate) struct FrontClaim(Arc<()>);

impl FrontClaim {
    pub(super) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl Driver {
    /// Replaces a colour image with BGRA of its size, top row first.
    fn write_picture(&mut self, to: &Surface, bgra: &[u8]) -> Result {
        let rect = to.rect();
        let rows = bgra.as_chunks().0.rchunks_exact(rect.width as usize);
        let rgba: Vec<u8> = rows.flatten().flat_map(|&pixel| swap_red_and_blue(pixel)).collect();
        let mut staged =
            self.create_texture(TextureDesc::flat(Format::Rgba8, rect.width, rect.height))?;
        self.pipe.write_texture(staged.image(), rect, &rgba);
        if to.is_multisampled() {
            staged = self.converted(&staged, rect, to.format())?;
        }
        self.copy_whole(to, &staged);
        Ok(())
    }
}

impl Images {
    /// Gives `front` the back image's contents.
    pub(super) fn copy_to_front(&self, driver: &mut Driver, front: &Surface) -> Result {
        if !self.color.is_multisampled() {
            driver.copy_whole(front, &self.color);
            return Ok(());
        }
        let resolved = driver.converted(&self.color, self.color.rect(), self.color.format())?;
        driver.copy_whole(front, &resolved);
        Ok(())
    }
}

impl Drawable {
    /// Has what is drawn to the front buffer appear in `front` at `glFlush` and `glFinish`.
    pub fn shown_in(self, front: impl FrontBuffer + 'static) -> Self {
        Self { front_buffer: Some(Box::new(front)), ..self }
    }

    /// Takes over what others have drawn to the front buffer, as BGRA of its size, top row first.
    pub fn set_picture(&self, bgra: &[u8]) -> Result {
        let mut driver = self.device.lock()?;
        let images = self.images.lock();
        let front =
            if self.format.double_buffered { &images.front } else { &Some(images.color.clone()) };
        match front.as_ref().filter(|front| bgra.len() == front.rect().area() * 4) {
            Some(front) => driver.write_picture(front, bgra),
            None => Ok(()),
        }
    }

    /// Copies part of the back buffer to the front one, and shows that.
    pub fn show_part(&self, part: Rect) -> Result {
        let _claim = self.claim_front()?;
        {
            let mut driver = self.device.lock()?;
            let mut images = self.images.lock();
            let Some(front) = images.front.clone() else { return Ok(()) };
            let part = part.intersect(front.rect());
            // Drivers copy no part to a multisampled image.
            let resolved = front
                .is_multisampled()
                .then(|| driver.converted(&front, front.rect(), front.format()))
                .transpose()?;
            if part.area() > 0 {
                driver.copy(
                    resolved.as_ref().unwrap_or(&front),
                    [part.x, part.y],
                    &images.color,
                    part,
                )?;
            }
            resolved.inspect(|resolved| driver.copy_whole(&front, resolved));
            (images.drawn, images.is_front_ahead) = (true, true);
        }
        self.show_front();
        Ok(())
    }

    pub(crate) fn claim_front(&self) -> Result<FrontClaim> {
        if self.format.double_buffered && self.images.lock().front.is_none() {
            // Asked before any lock of ours is held, since the window takes its own first.
            let shown = self.front_buffer.as_ref().and_then(|window| window.shown(self.size()));
            let mut driver = self.device.lock()?;
            let mut images = self.images.lock();
            let front = driver.create_render_target(images.color.storage.desc)?;
            match shown.filter(|it| images.drawn && it.len() == front.rect().area() * 4) {
                Some(bgra) => driver.write_picture(&front, &bgra)?,
                None => images.copy_to_front(&mut driver, &front)?,
            }
            images.front = Some(front);
            driver.distrust_bindings();
        }
        Ok(self.front_claim.clone())
    }

    fn show_front(&self) {
        let Some(window) = &self.front_buffer else { return };
        if !std::mem::take(&mut self.images.lock().is_front_ahead) {
            return;
        }
        window.show(self);
        // The next draw has to say again that there is something to show.
        if let Ok(mut driver) = self.device.lock() {
            driver.distrust_bindings();
        }
    }
}

impl Context {
    /// Shows what has been drawn to the front buffer. The driver must not be locked.
    pub fn show_front(&self) {
        if let Some([drawable, _]) = &self.framebuffers.drawables {
            drawable.show_front();
        }
    }
}
