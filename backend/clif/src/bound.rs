//! Calls generated code, and serves its calls.
//!
//! Generated code is trusted to stay within the sizes that its translation states: every address
//! is a fixed offset below those sizes, plus an index that is clamped at its use.
#![allow(unsafe_code)]

use std::any::Any;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::{mem, ptr, slice};

use smallvec::SmallVec;
use tilepipe_ir::{MAX_LOOP_ITERATIONS, Runaway, Vec4};

use crate::dialect::LOOP_LIMIT_STATUS;
use crate::executable::Executable;
use crate::service::{Memory, RowAt, Task};
use crate::translate::Interface;
use crate::{LaneMask, Row, Sample, Scratch, Taps, Textures, Uniforms};

type Entry<B> = unsafe extern "C" fn(*mut Row, *mut Row, *const Vec4, *const Vec4, *mut B) -> u32;

/// A [`Kernel`](crate::Kernel) with all that it reads and writes. Sizes have been checked, so a
/// batch costs little more than a call.
#[repr(C)]
pub struct Bound<'a, T> {
    /// First, since generated code gets this value as its context.
    serve: unsafe extern "C" fn(*mut Self, u32),
    entry: Entry<Self>,
    interface: &'a Interface,
    uniforms: Uniforms<'a>,
    frame: *mut [Row],
    batch: *mut [Row],
    borrowed_rows: PhantomData<&'a mut [Row]>,
    lanes: LaneMask,
    textures: T,
    /// A panic cannot unwind through generated code, so it waits here.
    panic: Option<Box<dyn Any + Send>>,
}

impl<'a, T: Textures> Bound<'a, T> {
    #[inline]
    pub(crate) fn new(
        executable: &'a Executable,
        uniforms: Uniforms<'a>,
        batch: &'a mut [Row],
        scratch: &'a mut Scratch,
        textures: T,
    ) -> Self {
        let extent = &executable.extent;
        assert!(uniforms.constants.len() >= extent.constants, "too few constants");
        assert!(uniforms.derived.len() >= extent.derived, "too few derived constants");
        assert!(batch.len() >= extent.batch_rows, "too few rows");
        Self {
            serve: Self::serve,
            // SAFETY: the mapping holds a function of this type there, and is borrowed for `'a`.
            entry: unsafe { mem::transmute::<*const u8, Entry<Self>>(executable.entry()) },
            interface: &executable.interface,
            uniforms,
            frame: ptr::from_mut(scratch.frame(extent.frame_rows)),
            batch: ptr::from_mut(batch),
            borrowed_rows: PhantomData,
            lanes: 0,
            textures,
            panic: None,
        }
    }

    /// The rows that it was bound to.
    #[inline(always)]
    pub fn rows(&mut self) -> &mut [Row] {
        // SAFETY: they are borrowed for `'a`, and the result borrows `self`.
        unsafe { &mut *self.batch }
    }

    #[inline(always)]
    fn frame(&mut self) -> &mut [Row] {
        // SAFETY: as for `rows`.
        unsafe { &mut *self.frame }
    }

    /// Runs `lanes`, helpers included, and returns those that did not discard. The other lanes may
    /// hold any bits.
    #[inline(always)]
    pub fn run(&mut self, lanes: LaneMask) -> Result<LaneMask, Runaway> {
        self.lanes = lanes;
        self.prepare_frame();
        if self.call() == LOOP_LIMIT_STATUS {
            self.run_counting_each_lane()?;
        }
        Ok(lanes & !self.interface.discard_row.map_or(0, |row| self.frame()[row].to_mask()))
    }

    #[cold]
    fn run_counting_each_lane(&mut self) -> Result<(), Runaway> {
        self.prepare_frame();
        for &row in &self.interface.counter_rows {
            self.frame()[row].0.fill(MAX_LOOP_ITERATIONS);
        }
        if self.call() == LOOP_LIMIT_STATUS { Err(Runaway) } else { Ok(()) }
    }

    #[inline(always)]
    fn prepare_frame(&mut self) {
        let Interface { zeroed_rows, entry_row, .. } = *self.interface;
        if zeroed_rows > 0 {
            self.frame()[..zeroed_rows].fill(Row::default());
            if let Some(row) = entry_row {
                self.frame()[row] = Row::from_mask(self.lanes);
            }
        }
    }

    #[inline(always)]
    fn call(&mut self) -> u32 {
        let (frame, batch) = (self.frame.cast(), self.batch.cast());
        let [constants, derived] =
            [self.uniforms.constants.as_ptr(), self.uniforms.derived.as_ptr()];
        // SAFETY: `new` has checked that each pointer is to as much memory as the code uses.
        let status = unsafe { (self.entry)(frame, batch, constants, derived, self) };
        if let Some(payload) = self.panic.take() {
            panic::resume_unwind(payload);
        }
        status
    }

    /// # Safety
    ///
    /// Only generated code may call it, with the context that it was given.
    unsafe extern "C" fn serve(this: *mut Self, service: u32) {
        // SAFETY: `call` has lent it, and the generated code touches nothing during this call.
        let this = unsafe { &mut *this };
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| this.perform(service))) {
            this.panic.get_or_insert(payload);
        }
    }

    #[inline(always)]
    fn perform(&mut self, service: u32) {
        let (service, lanes) = (&self.interface.services[service as usize], self.lanes);
        let (frame, batch) = (self.frame, self.batch);
        let address = |at| match at {
            RowAt::Frame(row) => frame.cast::<Row>().wrapping_add(row),
            RowAt::Batch(row) => batch.cast::<Row>().wrapping_add(row),
        };
        // SAFETY: `Executable::new` has checked that the service's rows are within the extent.
        let row = |at| unsafe { &*address(at) };
        let active = service.mask.map_or(lanes, |mask| row(mask).to_mask());
        let result = address(service.result).cast::<[Row; 4]>();
        let argument = |index: u8| row(service.args[usize::from(index)]).floats();
        match service.task {
            Task::Sample { sampler, coords: [s, t, r, q], reference, lod, offset, components } => {
                let request = Sample {
                    sampler,
                    coords: [argument(s), argument(t), argument(r), argument(q)],
                    reference: reference.map(argument),
                    lod: lod.map(argument),
                    offset,
                    active: active.into(),
                    components,
                };
                // SAFETY: it has also checked that the result's rows are apart from the others.
                let texels = unsafe { &mut *result };
                self.textures.sample(&request, texels);
            }
            Task::Taps { sampler, lod, columns, ref taps } => {
                let rows: SmallVec<[_; 2 * Taps::MOST]> =
                    service.args.iter().map(|&at| row(at).floats()).collect();
                let coords = rows.split_at(columns).into();
                let lod = lod.map(argument);
                // SAFETY: as for one sample.
                let texels = unsafe { slice::from_raw_parts_mut(result, taps.len()) };
                self.textures.sample_taps(&Taps { sampler, coords, taps, lod, active }, texels);
            }
            _ => {
                // SAFETY: as for `rows`; the frame and the batch come from two exclusive borrows.
                let (frame, batch) = unsafe { (&mut *frame, &*batch) };
                service.perform(Memory { frame, batch, uniforms: self.uniforms, active });
            }
        }
    }
}
