//! Fills a batch's inputs with the varyings of its quads.

use tilepipe_isa::{Batch, Semantic};
use tilepipe_pipe::{Rect, fixed};

use super::draw::DrawState;
use super::fragments::Quad;
use super::tile::Listed;

pub fn interpolate(quads: &[Quad], list: &[Listed], draw: &DrawState, batch: &mut Batch) {
    if draw.mode.kernels.interpolate(quads, list, draw, batch) {
        return;
    }
    let ports = draw.fragment.shader.code.inputs();
    let samples = draw.setup.samples;
    for (first, quad) in (0..).step_by(4).zip(quads) {
        let (group, visible) = list[quad.entry as usize];
        let [a, b, c] = visible.corners.map(|corner| group.varyings(corner));
        let (edges, positions) = (visible.triangle.edges(), fixed::sample_positions(samples));
        for lane in 0..4 {
            let [x, y] = quad.pixel(lane);
            let pixel = Rect { x, y, width: 1, height: 1 };
            let may_be_partial = samples > 1 && visible.triangle.bounds.intersect(pixel) == pixel;
            let coverage =
                if may_be_partial { fixed::coverage(&edges, x, y, positions) } else { 0 };
            let fragment = visible.triangle.planes.covered_fragment(x, y, samples, coverage);
            for (at, varying) in draw.program.varyings.iter().enumerate() {
                let corners = [a[at], b[at], c[at]].map(f32::to_bits);
                batch.input_mut(varying.input)[varying.component][first + lane] =
                    f32::from_bits(fragment.varying(varying.interpolation, corners));
            }
            for (input, port) in ports.iter().enumerate() {
                if !matches!(port.semantic, Semantic::Generic(_)) {
                    let value = fragment.input(port, Default::default());
                    for (lanes, bits) in batch.input_mut(input).iter_mut().zip(value) {
                        lanes[first + lane] = f32::from_bits(bits);
                    }
                }
            }
        }
    }
}
