//! What a value can be.

use std::mem::discriminant;

use tilepipe_ir::{AddressSpace, Array, Opcode, Shape, ValueType, Width, eval, math};

/// One component of one register of an array. The register is the operation's first argument plus
/// `offset`, counted from the start of the array; the sum wraps as an `i32` and is then clamped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    /// Where the array is.
    pub space: AddressSpace,
    /// The array's number in that space; see [`Program::array`](super::Program::array).
    pub array: u16,
    /// The component, 0 to 3.
    pub component: u8,
    /// Added to the run-time index. By itself it is within the array.
    pub offset: i32,
}

impl Element {
    /// The register of `array` that it names when the run-time index is `index`.
    pub fn register(self, array: Array, index: u32) -> u32 {
        array.first + (index as i32).wrapping_add(self.offset).clamp(0, array.len as i32 - 1) as u32
    }
}

/// The operation that defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A literal's bits. A leaf.
    Const(u32),
    /// A component of `IN[index]`, as (index, component). A leaf.
    Input(u32, u8),
    /// A component of `CONST[index]`, as (index, component). A leaf.
    Uniform(u32, u8),
    /// `SV[index]`. A leaf.
    SystemValue(u32),
    /// A parameter or result of an [`If`](super::If), a [`Loop`](super::Loop) or a
    /// [`Subroutine`](super::Subroutine), which lists it. It has no node and no arguments.
    Phi,
    /// One component of an arithmetic opcode or a derivative, with TGSI's meaning and sources.
    /// `DPn` takes the n components of its first source, then those of its second. `PK2H` takes
    /// two floats, and `UP2H` gives the low half of its word.
    ///
    /// Never `MOV`, `ARL`, `UARL`, `CMP` or `SLT` to `SNE`: a comparison is one of `FSLT`, `FSGE`,
    /// `FSEQ` and `FSNE`, every select is `UCMP`, and `SLT a, b` is `UCMP(FSLT(a, b), 1.0, 0.0)`.
    Alu(Opcode),
    /// The same with a 16-bit result, for arithmetic on floats and for `MOV`, which just rounds.
    /// The width is part of the operation, so a pass that knows only [`Op::Alu`] leaves it alone,
    /// and none takes one width for the other.
    Half(Opcode),
    /// Flips the sign bit of its argument.
    Neg,
    /// Clears the sign bit of its argument.
    Abs,
    /// Clamps its argument to [0, 1], as TGSI's `_SAT` does.
    Saturate,
    /// A texture opcode, its sampler and its texel offset; read through [`Op::Extract`].
    ///
    /// The arguments are the [`coordinates`](super::Program::coordinates), then the divisor, bias or
    /// level if it has one. `TXD` goes on with as many x gradients and then y gradients as there
    /// are coordinates. `TXQ` has the level alone.
    Sample(Opcode, u32, [i8; 3]),
    /// The colour in the target of `OUT[index]`; read through [`Op::Extract`].
    FramebufferFetch(u32),
    /// Runs this one of the program's subroutines on the arguments; read through [`Op::Extract`].
    Call(u32),
    /// This component of its argument: a sample, a framebuffer fetch or a call in the same block.
    Extract(u8),
    /// Reads an array in a read-only space. The argument is the index.
    LoadUniform(Element),
    /// Reads a private array, which starts as zero. The argument is the index.
    Load(Element),
    /// Writes a private array. The arguments are the index and the value. No result.
    Store(Element),
    /// Discards the fragment if its argument is not zero. No result.
    Kill,
}

impl Op {
    /// `opcode` with a result of this width. Only `MOV` and arithmetic on floats have 16 bits; any
    /// other result is rounded by a `MOV` of its own.
    pub(crate) fn at(opcode: Opcode, width: Width) -> Option<Self> {
        use Opcode::*;
        let info = opcode.info();
        let computes_float = info.result == Some(ValueType::Float)
            && matches!(info.shape, Shape::PerComponent | Shape::Scalar | Shape::Dot(_))
            && !matches!(opcode, Slt | Sle | Sgt | Sge | Seq | Sne);
        match width {
            Width::Full => Some(Self::Alu(opcode)),
            Width::Half => (computes_float || opcode == Mov).then_some(Self::Half(opcode)),
        }
    }

