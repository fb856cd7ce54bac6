//! Drawing into textures and renderbuffers.

use std::ffi::c_void;

use glow::{
    COLOR_ATTACHMENT0, DEPTH_ATTACHMENT, FRAMEBUFFER, Framebuffer, HasContext, RENDERBUFFER,
    Renderbuffer, TEXTURE_2D, Texture,
};

use crate::{Gl, Result};

const DISCARD: &str = "GL_EXT_discard_framebuffer";
const MULTISAMPLE: &str = "GL_EXT_multisampled_render_to_texture";

/// The extensions' commands that `glow` lacks, or knows only by a later name.
pub(crate) struct Commands {
    discard: Option<unsafe extern "system" fn(u32, i32, *const u32)>,
    multisample_storage: Option<unsafe extern "system" fn(u32, i32, u32, i32, i32)>,
}

impl Commands {
    /// # Safety
    ///
    /// `address` must give the entry points of OpenGL ES, or null.
    #[expect(clippy::missing_transmute_annotations, reason = "the fields name the types")]
    pub unsafe fn load(mut address: impl FnMut(&str) -> *const c_void) -> Self {
        use std::mem::transmute;
        // SAFETY: the caller's promise; null becomes `None`.
        unsafe {
            Self {
                discard: transmute(address("glDiscardFramebufferEXT")),
                multisample_storage: transmute(address("glRenderbufferStorageMultisampleEXT")),
            }
        }
    }
}

impl Gl {
    /// An address may be found for a command that the driver does not offer.
    fn offered<T>(&self, extension: &str, command: Option<T>) -> Result<T> {
        let command = command.filter(|_| self.has_extension(extension));
        command.ok_or_else(|| format!("the driver lacks {extension}"))
    }

    /// A new renderbuffer. With `samples` above 0, it suits a multisampled [`Gl::framebuffer`].
    pub fn renderbuffer(&self, format: u32, size: [i32; 2], samples: i32) -> Result<Renderbuffer> {
        let (gl, [width, height]) = (&self.context, size);
        // SAFETY: see the crate's documentation.
        unsafe {
            let buffer = gl.create_renderbuffer()?;
            gl.bind_renderbuffer(RENDERBUFFER, Some(buffer));
            if samples == 0 {
                gl.renderbuffer_storage(RENDERBUFFER, format, width, height);
            } else {
                let storage = self.offered(MULTISAMPLE, self.commands.multisample_storage)?;
                storage(RENDERBUFFER, samples, format, width, height);
            }
            Ok(buffer)
        }
    }

    /// A new square depth buffer of 16 bits.
    pub fn depth_buffer(&self, side: i32) -> Result<Renderbuffer> {
        self.renderbuffer(glow::DEPTH_COMPONENT16, [side; 2], 0)
    }

    /// Binds a new framebuffer that draws into a 2D texture: multisampled, if `samples` is above 0.
    pub fn framebuffer(
        &self,
        color: Texture,
        depth: Option<Renderbuffer>,
        samples: i32,
    ) -> Result<Framebuffer> {
        let (gl, color, point) = (&self.context, Some(color), COLOR_ATTACHMENT0);
        // SAFETY: see the crate's documentation.
        unsafe {
            let framebuffer = gl.create_framebuffer()?;
            gl.bind_framebuffer(FRAMEBUFFER, Some(framebuffer));
            if samples == 0 {
                gl.framebuffer_texture_2d(FRAMEBUFFER, point, TEXTURE_2D, color, 0);
            } else {
                self.offered(MULTISAMPLE, Some(()))?;
                let kind = TEXTURE_2D;
                gl.framebuffer_texture_2d_multisample(FRAMEBUFFER, point, kind, color, 0, samples);
            }
            if depth.is_some() {
                gl.framebuffer_renderbuffer(FRAMEBUFFER, DEPTH_ATTACHMENT, RENDERBUFFER, depth);
            }
            Ok(framebuffer)
        }
    }

