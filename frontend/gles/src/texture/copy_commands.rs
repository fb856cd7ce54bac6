//! `glCopyTexImage*` and `glCopyTexSubImage*`, in each number of dimensions.
#![expect(clippy::too_many_arguments, reason = "GL's signatures")]

use crate::{Context, error::Result};

impl Context {
    pub(crate) fn copy_tex_image_1d(
        &mut self,
        target: u32,
        level: i32,
        internal_format: u32,
        x: i32,
        y: i32,
        width: i32,
        border: i32,
    ) -> Result {
        self.copy_tex_image((1, target), (level, [width, 1, 1], border), internal_format, [x, y])
    }

    pub(crate) fn copy_tex_image_2d(
        &mut self,
        target: u32,
        level: i32,
        internal_format: u32,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
        border: i32,
    ) -> Result {
        self.copy_tex_image(
            (2, target),
            (level, [width, height, 1], border),
            internal_format,
            [x, y],
        )
    }

    pub(crate) fn copy_tex_sub_image_1d(
        &mut self,
        target: u32,
        level: i32,
        to_x: i32,
        x: i32,
        y: i32,
        width: i32,
    ) -> Result {
        let region = [[to_x, 0, 0], [width, 1, 1]];
        self.copy_tex_sub_image((1, target), level, region, [x, y])
    }

    pub(crate) fn copy_tex_sub_image_2d(
        &mut self,
        target: u32,
        level: i32,
        to_x: i32,
        to_y: i32,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
    ) -> Result {
        let region = [[to_x, to_y, 0], [width, height, 1]];
        self.copy_tex_sub_image((2, target), level, region, [x, y])
    }

    pub(crate) fn copy_tex_sub_image_3d(
        &mut self,
        target: u32,
        level: i32,
        to_x: i32,
        to_y: i32,
        to_z: i32,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
    ) -> Result {
        let region = [[to_x, to_y, to_z], [width, height, 1]];
        self.copy_tex_sub_image((3, target), level, region, [x, y])
    }
}
