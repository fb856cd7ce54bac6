//! EGL errors.

use crate::egl;

/// Why a command failed; the value is what `eglGetError` returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub(crate) enum Error {
    NotInitialized = egl::NOT_INITIALIZED,
    BadAccess = egl::BAD_ACCESS,
    BadAlloc = egl::BAD_ALLOC,
    BadAttribute = egl::BAD_ATTRIBUTE,
    BadConfig = egl::BAD_CONFIG,
    BadContext = egl::BAD_CONTEXT,
    BadDevice = egl::BAD_DEVICE_EXT,
    BadDisplay = egl::BAD_DISPLAY,
    BadMatch = egl::BAD_MATCH,
    BadNativePixmap = egl::BAD_NATIVE_PIXMAP,
    BadNativeWindow = egl::BAD_NATIVE_WINDOW,
    BadParameter = egl::BAD_PARAMETER,
    BadSurface = egl::BAD_SURFACE,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    /// Fails with this error unless `condition` holds.
    pub fn unless(self, condition: bool) -> Result {
        if condition { Ok(()) } else { Err(self) }
    }
}
