//! A shader finds each member of a uniform block where the reflection says that it is.
//! `snapshots/es300_linking.txt` compares that with the standard layout.

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use tilepipe_glsl::{BlockMember, Scalar};

use crate::run::{Program, World};

crate::trials!(random_members_lie_where_reflected, an_index_stays_within_its_array);

const TYPES: [&str; 12] = [
    "float", "vec2", "vec3", "uvec4", "int", "bool", "bvec3", "mat2", "mat3", "mat2x4", "mat4x3",
    "mat3x2",
];

/// Fields named `m0` and on, which may be of the first `structs` of `S0`, `S1` and `S2`.
fn fields(random: &mut StdRng, structs: usize, layouts: &[&str]) -> String {
    let field = |position| {
        let ty = match random.random_range(0..TYPES.len() + 2 * structs) {
            basic if basic < TYPES.len() => TYPES[basic].to_owned(),
            other => format!("S{}", other % structs),
        };
        let layout = layouts[random.random_range(0..layouts.len())];
        format!("{layout} {ty} m{position}{};", ["", "", "[2]"][random.random_range(0..3)])
    };
    (0..3).map(field).collect()
}

/// Each word of the buffer in slot `n` holds `n` and its own offset, or is zero.
fn word(slot: u32, offset: u32) -> u32 {
    if offset.is_multiple_of(12) { 0 } else { slot << 16 | offset }
}

fn world(program: &Program) -> World {
    let buffers = program.linked.blocks.iter().map(|block| {
        let register = |at: u32| [0, 4, 8, 12].map(|lane| word(block.slot, 16 * at + lane));
        (0..block.size / 16).map(register).collect()
    });
    World { buffers: buffers.collect(), ..World::default() }
}

/// An expression for a random component of `member`, and the word that it must give.
fn component(random: &mut StdRng, member: &BlockMember, slot: u32) -> (String, u32) {
    let ty = member.ty;
    let [element, column, row] = [member.array_len.unwrap_or(1), ty.columns.into(), ty.rows.into()]
        .map(|count| random.random_range(0..count));
    let (major, minor) = if member.row_major { (row, column) } else { (column, row) };
    let offset =
        member.offset + element * member.array_stride + major * member.matrix_stride + 4 * minor;
    let mut path = member.name.trim_start_matches("B").to_owned();
    let indices =
        [(member.array_len.is_some(), element), (ty.columns > 1, column), (ty.rows > 1, row)];
    path.extend(indices.iter().filter(|(has, _)| *has).map(|(_, index)| format!("[{index}]")));
    // `given` is zero, which makes about half of the indices known only at run time.
    let vary = |part: &str| match part.strip_suffix(']') {
        Some(start) if random.random() => format!("{start}u + given.x]"),
        _ => part.to_owned(),
    };
    let path: String = path.split_inclusive(']').map(vary).collect();
    let word = word(slot, offset);
    match ty.scalar {
        Scalar::Float => (format!("floatBitsToUint(b[1]{path})"), word),
        Scalar::Int | Scalar::Uint => (format!("uint(b[1]{path})"), word),
        Scalar::Bool => (format!("uint(b[1]{path} == true)"), (word != 0).into()),
    }
}

fn random_members_lie_where_reflected() {
    for seed in 0..150 {
        let random = &mut StdRng::seed_from_u64(seed);
        let structs: String =
            (0..3).map(|n| format!("struct S{n} {{ {} }};", fields(random, n, &[""]))).collect();
        let orders = ["", "layout(row_major)", "layout(column_major)"];
        let members = fields(random, 3, &orders);
        let block =
            format!("{structs} {} uniform B {{ {members} }} b[2];", orders[seed as usize % 3]);
        let reflected = Program::with_result(&block, "").linked;
        let reads = [(); 4].map(|()| {
            let member = random.random_range(reflected.blocks[1].members.clone());
            component(random, &reflected.block_members[member], reflected.blocks[1].slot)
        });
        let expected = reads.each_ref().map(|(_, word)| *word);
        let direct = format!("result = uvec4({});", reads.map(|(text, _)| text).join(", "));
        // A copy reads each member as a whole.
        let plain = orders.iter().fold(members.clone(), |text, order| text.replace(order, ""));
        let copy = format!(
            "struct C {{ {plain} }} c = C(b[1].m0, b[1].m1, b[1].m2); {}",
            direct.replace("b[1]", "c")
        );
        for body in [direct, copy] {
            let program = Program::with_result(&block, &body);
            assert_eq!(program.run(&world(&program)).targets[0], expected, "{block}\n{body}");
        }
    }
}

fn an_index_stays_within_its_array() {
    let block = "uniform B { uint before; uint pair[2]; uint after; };";
    let program =
        Program::with_result(block, "result.xy = uvec2(pair[given.x], pair[int(given.y)]);");
    let world = World { given: [5, u32::MAX, 0, 0], ..world(&program) };
    assert_eq!(program.run(&world).targets[0][..2], [word(1, 32), word(1, 16)]);
}
