//! What a shader compiles to, as text for people.

use std::fmt::{self, Write};

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, Inst, Value};
use cranelift_codegen::write::{self, FuncWriter};
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};
use tilepipe_ir::ValidShader;

use crate::kernel::with_translations;
use crate::module::{CodeModule, MachineCode};
use crate::{CompileError, Generator, Options, dialect, isa};

/// Which stage of the compilation to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Listing {
    /// The Cranelift IR that every generator takes.
    Clif,
    /// The generator's machine code.
    Asm,
}

/// Prints the preamble of `shader`, if it has one, and then the rest. Comments give the line that
/// each run of instructions comes from, and its text if the GLSL `source` is given.
pub fn listing(
    shader: &ValidShader,
    listing: Listing,
    source: Option<&str>,
    options: &Options,
) -> Result<String, CompileError> {
    let lines: Vec<&str> = source.unwrap_or_default().lines().collect();
    let isa = isa::native()?;
    with_translations(shader, options, &**isa, |preamble, main| {
        let mut text = String::new();
        for translation in preamble.iter().chain([&main]) {
            let (function, mut comments) =
                (&translation.function, Comments { lines: &lines, last: 0 });
            let printed = match listing {
                Listing::Clif => write::decorate_function(&mut comments, &mut text, function),
                Listing::Asm => {
                    let code =
                        options.generator.define(&mut CodeModule::new(isa), translation)?.code;
                    writeln!(text, "{}:", function.name).and_then(|()| {
                        print_code(&code, options.generator, &mut comments, &mut text)
                    })
                }
            };
            printed.expect("a string takes any text");
            for (number, service) in translation.interface.services.iter().enumerate() {
                text += &format!("; call {number}: {service:?}\n");
            }
            text.push('\n');
        }
        Ok(text)
    })
}

/// Writes a comment whenever the GLSL line changes.
struct Comments<'a> {
    lines: &'a [&'a str],
    last: u32,
}

impl Comments<'_> {
    fn reach(&mut self, line: u32, out: &mut dyn Write) -> fmt::Result {
        if line == 0 || line == std::mem::replace(&mut self.last, line) {
            return Ok(());
        }
        match self.lines.get(line as usize - 1) {
            Some(text) => writeln!(out, "    ; line {line}: {}", text.trim()),
            None => writeln!(out, "    ; line {line}"),
        }
    }
}

impl FuncWriter for Comments<'_> {
    fn write_block_header(
        &mut self,
        out: &mut dyn Write,
        function: &Function,
        block: Block,
        _: usize,
    ) -> fmt::Result {
        write::write_block_header(out, function, block, 4)
    }

    fn write_instruction(
        &mut self,
        out: &mut dyn Write,
        function: &Function,
        _: &SecondaryMap<Value, Vec<Value>>,
        inst: Inst,
        _: usize,
    ) -> fmt::Result {
        self.reach(dialect::line(function.srcloc(inst)), out)?;
        writeln!(out, "    {}", function.dfg.display_inst(inst))
    }
}

fn print_code(
    code: &MachineCode,
    generator: Generator,
    comments: &mut Comments,
    out: &mut String,
) -> fmt::Result {
    let text = &code.bytes[code.text.clone()];
    let mut lines = code.lines.iter().peekable();
    let mut start_line = |offset: usize, out: &mut String| {
        while let Some(&(_, line)) = lines.next_if(|(start, _)| *start <= offset) {
            comments.reach(line, out)?;
        }
        write!(out, "    {:04x}  ", code.text.start + offset)
    };
    if generator == Generator::Cranelift && !cfg!(target_arch = "x86_64") {
        // The disassembler knows x86 alone.
        return text.chunks(4).enumerate().try_for_each(|(index, word)| {
            start_line(4 * index, out)?;
            writeln!(out, ".byte {word:?}")
        });
    }
    let mut formatter = IntelFormatter::new();
    formatter.options_mut().set_space_after_operand_separator(true);
    formatter.options_mut().set_branch_leading_zeros(false);
    for instruction in Decoder::with_ip(64, text, code.text.start as u64, DecoderOptions::NONE) {
        start_line(instruction.ip() as usize - code.text.start, out)?;
        formatter.format(&instruction, out);
        let literal =
            instruction.is_ip_rel_memory_operand().then(|| instruction.ip_rel_memory_address());
        if let Some(&bytes) = literal.and_then(|at| code.bytes.get(at as usize..)?.first_chunk()) {
            write!(
                out,
                "  ; {:#010x} = {:?}",
                u32::from_le_bytes(bytes),
                f32::from_le_bytes(bytes)
            )?;
        }
        out.push('\n');
    }
    Ok(())
}
