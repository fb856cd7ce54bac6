//! Where pixels lie in the application's memory, or in a pixel buffer.

use std::borrow::Cow;

use crate::{
    Context, Version,
    abi::In,
    device::Driver,
    error::{BAD_PARAMETER, Result, invalid_operation, invalid_value, unsigned},
    gl,
    query::Value,
    texture::ClientFormat,
};

/// What `glPixelStorei` sets, for one direction.
#[derive(Clone, Copy)]
pub(crate) struct PixelStore {
    alignment: usize,
    row_length: usize,
    image_height: usize,
    skip_pixels: usize,
    skip_rows: usize,
    skip_images: usize,
    pub swaps_bytes: bool,
    pub is_lsb_first: bool,
}

/// The bytes of a box of pixels.
#[derive(Clone, Copy, Default)]
pub(crate) struct PixelLayout {
    /// From the command's pointer to the first pixel.
    pub start: usize,
    /// From the first pixel to the end of the last.
    pub len: usize,
    pub row_stride: usize,
    pub image_stride: usize,
    /// The bytes in a row, the rows in an image, and the images.
    pub counts: [usize; 3],
}

/// The bytes of an upload, from its first pixel on.
pub(crate) struct Unpacked<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub layout: PixelLayout,
}

impl Unpacked<'_> {
    pub fn recycle(self, driver: &mut Driver) {
        if let Cow::Owned(bytes) = self.bytes {
            driver.recycle(bytes);
        }
    }
}

impl PixelStore {
    /// No gaps, and no change of order.
    pub const TIGHT: Self = Self {
        alignment: 1,
        row_length: 0,
        image_height: 0,
        skip_pixels: 0,
        skip_rows: 0,
        skip_images: 0,
        swaps_bytes: false,
        is_lsb_first: false,
    };

    /// Where the pixels lie that are inside the border of an image of this size.
    pub fn inside_border(self, [width, height, _]: [u32; 3], border: [u32; 3]) -> Self {
        let given_or = |given, side: u32| if given > 0 { given } else { side as usize };
        Self {
            row_length: given_or(self.row_length, width),
            image_height: given_or(self.image_height, height),
            skip_pixels: self.skip_pixels + border[0] as usize,
            skip_rows: self.skip_rows + border[1] as usize,
            skip_images: self.skip_images + border[2] as usize,
            ..self
        }
    }

    /// How many bits come before the first of a bitmap, in the first byte of each row.
    pub fn first_bit(self) -> usize {
        self.skip_pixels % 8
    }

    /// The same for a command that has no third dimension.
    pub fn flat(self) -> Self {
        Self { image_height: 0, skip_images: 0, ..self }
    }

    pub fn layout(self, size: [u32; 3], pixels: ClientFormat) -> Result<PixelLayout> {
        self.layout_of_bits(size, 8 * pixels.pixel_bytes)
    }

