//! A built-in function gives one value, whichever arguments are constants, and optimised or not.

use libtest_mimic::Trial;
use tilepipe_glsl::{OptimizerOptions, Stage, compile, lower_alone};
use tilepipe_ir::{Environment, Interpreter, Quad, Sample};

use crate::{any_language, trial};

const NUMBERS: [f32; 9] = [0.0, 1.0, -1.0, 0.5, 2.0, 3.0, 4.0, -0.37, 49.0];

/// `A`, `B` and `C` are the arguments.
const CALLS: &str = "radians(A) degrees(A) sin(A) tan(A) asin(A) acos(A) atan(A) atan(A,B) pow(A,B) \
    exp(A) log(A) exp2(A) log2(A) sqrt(A) inversesqrt(A) fract(A) mod(A,B) min(A,B) max(A,B) \
    max(sqrt(A),B) min(B,log(A)) clamp(A,B,C) mix(A,B,C) smoothstep(A,B,C) length(vec2(A,B)) \
    distance(vec2(A,B),vec2(C)) normalize(vec2(A,B)).x cross(vec3(A,B,C),vec3(B,C,A)).x \
    reflect(vec2(A,B),vec2(C,0.8)).x refract(vec2(A,0.3),vec2(0.6,B),C).x";

pub fn trials() -> Vec<Trial> {
    let check = |call| trial(&format!("built_ins::{call}"), move || has_one_value(call));
    CALLS.split_whitespace().map(check).collect()
}

fn has_one_value(call: &str) {
    let arity = ['A', 'B', 'C'].iter().filter(|&&name| call.contains(name)).count() as u32;
    // Every case of one or two arguments, and a seventh of those of three.
    for case in (0..NUMBERS.len().pow(arity)).step_by(if arity == 3 { 7 } else { 1 }) {
        let numbers = [0, 1, 2].map(|at| NUMBERS[case / NUMBERS.len().pow(at) % NUMBERS.len()]);
        let constant = evaluate(call, numbers, 0, &OptimizerOptions::none());
        for variables in 1..1 << arity {
            for options in [OptimizerOptions::none(), OptimizerOptions::default()] {
                let value = evaluate(call, numbers, variables, &options);
                let is_same = value == constant || value.is_nan() && constant.is_nan();
                assert!(is_same, "{numbers:?}, {variables:#b}, {options}: {value}, not {constant}");
            }
        }
    }
}

/// The arguments in the mask `variables` come from an attribute. A sum follows, which the optimiser
/// would like to fuse with the function's last step.
fn evaluate(call: &str, numbers: [f32; 3], variables: u32, options: &OptimizerOptions) -> f32 {
    let call = (0..3).fold(call.to_owned(), |call, at| {
        let is_variable = variables >> at & 1 != 0;
        let argument =
            if is_variable { format!("a[{at}]") } else { format!("({:?})", numbers[at]) };
        call.replace(['A', 'B', 'C'][at], &argument)
    });
    let source = format!("attribute vec4 a; void main() {{ gl_Position = vec4({call} + a.w); }}");
    let unit = compile(&source, Stage::Vertex, &any_language()).unwrap();
    let mut interpreter =
        Interpreter::new(&tilepipe_opt::alone(&lower_alone(&unit).unwrap(), options));
    interpreter.inputs[0][0] = [numbers[0], numbers[1], numbers[2], -0.3].map(f32::to_bits);
    interpreter.run(1, &[], &mut Nothing).unwrap();
    f32::from_bits(interpreter.outputs[0][0][0])
}

struct Nothing;

impl Environment for Nothing {
    fn sample(&mut self, _: &Sample<'_, 4>) -> Quad<[u32; 4]> {
        unreachable!("no call samples")
    }

    fn framebuffer(&mut self, _: u16, _: usize) -> [f32; 4] {
        unreachable!("no call reads a target")
    }
}
