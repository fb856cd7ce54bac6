//! The memory that a window's picture passes through.
#![allow(unsafe_code, reason = "maps shared memory")]

use std::{fs::File, sync::Arc};

use memmap2::MmapMut;
use rustix::fs::{MemfdFlags, memfd_create};
use tilepipe_guest::debug;
use x11rb::{
    connection::RequestConnection,
    protocol::{
        shm::{self, ConnectionExt as _, SegWrapper},
        xproto::{ConnectionExt as _, ImageFormat},
    },
};

use super::{Fallible, Native, socket::Link};

enum Memory {
    Shared(MmapMut, SegWrapper<Arc<Link>>),
    /// Sent down the socket, for a server that is remote or lacks MIT-SHM.
    Private(Vec<u8>),
}

pub(super) struct Canvas {
    pub size: [u16; 2],
    memory: Memory,
}

fn share(connection: &Arc<Link>, bytes: usize) -> Fallible<Memory> {
    connection.extension_information(shm::X11_EXTENSION_NAME)?.ok_or("no MIT-SHM")?;
    let file = File::from(memfd_create("tilepipe", MemfdFlags::CLOEXEC)?);
    file.set_len(bytes as u64)?;
    // SAFETY: the file is ours, and the server only reads it.
    let map = unsafe { MmapMut::map_mut(&file) }?;
    let id = x11rb::connection::Connection::generate_id(connection)?;
    // A forwarded socket drops the descriptor on the way, and the server then refuses the request.
    connection.shm_attach_fd(id, file, true)?.check()?;
    Ok(Memory::Shared(map, SegWrapper::for_seg(connection.clone(), id)))
}

impl Canvas {
    pub fn new(connection: &Arc<Link>, size: [u16; 2]) -> Self {
        let bytes = usize::from(size[0]) * usize::from(size[1]) * 4;
        let can_share = connection.stream().is_unix() && !debug::enabled("noshm");
        let shared = can_share.then(|| share(connection, bytes).ok());
        Self { size, memory: shared.flatten().unwrap_or_else(|| Memory::Private(vec![0; bytes])) }
    }

    pub fn pixels(&mut self) -> &mut [u8] {
        match &mut self.memory {
            Memory::Shared(map, _) => map,
            Memory::Private(bytes) => bytes,
        }
    }

    /// Asks the server to copy the pixels, which must not change until it has answered a request.
    pub fn show(&self, window: &Native) -> Fallible<()> {
        const FORMAT: ImageFormat = ImageFormat::Z_PIXMAP;
        const REQUEST_HEADER_BYTES: usize = 32;
        let Native { id, depth, pen, .. } = window;
        let connection = &window.connection.link;
        let ([width, height], pen) = (self.size, pen.gcontext());
        match &self.memory {
            Memory::Shared(_, segment) => {
                let (format, segment) = (FORMAT.into(), segment.seg());
                connection.shm_put_image(
                    *id, pen, width, height, 0, 0, width, height, 0, 0, *depth, format, false,
                    segment, 0,
                )?;
            }
            Memory::Private(bytes) => {
                let row = usize::from(width) * 4;
                let rows = (connection.maximum_request_bytes() - REQUEST_HEADER_BYTES) / row;
                for (index, band) in bytes.chunks(rows * row).enumerate() {
                    let (top, height) = ((index * rows) as i16, (band.len() / row) as u16);
                    connection
                        .put_image(FORMAT, *id, pen, width, height, 0, top, 0, *depth, band)?;
                }
            }
        }
        Ok(())
    }
}
