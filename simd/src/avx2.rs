//! Lanes in a 256-bit register.
//!
//! [`Avx2`] is private to this module, and other code meets it only through a [`Detected`]. That is
//! what makes each intrinsic below safe to call.
#![allow(unsafe_code, reason = "calls AVX2 intrinsics")]

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Sub};
use std::sync::atomic::AtomicU32;

use bytemuck::cast;

use crate::x86::{INTERLEAVED, at_any_width, direct, intrinsics, last_word, operators, transposed};
use crate::{Job, Lanes, each};

#[derive(Clone, Copy)]
struct Avx2(__m256i);

/// Proof that the processor has every feature that [`Avx2`] uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Detected(());

impl Detected {
    pub fn new() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        has_all.then_some(Self(()))
    }

    #[inline(always)]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        job.run::<Avx2>()
    }

    #[inline(always)]
    pub fn widen<R>(self, code: impl FnOnce() -> R) -> R {
        Avx2::enter(code)
    }
}

/// Folds all lanes into one.
macro_rules! folded {
    ($lanes:expr, $fold:expr) => {{
        let [low, high] = $lanes.pair_halves($lanes);
        let four = $fold(low, high);
        let two = $fold(four, four.within_quads::<0b1110>());
        $fold(two, two.within_quads::<1>()).first()
    }};
}

operators! {
    Avx2:
    Add add _mm256_add_epi32;
    Sub sub _mm256_sub_epi32;
    BitAnd bitand _mm256_and_si256;
    BitOr bitor _mm256_or_si256;
    BitXor bitxor _mm256_xor_si256;
}

impl Avx2 {
    /// Rearranges the bytes of each half.
    #[inline(always)]
    fn shuffle_bytes(self, order: [u8; 16]) -> Self {
        Self(intrinsics!(_mm256_shuffle_epi8(self.0, cast([order; 2]))))
    }

    /// The first and the second word of each pair.
    #[inline(always)]
    fn unzip([a, b, c, d, e, f, g, h]: [u64; 8]) -> [Self; 2] {
        let (low, high) = (cast([a, b, e, f]), cast([c, d, g, h]));
        intrinsics!([
            Self(cast(_mm256_shuffle_ps::<0b10_00_10_00>(low, high))),
            Self(cast(_mm256_shuffle_ps::<0b11_01_11_01>(low, high))),
        ])
    }

    #[inline(always)]
    fn doubles(self) -> [__m256d; 2] {
        each!(half < 2, intrinsics!(_mm256_cvtepi32_pd(cast(self.quads()[half]))))
    }
}

impl Lanes for Avx2 {
    at_any_width!(8, "avx2,fma,f16c,bmi1,bmi2,popcnt");

