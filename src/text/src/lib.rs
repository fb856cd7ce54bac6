//! Reads what people write, and helps with their slips.
#![forbid(unsafe_code)]

pub mod hint;

/// The text of a file as people really save it: UTF-8, or what its byte-order mark says. The mark
/// is dropped, a stray byte becomes U+FFFD, and every line ends with `\n`.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}
