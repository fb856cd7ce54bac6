//! The textures that a program samples.

use tilepipe_capture::{Bytes, Call};
use tilepipe_glsl::{Linked, Scalar};
use tilepipe_pipe::Filter::{Linear, Nearest};
use tilepipe_pipe::Format::{self, *};
use tilepipe_pipe::ir::{ReturnType, SamplerType};
use tilepipe_pipe::{Binding, Channel, Sampler, SamplerView, TextureDesc, TextureKind, Wrap};

use super::{Scene, any_format, scalar_of, state};
use crate::dice::Dice;

/// The width and height of a tame scene's one texture, which repeats and is filtered.
pub const TAME_SIDE: u32 = 2;

/// Its texels, as RGBA bytes.
pub fn tame_texels(seed: u64) -> Vec<u8> {
    let mut dice = Dice::new(seed, "texels");
    (0..TAME_SIDE * TAME_SIDE * 4).map(|_| dice.byte()).collect()
}

impl Scene {
    /// A program has at most one sampler of each type, so the type decides the texture. Which
    /// samplers are active depends on the spelling, so all are bound.
    pub(super) fn bind_textures(&mut self, linked: &Linked) {
        for (slot, &ty) in (0..).zip(&linked.unoptimized_fragment.samplers) {
            let mut dice = Dice::new(self.plan.seed, &format!("{ty:?}"));
            let view = match self.plan.is_wild() {
                true => self.random_view(&mut dice, ty),
                false => self.tame_view(),
            };
            self.calls.push(Call::Bind(Binding::Sampler(slot, Some(view))));
        }
    }

    fn tame_view(&mut self) -> SamplerView {
        let desc = TextureDesc::flat(Rgba8, TAME_SIDE, TAME_SIDE);
        let texels = Bytes::from(tame_texels(self.plan.seed));
        let filtered = Sampler { min: Linear, mag: Linear, ..Sampler::default() };
        self.filled(desc, filtered, |_| texels.clone())
    }

    fn random_view(&mut self, dice: &mut Dice, ty: SamplerType) -> SamplerView {
        let is_es3 = self.plan.is_es3();
        let format = random_format(dice, ty, is_es3);
        let (desc, mut sampler) = (random_desc(dice, ty, format), random_sampler(dice, ty, is_es3));
        if is_es3 && ty.returns == ReturnType::Float && dice.one_in(4) {
            add_desktop_state(dice, &mut sampler);
        }
        let mut view = self.filled(desc, sampler, |bytes| random_texels(dice, format, bytes));
        if dice.one_in(6) {
            view.swizzle = [Channel::Red, Channel::Red, Channel::Red, Channel::One];
        }
        if is_es3 && dice.one_in(6) {
            let channels = [&Channel::RGBA[..], &[Channel::Zero, Channel::One]].concat();
            view.swizzle = [0; 4].map(|_| dice.pick(&channels));
        }
        if is_es3 && dice.one_in(4) {
            view.levels = [dice.pick(&[0, 1, 1, 2, 9]), dice.pick(&[0, 1, 2, u8::MAX])];
        }
        view
    }

    /// `texels` gives so many bytes for each image.
    fn filled(
        &mut self,
        desc: TextureDesc,
        sampler: Sampler,
        mut texels: impl FnMut(usize) -> Bytes,
    ) -> SamplerView {
        let texture = self.create_texture(desc);
        for image in desc.images(texture) {
            let data = texels(desc.image_bytes(image.level));
            self.calls.push(Call::WriteTexture { image, rect: desc.level_rect(image.level), data });
        }
        SamplerView::new(texture, sampler)
    }
}

fn random_format(dice: &mut Dice, ty: SamplerType, is_es3: bool) -> Format {
    let scalar = match ty.returns {
        ReturnType::Float => Scalar::Float,
        ReturnType::Signed => Scalar::Int,
        ReturnType::Unsigned => Scalar::Uint,
    };
    let may_be_depth = scalar == Scalar::Float && TextureKind::of(ty.target) != TextureKind::D3;
    if ty.target.reference_axis().is_some() || may_be_depth && dice.one_in(16) {
        any_format(dice, |any| any.depth_bits() > 0)
    } else if scalar != Scalar::Float || dice.one_in(if is_es3 { 2 } else { 8 }) {
        // Most rows are compressed, and would crowd out the others.
        let is_compressed = scalar == Scalar::Float && dice.one_in(3);
        any_format(dice, |any| {
            any.is_color() && scalar_of(any) == scalar && any.is_compressed() == is_compressed
        })
    } else {
        dice.pick(&[Rgba8, Rgba8, Rgba8, Rgbx8, Rgb565, Rgba4444, Rgba5551, R8, Rg8, Rgba16f])
    }
}

/// Any bytes, but depths that are floats stay within their range.
fn random_texels(dice: &mut Dice, format: Format, bytes: usize) -> Bytes {
    if format.depth_bits() == 32 {
        (0..bytes / 4).flat_map(|_| dice.within(1.0).abs().to_le_bytes()).collect()
    } else {
        (0..bytes).map(|_| dice.byte()).collect()
    }
}

fn random_desc(dice: &mut Dice, ty: SamplerType, format: Format) -> TextureDesc {
    let [width, height, depth] = [0; 3].map(|_| dice.pick(&[1, 2, 3, 4, 4, 5, 8, 8]));
    let kind = TextureKind::of(ty.target);
    let size @ [width, height, layers] = match kind {
        TextureKind::D2 => [width, height, 1],
        TextureKind::Cube => [width, width, 6],
        TextureKind::D3 | TextureKind::D2Array => [width, height, depth],
    };
    let levels = if dice.one_in(3) { 1 } else { kind.full_chain(size) };
    TextureDesc { kind, format, width, height, layers, levels, samples: 1 }
}

/// What only desktop OpenGL asks of a sampler.
fn add_desktop_state(dice: &mut Dice, sampler: &mut Sampler) {
    sampler.wrap = [0; 3].map(|_| dice.pick(&Wrap::ALL));
    sampler.lod_bias = dice.pick(&[0, 0, -300, 77, 512]);
    sampler.border = [0; 4].map(|_| (f32::from(dice.byte()) / 255.0).to_bits());
}

fn random_sampler(dice: &mut Dice, ty: SamplerType, is_es3: bool) -> Sampler {
    let filters: &[_] =
        if ty.returns == ReturnType::Float { &[Nearest, Linear] } else { &[Nearest] };
    let mut sampler = Sampler {
        wrap: [0; 3].map(|_| dice.pick(&[Wrap::Repeat, Wrap::ClampToEdge, Wrap::MirroredRepeat])),
        min: dice.pick(filters),
        mag: dice.pick(filters),
        mip: (!dice.one_in(3)).then(|| dice.pick(filters)),
        compare: ty.target.reference_axis().map(|_| state::comparison(dice)),
        ..Sampler::default()
    };
    if is_es3 {
        [sampler.seamless, sampler.switches_at_zero] = [0; 2].map(|_| !dice.one_in(8));
        sampler.max_anisotropy = dice.pick(&[1, 1, 1, 1, 2, 5, Sampler::MAX_ANISOTROPY]);
        if dice.one_in(4) {
            sampler.lod_range =
                [dice.pick(&[-256, 0, 100, 256, 700]), dice.pick(&[-64, 128, 384, 4000])];
        }
    }
    sampler
}
