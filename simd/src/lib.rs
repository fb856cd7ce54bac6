//! One SIMD layer for the `jit` device and the simulator.
