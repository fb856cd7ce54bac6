//! The commands that give a vertex or one of its attributes, in all their types and sizes.

use crate::{
    Context,
    abi::In,
    error::{Result, invalid_enum},
    gl,
    vertex_array::{Slot, TEXTURE_COORDS, attribute_index},
};

/// A type that a command's components may have.
trait Number: Copy {
    fn plain(self) -> f32;

    /// An integer type's whole range stands for 0 to 1, or for -1 to 1 if it has a sign.
    fn normalized(self) -> f32;
}

macro_rules! numbers {
    ($($($type:ty)+: |$value:ident| $normalized:expr;)+) => {$($(
        impl Number for $type {
            #[inline]
            fn plain(self) -> f32 {
                self as f32
            }

            #[inline]
            fn normalized(self) -> f32 {
                let $value = f64::from(self);
                $normalized as f32
            }
        }
    )+)+};
}

numbers! {
    u8 u16 u32: |value| value / f64::from(Self::MAX);
    i8 i16 i32: |value| (value + 0.5) / (f64::from(Self::MAX) + 0.5);
    f32 f64: |value| value;
}

/// The components that are not given are those of `(0, 0, 0, 1)`.
#[inline]
pub(super) fn completed(given: impl Iterator<Item = f32>) -> [f32; 4] {
    let mut value = [0.0, 0.0, 0.0, 1.0];
    value.iter_mut().zip(given).for_each(|(component, given)| *component = given);
    value
}

/// Commands for one slot. A row has the components, and each type's scalar and vector command.
macro_rules! slot_commands {
    ($slot:expr, $convert:ident; $($components:tt $($type:ty: $scalars:ident $vector:ident),+;)+) => {
        $($(slot_commands!(@ $slot, $convert, $components, $type, $scalars, $vector);)+)+
    };
    (@ $slot:expr, $convert:ident, ($($component:ident)+), $type:ty, $scalars:ident, $vector:ident) => {
        pub(crate) fn $scalars(&mut self, $($component: $type),+) {
            self.set_attribute($slot, completed([$($component.$convert()),+].into_iter()));
        }

        pub(crate) fn $vector(&mut self, values: In<$type>) {
            let values = values.take([$(stringify!($component)),+].len());
            self.set_attribute($slot, completed(values.map(Number::$convert)));
        }
    };
}

/// The same for commands whose first parameter chooses the slot. Some have only a vector form.
macro_rules! chosen_slot_commands {
    ($choose:ident, $convert:ident; $($components:tt $($type:ty: $($name:ident)+),+;)+) => {
        $($(chosen_slot_commands!(@ $choose, $convert, $components, $type, $($name)+);)+)+
    };
    (@ $choose:ident, $convert:ident, ($($component:ident)+), $type:ty, $vector:ident) => {
        pub(crate) fn $vector(&mut self, choice: u32, values: In<$type>) -> Result {
            let values = values.take([$(stringify!($component)),+].len());
            self.set_chosen($choose(choice), completed(values.map(Number::$convert)))
        }
    };
    (@ $choose:ident, $convert:ident, ($($component:ident)+), $type:ty, $scalars:ident $vector:ident) => {
        pub(crate) fn $scalars(&mut self, choice: u32, $($component: $type),+) -> Result {
            self.set_chosen($choose(choice), completed([$($component.$convert()),+].into_iter()))
        }

        chosen_slot_commands!(@ $choose, $convert, ($($component)+), $type, $vector);
    };
}

macro_rules! rect_commands {
    ($($type:ty: $scalars:ident $vectors:ident),+) => {$(
        pub(crate) fn $scalars(&mut self, x1: $type, y1: $type, x2: $type, y2: $type) -> Result {
            self.draw_rect([x1, y1, x2, y2].map(Number::plain))
        }

        pub(crate) fn $vectors(&mut self, from: In<$type>, to: In<$type>) -> Result {
            let corners = [from, to].map(|corner| completed(corner.take(2).map(Number::plain)));
            let [[x1, y1, ..], [x2, y2, ..]] = corners;
            self.draw_rect([x1, y1, x2, y2])
        }
    )+};
}

#[inline]
fn generic_slot(index: u32) -> Result<Slot> {
    attribute_index(index).map(|index| Slot(index as u8))
}

#[inline]
fn texture_slot(unit: u32) -> Result<Slot> {
    let unit = unit.wrapping_sub(gl::TEXTURE0) as usize;
    invalid_enum("the unit is not below GL_MAX_TEXTURE_COORDS").unless(unit < TEXTURE_COORDS)?;
    Ok(Slot::texture_coord(unit))
}

impl Context {
    #[inline]
    fn set_chosen(&mut self, slot: Result<Slot>, value: [f32; 4]) -> Result {
        slot.map(|slot| self.set_attribute(slot, value)).or_else(|error| self.refuse(error))
    }

    pub(crate) fn edge_flag(&mut self, flag: bool) {
        self.set_attribute(Slot::EDGE_FLAG, [flag.into(), 0.0, 0.0, 1.0]);
    }

    pub(crate) fn edge_flagv(&mut self, flag: In<u8>) {
        self.edge_flag(flag.get(0) != Some(0));
    }

    slot_commands! { Slot::POSITION, plain;
        (x y) i16: vertex2s vertex2sv, i32: vertex2i vertex2iv, f32: vertex2f vertex2fv,
            f64: vertex2d vertex2dv;
        (x y z) i16: vertex3s vertex3sv, i32: vertex3i vertex3iv, f32: vertex3f vertex3fv,
            f64: vertex3d vertex3dv;
        (x y z w) i16: vertex4s vertex4sv, i32: vertex4i vertex4iv, f32: vertex4f vertex4fv,
            f64: vertex4d vertex4dv;
    }

