//! Writes allocated code as text.

use std::collections::BTreeSet;
use std::fmt::Write;

use tilepipe_ir::{Interpolation, Semantic, Shader, Stage, SystemValue, TextureTarget};

use crate::Listing;
use crate::code::{
    Address, Bank, Code, Instruction, LETTERS, Lane, Opcode, Place, Shape, Term, Test, Type,
    is_one_source, same_register,
};

/// Where the comments start.
const COMMENT_COLUMN: usize = 64;

/// Writing to a `String` cannot fail.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{ let _ = write!($text, $($format)*); }};
}

struct Printer<'a> {
    shader: &'a Shader,
    varying_arrays: &'a [Option<u32>],
    text: String,
    options: BTreeSet<&'static str>,
    declarations: BTreeSet<Declaration>,
    registers: u32,
    spills: u32,
    /// The literals that hold a NaN or an infinity, which have no spelling as floats.
    raw_literals: Vec<[u32; 4]>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Declaration {
    Varying(u32),
    Table(u16),
    Buffer(u16),
    Array(u16),
    Discard,
}

/// `varying_arrays` has the first slot of each array that stands for varyings.
pub fn listing(code: &Code, shader: &Shader, varying_arrays: &[Option<u32>]) -> Listing {
    let (text, options, declarations, raw_literals) = Default::default();
    let mut printer = Printer {
        shader,
        varying_arrays,
        text,
        options,
        declarations,
        registers: 0,
        spills: 0,
        raw_literals,
    };
    printer.options.extend(code.nests_deeply.then_some("TP_deep_nesting"));
    printer.options.extend(code.casts_bits.then_some("TP_bit_casts"));
    let mut depth = 0;
    for instruction in &code.instructions {
        depth -= usize::from(instruction.opcode.closes_block());
        printer.line(instruction, depth);
        depth += usize::from(instruction.opcode.opens_block());
    }
    let labels = code.instructions.iter().filter(|line| line.opcode == Opcode::Label).count();
    let start = if labels > 0 { "main:\n" } else { "" };
    Listing {
        text: format!("{}{start}{}END\n", printer.head(), printer.text),
        instructions: (code.instructions.len() - labels) as u32,
        registers: printer.registers,
    }
}

