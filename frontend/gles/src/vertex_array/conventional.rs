//! The arrays that OpenGL 2.1 names: positions, normals, colours and the like.

use std::ops::RangeInclusive;

use super::{AttributeArray, Conversion, Slot, TEXTURE_COORDS};
use crate::{
    Context,
    abi::In,
    draw::Dirty,
    error::{Result, invalid_enum, invalid_operation, invalid_value},
    gl,
    names::Shared,
    query::Value,
};

const FLOATS: &[u32] = &[gl::HALF_FLOAT, gl::FLOAT, gl::DOUBLE];
const COORDINATES: &[u32] = &[gl::SHORT, gl::INT, gl::HALF_FLOAT, gl::FLOAT, gl::DOUBLE];
const SIGNED: &[u32] = &[gl::BYTE, gl::SHORT, gl::INT, gl::HALF_FLOAT, gl::FLOAT, gl::DOUBLE];
const INDICES: &[u32] = &[gl::UNSIGNED_BYTE, gl::SHORT, gl::INT, gl::FLOAT, gl::DOUBLE];
const COLORS: &[u32] = &[
    gl::BYTE,
    gl::UNSIGNED_BYTE,
    gl::SHORT,
    gl::UNSIGNED_SHORT,
    gl::INT,
    gl::UNSIGNED_INT,
    gl::HALF_FLOAT,
    gl::FLOAT,
    gl::DOUBLE,
];

/// What one kind of array may hold, and its enumerants.
struct Kind {
    /// For texture coordinates, the first set's.
    slot: Slot,
    /// The largest is the initial one.
    sizes: RangeInclusive<i32>,
    types: &'static [u32],
    conversion: Conversion,
    switch: u32,
    size_name: Option<u32>,
    type_name: Option<u32>,
    stride_name: u32,
    pointer_name: u32,
    buffer_name: u32,
}

const VERTEX: Kind = Kind {
    slot: Slot::POSITION,
    sizes: 2..=4,
    types: COORDINATES,
    conversion: Conversion::Float,
    switch: gl::VERTEX_ARRAY,
    size_name: Some(gl::VERTEX_ARRAY_SIZE),
    type_name: Some(gl::VERTEX_ARRAY_TYPE),
    stride_name: gl::VERTEX_ARRAY_STRIDE,
    pointer_name: gl::VERTEX_ARRAY_POINTER,
    buffer_name: gl::VERTEX_ARRAY_BUFFER_BINDING,
};

const NORMAL: Kind = Kind {
    slot: Slot::NORMAL,
    sizes: 3..=3,
    types: SIGNED,
    conversion: Conversion::Normalized,
    switch: gl::NORMAL_ARRAY,
    size_name: None,
    type_name: Some(gl::NORMAL_ARRAY_TYPE),
    stride_name: gl::NORMAL_ARRAY_STRIDE,
    pointer_name: gl::NORMAL_ARRAY_POINTER,
    buffer_name: gl::NORMAL_ARRAY_BUFFER_BINDING,
};

const COLOR: Kind = Kind {
    slot: Slot::COLOR,
    sizes: 3..=4,
    types: COLORS,
    conversion: Conversion::Normalized,
    switch: gl::COLOR_ARRAY,
    size_name: Some(gl::COLOR_ARRAY_SIZE),
    type_name: Some(gl::COLOR_ARRAY_TYPE),
    stride_name: gl::COLOR_ARRAY_STRIDE,
    pointer_name: gl::COLOR_ARRAY_POINTER,
    buffer_name: gl::COLOR_ARRAY_BUFFER_BINDING,
};

const SECONDARY_COLOR: Kind = Kind {
    slot: Slot::SECONDARY_COLOR,
    sizes: 3..=3,
    types: COLORS,
    conversion: Conversion::Normalized,
    switch: gl::SECONDARY_COLOR_ARRAY,
    size_name: Some(gl::SECONDARY_COLOR_ARRAY_SIZE),
    type_name: Some(gl::SECONDARY_COLOR_ARRAY_TYPE),
    stride_name: gl::SECONDARY_COLOR_ARRAY_STRIDE,
    pointer_name: gl::SECONDARY_COLOR_ARRAY_POINTER,
    buffer_name: gl::SECONDARY_COLOR_ARRAY_BUFFER_BINDING,
};

