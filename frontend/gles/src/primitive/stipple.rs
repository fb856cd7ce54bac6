//! Cuts a stippled line into its dashes.

use glam::DVec2;
use tilepipe_pipe::fixed::SUBPIXEL_BITS;

use super::state::LineState;

/// More than any line in a viewport has. Rounding can leave a huge one longer after clipping.
const MAX_STEPS: u32 = 1 << 16;

/// The steps along a line that each take one count of the stipple.
pub(super) struct Steps {
    count: u32,
    /// The share of the line at which step 0 starts, and the share that each step takes.
    first: f64,
    each: f64,
}

impl Steps {
    /// Rectangles that are one pixel long, as a smooth line has.
    pub fn of_length([from, to]: [DVec2; 2]) -> Self {
        let length = from.distance(to);
        Self { count: MAX_STEPS.min(length.ceil() as u32), first: 0.0, each: 1.0 / length }
    }

    /// The fragments of an aliased line: the diamonds that it leaves, along its major axis.
    pub fn of_fragments(ends: [DVec2; 2], width: f64) -> Self {
        let grid = f64::from(1 << SUBPIXEL_BITS);
        let [from, to] = ends.map(|end| (end * grid).round() / grid);
        let major = usize::from((to - from).x.abs() < (to - from).y.abs());
        let (run, minor) = (to[major] - from[major], 1 - major);
        let direction = run.signum();
        // The centre of the first pixel whose diamond is yet to be left, with the rasteriser's ties.
        let next_center = |mut end: DVec2| {
            end[minor] -= (width.round() - 1.0) / 2.0;
            let center = end.ceil() - 0.5;
            let offset = end - center;
            let reach = offset.abs().element_sum();
            let is_inside = reach < 0.5 || (reach == 0.5 && offset.x > 0.0);
            let has_left = !is_inside && (offset[major] > 0.0) == (direction > 0.0);
            center[major] + if has_left { direction } else { 0.0 }
        };
        let [first, last] = [from, to].map(next_center);
        // A dash that starts or ends short of a centre leaves no doubt about that pixel.
        let start = first - direction / 4.0;
        let count = MAX_STEPS.min(((last - first) * direction) as u32);
        Self { count, first: (start - from[major]) / run, each: 1.0 / run.abs() }
    }

    /// The line's own ends stay where they are.
    fn share(&self, step: u32) -> f64 {
        match step {
            0 => 0.0,
            _ if step == self.count => 1.0,
            _ => (self.first + f64::from(step) * self.each).clamp(0.0, 1.0),
        }
    }
}

impl LineState {
    /// Where each dash starts and ends, as shares of the line in the window. `counter` moves on.
    pub(super) fn dashes(
        self,
        steps: Steps,
        counter: &mut u32,
    ) -> impl Iterator<Item = [f64; 2]> + use<> {
        let start = *counter;
        *counter = (start + steps.count) % (16 * self.repeat);
        let is_drawn =
            move |step: u32| self.pattern >> ((start + step) / self.repeat % 16) & 1 != 0;
        let mut end = 0;
        std::iter::from_fn(move || {
            let first = (end..steps.count).find(|&step| is_drawn(step))?;
            end = (first..steps.count).find(|&step| !is_drawn(step)).unwrap_or(steps.count);
            Some([steps.share(first), steps.share(end)])
        })
    }
}
