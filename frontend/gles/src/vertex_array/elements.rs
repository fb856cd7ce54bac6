//! Reading arrays on the host, and `glArrayElement`.

use std::ops::Range;

use smallvec::SmallVec;
use tilepipe_pipe::{VertexFormat, fixed::fetch_attribute};

use super::{AttributeArray, Slot};
use crate::{
    Context,
    device::Driver,
    error::{Error, Result, out_of_memory, unsigned},
};

/// The most bytes that one draw takes from the application's arrays.
pub(crate) const MAX_CLIENT_BYTES: usize = 1 << 30;
pub(crate) const TOO_MANY_BYTES: Error =
    out_of_memory("the draw takes more than 1 GiB from the application's arrays");

type SlotValue = (Slot, [f32; 4]);

/// A copy of consecutive elements of an array, with no gaps.
pub(crate) struct Elements {
    pub format: VertexFormat,
    bytes: Vec<u8>,
    first: u32,
    divisor: u32,
}

fn decode(format: VertexFormat, bytes: &[u8], element: u32) -> [f32; 4] {
    fetch_attribute(format, bytes, 0, format.bytes() as u32, element).map(f32::from_bits)
}

impl Elements {
    pub fn packed(format: VertexFormat, bytes: Vec<u8>, first: usize) -> Self {
        Self { format, bytes, first: first as u32, divisor: 0 }
    }

    /// What a vertex of an instance reads.
    pub fn get(&self, index: u32, instance: u32) -> [f32; 4] {
        let element = instance.checked_div(self.divisor).unwrap_or(index);
        decode(self.format, &self.bytes, element.wrapping_sub(self.first))
    }
}

impl AttributeArray {
    /// The elements that these vertices of so many instances read.
    pub fn elements_of(&self, vertices: Range<usize>, instances: u32) -> Range<usize> {
        if self.divisor == 0 { vertices } else { 0..instances.div_ceil(self.divisor) as usize }
    }

    /// Where a range of elements, at least one, starts in the array, and its bytes.
    pub fn span(&self, elements: &Range<usize>) -> (usize, usize) {
        let step = self.step() as usize;
        (elements.start * step, (elements.len() - 1) * step + self.element_bytes())
    }

    /// Appends the whole elements that `bytes` holds, in the array's `format`.
    fn pack(&self, bytes: &[u8], packed: &mut impl Extend<u8>) {
        for element in bytes.windows(self.element_bytes()).step_by(self.step() as usize) {
            if self.has_doubles() {
                let doubles = element.as_chunks().0.iter().map(|&it| f64::from_ne_bytes(it));
                packed.extend(doubles.flat_map(|double| (double as f32).to_ne_bytes()));
            } else {
                packed.extend(element.iter().copied());
            }
        }
    }

    /// Appends a range of elements, or as much of it as a buffer has.
    pub fn copy(
        &self,
        driver: &mut Driver,
        elements: Range<usize>,
        packed: &mut impl Extend<u8>,
    ) -> Result {
        let (start, len) = self.span(&elements);
        TOO_MANY_BYTES.unless(elements.len() * self.format.bytes() <= MAX_CLIENT_BYTES)?;
        let Some(buffer) = &self.buffer else {
            TOO_MANY_BYTES.unless(len <= MAX_CLIENT_BYTES)?;
            self.pack(self.pointer.skip(start).bytes(len).unwrap_or_default(), packed);
            return Ok(());
        };
        let buffer = buffer.lock();
        let start = self.pointer.address().saturating_add(start).min(buffer.size);
        let bytes = buffer.read_pixels(driver, start, len.min(buffer.size - start))?;
        self.pack(&bytes, packed);
        driver.recycle(bytes);
        Ok(())
    }

    pub fn read(&self, driver: &mut Driver, elements: Range<usize>) -> Result<Elements> {
        let (first, mut bytes) = (elements.start as u32, Vec::new());
        self.copy(driver, elements, &mut bytes)?;
        Ok(Elements { format: self.format, bytes, first, divisor: self.divisor })
    }
}

impl Context {
    /// One vertex of the enabled arrays. The position comes last.
    fn read_element(&self, index: i32) -> Result<SmallVec<[SlotValue; 8]>> {
        let index: usize = unsigned(index)?;
        let read = |(slot, array): (Slot, &AttributeArray)| {
            let elements = array.elements_of(index..index + 1, 1);
            let mut bytes = SmallVec::<[u8; 16]>::new();
            if array.buffer.is_some() {
                array.copy(&mut *self.device.lock()?, elements, &mut bytes)?;
            } else {
                let (start, len) = array.span(&elements);
                array.pack(array.pointer.skip(start).bytes(len).unwrap_or_default(), &mut bytes);
            }
            Ok((slot, decode(array.format, &bytes, 0)))
        };
        self.arrays.objects.current.enabled().map(read).collect()
    }

    pub(crate) fn array_element(&mut self, index: i32) -> Result {
        for (slot, value) in self.read_element(index)? {
            self.set_attribute(slot, value);
        }
        Ok(())
    }
}