const FOG_COORD: Kind = Kind {
    slot: Slot::FOG_COORD,
    sizes: 1..=1,
    types: FLOATS,
    conversion: Conversion::Float,
    switch: gl::FOG_COORD_ARRAY,
    size_name: None,
    type_name: Some(gl::FOG_COORD_ARRAY_TYPE),
    stride_name: gl::FOG_COORD_ARRAY_STRIDE,
    pointer_name: gl::FOG_COORD_ARRAY_POINTER,
    buffer_name: gl::FOG_COORD_ARRAY_BUFFER_BINDING,
};

const INDEX: Kind = Kind {
    slot: Slot::COLOR_INDEX,
    sizes: 1..=1,
    types: INDICES,
    conversion: Conversion::Float,
    switch: gl::INDEX_ARRAY,
    size_name: None,
    type_name: Some(gl::INDEX_ARRAY_TYPE),
    stride_name: gl::INDEX_ARRAY_STRIDE,
    pointer_name: gl::INDEX_ARRAY_POINTER,
    buffer_name: gl::INDEX_ARRAY_BUFFER_BINDING,
};

const EDGE_FLAG: Kind = Kind {
    slot: Slot::EDGE_FLAG,
    sizes: 1..=1,
    types: &[gl::UNSIGNED_BYTE],
    conversion: Conversion::Float,
    switch: gl::EDGE_FLAG_ARRAY,
    size_name: None,
    type_name: None,
    stride_name: gl::EDGE_FLAG_ARRAY_STRIDE,
    pointer_name: gl::EDGE_FLAG_ARRAY_POINTER,
    buffer_name: gl::EDGE_FLAG_ARRAY_BUFFER_BINDING,
};

const TEXTURE_COORD: Kind = Kind {
    slot: Slot::texture_coord(0),
    sizes: 1..=4,
    types: COORDINATES,
    conversion: Conversion::Float,
    switch: gl::TEXTURE_COORD_ARRAY,
    size_name: Some(gl::TEXTURE_COORD_ARRAY_SIZE),
    type_name: Some(gl::TEXTURE_COORD_ARRAY_TYPE),
    stride_name: gl::TEXTURE_COORD_ARRAY_STRIDE,
    pointer_name: gl::TEXTURE_COORD_ARRAY_POINTER,
    buffer_name: gl::TEXTURE_COORD_ARRAY_BUFFER_BINDING,
};

const KINDS: [&Kind; 8] =
    [&VERTEX, &TEXTURE_COORD, &COLOR, &NORMAL, &SECONDARY_COLOR, &FOG_COORD, &INDEX, &EDGE_FLAG];

/// The size and type that a slot's array has at first.
pub(super) fn initial_format(slot: Slot) -> (u8, u32) {
    let size = KINDS.iter().find(|kind| kind.slot == slot).map_or(4, |kind| *kind.sizes.end());
    (size as u8, if slot == Slot::EDGE_FLAG { gl::UNSIGNED_BYTE } else { gl::FLOAT })
}

macro_rules! pointer_commands {
    ($($name:ident: $kind:ident $($size:literal)? $([$given:ident])?;)+) => {$(
        pub(crate) fn $name(
            &mut self,
            $($given: i32,)?
            type_name: u32,
            stride: i32,
            pointer: In<u8>,
        ) -> Result {
            self.set_conventional(&$kind, $($size)? $($given)?, type_name, stride, pointer)
        }
    )+};
}

impl Context {
    fn slot_of(&self, kind: &Kind) -> Slot {
        match kind.switch {
            gl::TEXTURE_COORD_ARRAY => Slot::texture_coord(self.arrays.client_unit),
            _ => kind.slot,
        }
    }

    fn array_of(&self, kind: &Kind) -> &AttributeArray {
        &self.arrays.objects.current.attributes[self.slot_of(kind).index()]
    }

