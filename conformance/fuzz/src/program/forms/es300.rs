//! The forms that GLSL ES 3.00 adds.

use super::Forms;
use super::Use::*;
use crate::program::types::Type;

const FLOAT: Forms = &[
    (Anywhere, &["mix($T, $T, $b)", "clamp(#($u), 0.0, 2.0)", "tanh($T)", "asinh($T)"]),
    (Anywhere, &["#[]($T, $T)[int($B)] => ($2 ? $1 : $0)", "sinh(clamp($T, -1.0, 1.0))"]),
    (Wild, &["trunc($T)", "round($T)", "roundEven($T)", "cosh($T)", "acosh($T)", "atanh($T)"]),
    (Wild, &["#($u)", "intBitsToFloat($i)", "uintBitsToFloat($u)", "#[3]($T, $T, $T)[steps.y]"]),
    (Wild, &["intBitsToFloat(floatBitsToInt($T) & 0x7fff0000)", "#(split($F))"]),
    (Wild, &["$X", "$X", "$X", "$X", "$X", "$X", "$X", "$X", "$X", "$X", "$X", "$X"]),
];

const FLOAT_SCALAR: Forms = &[
    (Anywhere, &["determinant(mat2($4))", "unpackUnorm2x16($U).y", "unpackSnorm2x16($U).x"]),
    (Wild, &["determinant(mat3($3, $3, $3))", "unpackHalf2x16($U).y", "float(packHalf2x16($2))"]),
];

const FLOAT_2: Forms = &[
    (Anywhere, &["unpackUnorm2x16($U)", "unpackSnorm2x16($U)", "($3 * mat2x3($3, $3))"]),
    (Wild, &["unpackHalf2x16($U)", "unpackHalf2x16(packHalf2x16($T))"]),
];

const FLOAT_3: Forms = &[(Anywhere, &["(named.wide * $4)", "(outerProduct($3, $2) * $2)"])];

const FLOAT_4: Forms = &[
    (Anywhere, &["($3 * named.wide) => (transpose(named.wide) * $0)"]),
    (Anywhere, &["texelFetch(flat_map, ivec2($I, $I) & 1, 0)"]),
];

/// For both kinds of integer.
const BITS: Forms = &[
    (Anywhere, &["($T & $T) => ~(~$0 | ~$1)", "($T | $T) => ($1 | $0)", "(~$T)", "min($T, $T)"]),
    (Anywhere, &["($T ^ $T) => (($0 | $1) & ~($0 & $1))", "($T << 3) => ($0 * #(8))"]),
    (Anywhere, &["($T << ($U & 31u))", "($T >> ($i & 31))", "($T >> 1)", "max($T, $T)"]),
    (Anywhere, &["clamp($T, #(1), #(40))", "($T * $T + $T)", "($T & #(255))"]),
    (Wild, &["($T % $T)", "($T % #(4))", "($T << ($I + zero))", "($T >> ($u + uint(zero)))"]),
    (Wild, &["$X", "$X", "$X"]),
];

const INT: Forms = &[
    (Anywhere, &["#($u)", "abs($T)", "sign($T)", "#(table.length())"]),
    (Wild, &["floatBitsToInt($f)", "floatBitsToInt($f)", "$Z", "$Z"]),
    (WildVertex, &["#(gl_VertexID)", "#(gl_InstanceID)", "#(gl_VertexID - gl_InstanceID)"]),
];

const UINT: Forms = &[
    (Anywhere, &["($T + $T) => ($1 + $0)", "($T - $T) => (~$1 + $0 + 1u)", "($T * $U)", "(-$T)"]),
    (Anywhere, &["($T / 3u)", "($T % 7u)", "($T / 8u) => ($0 >> 3)", "#($b)", "#($i)"]),
    (Anywhere, &["($B ? $T : $T)", "($T * 2654435761u)"]),
    (Wild, &["($T / $T)", "#($f)", "#($f * 3e9)", "floatBitsToUint($f)", "floatBitsToUint($f)"]),
    (Wild, &["#(packHalf2x16($2))", "#(packUnorm2x16($2))", "#(packSnorm2x16($2))"]),
];

const BOOL_SCALAR: Forms = &[
    (Anywhere, &["($U < $U) => !($0 >= $1)", "($U == $U)", "bool($U)", "(($U & 1u) != 0u)"]),
    (Anywhere, &["(int[]($I, $I) == int[]($I, 1)) => ($0 == $2 && $1 == 1)"]),
    (Wild, &["isnan($F)", "isinf($F)"]),
];

const BOOL_VECTOR: Forms = &[
    (Anywhere, &["lessThan($u, $u) => greaterThan($1, $0)", "notEqual($u, $u)"]),
    (Wild, &["isnan($f)", "isinf($f)"]),
];

const MATRIX: Forms = &[
    (Anywhere, &["transpose($T)", "outerProduct($f, $f)", "#(named.wide)"]),
    (Wild, &["inverse($T)"]),
];

pub fn of(ty: Type) -> &'static [Forms] {
    match ty {
        Type::Float(1) => &[FLOAT, FLOAT_SCALAR],
        Type::Float(2) => &[FLOAT, FLOAT_2],
        Type::Float(3) => &[FLOAT, FLOAT_3],
        Type::Float(_) => &[FLOAT, FLOAT_4],
        Type::Int(_) => &[BITS, INT],
        Type::Uint(_) => &[BITS, UINT],
        Type::Bool(1) => &[BOOL_SCALAR],
        Type::Bool(_) => &[BOOL_VECTOR],
        Type::Matrix(_) => &[MATRIX],
        Type::Struct => &[],
    }
}
