//! A short run of the fuzzer, and proof that it can fail.

mod gp4_types;

use std::env;
use std::process::Command;
use std::sync::Arc;

use tilepipe_capture::Call;
use tilepipe_check::Backends;
use tilepipe_fuzz::{Case, Executor, Language, Llvmpipe, Problem};
use tilepipe_guest::fault;

fn backends() -> Backends {
    let mut backends = Backends::default();
    (backends.jit.threads, backends.sim.threads) = (1, 1);
    backends
}

fn assert_agree(seeds: impl IntoIterator<Item = u64>, llvmpipe: Option<&Llvmpipe>) {
    let backends = backends();
    for seed in seeds {
        if let Err(finding) = Case::new(seed).run(&backends, llvmpipe) {
            panic!("seed {seed}: {finding}");
        }
    }
}

/// The first finding when the simulator's fragment programs are edited.
fn first_finding_with(edit: fn(&str) -> String) -> (Executor, Problem) {
    let mut backends = backends();
    backends.sim.replace =
        Some(Arc::new(move |_, _, text| text.starts_with("!!NVfp").then(|| edit(text))));
    let finding = (0..50).find_map(|seed| Case::new(seed).run(&backends, None).err()).unwrap();
    (finding.executor, finding.problem)
}

#[test]
fn all_executors_agree() {
    assert_agree(0..200, None);
}

#[test]
fn a_derivative_after_a_discard_in_a_loop_survives_the_rewriting() {
    let case = Case::new(53373).in_language(Language::Es300);
    assert!(
        ["discard;", "dFdx", "for ("].iter().all(|word| case.sources().fragment.contains(word))
    );
    case.run(&backends(), None).unwrap_or_else(|finding| panic!("{finding}"));
}

#[test]
#[ignore = "needs the Debian packages libegl1 and libgl1-mesa-dri"]
fn llvmpipe_draws_the_same() {
    let seeds = (0..).filter(|&seed| Case::new(seed).is_well_conditioned());
    assert_agree(seeds.take(40), Some(&Llvmpipe::open().unwrap()));
}

#[test]
fn a_wrong_instruction_is_blamed_on_its_device() {
    let (executor, problem) = first_finding_with(|text| text.replace("MAD", "LRP"));
    assert_eq!(executor, Executor::Sim);
    assert!(matches!(problem, Problem::Differs(Executor::Optimised, ..)), "{problem:?}");
}

/// A fault lasts as long as its process, so the short run is repeated in another.
#[test]
fn an_injected_fault_fails_the_short_run() {
    for (name, device) in [("jit-unfused-mad", "jit"), ("gp4-register-clash", "sim")] {
        let mut run = Command::new(env::current_exe().unwrap());
        run.args(["--exact", "all_executors_agree", "--nocapture"]).env(fault::VARIABLE, name);
        let said = String::from_utf8(run.output().unwrap().stderr).unwrap();
        assert!(said.contains(&format!(": {device} differs from")), "{name}: {said}");
    }
}

#[test]
fn a_panic_is_a_finding() {
    let expected = (Executor::Sim, Problem::Failed("panic: on purpose".into()));
    assert_eq!(first_finding_with(|_| panic!("on purpose")), expected);
}

#[test]
fn a_seed_gives_one_program_and_one_other_spelling() {
    let case = Case::new(7);
    assert_eq!(case.sources(), Case::new(7).sources());
    assert_ne!(case.sources(), Case::new(8).sources());
    assert_ne!(case.sources(), case.rewritten());
}

fn assert_all_occur(language: Language, constructs: &[&[&str]]) {
    let sources = (0..300).map(|seed| Case::new(seed).in_language(language).sources());
    let text: String = sources.flat_map(|sources| [sources.vertex, sources.fragment]).collect();
    let statements = ["for (", "} else {", "break;", "continue;", "return;", "discard;", "inout "];
    for construct in statements.iter().chain(&constructs.concat()) {
        assert!(text.contains(construct), "no program has `{construct}`");
    }
}

#[test]
fn programs_use_every_construct() {
    assert_all_occur(Language::Es100, &[&["dFdx(", "[steps.y]", ".weight", "textureCube("]]);
    assert_all_occur(
        Language::Es300,
        &[
            &[
                "switch (",
                "default:",
                " >> ",
                " ^= ",
                "floatBitsToUint(",
                "packHalf2x16(",
                "inverse(",
            ],
            &[
                "flat in ivec",
                "centroid out",
                "location = 3",
                "out uvec4",
                "gl_VertexID",
                "lamps[1]",
            ],
            &["texelFetchOffset(", "textureProjGrad", "textureSize(", "usampler3D", "ArrayShadow"],
        ],
    );
}

/// A finding carries the scene, which nothing else shows.
#[test]
fn scenes_use_every_call() {
    let mut backends = backends();
    backends.sim.replace = Some(Arc::new(|_, _, _| Some(String::new())));
    let case = |seed| Case::new(seed).in_language(Language::Es300);
    let findings = (0..60).filter_map(|seed| case(seed).run(&backends, None).err());
    let calls = findings.flat_map(|finding| finding.calls);
    let calls = calls.filter(|call| !matches!(call, Call::CreateProgram { .. }));
    let text: String = calls.map(|call| format!("{call:?}")).collect();
    let calls =
        ["Blit(", "StreamOut", "SamplesPassed", "UniformBuffer(", "D2Array", "compare: Some"];
    let fields = ["instances: 2", "restart: true", "divisor: 1", "integer: true", "Packed"];
    for part in calls.iter().chain(&fields) {
        assert!(text.contains(part), "no scene has `{part}`");
    }
}

#[test]
fn a_wrong_captured_word_is_found() {
    let mut backends = backends();
    let edit = |text: &str| {
        let is_feedback = text.contains("vertex.attrib") && !text.contains("result.pointsize");
        is_feedback.then(|| text.replace("END\n", "MOV.U result.attrib[0].x, 77;\nEND\n"))
    };
    backends.sim.replace = Some(Arc::new(move |_, _, text| edit(text)));
    let mut findings = (0..100).filter_map(|seed| Case::new(seed).run(&backends, None).err());
    let expected = "sim differs from the optimised interpreter in word 0 of a feedback buffer";
    assert!(findings.any(|finding| finding.to_string() == expected));
}

/// A construct is tested only if its result reaches something that is compared.
#[test]
fn a_fault_in_what_es_3_adds_is_found() {
    for (right, wrong) in [
        ("CENTROID ", ""),
        ("FLAT ", ""),
        ("vertex.instance", "vertex.id"),
        ("program.buffer[2]", "program.buffer[3]"),
        ("TXF.F", "TXL.F"),
        ("TXQ ", "TXF.S "),
        ("0x7fc00000", "0x7fc00001"),
    ] {
        let mut backends = backends();
        backends.sim.replace = Some(Arc::new(move |_, _, text| Some(text.replace(right, wrong))));
        let differs = |seed| {
            let finding = Case::new(seed).in_language(Language::Es300).run(&backends, None).err();
            finding.is_some_and(|finding| matches!(finding.problem, Problem::Differs(..)))
        };
        assert!((0..300).any(differs), "no program shows `{wrong}` in place of `{right}`");
    }
}