    fn set_conventional(
        &mut self,
        kind: &Kind,
        size: i32,
        type_name: u32,
        stride: i32,
        pointer: In<u8>,
    ) -> Result {
        invalid_enum("that array cannot have that type").unless(kind.types.contains(&type_name))?;
        invalid_value("that array cannot have that size").unless(kind.sizes.contains(&size))?;
        self.set_array(Ok(self.slot_of(kind)), (size, type_name, kind.conversion), stride, pointer)
    }

    pointer_commands! {
        vertex_pointer: VERTEX [size];
        normal_pointer: NORMAL 3;
        color_pointer: COLOR [size];
        secondary_color_pointer: SECONDARY_COLOR [size];
        fog_coord_pointer: FOG_COORD 1;
        index_pointer: INDEX 1;
        tex_coord_pointer: TEXTURE_COORD [size];
    }

    pub(crate) fn edge_flag_pointer(&mut self, stride: i32, pointer: In<u8>) -> Result {
        self.set_conventional(&EDGE_FLAG, 1, gl::UNSIGNED_BYTE, stride, pointer)
    }

    pub(crate) fn client_active_texture(&mut self, texture: u32) -> Result {
        let unit = texture.wrapping_sub(gl::TEXTURE0) as usize;
        invalid_enum("the unit is not below GL_MAX_TEXTURE_COORDS")
            .unless(unit < TEXTURE_COORDS)?;
        self.arrays.client_unit = unit;
        Ok(())
    }

    /// Whether an array is enabled, and the bindings that depend on that.
    pub(crate) fn array_switch(&mut self, name: u32) -> Option<(&mut bool, Dirty)> {
        let slot = self.slot_of(KINDS.iter().find(|kind| kind.switch == name)?);
        Some((&mut self.arrays.objects.current.attributes[slot.index()].enabled, Dirty::ATTRIBUTES))
    }

    pub(super) fn set_client_state(&mut self, name: u32, on: bool) -> Result {
        let (enabled, dirty) = self.array_switch(name).ok_or(invalid_enum("unknown array"))?;
        if std::mem::replace(enabled, on) != on {
            self.dirty |= dirty;
        }
        Ok(())
    }

    pub(crate) fn enable_client_state(&mut self, name: u32) -> Result {
        self.set_client_state(name, true)
    }

    pub(crate) fn disable_client_state(&mut self, name: u32) -> Result {
        self.set_client_state(name, false)
    }

    /// Only a hint: each draw reads the arrays again.
    pub(crate) fn lock_arrays(&mut self, first: i32, count: i32) -> Result {
        invalid_value("the range is empty, or starts below 0").unless(first >= 0 && count > 0)?;
        invalid_operation("the arrays are locked").unless(self.arrays.locked.is_none())?;
        self.arrays.locked = Some([first, count]);
        Ok(())
    }

    pub(crate) fn unlock_arrays(&mut self) -> Result {
        invalid_operation("the arrays are not locked").unless(self.arrays.locked.take().is_some())
    }

    /// `glGetPointerv` for an array.
    pub(crate) fn array_pointer(&self, name: u32) -> Option<usize> {
        let kind = KINDS.iter().find(|kind| kind.pointer_name == name)?;
        Some(self.array_of(kind).pointer.address())
    }

    pub(crate) fn query_arrays(&self, name: u32) -> Option<Value> {
        let [first, count] = self.arrays.locked.unwrap_or_default();
        let of_array = |kind: &Kind| {
            let array = self.array_of(kind);
            let fields = [
                (kind.size_name, array.format.count.into()),
                (kind.type_name, array.type_name),
                (Some(kind.stride_name), array.stride),
                (Some(kind.buffer_name), Shared::name_or_zero(&array.buffer)),
            ];
            fields.into_iter().find_map(|(field, value)| (field == Some(name)).then_some(value))
        };
        Some(Value::from(match name {
            gl::CLIENT_ACTIVE_TEXTURE => gl::TEXTURE0 + self.arrays.client_unit as u32,
            gl::ARRAY_ELEMENT_LOCK_FIRST_EXT => first as u32,
            gl::ARRAY_ELEMENT_LOCK_COUNT_EXT => count as u32,
            _ => KINDS.into_iter().find_map(of_array)?,
        }))
    }
}
