use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilepipe_ir::{Shader, TokenError, ValidShader};
use tilepipe_text::decode_text;

const TEXT: &str = include_str!("every_form.tgsi");

fn shader() -> ValidShader {
    TEXT.parse().unwrap()
}

#[test]
fn text_and_tokens_read_back() {
    assert_eq!(shader().to_string(), TEXT);
    assert_eq!(Shader::from_tokens(&shader().to_tokens()).unwrap(), *shader());
}

#[test]
fn any_way_of_saving_gives_the_same_shader() {
    let windows = format!("\u{feff}; 着色器\n{}", TEXT.trim_end()).replace('\n', "\r\n");
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"; caf\xe9\r", TEXT.replace("  ", "\t").as_bytes()].concat();
    for bytes in [windows.as_bytes(), &utf16, &latin1] {
        assert_eq!(decode_text(bytes).parse(), Ok(shader()));
    }
}

#[test]
fn mesas_spellings_are_read() {
    let text = "VERT\nPROPERTY NEXT_SHADER FRAG\nDCL IN[0]\nDCL OUT[0], POSITION\n\
        DCL CONST[0][0..7]\nDCL TEMP[0], LOCAL\nDCL ADDR[0]\nIMM[0] UINT32 {4294967295, 0, 0, 0}\n\
        0: ARL ADDR[0].x, IN[0].xxxx\n1: UIF IMM[0].xxxx :3\n\
        2: MOV OUT[0], CONST[0][ADDR[0].x+4]\n3: ENDIF\n4: END";
    let shader: ValidShader = text.parse().unwrap();
    assert_eq!(shader.instructions[2].to_string(), "MOV OUT[0], CONST[ADDR[0].x+4]");
    assert_eq!(shader.constant_arrays[0].len, 8);
}

#[test]
fn faults_are_named_with_their_line() {
    let doubling: String =
        (1..40).map(|n| format!("{n}: BGNSUB\nCAL :{0}\nCAL :{0}\nENDSUB\n", n + 1)).collect();
    let doubling = format!("CAL :1\nEND\n{doubling}40: BGNSUB\nENDSUB");
    for (code, line, message) in [
        ("FOO\nEND", 5, "unknown opcode `FOO`"),
        ("MOV TEMP[1], IN[0].x\nEND", 5, "TEMP[1] is not declared"),
        ("MOV TEMP[0], IN[0]\nEND", 5, "read outside its declared components"),
        ("MOV TEMP[0], OUT[0]\nEND", 5, "MOV cannot read OUT[0]"),
        ("UADD TEMP[0], -TEMP[0], TEMP[0]\nEND", 5, "takes no modifier"),
        ("ADD TEMP[0], TEMP[0]\nEND", 5, "ADD takes 2 source(s)"),
        ("UADD_F16 TEMP[0], TEMP[0], TEMP[0]\nEND", 5, "only a float can have 16 bits"),
        ("MOV TEMP[0], CONST[1][0]\nEND", 5, "CONST[1][0] is not declared"),
        ("DCL CONST[1][0..1]\nMOV TEMP[0], CONST[1][2]\nEND", 6, "CONST[1][2] is not declared"),
        ("DCL CONST[1][0..1]\nMOV CONST[1][0], TEMP[0]\nEND", 6, "MOV cannot write CONST"),
        ("MOV TEMP[1][0], TEMP[0]\nEND", 5, "TEMP has one dimension"),
        ("DCL CONST[32][0]", 5, "the last uniform buffer is 31"),
        ("KILL\nEND", 5, "needs a fragment shader"),
        ("BRK\nEND", 5, "outside any loop"),
        ("BGNLOOP\nENDIF\nEND", 6, "ENDIF stands where ENDLOOP should"),
        ("NOP", 5, "END is missing"),
        ("END\n1: BGNSUB\nCAL :1\nENDSUB", 7, "recursively"),
        ("DCL TEMP[0..99999999999]", 5, "TEMP runs upwards from 0"),
        (&"BGNLOOP\n".repeat(999), 260, "nest deeper than 256"),
        (&doubling, 93, "with calls inlined"),
    ] {
        let text = format!("VERT\nDCL IN[0].x\nDCL OUT[0], POSITION\nDCL TEMP[0]\n{code}");
        let error = text.parse::<ValidShader>().unwrap_err();
        assert!(error.line == line && error.message.contains(message), "{message}: {error}");
    }
}

#[test]
fn tokens_of_another_version_or_cut_short_are_refused() {
    let mut tokens = shader().to_tokens();
    assert!((0..tokens.len()).all(|len| Shader::from_tokens(&tokens[..len]).is_err()));
    tokens[1] = 9;
    assert_eq!(Shader::from_tokens(&tokens), Err(TokenError::Version(9)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_tokens_are_refused_or_survive_another_trip(at: prop::sample::Index, bit in 0..32) {
        let mut tokens = shader().to_tokens();
        *at.get_mut(&mut tokens) ^= 1u32 << bit;
        if let Some(valid) = Shader::from_tokens(&tokens).ok().and_then(|s| s.validate().ok()) {
            prop_assert_eq!(&Shader::from_tokens(&valid.to_tokens()).unwrap(), &*valid);
        }
    }

    #[test]
    fn damaged_text_is_refused_or_survives_another_trip(at in 0..TEXT.len(), byte in 9..127u8) {
        let mut text = TEXT.as_bytes().to_vec();
        text[at] = byte;
        if let Ok(valid) = decode_text(&text).parse::<ValidShader>() {
            prop_assert_eq!(valid.to_string().parse::<ValidShader>().unwrap().to_string(), valid.to_string());
        }
    }
}
