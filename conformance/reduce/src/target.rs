//! What a test file's draws write, and how that is probed.

use std::fmt::Write;

use tilepipe_glsl::Scalar;
use tilepipe_pipe::{Format, MAX_COLOR_TARGETS};

use crate::commands::{float, words};
use crate::format::{ClientFormat, scalar};

/// The texture unit of the first colour target. Samplers take theirs from 0 on.
const FIRST_UNIT: usize = tilepipe_pipe::MAX_SAMPLERS - MAX_COLOR_TARGETS;

#[derive(Clone, PartialEq)]
pub enum Target {
    /// The window, of eight bits a channel.
    Window,
    Images(Images),
    /// A buffer, into which transform feedback captures this output.
    Stream(String),
}

/// A framebuffer like the one that was drawn to.
#[derive(Clone, PartialEq)]
pub struct Images {
    pub colors: [Option<Format>; MAX_COLOR_TARGETS],
    /// The colour that is probed.
    pub probed: usize,
    pub depth_bits: u32,
    pub has_stencil: bool,
    /// If there are several, there is only the first colour.
    pub samples: u8,
}

impl Images {
    fn name(&self, target: usize) -> Option<String> {
        ClientFormat::sized(self.colors[target]?)?.sized
    }

    fn storage(&self, target: usize, [width, height]: [u32; 2]) -> Option<String> {
        let (unit, name) = (FIRST_UNIT + target, self.name(target)?);
        Some(format!("texture storage {unit} 2D GL_{name} (1 {width} {height})\n"))
    }

    fn depth_format(&self) -> Option<&'static str> {
        match (self.depth_bits, self.has_stencil) {
            (0, false) => None,
            (32, true) => Some("DEPTH32F_STENCIL8"),
            (32, false) => Some("DEPTH_COMPONENT32F"),
            (_, true) => Some("DEPTH24_STENCIL8"),
            (16, false) => Some("DEPTH_COMPONENT16"),
            (_, false) => Some("DEPTH_COMPONENT24"),
        }
    }

    fn prologue(&self, size @ [width, height]: [u32; 2]) -> Option<String> {
        let count = self.colors.iter().rposition(Option::is_some)? + 1;
        let mut lines: String =
            (0..count).filter_map(|target| self.storage(target, size)).collect();
        let unit = |target: usize| match self.colors[target] {
            Some(_) => format!(" {}", FIRST_UNIT + target),
            None => " none".into(),
        };
        match self.samples {
            1 => writeln!(lines, "fb tex 2d{}", (0..count).map(unit).collect::<String>()),
            samples => writeln!(lines, "fb ms GL_{} {width} {height} {samples}", self.name(0)?),
        }
        .ok()?;
        lines.extend(self.depth_format().map(|format| format!("fb depth GL_{format}\n")));
        Some(lines)
    }

    fn epilogue(&self) -> String {
        let unit = FIRST_UNIT + self.probed;
        let resolve =
            format!("gl Disable GL_SCISSOR_TEST\nfb draw tex 2d {unit}\nblit color nearest\n");
        format!("{}fb read tex 2d {unit}\n", if self.samples > 1 { &resolve } else { "" })
    }
}

impl Target {
    /// The lines that make it. `None` if a test file cannot name one of its formats.
    pub fn prologue(&self, size: [u32; 2]) -> Option<String> {
        match self {
            Self::Window => Some(String::new()),
            Self::Images(images) => images.prologue(size),
            Self::Stream(output) => {
                Some(format!("gl Enable GL_RASTERIZER_DISCARD\nxfb varyings {output}\n"))
            }
        }
    }

    /// The lines that compare one pixel, or the word `x` of a stream, with these bits.
    pub fn probe(&self, [x, y]: [u32; 2], bits: [u32; 4]) -> String {
        let color = bits.map(f32::from_bits);
        match self {
            Self::Window => {
                let color = color.map(|channel| float((channel * 1e3).round() / 1e3));
                format!("probe rgba {x} {y} {}\n", color.join(" "))
            }
            Self::Images(images) => {
                let scalar = images.colors[images.probed].map_or(Scalar::Float, scalar);
                let kind = if scalar == Scalar::Float { "" } else { " int" };
                let (epilogue, color) = (images.epilogue(), words(scalar, &bits));
                format!("{epilogue}probe rect rgba{kind} ({x} {y} 1 1) ({color})\n")
            }
            Self::Stream(_) => format!("probe xfb buffer uint 0 {x} {:#010x}\n", bits[0]),
        }
    }
}
