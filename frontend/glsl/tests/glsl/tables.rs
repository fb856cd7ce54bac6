//! A constant array that is indexed at run time lies among the uniforms, if there is room.

use crate::run::Program;

crate::trials!(a_table_takes_only_spare_registers);

fn a_table_takes_only_spare_registers() {
    // `given` takes one register, and the table six however often it is indexed.
    for (unused, registers) in [(1, 7), (2040, 1)] {
        let declarations = format!(
            "uniform vec4 unused[{unused}];
            struct S {{ uint a; uint b[2]; }};
            const S table[] = S[](S(1u, uint[](2u, 3u)), S(4u, uint[](5u, 6u)));"
        );
        let body = "result.xy = uvec2(table[given.x].a, table[given.x].b[given.y]);";
        let program = Program::with_result(&declarations, body);
        assert_eq!(program.linked.constants.len(), registers);
        for (given, expected) in [([0, 1], [1, 3]), ([1, 0], [4, 5]), ([9, 9], [4, 6])] {
            assert_eq!(program.result([given[0], given[1], 0, 0])[..2], expected);
        }
    }
}
