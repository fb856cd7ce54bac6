//! Pixel local storage, and outputs that start with what their target holds.

use tilepipe_ir::Opcode;

use crate::run::{Program, World};

crate::trials!(
    formats_pack_and_unpack,
    only_members_that_are_assigned_change,
    a_shader_that_writes_all_of_an_out_block_fetches_nothing,
    a_member_may_be_an_array,
    inout_starts_as_the_target
);

/// A format and its type, a value to store, its word, and the value that this word loads as.
const FORMATS: [(&str, &str, &str, u32, &str); 12] = [
    ("r11f_g11f_b10f", "vec3", "1.01, -3, 1e9", 0x3df << 22 | 0x3c1, "1.015625, 0, 64512"),
    ("r32f", "float", "-1.5", 0xbfc0_0000, "-1.5"),
    ("rg16f", "vec2", "1, -2", 0xc000_3c00, "1, -2"),
    (
        "rgb10_a2",
        "vec4",
        "2, -1, 0.001, 0.4",
        1 << 30 | 1 << 20 | 0x3ff,
        "1, 0, 1. / 1023., 1. / 3.",
    ),
    ("rgba8", "vec4", "0.2, 0, 1, 0.401", 0x66ff_0033, "vec4(51, 0, 255, 102) * (1. / 255.)"),
    ("rg16", "vec2", "1, 0.2", 0x3333_ffff, "1, 0.2"),
    ("rgba8i", "ivec4", "-1, 300, -300, 5", 0x0580_7fff, "-1, 127, -128, 5"),
    ("rg16i", "ivec2", "-2, 40000", 0x7fff_fffe, "-2, 32767"),
    ("rgb10_a2ui", "uvec4", "1, 5000, 0, 2", 2 << 30 | 0x3ff << 10 | 1, "1, 1023, 0, 2"),
    ("rgba8ui", "uvec4", "1, 2, 300, 255", 0xffff_0201, "1, 2, 255, 255"),
    ("rg16ui", "uvec2", "70000, 3", 0x0003_ffff, "65535, 3"),
    ("r32ui", "uint", "0xffc00001u", 0xffc0_0001, "0xffc00001u"),
];

fn formats_pack_and_unpack() {
    for (format, ty, stored, word, loaded) in FORMATS {
        let members = format!("Storage {{ uint first; layout({format}) {ty} value; }};");
        let store =
            format!("__pixel_local_outEXT {members} void main() {{ value = {ty}({stored}); }}");
        let world = Program::new(&store).run(&World::default());
        assert_eq!(world.targets[1], [0, word, 0, 0], "{format}");
        let load = format!("result = uvec4(value == {ty}({loaded}));");
        let load = Program::with_result(&format!("__pixel_local_inEXT {members}"), &load);
        assert!(load.linked.pixel_local_storage);
        assert_eq!(load.run(&world).targets[..2], [[1; 4], [0, word, 0, 0]], "{format}");
    }
}

fn only_members_that_are_assigned_change() {
    let program = Program::new(
        "layout(rgba8ui) __pixel_localEXT;
        __pixel_localEXT Storage { layout(rg16f) vec2 kept; uvec4 counts; } pixel;
        void main() { pixel.counts.y += 2u; }",
    );
    // As halves, the first word is two NaNs, whose bits unpacking would lose.
    let targets = [[9; 4], [0x7e55_fd01, 0x0403_0201, 7, 8], [0; 4], [0; 4]];
    let after = program.run(&World { targets, ..World::default() });
    assert_eq!(after.targets[..2], [[9; 4], [0x7e55_fd01, 0x0403_0401, 7, 8]]);
}

fn a_shader_that_writes_all_of_an_out_block_fetches_nothing() {
    let targets = [[5, 6, 7, 8]; 4];
    for (body, expected, fetches) in [
        ("a = 1u; b = 1u;", [1, 1, 0, 0], false),
        ("if (given.x > 0u) a = 2u; b = 1u;", [5, 1, 0, 0], true),
    ] {
        let program = Program::new(&format!(
            "__pixel_local_outEXT P {{ uint a, b; }}; void main() {{ {body} }}"
        ));
        assert_eq!(program.run(&World { targets, ..World::default() }).targets[1], expected);
        let code = &program.optimized.instructions;
        assert_eq!(code.iter().any(|code| code.opcode == Opcode::Fbfetch), fetches, "{body}");
    }
}

fn a_member_may_be_an_array() {
    let program = Program::new(
        "__pixel_localEXT P { uint first; layout(rg16ui) uvec2 pairs[2]; uint last; };
        void main() { pairs[given.x].y = last; }",
    );
    let before = World { given: [1; 4], targets: [[5, 6, 7, 8]; 4], ..World::default() };
    assert_eq!(program.run(&before).targets[1], [5, 6, 8 << 16 | 7, 8]);
}

fn inout_starts_as_the_target() {
    let program = Program::new(
        "layout(location = 2) inout ivec2 sums[2];
        layout(location = 0) out uint plain;
        void main() { sums[1] += sums[0]; plain++; }",
    );
    assert!(!program.linked.pixel_local_storage);
    let targets = [[9; 4], [9; 4], [1, 2, 3, 4], [10, 20, 30, 40]];
    let after = program.run(&World { targets, ..World::default() });
    assert_eq!(after.targets, [[1, 0, 0, 1], [9; 4], [1, 2, 3, 4], [11, 22, 30, 40]]);
}
