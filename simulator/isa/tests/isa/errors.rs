use tilepipe_isa::CoreProgram;

/// Each line is a fragment program's body, with the expected span in «», and the message.
const CASES: &str = "
MOV R, R «END»  => expected `;`, found `END`
MOV R, «;»  => expected an operand, found `;`
«MOVE» R, R;  => unknown instruction `MOVE`
«ADD R, R»;  => `ADD` takes 3 arguments, not 2
DP3.«S» R, R, R;  => `DP3` does not take `.S`
ADDC.«CC1» R, R, R;  => `.CC1` is a second modifier of its kind
«ADD.U.SAT» R, R, R;  => only a floating-point result can be clamped
MOV R, «Q»;  => `Q` is not declared
TEMP «R»;  => `R` is declared twice
MOV R.«yx», R;  => a write mask lists components in `xyzw` order
MOV R, R.«xy»;  => a swizzle names one or four components, of `xyzw` or of `rgba`
RCP R, «R»;  => this operand is a scalar: name one component, as in `.x`
MOV R, «result.color»;  => a result cannot be read
MOV «fragment.color», R;  => attributes and parameters cannot be written
MOV.S R, «1.5»;  => `1.5` is not an integer, as this operand must be
INT TEMP I; MOV R, «I»;  => `I` is signed but is used as float; `.NTC` allows that
TEMP a[2]; MOV R, a[«2»];  => index 2 is out of range: the last is 1
TEMP a[2]; MOV R, a[«R.x - 1»];  => the offset must lie in 0 to 1
TEMP «a[4000000000]»;  => more than 131072 `TEMP` array elements
PARAM p«[2]» = {1};  => the array has 1 bindings
MOV R, «vertex.position»;  => unknown binding `vertex.position` for this kind of program
MOV R, «primitive.id»;  => `primitive.id` is not supported: the pipeline has no such value
MOV «result.color[1]», R;  => `result.color[1]` needs `OPTION ARB_draw_buffers;`
MOV R, «fragment.target»;  => `fragment.target` needs `OPTION TP_framebuffer_fetch;`
TXF R, R, texture[0], «BUFFER»;  => `BUFFER` textures are not supported
«TEX.U.SAT» R, R, texture[0], 2D;  => only a floating-point result can be clamped
TXB R, R, texture[0], «SHADOWCUBE»;  => `TXB` needs `w`, where `SHADOWCUBE` has its reference
TXL R, R, texture[0], «SHADOWARRAY2D»;  => `TXL` needs `w`, where `SHADOWARRAY2D` has its reference
«TXB2» R, R, R.x, texture[0], SHADOWCUBE;  => `TXB2` needs `OPTION TP_shadow_bias;`
TEX R, R, texture[0], ARRAY2D, (0, 0, «1»);  => this target takes no offset along this axis
BUFFER b = program.buffer[«32»][0];  => index 32 is out of range: the last is 31
BUFFER «b[] = {program.buffer[1][0], program.buffer[2][1]}»;  => its bindings must be consecutive members of one array
BUFFER b = program.buffer[1][0]; MOV «b», R;  => attributes and parameters cannot be written
«EMIT»;  => `EMIT` needs a geometry program, which is not supported
«IF» NE;  => this `IF` is never closed
REP 2; «ENDIF»;  => `ENDIF` has no `IF` to close here
«BRK»;  => `BRK` outside a loop
REP; «ENDREP»;  => this loop has no count, no `BRK` and no `RET`
I2F.«SAT» R, R;  => `I2F` does not take `.SAT`
«I2F_SSAT» R, R;  => `I2F` does not take `.SSAT`
PK2H.«CC» R, R;  => `PK2H` does not take `.CC`
PK4B.«SAT» R, R;  => `PK4B` does not take `.SAT`
TXQ.«S» R, R, texture[0], 2D;  => `TXQ` does not take `.S`
«TEXH» R, R, texture[0], 2D;  => `TEX` does not take the suffix `H`
MUL.S24.«HI» R, R, R;  => `.HI` is a second modifier of its kind
SHORT TEMP S; PK2H «S», R;  => `S` is `SHORT`, and packed numbers need 32 bits
SHORT TEMP S; UP4B R, «S.x»;  => `S` is `SHORT`, and packed numbers need 32 bits
SWZ R, «-R», x, y, z, w;  => the operand of `SWZ` takes no swizzle, sign or bars
SWZ R, «fragment.color.wzyx», x, y, z, w;  => the operand of `SWZ` takes no swizzle, sign or bars
SWZ R, R, «x», g, 0, 1;  => the selectors are all of `xyzw` or all of `rgba`
TXF R, R, texture[0], «CUBE»;  => `TXF` takes no cube map and no shadow target
TEX R, R, texture[0], 2D, (1, 1, «1»);  => this target takes no offset along this axis
TEX R, R, texture[0], 2D; TEX R, R, texture[0], «1D»;  => `texture[0]` was used with another target
IF «(NE)»; ENDIF;  => this test takes no parentheses
REP; BRK «NE»; ENDREP;  => expected a test in parentheses, such as `(NE.x)`
REP 2; REP 2; REP 2; REP 2; «REP» 2;  => more than 4 nested `REP` blocks need `OPTION TP_deep_nesting;`
ATTRIB «v[] = {fragment.attrib[1], fragment.attrib[3]}»;  => its bindings must be consecutive members of one array
ATTRIB «v[] = {fragment.position}»;  => its bindings must be consecutive members of one array
PARAM p[] = {program.local[0], program.local[0]}; MOV R, p[«R.x»];  => `program.local[0]` is bound twice in arrays with relative addressing
PARAM p[] = {program.env[1..2]}; PARAM q[] = {program.env[2]}; ADD R, p[R.x], q[«R.x»];  => `program.env[2]` is bound twice in arrays with relative addressing
PARAM p = 1, «q = 2»;  => `PARAM` declares one variable
BUFFER a = program.buffer[0][0]; BUFFER4 b = «program.buffer[0][1]»;  => `BUFFER` and `BUFFER4` cannot share a binding point
FLAT «CENTROID» ATTRIB v = fragment.color;  => `CENTROID` does not fit this declaration
CENTROID ATTRIB v = «fragment.fogcoord»;  => this attribute takes no interpolation modifier
FLAT ATTRIB a = fragment.color; ATTRIB b = «fragment.color.secondary»;  => this attribute was declared with another interpolation
MOV «result.color[0]», R;  => `result.color[0]` needs `OPTION ARB_draw_buffers;`
CAL «nowhere»;  => there is no label `nowhere`";

