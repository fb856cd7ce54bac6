//! What each texture instruction asks for, and which ones the validator refuses.

use tilepipe_ir::{Environment, Interpreter, Lod, ParseError, Quad, Sample, ValidShader, Vec4};

fn parse(view: &str, code: &str) -> Result<ValidShader, ParseError> {
    format!(
        "FRAG\nDCL OUT[0], COLOR\nDCL SVIEW[0], {view}\nIMM[0] FLT32 {{1, 2, 3, 4}}
        IMM[1] FLT32 {{5, 6, 7, 8}}\n{code}\nEND"
    )
    .parse()
}

/// The first three coordinates, the reference, the level of detail and the offset.
type Request = ([f32; 3], Option<f32>, Lod<f32>, [i8; 3]);

struct Recorder(Option<Request>);

impl Environment for Recorder {
    fn sample(&mut self, request: &Sample<'_, 4>) -> Quad<Vec4> {
        let [s, t, r, _] = request.coords_of(0);
        self.0 = Some((
            [s, t, r],
            request.reference.map(|row| row[0]),
            request.lod_of(0),
            request.offset,
        ));
        Quad::default()
    }

    fn framebuffer(&mut self, _: u16, _: usize) -> [f32; 4] {
        unreachable!("nothing fetches")
    }
}

#[test]
fn operands_find_their_place_in_the_request() {
    let gradients = Lod::Gradients([5.0, 6.0, 7.0], [1.0, 2.0, 3.0]);
    for (view, code, reference, lod, offset) in [
        ("2D_ARRAY", "TXB OUT[0], IMM[0], SAMP[0], (-8, 7, 0)", None, Lod::Bias(4.0), [-8, 7, 0]),
        ("SHADOW2D_ARRAY", "TEX OUT[0], IMM[0], SAMP[0]", Some(4.0), Lod::Implicit, [0; 3]),
        ("SHADOWCUBE", "TXB2 OUT[0], IMM[0], IMM[1].y, SAMP[0]", Some(4.0), Lod::Bias(6.0), [0; 3]),
        ("SHADOWCUBE", "TXD OUT[0], IMM[0], IMM[1], IMM[0], SAMP[0]", Some(4.0), gradients, [0; 3]),
        (
            "3D, UINT",
            "TXF OUT[0], IMM[0], SAMP[0], 3D, (1, 2, -3)",
            None,
            Lod::Texel(4.0),
            [1, 2, -3],
        ),
        ("SHADOW2D", "TXQ OUT[0], IMM[0], SAMP[0]", None, Lod::Size(1.0), [0; 3]),
    ] {
        let mut recorder = Recorder(None);
        Interpreter::new(&parse(view, code).unwrap()).run(0xf, &[], &mut recorder).unwrap();
        assert_eq!(recorder.0, Some(([1.0, 2.0, 3.0], reference, lod, offset)), "{code}");
    }
}

#[test]
fn an_instruction_that_does_not_suit_its_sampler_is_refused() {
    for (view, code, message) in [
        ("SHADOWCUBE", "TXB OUT[0], IMM[0], SAMP[0]", "TXB cannot read a SHADOWCUBE texture"),
        ("SHADOW2D_ARRAY", "TXL OUT[0], IMM[0], SAMP[0]", "TXL cannot read"),
        ("2D_ARRAY", "TXP OUT[0], IMM[0], SAMP[0]", "TXP cannot read"),
        ("2D", "TXB2 OUT[0], IMM[0], IMM[0], SAMP[0]", "TXB2 cannot read"),
        ("CUBE", "TXF OUT[0], IMM[0], SAMP[0]", "TXF cannot read"),
        ("SHADOW2D", "TXF OUT[0], IMM[0], SAMP[0]", "TXF cannot read"),
        ("2D", "TXF OUT[0], -IMM[0], SAMP[0]", "takes no modifier"),
        ("CUBE", "TEX OUT[0], IMM[0], SAMP[0], (1, 0, 0)", "an offset along 0 axes"),
        ("2D_ARRAY", "TEX OUT[0], IMM[0], SAMP[0], (0, 0, 1)", "an offset along 2 axes"),
        ("2D", "TEX OUT[0], IMM[0], SAMP[0], (8, 0, 0)", "runs from -8 to 7"),
        ("2D", "TEX OUT[0], IMM[0], SAMP[0], (0.5, 0, 0)", "no texel offset"),
        ("2D", "MOV OUT[0], IMM[0], (1, 0, 0)", "MOV takes no texel offset"),
        ("2D, SINT", "TEX_SAT OUT[0], IMM[0], SAMP[0]", "no float result"),
        ("SHADOW2D, UINT", "NOP", "compares depths"),
        ("2D, DOUBLE", "NOP", "unsupported return type `DOUBLE`"),
    ] {
        let error = parse(view, code).unwrap_err();
        assert!(error.message.contains(message), "{message}: {error}");
    }
}
