//! Sources at and past each limit, on a thread with a small stack.

use std::thread;

use libtest_mimic::Trial;
use tilepipe_glsl::{Stage, compile};

use crate::{any_language, build, trial};

const SMALL_STACK: usize = 256 << 10;

fn main_with(body: &str) -> String {
    format!("attribute float x; void main() {{ float y = x; {body} gl_Position = vec4(y); }}")
}

fn es300(body: &str) -> String {
    format!("#version 300 es\n{}", main_with(body).replace("attribute", "in"))
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

fn assigned(expression: &str) -> String {
    main_with(&format!("y = {expression};"))
}

/// `line(1)` to `line(count)`.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|index| line(index) + "\n").collect()
}

fn doubling_macro(first: &str, count: usize) -> String {
    let macros = lines(count, |i| format!("#define M{i} M{0} M{0}", i - 1));
    format!("#define M0 {first}\n{macros}{}", main_with(&format!("M{count}")))
}

fn call_chain(leaf: &str, calls: usize, count: usize) -> String {
    let functions =
        lines(count, |i| format!("void f{i}() {{ {} }}", format!("f{}();", i - 1).repeat(calls)));
    format!("float g; void f0() {{ {leaf} }}\n{functions}{}", main_with(&format!("f{count}();")))
}

fn nested_structs(fields: &str, depth: usize) -> String {
    let structs = lines(depth, |i| format!("struct S{i} {{ S{} {fields}; }};", i - 1));
    format!("struct S0 {{ float a; }};\n{structs}{}", main_with(&format!("S{depth} s; s = s;")))
}

/// A name, a source, and a part of its error; none if it links.
type Case = (&'static str, fn() -> String, Option<&'static str>);

const NESTS: Option<&str> = Some("more than 256 deep");

const CASES: &[Case] = &[
    ("long_source", || " ".repeat(5 << 20), Some("longer than 4194304 bytes")),
    ("long_name", || "a".repeat(1025), Some("longer than 1024 bytes")),
    ("many_tokens", || ";".repeat(600_000), Some("more than 524288 tokens")),
    ("deepest_parentheses", || assigned(&nested("(", "x", ")", 255)), None),
    ("deepest_calls", || assigned(&nested("sin(", "x", ")", 255)), None),
    ("deepest_selections", || assigned(&nested("x > 0.0 ? ", "y++", " : x", 250)), None),
    ("deepest_branches", || main_with(&nested("if (x > y) ", "y++;", "", 250)), None),
    ("deepest_loops", || main_with(&nested("while (x > y) ", "y++;", "", 250)), None),
    ("deepest_blocks", || main_with(&nested("{", "y++;", "}", 255)), None),
    ("parentheses", || assigned(&nested("(", "x", ")", 100_000)), NESTS),
    ("unclosed_parentheses", || assigned(&"(".repeat(100_000)), NESTS),
    ("subscripts", || assigned(&nested("x[", "0", "]", 10_000)), NESTS),
    ("selections", || assigned(&nested("true ? ", "x", " : x", 10_000)), NESTS),
    ("blocks", || main_with(&nested("{", "", "}", 10_000)), NESTS),
    ("branches", || main_with(&nested("if (true) ", ";", "", 10_000)), NESTS),
    ("else_loops", || main_with(&nested("if (true); else for (;;) ", ";", "", 10_000)), NESTS),
    ("do_loops", || main_with(&nested("do ", ";", " while (true);", 10_000)), NESTS),
    ("condition", || format!("#if {}\n#endif", nested("(", "1", ")", 100_000)), NESTS),
    ("macro_calls", || format!("#define F(a) a\n{}", nested("F(", "1", ")", 300)), NESTS),
    ("conditionals", || nested("#if 1\n", &(main_with("") + "\n"), "#endif\n", 10_000), None),
    ("long_sum", || assigned(&format!("x{}", " + x".repeat(8000))), None),
    ("longer_sum", || assigned(&format!("x{}", " + x".repeat(10_000))), Some("8192 deep")),
    ("signs", || assigned(&format!("{}x", "- ".repeat(20_000))), Some("8192 deep")),
    ("else_ifs", || main_with(&"if (x > y) y++; else ".repeat(1000)), None),
    ("early_returns", || main_with(&"if (x > y++) return;".repeat(1000)), None),
    ("doubling_macro", || doubling_macro(";", 40), Some("macros expand to more than")),
    ("doubling_empty_macro", || doubling_macro("", 40), Some("macros expand to more than")),
    ("doubling_calls", || call_chain("g++;", 2, 40), Some("131072 instructions")),
    ("doubling_empty_calls", || call_chain("", 2, 40), Some("2097152 operations")),
    ("long_call_chain", || call_chain("g++;", 1, 3000), None),
    ("longer_call_chain", || call_chain("g++;", 1, 5000), Some("8192 deep")),
    ("deepest_structs", || nested_structs("a", 64), None),
    ("structs", || nested_structs("a", 65), Some("more than 64 deep")),
    ("doubling_structs", || nested_structs("a, b", 40), Some("more than 65536 registers")),
    ("huge_array", || main_with("float a[2147483647];"), Some("more than 65536 registers")),
    ("many_arrays", || main_with(&"{ vec4 a[65536]; }".repeat(5)), Some("262144 temporaries")),
    ("deepest_switches", || es300(&nested("switch (int(y)) { case 0: y++; ", "", "}", 250)), None),
    (
        "deepest_breaks",
        || {
            es300(&format!(
                "switch (1) {{ default: {} }}",
                nested("if (x > y) {", "break;", "} y++;", 120)
            ))
        },
        None,
    ),
    (
        "many_cases",
        || es300(&format!("switch (int(x)) {{ {} }}", lines(1000, |i| format!("case {i}: y++;")))),
        None,
    ),
    (
        "overloads",
        || lines(1025, |i| format!("void f(float a[{i}]);")),
        Some("more than 1024 overloads"),
    ),
    (
        "large_constants",
        || {
            let array = format!("const float a[] = float[](0{});", ", 0".repeat(4000));
            format!(
                "#version 120\n{array} struct S {{ float b[4001]; }};{}",
                main_with(&"S(a);".repeat(600))
            )
        },
        Some("constants take more than"),
    ),
    (
        "inlined_branches",
        || {
            let functions = lines(300, |i| format!("void f{i}() {{ if (g > 0.0) f{}(); }}", i - 1));
            format!("float g; void f0() {{}}\n{functions}{}", main_with("f300();"))
        },
        Some("nest deeper than 256"),
    ),
];

fn check(source: &str, expected: Option<&str>) {
    match (build(source).err().map(|errors| errors.to_string()), expected) {
        (Some(log), Some(part)) => assert!(log.contains(part), "{log}"),
        (log, expected) => assert_eq!(log.as_deref(), expected),
    }
    if expected.is_none() {
        let tree = compile(source, Stage::Vertex, &any_language()).unwrap().dump_ast();
        assert!(tree.len() < 100 * source.len(), "the tree prints in {} bytes", tree.len());
    }
}

pub fn trials() -> Vec<Trial> {
    let test = |&(name, source, expected): &Case| {
        trial(&format!("limits::{name}"), move || {
            let small = thread::Builder::new().stack_size(SMALL_STACK);
            small.spawn(move || check(&source(), expected)).unwrap().join().unwrap();
        })
    };
    let mut trials: Vec<_> = CASES.iter().map(test).collect();
    trials.push(trial("limits::errors", || {
        assert_eq!(build(&main_with(&"z++;".repeat(100))).unwrap_err().0.len(), 20);
    }));
    trials
}
