//! Each injected fault is caught, blamed on the right thing, and reduced.

use tilepipe_guest::fault::Fault;

use crate::user::User;

const GP4: &str = "The gp4 core stands alone";
const JIT: &str = "The JIT stands alone";
const SIM_DEVICE: &str = "The simulator stands alone";
const JIT_DEVICE: &str = "The jit device stands alone";

/// A fault, a scene that shows it, who stands alone, and what the diagnosis points at.
const CASES: &[(&str, &str, &str, &[&str])] = &[
    ("gp4-swizzle", "fractal", GP4, &["GLSL line 9 ", " ADD"]),
    ("gp4-write-mask", "fractal", GP4, &["GLSL line 9 ", "It overwrites"]),
    ("gp4-register-clash", "fractal", GP4, &["It overwrites"]),
    ("gp4-unordered-compare", "fractal", GP4, &["GLSL line 11 ", " SEQ"]),
    ("gp4-lost-negate", "fractal", GP4, &["in the vertex shader", "GLSL line 6 ", "-CONST"]),
    ("gp4-lost-saturate", "fractal", GP4, &["GLSL line 18 ", "_SAT"]),
    ("jit-unfused-mad", "overdraw", JIT, &["GLSL line 8 ", " MAD"]),
    ("jit-rsq-estimate", "fractal", JIT, &["GLSL line 18 ", " RSQ"]),
    ("jit-floor-truncates", "fractal", JIT, &["GLSL line 18 ", " FRC"]),
    ("jit-swapped-min-max", "fractal", JIT, &["GLSL line 17 ", " MAX"]),
    ("jit-stale-depth", "lights", JIT_DEVICE, &["the depth and stencil test"]),
    ("gpu-stale-tag", "overdraw", SIM_DEVICE, &["draw 1:", "hidden-surface removal"]),
    ("gpu-blend-order", "blending", SIM_DEVICE, &["draw 1:", "is blending"]),
    ("gpu-nearest-filter", "mipmaps", SIM_DEVICE, &["texture sampling"]),
];

#[test]
fn the_list_names_every_fault_and_each_has_a_case() {
    let listed = User::new().runs(0, "tilepipe run --inject-fault list").out;
    assert_eq!(
        listed.lines().collect::<Vec<_>>(),
        CASES.iter().map(|case| case.0).collect::<Vec<_>>()
    );
    let page = include_str!("../../docs/cross-check.md");
    for Fault { name, effect } in tilepipe::driver::faults() {
        assert!(
            page.contains(&format!("| `{name}` | {effect} |")),
            "docs/cross-check.md lacks {name}"
        );
    }
}

#[test]
fn every_fault_is_caught_blamed_and_reduced() {
    let user = User::new();
    user.runs(0, "tilepipe demo -o . --size 160x120");
    for (fault, scene, culprit, evidence) in CASES {
        let check = format!("--device check --inject-fault {fault}");
        let ran = user
            .runs(3, &format!("tilepipe replay {scene}.tpc {check} --differences {fault}"))
            .says(culprit);
        evidence.iter().fold(ran, |ran, text| ran.says(text));
        assert_eq!(
            user.list(fault),
            ["diagnosis.txt", "difference.png", "draw.tpc", "jit.png", "sim.png"]
        );

        let file = format!("{fault}.shader_test");
        user.runs(
            0,
            &format!(
                "tilepipe reduce {fault}/draw.tpc -o {file} --inject-fault {fault} --time-limit 600"
            ),
        );
        let text = user.read(&file);
        let sections = text.split("\n[").filter(|section| section.contains(" shader]\n"));
        let lines =
            sections.flat_map(|section| section.lines().skip(1)).filter(|line| !line.is_empty());
        assert!((2..=30).contains(&lines.count()), "{text}");
        user.runs(3, &format!("tilepipe test {check} {file}"));
        user.runs(0, &format!("tilepipe test --device check {file}"));
    }
}

#[test]
fn a_live_program_ends_with_3_and_a_sound_capture_cannot_be_reduced() {
    let user = User::new();
    user.runs(0, "tilepipe run --dump-shaders dump --capture sound.tpc -- client draw 1");
    user.write("dump/0.frag.gp4", "!!NVfp4.0\nMOV result.color, {0.0, 0.2, 0.8, 1.0};\nEND");
    let ran = user.runs(3, "tilepipe run --device check --replace-shaders dump -- client draw 2 7");
    ran.says(GP4).says("MOV result.color").says("differ in 2 passes");
    user.runs(1, "tilepipe reduce sound.tpc -o small.shader_test").says("jit and sim agree");
}

#[test]
fn every_device_names_the_shader_that_never_ends() {
    let user = User::new();
    for (stage, output) in [("vertex", "gl_Position"), ("fragment", "gl_FragColor")] {
        let text = "[require]\nGLSL >= 1.10\n\
            [vertex shader]\nuniform float zero;\nvoid main() { gl_Position = gl_Vertex; vertex. }\n\
            [fragment shader]\nuniform float zero;\nvoid main() { gl_FragColor = gl_FragCoord; fragment. }\n\
            [test]\ndraw rect -1 -1 2 2\nprobe all rgba 9 9 9 9\n";
        let endless = format!("while ({output}.w > zero) {output}.x += 1.0;");
        let text = text.replace(&format!("{stage}."), &endless);
        user.write("a.shader_test", &text.replace("vertex.", "").replace("fragment.", ""));
        for device in ["jit", "sim", "reference"] {
            let out = user.runs(1, &format!("tilepipe test --device {device} a.shader_test")).out;
            assert!(out.contains(&format!("the {stage} shader of program 0 never ends")), "{out}");
        }
    }
}

#[test]
#[ignore = "needs the Debian packages libegl1 and libgl1-mesa-dri"]
fn the_fuzzer_survives_a_program_that_crashes_llvmpipe_22() {
    let out =
        User::new().runs(0, "tilepipe fuzz --llvmpipe --language 100 --seed 580 --count 3").out;
    assert!(out.starts_with("3 programs") && out.ends_with("0 findings\n"), "{out}");
}