    /// A new renderbuffer of OpenGL ES 3.0, which keeps its samples until a blit resolves them.
    pub fn multisampled_renderbuffer(
        &self,
        format: u32,
        [width, height]: [i32; 2],
        samples: i32,
    ) -> Result<Renderbuffer> {
        let gl = &self.context;
        // SAFETY: see the crate's documentation.
        unsafe {
            let buffer = gl.create_renderbuffer()?;
            gl.bind_renderbuffer(RENDERBUFFER, Some(buffer));
            gl.renderbuffer_storage_multisample(RENDERBUFFER, samples, format, width, height);
            Ok(buffer)
        }
    }

    /// Binds a new framebuffer without attachments to `target`.
    pub fn new_framebuffer(&self, target: u32) -> Result<Framebuffer> {
        // SAFETY: see the crate's documentation.
        let framebuffer = unsafe { self.context.create_framebuffer()? };
        self.bind_framebuffer(target, Some(framebuffer));
        Ok(framebuffer)
    }

    /// Fails unless the framebuffer that is bound to `target` is complete.
    pub fn check_framebuffer(&self, target: u32) -> Result {
        // SAFETY: see the crate's documentation.
        match unsafe { self.context.check_framebuffer_status(target) } {
            glow::FRAMEBUFFER_COMPLETE => Ok(()),
            status => Err(format!("the framebuffer is incomplete, with the status {status:#x}")),
        }
    }

    /// Says which attachment, or `GL_NONE`, each of the fragment shader's outputs goes to.
    pub fn draw_buffers(&self, attachments: &[u32]) {
        // SAFETY: see the crate's documentation; glow passes the slice's length.
        unsafe { self.context.draw_buffers(attachments) }
    }

    /// Says which attachment is read.
    pub fn read_from(&self, attachment: u32) {
        // SAFETY: see the crate's documentation.
        unsafe { self.context.read_buffer(attachment) }
    }

    /// Clears one draw buffer to the bits of a colour of `GL_FLOAT`, `GL_INT` or `GL_UNSIGNED_INT`.
    pub fn clear_buffer(&self, index: u32, ty: u32, color: [u32; 4]) {
        let gl = &self.context;
        // SAFETY: see the crate's documentation; a colour has four values.
        unsafe {
            match ty {
                glow::INT => {
                    gl.clear_buffer_i32_slice(glow::COLOR, index, &color.map(u32::cast_signed))
                }
                glow::UNSIGNED_INT => gl.clear_buffer_u32_slice(glow::COLOR, index, &color),
                _ => gl.clear_buffer_f32_slice(glow::COLOR, index, &color.map(f32::from_bits)),
            }
        }
    }

    /// [`Gl::discard`] as OpenGL ES 3.0 has it.
    pub fn invalidate(&self, attachments: &[u32]) {
        // SAFETY: see the crate's documentation; glow passes the slice's length.
        unsafe { self.context.invalidate_framebuffer(FRAMEBUFFER, attachments) }
    }

    /// Runs `draw` with a 2D texture in place of the surface.
    pub fn draw_into<T>(
        &self,
        color: Texture,
        depth: Option<Renderbuffer>,
        draw: impl FnOnce() -> T,
    ) -> Result<T> {
        self.framebuffer(color, depth, 0)?;
        let drawn = draw();
        self.bind_framebuffer(FRAMEBUFFER, None);
        Ok(drawn)
    }

    /// Says that these attachments of the bound framebuffer are not needed. The surface's are
    /// `GL_COLOR`, `GL_DEPTH` and `GL_STENCIL`.
    pub fn discard(&self, attachments: &[u32]) -> Result {
        let discard = self.offered(DISCARD, self.commands.discard)?;
        let count = attachments.len().try_into().map_err(|_| "there are too many attachments")?;
        // SAFETY: see the crate's documentation.
        unsafe { discard(FRAMEBUFFER, count, attachments.as_ptr()) };
        Ok(())
    }
}
