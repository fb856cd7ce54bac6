//! gp4 that comes from GLSL ES 1.00 reads no register as another type than it was written with, which
//! section 2.X.3.1 of NV_gpu_program4 leaves undefined.

use std::collections::{BTreeMap, BTreeSet};

use tilepipe_fuzz::{Case, Language};
use tilepipe_glsl::{Stage, compile, lower_alone};
use tilepipe_gp4::Options;

/// A component of a register or of a spill.
type Place = (String, char);

/// Each place, with each type that it may hold: `true` for a float.
type Held = BTreeSet<(Place, bool)>;

#[derive(Default)]
struct Instruction {
    name: String,
    reads: Vec<(Place, bool)>,
    writes: Vec<(Place, bool)>,
    is_conditional: bool,
}

fn register(operand: &str) -> Option<(&str, &str)> {
    let operand = operand.split(" (").next()?.trim_matches(['-', '|']);
    let (name, letters) = operand.split_once('.').unwrap_or((operand, "xyzw"));
    (name.starts_with('R') || name.starts_with("spill")).then_some((name, letters))
}

fn parse(line: &str) -> Instruction {
    let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
    let (name, is_float) = (mnemonic.split('.').next().unwrap(), mnemonic.contains(".F"));
    let mut code = Instruction { name: name.to_owned(), ..Instruction::default() };
    code.is_conditional = operands.contains('(');
    let mut operands: Vec<_> = operands.split(", ").collect();
    for index in operands.iter().filter_map(|operand| operand.split_once("[R")) {
        let (number, rest) = index.1.split_once('.').unwrap();
        code.reads.push(((format!("R{number}"), rest.chars().next().unwrap()), false));
    }
    let mut mask = "x".to_owned();
    if !matches!(name, "KIL" | "REP") && mnemonic.contains('.') {
        let result = operands.remove(0).split(" (").next().unwrap();
        let suffix = result.rsplit_once('.').map(|(_, letters)| letters);
        mask = suffix
            .filter(|suffix| suffix.chars().all(|c| "xyzw".contains(c)))
            .unwrap_or("xyzw")
            .into();
        if let Some((register, _)) = register(result) {
            let place = |letter| ((register.to_owned(), letter), is_float || name == "I2F");
            code.writes = mask.chars().map(place).collect();
        }
    }
    let lanes = match name {
        "DP2" | "DP2A" | "TEX" | "TXB" | "TXD" | "TXL" | "TXP" => "xy",
        "DP3" | "DPH" | "NRM" | "RFL" => "xyz",
        "DP4" => "xyzw",
        _ => &mask,
    };
    let reads_floats = is_float || matches!(name, "FLR" | "CEIL" | "TRUNC" | "ROUND");
    for (register, swizzle) in operands.iter().filter_map(|operand| register(operand)) {
        for lane in lanes.chars().map(|letter| "xyzw".find(letter).unwrap()) {
            let letter = match name {
                "SWZ" => operands[1 + lane].chars().last(),
                _ => swizzle.chars().cycle().nth(lane),
            };
            code.reads.push(((register.to_owned(), letter.unwrap()), reads_floats));
        }
    }
    code
}

/// Where control may go from each instruction.
fn successors(lines: &[&str], code: &[Instruction]) -> Vec<Vec<usize>> {
    let mut next: Vec<_> = (1..=code.len()).map(|after| vec![after]).collect();
    let (mut branches, mut loops) = (Vec::new(), Vec::<Vec<usize>>::new());
    let after_calls: Vec<_> = (0..code.len()).filter(|&at| code[at].name == "CAL").collect();
    for (at, instruction) in code.iter().enumerate() {
        match &*instruction.name {
            "IF" => branches.push(at),
            "ELSE" => {
                next[std::mem::replace(branches.last_mut().unwrap(), at)].push(at + 1);
                next[at].clear();
            }
            "ENDIF" => next[branches.pop().unwrap()].push(at),
            "REP" => loops.push(vec![at]),
            "BRK" | "CONT" => {
                loops.last_mut().unwrap().push(at);
                next[at].truncate(instruction.is_conditional.into());
            }
            "ENDREP" => {
                let jumps = loops.pop().unwrap();
                next[at].push(jumps[0] + 1);
                jumps
                    .iter()
                    .for_each(|&jump| next[jump].push(at + usize::from(code[jump].name != "CONT")));
            }
            "CAL" => {
                let label = format!("{}:", &lines[at][4..]);
                next[at] = vec![lines.iter().position(|line| *line == label).unwrap()];
            }
            "RET" => next[at] = after_calls.iter().map(|call| call + 1).collect(),
            _ => {}
        }
    }
    next
}

/// The first instruction that reads a place which can only hold the other type.
fn first_mismatch(text: &str) -> Option<&str> {
    let lines = text.lines().map(|line| line.split(';').next().unwrap().trim());
    let is_declaration =
        |line: &&str| ["TEMP", "PARAM", "ATTRIB"].iter().any(|word| line.contains(word));
    let lines: Vec<_> = lines.filter(|line| !is_declaration(line)).collect();
    let code: Vec<_> = lines.iter().map(|line| parse(line)).collect();
    let next = successors(&lines, &code);
    let (mut before, mut open) = (BTreeMap::from([(0, Held::new())]), BTreeSet::from([0]));
    while let Some(at) = open.pop_first().filter(|&at| at < code.len()) {
        let mut held = before[&at].clone();
        for (place, is_float) in &code[at].writes {
            if !code[at].is_conditional {
                held.remove(&(place.clone(), !is_float));
            }
            held.insert((place.clone(), *is_float));
        }
        for &after in &next[at] {
            if before.get(&after).is_none_or(|known| !held.is_subset(known)) {
                before.entry(after).or_default().extend(held.iter().cloned());
                open.insert(after);
            }
        }
    }
    let mismatches = |&(&at, held): &(&usize, &Held)| {
        let may_hold = |place: &Place, is_float| held.contains(&(place.clone(), is_float));
        let mut reads = code.get(at).into_iter().flat_map(|code| &code.reads);
        reads.any(|(place, is_float)| may_hold(place, !is_float) && !may_hold(place, *is_float))
    };
    before.iter().find(mismatches).map(|(&at, _)| lines[at])
}

#[test]
fn a_mismatch_is_found() {
    let text = "TRUNC.S R0.y, R1.x;\nIF NE.x;\nMOV.S R0.y, {1}.x;\nENDIF;\nMOV.F R1.x, R0.y;";
    assert_eq!(first_mismatch(text), Some("MOV.F R1.x, R0.y"));
    assert_eq!(first_mismatch(&text.replace("MOV.F", "I2F.S")), None);
}

#[test]
fn generated_programs_keep_their_types() {
    for seed in 0..150 {
        let sources = Case::new(seed).in_language(Language::Es100).sources();
        let passes = ["all", "all", "none"][seed as usize % 3].parse().unwrap();
        let options = Options::new(passes, [64, 4][seed as usize % 2]);
        for (source, stage) in
            [(&sources.vertex, Stage::Vertex), (&sources.fragment, Stage::Fragment)]
        {
            let unit = compile(source, stage, &Default::default()).unwrap();
            let shader = tilepipe_opt::alone(&lower_alone(&unit).unwrap(), &options.passes);
            let compiled = tilepipe_gp4::compile(&shader, &options);
            for listing in compiled.preamble.iter().chain([&compiled.main]) {
                assert_eq!(first_mismatch(&listing.text), None, "seed {seed}\n{}", listing.text);
                assert!(!listing.text.contains("TP_bit_casts"), "seed {seed}\n{}", listing.text);
            }
        }
    }
}
