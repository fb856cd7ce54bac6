//! The buffers of transform feedback, and the probes of them.

use std::collections::HashMap;

use tilepipe_client::{Buffer, Gl};

use crate::outcome::Result;
use crate::value::{float, integer, integers};

/// The largest buffer that a command makes.
const MOST_BYTES: i32 = 64 << 20;

#[derive(Default)]
pub struct Feedback(HashMap<i32, glow::Buffer>);

impl Feedback {
    /// `xfb buffer object INDEX BYTES`
    pub fn create(&mut self, gl: &Gl, words: &[&str]) -> Result {
        let [index, bytes] = integers(words)?;
        if !(1..=MOST_BYTES).contains(&bytes) {
            return Err(format!("a buffer has between 1 and {MOST_BYTES} bytes"));
        }
        let buffer = gl.new_buffer(Buffer::Feedback)?;
        gl.fill_buffer(Buffer::Feedback, &vec![0u8; bytes as usize], glow::STREAM_READ);
        gl.bind_buffer_at(Buffer::Feedback, index.cast_unsigned(), buffer);
        self.0.insert(index, buffer);
        Ok(())
    }

    /// `probe xfb buffer TYPE INDEX WORD VALUE`
    pub fn probe(&self, gl: &Gl, words: &[&str], tolerance: f32) -> Result {
        let [ty, index, word, expected] = *words else {
            return Err("expected `probe xfb buffer TYPE INDEX WORD VALUE`".into());
        };
        let buffer = self.0.get(&integer(index)?).ok_or(format!("there is no buffer {index}"))?;
        gl.bind_buffer(Buffer::Feedback, *buffer);
        let bytes = gl.read_buffer(Buffer::Feedback, integer(word)?.saturating_mul(4), 4)?;
        let bits: i32 = bytemuck::pod_read_unaligned(&bytes);
        let (is_right, found) = match ty {
            "float" => {
                let (found, expected) = (f32::from_bits(bits.cast_unsigned()), float(expected)?);
                (super::probe::is_close(found, expected, tolerance), format!("{found:?}"))
            }
            "int" => (bits == integer(expected)?, bits.to_string()),
            "uint" => (bits == integer(expected)?, format!("{bits:#010x}")),
            _ => return Err(format!("expected `float`, `int` or `uint`, found `{ty}`")),
        };
        let wrong = || format!("word {word} of buffer {index} is {found}, not {expected}");
        is_right.then_some(()).ok_or_else(wrong)
    }
}
