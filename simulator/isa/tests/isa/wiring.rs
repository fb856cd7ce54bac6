//! What a program asks of the machine around it.

use tilepipe_isa::{
    Batch, BufferLoad, CoreProgram, Lanes, Lod, Mask, Register, Sample, Unplugged, Wiring,
};

use crate::{fragment, run_on};

/// Keeps a log. A sample is answered with its coordinates plus 100 for each texel of offset, and
/// word `w` of buffer `n` is the float `1000 n + w`.
#[derive(Default)]
pub struct Recorder {
    pub issued: Vec<(u32, Mask)>,
    /// Lane 0 of the last sample: its third coordinate and its reference.
    layer_and_reference: (f32, Option<f32>),
    /// The buffer, components and uniformity of each load.
    loads: Vec<(u32, u8, bool)>,
}

fn integers(lanes: &Lanes) -> Lanes {
    lanes.map(|bits| bits.to_bits().cast_signed() as f32)
}

impl Wiring for Recorder {
    fn sample(&mut self, sample: &Sample, out: &mut Register) {
        self.layer_and_reference = (sample.coords[2][0], sample.reference.map(|lanes| lanes[0]));
        let is_texel = matches!(sample.lod, Lod::Texel(_));
        for (axis, out) in out[..2].iter_mut().enumerate() {
            let coords =
                if is_texel { integers(sample.coords[axis]) } else { *sample.coords[axis] };
            *out = coords.map(|at| at + f32::from(sample.offset[axis]) * 100.0);
        }
        out[2] = [sample.sampler as f32; 64];
        out[3] = match sample.lod {
            Lod::Zero => [0.; 64],
            Lod::Implicit => [-1.; 64],
            Lod::Bias(lod) | Lod::Explicit(lod) => *lod,
            Lod::Gradients(_, down) => *down[1],
            Lod::Texel(level) => integers(level),
            Lod::Size(level) => {
                let size = |base: u32| [f32::from_bits(base >> level[0].to_bits()); 64];
                return *out = [16, 8, 6, 0].map(size);
            }
        };
    }

    fn load_buffer(&mut self, load: &BufferLoad, out: &mut Register) {
        self.loads.push((load.buffer, load.components.0, load.is_uniform));
        load.answer(out, |word| ((1000 * load.buffer + word) as f32).to_bits());
    }

    fn fetch_color(&mut self, target: u16, _: Mask, out: &mut Register) {
        *out = [[f32::from(target); 64]; 4];
    }

    fn issue(&mut self, instruction: u32, mask: Mask) {
        self.issued.push((instruction, mask));
    }
}

#[test]
fn texture_requests() {
    let cases = [
        ("TEX R, {.25, .5}, texture[3], 2D;", [0.25, 0.5, 3., -1.]),
        ("TXP R, {1, 2, 0, 4}, texture, 2D;", [0.25, 0.5, 0., -1.]),
        ("TXB R, {1, 2, 0, 4}, texture, 1D;", [1., 0.5, 0., 4.]),
        ("TXL R, {4, 2, 0, 3}, texture, RECT;", [0.25, 0.25, 0., 3.]),
        ("TXD R, {0, 0}, {1, 2}, {3, 4}, texture, 2D, (4, -2);", [400., -200., 0., 4.]),
        ("TXF R, {1, -3, 0, 2}, texture, 2D, (1, 0);", [101., -3., 0., 2.]),
        ("TXF R, {5, 3}, texture, RECT;", [5., 3., 0., 1.]),
        ("TXF R, {5, 3, 0, 0}, texture, 1D;", [5., 0., 0., 0.]),
        ("TEX.U T, {1, 2}, texture, 2D; MOV.U R, T;", [1., 2., 0., -1.]),
        ("TXQ T, 1, texture, 3D; I2F R.xyz, T;", [8., 4., 3., 0.]),
        ("TXQ T, 0, texture, ARRAY1D; I2F R.xy, T;", [16., 6., 0., 0.]),
    ];
    for (body, expected) in cases {
        let (colors, _) = run_on(&fragment(body), 1, &mut Recorder::default()).unwrap();
        assert_eq!(colors, [expected], "{body}");
    }
    let text = "!!NVfp4.0 OPTION TP_framebuffer_fetch; MOV result.color, fragment.target[2]; END";
    let fetched = run_on(&CoreProgram::assemble(text).unwrap(), 1, &mut Recorder::default());
    assert_eq!(fetched.unwrap().0, [[2.; 4]]);
}

