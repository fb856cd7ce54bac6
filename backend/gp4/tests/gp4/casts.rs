//! Text that reads bits as another type says so, and no other text does.

use tilepipe_gp4::Options;

use crate::execute::check;

fn text(body: &str) -> String {
    let shader = format!(
        "FRAG
        DCL IN[0], GENERIC[0], PERSPECTIVE
        DCL IN[1], GENERIC[1], CONSTANT
        DCL OUT[0], COLOR
        DCL SAMP[0]
        DCL SVIEW[0], 2D, SINT
        DCL TEMP[0]
        {}
        END",
        body.replace("; ", "\n")
    );
    check(&shader.parse().unwrap(), &Options::default(), 1).main.text
}

#[test]
fn a_cast_needs_its_option() {
    for (body, is_cast) in [
        ("UADD TEMP[0], IN[1], IN[1]; I2F OUT[0], TEMP[0]", false),
        ("TXF TEMP[0], IN[1], SAMP[0], 2D; I2F OUT[0], TEMP[0]", false),
        ("F2U TEMP[0], IN[0]; U2F OUT[0], TEMP[0]", false),
        ("F2I TEMP[0], IN[0]; U2F OUT[0], TEMP[0]", true),
        ("MUL TEMP[0], IN[0], IN[0]; I2F OUT[0], TEMP[0]", true),
        ("I2F TEMP[0], IN[1]; ADD OUT[0], TEMP[0], IN[1]", true),
        ("NOT OUT[0], IN[1]", true),
    ] {
        let text = text(body);
        assert_eq!(text.contains("OPTION TP_bit_casts;"), is_cast, "{text}");
    }
}

#[test]
fn both_halves_of_a_word_take_one_instruction() {
    let text = text("UP2H OUT[0].xy, IN[1].z");
    assert_eq!(text.matches("UP2H").count(), 1, "{text}");
    assert!(!text.contains("SHR"), "{text}");
}

#[test]
fn a_packed_word_and_a_size_set_no_condition_code() {
    for maker in ["PK2H TEMP[0], IN[0]", "TXQ TEMP[0], IN[1], SAMP[0], 2D"] {
        let text =
            text(&format!("{maker}; MOV OUT[0], IN[0]; UIF TEMP[0].x; DDX OUT[0], IN[0]; ENDIF"));
        assert!(text.contains("MOV.S.CC"), "{text}");
    }
}
