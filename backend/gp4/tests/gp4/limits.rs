//! Indices and nesting keep to what NV_gpu_program4 guarantees.

use tilepipe_gp4::Options;

use crate::execute::check;

/// The text for `body`, in which `TEMP[0]` is the result and `TEMP[1]` holds integers.
fn compiled(body: &str) -> String {
    let text = format!(
        "FRAG
        DCL IN[0], GENERIC[0], PERSPECTIVE
        DCL OUT[0], COLOR
        DCL CONST[0..3], ARRAY(1)
        DCL TEMP[0..39]
        DCL ADDR[0]
        IMM[0] INT32 {{0, 1, 4, -1}}
        IMM[1] INT32 {{3, 5, 0, 0}}
        MOV TEMP[0], IN[0]
        F2I TEMP[1], IN[0]
        {}
        MOV OUT[0], TEMP[0]
        END",
        body.replace("; ", "\n")
    );
    let (shader, options) = (text.parse().unwrap(), Options::new("-preamble".parse().unwrap(), 64));
    let mut listings: Vec<_> = (0..20).map(|seed| check(&shader, &options, seed)).collect();
    listings.remove(0).main.text
}

/// A loop around `body` whose counter, in `TEMP[number]`, runs until `ends` holds.
fn counting(number: usize, [first, ends, step]: [&str; 3], body: &str) -> String {
    let (opcode, limit) = ends.split_once(' ').unwrap();
    let counter = format!("TEMP[{number}]");
    format!(
        "MOV {counter}, {first}; BGNLOOP; {opcode} TEMP[2], {counter}, {limit}; \
         UIF TEMP[2]; BRK; ENDIF; {body}; UADD {counter}, {counter}, {step}; ENDLOOP"
    )
}

#[test]
fn an_index_is_clamped_at_each_end_that_it_may_pass() {
    let [zero, one, minus_one] = ["IMM[0].xxxx", "IMM[0].yyyy", "IMM[0].wwww"];
    for (counter, offset, clamps) in [
        ([zero, "ISGE IMM[0].zzzz", one], 0, [false, false]),
        ([zero, "ISGE IMM[0].zzzz", one], 1, [false, true]),
        ([zero, "ISGE IMM[1].yyyy", one], 0, [false, true]),
        ([minus_one, "ISGE IMM[0].zzzz", one], 0, [true, false]),
        ([minus_one, "ISGE IMM[1].xxxx", one], 1, [false, false]),
        (["IMM[1].xxxx", "ISLT IMM[0].xxxx", minus_one], 0, [false, false]),
        (["IMM[1].yyyy", "ISLT IMM[0].wwww", minus_one], 0, [true, true]),
    ] {
        let read =
            format!("UARL ADDR[0].x, TEMP[3]; ADD TEMP[0], TEMP[0], CONST[ADDR[0].x+{offset}]");
        let text = compiled(&counting(3, counter, &read));
        assert!(text.contains("table0[R"), "{text}");
        assert_eq!(["MAX.S", "MIN.S"].map(|clamp| text.contains(clamp)), clamps, "{text}");
    }
}

#[test]
fn deep_loops_go_to_subroutines_until_those_nest_too_deep() {
    for (depth, calls, needs_option) in
        [(4, 0, false), (5, 1, false), (20, 4, false), (21, 4, true)]
    {
        let counter = ["IMM[0].xxxx", "ISGE TEMP[1].xxxx", "IMM[0].yyyy"];
        let nest = |body: String, number| counting(number, counter, &body);
        let loops = (3..3 + depth).fold("SIN TEMP[0].x, TEMP[0]".to_owned(), nest);
        let text = compiled(&format!("IMIN TEMP[1], TEMP[1], IMM[0].yyyy; {loops}"));
        assert_eq!(text.matches("CAL ").count(), calls, "{text}");
        assert_eq!(text.contains("OPTION TP_deep_nesting;"), needs_option, "{text}");
    }
}

#[test]
fn deep_branches_go_to_subroutines() {
    let opening = "FSLT TEMP[2], TEMP[0], IN[0].wzyx; UIF TEMP[2]; SIN TEMP[0].x, TEMP[0]; ";
    let text = compiled(&(opening.repeat(100) + &"ENDIF; ".repeat(100)));
    assert!(text.matches("CAL ").count() == 2 && !text.contains("OPTION"), "{text}");
}
