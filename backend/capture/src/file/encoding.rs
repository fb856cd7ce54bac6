//! How values become bytes, given the numbers that [`schema`](super::schema) assigns.
//!
//! Numbers, strings, options, arrays and lists are as postcard has them. A variant is its number
//! and then its contents. Named fields are each a number and a value, and end with a 0; one that
//! has a default is left out when it holds that.
//!
//! Versions 1 and 2 stored the fields without defaults in order, with no numbers and no end.

use std::io;
use std::sync::Arc;

use super::blocks::damage;

/// The first version whose fields have numbers, and whose formats have names.
const FIRST_NUMBERED: u32 = 3;

/// Names something that only a later build can have written. To skip it would draw wrongly.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Newer(pub String);

pub(super) trait Stored<'a>: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut Input<'a>) -> io::Result<Self>;
}

pub(super) struct Input<'a> {
    bytes: &'a [u8],
    version: u32,
}

pub(super) fn decode<'a, T: Stored<'a>>(bytes: &'a [u8], version: u32) -> io::Result<T> {
    T::take(&mut Input { bytes, version })
}

pub(super) fn undecodable() -> io::Error {
    damage("a call or shader does not decode")
}

impl<'a> Input<'a> {
    pub fn take<T: Stored<'a>>(&mut self) -> io::Result<T> {
        T::take(self)
    }

    pub fn is_numbered(&self) -> bool {
        self.version >= FIRST_NUMBERED
    }

    /// The number of the field after `last`, or 0, of a value that once had `original` fields.
    pub fn next_field(&mut self, last: u32, original: u32) -> io::Result<u32> {
        if self.is_numbered() { self.take() } else { Ok((last + 1) % (original + 1)) }
    }

    /// Nothing is ever added to an earlier version, so there it is damage.
    pub fn unknown(&self, what: String) -> io::Error {
        if self.is_numbered() { io::Error::other(Newer(what)) } else { undecodable() }
    }
}

macro_rules! as_postcard_has_them {
    ($($type:ty),*) => {$(
        impl<'a> Stored<'a> for $type {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                postcard::to_io(self, out).expect("a vector takes any bytes");
            }

            #[inline]
            fn take(input: &mut Input<'a>) -> io::Result<Self> {
                let value;
                (value, input.bytes) = postcard::take_from_bytes(input.bytes).map_err(|_| undecodable())?;
                Ok(value)
            }
        }
    )*};
}

as_postcard_has_them!(bool, u8, i16, u32, i32, u64, usize, f32, String, &'a str);

impl<'a> Stored<'a> for &'a [u8] {
    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        out.extend_from_slice(self);
    }

    fn take(input: &mut Input<'a>) -> io::Result<Self> {
        let length: usize = input.take()?;
        input.bytes.split_off(..length).ok_or_else(undecodable)
    }
}

impl<'a, T: Stored<'a>> Stored<'a> for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut Input<'a>) -> io::Result<Self> {
        input.take::<bool>()?.then(|| input.take()).transpose()
    }
}

impl<'a, T: Stored<'a> + Copy, const N: usize> Stored<'a> for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut Input<'a>) -> io::Result<Self> {
        let mut values = [input.take()?; N];
        for value in &mut values[1..] {
            *value = input.take()?;
        }
        Ok(values)
    }
}

impl<'a, T: Stored<'a>> Stored<'a> for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut Input<'a>) -> io::Result<Self> {
        (0..input.take::<usize>()?).map(|_| input.take()).collect()
    }
}

impl<'a, T: Stored<'a>> Stored<'a> for Arc<T> {
    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }

    fn take(input: &mut Input<'a>) -> io::Result<Self> {
        input.take().map(Self::new)
    }
}

/// Writes the variables that a pattern has bound to named fields.
macro_rules! put_fields {
    ($out:ident, $($number:literal $field:ident $(= $default:expr)?),*) => {{
        $(if true $(&& *$field != $default)? {
            u32::put(&$number, $out);
            $field.put($out);
        })*
        0u32.put($out);
    }};
}