impl Printer<'_> {
    fn head(&self) -> String {
        let shader = self.shader;
        let mut head =
            String::from(if shader.stage == Stage::Vertex { "!!NVvp4.0\n" } else { "!!NVfp4.0\n" });
        self.options.iter().for_each(|option| put!(head, "OPTION {option};\n"));
        for (bits, number) in self.raw_literals.iter().zip(0..) {
            let [x, y, z, w] = bits;
            put!(head, "UINT PARAM bits{number} = {{{x:#x}, {y:#x}, {z:#x}, {w:#x}}};\n");
        }
        for declaration in &self.declarations {
            match *declaration {
                Declaration::Varying(input) => {
                    let port = shader.inputs[input as usize];
                    let how = match port.interpolation {
                        Interpolation::Constant => "FLAT ",
                        Interpolation::Linear => "NOPERSPECTIVE ",
                        Interpolation::Centroid => "CENTROID ",
                        Interpolation::Perspective => "",
                    };
                    if let Semantic::Generic(slot) = port.semantic {
                        put!(head, "{how}ATTRIB varying{slot} = fragment.attrib[{slot}];\n");
                    }
                }
                Declaration::Table(number) => {
                    let array = shader.constant_arrays[usize::from(number)];
                    let (first, last) = (array.first, array.first + array.len - 1);
                    put!(head, "PARAM table{number}[] = {{program.local[{first}..{last}]}};\n");
                }
                Declaration::Buffer(slot) => {
                    let last = shader.uniform_buffers[usize::from(slot) - 1] - 1;
                    put!(head, "BUFFER4 buffer{slot}[] = {{program.buffer[{slot}][0..{last}]}};\n");
                }
                Declaration::Array(number) => {
                    let len = shader.temp_arrays[usize::from(number)].len;
                    if let Some(&Some(first)) = self.varying_arrays.get(usize::from(number)) {
                        let last = first + len - 1;
                        put!(
                            head,
                            "ATTRIB array{number}[] = {{fragment.attrib[{first}..{last}]}};\n"
                        );
                    } else {
                        put!(head, "TEMP array{number}[{len}];\n");
                    }
                }
                Declaration::Discard => head += "TEMP RC;\n",
            }
        }
        if self.spills > 0 {
            put!(head, "TEMP spill[{}];\n", self.spills);
        }
        if self.registers > 0 {
            let names: Vec<_> = (0..self.registers).map(|number| format!("R{number}")).collect();
            put!(head, "TEMP {};\n", names.join(", "));
        }
        head
    }

    fn line(&mut self, instruction: &Instruction, depth: usize) {
        if instruction.opcode == Opcode::Label {
            return put!(self.text, "sub{}:\n", instruction.target);
        }
        let start = self.text.len();
        self.text.extend(std::iter::repeat_n("  ", depth.min(16)));
        self.instruction(instruction);
        // Tools read the comment only if nothing but blanks comes between it and the semicolon.
        self.text.push(';');
        for (position, line) in instruction.lines.iter().enumerate() {
            if position == 0 {
                let padding = COMMENT_COLUMN.saturating_sub(self.text.len() - start);
                self.text.extend(std::iter::repeat_n(' ', padding));
            }
            put!(self.text, "{}{line}", if position == 0 { " # line " } else { ", " });
        }
        self.text.push('\n');
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let opcode = instruction.opcode;
        let swizzles =
            opcode == Opcode::Mov && !is_one_source(&instruction.sources[0], same_register);
        self.mnemonic(instruction, if swizzles { "SWZ" } else { opcode.row().name });
        if let Some(first) = instruction.results.first() {
            self.text.push(' ');
            self.register(first.place);
            if instruction.results.len() < 4 {
                let is_written = |at: &usize| {
                    instruction.results.iter().any(|lane| lane.place.component() == *at)
                };
                self.text.push('.');
                self.text.extend((0..4).filter(is_written).map(|at| LETTERS[at]));
            }
        }
        match (&instruction.test, opcode) {
            (Some(test), Opcode::If | Opcode::Kil) => put!(self.text, " {}", spell_test(test, &[])),
            (Some(test), _) => put!(self.text, " ({})", spell_test(test, &instruction.results)),
            (None, Opcode::Cal) => put!(self.text, " sub{}", instruction.target),
            (None, _) => {}
        }
        for position in 0..instruction.sources.len() {
            self.text += if instruction.results.is_empty() { " " } else { ", " };
            let lanes = spread(instruction, position);
            if swizzles {
                self.selectors(lanes);
            } else {
                self.source(lanes, instruction.source_type());
            }
        }
        if opcode.samples() {
            self.texture(instruction);
        }
    }

    fn texture(&mut self, instruction: &Instruction) {
        let target = self.shader.samplers[instruction.target as usize].target;
        let name = match target {
            TextureTarget::D2 => "2D",
            TextureTarget::D3 => "3D",
            TextureTarget::Cube => "CUBE",
            TextureTarget::D2Array => "ARRAY2D",
            TextureTarget::Shadow2D => "SHADOW2D",
            TextureTarget::Shadow2DArray => "SHADOWARRAY2D",
            TextureTarget::ShadowCube => "SHADOWCUBE",
        };
        put!(self.text, ", texture[{}], {name}", instruction.target);
        if instruction.offset != [0; 3] {
            let axes = instruction.offset[..target.offset_axes()].iter().map(i8::to_string);
            put!(self.text, ", ({})", Vec::from_iter(axes).join(", "));
        }
        self.options.extend((instruction.opcode == Opcode::Txb2).then_some("TP_shadow_bias"));
    }

    fn mnemonic(&mut self, instruction: &Instruction, name: &str) {
        self.text += name;
        if !instruction.sources.is_empty() && instruction.opcode != Opcode::Txq {
            put!(self.text, ".{}", instruction.data_type.suffix());
        }
        if instruction.saturate {
            self.text += ".SAT";
        }
        self.text += instruction.sets.map_or("", |register| [".CC", ".CC1"][usize::from(register)]);
        if instruction.source_type() == Type::Float && instruction.terms().any(has_no_spelling) {
            self.text += ".NTC";
        }
    }

    fn source(&mut self, lanes: [Term; 4], data_type: Type) {
        let first = lanes[0];
        if first.is_literal() {
            return self.literal(lanes, data_type);
        }
        let bar = if first.absolute { "|" } else { "" };
        self.text.extend([if first.negate { "-" } else { "" }, bar]);
        self.register(first.place);
        self.text.extend(swizzle(lanes.map(|term| term.place.component())));
        self.text += bar;
    }

    fn literal(&mut self, lanes: [Term; 4], data_type: Type) {
        let bits = lanes.map(|term| if let Place::Literal(bits) = term.place { bits } else { 0 });
        let is_scalar = bits == [bits[0]; 4];
        if data_type == Type::Float && lanes.iter().any(has_no_spelling) {
            put!(self.text, "bits{}{}", self.raw_literals.len(), if is_scalar { ".x" } else { "" });
            return self.raw_literals.push(bits);
        }
        self.text.push('{');
        for (position, &bits) in bits[..if is_scalar { 1 } else { 4 }].iter().enumerate() {
            self.text += if position > 0 { ", " } else { "" };
            match data_type {
                Type::Signed => put!(self.text, "{}", bits.cast_signed()),
                Type::Unsigned if bits < 1 << 16 => put!(self.text, "{bits}"),
                Type::Unsigned => put!(self.text, "{bits:#x}"),
                Type::Float => put!(self.text, "{:?}", f32::from_bits(bits)),
            }
        }
        self.text += if is_scalar { "}.x" } else { "}" };
    }

    fn selectors(&mut self, lanes: [Term; 4]) {
        let read = lanes.iter().find(|term| !term.is_literal()).expect("`SWZ` reads a register");
        self.register(read.place);
        for term in lanes {
            match term.place {
                Place::Literal(bits) => put!(self.text, ", {}", f32::from_bits(bits)),
                place => {
                    put!(
                        self.text,
                        ", {}{}",
                        if term.negate { "-" } else { "" },
                        LETTERS[place.component()]
                    );
                }
            }
        }
    }

    fn register(&mut self, place: Place) {
        let bank = match place {
            Place::Fixed(bank, _) => bank,
            Place::Literal(_) => unreachable!("a literal is in no register"),
            Place::Var(var) => {
                self.registers = self.registers.max(var.0 / 4 + 1);
                return put!(self.text, "R{}", var.0 / 4);
            }
        };
        match bank {
            Bank::Input(input) => self.input(input),
            Bank::Output(output) => self.output(output),
            Bank::Uniform(register) => put!(self.text, "program.local[{register}]"),
            Bank::System(SystemValue::VertexId) => self.text += "vertex.id",
            Bank::System(SystemValue::InstanceId) => self.text += "vertex.instance",
            Bank::Target(output) => {
                self.options.insert("TP_framebuffer_fetch");
                if let Semantic::Color(target) = self.shader.outputs[output as usize].semantic {
                    put!(self.text, "fragment.target[{target}]");
                }
            }
            Bank::Table(address) => self.member("table", Declaration::Table, address),
            Bank::Buffer(address) => self.member("buffer", Declaration::Buffer, address),
            Bank::Memory(address) => self.member("array", Declaration::Array, address),
            Bank::Spill(member) => {
                self.spills = self.spills.max(member + 1);
                put!(self.text, "spill[{member}]");
            }
            Bank::Discard => {
                self.declarations.insert(Declaration::Discard);
                self.text += "RC";
            }
        }
    }

    fn member(&mut self, name: &str, declaration: fn(u16) -> Declaration, address: Address) {
        self.declarations.insert(declaration(address.array));
        put!(self.text, "{name}{}[", address.array);
        if let Some(index) = address.index {
            self.register(Place::Var(index));
            put!(self.text, ".{}", LETTERS[index.index() % 4]);
        }
        match (address.index, address.offset) {
            (Some(_), 0) => self.text.push(']'),
            (Some(_), offset) => put!(self.text, " + {offset}]"),
            (None, offset) => put!(self.text, "{offset}]"),
        }
    }

    fn input(&mut self, input: u32) {
        let port = self.shader.inputs[input as usize];
        match (port.semantic, self.shader.stage, port.interpolation) {
            (Semantic::Generic(slot), Stage::Vertex, _) => put!(self.text, "vertex.attrib[{slot}]"),
            (Semantic::Generic(slot), _, Interpolation::Perspective) => {
                put!(self.text, "fragment.attrib[{slot}]");
            }
            (Semantic::Generic(slot), ..) => {
                self.declarations.insert(Declaration::Varying(input));
                put!(self.text, "varying{slot}");
            }
            (Semantic::Face, ..) => self.text += "fragment.facing",
            (Semantic::PointCoord, ..) => {
                self.options.insert("TP_point_coord");
                self.text += "fragment.pointcoord";
            }
            _ => self.text += "fragment.position",
        }
    }

    fn output(&mut self, output: u32) {
        match (self.shader.outputs[output as usize].semantic, self.shader.stage) {
            (Semantic::Generic(slot), _) => put!(self.text, "result.attrib[{slot}]"),
            (Semantic::Color(0), _) => self.text += "result.color",
            (Semantic::Color(target), _) => {
                self.options.insert("ARB_draw_buffers");
                put!(self.text, "result.color[{target}]");
            }
            (Semantic::PointSize, _) => self.text += "result.pointsize",
            (_, Stage::Vertex) => self.text += "result.position",
            (_, Stage::Fragment) => self.text += "result.depth",
        }
    }
}

