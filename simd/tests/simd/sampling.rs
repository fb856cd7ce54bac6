//! The kernels that sample, put together, against `fixed::sample`.

use std::array::from_fn;

use rand::Rng;
use rand::rngs::StdRng;
use tilepipe_pipe::ir::{Lod, Sample};
use tilepipe_pipe::{
    Filter, Format, Sampler, SamplerView, TextureDesc, TextureId, TextureKind, Wrap, fixed,
};
use tilepipe_simd::kernels::anisotropy::Footprint;
use tilepipe_simd::kernels::filter::{Bytes, Depth, Floats, Texels, widen_half};
use tilepipe_simd::kernels::neighbors::Filters;
use tilepipe_simd::kernels::place::{self, Place};
use tilepipe_simd::kernels::{border, lod, seams};
use tilepipe_simd::{BATCH_LANES, Lanes, each};

use crate::kernels::compare_func;
use crate::{all, at_every_width, canonical, float, pick};

at_every_width! {
    fn the_parts_of_sampling_make_the_definition<V>(random) {
        let (desc, view) = (texture(random), view(random));
        let spread = pick(random, &[0.02, 0.2, 1.0]);
        let rows: [[f32; BATCH_LANES]; 9] = from_fn(|_| from_fn(|_| 0.4 + float(random) * spread));
        let vector = |first: usize| from_fn::<_, 3, _>(|axis| &rows[first + axis]);
        let gradients = Lod::Gradients(vector(3), vector(6));
        let lods = [Lod::Zero, Lod::Implicit, Lod::Bias(&rows[3]), Lod::Explicit(&rows[3]), gradients];
        let request = Sample {
            reference: view.sampler.compare.map(|_| &rows[4]),
            active: (random.random::<u32>() | pick(random, &[!0, 0x0ff0_f0f0])).into(),
            ..Sample::new(0, vector(0), pick(random, &lods))
        };
        let group = random.random_range(0..V::GROUPS);
        let got = Lookup { desc, sampler: view.sampler, request, group }.colors::<V>();
        for lane in request.lanes().filter(|lane| lane / V::COUNT == group) {
            let wanted = fixed::sample(&desc, &view, &request, lane, |level, at| {
                bytemuck::cast::<_, [u8; 16]>(texel(level.into(), at))
            });
            let got = got.map(|channel| canonical(channel.lanes()[lane % V::COUNT]));
            assert_eq!(got, wanted.map(canonical), "{desc:?} {view:?}");
        }
    }

    fn a_batchs_quads_have_their_groups_levels_of_detail<V>(random) {
        let desc = TextureDesc::flat(Format::Rgba8, random.random_range(1..900), 64);
        let rows: [[f32; BATCH_LANES]; 2] = from_fn(|_| from_fn(|_| float(random)));
        let active = random.random::<u32>() & 0x0fff_fff0 | pick(random, &[0, 0x00ff_0f00]);
        let request = Sample { active: active.into(), ..Sample::new(0, rows.each_ref(), Lod::Implicit) };
        let quads = lod::Quads::<V>::new(rows.each_ref(), active);
        let lods = lod::of_quads(&desc, &quads);
        let place = Place::new(desc.kind, [Wrap::Repeat; 3], [V::zero(); 3]);
        for group in 0..V::GROUPS {
            let active = active >> (group * V::COUNT) & V::ALL;
            let wanted = lod::of_group(&desc, &place, &request, (group, active));
            assert_eq!(all(lod::by_group(lods)[group]), all(wanted));
            let running = V::from_fn(|lane| if active >> (lane & !3) & 0xf == 0 { 0 } else { !0 });
            assert_eq!(all(lod::by_group(quads.running)[group]), all(running));
            assert_eq!(lod::groups_of(quads.running) >> group & 1 != 0, active != 0);
        }
    }
}

fn texture(random: &mut StdRng) -> TextureDesc {
    let [width, height, depth] = from_fn(|_| pick(random, &[1u32, 2, 5, 16, 300]));
    let (kind, height, layers) = pick(
        random,
        &[
            (TextureKind::D2, height, 1),
            (TextureKind::D3, height, depth),
            (TextureKind::Cube, width, 6),
            (TextureKind::D2Array, height, depth),
        ],
    );
    let format = pick(random, &[Format::Rgba8, Format::Z16, Format::Z32f, Format::Rgba16f]);
    let levels = pick(random, &[1, kind.full_chain([width, height, layers])]);
    TextureDesc { kind, layers, levels, ..TextureDesc::flat(format, width, height) }
}

