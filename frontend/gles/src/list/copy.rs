//! Copies of what commands point to, made as a list is compiled.
//!
//! A copy holds all that its command will read. Where the command will fail without reading, the
//! copy is empty, so that the error comes when the list is called.

use bytemuck::Pod;

use super::{MAX_LIST_BYTES, TOO_LARGE};
use crate::{
    Context,
    abi::{Copied, In},
    error::Result,
    evaluator, fixed, gl,
    pixel::MAX_PIXEL_MAP_TABLE,
};

/// Whether a command with this target only asks a question, and so runs at once.
pub(crate) fn is_proxy(target: u32) -> bool {
    matches!(
        target,
        gl::PROXY_TEXTURE_1D
            | gl::PROXY_TEXTURE_2D
            | gl::PROXY_TEXTURE_3D
            | gl::PROXY_TEXTURE_CUBE_MAP
            | gl::PROXY_TEXTURE_RECTANGLE_ARB
    )
}

impl Context {
    fn keep(&mut self, bytes: Vec<u8>) -> Copied {
        if let Some(recorder) = &mut self.lists.recorder {
            recorder.charge(bytes.len());
        }
        Copied::new(bytes)
    }

    /// Room for `len` elements, of which those at `places` are copied and the rest are zero.
    fn copy_places<T: Pod>(
        &mut self,
        pointer: In<T>,
        len: usize,
        places: impl Iterator<Item = usize>,
    ) -> Result<Copied> {
        let (mut bytes, size) = (Vec::new(), size_of::<T>());
        if !pointer.is_null() {
            let fits = len <= MAX_LIST_BYTES / size && bytes.try_reserve_exact(len * size).is_ok();
            TOO_LARGE.unless(fits)?;
            bytes.resize(len * size, 0);
            for (place, value) in places.filter_map(|place| Some((place, pointer.get(place)?))) {
                bytes[place * size..][..size].copy_from_slice(bytemuck::bytes_of(&value));
            }
        }
        Ok(self.keep(bytes))
    }

    /// `count` groups of `each` elements.
    pub(crate) fn copy_values<T: Pod>(
        &mut self,
        pointer: In<T>,
        count: i32,
        each: usize,
    ) -> Result<Copied> {
        let len = usize::try_from(count).unwrap_or(0) * each;
        self.copy_places(pointer, len, 0..len)
    }

    /// The value of the parameter `name`, which has four components at most.
    pub(crate) fn copy_parameter<T: Pod>(&mut self, pointer: In<T>, name: u32) -> Result<Copied> {
        let count = if name == gl::TEXTURE_BORDER_COLOR { 4 } else { fixed::value_count(name) };
        self.copy_places(pointer, 4, 0..count)
    }

    /// A parameter of one number, followed by zeros.
    pub(crate) fn copy_scalar<T: Pod>(&mut self, value: T) -> Copied {
        self.keep(bytemuck::bytes_of(&[value, T::zeroed(), T::zeroed(), T::zeroed()]).into())
    }

    /// An evaluator's control points, given the stride and order of each direction.
    pub(crate) fn copy_control_points<T: Pod>(
        &mut self,
        pointer: In<T>,
        target: u32,
        directions: &[[i32; 2]],
    ) -> Result<Copied> {
        let Some(components) = evaluator::components(target) else { return Ok(Copied::default()) };
        let mut places: Vec<usize> = (0..components).collect();
        for direction in directions {
            let [stride, order] = direction.map(|it| usize::try_from(it).unwrap_or(0));
            if stride < components || !(1..=evaluator::MAX_ORDER).contains(&order) {
                return Ok(Copied::default());
            }
            let point = |index| places.iter().map(move |place| place + index * stride);
            places = (0..order).flat_map(point).collect();
        }
        self.copy_places(pointer, places.last().map_or(0, |last| last + 1), places.into_iter())
    }

    /// `count` elements, which may be in the unpack buffer.
    pub(crate) fn copy_unpacked<T: Pod>(&mut self, pointer: In<T>, count: i32) -> Result<Copied> {
        let len = usize::try_from(count).unwrap_or(0) * size_of::<T>();
        let has_room = self.lists.recorder.as_mut().is_some_and(|it| it.has_room(len));
        TOO_LARGE.unless(len <= MAX_LIST_BYTES && has_room)?;
        let bytes = self.unpacked_bytes(pointer.cast(), len, size_of::<T>())?;
        let bytes = bytes.unwrap_or_default().into_owned();
        Ok(self.keep(bytes))
    }

    pub(crate) fn copy_pixel_map<T: Pod>(&mut self, pointer: In<T>, size: i32) -> Result<Copied> {
        self.copy_unpacked(pointer, if size as usize <= MAX_PIXEL_MAP_TABLE { size } else { 0 })
    }

    /// An image of this format and type, without the gaps of the pixel storage modes.
    pub(crate) fn copy_image(
        &mut self,
        pointer: In<u8>,
        names: [u32; 2],
        size: [i32; 3],
        is_3d: bool,
    ) -> Result<Copied> {
        let bytes = self.tight_image(names, size, is_3d, pointer)?;
        Ok(self.keep(bytes.unwrap_or_default()))
    }

    pub(crate) fn copy_bitmap(&mut self, pointer: In<u8>, size: [i32; 2]) -> Result<Copied> {
        self.copy_image(pointer, [gl::COLOR_INDEX, gl::BITMAP], [size[0], size[1], 1], false)
    }

    /// An image for a texture of as many dimensions as it has `sides`.
    pub(crate) fn copy_texels(
        &mut self,
        pointer: In<u8>,
        names: [u32; 2],
        sides: &[i32],
    ) -> Result<Copied> {
        let (caps, is_3d) = (&self.device.caps, sides.len() == 3);
        let with_border = 2 + if is_3d { caps.max_texture_3d_size } else { caps.max_texture_size };
        if sides.iter().any(|&side| side as u32 > with_border) {
            return Ok(Copied::default());
        }
        let size = [0, 1, 2].map(|axis| sides.get(axis).copied().unwrap_or(1));
        self.copy_image(pointer, names, size, is_3d)
    }
}
