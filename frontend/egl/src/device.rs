//! The one device that we enumerate, for programs that look for a GPU without a window system.

use crate::{
    abi::Out,
    egl,
    error::{Error, Result},
    process::Process,
    thread::Thread,
};

/// An address, since libglvnd tells the devices of all its vendors apart by their handles.
fn handle() -> usize {
    static DEVICE: u8 = 0;
    (&raw const DEVICE).expose_provenance()
}

pub(crate) fn check(device: usize) -> Result {
    Error::BadDevice.unless(device == handle())
}

impl Thread {
    pub fn query_devices(&mut self, room: i32, out: Out<usize>, count: Out<i32>) -> Result {
        Error::BadParameter.unless(!count.is_null() && (out.is_null() || room > 0))?;
        out.set(handle());
        count.set(1);
        Ok(())
    }

    /// The device has no extension, and so no attribute.
    pub fn query_device_attrib(&mut self, device: usize, _name: i32, _out: Out<isize>) -> Result {
        check(device).and(Err(Error::BadAttribute))
    }

    pub fn query_device_string(&mut self, device: usize, name: i32) -> Result<usize> {
        check(device)?;
        Error::BadParameter.unless(name == egl::EXTENSIONS)?;
        Ok(c"".as_ptr().expose_provenance())
    }

    pub fn query_display_attrib(&mut self, display: usize, name: i32, out: Out<isize>) -> Result {
        Process::lock().objects(display)?;
        Error::BadAttribute.unless(name == egl::DEVICE_EXT)?;
        out.set(handle() as isize);
        Ok(())
    }
}
