//! Which extensions a driver is able to back.

use std::ffi::CString;

use tilepipe_pipe::{Caps, Features};

use crate::{Context, Version, gl, texture};

fn is_backed(extension: &'static str, caps: &Caps, version: Version) -> bool {
    match extension {
        "GL_OES_mapbuffer" => caps.features.contains(Features::READ_BUFFERS),
        "GL_EXT_disjoint_timer_query" => caps.features.contains(Features::TIMESTAMPS),
        _ => texture::is_backed(extension, caps, version),
    }
}

/// What contexts of one version offer.
pub(crate) struct Extensions {
    /// In order of their bytes.
    pub names: Vec<CString>,
    /// `GL_EXTENSIONS`.
    pub joined: CString,
}

impl Extensions {
    pub fn offered(caps: &Caps, version: Version) -> Self {
        let all = match version {
            Version::Es2 | Version::Es3 => gl::EXTENSION_NAMES,
            Version::Gl21 => gl::DESKTOP_EXTENSION_NAMES,
        };
        let all = all.iter().copied();
        let names: Vec<_> = all.filter(|name| is_backed(name, caps, version)).collect();
        let terminated = |text: &str| CString::new(text).unwrap_or_default();
        Self {
            joined: terminated(&names.join(" ")),
            names: names.into_iter().map(terminated).collect(),
        }
    }
}

impl Context {
    pub(crate) fn extensions(&self) -> &Extensions {
        &self.device.extensions[self.version as usize]
    }

    /// Whether `GL_EXTENSIONS` has this name, which starts with `GL_`.
    pub(crate) fn offers(&self, extension: &str) -> bool {
        let names = &self.extensions().names;
        names.binary_search_by_key(&extension.as_bytes(), |name| name.to_bytes()).is_ok()
    }
}