/// Reads named fields into variables of the same names.
macro_rules! take_fields {
    ($input:ident, $owner:expr, $($number:literal $field:ident $(= $default:expr)?),*) => {
        $(let mut $field = None $(.or(Some($default)))?;)*
        let original = [$(1 $(- { _ = stringify!($default); 1 })?),*].iter().sum();
        let mut number = 0;
        loop {
            number = $input.next_field(number, original)?;
            match number {
                0 => break,
                $($number => $field = Some($input.take()?),)*
                _ => return Err($input.unknown(format!("field {number} of `{}`", $owner))),
            }
        }
        $(let $field = $field.ok_or_else($crate::file::encoding::undecodable)?;)*
    };
}

/// Implements [`Stored`] for structs, from the number of each field.
macro_rules! structs {
    ($($type:ty { $($number:literal $field:ident $(= $default:expr)?),* $(,)? })*) => {$(
        impl<'a> Stored<'a> for $type {
            fn put(&self, out: &mut Vec<u8>) {
                let Self { $($field),* } = self;
                put_fields!(out, $($number $field $(= $default)?),*);
            }

            fn take(input: &mut Input<'a>) -> std::io::Result<Self> {
                take_fields!(input, stringify!($type), $($number $field $(= $default)?),*);
                Ok(Self { $($field),* })
            }
        }
    )*};
}

/// Implements [`Stored`] for enumerations, from the number of each variant and named field.
macro_rules! enums {
    ($($type:ty { $(
        $tag:literal $variant:ident
        $(($($item:ident),*))?
        $({ $($number:literal $field:ident $(= $default:expr)?),* })?
    ),* $(,)? })*) => {$(
        impl<'a> Stored<'a> for $type {
            fn put(&self, out: &mut Vec<u8>) {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        u32::put(&$tag, out);
                        $($($item.put(out);)*)?
                        $(put_fields!(out, $($number $field $(= $default)?),*);)?
                    }
                )*}
            }

            fn take(input: &mut Input<'a>) -> std::io::Result<Self> {
                match input.take::<u32>()? {
                    $($tag => {
                        $($(let $item = input.take()?;)*)?
                        $(take_fields!(input, stringify!($variant), $($number $field $(= $default)?),*);)?
                        Ok(Self::$variant $(($($item),*))? $({ $($field),* })?)
                    })*
                    tag => Err(input.unknown(format!("variant {tag} of `{}`", stringify!($type)))),
                }
            }
        }
    )*};
}

pub(super) use {enums, put_fields, structs, take_fields};

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq)]
    struct Earlier {
        first: u8,
        count: u32,
    }

    /// The same type after it has been reordered and has gained a field.
    #[derive(Debug, PartialEq)]
    struct Later {
        instances: u32,
        count: u32,
        first: u8,
    }

    structs! {
        Earlier { 1 first, 2 count }
        Later { 1 first, 2 count, 3 instances = 1 }
    }

    fn encoded<'a>(value: &impl Stored<'a>) -> Vec<u8> {
        let mut bytes = Vec::new();
        value.put(&mut bytes);
        bytes
    }

    #[test]
    fn a_new_field_changes_no_file_that_does_not_use_it() {
        let (bytes, later) =
            (encoded(&Earlier { first: 7, count: 9 }), Later { instances: 1, count: 9, first: 7 });
        assert_eq!(bytes, [1, 7, 2, 9, 0]);
        assert_eq!(encoded(&later), bytes);
        assert_eq!(decode::<Later>(&bytes, 3).unwrap(), later);
        assert_eq!(decode::<Later>(&[7, 9], 2).unwrap(), later);
    }

    #[test]
    fn a_field_that_is_unknown_or_missing_is_refused() {
        let later = Later { instances: 5, count: 9, first: 7 };
        assert_eq!(decode::<Later>(&encoded(&later), 3).unwrap(), later);
        let Newer(what) = decode::<Earlier>(&encoded(&later), 3).unwrap_err().downcast().unwrap();
        assert_eq!(what, "field 3 of `Earlier`");
        assert_eq!(
            decode::<Earlier>(&[1, 7, 0], 3).unwrap_err().kind(),
            io::ErrorKind::InvalidData
        );
    }
}
