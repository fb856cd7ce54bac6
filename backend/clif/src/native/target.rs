//! The two instruction sets: their registers, and how each encodes an instruction.

use iced_x86::Code::{self, *};
use iced_x86::Mnemonic;

use crate::dialect::ROW_BYTES;

/// The most registers that a wide value fills.
pub const MOST_PARTS: usize = Target::Avx2.parts();

/// The instruction set that code is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// 16 registers of 256 bits, with FMA and F16C.
    Avx2,
    /// 32 registers of 512 bits, and mask registers.
    Avx512,
}

impl Target {
    /// The size of a vector register.
    pub const fn vector_bytes(self) -> i32 {
        match self {
            Self::Avx2 => 32,
            Self::Avx512 => 64,
        }
    }

    /// How many registers a wide value fills.
    pub const fn parts(self) -> usize {
        (ROW_BYTES / self.vector_bytes()) as usize
    }

    /// Whether comparisons write mask registers rather than vectors.
    pub fn has_masks(self) -> bool {
        self == Self::Avx512
    }

    /// Whether an instruction can read 32 bits of memory into all lanes of its last operand.
    pub fn broadcasts(self) -> bool {
        self == Self::Avx512
    }

    /// The registers that hold masks, or else those that hold vectors.
    pub fn registers(self, masks: bool) -> RegisterSet {
        match self {
            // `k0` cannot govern an instruction.
            _ if masks => 0xfe << Register::FIRST_MASK,
            Self::Avx2 => 0xffff,
            Self::Avx512 => 0xffff_ffff,
        }
    }

    /// One of two encodings of the same instruction.
    pub fn either(self, vex: Code, evex: Code) -> Code {
        match self {
            Self::Avx2 => vex,
            Self::Avx512 => evex,
        }
    }

