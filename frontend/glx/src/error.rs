//! The X errors that commands give.

use tilepipe_winsys::x11::{ErrorEvent, ExtensionCodes};

/// Why a command failed. Most hold the XID or the value at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Error {
    /// The command's result alone says so.
    Unraised,
    BadAccess,
    BadAlloc,
    BadFont(usize),
    BadMatch,
    BadPixmap(usize),
    BadValue(i32),
    BadWindow(usize),
    GlxBadContext,
    GlxBadContextState,
    GlxBadCurrentDrawable(usize),
    GlxBadDrawable(usize),
    GlxBadFbConfig,
    GlxBadPbuffer(usize),
    GlxBadPixmap(usize),
    GlxBadProfile,
    GlxBadWindow(usize),
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

/// The request of GLX's protocol that a command stands for.
fn minor_opcode(command: &str) -> u8 {
    match command.trim_start_matches("glX") {
        "CreateContext" => 3,
        "DestroyContext" => 4,
        "MakeCurrent" => 5,
        "IsDirect" => 6,
        "WaitGL" => 8,
        "WaitX" => 9,
        "CopyContext" => 10,
        "SwapBuffers" => 11,
        "UseXFont" => 12,
        "CreateGLXPixmap" => 13,
        "DestroyGLXPixmap" => 15,
        "GetFBConfigAttrib" | "GetVisualFromFBConfig" => 21,
        "CreatePixmap" => 22,
        "DestroyPixmap" => 23,
        "CreateNewContext" => 24,
        "QueryContext" => 25,
        "MakeContextCurrent" => 26,
        "CreatePbuffer" => 27,
        "DestroyPbuffer" => 28,
        "QueryDrawable" | "GetSelectedEvent" => 29,
        "SelectEvent" => 30,
        "CreateWindow" => 31,
        "DestroyWindow" => 32,
        "CreateContextAttribsARB" => 34,
        _vendor_private => 16,
    }
}

impl Error {
    /// Fails with this error unless `condition` holds.
    pub fn unless(self, condition: bool) -> Result {
        if condition { Ok(()) } else { Err(self) }
    }

    /// What the program's handler gets, on a server that numbers GLX so.
    pub fn event(self, command: &str, glx: ExtensionCodes) -> Option<ErrorEvent> {
        let own = |offset: u8| (glx.first_error as u8).wrapping_add(offset);
        let (code, resource) = match self {
            Self::Unraised => return None,
            Self::BadValue(value) => (2, value as u32 as usize),
            Self::BadWindow(id) => (3, id),
            Self::BadPixmap(id) => (4, id),
            Self::BadFont(id) => (7, id),
            Self::BadMatch => (8, 0),
            Self::BadAccess => (10, 0),
            Self::BadAlloc => (11, 0),
            Self::GlxBadContext => (own(0), 0),
            Self::GlxBadContextState => (own(1), 0),
            Self::GlxBadDrawable(id) => (own(2), id),
            Self::GlxBadPixmap(id) => (own(3), id),
            Self::GlxBadFbConfig => (own(9), 0),
            Self::GlxBadPbuffer(id) => (own(10), id),
            Self::GlxBadCurrentDrawable(id) => (own(11), id),
            Self::GlxBadWindow(id) => (own(12), id),
            Self::GlxBadProfile => (own(13), 0),
        };
        let request = [glx.opcode as u8, minor_opcode(command)];
        Some(ErrorEvent { code, request, resource: resource as _ })
    }
}