#[test]
fn layers_and_references_are_where_table_x17_has_them() {
    for (target, expected) in [
        ("ARRAY1D", (2., None)),
        ("ARRAY2D", (3., None)),
        ("SHADOWARRAY1D", (2., Some(3.))),
        ("SHADOWARRAY2D", (3., Some(4.))),
        ("SHADOWCUBE", (3., Some(4.))),
    ] {
        let (body, mut wiring) =
            (format!("TEX R, {{1, 2, 3, 4}}, texture, {target};"), Recorder::default());
        run_on(&fragment(&body), 1, &mut wiring).unwrap();
        assert_eq!(wiring.layer_and_reference, expected, "{target}");
    }
}

#[test]
fn a_shadow_cube_takes_its_bias_from_a_second_operand() {
    let text = "!!NVfp4.0 OPTION TP_shadow_bias;
        TXB2 result.color, {1, 2, 3, 4}, {6, 7}.y, texture[5], SHADOWCUBE; END";
    let (program, mut wiring) = (CoreProgram::assemble(text).unwrap(), Recorder::default());
    assert_eq!(run_on(&program, 1, &mut wiring).unwrap().0, [[1., 2., 5., 7.]]);
    assert_eq!(wiring.layer_and_reference, (3., Some(4.)));
    assert!(program.needs_quads());
}

#[test]
fn each_lane_reads_its_own_member_of_a_buffer() {
    let read = |body: &str| {
        let program = fragment(&format!("TRUNC.S T, lane; {body}"));
        run_on(&program, 0b1011, &mut Recorder::default()).unwrap().0
    };
    let vectors = read("BUFFER4 b[] = {program.buffer[2][10..13]}; MOV R, b[T.x + 1].wzyx;");
    let clamped = [2055., 2054., 2053., 2052.];
    assert_eq!(vectors, [[2047., 2046., 2045., 2044.], [2051., 2050., 2049., 2048.], clamped]);
    let words = read("BUFFER b[8] = {program.buffer[31]}; SUB R, b[T.x], b[7].y;");
    assert_eq!(words, [[-7.; 4], [-6.; 4], [-4.; 4]]);
}

#[test]
fn an_operand_in_a_buffer_is_one_load_of_the_components_in_use() {
    let program = fragment(
        "BUFFER4 a = program.buffer[3][1]; BUFFER4 b[4] = {program.buffer[1]};
         MAD R.xy, a.wywy, b[T.x].z, program.local[0];",
    );
    assert_eq!((program.buffers(), program.info()[0].buffer_reads), (&[1, 3][..], 2));
    let mut wiring = Recorder::default();
    run_on(&program, 1, &mut wiring).unwrap();
    assert_eq!(wiring.loads[..2], [(3, 0b1010, true), (1, 0b0100, false)]);
}

#[test]
fn the_instance_is_apart_from_the_vertex() {
    let text = "!!NVvp4.0 MAD.S result.attrib[0], vertex.instance.x, 10, vertex.id.x; END";
    let (program, mut batch) = (CoreProgram::assemble(text).unwrap(), Batch::new());
    assert!(program.uses_instance_id() && !fragment("").uses_instance_id());
    batch.bind(&program, &[]);
    batch.vertex_id_mut().fill(f32::from_bits(3));
    batch.instance_id_mut()[..2].copy_from_slice(&[4, 5].map(f32::from_bits));
    batch.run(&program, 0b11, &mut Unplugged).unwrap();
    assert_eq!(integers(&batch.output(0)[0])[..2], [43., 53.]);
}
