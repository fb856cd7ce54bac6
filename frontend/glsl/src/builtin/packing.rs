//! Vectors within one word: the formats of pixel local storage and of the packing functions.

use tilepipe_ir::Opcode;

use crate::emit::{Emitter, Operand, Source, Value};
use crate::types::{Numeric, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Unorm,
    Snorm,
    Int,
    Uint,
    Float,
    Half,
    /// A half without its sign and its last bits.
    ShortHalf,
}
use Encoding::{Float, Half, Int, ShortHalf, Snorm, Uint, Unorm};

#[derive(Debug, PartialEq, Eq)]
pub struct PackedFormat {
    pub name: &'static str,
    encoding: Encoding,
    /// The bits of each component. The first has the lowest.
    bits: &'static [u32],
}

const fn row(name: &'static str, encoding: Encoding, bits: &'static [u32]) -> PackedFormat {
    PackedFormat { name, encoding, bits }
}

pub const SNORM_PAIR: PackedFormat = row("rg16_snorm", Snorm, &[16, 16]);
pub const UNORM_PAIR: PackedFormat = row("rg16", Unorm, &[16, 16]);
const WORD: PackedFormat = row("r32ui", Uint, &[32]);

static PIXEL_LOCAL: &[PackedFormat] = &[
    row("r11f_g11f_b10f", ShortHalf, &[11, 11, 10]),
    row("r32f", Float, &[32]),
    row("rg16f", Half, &[16, 16]),
    row("rgb10_a2", Unorm, &[10, 10, 10, 2]),
    row("rgba8", Unorm, &[8, 8, 8, 8]),
    UNORM_PAIR,
    row("rgba8i", Int, &[8, 8, 8, 8]),
    row("rg16i", Int, &[16, 16]),
    row("rgb10_a2ui", Uint, &[10, 10, 10, 2]),
    row("rgba8ui", Uint, &[8, 8, 8, 8]),
    row("rg16ui", Uint, &[16, 16]),
    WORD,
];

/// The bits of a half below its sign, and those of the largest finite one.
const HALF_BITS: u32 = 15;
const LARGEST_HALF: u32 = 0x7bff;

impl PackedFormat {
    /// What pixel local storage has unless it says otherwise.
    pub const WORD: &Self = &WORD;

