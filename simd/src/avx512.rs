//! Lanes in a 512-bit register.
//!
//! [`Avx512`] is private to this module, and other code meets it only through a [`Detected`]. That
//! is what makes each intrinsic below safe to call.
//!
//! A mask is a vector here, as it is with any lanes. Where a comparison feeds a selection or a test,
//! the compiler drops the conversions between them, and keeps the mask in a mask register.
#![allow(unsafe_code, reason = "calls AVX-512 intrinsics")]

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Sub};
use std::sync::atomic::AtomicU32;

use bytemuck::cast;

use crate::x86::{INTERLEAVED, at_any_width, direct, intrinsics, last_word, operators, transposed};
use crate::{Job, Lanes, avx2, each};

#[derive(Clone, Copy)]
struct Avx512(__m512i);

/// Proof that the processor has every feature that [`Avx512`] uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Detected(avx2::Detected);

impl Detected {
    pub fn new(avx2: avx2::Detected) -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        has_all.then_some(Self(avx2))
    }

    pub fn avx2(self) -> avx2::Detected {
        self.0
    }

    #[inline(always)]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        job.run::<Avx512>()
    }
}

/// Defines comparisons that are one intrinsic each.
macro_rules! comparisons {
    ($($name:ident = $intrinsic:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            Self::from_bits(intrinsics!($intrinsic(cast(self.0), cast(other.0))).into())
        }
    )*};
}

operators! {
    Avx512:
    Add add _mm512_add_epi32;
    Sub sub _mm512_sub_epi32;
    BitAnd bitand _mm512_and_si512;
    BitOr bitor _mm512_or_si512;
    BitXor bitxor _mm512_xor_si512;
}

impl Avx512 {
    /// Rearranges the bytes of each quad.
    #[inline(always)]
    fn shuffle_bytes(self, order: [u8; 16]) -> Self {
        Self(intrinsics!(_mm512_shuffle_epi8(self.0, cast([order; 4]))))
    }

    /// The first and the second word of each pair.
    #[inline(always)]
    fn unzip(pairs: [u64; 16]) -> [Self; 2] {
        let [low, high]: [__m512i; 2] = cast(pairs);
        each!(word < 2, {
            let order = Self::from_fn(|lane| (2 * lane + word) as u32);
            Self(intrinsics!(_mm512_permutex2var_epi32(low, order.0, high)))
        })
    }

    #[inline(always)]
    fn from_halves([low, high]: [__m256i; 2]) -> Self {
        Self(intrinsics!(_mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)))
    }

    #[inline(always)]
    fn doubles(self) -> [__m512d; 2] {
        intrinsics!([
            _mm512_cvtepi32_pd(_mm512_castsi512_si256(self.0)),
            _mm512_cvtepi32_pd(_mm512_extracti64x4_epi64::<1>(self.0)),
        ])
    }
}

impl Lanes for Avx512 {
    at_any_width!(16, "avx512f,avx512bw,avx512dq,avx512vl,avx2,fma,f16c,bmi1,bmi2,popcnt");

    direct! {
        times(b) = _mm512_mullo_epi32;
        min(b) = _mm512_min_epi32;
        max(b) = _mm512_max_epi32;
        unsigned_min(b) = _mm512_min_epu32;
        shr_each(b) = _mm512_srlv_epi32;
        shl_each(b) = _mm512_sllv_epi32;
        fadd(b) = _mm512_add_ps;
        fsub(b) = _mm512_sub_ps;
        fmul(b) = _mm512_mul_ps;
        fdiv(b) = _mm512_div_ps;
        fma(b, c) = _mm512_fmadd_ps;
        fmin(b) = _mm512_min_ps;
        fmax(b) = _mm512_max_ps;
        floor() = _mm512_roundscale_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>;
        round() = _mm512_cvtps_epi32;
        to_float() = _mm512_cvtepi32_ps;
        dot16(b) = _mm512_madd_epi16;
        dot8(b) = _mm512_maddubs_epi16;
        add16(b) = _mm512_add_epi16;
        sub16(b) = _mm512_sub_epi16;
        times16(b) = _mm512_mullo_epi16;
        times16_high(b) = _mm512_mulhi_epu16;
        scale16(b) = _mm512_mulhrs_epi16;
        saturating_add8(b) = _mm512_adds_epu8;
        saturating_sub8(b) = _mm512_subs_epu8;
        min8(b) = _mm512_min_epu8;
        max8(b) = _mm512_max_epu8;
    }

