//! What `glPushClientAttrib` saves.

use crate::{
    Context, buffer::Buffer, draw::Dirty, gl, names::Shared, pixel::PixelStores,
    vertex_array::VertexArray,
};

struct Pixels {
    stores: PixelStores,
    pack_buffer: Option<Shared<Buffer>>,
    unpack_buffer: Option<Shared<Buffer>>,
}

struct Arrays {
    name: u32,
    object: VertexArray,
    buffer: Option<Shared<Buffer>>,
    client_unit: usize,
    locked: Option<[i32; 2]>,
}

pub(super) struct ClientAttributes {
    pixels: Option<Pixels>,
    arrays: Option<Arrays>,
}

impl Context {
    pub(super) fn save_client_attributes(&self, mask: u32) -> ClientAttributes {
        let pixels = (mask & gl::CLIENT_PIXEL_STORE_BIT != 0).then(|| Pixels {
            stores: self.pixels,
            pack_buffer: self.buffers.pixel_pack.clone(),
            unpack_buffer: self.buffers.pixel_unpack.clone(),
        });
        let arrays = (mask & gl::CLIENT_VERTEX_ARRAY_BIT != 0).then(|| Arrays {
            name: self.arrays.objects.bound,
            object: VertexArray::clone(&self.arrays.objects.current),
            buffer: self.arrays.array_buffer.clone(),
            client_unit: self.arrays.client_unit,
            locked: self.arrays.locked,
        });
        ClientAttributes { pixels, arrays }
    }

    /// An object that has been deleted meanwhile is not bound again.
    pub(super) fn restore_client_attributes(&mut self, saved: ClientAttributes) {
        let names = self.shared.buffers.lock();
        let surviving = |buffer: Option<Shared<Buffer>>| {
            buffer.filter(|buffer| names.get(buffer.name()) == Some(buffer))
        };
        if let Some(Pixels { stores, pack_buffer, unpack_buffer }) = saved.pixels {
            self.pixels = stores;
            self.buffers.pixel_pack = surviving(pack_buffer);
            self.buffers.pixel_unpack = surviving(unpack_buffer);
        }
        if let Some(Arrays { name, object, buffer, client_unit, locked }) = saved.arrays {
            let arrays = &mut self.arrays;
            (arrays.array_buffer, arrays.client_unit) = (surviving(buffer), client_unit);
            arrays.locked = locked;
            if arrays.objects.bind(name).is_ok() {
                // Arrays keep a deleted buffer, as those of an object that is not bound do.
                *arrays.objects.current =
                    VertexArray { elements: surviving(object.elements), ..object };
            }
            self.dirty |= Dirty::ATTRIBUTES;
        }
    }
}