    pub fn layout_of_bits(self, size: [u32; 3], pixel_bits: usize) -> Result<PixelLayout> {
        if size.contains(&0) {
            return Ok(PixelLayout::default());
        }
        // Three numbers of 31 bits and the size of a pixel cannot overflow this.
        let wide = |number: usize| number as u128;
        let [width, height, depth] = size.map(u128::from);
        let given_or = |given, otherwise| if given > 0 { wide(given) } else { otherwise };
        let pixel = wide(pixel_bits);
        let row = (given_or(self.row_length, width) * pixel).div_ceil(8);
        let row = row.next_multiple_of(wide(self.alignment));
        let image = given_or(self.image_height, height) * row;
        let skipped_bits = wide(self.skip_pixels) * pixel;
        let row_bytes = (skipped_bits % 8 + width * pixel).div_ceil(8);
        let start = skipped_bits / 8 + wide(self.skip_rows) * row + wide(self.skip_images) * image;
        let len = row_bytes + (height - 1) * row + (depth - 1) * image;
        invalid_operation("the pixels reach past the end of memory")
            .unless(start + len <= isize::MAX as u128)?;
        Ok(PixelLayout {
            start: start as usize,
            len: len as usize,
            row_stride: row as usize,
            image_stride: image as usize,
            counts: [row_bytes, height, depth].map(|count| count as usize),
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PixelStores {
    pub pack: PixelStore,
    pub unpack: PixelStore,
}

impl Default for PixelStores {
    fn default() -> Self {
        let store = PixelStore { alignment: 4, ..PixelStore::TIGHT };
        Self { pack: store, unpack: store }
    }
}

impl PixelStores {
    fn field(&mut self, name: u32, version: Version) -> Option<&mut usize> {
        Some(match name {
            gl::PACK_ALIGNMENT => &mut self.pack.alignment,
            gl::UNPACK_ALIGNMENT => &mut self.unpack.alignment,
            gl::UNPACK_ROW_LENGTH => &mut self.unpack.row_length,
            gl::UNPACK_SKIP_ROWS => &mut self.unpack.skip_rows,
            gl::UNPACK_SKIP_PIXELS => &mut self.unpack.skip_pixels,
            _ if version < Version::Es3 => return None,
            gl::UNPACK_IMAGE_HEIGHT => &mut self.unpack.image_height,
            gl::UNPACK_SKIP_IMAGES => &mut self.unpack.skip_images,
            gl::PACK_ROW_LENGTH => &mut self.pack.row_length,
            gl::PACK_SKIP_ROWS => &mut self.pack.skip_rows,
            gl::PACK_SKIP_PIXELS => &mut self.pack.skip_pixels,
            _ if version != Version::Gl21 => return None,
            gl::PACK_IMAGE_HEIGHT => &mut self.pack.image_height,
            gl::PACK_SKIP_IMAGES => &mut self.pack.skip_images,
            _ => return None,
        })
    }

    fn switch(&mut self, name: u32, version: Version) -> Option<&mut bool> {
        Some(match name {
            _ if version != Version::Gl21 => return None,
            gl::PACK_SWAP_BYTES => &mut self.pack.swaps_bytes,
            gl::PACK_LSB_FIRST => &mut self.pack.is_lsb_first,
            gl::UNPACK_SWAP_BYTES => &mut self.unpack.swaps_bytes,
            gl::UNPACK_LSB_FIRST => &mut self.unpack.is_lsb_first,
            _ => return None,
        })
    }
}

impl PixelLayout {
    /// So many bytes, right at the command's pointer.
    pub fn run(len: usize) -> Self {
        Self { len, counts: [len, 1, 1], ..Self::default() }
    }

    /// Where the first pixel is in a pixel buffer, given the offset that a command has.
    pub fn start_in_buffer(self, offset: usize, element_bytes: usize) -> Result<usize> {
        invalid_operation("the offset is not a multiple of the size of the pixels' type")
            .unless(offset.is_multiple_of(element_bytes))?;
        Ok(offset.saturating_add(self.start))
    }
}

impl Context {
    pub(crate) fn query_pixel_store(&self, name: u32) -> Option<Value> {
        let mut stores = self.pixels;
        let number = stores.field(name, self.version).map(|&mut value| value.into());
        number.or_else(|| stores.switch(name, self.version).map(|&mut is_on| is_on.into()))
    }

    pub(crate) fn pixel_storef(&mut self, name: u32, value: f32) -> Result {
        let is_switch = self.pixels.switch(name, self.version).is_some();
        self.pixel_storei(
            name,
            if is_switch { (value != 0.0).into() } else { value.round() as i32 },
        )
    }

    pub(crate) fn pixel_storei(&mut self, name: u32, value: i32) -> Result {
        if let Some(switch) = self.pixels.switch(name, self.version) {
            *switch = value != 0;
            return Ok(());
        }
        let field = self.pixels.field(name, self.version).ok_or(BAD_PARAMETER)?;
        let is_alignment = matches!(name, gl::PACK_ALIGNMENT | gl::UNPACK_ALIGNMENT);
        invalid_value("the alignment is not 1, 2, 4 or 8")
            .unless(!is_alignment || matches!(value, 1 | 2 | 4 | 8))?;
        *field = unsigned(value)?;
        Ok(())
    }

    /// `None` if the upload has no bytes.
    pub(crate) fn unpacked<'a>(
        &self,
        driver: &mut Driver,
        pointer: In<u8>,
        layout: PixelLayout,
        element_bytes: usize,
    ) -> Result<Option<Unpacked<'a>>> {
        let Some(buffer) = &self.buffers.pixel_unpack else {
            let bytes = pointer.skip(layout.start).bytes(layout.len);
            return Ok(bytes.map(|bytes| Unpacked { bytes: bytes.into(), layout }));
        };
        let (start, buffer) =
            (layout.start_in_buffer(pointer.address(), element_bytes)?, buffer.lock());
        let [row_bytes, rows, images] = layout.counts;
        let len = row_bytes.saturating_mul(rows * images);
        if len >= layout.len / 2 {
            let bytes = buffer.read_pixels(driver, start, layout.len)?.into();
            return Ok(Some(Unpacked { bytes, layout }));
        }
        // Most of the range lies between the rows.
        buffer.check_pixels(start, layout.len)?;
        let mut bytes = Vec::with_capacity(len);
        for index in 0..rows * images {
            let offset = index / rows * layout.image_stride + index % rows * layout.row_stride;
            let row = buffer.read_pixels(driver, start + offset, row_bytes)?;
            bytes.extend_from_slice(&row);
            driver.recycle(row);
        }
        let tight =
            PixelLayout { len, row_stride: row_bytes, image_stride: row_bytes * rows, ..layout };
        Ok(Some(Unpacked { bytes: bytes.into(), layout: tight }))
    }
}
