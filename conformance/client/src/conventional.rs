//! The fixed function of OpenGL 2.1, which `glow` lacks.

use std::ffi::c_void;
use std::ptr::null;

use crate::{Buffer, Gl, Result};

const PROJECTION: u32 = 0x1701;
const MODELVIEW: u32 = 0x1700;
const TEXTURE_COORD_ARRAY: u32 = 0x8078;

macro_rules! commands {
    ($($field:ident $name:literal ($($ty:ty),*);)*) => {
        pub(crate) struct Commands {
            $($field: unsafe extern "system" fn($($ty),*),)*
        }

        impl Commands {
            /// # Safety
            ///
            /// `address` must give the entry points of OpenGL, or null.
            pub unsafe fn load(mut address: impl FnMut(&str) -> *const c_void) -> Option<Self> {
                // SAFETY: the caller's promise; null becomes `None`.
                unsafe {
                    Some(Self {$($field: std::mem::transmute::<
                        *const c_void,
                        Option<unsafe extern "system" fn($($ty),*)>,
                    >(address($name))?,)*})
                }
            }
        }
    };
}

commands! {
    client_active_texture "glClientActiveTexture" (u32);
    clip_plane "glClipPlane" (u32, *const f64);
    color "glColor4f" (f32, f32, f32, f32);
    color_pointer "glColorPointer" (i32, u32, i32, *const c_void);
    disable_client_state "glDisableClientState" (u32);
    enable_client_state "glEnableClientState" (u32);
    fog_coord_pointer "glFogCoordPointer" (u32, i32, *const c_void);
    frustum "glFrustum" (f64, f64, f64, f64, f64, f64);
    light "glLightfv" (u32, u32, *const f32);
    load_identity "glLoadIdentity" ();
    matrix_mode "glMatrixMode" (u32);
    normal_pointer "glNormalPointer" (u32, i32, *const c_void);
    ortho "glOrtho" (f64, f64, f64, f64, f64, f64);
    secondary_color_pointer "glSecondaryColorPointer" (i32, u32, i32, *const c_void);
    shade_model "glShadeModel" (u32);
    tex_coord_pointer "glTexCoordPointer" (i32, u32, i32, *const c_void);
    vertex_pointer "glVertexPointer" (i32, u32, i32, *const c_void);
}

/// A built-in attribute of desktop GLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the attribute that it names")]
pub enum Conventional {
    Vertex,
    Normal,
    Color,
    SecondaryColor,
    FogCoord,
    MultiTexCoord(u8),
}

impl Conventional {
    /// The attribute that GLSL calls so.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("gl_")? {
            "Vertex" => Self::Vertex,
            "Normal" => Self::Normal,
            "Color" => Self::Color,
            "SecondaryColor" => Self::SecondaryColor,
            "FogCoord" => Self::FogCoord,
            other => Self::MultiTexCoord(other.strip_prefix("MultiTexCoord")?.parse().ok()?),
        })
    }

    /// The components that its array must have, if that is not open to choice.
    fn fixed_size(self) -> Option<usize> {
        match self {
            Self::Normal | Self::SecondaryColor => Some(3),
            Self::FogCoord => Some(1),
            Self::Vertex | Self::Color | Self::MultiTexCoord(_) => None,
        }
    }
}

impl Gl {
    /// Whether it is a context of OpenGL, and not of OpenGL ES.
    pub fn is_desktop(&self) -> bool {
        self.conventional.is_some()
    }

    fn desktop(&self) -> Result<&Commands> {
        self.conventional.as_ref().ok_or_else(|| "OpenGL ES has no fixed function".into())
    }

    /// Loads the projection of `glFrustum` or `glOrtho`, and the identity as the model-view matrix.
    pub fn set_projection(&self, has_perspective: bool, sides: [f64; 6]) -> Result {
        let (gl, [left, right, bottom, top, near, far]) = (self.desktop()?, sides);
        let multiply = if has_perspective { gl.frustum } else { gl.ortho };
        // SAFETY: see the crate's documentation.
        unsafe {
            (gl.matrix_mode)(PROJECTION);
            (gl.load_identity)();
            multiply(left, right, bottom, top, near, far);
            (gl.matrix_mode)(MODELVIEW);
            (gl.load_identity)();
        }
        Ok(())
    }

    /// `glColor4f`.
    pub fn color(&self, [red, green, blue, alpha]: [f32; 4]) -> Result {
        // SAFETY: see the crate's documentation.
        self.desktop().map(|gl| unsafe { (gl.color)(red, green, blue, alpha) })
    }

    /// `glShadeModel`.
    pub fn shade_model(&self, model: u32) -> Result {
        // SAFETY: see the crate's documentation.
        self.desktop().map(|gl| unsafe { (gl.shade_model)(model) })
    }

    /// `glClipPlane`.
    pub fn clip_plane(&self, plane: u32, equation: [f64; 4]) -> Result {
        // SAFETY: see the crate's documentation; a plane has four values.
        self.desktop().map(|gl| unsafe { (gl.clip_plane)(plane, equation.as_ptr()) })
    }

    /// `glLightfv`.
    pub fn light(&self, light: u32, name: u32, values: [f32; 4]) -> Result {
        // SAFETY: see the crate's documentation; no property has more than four values.
        self.desktop().map(|gl| unsafe { (gl.light)(light, name, values.as_ptr()) })
    }

    /// Runs `draw` with a conventional array of floats that lasts no longer than it does.
    pub fn with_conventional(
        &self,
        attribute: Conventional,
        components: usize,
        values: &[f32],
        draw: impl FnOnce(),
    ) -> Result {
        let (gl, size, float) = (self.desktop()?, components as i32, glow::FLOAT);
        if let Some(needed) = attribute.fixed_size().filter(|&needed| needed != components) {
            return Err(format!("the array of {attribute:?} needs {needed} components"));
        }
        let buffer = self.new_buffer(Buffer::Vertices)?;
        self.fill_buffer(Buffer::Vertices, values, glow::STREAM_DRAW);
        // SAFETY: see the crate's documentation; the array is enabled only while it has its buffer.
        unsafe {
            let select = || {
                if let Conventional::MultiTexCoord(set) = attribute {
                    (gl.client_active_texture)(glow::TEXTURE0 + u32::from(set));
                }
            };
            select();
            let (array, ()) = match attribute {
                Conventional::Vertex => (0x8074, (gl.vertex_pointer)(size, float, 0, null())),
                Conventional::Normal => (0x8075, (gl.normal_pointer)(float, 0, null())),
                Conventional::Color => (0x8076, (gl.color_pointer)(size, float, 0, null())),
                Conventional::SecondaryColor => {
                    (0x845e, (gl.secondary_color_pointer)(size, float, 0, null()))
                }
                Conventional::FogCoord => (0x8457, (gl.fog_coord_pointer)(float, 0, null())),
                Conventional::MultiTexCoord(_) => {
                    (TEXTURE_COORD_ARRAY, (gl.tex_coord_pointer)(size, float, 0, null()))
                }
            };
            let drawn = self.check_error().map(|()| {
                (gl.enable_client_state)(array);
                draw()
            });
            select();
            (gl.disable_client_state)(array);
            self.delete_buffer(buffer);
            self.has_buffer[Buffer::Vertices as usize].set(false);
            drawn
        }
    }
}