    slot_commands! { Slot::NORMAL, normalized;
        (x y z) i8: normal3b normal3bv, i16: normal3s normal3sv, i32: normal3i normal3iv,
            f32: normal3f normal3fv, f64: normal3d normal3dv;
    }

    slot_commands! { Slot::COLOR, normalized;
        (r g b) i8: color3b color3bv, i16: color3s color3sv, i32: color3i color3iv,
            f32: color3f color3fv, f64: color3d color3dv, u8: color3ub color3ubv,
            u16: color3us color3usv, u32: color3ui color3uiv;
        (r g b a) i8: color4b color4bv, i16: color4s color4sv, i32: color4i color4iv,
            f32: color4f color4fv, f64: color4d color4dv, u8: color4ub color4ubv,
            u16: color4us color4usv, u32: color4ui color4uiv;
    }

    slot_commands! { Slot::SECONDARY_COLOR, normalized;
        (r g b) i8: secondary_color3b secondary_color3bv, i16: secondary_color3s secondary_color3sv,
            i32: secondary_color3i secondary_color3iv, f32: secondary_color3f secondary_color3fv,
            f64: secondary_color3d secondary_color3dv, u8: secondary_color3ub secondary_color3ubv,
            u16: secondary_color3us secondary_color3usv,
            u32: secondary_color3ui secondary_color3uiv;
    }

    slot_commands! { Slot::FOG_COORD, plain;
        (distance) f32: fog_coordf fog_coordfv, f64: fog_coordd fog_coorddv;
    }

    slot_commands! { Slot::COLOR_INDEX, plain;
        (index) i16: indexs indexsv, i32: indexi indexiv, f32: indexf indexfv, f64: indexd indexdv,
            u8: indexub indexubv;
    }

    slot_commands! { Slot::texture_coord(0), plain;
        (s) i16: tex_coord1s tex_coord1sv, i32: tex_coord1i tex_coord1iv,
            f32: tex_coord1f tex_coord1fv, f64: tex_coord1d tex_coord1dv;
        (s t) i16: tex_coord2s tex_coord2sv, i32: tex_coord2i tex_coord2iv,
            f32: tex_coord2f tex_coord2fv, f64: tex_coord2d tex_coord2dv;
        (s t r) i16: tex_coord3s tex_coord3sv, i32: tex_coord3i tex_coord3iv,
            f32: tex_coord3f tex_coord3fv, f64: tex_coord3d tex_coord3dv;
        (s t r q) i16: tex_coord4s tex_coord4sv, i32: tex_coord4i tex_coord4iv,
            f32: tex_coord4f tex_coord4fv, f64: tex_coord4d tex_coord4dv;
    }

    chosen_slot_commands! { texture_slot, plain;
        (s) i16: multi_tex_coord1s multi_tex_coord1sv, i32: multi_tex_coord1i multi_tex_coord1iv,
            f32: multi_tex_coord1f multi_tex_coord1fv, f64: multi_tex_coord1d multi_tex_coord1dv;
        (s t) i16: multi_tex_coord2s multi_tex_coord2sv, i32: multi_tex_coord2i multi_tex_coord2iv,
            f32: multi_tex_coord2f multi_tex_coord2fv, f64: multi_tex_coord2d multi_tex_coord2dv;
        (s t r) i16: multi_tex_coord3s multi_tex_coord3sv,
            i32: multi_tex_coord3i multi_tex_coord3iv, f32: multi_tex_coord3f multi_tex_coord3fv,
            f64: multi_tex_coord3d multi_tex_coord3dv;
        (s t r q) i16: multi_tex_coord4s multi_tex_coord4sv,
            i32: multi_tex_coord4i multi_tex_coord4iv, f32: multi_tex_coord4f multi_tex_coord4fv,
            f64: multi_tex_coord4d multi_tex_coord4dv;
    }

    chosen_slot_commands! { generic_slot, plain;
        (x) i16: vertex_attrib1s vertex_attrib1sv, f32: vertex_attrib1f vertex_attrib1fv,
            f64: vertex_attrib1d vertex_attrib1dv;
        (x y) i16: vertex_attrib2s vertex_attrib2sv, f32: vertex_attrib2f vertex_attrib2fv,
            f64: vertex_attrib2d vertex_attrib2dv;
        (x y z) i16: vertex_attrib3s vertex_attrib3sv, f32: vertex_attrib3f vertex_attrib3fv,
            f64: vertex_attrib3d vertex_attrib3dv;
        (x y z w) i16: vertex_attrib4s vertex_attrib4sv, f32: vertex_attrib4f vertex_attrib4fv,
            f64: vertex_attrib4d vertex_attrib4dv, i8: vertex_attrib4bv, i32: vertex_attrib4iv,
            u8: vertex_attrib4ubv, u16: vertex_attrib4usv, u32: vertex_attrib4uiv;
    }

    chosen_slot_commands! { generic_slot, normalized;
        (x y z w) u8: vertex_attrib4_nub vertex_attrib4_nubv, i8: vertex_attrib4_nbv,
            i16: vertex_attrib4_nsv, i32: vertex_attrib4_niv, u16: vertex_attrib4_nusv,
            u32: vertex_attrib4_nuiv;
    }

    rect_commands! { i16: rects rectsv, i32: recti rectiv, f32: rectf rectfv, f64: rectd rectdv }
}