    direct! {
        times(b) = _mm256_mullo_epi32;
        min(b) = _mm256_min_epi32;
        max(b) = _mm256_max_epi32;
        unsigned_min(b) = _mm256_min_epu32;
        equals(b) = _mm256_cmpeq_epi32;
        above(b) = _mm256_cmpgt_epi32;
        shr_each(b) = _mm256_srlv_epi32;
        shl_each(b) = _mm256_sllv_epi32;
        fadd(b) = _mm256_add_ps;
        fsub(b) = _mm256_sub_ps;
        fmul(b) = _mm256_mul_ps;
        fdiv(b) = _mm256_div_ps;
        fma(b, c) = _mm256_fmadd_ps;
        fmin(b) = _mm256_min_ps;
        fmax(b) = _mm256_max_ps;
        floor() = _mm256_floor_ps;
        fless(b) = _mm256_cmp_ps::<_CMP_LT_OQ>;
        fat_most(b) = _mm256_cmp_ps::<_CMP_LE_OQ>;
        round() = _mm256_cvtps_epi32;
        to_float() = _mm256_cvtepi32_ps;
        dot16(b) = _mm256_madd_epi16;
        dot8(b) = _mm256_maddubs_epi16;
        add16(b) = _mm256_add_epi16;
        sub16(b) = _mm256_sub_epi16;
        times16(b) = _mm256_mullo_epi16;
        times16_high(b) = _mm256_mulhi_epu16;
        scale16(b) = _mm256_mulhrs_epi16;
        saturating_add8(b) = _mm256_adds_epu8;
        saturating_sub8(b) = _mm256_subs_epu8;
        min8(b) = _mm256_min_epu8;
        max8(b) = _mm256_max_epu8;
        permute(indices) = _mm256_permutevar8x32_epi32;
    }

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(intrinsics!(_mm256_set1_epi32(value as i32)))
    }

    #[inline(always)]
    fn first(self) -> u32 {
        intrinsics!(_mm256_cvtsi256_si32(self.0)) as u32
    }

    #[inline(always)]
    fn round_to_half(self) -> Self {
        let halves = intrinsics!(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(cast(self.0)));
        Self(cast(intrinsics!(_mm256_cvtph_ps(halves))))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self(intrinsics!(_mm256_andnot_si256(other.0, self.0)))
    }

    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        Self(cast(intrinsics!(_mm256_blendv_ps(cast(no.0), cast(yes.0), cast(self.0)))))
    }

    #[inline(always)]
    fn cross(self, b: Self, c: Self, d: Self) -> Self {
        let [a, b, c, d] = [self.doubles(), b.doubles(), c.doubles(), d.doubles()];
        let [low, high] = each!(
            i < 2,
            intrinsics!(_mm256_cvtpd_ps(_mm256_fmsub_pd(a[i], b[i], _mm256_mul_pd(c[i], d[i]))))
        );
        Self(cast(intrinsics!(_mm256_set_m128(high, low))))
    }

    #[inline(always)]
    fn signed_shr(self, bits: u32) -> Self {
        Self(intrinsics!(_mm256_srav_epi32(self.0, Self::splat(bits).0)))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        intrinsics!(_mm256_movemask_ps(cast(self.0))) as u32
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        intrinsics!(_mm256_testz_si256(self.0, self.0)) != 0
    }

    #[inline(always)]
    fn union(self) -> u32 {
        folded!(self, Self::bitor)
    }

    #[inline(always)]
    fn least(self) -> u32 {
        folded!(self, Self::unsigned_min)
    }

    #[inline(always)]
    fn within_quads<const ORDER: i32>(self) -> Self {
        Self(intrinsics!(_mm256_shuffle_epi32::<ORDER>(self.0)))
    }

    #[inline(always)]
    fn from_quads([low, high]: [&[u32; 4]; 2]) -> Self {
        Self(intrinsics!(_mm256_set_m128i(cast(*high), cast(*low))))
    }

    #[inline(always)]
    fn quads(self) -> [[u32; 4]; 2] {
        let high = intrinsics!(_mm256_extracti128_si256::<1>(self.0));
        [cast(intrinsics!(_mm256_castsi256_si128(self.0))), cast(high)]
    }

    #[inline(always)]
    fn transpose_quads(rows: [Self; 4]) -> [Self; 4] {
        transposed!(
            rows,
            [_mm256_unpacklo_epi32, _mm256_unpackhi_epi32],
            [_mm256_unpacklo_epi64, _mm256_unpackhi_epi64]
        )
    }

    #[inline(always)]
    fn pair_halves(self, other: Self) -> [Self; 2] {
        intrinsics!([
            Self(_mm256_permute2x128_si256::<0x20>(self.0, other.0)),
            Self(_mm256_permute2x128_si256::<0x31>(self.0, other.0)),
        ])
    }

    #[inline(always)]
    fn pack_bytes([r, g, b, a]: [Self; 4]) -> Self {
        let planar = intrinsics!(_mm256_packus_epi16(
            _mm256_packs_epi32(r.0, g.0),
            _mm256_packs_epi32(b.0, a.0)
        ));
        Self(planar).shuffle_bytes(INTERLEAVED)
    }

    #[inline(always)]
    fn gather_bytes(bytes: &[u8], offsets: Self) -> Self {
        let within = offsets.unsigned_min(Self::int(last_word(bytes)));
        // SAFETY: each offset is from 0 to four bytes before the end of `bytes`.
        let words = Self(unsafe { _mm256_i32gather_epi32::<1>(bytes.as_ptr().cast(), within.0) });
        words.shr_each((offsets - within).shl(3))
    }

    #[inline(always)]
    fn load_halves(runs: [&[AtomicU32]; 2]) -> Self {
        let [low, high] = each!(half < 2, runs[half][..4].as_ptr());
        // SAFETY: each is 16 readable bytes. The scheduler lets no thread write what one reads.
        Self(unsafe { _mm256_loadu2_m128i(high.cast(), low.cast()) })
    }

    #[inline(always)]
    fn store_shared(self, words: &[AtomicU32]) {
        let start = words[..8].as_ptr().cast_mut();
        // SAFETY: these are 32 bytes with interior mutability, in a tile that one thread owns.
        unsafe { _mm256_storeu_si256(start.cast(), self.0) }
    }
}
