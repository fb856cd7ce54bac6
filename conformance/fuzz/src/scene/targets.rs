//! The images that a scene draws into.

use tilepipe_capture::Call;
use tilepipe_glsl::{Linked, Scalar};
use tilepipe_pipe::Format::{self, *};
use tilepipe_pipe::{
    Binding, Framebuffer, Image, MAX_COLOR_TARGETS, TextureDesc, TextureKind, Viewport,
};

use super::{Scene, TAME_SIZE, any_format, scalar_of};
use crate::dice::Dice;

impl Scene {
    pub(super) fn tame_target(&mut self) -> [u32; 2] {
        let desc = TextureDesc::flat(Rgba8, TAME_SIZE, TAME_SIZE);
        let color = Image::base(self.create_texture(desc));
        self.targets.push((color, desc));
        let (colors, [width, height]) = ([Some(color), None, None, None], [TAME_SIZE; 2]);
        self.bind_framebuffer(Framebuffer { colors, width, height, ..Framebuffer::default() })
    }

    /// Mostly a few pixels of 32-bit channels, which show every bit and cost little.
    pub(super) fn random_targets(&mut self, dice: &mut Dice, linked: &Linked) -> [u32; 2] {
        let sides = if dice.one_in(12) { 20..=72 } else { 3..=6 };
        let [width, height] = [0; 2].map(|_| dice.between(sides.clone()));
        let formats = self.color_formats(dice, linked);
        let has_floats = formats.iter().flatten().all(|&format| scalar_of(format) == Scalar::Float);
        let rarity = if formats[0] == Some(Rgba8) {
            2
        } else if self.plan.is_es3() {
            4
        } else {
            16
        };
        let samples = if has_floats && dice.one_in(rarity) { 4 } else { 1 };
        let usual = [None, None, Some(Z16), Some(Z24x8), Some(Z24S8), Some(Z24S8), Some(S8)];
        let depth_format = match dice.one_in(6) {
            true => Some(any_format(dice, |any| !any.is_color())),
            false => dice.pick(&usual),
        };
        let mut target = |format| {
            self.random_target(
                dice,
                TextureDesc { samples, ..TextureDesc::flat(format, width, height) },
            )
        };
        let colors = formats.map(|format| format.map(&mut target));
        let image = depth_format.map(target);
        let depth = image.filter(|_| depth_format.is_some_and(|format| format.depth_bits() > 0));
        let stencil = image.filter(|_| depth_format.is_some_and(Format::has_stencil));
        self.bind_framebuffer(Framebuffer { colors, depth, stencil, width, height })
    }

    /// Now and then an output has no target, or a target no output.
    fn color_formats(
        &self,
        dice: &mut Dice,
        linked: &Linked,
    ) -> [Option<Format>; MAX_COLOR_TARGETS] {
        let is_es3 = self.plan.is_es3();
        std::array::from_fn(|location| {
            let output = linked.outputs.iter().find(|output| output.location as usize == location);
            let is_bound = location == 0 || is_es3 && output.is_some() != dice.one_in(12);
            let scalar = output.map_or(Scalar::Float, |output| output.ty.scalar);
            let others = [Rgba8, Rgba8, Rgbx8, Rgb565, Rgba4444, Rgba5551, R8, Rg8, Rgba16f];
            is_bound.then(|| match scalar {
                _ if dice.one_in(if is_es3 { 3 } else { 8 }) => {
                    any_format(dice, |any| any.is_color_target() && scalar_of(any) == scalar)
                }
                Scalar::Int => Rgba32i,
                Scalar::Uint => Rgba32ui,
                _ if dice.one_in(3) => dice.pick(&others),
                _ => Rgba32f,
            })
        })
    }

    /// In OpenGL ES 3.0 it may be larger than `least`, or a layer of a later level.
    fn random_target(&mut self, dice: &mut Dice, least: TextureDesc) -> Image {
        let mut desc = least;
        if self.plan.is_es3() && dice.one_in(8) {
            desc.width += dice.between(0..=20);
            desc.height += dice.between(0..=3);
        }
        let is_layer = self.plan.is_es3() && desc.samples == 1 && dice.one_in(10);
        if is_layer {
            let [width, height] = [desc.width, desc.height].map(|side| 2 * side);
            desc = TextureDesc {
                kind: TextureKind::D2Array,
                width,
                height,
                layers: 3,
                levels: 2,
                ..desc
            };
        }
        let base = Image::base(self.create_texture(desc));
        let image = if is_layer { Image { level: 1, layer: 1, ..base } } else { base };
        self.targets.push((image, desc));
        image
    }

    fn bind_framebuffer(&mut self, framebuffer: Framebuffer) -> [u32; 2] {
        let Framebuffer { width, height, .. } = framebuffer;
        self.calls.push(Call::Bind(Binding::Framebuffer(framebuffer)));
        let viewport = Viewport { x: 0, y: 0, width, height, near: 0.0, far: 1.0 };
        self.calls.push(Call::Bind(Binding::Viewport(viewport)));
        [width, height]
    }
}
