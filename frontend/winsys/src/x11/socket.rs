//! Our own connection to the server.

use std::{
    io::{self, IoSlice},
    os::{
        fd::AsFd,
        unix::net::{SocketAddr, UnixStream},
    },
};

use tilepipe_guest::without_sigpipe;
use x11rb::{
    reexports::x11rb_protocol::{parse_display::parse_display, xauth::get_auth},
    rust_connection::{DefaultStream, PollMode, RustConnection, Stream},
    utils::RawFdContainer,
};

use super::Fallible;

pub(super) type Link = RustConnection<Socket>;

/// A socket that gives an error, and no signal, once the server has gone.
pub(super) struct Socket(DefaultStream);

impl Socket {
    /// Whether it is of the kind that can carry a file descriptor.
    pub fn is_unix(&self) -> bool {
        let socket = self.0.as_fd().try_clone_to_owned().map(UnixStream::from);
        socket.is_ok_and(|socket| socket.local_addr().is_ok())
    }
}

impl Stream for Socket {
    fn poll(&self, mode: PollMode) -> io::Result<()> {
        self.0.poll(mode)
    }

    fn read(&self, bytes: &mut [u8], files: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.0.read(bytes, files)
    }

    fn write(&self, bytes: &[u8], files: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)], files)
    }

    fn write_vectored(
        &self,
        parts: &[IoSlice<'_>],
        files: &mut Vec<RawFdContainer>,
    ) -> io::Result<usize> {
        without_sigpipe(|| self.0.write_vectored(parts, files))
    }
}

/// Where a server is.
#[derive(Default)]
pub(super) struct Address {
    /// As in `:0`; without one, `DISPLAY` gives it.
    pub name: Option<String>,
    /// The socket that the application reached it by, if that has no file. A container that shares
    /// the host's network may have no other.
    pub abstract_socket: Option<SocketAddr>,
}

impl Address {
    /// Connects to the server, and gives its default screen too.
    pub fn connect(&self) -> Fallible<(Link, usize)> {
        let display = parse_display(self.name.as_deref())?;
        let mut opened = match &self.abstract_socket {
            Some(socket) => {
                UnixStream::connect_addr(socket).and_then(DefaultStream::from_unix_stream)
            }
            None => Err(io::ErrorKind::AddrNotAvailable.into()),
        };
        for address in display.connect_instruction() {
            opened = opened.or_else(|_| DefaultStream::connect(&address));
        }
        let (stream, (family, address)) = opened?;
        let key = get_auth(family, &address, display.display).ok().flatten();
        let ((method, secret), screen) = (key.unwrap_or_default(), display.screen.into());
        Ok((
            Link::connect_to_stream_with_auth_info(Socket(stream), screen, method, secret)?,
            screen,
        ))
    }
}
