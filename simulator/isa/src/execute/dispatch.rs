//! Chooses the build of the arithmetic unit that this processor runs best.

use tilepipe_simd::{self as simd, InstructionSet, Job};

use super::kernel::{self, Activity};
use crate::micro::Micro;
use crate::{LANES, Lanes, Mask};

pub type Kernel = fn(&[Micro], &mut [Lanes], &Activity) -> usize;

/// A batch that has no later lane gets a shorter kernel, if that is still whole vectors.
const FEW_LANES: usize = 24;

/// A kernel that covers the lanes of `mask`.
pub fn choose(mask: Mask, instructions: InstructionSet) -> Kernel {
    instructions.run(Covering(mask))
}

struct Covering(Mask);

impl Job for Covering {
    type Output = Kernel;

    fn run<V: simd::Lanes>(self) -> Kernel {
        if const { V::NATIVE && FEW_LANES.is_multiple_of(V::COUNT) } && self.0 >> FEW_LANES == 0 {
            enter::<V, FEW_LANES>
        } else {
            enter::<V, LANES>
        }
    }
}

/// It passes a closure, since only that can be forced inline.
fn enter<V: simd::Lanes, const N: usize>(
    micros: &[Micro],
    slots: &mut [Lanes],
    activity: &Activity,
) -> usize {
    V::enter_with(
        micros,
        slots,
        activity,
        #[inline(always)]
        |micros, slots, activity| kernel::run::<V, N>(micros, slots, activity),
    )
}