#[test]
fn errors_point_at_their_cause() {
    for (marked, message) in CASES.trim().lines().map(|case| case.split_once("  => ").unwrap()) {
        let text = format!("!!NVfp4.0\nTEMP R;\n{}\nEND", marked.replace(['«', '»'], ""));
        let error = CoreProgram::assemble(&text).expect_err(marked);
        let (before, rest) = marked.split_once('«').unwrap();
        let expected = (message, rest.split_once('»').unwrap().0, 3, before.len() as u32 + 1);
        assert_eq!((&*error.message, &text[error.span], error.line, error.column), expected);
    }
}

#[test]
fn other_languages_and_options_are_refused_by_name() {
    for (text, name) in [
        ("!!NVgp4.0 END", "`!!NVgp4.0`"),
        ("void main() {}", "`!!NVvp4.0`"),
        ("!!NVvp4.0 OPTION ARB_position_invariant; END", "`ARB_position_invariant`"),
        ("!!NVvp4.0 KIL NE; END", "`KIL`"),
        ("!!NVvp4.0 TEMP R;", "`END`"),
        ("!!NVvp4.0 ADD result.position, vertex.normal, vertex.attrib[2]; END", "conventional"),
        (
            "!!NVfp4.0 OPTION ARB_precision_hint_fastest; OPTION ARB_precision_hint_nicest; END",
            "hint",
        ),
    ] {
        let message = CoreProgram::assemble(text).expect_err(text).message;
        assert!(message.contains(name), "{text}: {message}");
    }
}

#[test]
fn blocks_nest_as_deep_as_is_guaranteed_and_deeper_by_an_option() {
    for (open, close, limit) in [("IF NE;", "ENDIF;", 48), ("REP 2;", "ENDREP;", 4)] {
        let assembles = |option: &str, depth| {
            let body = open.repeat(depth) + &close.repeat(depth);
            CoreProgram::assemble(&format!("!!NVvp4.0 {option} {body} END")).is_ok()
        };
        assert!(assembles("", limit) && !assembles("", limit + 1));
        assert!(assembles("OPTION TP_deep_nesting;", limit + 1));
    }
}

#[test]
fn damaged_text_never_panics() {
    let text = "!!NVfp4.0 OPTION ARB_draw_buffers; FLAT ATTRIB v[] = {fragment.attrib[0..1]};
        PARAM p[] = {{1, -2.5e1}, state.fog.color, program.local[1..2]}; TEMP R, a[2]; # é
        BUFFER4 b[] = {program.buffer[1][2..3]}; TXF.U R, b[R.x], texture[2], ARRAY2D;
        f: TXD.F.CC1 a[R.x + 1].xy (GT1.x), -|v[R.y].x|, p[R.w], {1}.x, texture[1], 2D, (1, -1);
        main: REP.S 2; IF NE.x; CAL f (LT); ELSE; BRK; ENDIF; ENDREP; SWZ R, R, 0, 1, -x, y; END";
    CoreProgram::assemble(text).unwrap();
    for (start, _) in text.char_indices() {
        for end in (start..text.len().min(start + 6)).filter(|&end| text.is_char_boundary(end)) {
            for filler in ["", "0", ".x", "[0]", "R"] {
                let damaged = format!("{}{filler}{}", &text[..start], &text[end..]);
                if let Err(error) = CoreProgram::assemble(&damaged) {
                    assert!(damaged.get(error.span).is_some(), "{damaged}");
                }
            }
        }
    }
}
