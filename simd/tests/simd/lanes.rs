//! Operations within a lane against the narrowest portable lanes, which define them, and those
//! across lanes against plain indexing.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rand::Rng;
use tilepipe_simd::{Gather, Lanes, MOST_LANES, Portable8, Strided, each};

use crate::{all, at_every_width, canonical, floats, words};

/// Holds each expression of `$operands` against itself on one lane at a time.
macro_rules! lane_by_lane {
    ($operands:expr, $settle:expr, |$a:ident, $b:ident, $c:ident, $d:ident| $($body:expr),*) => {{
        let operands = $operands;
        #[allow(unused_variables)]
        for lane in 0..all(operands[0]).len() {$(
            let [$a, $b, $c, $d] = operands;
            let got = $body.lanes()[lane];
            let [$a, $b, $c, $d] = operands.map(|vector| Portable8::splat(vector.lanes()[lane]));
            assert_eq!($settle(got), $settle($body.first()), stringify!($body));
        )*}
    }};
}

fn by_lane<V: Lanes, T>(item: impl FnMut(usize) -> T) -> Vec<T> {
    (0..V::COUNT).map(item).collect()
}

at_every_width! {
    fn integer_operations_agree<V>(random) {
        let bits = random.random_range(0..32);
        lane_by_lane!(
            [(); 4].map(|()| words::<V>(random)), u32::from, |a, b, c, d|
            a + b, a - b, a & b, a | b, a ^ b, a.times(b), a.min(b), a.max(b), a.unsigned_min(b),
            a.equals(b), a.above(b), a.without(b), a.shr_each(b), a.shl_each(b), a.select(b, c),
            a.shl(bits), a.shr(bits), a.signed_shr(bits), a.to_float(), a.dot16(b), a.dot8(b),
            a.add16(b), a.sub16(b), a.times16(b), a.times16_high(b), a.scale16(b),
            a.saturating_add8(b), a.saturating_sub8(b), a.min8(b), a.max8(b), a.spread_top_byte(),
            a.signed_shr(6).cross(b.signed_shr(6), c.signed_shr(6), d.signed_shr(6)).fabs(),
            pack([a, b.signed_shr(23), c.shr(24), d])
        );
    }

    fn float_operations_agree<V>(random) {
        let operands = [(); 4].map(|()| floats::<V>(random));
        lane_by_lane!(
            operands, canonical, |a, b, c, d|
            a.fadd(b), a.fsub(b), a.fmul(b), a.fdiv(b), a.fma(b, c), a.floor(), a.round_to_half()
        );
        lane_by_lane!(
            operands, u32::from, |a, b, c, d|
            a.fmin(b), a.fmax(b), a.fless(b), a.fat_most(b), a.round(), a.fclamp(0.0, 1.0)
        );
    }

    fn masks_and_folds_see_every_lane<V>(random) {
        let (vector, bits) = (words::<V>(random), random.random::<u32>());
        assert_eq!(all(V::from_bits(bits)), by_lane::<V, _>(|at| (bits >> at & 1).wrapping_neg()));
        let signs = by_lane::<V, _>(|at| vector.lanes()[at] >> 31 << at);
        assert_eq!(vector.bits(), signs.into_iter().sum::<u32>());
        let one = vector & V::from_bits(1 << random.random_range(0..V::COUNT));
        let value = all(one).into_iter().sum::<u32>();
        assert_eq!((one.union(), one.not().least(), one.is_zero()), (value, !value, value == 0));
    }

    fn shuffles_move_the_lanes_that_they_name<V>(random) {
        let vectors = [(); 4].map(|()| words::<V>(random));
        let ([a, b, ..], lanes, half) = (vectors, vectors.map(all), V::COUNT / 2);
        let permuted = by_lane::<V, _>(|at| lanes[0][lanes[1][at] as usize % V::COUNT]);
        assert_eq!(all(a.permute(b)), permuted);
        assert_eq!(all(a.within_quads::<0b00_01_10_11>()), by_lane::<V, _>(|at| lanes[0][at ^ 3]));
        for lane in 0..4 {
            assert_eq!(all(a.spread_in_quads(lane)), by_lane::<V, _>(|at| lanes[0][at & !3 | lane]));
        }
        let halves = [0, half].map(|at| [&lanes[0][at..][..half], &lanes[1][at..][..half]].concat());
        assert_eq!(a.pair_halves(b).map(all), halves);

        let rows = V::rows(vectors);
        assert_eq!(rows.as_ref(), by_lane::<V, _>(|at| each!(row < 4, lanes[row][at])));
        assert_eq!(V::columns(each!(at < V::COUNT, &rows[at])).map(all), lanes);

        let (table, indices) = (random.random::<[u32; MOST_LANES]>(), b.shr(28));
        let entries = by_lane::<V, _>(|at| table[indices.lanes()[at] as usize]);
        assert_eq!(all(V::look_up(&table, indices)), entries);
    }

    fn loads_stay_within_their_memory<V>(random) {
        let plain: [u32; 40] = random.random();
        let (shared, bytes) = (plain.map(AtomicU32::new), bytemuck::bytes_of(&plain));
        let indices = V::from_fn(|_| random.random_range(0..50));
        let from = |offset: usize, last: usize| {
            by_lane::<V, _>(|at| plain[last.min(indices.lanes()[at] as usize) + offset])
        };
        assert_eq!(all(V::gather(&shared, indices)), from(0, 39));
        assert_eq!(V::gather_pairs(&shared, indices).map(all), [from(0, 38), from(1, 38)]);
        let mut room = [u32::MAX; 2 * MOST_LANES];
        let mut gather = Gather::<V>::new(&shared, 7, &mut room);
        [V::zero(), indices].into_iter().for_each(|vector| gather.push(vector));
        let squares = gather.squares(1).map(|row| row.map(all));
        assert_eq!(squares, [[from(0, 31), from(1, 31)], [from(7, 31), from(8, 31)]]);
        assert_eq!(gather.pairs(1).map(all), squares[0]);
        assert_eq!(all(gather.words(0)), [plain[0]].repeat(V::COUNT));

        let (stride, first) = (random.random_range(0..5), random.random_range(0..2));
        let element = |at: usize| {
            let start = indices.lanes()[at].wrapping_sub(first) as usize * stride as usize;
            bytes.get(start..)?.first_chunk::<16>()
        };
        let got = Strided::<16>::new(bytes, stride, first).unwrap().get::<V>(&indices.lanes());
        assert_eq!(got.map(Vec::from_iter), (0..V::COUNT).map(element).collect());

        let padded = [&bytes[..45], &[0; 8]].concat();
        let word = |offset: u32| bytemuck::pod_read_unaligned(&padded[offset as usize..][..4]);
        let wanted = by_lane::<V, u32>(|at| word(indices.lanes()[at]));
        assert_eq!(all(V::gather_bytes(&bytes[..45], indices)), wanted);

        let second = &plain[V::COUNT..][..V::COUNT];
        assert_eq!(all(V::load(&plain, 1)), second);
        assert_eq!(all(V::load_bytes(&bytes[4 * V::COUNT..])), second);
        assert_eq!(all(V::load_shared(&shared[V::COUNT..])), second);
        let halves = [&plain[9..][..V::COUNT / 2], &plain[1..][..V::COUNT / 2]].concat();
        assert_eq!(all(V::load_halves([&shared[9..], &shared[1..]])), halves);
    }

    fn stores_write_one_vector_at_most<V>(random) {
        let (vector, len) = (words::<V>(random), random.random_range(0..80));
        let wanted = [vec![0; V::COUNT], all(vector), vec![0; 40 - 2 * V::COUNT]].concat();
        let (mut plain, shared) = ([0u32; 40], [0; 40].map(AtomicU32::new));
        vector.store(&mut plain, 1);
        vector.store_shared(&shared[V::COUNT..]);
        assert_eq!([&plain[..], &shared.each_ref().map(|word| word.load(Relaxed))], [&wanted; 2]);
        let (mask, other) = (words::<V>(random), words::<V>(random));
        other.store_where(mask, &mut plain, 1);
        assert_eq!(plain[V::COUNT..][..V::COUNT], all(mask.select(other, vector)));
        let mut bytes = vec![0; len];
        vector.store_bytes(&mut bytes);
        assert_eq!(bytes, bytemuck::cast_slice::<_, u8>(&wanted[V::COUNT..])[..len]);
    }
}

fn pack<V: Lanes>(channels: [V; 4]) -> V {
    V::pack_bytes(channels)
}
