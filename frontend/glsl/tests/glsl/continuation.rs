//! A backslash joins two lines wherever it stands, and messages name the lines as they are written.

use libtest_mimic::Trial;
use tilepipe_glsl::{Location, Options, Stage, compile};

use crate::{build, trial};

const ENDINGS: [&str; 4] = ["\n", "\r\n", "\r", "\n\r"];

const SOURCE: &str = "#version 100
#define TWICE(a) (a + a)
#define HALF (0.5)
attribute vec4 corner; // one of four
void main() {
    /* more */ gl_Position = TWICE(corner) * 1.5e+1;
    gl_Position.x += HALF;
}";

pub fn trials() -> Vec<Trial> {
    vec![trial("continuation::anywhere", anywhere), trial("continuation::places", places)]
}

fn anywhere() {
    let code = |source: &str| {
        let program = build(source).unwrap_or_else(|errors| panic!("{source:?}\n{errors}"));
        let code = program.vertex.instructions.iter();
        let code: Vec<_> = code.map(|code| (code.opcode, code.dst, code.src.clone())).collect();
        (code, program.vertex.immediates.clone(), program.attributes)
    };
    let expected = code(SOURCE);
    for ending in ENDINGS {
        for (before, after) in (0..=SOURCE.len()).map(|at| SOURCE.split_at(at)) {
            let [before, after] = [before, after].map(|part| part.replace('\n', ending));
            let source = format!("{before}\\{ending}{after}");
            assert_eq!(code(&source), expected, "{source:?}");
        }
    }
}

/// Each source's first error is at its `?`.
fn places() {
    for (source, line, column) in [
        ("int a\\\nb; ?", 2, 4),
        ("int a\\\n\\\n\\\nb;\n  ?", 5, 3),
        ("int a; \\\n?", 2, 1),
        ("int a;\n\\\n?", 3, 1),
        ("int a;\\\n\n?", 3, 1),
        ("// a \\\n b\n ?", 3, 2),
        ("/* a \\\n b\n *\\\n/ ?", 4, 3),
        ("#line \\\n 10\n?", 10, 1),
        ("#line 10\n\\\n?", 11, 1),
        ("// \\ \n?", 2, 1),
    ] {
        for source in ENDINGS.map(|ending| source.replace('\n', ending)) {
            let errors = compile(&source, Stage::Vertex, &Options::default()).unwrap_err();
            let offset = source.find('?').unwrap() as u32;
            let expected = Location { file: 0, line, column, offset };
            assert_eq!(errors.0[0].location, Some(expected), "{source:?}");
        }
    }
}
