//! Writes a shader as TGSI text.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use tilepipe_ir::{Opcode, Shape, Stage, ValidShader, ValueType};

use crate::idioms::{BRANCHES, EXACT, IDIOMS, LINKS, LOOPS, TAPS};
use crate::{Flavour, samples};

const VERTEX: &str = "VERT
    DCL IN[0], GENERIC[0]
    DCL IN[1], GENERIC[1]
    DCL IN[2], GENERIC[2]
    DCL OUT[0], POSITION, INVARIANT
    DCL OUT[1], GENERIC[0]
    DCL OUT[2], GENERIC[2], RAW
    DCL OUT[3], GENERIC[1]
    DCL SV[0], INSTANCEID
    DCL SV[1], VERTEXID";
const FRAGMENT: &str = "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL IN[1], GENERIC[1], LINEAR
    DCL IN[2], GENERIC[2], CONSTANT
    DCL OUT[0], COLOR, INVARIANT
    DCL OUT[1], COLOR[1]
    DCL OUT[2], COLOR[2], RAW
    DCL OUT[3], COLOR[3]";
const REGISTERS: &str = "
    DCL CONST[0]
    DCL CONST[1..4], ARRAY(1)
    DCL ADDR[0]
    IMM[0] FLT32 {0.0, 1.0, -0.5, 2.0}
    IMM[1] INT32 {0, 1, -1, 3}
    IMM[2] UINT32 {2143289344, 2139095040, 2147483648, 1065353216}
    DCL TEMP[0..2], ARRAY(1)";
const FLOATS: [&str; 6] = ["TEMP[3]", "TEMP[4]", "TEMP[5]", "TEMP[6]", "TEMP[7]", "TEMP[8]"];
const INTEGERS: [&str; 2] = ["TEMP[10]", "TEMP[11]"];
const BOOLEANS: [&str; 2] = ["TEMP[12]", "TEMP[13]"];
const LAST_SCRATCH: usize = 16;
const DEEPEST: usize = 3;
const SUBROUTINES: usize = 2;

struct Writer {
    random: StdRng,
    stage: Stage,
    flavour: Flavour,
    /// How many in a hundred leaves are inputs, which make lanes diverge.
    divergence: u32,
    lines: Vec<String>,
    depth: usize,
    last_temp: usize,
    /// The counters of the loops that are open.
    counters: Vec<String>,
    /// The first subroutine that may be called from here.
    first_callee: usize,
}

