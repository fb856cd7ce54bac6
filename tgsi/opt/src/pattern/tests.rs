use super::{Table, Variable};
use crate::rules::EXACT;
use crate::ssa::Program;

fn table(text: &str) -> Result<Table<()>, String> {
    Table::read(text, |_| Ok(())).map_err(|error| error.to_string())
}

#[test]
fn a_malformed_rule_is_refused_with_its_line_and_fault() {
    for (text, fault) in [
        ("(plus a b) -> a", "no operation `plus`"),
        ("(uadd.f16 a b) -> a", "no operation `uadd.f16`"),
        ("(add a:odd b) -> a", "no condition `odd`"),
        ("(add a z) -> a", "`z` is no variable and no literal"),
        ("(add a b", "the rule ends too early"),
        ("(add a b) -> (DP2.F [a b", "the rule ends too early"),
        ("(add a b) => a", "a rule is `PATTERN -> RESULT`"),
        ("(add a b) -> (DP2.F [a c] b)", "the pattern has no `c`"),
        ("(add [a b] c) -> a", "SSA has no vectors"),
    ] {
        assert_eq!(table(&format!("# comment\n{text}")).unwrap_err(), format!("line 2: {fault}"));
    }
}

#[test]
fn every_order_of_operations_that_commute_is_offered_in_turn() {
    let shader = "VERT
        DCL IN[0], GENERIC[0]
        DCL OUT[0].x, POSITION
        DCL TEMP[0]
        MUL TEMP[0].xy, IN[0].xzzz, IN[0].ywww
        ADD OUT[0].x, TEMP[0].xxxx, TEMP[0].yyyy
        END";
    let program = Program::from_tgsi(&shader.parse().unwrap());
    let (sum, table) = (program.output(0)[0], table("(add (mul a b) c) -> a").unwrap());
    let pattern = &table.candidates(&program, sum).next().unwrap().pattern;
    let mut firsts = Vec::new();
    let last = pattern.find(&EXACT.subject(&program, None), sum, |found| {
        firsts.push(program[found[Variable(0)]].op.to_string());
        firsts.len() == 4
    });
    assert_eq!(firsts, ["in0.x", "in0.y", "in0.z", "in0.w"]);
    assert_eq!(last.unwrap().covered(), [sum, program[sum].args[1]]);
}