    pub fn of_pixel_local_storage(name: &str) -> Option<&'static Self> {
        PIXEL_LOCAL.iter().find(|format| format.name == name)
    }

    /// The type of what it holds.
    pub fn numeric(&self) -> Numeric {
        let scalar = match self.encoding {
            Unorm | Snorm | Float | Half | ShortHalf => Scalar::Float,
            Int => Scalar::Int,
            Uint => Scalar::Uint,
        };
        Numeric { scalar, columns: 1, rows: self.bits.len() as u8 }
    }

    /// A vector of constants, each made from its component's first bit and number of bits.
    fn each(&self, scalar: Scalar, constant: impl Fn(u32, u32) -> u32) -> Operand {
        let (mut values, mut start) = ([0; 4], 0);
        for (value, &bits) in values.iter_mut().zip(self.bits) {
            *value = constant(start, bits);
            start += bits;
        }
        Operand::new(Source::Constant(values), scalar, self.bits.len() as u8)
    }

    /// The largest integer that each component holds, as a float.
    fn scale(&self) -> Operand {
        let sign = u32::from(self.encoding == Snorm);
        self.each(Scalar::Float, |_, bits| (ones(bits - sign) as f32).to_bits())
    }

    /// The word for `value`, which is clamped to the format's range and rounded to nearest.
    pub fn pack(&self, e: &mut Emitter, value: Operand) -> Operand {
        let masks = self.each(Scalar::Uint, |_, bits| ones(bits));
        let fields = match self.encoding {
            Float => return e.reinterpret(value, Scalar::Uint),
            Half => return e.op(Opcode::Pk2h, &[value]),
            Unorm => {
                let bounded = e.saturate(value);
                self.quantize(e, bounded)
            }
            Snorm => {
                let raised = e.op(Opcode::Max, &[value, Operand::float(-1.0)]);
                let bounded = e.op(Opcode::Min, &[raised, Operand::float(1.0)]);
                let signed = self.quantize(e, bounded);
                e.op(Opcode::And, &[signed, masks])
            }
            Int => {
                let raised =
                    e.op(Opcode::Imax, &[value, self.each(Scalar::Int, |_, b| !ones(b - 1))]);
                let signed =
                    e.op(Opcode::Imin, &[raised, self.each(Scalar::Int, |_, b| ones(b - 1))]);
                e.op(Opcode::And, &[signed, masks])
            }
            Uint => e.op(Opcode::Umin, &[value, masks]),
            ShortHalf => self.shorten_halves(e, value),
        };
        let weights = self.each(Scalar::Uint, |start, _| 1 << start);
        let word = (1..fields.width).fold(fields.component(0), |word, at| {
            e.op(Opcode::Umad, &[fields.component(at), weights.component(at), word])
        });
        Operand { scalar: Scalar::Uint, ..word }
    }

    fn quantize(&self, e: &mut Emitter, value: Operand) -> Operand {
        let scaled = e.mul(value, self.scale());
        let rounded = e.op(Opcode::Round, &[scaled]);
        e.op(Opcode::F2i, &[rounded])
    }

    fn shorten_halves(&self, e: &mut Emitter, value: Operand) -> Operand {
        let positive = e.op(Opcode::Max, &[value, Operand::float(0.0)]);
        let halves: Value = positive.components().map(|x| e.op(Opcode::Pk2h, &[x])).collect();
        let halves = e.gather(&halves);
        let halves = e.op(Opcode::And, &[halves, Operand::uint(ones(HALF_BITS))]);
        let half_step = self.each(Scalar::Uint, |_, bits| 1 << (HALF_BITS - bits - 1));
        let rounded = e.op(Opcode::Uadd, &[halves, half_step]);
        let finite = e.op(Opcode::Umin, &[rounded, Operand::uint(LARGEST_HALF)]);
        e.op(Opcode::Ushr, &[finite, self.each(Scalar::Uint, |_, bits| HALF_BITS - bits)])
    }

    pub fn unpack(&self, e: &mut Emitter, word: Operand) -> Operand {
        // Each component goes to the top of a word, and comes down again with or without its sign.
        let fields = |e: &mut Emitter, down, scalar| {
            let top =
                e.op(Opcode::Shl, &[word, self.each(scalar, |start, bits| 32 - start - bits)]);
            Operand { scalar, ..e.op(down, &[top, self.each(scalar, |_, bits| 32 - bits)]) }
        };
        match self.encoding {
            Float => e.reinterpret(word, Scalar::Float),
            Half => e.op(Opcode::Up2h, &[word]),
            Int => fields(e, Opcode::Ishr, Scalar::Int),
            Uint => fields(e, Opcode::Ushr, Scalar::Uint),
            Unorm => self.unpack_unorm(e, word),
            Snorm => {
                let steps = fields(e, Opcode::Ishr, Scalar::Int);
                let steps = e.op(Opcode::I2f, &[steps]);
                let value = e.op(Opcode::Div, &[steps, self.scale()]);
                e.op(Opcode::Max, &[value, Operand::float(-1.0)])
            }
            ShortHalf => {
                let short = fields(e, Opcode::Ushr, Scalar::Uint);
                let halves =
                    e.op(Opcode::Shl, &[short, self.each(Scalar::Uint, |_, b| HALF_BITS - b)]);
                let floats: Value =
                    halves.components().map(|half| e.op(Opcode::Up2h, &[half]).first(1)).collect();
                e.gather(&floats)
            }
        }
    }

    /// It gives what a texture of the format does: a byte is multiplied, and a wider component is
    /// divided. Each stays where it is in the word, since a power of two changes no rounding.
    fn unpack_unorm(&self, e: &mut Emitter, word: Operand) -> Operand {
        let masks = self.each(Scalar::Uint, |start, bits| ones(bits) << start);
        let placed = e.op(Opcode::And, &[word, masks]);
        let (placed, largest) = (e.op(Opcode::U2f, &[placed]), e.op(Opcode::U2f, &[masks]));
        if self.bits[0] > 8 {
            return e.op(Opcode::Div, &[placed, largest]);
        }
        let step = e.op(Opcode::Rcp, &[largest]);
        e.mul(placed, step)
    }
}

fn ones(bits: u32) -> u32 {
    u32::MAX >> (32 - bits)
}
