//! Pointers into the application's memory.
//!
//! Other code cannot make one that points anywhere: they arrive as arguments of C entry points,
//! whose caller promises that each is valid for as many elements as the specification says that
//! the command touches. Every length given to a method here must be that number, or less. A
//! display list makes the same promise of each [`Copied`] that it holds.
//!
//! An address in the first pages of memory, which is usually a buffer offset without its buffer,
//! counts as null: nothing is read from it or written to it.
#![allow(unsafe_code)]

use std::{ffi::CStr, ptr, slice};

/// No process has memory below this address.
const LOWEST_ADDRESS: usize = 0x1_0000;

/// Memory that a command reads. It need not be aligned.
#[repr(transparent)]
#[derive(Clone, Copy, Debug)]
pub struct In<T>(*const T);

// SAFETY: a stored pointer is followed only during a command, on the thread that issued it.
unsafe impl<T> Send for In<T> {}

impl<T: Copy> In<T> {
    /// Points nowhere.
    pub const NULL: Self = Self(ptr::null());

    /// The address, or the buffer offset that it stands for.
    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    /// Whether there is nothing to read.
    pub fn is_null(self) -> bool {
        self.0.addr() < LOWEST_ADDRESS
    }

    /// The pointer to a later element.
    pub(crate) fn skip(self, elements: usize) -> Self {
        if self.is_null() { self } else { Self(self.0.wrapping_add(elements)) }
    }

    /// The same memory, as elements of another type.
    pub(crate) fn cast<U: bytemuck::Pod>(self) -> In<U> {
        In(self.0.cast())
    }

    /// One element.
    pub fn get(self, index: usize) -> Option<T> {
        // SAFETY: the application vouches for the element; see the module's contract.
        (!self.is_null()).then(|| unsafe { self.0.add(index).read_unaligned() })
    }

    /// The first `count` elements, each read when it is asked for.
    pub fn take(self, count: usize) -> impl Iterator<Item = T> + Clone {
        (0..count).map_while(move |index| self.get(index))
    }
}

impl In<u8> {
    /// A later offset into a buffer.
    pub(crate) fn offset_by(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes))
    }

    /// The first `len` bytes, which must not be kept past the end of the command.
    pub(crate) fn bytes<'a>(self, len: usize) -> Option<&'a [u8]> {
        // SAFETY: the application vouches for the bytes; see the module's contract.
        (!self.is_null()).then(|| unsafe { slice::from_raw_parts(self.0, len) })
    }

    /// A string up to its terminator, which must not be kept past the end of the command.
    pub fn terminated<'a>(self) -> &'a [u8] {
        if self.is_null() {
            return &[];
        }
        // SAFETY: the command is specified to take a terminated string here.
        unsafe { CStr::from_ptr(self.0.cast()) }.to_bytes()
    }

    /// A string of this length, or up to its terminator if the length is negative.
    pub(crate) fn string<'a>(self, len: i32) -> &'a [u8] {
        match usize::try_from(len) {
            Ok(len) => self.bytes(len).unwrap_or_default(),
            Err(_) => self.terminated(),
        }
    }
}

/// A display list's copy of all that one command reads through a pointer.
#[derive(Default)]
pub(crate) struct Copied(Box<[u8]>);

impl Copied {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }

    /// The argument for that command, which does not keep it. It is null if nothing was copied.
    pub fn input<T: bytemuck::Pod>(&self) -> In<T> {
        if self.0.is_empty() { In::NULL } else { In(self.0.as_ptr().cast()) }
    }
}

/// Memory that a command writes. It need not be aligned.
#[repr(transparent)]
#[derive(Clone, Copy, Debug)]
pub struct Out<T>(*mut T);

// SAFETY: a stored pointer is followed only during a command, on the thread that issued it.
unsafe impl<T> Send for Out<T> {}

impl<T: Copy> Out<T> {
    /// The address.
    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    /// Whether the application wants no result here.
    pub fn is_null(self) -> bool {
        self.0.addr() < LOWEST_ADDRESS
    }

    /// The same memory as an input, for an argument that C does not mark `const`.
    pub fn as_input<U: bytemuck::Pod>(self) -> In<U> {
        In(self.0.cast())
    }

    /// The pointer to a later element.
    pub(crate) fn skip(self, elements: usize) -> Self {
        if self.is_null() { self } else { Self(self.0.wrapping_add(elements)) }
    }

    /// The same memory, as elements of another type.
    pub(crate) fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// Writes one element.
    pub fn set(self, value: T) {
        self.copy_from(&[value]);
    }

    /// Writes consecutive elements.
    pub fn fill(self, values: impl IntoIterator<Item = T>) {
        for (index, value) in values.into_iter().enumerate() {
            self.skip(index).set(value);
        }
    }

    pub(crate) fn copy_from(self, values: &[T]) {
        if !self.is_null() {
            let (from, to) = (values.as_ptr().cast::<u8>(), self.0.cast());
            // SAFETY: the application vouches for the room, which our own slice cannot overlap.
            unsafe { ptr::copy_nonoverlapping(from, to, size_of_val(values)) };
        }
    }
}

impl Out<u8> {
    /// Writes as much of `text` as fits in `capacity` bytes with a terminator, and that length.
    pub(crate) fn set_string(self, text: &[u8], capacity: usize, length: Out<i32>) {
        let len = text.len().min(capacity.saturating_sub(1));
        if capacity > 0 {
            self.copy_from(&text[..len]);
            self.skip(len).set(0);
        }
        length.set(len as i32);
    }
}