/// The shader that this seed gives.
pub fn shader(seed: u64, stage: Stage, flavour: Flavour) -> ValidShader {
    let mut random = StdRng::seed_from_u64(seed);
    let divergence = *[10, 50, 70].choose(&mut random).unwrap();
    let (lines, depth, counters, first_callee) = Default::default();
    let last_temp = LAST_SCRATCH;
    let mut writer = Writer {
        random,
        stage,
        flavour,
        divergence,
        lines,
        depth,
        last_temp,
        counters,
        first_callee,
    };
    writer.main();
    let with_line = |(text, line)| format!("{text} ; line {line}\n");
    let mut code: String = writer.lines.iter().zip(1..).map(with_line).collect();
    let starts = writer.lines.iter().enumerate().filter(|(_, line)| *line == "BGNSUB");
    for (number, (position, _)) in starts.enumerate() {
        code = code.replace(&format!("sub{number}"), &format!(":{position}"));
    }
    let ports = if stage == Stage::Vertex { VERTEX } else { FRAGMENT };
    let invariant = if flavour == Flavour::Invariant { ", INVARIANT" } else { "" };
    let ports = ports.replace(", INVARIANT", invariant);
    let ports = ports.replace("LINEAR", writer.pick(&["LINEAR", "CENTROID"]));
    let samplers = samples::declarations();
    let text = format!("{ports}{samplers}{REGISTERS}\nDCL TEMP[3..{}]\n{code}", writer.last_temp);
    text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

impl Writer {
    fn main(&mut self) {
        FLOATS.iter().for_each(|register| self.emit(&format!("MOV {register}, $l")));
        if self.flavour == Flavour::WholeNumbers {
            (0..5).for_each(|_| self.emit_one_of(EXACT));
            let shows_all = self.random.random();
            return self.outputs(shows_all);
        }
        self.emit("TEX TEMP[3], $l, SAMP[0], 2D; FRC TEMP[7], $l; FSLT TEMP[12], $l, $l");
        let longest = self.pick(&[4, 12, 40]);
        self.block(longest);
        let ending = self.random.random_range(0..12);
        match ending {
            0 => self.convolution(),
            1 => self.repeated_code(),
            _ => {}
        }
        self.outputs(ending < 6);
        for number in 0..SUBROUTINES {
            self.first_callee = number + 1;
            self.emit("BGNSUB");
            self.nested(4);
            self.emit("ENDSUB");
        }
    }

    /// Half of the shaders show nearly all that they computed, and the others leave dead code.
    fn outputs(&mut self, shows_all: bool) {
        self.emit("MOV $O, $f; MOV $O, $f");
        if shows_all {
            self.emit("MOV OUT[0], TEMP[3]; ADD OUT[1], TEMP[4], TEMP[5]; MOV OUT[3], TEMP[6]");
            self.emit("XOR $t, TEMP[10], TEMP[11]; XOR OUT[2], $t, $b");
        } else if self.flavour != Flavour::WholeNumbers && self.random.random() {
            self.emit("MOV OUT[2], $f");
        }
        self.emit("END");
    }

    fn block(&mut self, longest: usize) {
        for _ in 0..self.random.random_range(0..=longest) {
            match self.random.random_range(0..25) {
                0..3 if self.depth < DEEPEST => self.branch(),
                3..5 if self.depth < DEEPEST => self.repeat(),
                5 if self.first_callee < SUBROUTINES => {
                    let callee = self.random.random_range(self.first_callee..SUBROUTINES);
                    self.emit(&format!("CAL sub{callee}"));
                }
                6 => self.emit("MOV $O, $f"),
                7 => self.one_opcode_of(&samples::OPCODES),
                8..14 => self.one_opcode_of(Opcode::ALL),
                _ => self.emit_one_of(IDIOMS),
            }
        }
    }

    fn nested(&mut self, longest: usize) {
        self.depth += 1;
        self.block(longest);
        self.depth -= 1;
    }

    fn branch(&mut self) {
        self.emit_one_of(BRANCHES);
        for closer in &["ELSE", "ENDIF"][self.random.random_range(0..2)..] {
            self.nested(3);
            match self.random.random_range(0..24) {
                0..5 if !self.counters.is_empty() => self.emit("BRK"),
                5..8 if !self.counters.is_empty() => self.emit("CONT"),
                8..14 if self.first_callee > 0 => self.emit("RET"),
                14 => self.emit("RET"),
                15 if self.stage == Stage::Fragment => self.emit("KILL"),
                _ => {}
            }
            self.emit(closer);
        }
    }

    fn repeat(&mut self) {
        self.last_temp += 1;
        let (head, counter) = (self.pick(LOOPS), format!("TEMP[{}]", self.last_temp));
        self.emit(&head.replace(" N", &format!(" {counter}")));
        self.counters.push(counter);
        self.nested(6);
        self.counters.pop();
        self.emit("ENDLOOP");
    }

    fn convolution(&mut self) {
        for _ in 0..self.pick(&[3, 20]) {
            self.emit_one_of(TAPS);
            self.emit("TEX $t, $t, SAMP[0], 2D; MAD TEMP[3], $t, IN[0], TEMP[3]");
        }
    }

    /// A long chain of arithmetic on one register, and the same on another.
    fn repeated_code(&mut self) {
        self.emit("ADD TEMP[3], TEMP[3], IN[0]; ADD TEMP[4], TEMP[4], IN[1]");
        let start = self.lines.len();
        (0..40).for_each(|_| self.emit_one_of(LINKS));
        for register in ["TEMP[3]", "TEMP[4]"] {
            let on_register = |line: &String| {
                line.replace(" N", &format!(" {register}")).replace("|N", &format!("|{register}"))
            };
            let chain: Vec<_> = self.lines[start..start + 40].iter().map(on_register).collect();
            self.lines.extend(chain);
        }
        self.lines.drain(start..start + 40);
    }

    fn one_opcode_of(&mut self, opcodes: &[Opcode]) {
        let opcode = self.pick(opcodes);
        let info = opcode.info();
        let source = |&kind: &ValueType| if kind == ValueType::Int { "$i" } else { "$f" };
        let mut operands: Vec<_> = info.sources.iter().map(source).collect();
        let needs_fragment = matches!(opcode, Opcode::Txb | Opcode::Txb2)
            || matches!(info.shape, Shape::Discard | Shape::Derivative | Shape::FramebufferFetch);
        let mut result = info.result;
        let ending;
        match info.shape {
            _ if needs_fragment && self.stage == Stage::Vertex => return,
            Shape::Flow => return,
            Shape::Discard if self.depth == 0 => return,
            Shape::Texture => {
                (ending, result) = samples::ending(opcode, &mut self.random);
                *operands.last_mut().unwrap() = &ending;
            }
            Shape::FramebufferFetch => operands[0] = self.pick(&["OUT[1]", "OUT[2]"]),
            _ => {}
        }
        let is_address = matches!(opcode, Opcode::Arl | Opcode::Uarl);
        let mark = |kind| if kind == ValueType::Int { "$I" } else { "$F" };
        operands.splice(..0, result.map(|kind| if is_address { "ADDR[0]" } else { mark(kind) }));
        let saturates = result == Some(ValueType::Float) && self.random.random_ratio(1, 5);
        let suffix = if saturates { "_SAT" } else { "" };
        self.emit(&format!("{}{suffix} {}", info.name, operands.join(", ")));
    }

    fn emit_one_of(&mut self, idioms: &[&str]) {
        let idiom = self.pick(idioms);
        self.emit(idiom);
    }

    /// Fills in the marks that [`idioms`](crate::idioms) explains.
    fn emit(&mut self, idiom: &str) {
        let (p, q) = (self.float(), self.float());
        let mut pieces = idiom.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            text += &match &piece[..1] {
                "f" => self.float(),
                "l" => self.leaf().to_owned() + self.swizzle(),
                "i" => self.integer() + self.swizzle(),
                "b" => self.pick(&BOOLEANS).to_owned() + self.swizzle(),
                "F" => self.destination(&FLOATS),
                "I" => self.destination(&INTEGERS),
                "B" => self.destination(&BOOLEANS),
                "A" => self.destination(&["TEMP[ADDR[0].x]", "TEMP[ADDR[0].y+1]", "TEMP[2]"]),
                "O" => self.destination(&["OUT[0]", "OUT[0]", "OUT[1]", "OUT[3]"]),
                "p" => p.clone(),
                "q" => q.clone(),
                _ => "TEMP[14]".to_owned(),
            };
            text += &piece[1..];
        }
        self.lines.extend(text.split("; ").map(str::to_owned));
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn swizzle(&mut self) -> &'static str {
        self.pick(&["", "", "", "", ".xxxx", ".yyyy", ".wwww", ".yzxw", ".wzyx", ".zwzw", ".xxyz"])
    }

    fn leaf(&mut self) -> &'static str {
        let varies = self.random.random_ratio(self.divergence, 100);
        self.pick(if varies { &["IN[0]", "IN[1]"] } else { &["CONST[1]", "CONST[4]", "IMM[0]"] })
    }

    fn float(&mut self) -> String {
        let register = match self.random.random_range(0..24) {
            0..2 if self.flavour != Flavour::WholeNumbers => {
                self.pick(&["CONST[ADDR[0].x+2]", "TEMP[ADDR[0].y+1]", "TEMP[2]", "IMM[2]"])
            }
            2..6 => self.leaf(),
            6..9 => "IMM[0]",
            _ => self.pick(&FLOATS),
        };
        let operand = format!("{register}{}", self.swizzle());
        match self.random.random_range(0..16) {
            0 | 1 => format!("-{operand}"),
            2 => format!("|{operand}|"),
            3 => format!("-|{operand}|"),
            _ => operand,
        }
    }

    fn integer(&mut self) -> String {
        let per_lane: &[_] = match self.stage {
            Stage::Vertex => &["IN[2]", "IN[2]", "SV[0]", "SV[1]"],
            Stage::Fragment => &["IN[2]"],
        };
        let varies = self.random.random_ratio(self.divergence, 100);
        let leaf = if varies { self.pick(per_lane) } else { "CONST[0]" };
        let counter = self.counters.last().cloned().unwrap_or_else(|| leaf.to_owned());
        self.pick(&[INTEGERS[0], INTEGERS[1], leaf, "CONST[0]", "IMM[1]", &counter]).to_owned()
    }

    fn destination(&mut self, registers: &[&str]) -> String {
        self.pick(registers).to_owned()
            + self.pick(&["", "", ".x", ".y", ".w", ".xy", ".yw", ".xyz"])
    }
}
