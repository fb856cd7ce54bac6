//! Shaders that between them use every input and output of the fixed-function stages.

pub const PASS_ON: &str = "VERT
    DCL IN[0..2]
    DCL OUT[0], POSITION
    DCL OUT[1], GENERIC[0]
    DCL OUT[2], GENERIC[1]
    DCL OUT[3], PSIZE
    DCL CONST[0]
    IMM[0] FLT32 {20.0, 0.0, 0.0, 0.0}
    MOV OUT[0], IN[0]
    ADD OUT[1], IN[1], CONST[0]
    MOV OUT[2], IN[2]
    MUL OUT[3].x, IN[2].xxxx, IMM[0].xxxx
    END";

/// Takes its colour from a texture.
pub const SAMPLING_VERTEX: &str = "VERT
    DCL IN[0..2]
    DCL OUT[0], POSITION
    DCL OUT[1], GENERIC[0]
    DCL SAMP[0]
    MOV OUT[0], IN[0]
    TEX OUT[1], IN[1], SAMP[0], 2D
    END";

/// Shows each vertex's index.
pub const NUMBERING_VERTEX: &str = "VERT
    DCL IN[0]
    DCL SV[0], VERTEXID
    DCL OUT[0], POSITION
    DCL OUT[1], GENERIC[0]
    IMM[0] FLT32 {0.01, 0.001, 0.1, 0.005}
    DCL TEMP[0]
    MOV OUT[0], IN[0]
    I2F TEMP[0], SV[0].xxxx
    MUL OUT[1], TEMP[0], IMM[0]
    END";

/// Gives `stream_out` two attributes as they are, both ids, a gap, and a sum with a constant.
pub const STREAMING_VERTEX: &str = "VERT
    DCL IN[0..1]
    DCL SV[0], VERTEXID
    DCL SV[1], INSTANCEID
    DCL OUT[0], GENERIC[0], RAW
    DCL OUT[1], GENERIC[1], RAW
    DCL OUT[2], GENERIC[3], RAW
    DCL OUT[3], POSITION
    DCL CONST[0]
    MOV OUT[0], IN[0]
    MOV OUT[1].x, SV[0].xxxx
    MOV OUT[1].y, SV[1].xxxx
    MOV OUT[1].zw, IN[1]
    UADD OUT[2], IN[1], CONST[0]
    MOV OUT[3], CONST[0]
    END";

pub const STREAMED: &str = "FRAG
    DCL IN[0], GENERIC[0], CONSTANT
    DCL IN[1], GENERIC[1], CONSTANT
    DCL IN[2], GENERIC[2], CONSTANT
    DCL IN[3], GENERIC[3], CONSTANT
    END";

/// Fragment shaders for targets of integers, which they make large, small and negative.
pub const INTEGER: &[&str] = &[
    "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR, RAW
    DCL TEMP[0]
    IMM[0] FLT32 {300.0, -300.0, 90000.0, 5.0}
    MUL TEMP[0], IN[0], IMM[0]
    F2I OUT[0], TEMP[0]
    END",
    "FRAG
    DCL IN[0], GENERIC[1], CONSTANT
    DCL OUT[0], COLOR, RAW
    DCL TEMP[0]
    FBFETCH TEMP[0], OUT[0]
    XOR OUT[0].xy, TEMP[0].wzyx, IN[0]
    MOV OUT[0].zw, TEMP[0].xxxy
    END",
];

pub const CENTROID: &str = "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL IN[1], GENERIC[1], PERSPECTIVE, CENTROID
    DCL OUT[0], COLOR
    DCL TEMP[0]
    DDX TEMP[0], IN[1]
    MAD OUT[0], TEMP[0], IN[0], IN[1]
    END";

pub const COLOR: &str = "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR
    MOV OUT[0], IN[0]
    END";

pub const TEXTURED: &str = "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR
    DCL SAMP[0]
    TEX OUT[0], IN[0], SAMP[0], 2D
    END";

pub const ENDLESS: &str = "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR
    DCL TEMP[0]
    BGNLOOP
    SLT TEMP[0], IN[0], IN[0].yxwz
    MUL TEMP[0].x, TEMP[0].xxxx, TEMP[0].yyyy
    IF TEMP[0].xxxx
    BRK
    ENDIF
    ENDLOOP
    MOV OUT[0], IN[0]
    END";

/// Fragment shaders that sample nothing.
pub const FRAGMENT: &[&str] = &[
    COLOR,
    "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL IN[1], GENERIC[1], PERSPECTIVE
    DCL OUT[0], COLOR[0]
    DCL OUT[1], COLOR[1]
    DCL CONST[0..1]
    DCL TEMP[0]
    MUL TEMP[0], CONST[0], CONST[1]
    MAD OUT[0], IN[0], IN[1].xyzz, TEMP[0]
    ADD OUT[1], IN[0].wzyx, -IN[1].xxyy
    END",
    "FRAG
    DCL IN[0], GENERIC[0], LINEAR
    DCL IN[1], GENERIC[1], CONSTANT
    DCL OUT[0], COLOR
    MUL OUT[0], IN[0], IN[1]
    END",
    "FRAG
    DCL IN[0], POSITION, LINEAR
    DCL IN[1], FACE
    DCL IN[2], PCOORD
    DCL OUT[0], COLOR
    DCL TEMP[0]
    IMM[0] FLT32 {0.01, 0.02, 1.0, 0.5}
    MUL TEMP[0], IN[0], IMM[0]
    MAD TEMP[0], IN[2], IN[1].xxwx, TEMP[0]
    FRC OUT[0], TEMP[0]
    END",
    "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR
    DCL TEMP[0..1]
    DDX TEMP[0], IN[0]
    DDY TEMP[1], IN[0]
    ADD OUT[0], |TEMP[0]|, |TEMP[1]|
    END",
    "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR
    DCL TEMP[0]
    ADD TEMP[0], IN[0].xxxx, -IN[0].yyyy
    KILL_IF TEMP[0]
    MOV OUT[0], IN[0]
    END",
    "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR
    DCL OUT[1], POSITION
    MOV OUT[0], IN[0]
    MOV OUT[1].z, IN[0].xxxx
    END",
    "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR
    DCL TEMP[0..1]
    FBFETCH TEMP[0], OUT[0]
    DDX TEMP[1], TEMP[0]
    MAD OUT[0], TEMP[0].yzwx, IN[0], TEMP[1]
    END",
    CENTROID,
];