    /// As `==`, but without a jump on the variant for the arithmetic that most values are.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Alu(ours), Self::Alu(theirs)) => ours == theirs,
            _ => discriminant(self) == discriminant(other) && self == other,
        }
    }

    /// Its arithmetic opcode, whatever the width.
    pub const fn opcode(self) -> Option<Opcode> {
        match self {
            Self::Alu(opcode) | Self::Half(opcode) => Some(opcode),
            _ => None,
        }
    }

    /// The width that it rounds its result to.
    pub const fn width(self) -> Width {
        if matches!(self, Self::Half(_)) { Width::Half } else { Width::Full }
    }

    /// Whether it is a whole vec4 instruction by itself, with one result for all components.
    pub(crate) fn is_reduction(self) -> bool {
        use Shape::{Dot, Pack, Scalar, Unpack};
        self.opcode()
            .is_some_and(|opcode| matches!(opcode.info().shape, Scalar | Dot(_) | Pack | Unpack))
    }

    /// Whether it takes no arguments and stands in no block.
    pub const fn is_leaf(self) -> bool {
        matches!(self, Self::Const(_) | Self::Input(..) | Self::Uniform(..) | Self::SystemValue(_))
    }

    /// The array element that it reads or writes.
    pub const fn element(self) -> Option<Element> {
        match self {
            Self::Load(element) | Self::LoadUniform(element) | Self::Store(element) => {
                Some(element)
            }
            _ => None,
        }
    }

    /// The same load or store with another offset. Any other operation stays as it is.
    #[must_use]
    pub const fn with_offset(mut self, offset: i32) -> Self {
        if let Self::Load(element) | Self::LoadUniform(element) | Self::Store(element) = &mut self {
            element.offset = offset;
        }
        self
    }

    /// Whether it must run even if nothing uses its result.
    pub const fn has_effect(self) -> bool {
        matches!(self, Self::Store(_) | Self::Kill)
    }

    /// Whether it has several results, which [`Op::Extract`] reads.
    pub(crate) const fn is_tuple(self) -> bool {
        matches!(self, Self::Sample(..) | Self::FramebufferFetch(_) | Self::Call(_))
    }

    /// Whether it is arithmetic on its arguments alone, and so may run anywhere that they are known.
    pub const fn is_arithmetic(self) -> bool {
        match self {
            Self::Alu(opcode) => !matches!(opcode.info().shape, Shape::Derivative),
            Self::Half(_) | Self::Neg | Self::Abs | Self::Saturate => true,
            _ => false,
        }
    }

    /// Whether it may run where it did not before: it has no effect and reads only what never changes.
    pub(crate) const fn may_move(self) -> bool {
        self.is_arithmetic() || matches!(self, Self::LoadUniform(_))
    }

    /// Whether it is a source modifier in TGSI, rather than an instruction.
    pub(crate) const fn is_modifier(self) -> bool {
        matches!(self, Self::Neg | Self::Abs)
    }

    /// Whether its first two arguments may change places.
    pub(crate) const fn commutes(self) -> bool {
        use Opcode::*;
        let Some(opcode) = self.opcode() else { return false };
        matches!(opcode, Add | Mul | Mad | Fseq | Fsne | Useq | Usne | And | Or | Xor)
            || matches!(opcode, Uadd | Umul | Umad | Imin | Imax | Umin | Umax)
    }

    /// Roughly what it costs, in additions.
    pub(crate) const fn cost(self) -> usize {
        use Opcode::*;
        match self {
            Self::Neg | Self::Abs | Self::Extract(_) => 0,
            Self::Half(opcode) => Self::Alu(opcode).cost(),
            Self::Alu(Div | Rcp | Rsq | Sqrt) => 4,
            Self::Alu(Ex2 | Lg2 | Sin | Cos | Pk2h | Up2h) => 8,
            Self::Alu(Pow | Idiv | Udiv | Mod | Umod) | Self::Sample(..) => 16,
            Self::Alu(opcode) => match opcode.info().shape {
                Shape::Dot(count) => count as usize,
                _ => 1,
            },
            _ => 1,
        }
    }

    /// Its result for these arguments, if it is arithmetic.
    pub(crate) fn evaluate(self, args: &[u32]) -> Option<u32> {
        match self {
            Self::Neg => Some(eval::modify(args[0], false, true)),
            Self::Abs => Some(eval::modify(args[0], true, false)),
            Self::Saturate => Some(math::saturate(f32::from_bits(args[0])).to_bits()),
            Self::Alu(opcode) if matches!(opcode.info().shape, Shape::Dot(_)) => {
                let (a, b) = args.split_at(args.len() / 2);
                Some(eval::vector(opcode, &[padded(a), padded(b), [0; 4]])?[0])
            }
            Self::Alu(opcode) => eval::scalar(opcode, padded(args)),
            Self::Half(opcode) => Some(Width::Half.round(Self::Alu(opcode).evaluate(args)?)),
            _ => None,
        }
    }
}

fn padded<const N: usize>(bits: &[u32]) -> [u32; N] {
    std::array::from_fn(|position| bits.get(position).copied().unwrap_or(0))
}

impl From<Opcode> for Op {
    fn from(opcode: Opcode) -> Self {
        Self::Alu(opcode)
    }
}