fn has_no_spelling(term: &Term) -> bool {
    matches!(term.place, Place::Literal(bits) if !f32::from_bits(bits).is_finite())
}

/// What each of a source's four components reads.
fn spread(instruction: &Instruction, position: usize) -> [Term; 4] {
    let source = &instruction.sources[position];
    let is_scalar = source.iter().all(|term| *term == source[0]);
    let mut lanes = [None; 4];
    for (lane, &term) in source.iter().enumerate() {
        let follows_result = instruction.shape() == Shape::Lanewise;
        lanes[if follows_result { instruction.results[lane].place.component() } else { lane }] =
            Some(term);
    }
    // Unused components read themselves if that spares the swizzle.
    let in_place = lanes
        .iter()
        .enumerate()
        .all(|(at, term)| term.is_none_or(|term| term.place.component() == at));
    std::array::from_fn(|at| {
        lanes[at].unwrap_or_else(|| match source[0].place {
            _ if is_scalar => source[0],
            Place::Literal(_) => Term::literal(0),
            Place::Var(var) if in_place => {
                Term { place: Place::Var(crate::code::Var(var.0 & !3 | at as u32)), ..source[0] }
            }
            Place::Fixed(bank, _) if in_place => {
                Term { place: Place::Fixed(bank, at as u8), ..source[0] }
            }
            _ => source[source.len() - 1],
        })
    })
}

fn swizzle(components: [usize; 4]) -> impl Iterator<Item = char> {
    let count = match components {
        [0, 1, 2, 3] => 0,
        _ if components == [components[0]; 4] => 2,
        _ => 5,
    };
    std::iter::once('.').chain(components.map(|at| LETTERS[at])).take(count)
}

fn spell_test(test: &Test, results: &[Lane]) -> String {
    let lane = |at| match results {
        [] => at,
        _ => results.iter().position(|lane| lane.place.component() == at).unwrap_or(0),
    };
    let components =
        std::array::from_fn(|at| test.lanes[lane(at).min(test.lanes.len() - 1)].index());
    test.rule
        .name()
        .chars()
        .chain((test.register == 1).then_some('1'))
        .chain(swizzle(components))
        .collect()
}