    /// The encoding that works on whole registers.
    pub fn code(self, mnemonic: Mnemonic) -> Code {
        macro_rules! table {
            ($($name:ident: $($code:ident),+;)*) => {
                match mnemonic {
                    $(Mnemonic::$name => table!($($code),+),)*
                    _ => unreachable!("{mnemonic:?} is never selected"),
                }
            };
            ($vex:ident, $evex:ident) => { self.either($vex, $evex) };
            ($only:ident) => { $only };
        }
        table! {
            Vaddps: VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er;
            Vsubps: VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er;
            Vmulps: VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er;
            Vdivps: VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er;
            Vminps: VEX_Vminps_ymm_ymm_ymmm256, EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae;
            Vmaxps: VEX_Vmaxps_ymm_ymm_ymmm256, EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae;
            Vsqrtps: VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er;
            Vroundps: VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae;
            Vcvtdq2ps: VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er;
            Vcvttps2dq: VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae;
            Vcvtps2ph: VEX_Vcvtps2ph_xmmm128_ymm_imm8, EVEX_Vcvtps2ph_ymmm256_k1z_zmm_imm8_sae;
            Vcvtph2ps: VEX_Vcvtph2ps_ymm_xmmm128, EVEX_Vcvtph2ps_zmm_k1z_ymmm256_sae;

            Vfmadd132ps: VEX_Vfmadd132ps_ymm_ymm_ymmm256, EVEX_Vfmadd132ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfmadd213ps: VEX_Vfmadd213ps_ymm_ymm_ymmm256, EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfmadd231ps: VEX_Vfmadd231ps_ymm_ymm_ymmm256, EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfmsub132ps: VEX_Vfmsub132ps_ymm_ymm_ymmm256, EVEX_Vfmsub132ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfmsub213ps: VEX_Vfmsub213ps_ymm_ymm_ymmm256, EVEX_Vfmsub213ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfmsub231ps: VEX_Vfmsub231ps_ymm_ymm_ymmm256, EVEX_Vfmsub231ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfnmadd132ps: VEX_Vfnmadd132ps_ymm_ymm_ymmm256, EVEX_Vfnmadd132ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfnmadd213ps: VEX_Vfnmadd213ps_ymm_ymm_ymmm256, EVEX_Vfnmadd213ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfnmadd231ps: VEX_Vfnmadd231ps_ymm_ymm_ymmm256, EVEX_Vfnmadd231ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfnmsub132ps: VEX_Vfnmsub132ps_ymm_ymm_ymmm256, EVEX_Vfnmsub132ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfnmsub213ps: VEX_Vfnmsub213ps_ymm_ymm_ymmm256, EVEX_Vfnmsub213ps_zmm_k1z_zmm_zmmm512b32_er;
            Vfnmsub231ps: VEX_Vfnmsub231ps_ymm_ymm_ymmm256, EVEX_Vfnmsub231ps_zmm_k1z_zmm_zmmm512b32_er;

            Vandps: VEX_Vandps_ymm_ymm_ymmm256, EVEX_Vandps_zmm_k1z_zmm_zmmm512b32;
            Vandnps: VEX_Vandnps_ymm_ymm_ymmm256, EVEX_Vandnps_zmm_k1z_zmm_zmmm512b32;
            Vorps: VEX_Vorps_ymm_ymm_ymmm256, EVEX_Vorps_zmm_k1z_zmm_zmmm512b32;
            Vxorps: VEX_Vxorps_ymm_ymm_ymmm256, EVEX_Vxorps_zmm_k1z_zmm_zmmm512b32;
            Vpaddd: VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32;
            Vpsubd: VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32;
            Vpmulld: VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32;
            Vpminsd: VEX_Vpminsd_ymm_ymm_ymmm256, EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32;
            Vpmaxsd: VEX_Vpmaxsd_ymm_ymm_ymmm256, EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32;
            Vpminud: VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32;
            Vpmaxud: VEX_Vpmaxud_ymm_ymm_ymmm256, EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32;
            Vpslld: VEX_Vpslld_ymm_ymm_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8;
            Vpsrld: VEX_Vpsrld_ymm_ymm_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8;
            Vpsrad: VEX_Vpsrad_ymm_ymm_imm8, EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8;

            Vcmpps: VEX_Vcmpps_ymm_ymm_ymmm256_imm8, EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae;
            Vpcmpeqd: VEX_Vpcmpeqd_ymm_ymm_ymmm256, EVEX_Vpcmpeqd_kr_k1_zmm_zmmm512b32;
            Vpcmpgtd: VEX_Vpcmpgtd_ymm_ymm_ymmm256, EVEX_Vpcmpgtd_kr_k1_zmm_zmmm512b32;

            // These exist in AVX-512 alone.
            Vpternlogd: EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8;
            Vptestmd: EVEX_Vptestmd_kr_k1_zmm_zmmm512b32;
            Vpmovm2d: EVEX_Vpmovm2d_zmm_kr;
            Kandw: VEX_Kandw_kr_kr_kr;
            Kandnw: VEX_Kandnw_kr_kr_kr;
            Korw: VEX_Korw_kr_kr_kr;
            Knotw: VEX_Knotw_kr_kr;
        }
    }
}

/// One [`Register::bit`] for each member.
pub type RegisterSet = u64;

/// A vector register or a mask register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(u8);

impl Register {
    const FIRST_MASK: u8 = 32;
    /// No index reaches this.
    pub const COUNT: usize = Self::FIRST_MASK as usize + 8;

    pub fn new(index: usize) -> Self {
        Self(index as u8)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The set that holds this register alone.
    pub fn bit(self) -> RegisterSet {
        1 << self.0
    }

    pub fn is_mask(self) -> bool {
        self.0 >= Self::FIRST_MASK
    }

    /// The encoder's name for its first `bytes`, or for all of a mask register.
    pub fn named(self, bytes: i32) -> iced_x86::Register {
        use iced_x86::Register::{K0, XMM0, YMM0, ZMM0};
        let number = u32::from(self.0 % Self::FIRST_MASK);
        match bytes {
            _ if self.is_mask() => K0 + number,
            64 => ZMM0 + number,
            32 => YMM0 + number,
            _ => XMM0 + number,
        }
    }
}
