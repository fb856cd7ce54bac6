//! What each texture function of GLSL ES 3.00 asks of the sampler.

use tilepipe_ir::Lod::{self, Bias, Explicit, Gradients, Implicit, Size, Texel};

use crate::run::{Program, Request, TEXEL, World};

crate::trials!(functions_ask_for_their_arguments, results_have_the_type_of_the_sampler);

/// The request that `call` makes of the sampler `s`, where `p` is `vec4(2, 4, 6, 8)`.
fn request(sampler: &str, call: &str) -> Request {
    let body = format!("vec4 p = vec4(given); result = uvec4(uint({call}));");
    let program = Program::with_result(&format!("uniform lowp {sampler} s;"), &body);
    let world = program.run(&World { given: [2, 4, 6, 8], ..World::default() });
    assert_eq!(world.requests.len(), 1, "{call}");
    world.requests[0].clone()
}

/// A sampler type, a call, then the coordinates, reference, level of detail and offset.
type Case = (&'static str, &'static str, &'static [f32], Option<f32>, Lod<f32>, [i8; 3]);

const NONE: [i8; 3] = [0; 3];
const SLOPES: Lod<f32> = Gradients([2.0, 4.0, 0.0], [6.0, 8.0, 0.0]);

const CASES: &[Case] = &[
    ("sampler2D", "texture(s, p.xy)", &[2.0, 4.0], None, Implicit, NONE),
    ("isampler2DArray", "texture(s, p.xyz, 3.0)", &[2.0, 4.0, 6.0], None, Bias(3.0), NONE),
    ("sampler2DShadow", "texture(s, p.xyz, 3.0)", &[2.0, 4.0], Some(6.0), Bias(3.0), NONE),
    ("samplerCubeShadow", "texture(s, p, 3.0)", &[2.0, 4.0, 6.0], Some(8.0), Bias(3.0), NONE),
    ("sampler2DArrayShadow", "texture(s, p)", &[2.0, 4.0, 6.0], Some(8.0), Implicit, NONE),
    ("usampler2D", "textureProj(s, p.xyw)", &[0.25, 0.5], None, Implicit, NONE),
    ("sampler2D", "textureProj(s, p, 3.0)", &[0.25, 0.5], None, Bias(3.0), NONE),
    ("sampler2DShadow", "textureProjLod(s, p, 3.0)", &[0.25, 0.5], Some(0.75), Explicit(3.0), NONE),
    ("samplerCube", "textureLod(s, p.xyz, 3.0)", &[2.0, 4.0, 6.0], None, Explicit(3.0), NONE),
    (
        "sampler2D",
        "textureOffset(s, p.xy, ivec2(-8, 7), 3.0)",
        &[2.0, 4.0],
        None,
        Bias(3.0),
        [-8, 7, 0],
    ),
    (
        "sampler3D",
        "textureProjOffset(s, p, ivec3(1, 2, 3))",
        &[0.25, 0.5, 0.75],
        None,
        Implicit,
        [1, 2, 3],
    ),
    (
        "sampler2D",
        "textureLodOffset(s, p.xy, 3.0, ivec2(1))",
        &[2.0, 4.0],
        None,
        Explicit(3.0),
        [1, 1, 0],
    ),
    (
        "sampler2DArrayShadow",
        "textureGradOffset(s, p, p.xy, p.zw, ivec2(1, 2))",
        &[2.0, 4.0, 6.0],
        Some(8.0),
        SLOPES,
        [1, 2, 0],
    ),
    ("sampler2D", "textureProjGrad(s, p, p.xy, p.zw)", &[0.25, 0.5], None, SLOPES, NONE),
];

fn functions_ask_for_their_arguments() {
    for &(sampler, call, coords, reference, lod, offset) in CASES {
        let mut asked = request(sampler, call);
        if let Gradients(across, up) = &mut asked.lod {
            (across[2], up[2]) = (0, 0);
        }
        assert_eq!(&asked.coords.map(f32::from_bits)[..coords.len()], coords, "{call}");
        let rest = (asked.reference, asked.lod.map(f32::from_bits), asked.offset);
        assert_eq!(rest, (reference, lod, offset), "{call}");
    }
    let fetch = request("sampler2DArray", "texelFetchOffset(s, ivec3(p), 3, ivec2(-1, 1))");
    assert_eq!(
        (&fetch.coords[..3], fetch.lod, fetch.offset),
        (&[2, 4, 6][..], Texel(3), [-1, 1, 0])
    );
    assert_eq!(request("samplerCubeShadow", "textureSize(s, int(p.y))").lod, Size(4));
}

fn results_have_the_type_of_the_sampler() {
    let [x, y, z, w] = TEXEL;
    for (sampler, value, expected) in [
        ("usampler2D", "texture(s, vec2(0))", TEXEL),
        ("isampler3D", "-texelFetch(s, ivec3(0), 0)", [x, y, z, w].map(u32::wrapping_neg)),
        ("sampler2DShadow", "floatBitsToUint(texture(s, vec3(0))), 1, 2, 3", [x, 1, 2, 3]),
        ("sampler2DArray", "textureSize(s, 0), 1", [x, y, z, 1]),
        ("samplerCube", "textureSize(s, 0), 1, 2", [x, y, 1, 2]),
    ] {
        let body = format!("result = uvec4({value});");
        let program = Program::with_result(&format!("uniform lowp {sampler} s;"), &body);
        assert_eq!(program.result([0; 4]), expected, "{value}");
    }
}
