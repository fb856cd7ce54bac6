//! Instructions and registers, shader by shader.

use anyhow::{Context, Result, ensure};
use tilepipe_isa::CoreProgram;

use crate::Report;
use crate::cgc::Cgc;
use crate::corpus::Shader;

struct Row<'a> {
    name: &'a str,
    /// Ours, then cgc's.
    instructions: [u32; 2],
    registers: [u32; 2],
    preamble: u32,
}

impl Row<'_> {
    fn is_too_long(&self) -> bool {
        let [ours, theirs] = self.instructions;
        ours > theirs + 2 && 10 * ours > 11 * theirs
    }
}

/// Measures the first `most` shaders that both compilers accept.
pub fn measure(
    title: &str,
    shaders: &[Shader],
    most: usize,
    cgc: &Cgc,
    lists_each: bool,
    report: &mut Report,
) -> Result<()> {
    let (mut rows, mut unassembled) = (Vec::new(), Vec::new());
    let (mut refused_by_cgc, mut refused_by_us) = (0, Vec::new());
    for shader in shaders {
        if rows.len() == most {
            break;
        }
        let Some(theirs) = cgc.compile(shader)? else {
            refused_by_cgc += 1;
            continue;
        };
        let Ok(ours) = shader.compile() else {
            refused_by_us.push(&shader.name);
            continue;
        };
        let texts =
            [&ours.main].into_iter().chain(&ours.preamble).map(|listing| listing.text.as_str());
        cgc.keep(shader, ".gp4", &texts.collect::<String>())?;
        let program =
            CoreProgram::assemble(&ours.main.text).with_context(|| shader.name.clone())?;
        if let Err(error) = CoreProgram::assemble(&theirs.text) {
            unassembled.push(format!("  - {}: {error}", shader.name));
        }
        rows.push(Row {
            name: &shader.name,
            instructions: [program.info().len() as u32, theirs.instructions],
            registers: [program.registers(), theirs.registers],
            preamble: ours.preamble.map_or(0, |preamble| preamble.instructions),
        });
    }
    ensure!(!rows.is_empty(), "no shader of {title} is accepted by both compilers");
    report.line(format!("## Size: {title}, {} shaders\n", rows.len()));
    table(&rows, lists_each, report);
    targets(&rows, report);
    let count = unassembled.len();
    report.target(count == 0, format!("our assembler refuses {count} of cgc's programs"));
    unassembled.iter().for_each(|line| report.line(line));
    let count = refused_by_us.len();
    report.line(format!("- left out: {refused_by_cgc} that cgc refuses, and {count} that we do"));
    refused_by_us.iter().for_each(|name| report.line(format!("  - {name}")));
    report.line("");
    Ok(())
}

fn total<'a>(rows: &[Row]) -> Row<'a> {
    let sum = |figure: &dyn Fn(&Row) -> u32| rows.iter().map(figure).sum();
    Row {
        name: "total",
        instructions: [0, 1].map(|side| sum(&|row| row.instructions[side])),
        registers: [0, 1].map(|side| sum(&|row| row.registers[side])),
        preamble: sum(&|row| row.preamble),
    }
}

fn table(rows: &[Row], lists_each: bool, report: &mut Report) {
    report.line("| Shader | Instructions | Preamble | cgc's | Registers | cgc's |");
    report.line("|---|--:|--:|--:|--:|--:|");
    let listed = rows.iter().filter(|row| lists_each || row.is_too_long());
    for Row { name, instructions: [a, b], registers: [c, d], preamble } in
        listed.chain([&total(rows)])
    {
        report
            .line(format!("| {} | {a} | {preamble} | {b} | {c} | {d} |", name.replace('|', "\\|")));
    }
    report.line("");
}

fn targets(rows: &[Row], report: &mut Report) {
    let Row { instructions: [ours, theirs], registers, preamble, .. } = total(rows);
    let [main, all] = [ours, ours + preamble].map(|count| f64::from(count) / f64::from(theirs));
    report.target(main <= 0.9, format!("{main:.3}× cgc's instructions; at most 0.90×"));
    report.target(all <= 1.0, format!("{all:.3}× with preambles; at most 1.0×"));
    let ratio = f64::from(registers[0]) / f64::from(registers[1]);
    report.target(registers[0] <= registers[1], format!("{ratio:.3}× its registers; at most 1.0×"));
    let count = rows.iter().filter(|row| row.is_too_long()).count();
    report.target(count == 0, format!("{count} shaders are longer by over 10% and 2 instructions"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shader_is_too_long_only_past_both_margins() {
        let row = |instructions| Row { name: "", instructions, registers: [1; 2], preamble: 0 };
        let verdicts =
            [[5, 3], [6, 3], [110, 100], [111, 100]].map(|counts| row(counts).is_too_long());
        assert_eq!(verdicts, [false, true, false, true]);
    }

    #[test]
    fn preambles_count_towards_their_own_target() {
        let mut report = Report::default();
        targets(
            &[Row { name: "", instructions: [8, 10], registers: [2; 2], preamble: 3 }],
            &mut report,
        );
        assert_eq!(report.misses, 1);
        assert!(report.text.contains("MISSED: 1.100× with preambles"));
    }
}
