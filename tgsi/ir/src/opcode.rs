//! The one table of opcodes. `docs/numerics.md` gives their exact results.

/// How an operand's 32 bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// IEEE binary32.
    Float,
    /// An integer, or a boolean: zero for false and all ones for true.
    Int,
    /// Copied as it is; modifiers and saturation read it as a float.
    Any,
}

/// Which source components make which result components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Each result component comes from the same component of each source.
    PerComponent,
    /// One result from each source's `x`, written to every enabled component.
    Scalar,
    /// One result from each source's first so many components, written to every enabled one.
    Dot(u8),
    /// One result from the source's `x` and `y`, written to every enabled component.
    Pack,
    /// Two results from the source's `x`: one for `x` and `z`, and one for `y` and `w`.
    Unpack,
    /// Per component, but reads the neighbours in the 2×2 quad.
    Derivative,
    /// Samples a texture; the last source is the sampler, whose type a texel has.
    Texture,
    /// Reads the colour target that the source, an `OUT` register, is bound to.
    FramebufferFetch,
    /// Discards the fragment, which goes on as a helper for derivatives. No destination.
    Discard,
    /// Control flow; a condition is its source's `x`. No destination.
    Flow,
}

/// One row of the opcode table.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OpcodeInfo {
    /// The name in TGSI text.
    pub name: &'static str,
    /// Which components it reads.
    pub shape: Shape,
    /// The type of each source.
    pub sources: &'static [ValueType],
    /// The type of the result, if it has a destination.
    pub result: Option<ValueType>,
}

macro_rules! opcodes {
    ($($variant:ident $name:literal $shape:expr, ($($source:ident)*) $(-> $result:ident)?, $meaning:literal;)*) => {
        /// An operation, named as in Mesa. `a`, `b` and `c` stand for the sources.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum Opcode {
            $(#[doc = $meaning] $variant,)*
        }

        impl Opcode {
            /// Every opcode, indexed by its number in a token stream.
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            /// This opcode's row of the table.
            pub const fn info(self) -> &'static OpcodeInfo {
                use Shape::*;
                const TABLE: &[OpcodeInfo] = &[$(OpcodeInfo {
                    name: $name,
                    shape: $shape,
                    sources: &[$(ValueType::$source),*],
                    result: opcodes!(@result $($result)?),
                },)*];
                &TABLE[self as usize]
            }
        }
    };
    (@result) => { None };
    (@result $result:ident) => { Some(ValueType::$result) };
}

