//! The state tracker offers what its driver can do, and no more.

use tilepipe_gles::{DeviceOptions, SurfaceFormat};
use tilepipe_pipe::{Caps, Context, Error, Features, Format, FormatSet, Screen};
use tilepipe_reference::Reference;

use crate::client::*;

/// The reference device, which owns up to less than it can do.
struct Modest(Caps);

impl Screen for Modest {
    fn name(&self) -> String {
        "modest".into()
    }

    fn caps(&self) -> Caps {
        self.0
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        Reference.create_context()
    }
}

fn client(change: impl FnOnce(&mut Caps)) -> Client {
    let mut caps = Reference.caps();
    change(&mut caps);
    Client::on(&Modest(caps), DeviceOptions::default(), SurfaceFormat::default())
}

fn extensions() -> Vec<String> {
    string(glGetString(gl::EXTENSIONS)).split(' ').map(str::to_owned).collect()
}

#[test]
fn extensions_follow_the_drivers_caps() {
    let full = client(|_| {});
    let mut all = extensions();
    drop(full);
    let _small = client(|caps| {
        caps.formats = FormatSet::of(|format| format != Format::Rgba32f);
        (caps.max_texture_3d_size, caps.features) = (0, Features::empty());
    });
    let offered = extensions();
    all.retain(|name| !offered.contains(name));
    assert_eq!(
        all,
        [
            "GL_EXT_disjoint_timer_query",
            "GL_EXT_multisampled_render_to_texture",
            "GL_EXT_multisampled_render_to_texture2",
            "GL_EXT_texture_filter_anisotropic",
            "GL_OES_mapbuffer",
            "GL_OES_texture_3D",
            "GL_OES_texture_float",
            "GL_OES_texture_float_linear"
        ]
    );

    let (rgba, none) = (gl::RGBA, offset(0));
    glTexImage2D(gl::TEXTURE_2D, 0, rgba as i32, 1, 1, 0, rgba, gl::FLOAT, none);
    assert_eq!(glGetError(), gl::INVALID_OPERATION);
    glTexImage3DOES(gl::TEXTURE_3D_OES, 0, rgba, 1, 1, 1, 0, rgba, gl::UNSIGNED_BYTE, none);
    assert_eq!(glGetError(), gl::INVALID_ENUM);
    // For `ANGLE_framebuffer_multisample`, which every driver backs.
    assert_eq!((integer(gl::MAX_SAMPLES_EXT), glGetError()), (4, gl::NO_ERROR));
    glBindRenderbuffer(gl::RENDERBUFFER, 1);
    glRenderbufferStorageMultisampleEXT(gl::RENDERBUFFER, 4, gl::RGBA4, 1, 1);
    assert_eq!(glGetError(), gl::INVALID_OPERATION);
}

/// The pixels of a mipmapped ETC1 texture, on a driver with room for `memory` more bytes.
fn draw_etc1(is_native: bool, memory: u64) -> Option<Vec<[u8; 4]>> {
    let _client = client(|caps| {
        caps.formats = FormatSet::of(|format| is_native || !format.is_compressed());
        caps.max_memory = (2 * 4 * SIDE * SIDE) as u64 + memory;
    });
    use_fragment(TEXTURED);
    glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, gl::LINEAR_MIPMAP_LINEAR as i32);
    // The smallest first, so that the levels have to be gathered.
    for (level, side) in [(3, 1), (2, 3), (1, 7), (0, 14)] {
        let size = Format::Etc1.rect_bytes(side as u32, side as u32) as i32;
        let blocks: Vec<_> = (0..size).map(|at| (at * 37 + level * 101) as u8).collect();
        glCompressedTexImage2D(
            gl::TEXTURE_2D,
            level,
            gl::ETC1_RGB8_OES,
            side,
            side,
            0,
            size,
            input(&blocks),
        );
    }
    draw_quad();
    (glGetError() == gl::NO_ERROR)
        .then(|| (0..SIDE * SIDE).map(|at| pixel(at % SIDE, at / SIDE)).collect())
}

#[test]
fn a_compressed_texture_stays_so_on_a_driver_that_can_sample_it() {
    let decoded = draw_etc1(false, 2000).unwrap();
    assert!(decoded.iter().any(|&pixel| pixel != decoded[0]));
    assert_eq!(draw_etc1(true, 300), Some(decoded));
    assert_eq!(draw_etc1(false, 300), None);
}