fn view(random: &mut StdRng) -> SamplerView {
    let [min, mag, mip] = from_fn(|_| pick(random, &[Filter::Nearest, Filter::Linear]));
    let sampler = Sampler {
        wrap: from_fn(|_| pick(random, &Wrap::ALL)),
        min,
        mag,
        mip: random.random_ratio(3, 4).then_some(mip),
        compare: random.random::<bool>().then(|| compare_func(random)),
        lod_range: pick(random, &[Sampler::ANY_LOD, Sampler::ANY_LOD, [100, 600], [700, -20]]),
        max_anisotropy: pick(random, &[1, 1, 1, 3, 16]),
        seamless: random.random(),
        switches_at_zero: random.random(),
        adds_srgb_curve: false,
        lod_bias: pick(random, &[0, 0, -200, 333]),
        border: from_fn(|_| random.random_range(-0.2..1.2f32).to_bits()),
    };
    SamplerView::new(TextureId(0), sampler)
}

/// Words that differ from texel to texel.
fn texel(level: u32, [x, y, layer]: [u32; 3]) -> [u32; 4] {
    let place = level << 27 | layer << 18 | y << 9 | x;
    from_fn(|word| (place + 1).wrapping_mul(0x9e37_79b9).rotate_left(7 * word as u32 + 13))
}

/// One vector of a request, on a texture of [`texel`]s.
struct Lookup<'a> {
    desc: TextureDesc,
    sampler: Sampler,
    request: Sample<'a, BATCH_LANES>,
    group: usize,
}

impl Lookup<'_> {
    fn colors<V: Lanes>(&self) -> [V; 4] {
        let format = self.desc.format;
        let border = self.sampler.border_of(format);
        if format.is_float() {
            self.filter(Floats::splat(border), |[low, high]: [V; 2]| {
                Floats([low.shl(16), low, high.shl(16), high].map(widen_half))
            })
        } else if format.is_color() {
            self.filter(Bytes::splat(border), |[word, _]| Bytes::new(word))
        } else {
            let compared = |depth: Depth<V>| match self.sampler.compare.zip(self.request.reference)
            {
                Some((func, reference)) => {
                    depth.compared(func, V::load(reference, self.group), format)
                }
                None => depth,
            };
            self.filter(compared(Depth::splat(border)), |[word, _]| {
                compared(Depth::new(word & V::splat(format.depth_field().largest()), format))
            })
        }
    }

    fn filter<V: Lanes, T: Texels<V>>(&self, beyond: T, decode: impl Fn([V; 2]) -> T) -> [V; 4] {
        let Self { desc, sampler, request, group } = self;
        let active = (request.active >> (group * V::COUNT)) as u32 & V::ALL;
        let coords = each!(axis < 3, V::load(request.coords[axis], *group));
        let is_seamless = sampler.seamless && desc.kind == TextureKind::Cube;
        let wrap = if is_seamless { [Wrap::ClampToEdge; 3] } else { sampler.wrap };
        let place = Place::new(desc.kind, wrap, coords);
        let footprint = match sampler.max_taps() {
            1 => Footprint::round(lod::of_group(desc, &place, request, (*group, active))),
            taps => Footprint::of_group(desc, &place, request, (*group, active), taps),
        };
        let (filters, levels) = Filters::choose(sampler, desc.levels, footprint.lod, active);
        let within = |level: V, coordinate: [V; 3]| {
            let size = each!(axis < 3, {
                V::from_fn(|lane| desc.level_size(level.lanes()[lane] as u8)[axis])
            });
            let fetch = |at: [V; 3]| {
                let words = |lane| texel(level.lanes()[lane], at.map(|along| along.lanes()[lane]));
                decode(from_fn(|word| V::from_fn(|lane| words(lane)[word])))
            };
            let [x, y, z] =
                from_fn(|axis| filters.neighbors(coordinate[axis], size[axis], wrap[axis]));
            let slice = |layer| {
                let inside = border::inside(size[2], layer);
                let texels = border::filter(beyond, [size[0], size[1]], [x, y], |[x, y]| {
                    fetch([x, y, inside])
                });
                beyond.or(border::outside(size[2], layer), texels)
            };
            match (desc.kind, place.faces) {
                (_, Some(faces)) if is_seamless => {
                    let around =
                        from_fn(|axis| filters.unbounded_neighbors(coordinate[axis], size[0]));
                    seams::filter(&faces, size[0], around, fetch)
                        .or(seams::crossed(size[0], around), slice(faces.layer()))
                }
                (_, Some(faces)) => slice(faces.layer()),
                (TextureKind::D3, _) => slice(z.low).mix(slice(z.high), z.weight),
                (_, None) => slice(place::array_layer(coords[2], desc.layers)),
            }
        };
        let tap = |tap| {
            let unwrapped = footprint.coordinate(desc, place.unwrapped, tap);
            let coordinate = match sampler.max_taps() {
                1 => place.coordinate,
                _ => from_fn(|axis| place::wrapped(unwrapped[axis], wrap[axis])),
            };
            within(levels.low, coordinate).mix(within(levels.high, coordinate), levels.weight)
        };
        let later = 1..sampler.max_taps();
        let mean = later.fold(tap(0), |mean, at| mean.mix(tap(at), footprint.weight(at)));
        from_fn(|channel| mean.channel(channel))
    }
}