// Captures store these numbers, so new opcodes go at the end.
opcodes! {
    Mov "MOV" PerComponent, (Any) -> Any, "`a`";
    Add "ADD" PerComponent, (Float Float) -> Float, "`a + b`";
    Mul "MUL" PerComponent, (Float Float) -> Float, "`a * b`";
    Mad "MAD" PerComponent, (Float Float Float) -> Float, "`a * b + c`, rounded once";
    Div "DIV" PerComponent, (Float Float) -> Float, "`a / b`";
    Lrp "LRP" PerComponent, (Float Float Float) -> Float, "`a * b + (1 - a) * c`";
    Min "MIN" PerComponent, (Float Float) -> Float, "The lesser of `a` and `b`";
    Max "MAX" PerComponent, (Float Float) -> Float, "The greater of `a` and `b`";
    Frc "FRC" PerComponent, (Float) -> Float, "`a - floor(a)`";
    Flr "FLR" PerComponent, (Float) -> Float, "Rounds down";
    Ceil "CEIL" PerComponent, (Float) -> Float, "Rounds up";
    Trunc "TRUNC" PerComponent, (Float) -> Float, "Rounds towards zero";
    Round "ROUND" PerComponent, (Float) -> Float, "Rounds to nearest, ties to even";
    Ssg "SSG" PerComponent, (Float) -> Float, "The sign of `a`: -1, 0 or 1";
    Cmp "CMP" PerComponent, (Float Any Any) -> Any, "`a < 0 ? b : c`";
    Slt "SLT" PerComponent, (Float Float) -> Float, "`a < b` as 1.0 or 0.0, ordered";
    Sle "SLE" PerComponent, (Float Float) -> Float, "`a <= b` as 1.0 or 0.0, ordered";
    Sgt "SGT" PerComponent, (Float Float) -> Float, "`a > b` as 1.0 or 0.0, ordered";
    Sge "SGE" PerComponent, (Float Float) -> Float, "`a >= b` as 1.0 or 0.0, ordered";
    Seq "SEQ" PerComponent, (Float Float) -> Float, "`a == b` as 1.0 or 0.0, ordered";
    Sne "SNE" PerComponent, (Float Float) -> Float, "`a != b` as 1.0 or 0.0, unordered";
    Dp2 "DP2" Dot(2), (Float Float) -> Float, "The dot product of two components";
    Dp3 "DP3" Dot(3), (Float Float) -> Float, "The dot product of three components";
    Dp4 "DP4" Dot(4), (Float Float) -> Float, "The dot product of four components";
    Rcp "RCP" Scalar, (Float) -> Float, "`1 / a`";
    Rsq "RSQ" Scalar, (Float) -> Float, "`1 / sqrt(a)`";
    Sqrt "SQRT" Scalar, (Float) -> Float, "`sqrt(a)`";
    Ex2 "EX2" Scalar, (Float) -> Float, "Two to the power `a`";
    Lg2 "LG2" Scalar, (Float) -> Float, "The base-two logarithm";
    Pow "POW" Scalar, (Float Float) -> Float, "`a` to the power `b`";
    Sin "SIN" Scalar, (Float) -> Float, "The sine of radians";
    Cos "COS" Scalar, (Float) -> Float, "The cosine of radians";
    Fslt "FSLT" PerComponent, (Float Float) -> Int, "`a < b` as a boolean, ordered";
    Fsge "FSGE" PerComponent, (Float Float) -> Int, "`a >= b` as a boolean, ordered";
    Fseq "FSEQ" PerComponent, (Float Float) -> Int, "`a == b` as a boolean, ordered";
    Fsne "FSNE" PerComponent, (Float Float) -> Int, "`a != b` as a boolean, unordered";
    F2i "F2I" PerComponent, (Float) -> Int, "Truncates to a signed integer";
    F2u "F2U" PerComponent, (Float) -> Int, "Truncates to an unsigned integer";
    I2f "I2F" PerComponent, (Int) -> Float, "Converts a signed integer";
    U2f "U2F" PerComponent, (Int) -> Float, "Converts an unsigned integer";
    Arl "ARL" PerComponent, (Float) -> Int, "Rounds down into an `ADDR` register";
    Uarl "UARL" PerComponent, (Int) -> Int, "Copies into an `ADDR` register";
    Uadd "UADD" PerComponent, (Int Int) -> Int, "`a + b`, wrapping";
    Umul "UMUL" PerComponent, (Int Int) -> Int, "`a * b`, wrapping";
    Umad "UMAD" PerComponent, (Int Int Int) -> Int, "`a * b + c`, wrapping";
    Idiv "IDIV" PerComponent, (Int Int) -> Int, "Signed `a / b`";
    Udiv "UDIV" PerComponent, (Int Int) -> Int, "Unsigned `a / b`";
    Mod "MOD" PerComponent, (Int Int) -> Int, "Signed `a % b`";
    Umod "UMOD" PerComponent, (Int Int) -> Int, "Unsigned `a % b`";
    Ineg "INEG" PerComponent, (Int) -> Int, "`-a`, wrapping";
    Iabs "IABS" PerComponent, (Int) -> Int, "`|a|`, wrapping";
    Issg "ISSG" PerComponent, (Int) -> Int, "The sign of `a`: -1, 0 or 1";
    Imin "IMIN" PerComponent, (Int Int) -> Int, "The signed minimum";
    Imax "IMAX" PerComponent, (Int Int) -> Int, "The signed maximum";
    Umin "UMIN" PerComponent, (Int Int) -> Int, "The unsigned minimum";
    Umax "UMAX" PerComponent, (Int Int) -> Int, "The unsigned maximum";
    Not "NOT" PerComponent, (Int) -> Int, "`!a`";
    And "AND" PerComponent, (Int Int) -> Int, "`a & b`";
    Or "OR" PerComponent, (Int Int) -> Int, "`a | b`";
    Xor "XOR" PerComponent, (Int Int) -> Int, "`a ^ b`";
    Shl "SHL" PerComponent, (Int Int) -> Int, "`a << (b & 31)`";
    Ishr "ISHR" PerComponent, (Int Int) -> Int, "Signed `a >> (b & 31)`";
    Ushr "USHR" PerComponent, (Int Int) -> Int, "Unsigned `a >> (b & 31)`";
    Islt "ISLT" PerComponent, (Int Int) -> Int, "Signed `a < b`";
    Isge "ISGE" PerComponent, (Int Int) -> Int, "Signed `a >= b`";
    Uslt "USLT" PerComponent, (Int Int) -> Int, "Unsigned `a < b`";
    Usge "USGE" PerComponent, (Int Int) -> Int, "Unsigned `a >= b`";
    Useq "USEQ" PerComponent, (Int Int) -> Int, "`a == b`";
    Usne "USNE" PerComponent, (Int Int) -> Int, "`a != b`";
    Ucmp "UCMP" PerComponent, (Int Any Any) -> Any, "`a != 0 ? b : c`";
    Ddx "DDX" Derivative, (Float) -> Float, "The change of `a` along window x";
    Ddy "DDY" Derivative, (Float) -> Float, "The change of `a` along window y";
    Tex "TEX" Texture, (Float Any) -> Float, "Samples at `a`; a vertex shader's level of detail is 0";
    Txp "TXP" Texture, (Float Any) -> Float, "`TEX` at `a.xyz * RCP(a.w)`";
    Txb "TXB" Texture, (Float Any) -> Float, "`TEX` with `a.w` added to the level of detail";
    Txl "TXL" Texture, (Float Any) -> Float, "Samples at `a` with level of detail `a.w`";
    Txd "TXD" Texture, (Float Float Float Any) -> Float, "Samples at `a` with gradients `b` and `c`";
    Fbfetch "FBFETCH" FramebufferFetch, (Any) -> Float, "The colour that the target holds";
    Kill "KILL" Discard, (), "Discards the fragment";
    KillIf "KILL_IF" Discard, (Float), "Discards the fragment if any component of `a` is below 0";
    If "IF" Flow, (Float), "Opens a branch taken when `a != 0.0`";
    Uif "UIF" Flow, (Int), "Opens a branch taken when `a != 0`";
    Else "ELSE" Flow, (), "Opens the other arm";
    EndIf "ENDIF" Flow, (), "Closes a branch";
    BgnLoop "BGNLOOP" Flow, (), "Opens an endless loop";
    EndLoop "ENDLOOP" Flow, (), "Closes a loop";
    Brk "BRK" Flow, (), "Leaves the innermost loop";
    Cont "CONT" Flow, (), "Starts the innermost loop's next iteration";
    Cal "CAL" Flow, (), "Calls a subroutine, which shares every register; no recursion";
    Ret "RET" Flow, (), "Leaves the subroutine, or ends the shader";
    BgnSub "BGNSUB" Flow, (), "Opens a subroutine; subroutines follow `END`";
    EndSub "ENDSUB" Flow, (), "Closes a subroutine";
    Nop "NOP" Flow, (), "Does nothing";
    End "END" Flow, (), "Closes the main program";
    Txf "TXF" Texture, (Int Any) -> Float, "The texel at `a` of level `a.w`, unfiltered";
    Txq "TXQ" Texture, (Int Any) -> Int, "The width, height, and depth or layers of level `a.x`";
    Txb2 "TXB2" Texture, (Float Float Any) -> Float, "`TXB` with the bias in `b.x`, where `a.w` is taken";
    Pk2h "PK2H" Pack, (Float) -> Int, "`a.x` and, above it, `a.y` as binary16";
    Up2h "UP2H" Unpack, (Int) -> Float, "The low and the high half of `a.x`, read as binary16";
}
