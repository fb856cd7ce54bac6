//! Resolves and blits between a scene's draws.

use tilepipe_capture::Call;
use tilepipe_pipe::{Aspect, Blit, Filter, Image, Rect, TextureDesc};

use super::{Scene, any_format};
use crate::dice::Dice;

impl Scene {
    /// Sends each target's samples through a single-sampled image and back.
    pub(super) fn resolve_and_reload(&mut self) {
        for (image, desc) in self.targets.clone() {
            let id = self.create_texture(TextureDesc { samples: 1, ..desc });
            let copy =
                |dst, src| Call::CopyTexture { dst, origin: [0, 0], src, rect: desc.level_rect(0) };
            self.calls.extend([
                copy(Image::base(id), image),
                Call::Invalidate(image),
                copy(image, Image::base(id)),
                Call::DestroyTexture(id),
            ]);
        }
    }

    /// From a target to a new image, and sometimes from either back to the target.
    pub(super) fn random_blit(&mut self, dice: &mut Dice) {
        let target @ (_, TextureDesc { format, samples, .. }) = dice.pick(&self.targets);
        let format = match format.is_color() && samples == 1 && dice.one_in(2) {
            true => any_format(dice, |any| any.is_color_target() && format.converts_to(any)),
            false => format,
        };
        let desc = TextureDesc::flat(format, dice.between(1..=20), dice.between(1..=9));
        let copy = (Image::base(self.create_texture(desc)), desc);
        self.copies.push(copy);
        self.calls.push(Call::Blit(blit(dice, target, copy)));
        if samples == 1 && dice.one_in(3) {
            let source = dice.pick(&[copy, target]);
            self.calls.push(Call::Blit(blit(dice, source, target)));
        }
    }
}

fn blit(dice: &mut Dice, src: (Image, TextureDesc), dst: (Image, TextureDesc)) -> Blit {
    let [source, whole] = [src, dst].map(|(image, desc)| desc.level_rect(image.level));
    let from = corners(dice, source);
    let to = if dice.one_in(3) { from } else { corners(dice, whole) };
    let inner = Rect { x: 1, y: dice.between(0..=1), ..whole };
    let bounds = if dice.one_in(4) { whole.intersect(inner) } else { whole };
    let format = src.1.format;
    let aspect = match (format.depth_bits() > 0, format.has_stencil()) {
        (false, false) => Aspect::Color,
        (true, false) => Aspect::Depth,
        (false, true) => Aspect::Stencil,
        (true, true) => dice.pick(&[Aspect::Depth, Aspect::Stencil, Aspect::DepthStencil]),
    };
    let filter = dice.pick(&[Filter::Nearest, Filter::Linear]);
    Blit { src: src.0, from, dst: dst.0, to, bounds, filter, aspect }
}

/// Those of `rect`, or others near them; perhaps mirrored.
fn corners(dice: &mut Dice, rect: Rect) -> [[i32; 2]; 2] {
    let [[left, right], [bottom, top]] = [rect.width, rect.height].map(|side| {
        let mut ends = [0, side.cast_signed()].map(|end| end + dice.pick(&[0, 0, 0, -2, -1, 1, 3]));
        if dice.one_in(4) {
            ends.reverse();
        }
        ends
    });
    [[left, bottom], [right, top]]
}
