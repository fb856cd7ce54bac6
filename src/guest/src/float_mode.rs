//! A thread's rounding, its treatment of denormals, and its exception masks and flags.
#![allow(unsafe_code, reason = "the floating-point control register")]

pub use register::FloatMode;

/// Every GL command passes here, and the C library's functions take ten times as long.
#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// Nearest even, denormals kept, and every exception masked.
    const DEFAULT: u32 = 0x1f80;
    /// The exceptions that have happened, which change no result.
    const FLAGS: u32 = 0x3f;

    /// MXCSR. No code of ours uses the x87 unit.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct FloatMode(u32);

    impl FloatMode {
        #[inline]
        fn current() -> Self {
            let mut bits = 0;
            // SAFETY: the instruction writes these four bytes.
            unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack)) };
            Self(bits)
        }

        #[inline]
        fn set(self) {
            // SAFETY: the value is the default, or came from the register. Callers do their
            // arithmetic in a function of its own, under the default.
            unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const self.0, options(nostack)) };
        }

        /// Sets the default mode, and returns the one that was.
        #[inline]
        pub fn reset() -> Self {
            let before = Self::current();
            if before.0 & !FLAGS != DEFAULT {
                Self(DEFAULT).set();
            }
            before
        }

        #[inline]
        pub fn restore(self) {
            if self != Self::current() {
                self.set();
            }
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod register {
    use std::ffi::c_int;

    /// Room for any processor's `fenv_t`.
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct FloatMode([u64; 4]);

    unsafe extern "C" {
        fn fegetenv(mode: *mut FloatMode) -> c_int;
        fn fesetenv(mode: *const FloatMode) -> c_int;
    }

    impl FloatMode {
        /// Sets the default mode, and returns the one that was.
        pub fn reset() -> Self {
            let mut before = Self([0; 4]);
            // SAFETY: `before` is large enough, and `FE_DFL_ENV` is the address -1.
            unsafe {
                fegetenv(&raw mut before);
                fesetenv(std::ptr::without_provenance(usize::MAX));
            }
            before
        }

        pub fn restore(self) {
            // SAFETY: `fegetenv` wrote it.
            unsafe { fesetenv(&raw const self) };
        }
    }
}
