//! Each kind of text file gives the same result, however it was saved.

use std::fs;

use crate::user::User;

/// Stands for the text of a comment.
const NOTE: &str = "NOTE";

const FRAGMENT: &str = "\
#version 100
// NOTE
#define HALF 0.5 /* NOTE */
precision mediump float;
uniform vec4 tint;
void main() {
    gl_FragColor = tint * HALF;
}
";

const TGSI: &str = "\
FRAG
; NOTE
DCL OUT[0], COLOR
DCL CONST[0]
    MUL OUT[0], CONST[0], CONST[0].wzyx
END
";

const GP4: &str = "\
!!NVfp4.0
# NOTE
    MUL result.color, program.local[0], 0.5;
END
";

const PIGLIT: &str = "\
# NOTE
[require]
GLSL >= 1.10

[fragment shader]
void main() {
    gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); // NOTE
}

[test]
# NOTE
draw rect -1 -1 2 2
probe all rgba 0 1 0 1
";

const DEQP: &str = r#"# NOTE
case twice
    values { input float x = 2.0; output float y = 4.0; }
    both ""
        precision mediump float;
        ${DECLARATIONS}
        void main() {
            ${SETUP}
            y = x + x; // NOTE
            ${OUTPUT}
        }
    ""
end
"#;

const DESCRIPTION: &str = "\
// NOTE
Gpu(
    version: 1,
    extends: \"default\",
    cores: 3, /* NOTE */
)
";

const PLAN: &str = "\
// NOTE
(
    version: 1,
    captures: [\"../frame.tpc\"],
    axes: {\"cores\": [1, 2]}, /* NOTE */
)
";

fn spellings(clean: &str) -> Vec<Vec<u8>> {
    let latin_1 = clean.replace(NOTE, "déjà").chars().map(|letter| letter as u8).collect();
    let texts = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace("    ", "\t"),
        clean.replace(NOTE, "着色器"),
        clean.trim_end().to_owned(),
    ];
    texts.into_iter().map(String::into_bytes).chain([latin_1]).collect()
}

/// Runs `script` with each spelling of a file as `$FILE`; each prints the same, with `expected` in it.
fn check(user: &User, extension: &str, clean: &str, script: &str, expected: &str) {
    let printed = |folder: &str, name: String, bytes: &[u8]| {
        fs::create_dir(user.path(folder)).unwrap();
        fs::write(user.path(folder).join(&name), bytes).unwrap();
        let script = format!("cd '{folder}'; FILE='{name}'; {script}");
        user.runs(0, &script).out.replace(&name, "FILE")
    };
    let plain = printed(extension, format!("a.{extension}"), clean.as_bytes());
    assert!(plain.contains(expected), "{plain}");
    for (index, bytes) in spellings(clean).iter().enumerate() {
        let name = format!("mon été.{}", extension.to_uppercase());
        let odd = printed(&format!("{extension} {index}"), name, bytes);
        assert_eq!(odd, plain, "{}", bytes.escape_ascii());
    }
}

#[test]
fn shaders() {
    let user = User::new();
    for (extension, text) in [("frag", FRAGMENT), ("tgsi", TGSI), ("gp4", GP4)] {
        check(&user, extension, text, r#"tilepipe compile "$FILE" --emit stats"#, "\"registers\"");
    }
}

#[test]
fn test_files() {
    let user = User::new();
    for (extension, text) in [("shader_test", PIGLIT), ("test", DEQP)] {
        check(
            &user,
            extension,
            text,
            "tilepipe test --device jit .",
            " passed, 0 failed, 0 skipped",
        );
    }
}

#[test]
fn descriptions() {
    check(&User::new(), "ron", DESCRIPTION, r#"tilepipe gpus "$FILE" | grep -v name:"#, "cores: 3");
}

#[test]
fn plans() {
    let user = User::new();
    user.runs(0, "tilepipe run --capture frame.tpc -- client draw 1");
    let script = r#"tilepipe sweep "$FILE" -o ../out >&2; cat ../out/results.csv"#;
    check(&user, "ron", PLAN, script, "cores");

    let mixed = [b"// d\xe9j\xe0\n", r#"(captures: ["café.TPC"])"#.as_bytes()].concat();
    fs::write(user.path("mixed.ron"), mixed).unwrap();
    user.runs(0, "cp frame.tpc café.TPC; tilepipe sweep mixed.ron -o mixed");
    user.write("slip.ron", r#"(capturs: ["frame.tpc"])"#);
    user.runs(1, "tilepipe sweep slip.ron -o slip").says("did you mean `captures`?");
}
