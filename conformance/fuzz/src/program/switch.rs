//! `switch`, with labels that fall through and a `default` anywhere or nowhere.

use super::types::Type;
use super::{OPAQUE_ZERO, Writer};

impl Writer {
    pub(super) fn switch(&mut self) {
        self.blocks_left -= 1;
        let (ty, suffix) = self.dice.pick(&[(Type::Int(1), ""), (Type::Uint(1), "u")]);
        let selector = format!("({} & 3{suffix})", self.expression(ty, 1));
        let (count, first) = (self.dice.between(1..=3), self.dice.between(0..=3));
        let default = self.dice.between(0..=count);
        let label = |arm| (arm != default).then(|| format!("{}{suffix}", (first + arm) % 4));
        let labels: Vec<_> = (0..count).map(label).collect();
        let arms: Vec<_> = labels.iter().map(|_| self.arm()).collect();
        let heads = if self.respell(2) {
            self.open_as_branches(ty, &selector, &labels)
        } else {
            self.line(format_args!("switch ({selector}) {{"));
            let head = |label: &Option<_>| match label {
                Some(value) => format!("case {value}:"),
                None => "default:".into(),
            };
            labels.iter().map(head).collect()
        };
        for (head, arm) in heads.iter().zip(arms) {
            self.line(format_args!("{head} {{"));
            self.text += &arm;
            self.line("}");
        }
        self.line("}");
    }

    fn arm(&mut self) -> String {
        let block = self.block();
        match self.dice.between(0..=5) {
            0 => block,
            1 => block + &self.jump_line(),
            2 => format!(
                "{block}{}if ({}) break;\n",
                self.indent(1),
                self.expression(Type::Bool(1), 1)
            ),
            _ => format!("{block}{}break;\n", self.indent(1)),
        }
    }

    /// An arm runs if its own label or an earlier one matches. A `switch` stays, for `break`.
    fn open_as_branches(
        &mut self,
        ty: Type,
        selector: &str,
        labels: &[Option<String>],
    ) -> Vec<String> {
        // Not a name of `new_name`, which both spellings must call alike.
        let name = format!("selector{}", self.depth);
        self.line(format_args!("switch ({OPAQUE_ZERO}) {{ default: {ty} {name} = {selector};"));
        let others = labels.iter().flatten().map(|value| format!(" && {name} != {value}"));
        let no_other = format!("true{}", String::from_iter(others));
        let matches = |label: &Option<_>| match label {
            Some(value) => format!("{name} == {value}"),
            None => no_other.clone(),
        };
        let matches: Vec<_> = labels.iter().map(matches).collect();
        (1..=labels.len()).map(|count| format!("if ({})", matches[..count].join(" || "))).collect()
    }
}
