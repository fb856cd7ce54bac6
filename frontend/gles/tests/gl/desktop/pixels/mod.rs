//! OpenGL 2.1: pixel rectangles, bitmaps and the accumulation buffer.

mod accumulation;
mod bitmaps;
mod packing;
mod rectangles;
mod transfer;

use std::fmt::Debug;

use crate::client::*;

const WHITE: [u8; 4] = [255; 4];

/// A row of the framebuffer from its origin on, which is as long as `N` numbers.
fn read<T: Copy + Default, const N: usize>(width: i32, format: u32, data_type: u32) -> [T; N] {
    let mut numbers = [T::default(); N];
    glReadPixels(0, 0, width, 1, format, data_type, output(&mut numbers));
    numbers
}

#[track_caller]
fn reads_as<T, const N: usize>(width: i32, format: u32, data_type: u32, expected: [T; N])
where
    T: Copy + Default + PartialEq + Debug,
{
    assert_eq!(read::<T, N>(width, format, data_type), expected);
}

fn draw_row<T>(width: i32, format: u32, data_type: u32, numbers: &[T]) {
    glDrawPixels(width, 1, format, data_type, input(numbers));
}

fn draw_colors(width: i32, colors: &[[u8; 4]]) {
    glDrawPixels(width, colors.len() as i32 / width, gl::RGBA, gl::UNSIGNED_BYTE, input(colors));
}

/// Checks the lowest rows of the framebuffer, which are given top first with a letter a pixel.
#[track_caller]
fn shows(rows: &[&str]) {
    let letters = [(CLEAR, '.'), (RED, 'r'), (GREEN, 'g'), (BLUE, 'b'), (WHITE, 'w')];
    let letter = |color| letters.iter().find(|(known, _)| *known == color).map_or('?', |it| it.1);
    let row = |y| (0..SIDE).map(|x| letter(pixel(x, y))).collect::<String>();
    assert_eq!((0..rows.len() as i32).rev().map(row).collect::<Vec<_>>(), rows);
}
