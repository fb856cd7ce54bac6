//! Scalars, and the vectors that instructions read them in.

use smallvec::SmallVec;
use tilepipe_ir::SystemValue;

use super::Type;

/// One component of a temporary. After allocation, number `n` is component `n % 4` of `R(n / 4)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

impl Var {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A vec4 that the allocator does not hand out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    Input(u32),
    Uniform(u32),
    System(SystemValue),
    /// The colour that this output's target holds.
    Target(u32),
    Output(u32),
    /// A member of an array of uniforms.
    Table(Address),
    /// A member of the uniform buffer whose slot is the `array`.
    Buffer(Address),
    /// A member of a `TEMP` array.
    Memory(Address),
    /// A member of the array of spills.
    Spill(u32),
    /// Takes results that only set condition codes.
    Discard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub array: u16,
    pub offset: u32,
    pub index: Option<Var>,
}

/// Where 32 bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Var(Var),
    Literal(u32),
    Fixed(Bank, u8),
}

impl Place {
    pub const fn var(self) -> Option<Var> {
        match self {
            Self::Var(var) => Some(var),
            _ => None,
        }
    }

    /// The variable that its address depends on.
    pub const fn index(self) -> Option<Var> {
        match self {
            Self::Fixed(
                Bank::Table(address) | Bank::Buffer(address) | Bank::Memory(address),
                _,
            ) => address.index,
            _ => None,
        }
    }

    pub const fn index_mut(&mut self) -> Option<&mut Var> {
        match self {
            Self::Fixed(
                Bank::Table(address) | Bank::Buffer(address) | Bank::Memory(address),
                _,
            ) => address.index.as_mut(),
            _ => None,
        }
    }

    /// Its component, once registers are allocated.
    pub const fn component(self) -> usize {
        match self {
            Self::Var(var) => var.index() % 4,
            Self::Literal(_) => 0,
            Self::Fixed(_, component) => component as usize,
        }
    }

    /// Whether both are in one vec4. `together` answers for two variables.
    pub fn is_beside(self, other: Self, together: impl FnOnce(Var, Var) -> bool) -> bool {
        match (self, other) {
            (Self::Var(left), Self::Var(right)) => left == right || together(left, right),
            (Self::Literal(_), Self::Literal(_)) => true,
            (Self::Fixed(left, _), Self::Fixed(right, _)) => left == right,
            _ => false,
        }
    }
}

/// Whether two variables share a register, once registers are allocated.
pub fn same_register(left: Var, right: Var) -> bool {
    left.0 / 4 == right.0 / 4
}

/// A scalar as an instruction reads it. The modifiers act in the instruction's source type, and a
/// literal has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub place: Place,
    pub absolute: bool,
    pub negate: bool,
}

/// The lanes of one source.
pub type Operand = SmallVec<[Term; 4]>;

impl Term {
    pub const fn literal(bits: u32) -> Self {
        Self { place: Place::Literal(bits), absolute: false, negate: false }
    }

    pub const fn float(number: f32) -> Self {
        Self::literal(number.to_bits())
    }

    pub const fn is_literal(self) -> bool {
        matches!(self.place, Place::Literal(_))
    }

    pub const fn is_in_memory(self) -> bool {
        matches!(self.place, Place::Fixed(Bank::Memory(_), _))
    }

    pub const fn is_plain(self) -> bool {
        !self.absolute && !self.negate
    }

    pub const fn modifiers(self) -> (bool, bool) {
        (self.absolute, self.negate)
    }

    pub const fn negated(self, data_type: Type) -> Self {
        match (self.place, data_type) {
            (Place::Literal(bits), Type::Float) => Self::literal(bits ^ 1 << 31),
            (Place::Literal(bits), _) => Self::literal(bits.wrapping_neg()),
            _ => Self { negate: !self.negate, ..self },
        }
    }

    pub const fn magnitude(self, data_type: Type) -> Self {
        match (self.place, data_type) {
            (Place::Literal(bits), Type::Float) => Self::literal(bits & !(1 << 31)),
            (Place::Literal(bits), _) => Self::literal(bits.cast_signed().unsigned_abs()),
            _ => Self { absolute: true, negate: false, ..self },
        }
    }

    /// Whether `SWZ` can make it without a source: it is ±0 or ±1.
    pub const fn is_selector(self) -> bool {
        matches!(self.place, Place::Literal(bits) if matches!(bits << 1, 0 | 0x7f00_0000))
    }
}

impl From<Place> for Term {
    fn from(place: Place) -> Self {
        Self { place, absolute: false, negate: false }
    }
}

impl From<Var> for Term {
    fn from(var: Var) -> Self {
        Place::Var(var).into()
    }
}

/// Whether one swizzled and modified vec4 gives all these terms.
pub fn is_one_source(terms: &[Term], mut together: impl FnMut(Var, Var) -> bool) -> bool {
    terms[1..].iter().all(|term| {
        term.modifiers() == terms[0].modifiers()
            && terms[0].place.is_beside(term.place, &mut together)
    })
}

/// Whether one `SWZ` gives all these terms: it negates lane by lane, and has 0 and 1 built in.
pub fn is_extended_swizzle(terms: &[Term], mut together: impl FnMut(Var, Var) -> bool) -> bool {
    let mut read = terms.iter().filter(|term| !term.is_selector());
    read.next().is_some_and(|first| {
        !first.absolute
            && !first.is_literal()
            && read.all(|term| !term.absolute && first.place.is_beside(term.place, &mut together))
    })
}
