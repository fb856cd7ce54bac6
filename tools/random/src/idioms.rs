//! The pieces of TGSI text that shaders are made of, with `; ` between instructions.
//!
//! | Mark | Stands for |
//! |---|---|
//! | `$f` `$i` `$b` | A float, an integer and a boolean source, new at each mention |
//! | `$F` `$I` `$B` | A destination for each |
//! | `$p` `$q` | Float sources that stay the same |
//! | `$l` | An input, a constant or a literal |
//! | `$A` `$O` | A member of the array, and an output, as destinations |
//! | `$t` | Scratch, as are `TEMP[15]` and `TEMP[16]` |

/// What the passes rewrite, and what the back ends match, pack and coalesce.
pub const IDIOMS: &[&str] = &[
    "DP3 $t.x, $p, $p; RSQ $t.x, $t; MUL $F, $p, $t.xxxx",
    "DP3 $t.x, $p, $q; MUL $t.x, $t, IMM[0].wwww; DP3 $t.y, $p, $p; DIV $t.x, $t, $t.yyyy; \
     MOV TEMP[15], $q; MAD $F, $t.xxxx, $p, -TEMP[15]",
    "MOV TEMP[15], $p; MOV TEMP[16], $q; MUL $t.xyz, TEMP[15].zxyw, TEMP[16].yzxw; \
     MAD $t.xyz, TEMP[15].yzxw, TEMP[16].zxyw, -$t; MOV $F, $t",
    "MOV $t, $f; MOV $t.w, IMM[0].yyyy; DP4 $F, $t, $f",
    "MOV $t, $f; MOV $t.z, IMM[0].yyyy; DP3 $F, $f, $t",
    "DP3 $t.x, $f, $p; ADD $F, $t.xxxx, $f",
    "DP2 $t.x, $f, $f; ADD $F, $f, $t.xxxx",
    "MOV TEMP[15], $p; MUL $t.x, TEMP[15], $q; MAD $t.x, TEMP[15].yyyy, $f, $t; \
     MAD $F, TEMP[15].zzzz, $f, $t.xxxx",
    "MOV $t, $f; ADD $t.x, $t, $t.yyyy; ADD $t.x, $t, $t.zzzz; ADD $F, $t.xxxx, $t.wwww",
    "FLR $t, $p; ADD $F, $p, -$t",
    "LG2 $t.x, $f; MUL $t.x, $t, $f; EX2 $F, $t",
    "SIN $t.x, $p; COS $t.y, $p; MUL $F, $t.xyyx, $f",
    "MAX $t, $f, IMM[0].xxxx; MIN $F, $t, IMM[0].yyyy",
    "FLR $t, $f; F2I $I, $t",
    "UMUL $t, $i, $i; UADD $I, $t, $i",
    "INEG $t, $i; UADD $I, $i, $t",
    "FSLT $B, $f, $f",
    "FSGE $B, $f, $f",
    "FSEQ $B, $f, $f",
    "FSNE $B, $f, $f",
    "ISLT $B, $i, $i",
    "ISGE $B, $i, $i",
    "USEQ $B, $i, $i",
    "USNE $B, $b, $b",
    "NOT $B, $b",
    "AND $B, $b, $b",
    "OR $B, $b, $b",
    "XOR $B, $b, $b",
    "FSEQ $t, $f, $f; AND $t.x, $t, $t.yyyy; AND $t.x, $t, $t.zzzz; AND $B, $t.xxxx, $t.wwww",
    "FSLT $t, $f, $f; OR $t.x, $t, $t.yyyy; OR $B, $t.xxxx, $t.zzzz",
    "UCMP $F, $b, $f, $f",
    "UCMP $F, $i, $f, $f",
    "UCMP $I, $b, $i, $i",
    "UCMP $F, $b, IMM[0].yyyy, IMM[0].xxxx",
    "ADD $t, $f, $f; UCMP $F, $b, $t, $f",
    "FSLT TEMP[15], $f, $f; MUL $t, TEMP[3], $f; UCMP TEMP[3], TEMP[15], $t, TEMP[3]",
    "AND $F, $b, IMM[0].yyyy",
    "UADD $t, $i, IMM[1].yyyy; UARL ADDR[0], $t",
    "MOV $t, TEMP[3]; MOV TEMP[3], TEMP[4]; MOV TEMP[4], $t.yzwx",
    "MUL TEMP[15], $p, $f; MUL $t, $p, $f; UCMP $F, $b, $t, TEMP[15]",
    "MUL $t, $f, $f; ADD $F, $t, $f",
    "TXD $F, $f, $f, $f, SAMP[0], 2D",
    "UP2H $t, $i; PK2H $I, $t",
    "FSNE $B, $p, $p",
    "MOV $I, $f",
    "MOV $F, $i",
    "DIV $t, $f, $f; USHR $I, $t, IMM[1].wwww",
    "SQRT $t, $f; UCMP $I, $b, -$t, $i",
    "MOV $A, $f",
    "MOV $F, $f",
    "ADD $F, $f, $f",
    "MUL $F, $f, $f",
    "MAD $F, $f, $f, $f",
];

pub const BRANCHES: &[&str] = &[
    "UIF $b",
    "UIF $i",
    "IF $f",
    "FSLT $t, $f, $f; UIF $t",
    "FSGE $t, $f, $f; NOT $t, $t; UIF $t",
    "UADD $t, $i, $i; ISLT $t, $t, IMM[1].xxxx; UIF $t",
    "FSLT $t, $f, $f; OR $t.x, $t, $t.yyyy; OR $t.x, $t, $t.wwww; UIF $t",
    "FSNE $t, $f, $f; AND $t.x, $t, $t.yyyy; AND $t.x, $t, $t.wwww; UIF $t",
];

/// The heads of loops that go round at most three times. `N` is a register of the loop's own.
pub const LOOPS: &[&str] = &[
    "MOV N.x, IMM[1].xxxx; IMIN N.y, $i, IMM[1].wwww; BGNLOOP; \
     ISGE $t, N.xxxx, N.yyyy; UIF $t; BRK; ENDIF; UADD N.x, N, IMM[1].yyyy",
    "MOV N.x, IMM[1].yyyy; BGNLOOP; \
     ISGE $t, N.xxxx, IMM[1].wwww; UIF $t; BRK; ENDIF; UADD N.x, N, IMM[1].yyyy",
    "IMIN N, $i, IMM[1].wwww; BGNLOOP; \
     ISGE $t, IMM[1].xxxx, N; UIF $t; BRK; ENDIF; UADD N.x, N, IMM[1].zzzz",
];

/// Samples that share coordinates, one of which depends on the sum so far.
pub const TAPS: &[&str] = &[
    "ADD $t.xy, IN[0], CONST[1].xxxx",
    "ADD $t.xy, IN[0], CONST[1].xyxx",
    "ADD $t.xy, IN[0], CONST[1].zxxx",
    "ADD $t.xy, IN[0].xzzz, CONST[1].wwww",
    "ADD $t.xy, TEMP[3], CONST[1].xyxx",
];

/// The links of a long chain on the register `N`.
pub const LINKS: &[&str] = &["ADD N, N, $l", "MUL N, N, -$l", "MAD N, N, $l, |N|", "FRC N, N"];

/// What is exact on small whole numbers.
pub const EXACT: &[&str] = &[
    "ADD $F, $f, $f",
    "ADD $t, $f, $l; ADD $F, $t, $l",
    "MUL $t, $f, $l; ADD $F, $t, $f",
    "MAD $F, $f, $l, $f",
    "MIN $F, $f, $f",
    "MAX $F, $f, $f",
    "DP2 $F, $l, $f",
];
