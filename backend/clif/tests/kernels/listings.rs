//! The listings, and through them the spelling of the code.

use tilepipe_clif::{Generator, Listing, Options, listing};
use tilepipe_ir::{Shader, ValidShader};

fn print(body: &str, kind: Listing) -> String {
    print_for(Generator::Avx2, body, kind)
}

/// Any machine can print the code of any generator.
fn print_for(generator: Generator, body: &str, kind: Listing) -> String {
    let header = "FRAG\nDCL IN[0], GENERIC[0], PERSPECTIVE\nDCL OUT[0], COLOR\nDCL CONST[0]";
    let mut shader: Shader =
        (*format!("{header}\n{body}\nEND").parse::<ValidShader>().unwrap()).clone();
    shader.instructions.iter_mut().zip(1..).for_each(|(instruction, line)| instruction.line = line);
    let mut options = Options::default();
    options.generator = generator;
    options.compiler = tilepipe_opt::Options::none();
    listing(&shader.validate().unwrap(), kind, Some("first();\r\n  second();"), &options).unwrap()
}

#[test]
fn both_listings_quote_the_source() {
    let body = "MIN OUT[0].x, IN[0], CONST[0]\nMAD OUT[0].y, -IN[0].xxxx, IN[0], IN[0].zzzz";
    for (kind, minimum, product) in
        [(Listing::Clif, "bitselect", "fma"), (Listing::Asm, "vminps", "vfnmadd")]
    {
        let text = print(body, kind);
        let order = ["; line 1: first();", minimum, "; line 2: second();", product]
            .map(|part| text.find(part));
        assert!(order[0].is_some() && order.is_sorted(), "{text}");
    }
}

#[test]
fn a_uniform_branch_has_no_mask() {
    let branch = |condition| {
        print(&format!("UIF {condition}.xxxx\nSIN OUT[0].x, IN[0]\nENDIF"), Listing::Clif)
    };
    assert!(!branch("CONST[0]").contains("vany_true"));
    assert!(branch("IN[0]").contains("vany_true"));
}

#[test]
fn rounding_to_16_bits_is_two_instructions() {
    for (generator, parts) in [(Generator::Avx2, 4), (Generator::Avx512, 2)] {
        let text = print_for(generator, "MUL_F16 OUT[0].x, IN[0], IN[0].yyyy", Listing::Asm);
        let mnemonics = ["vmulps", "vcvtps2ph", "vcvtph2ps", "vsubps"];
        let counts = mnemonics.map(|mnemonic| text.matches(mnemonic).count());
        assert_eq!(counts, [parts, parts, parts, 0], "{text}");
    }
}

#[test]
fn avx512_selects_through_a_mask_and_broadcasts_constants() {
    let body = "DCL TEMP[0]\nFSLT TEMP[0].x, IN[0], CONST[0]
        UCMP OUT[0].x, TEMP[0], IN[0].yyyy, IN[0].zzzz";
    let text = print_for(Generator::Avx512, body, Listing::Asm);
    let parts = ["vcmpltps k", "{1to16}", "vblendmps", "vpmovm2d", "vbroadcastss"];
    assert_eq!(parts.map(|part| text.matches(part).count()), [2, 2, 2, 0, 0], "{text}");
}
