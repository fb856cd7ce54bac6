//! Which pixels of the window a zoomed image covers, and which of its own those show.

use std::ops::Range;

use tilepipe_pipe::{Rect, fixed::WEIGHT_BITS};

/// The least part of a texel that a sampler tells apart.
const SUBTEXEL: f64 = 1.0 / (1 << WEIGHT_BITS) as f64;

/// Where an image lands.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// The window coordinates of the corner of its first pixel.
    pub origin: [f32; 2],
    pub zoom: [f32; 2],
}

/// A part of an image that fits in a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Piece {
    pub source: Rect,
    pub window: Rect,
    /// From window coordinates to that texture's: the scales, then the biases.
    pub mapping: [f32; 4],
}

/// A piece along one axis.
#[derive(Clone)]
struct Span {
    source: Range<u32>,
    window: Range<u32>,
    scale: f32,
    bias: f32,
}

impl Placement {
    fn spans(
        self,
        axis: usize,
        source: Range<u32>,
        bounds: Range<u32>,
        max_side: u32,
    ) -> impl Iterator<Item = Span> + Clone {
        let (origin, zoom) = (f64::from(self.origin[axis]), f64::from(self.zoom[axis]));
        // With a whole zoom, an origin on the grid covers the same centres, and none on a border.
        let origin = if zoom.fract() == 0.0 { (origin - 0.5).ceil() } else { origin };
        // A centre on a border shows the texel to its right or above it, however those are ordered.
        let at_zero = -origin / zoom - if zoom < 0.0 { SUBTEXEL } else { 0.0 };
        let covered = move |part: &Range<u32>| {
            let [a, b] = [part.start, part.end].map(|edge| {
                let first_beyond = (origin + zoom * f64::from(edge) - 0.5).ceil();
                (first_beyond as u32).clamp(bounds.start, bounds.end)
            });
            a.min(b)..a.max(b)
        };
        let shown = move |window: &Range<u32>, within: &Range<u32>| {
            let [a, b] = [window.start, window.end - 1].map(|pixel| {
                let texel = (f64::from(pixel) + 0.5) / zoom + at_zero + SUBTEXEL / 2.0;
                (texel as u32).clamp(within.start, within.end - 1)
            });
            a.min(b)..a.max(b) + 1
        };
        let whole = covered(&source);
        let is_seen = !whole.is_empty() && origin.is_finite() && zoom.is_finite();
        let seen = if is_seen { shown(&whole, &source) } else { 0..0 };
        seen.clone().step_by(max_side as usize).filter_map(move |start| {
            let source = start..seen.end.min(start + max_side);
            let window = Some(covered(&source)).filter(|window| !window.is_empty())?;
            let side = source.len() as f64;
            let (scale, bias) = (1.0 / zoom / side, (at_zero - f64::from(start)) / side);
            Some(Span { source, window, scale: scale as f32, bias: bias as f32 })
        })
    }

    /// Splits what is seen of `source` within `bounds` into pieces of at most `max_side` texels.
    pub fn pieces(self, source: Rect, bounds: Rect, max_side: u32) -> impl Iterator<Item = Piece> {
        let ranges = |rect: Rect| [rect.x..rect.x + rect.width, rect.y..rect.y + rect.height];
        let [columns, rows] = [0, 1].map(|axis| {
            self.spans(axis, ranges(source)[axis].clone(), ranges(bounds)[axis].clone(), max_side)
        });
        let rect = |x: &Range<u32>, y: &Range<u32>| Rect {
            x: x.start,
            y: y.start,
            width: x.end - x.start,
            height: y.end - y.start,
        };
        rows.flat_map(move |y| {
            columns.clone().map(move |x| Piece {
                source: rect(&x.source, &y.source),
                window: rect(&x.window, &y.window),
                mapping: [x.scale, y.scale, x.bias, y.bias],
            })
        })
    }
}

#[test]
fn pieces_cover_each_pixel_once_with_the_texel_that_the_specification_gives() {
    let (image, window) = (0..23, 3..40);
    for origin in [-7.0, 0.0, 2.5, 2.51, 19.25, 45.5] {
        for zoom in [1.0, -1.0, 2.0, -3.0, 0.5, -0.25, 1.5, 0.0] {
            let placement = Placement { origin: [origin; 2], zoom: [zoom; 2] };
            let mut shown = Vec::new();
            for span in placement.spans(0, image.clone(), window.clone(), 5) {
                shown.extend(span.window.map(|pixel| {
                    let coordinate = (pixel as f32 + 0.5) * span.scale + span.bias;
                    let subtexels = coordinate * (span.source.len() << WEIGHT_BITS) as f32;
                    (pixel, span.source.start + (subtexels.round() as u32 >> WEIGHT_BITS))
                }));
            }
            shown.sort_unstable();
            let holds = |texel: u32, centre: f32| {
                let [a, b] = [texel, texel + 1].map(|edge| origin + zoom * edge as f32);
                (a.min(b)..a.max(b)).contains(&centre)
            };
            let expected = window.clone().filter_map(|pixel| {
                Some((pixel, image.clone().find(|&texel| holds(texel, pixel as f32 + 0.5))?))
            });
            assert_eq!(shown, expected.collect::<Vec<_>>(), "at {origin}, zoomed by {zoom}");
        }
    }
}
