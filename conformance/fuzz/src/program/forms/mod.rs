//! The forms that an expression can take, by its type.
//!
//! | Hole | Filled with |
//! |---|---|
//! | `$T` | The expression's own type |
//! | `$f` `$i` `$u` `$b` `$m` | Floats, signed or unsigned integers, booleans or a matrix of the same width |
//! | `$v` `$j` `$c` | Floats, integers or booleans of one other width, from 2 to 4 |
//! | `$F` `$I` `$U` `$B`, `$2` `$3` `$4` | Scalars, and vectors of floats |
//! | `$E` | A float that every driver holds exactly |
//! | `$X` `$Z` | A texture look-up or a texture's size, of the expression's own type |
//!
//! `#` is the name of the type. After `=>` comes another spelling with the same bits, in which `$0`,
//! `$1` and `$2` are the holes of the first.

mod es300;

use super::Language;
use super::types::Type;

/// Where a form may stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Anywhere,
    /// It jumps, or is not defined everywhere, so drivers may differ on it.
    Wild,
    /// That, and in a fragment shader only.
    WildFragment,
    /// The same in a vertex shader.
    WildVertex,
}

use Use::*;

type Forms = &'static [(Use, &'static [&'static str])];

const FLOAT: Forms = &[
    (Anywhere, &["($T + $T) => ($1 + $0)", "($T - $T) => ($0 + -($1))", "($T * $T) => ($1 * $0)"]),
    (Anywhere, &["($T * $T + $T)", "($T * $F)", "($F - $T)", "($T * $T + $T * $T + $T)", "(-$T)"]),
    (Anywhere, &["($T * $T * $T)", "(($T + $T) * $T)", "((1.0 - $T) * $T)", "($T / 3.0)"]),
    (Anywhere, &["abs($T)", "min($T, $T)", "max($T, $F)", "max($T, 0.0)", "clamp($T, 0.0, 1.0)"]),
    (Anywhere, &["mix($T, $T, $F)", "mix($T, $T, $T)", "smoothstep(-1.0, 1.5, $T)", "sin($T)"]),
    // In a constant expression, which a rewrite may undo, `sqrt` rounds less and a derivative is
    // always zero. So their operands have the uniform `yes` in them.
    (Anywhere, &["cos($T)", "atan($T)", "($T / (1.0 + abs($T)))", "sqrt(float(yes) + abs($T))"]),
    (Anywhere, &["log(1.0 + abs($T))", "exp2(min($T, 1.0))", "pow(0.5 + abs($T), #(2.0))"]),
    (Anywhere, &["normalize(abs($T) + 0.5)", "reflect($T, $T)", "#($b)", "#($F)"]),
    (Anywhere, &["clamp(#($i), -2.0, 2.0)", "($B ? $T : $T) => (!$0 ? $2 : $1)"]),
    (Wild, &["($T / $T)", "($T / $F)", "floor($T)", "ceil($T)", "fract($T)", "sign($T)", "#($i)"]),
    (Wild, &["mod($T, $F)", "step($T, $T)", "clamp($T, $T, $T) => min(max($0, $1), $2)"]),
    (
        Wild,
        &[
            "sqrt($T * float(yes))",
            "inversesqrt($T)",
            "pow($T, $T)",
            "exp($T)",
            "log2($T)",
            "tan($T)",
        ],
    ),
    (Wild, &["asin($T)", "acos($T)", "atan($T, $T)", "normalize($T)", "smoothstep($T, $T, $T)"]),
    (Wild, &["refract($T, $T, $F)", "faceforward($T, $T, $T)"]),
    (WildFragment, &["dFdx($T * float(yes))", "dFdy($T * float(yes))", "fwidth($T * float(yes))"]),
];

const FLOAT_SCALAR: Forms = &[
    (Anywhere, &["dot($v, $v) => dot($1, $0)", "length($v)", "distance($v, $v)"]),
    (Anywhere, &["max(dot(normalize(abs($3) + 0.5), normalize(vec3(1.0, -2.0, 0.5))), 0.0)"]),
];

const FLOAT_VECTOR: Forms = &[(Anywhere, &["($m * $T)", "($T * $m)"])];

const FLOAT_3: Forms = &[(Anywhere, &["cross($T, $T)", "vec3($2, $F)"])];

const FLOAT_4: Forms = &[(Anywhere, &["vec4($3, 1.0)", "vec4($2, $2)"])];

const TEXELS_100: Forms = &[
    (
        Wild,
        &["texture2D(flat_map, $2)", "texture2DProj(flat_map, $4)", "textureCube(cube_map, $3)"],
    ),
    (WildFragment, &["texture2D(flat_map, $2, $F)", "texture2DLodEXT(flat_map, $2, $F)"]),
    (WildFragment, &["texture2DGradEXT(flat_map, $2, $2, $2)", "texture3D(deep_map, $3)"]),
    (WildFragment, &["gl_LastFragData[0]"]),
];

const INT: Forms = &[
    (Anywhere, &["($T + $T) => ($1 + $0)", "($T - $T) => (-($1) + $0)", "($T * $I)", "(-$T)"]),
    (Anywhere, &["($T / 3)", "#($b)", "($B ? $T : $T)"]),
    (Wild, &["($T / $T)", "#($f)", "#($f * 3.0)", "($T * 1073741823)"]),
];

const BOOL_SCALAR: Forms = &[
    (Anywhere, &["($E < 1.0)", "($E >= $E) => ($1 <= $0)", "($I < $I) => !($0 >= $1)"]),
    (Anywhere, &["($I == $I)", "($j != $j) => any(notEqual($0, $1))", "(!$T)", "any($c)"]),
    (Anywhere, &["all($c) => !any(not($0))", "($T ^^ $T) => ($0 != $1)", "bool($I)"]),
    (Anywhere, &["($T && $T) => !(!$0 || !$1)", "($T || $T) => ($0 ? true : $1)"]),
    (Wild, &["($F < $F) => ($1 > $0)", "($F <= $F)", "($F > $F)", "($F >= $F) => ($1 <= $0)"]),
    (Wild, &["!($F < $F)", "($F == $F) => !($0 != $1)", "($v == $v) => all(equal($0, $1))"]),
    (Wild, &["($F > 0.0)", "($F < 0.5)", "bool($F)", "(Pair($3, $F, ivec2(1)) == pair)"]),
    (WildFragment, &["gl_FrontFacing"]),
];

const BOOL_VECTOR: Forms = &[
    (Anywhere, &["not($T)", "lessThan($i, $i) => greaterThan($1, $0)", "equal($b, $b)", "#($i)"]),
    (Wild, &["lessThan($f, $f)", "greaterThanEqual($f, $f)", "notEqual($f, $f)", "#($f)"]),
];

const MATRIX: Forms =
    &[(Anywhere, &["($T + $T)", "($T * $F)", "($T * $T)", "matrixCompMult($T, $T)", "#($F)"])];

const STRUCT: Forms = &[(Anywhere, &["Pair($3, $F, ivec2($I))", "($B ? $T : $T)"])];

/// The forms of `ty` whose use is `allowed`.
pub fn of(ty: Type, language: Language, allowed: impl Fn(Use) -> bool) -> Vec<&'static str> {
    let is_new = language == Language::Es300;
    let tables: &[Forms] = match ty {
        Type::Float(1) => &[FLOAT, FLOAT_SCALAR, FLOAT_SCALAR],
        Type::Float(2) => &[FLOAT, FLOAT_VECTOR],
        Type::Float(3) => &[FLOAT, FLOAT_VECTOR, FLOAT_3],
        Type::Float(_) if is_new => &[FLOAT, FLOAT_VECTOR, FLOAT_4],
        Type::Float(_) => &[FLOAT, FLOAT_VECTOR, FLOAT_4, TEXELS_100, FLOAT_4, TEXELS_100],
        Type::Int(_) => &[INT],
        Type::Uint(_) => &[],
        Type::Bool(1) => &[BOOL_SCALAR],
        Type::Bool(_) => &[BOOL_VECTOR],
        Type::Matrix(_) => &[MATRIX],
        Type::Struct => &[STRUCT],
    };
    let added = if is_new { es300::of(ty) } else { &[] };
    let rows = tables.iter().chain(added).copied().flatten().filter(|(place, _)| allowed(*place));
    rows.flat_map(|(_, forms)| forms.iter().copied()).collect()
}
