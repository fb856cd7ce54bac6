//! The ways in which editors save a source change neither its code nor its lines.

use libtest_mimic::Trial;

use crate::{build, trial};

const CLEAN: &str = "#version 100
#define TWICE(a) \\
    (a + a)
attribute vec4 corner; // one of four
void main() {
    gl_Position = TWICE(corner);
}
";

pub fn trials() -> Vec<Trial> {
    let variants = [
        ("crlf", CLEAN.replace('\n', "\r\n")),
        ("cr", CLEAN.replace('\n', "\r")),
        ("lfcr", CLEAN.replace('\n', "\n\r")),
        ("byte_order_mark", format!("\u{feff}{CLEAN}")),
        ("tabs", CLEAN.replace(' ', "\t")),
        ("non_ascii_comment", CLEAN.replace("one of four", "четыре – 四 /*")),
        ("no_final_newline", CLEAN.trim_end().to_owned()),
    ];
    let test = |(name, source): (&str, String)| {
        trial(&format!("spelling::{name}"), move || {
            assert_eq!(build(&source).unwrap().vertex, build(CLEAN).unwrap().vertex);
        })
    };
    variants.into_iter().map(test).collect()
}
