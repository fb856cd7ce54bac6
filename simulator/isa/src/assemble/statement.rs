//! Instructions: the arguments that each form takes.

use tilepipe_ir::Stage;

use super::mnemonic::mnemonic;
use super::operand::{components, is_test, test};
use super::{
    Assembler, Pair, Result, Rule, SHADOW_BIAS, child, children, fail, first_child, spelling,
};
use crate::instruction::{Instruction, Selector};
use crate::opcode::{Form, Opcode};

impl<'a> Assembler<'a> {
    pub(super) fn instruction(&mut self, pair: &Pair<'a>) -> Result<()> {
        let head = first_child(pair);
        let start = pair.as_span().start();
        let span = start..start + spelling(pair).len();
        let mut instruction = Instruction {
            mnemonic: mnemonic(&head)?,
            result: None,
            sources: Default::default(),
            test: None,
            texture: None,
            selectors: None,
            target: 0,
            text_line: self.line_at(start),
            source_line: source_lines(&self.text[span.end..]).next().unwrap_or(0),
            span,
        };
        let row = instruction.mnemonic.opcode.row();
        let needs_fragments = matches!(row.opcode, Opcode::Kil | Opcode::Ddx | Opcode::Ddy);
        if needs_fragments && self.assembly.stage == Stage::Vertex {
            return fail(&head, format!("`{}` is for fragment programs only", row.name));
        }
        if row.opcode == Opcode::Txb2 && !self.options.contains(&SHADOW_BIAS) {
            return fail(&head, format!("`TXB2` needs `OPTION {SHADOW_BIAS};`"));
        }
        let arguments: Vec<_> = children(pair).skip(1).collect();
        let (least, most) = argument_count(row.form);
        if !(least..=most).contains(&arguments.len()) {
            let count =
                if least == most { format!("{most}") } else { format!("{least} or {most}") };
            let found = arguments.len();
            return fail(pair, format!("`{}` takes {count} arguments, not {found}", row.name));
        }
        self.arguments(&mut instruction, &arguments)?;
        self.append(instruction, head)
    }

    fn line_at(&mut self, offset: usize) -> u32 {
        let (from, line) = self.line_mark;
        self.line_mark = (offset, line + self.text[from..offset].matches('\n').count() as u32);
        self.line_mark.1
    }

    fn arguments(&mut self, code: &mut Instruction, arguments: &[Pair<'a>]) -> Result<()> {
        match (code.mnemonic.opcode.row().form, arguments) {
            (Form::Compute(kinds), _) => self.result_and_sources(code, arguments, kinds)?,
            (Form::Swizzle, [_, _, x, y, z, w]) => {
                self.result_and_sources(code, arguments, "v")?;
                code.selectors = Some([selector(x)?, selector(y)?, selector(z)?, selector(w)?]);
                check_swizzle_arguments(&arguments[1], &arguments[2..])?;
            }
            (Form::Texture(kinds), _) => {
                self.result_and_sources(code, arguments, kinds)?;
                let access = &arguments[1 + kinds.len()..];
                code.texture = Some(self.texture_access(code.mnemonic.opcode, access)?);
            }
            (Form::If | Form::Kill, [condition]) if condition.as_rule() == Rule::condition => {
                return fail(condition, "this test takes no parentheses");
            }
            (Form::Jump, [condition]) if condition.as_rule() != Rule::condition => {
                return fail(condition, "expected a test in parentheses, such as `(NE.x)`");
            }
            (Form::If | Form::Jump, [condition]) => code.test = Some(test(condition)?),
            (Form::Kill, [condition]) if is_test(condition) => code.test = Some(test(condition)?),
            (Form::Kill | Form::Repeat, [operand]) => {
                code.sources.push(self.source(operand, &code.mnemonic, 0, false)?);
            }
            (Form::Call, [operand]) => {
                let Some(label) = child(operand, Rule::path) else {
                    return fail(operand, "expected a label");
                };
                code.test = child(operand, Rule::condition)
                    .map(|condition| test(&condition))
                    .transpose()?;
                self.call(label);
            }
            _ => {}
        }
        Ok(())
    }

    fn result_and_sources(
        &mut self,
        code: &mut Instruction,
        arguments: &[Pair<'a>],
        kinds: &str,
    ) -> Result<()> {
        let (result, test) = self.result(&arguments[0], &code.mnemonic)?;
        (code.result, code.test) = (Some(result), test);
        for (position, (argument, kind)) in arguments[1..].iter().zip(kinds.chars()).enumerate() {
            code.sources.push(self.source(argument, &code.mnemonic, position, kind == 's')?);
        }
        Ok(())
    }
}

fn argument_count(form: Form) -> (usize, usize) {
    match form {
        Form::Compute(kinds) => (1 + kinds.len(), 1 + kinds.len()),
        Form::Swizzle => (6, 6),
        Form::Texture(kinds) => (kinds.len() + 3, kinds.len() + 4),
        Form::Kill | Form::If | Form::Call => (1, 1),
        Form::Repeat | Form::Jump => (0, 1),
        Form::Bare => (0, 0),
    }
}

/// The numbers in a `; # line 12, 14` that ends an instruction.
pub fn source_lines(after: &str) -> impl Iterator<Item = u32> {
    let comment = after.strip_prefix(';').unwrap_or_default().trim_start_matches([' ', '\t']);
    let list = comment.strip_prefix("# line ").and_then(|rest| rest.lines().next());
    list.unwrap_or_default().split(',').map_while(|number| number.trim().parse().ok())
}

fn selector(argument: &Pair) -> Result<Selector> {
    let text = spelling(argument);
    let choice = match text.trim_start_matches(['+', '-']).trim_start() {
        "0" => 4,
        "1" => 5,
        letter => match components(letter).as_deref() {
            Some(&[component]) => component,
            _ => return fail(argument, "a selector is `0`, `1` or one component"),
        },
    };
    Ok(Selector { choice, negate: text.starts_with('-') })
}

/// The operand of `SWZ` is bare, and its selectors are of one set.
fn check_swizzle_arguments(operand: &Pair, selectors: &[Pair]) -> Result<()> {
    let last_name = child(operand, Rule::path).and_then(|path| children(&path).skip(1).last());
    let suffix = child(operand, Rule::name).or(last_name);
    let is_swizzled = suffix.is_some_and(|suffix| components(suffix.as_str()).is_some());
    if is_swizzled
        || [Rule::sign, Rule::absolute].iter().any(|&rule| child(operand, rule).is_some())
    {
        return fail(operand, "the operand of `SWZ` takes no swizzle, sign or bars");
    }
    let letters = selectors.iter().flat_map(|selector| spelling(selector).chars());
    match components(&letters.filter(char::is_ascii_alphabetic).collect::<String>()) {
        Some(_) => Ok(()),
        None => fail(&selectors[0], "the selectors are all of `xyzw` or all of `rgba`"),
    }
}