    comparisons! {
        equals = _mm512_cmpeq_epi32_mask;
        above = _mm512_cmpgt_epi32_mask;
        fless = _mm512_cmp_ps_mask::<_CMP_LT_OQ>;
        fat_most = _mm512_cmp_ps_mask::<_CMP_LE_OQ>;
    }

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(intrinsics!(_mm512_set1_epi32(value as i32)))
    }

    #[inline(always)]
    fn first(self) -> u32 {
        intrinsics!(_mm512_cvtsi512_si32(self.0)) as u32
    }

    #[inline(always)]
    fn round_to_half(self) -> Self {
        let halves = intrinsics!(_mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(cast(self.0)));
        Self(cast(intrinsics!(_mm512_cvtph_ps(halves))))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self(intrinsics!(_mm512_andnot_si512(other.0, self.0)))
    }

    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        Self(intrinsics!(_mm512_mask_blend_epi32(self.bits() as u16, no.0, yes.0)))
    }

    #[inline(always)]
    fn cross(self, b: Self, c: Self, d: Self) -> Self {
        let [a, b, c, d] = [self.doubles(), b.doubles(), c.doubles(), d.doubles()];
        Self::from_halves(each!(half < 2, {
            let product = intrinsics!(_mm512_mul_pd(c[half], d[half]));
            cast(intrinsics!(_mm512_cvtpd_ps(_mm512_fmsub_pd(a[half], b[half], product))))
        }))
    }

    #[inline(always)]
    fn signed_shr(self, bits: u32) -> Self {
        Self(intrinsics!(_mm512_srav_epi32(self.0, Self::splat(bits).0)))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        intrinsics!(_mm512_cmplt_epi32_mask(self.0, Self::zero().0)).into()
    }

    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        Self(intrinsics!(_mm512_movm_epi32(bits as u16)))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        intrinsics!(_mm512_test_epi32_mask(self.0, self.0)) == 0
    }

    #[inline(always)]
    fn union(self) -> u32 {
        intrinsics!(_mm512_reduce_or_epi32(self.0)) as u32
    }

    #[inline(always)]
    fn least(self) -> u32 {
        intrinsics!(_mm512_reduce_min_epu32(self.0))
    }

    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        Self(intrinsics!(_mm512_permutexvar_epi32(indices.0, self.0)))
    }

    #[inline(always)]
    fn within_quads<const ORDER: i32>(self) -> Self {
        Self(intrinsics!(_mm512_shuffle_epi32::<ORDER>(self.0)))
    }

    #[inline(always)]
    fn from_quads(quads: [&[u32; 4]; 4]) -> Self {
        let [a, b, c, d] = each!(quad < 4, cast(*quads[quad]));
        Self::from_halves(intrinsics!([_mm256_set_m128i(b, a), _mm256_set_m128i(d, c)]))
    }

    #[inline(always)]
    fn quads(self) -> [[u32; 4]; 4] {
        cast(intrinsics!([
            _mm512_castsi512_si128(self.0),
            _mm512_extracti32x4_epi32::<1>(self.0),
            _mm512_extracti32x4_epi32::<2>(self.0),
            _mm512_extracti32x4_epi32::<3>(self.0),
        ]))
    }

    #[inline(always)]
    fn transpose_quads(rows: [Self; 4]) -> [Self; 4] {
        transposed!(
            rows,
            [_mm512_unpacklo_epi32, _mm512_unpackhi_epi32],
            [_mm512_unpacklo_epi64, _mm512_unpackhi_epi64]
        )
    }

    #[inline(always)]
    fn pair_halves(self, other: Self) -> [Self; 2] {
        intrinsics!([
            Self(_mm512_shuffle_i32x4::<0b01_00_01_00>(self.0, other.0)),
            Self(_mm512_shuffle_i32x4::<0b11_10_11_10>(self.0, other.0)),
        ])
    }

    #[inline(always)]
    fn pack_bytes([r, g, b, a]: [Self; 4]) -> Self {
        let planar = intrinsics!(_mm512_packus_epi16(
            _mm512_packs_epi32(r.0, g.0),
            _mm512_packs_epi32(b.0, a.0)
        ));
        Self(planar).shuffle_bytes(INTERLEAVED)
    }

    #[inline(always)]
    fn gather_bytes(bytes: &[u8], offsets: Self) -> Self {
        let within = offsets.unsigned_min(Self::int(last_word(bytes)));
        // SAFETY: each offset is from 0 to four bytes before the end of `bytes`.
        let words = Self(unsafe { _mm512_i32gather_epi32::<1>(within.0, bytes.as_ptr().cast()) });
        words.shr_each((offsets - within).shl(3))
    }

    #[inline(always)]
    fn load_halves(runs: [&[AtomicU32]; 2]) -> Self {
        Self::from_halves(each!(half < 2, {
            // SAFETY: these are 32 readable bytes. The scheduler lets no thread write what one reads.
            unsafe { _mm256_loadu_si256(runs[half][..8].as_ptr().cast()) }
        }))
    }

    #[inline(always)]
    fn load_shared(words: &[AtomicU32]) -> Self {
        // SAFETY: these are 64 readable bytes. The scheduler lets no thread write what one reads.
        Self(unsafe { _mm512_loadu_si512(words[..16].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store_shared(self, words: &[AtomicU32]) {
        let start = words[..16].as_ptr().cast_mut();
        // SAFETY: these are 64 bytes with interior mutability, in a tile that one thread owns.
        unsafe { _mm512_storeu_si512(start.cast(), self.0) }
    }
}
