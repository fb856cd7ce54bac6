//! Defining images: borders, proxies, copies and automatic mipmaps.

use tilepipe_gles::{Device, DeviceOptions, Offscreen, SurfaceFormat, Version};

use super::*;
use crate::{devices, heap};

#[test]
fn an_images_border_is_dropped() {
    let _client = Client::desktop();
    let mut framed = [RED; 12];
    framed[5..7].copy_from_slice(&[GREEN, BLUE]);
    glTexImage2D(D2, 0, 4, 4, 3, 1, gl::RGBA, BYTES, input(&framed));
    assert_eq!(texels(D2, 0), [GREEN, BLUE]);
    glTexImage1D(D1, 0, 4, 3, 1, gl::RGBA, BYTES, input(&[RED, BLUE, RED]));
    assert_eq!(texels(D1, 0), [BLUE]);
    fails(|| glTexImage2D(D2, 0, 4, 1, 3, 1, gl::RGBA, BYTES, input(&framed)), gl::INVALID_VALUE);
    fails(
        || glTexImage2D(RECTANGLE, 0, 4, 4, 3, 1, gl::RGBA, BYTES, input(&framed)),
        gl::INVALID_VALUE,
    );
}

#[test]
fn a_proxy_says_whether_an_image_fits() {
    let _client = Client::desktop();
    const PROXY: u32 = gl::PROXY_TEXTURE_2D;
    let fitted = |level, width| {
        glTexImage2D(PROXY, level, 4, width, 1, 0, gl::RGBA, BYTES, input(&RED));
        level_parameter(PROXY, level, gl::TEXTURE_WIDTH) as i32
    };
    let most = integer(gl::MAX_TEXTURE_SIZE);
    assert_eq!([fitted(0, most), fitted(0, most + 1), fitted(1, most)], [most, 0, 0]);
    assert_eq!(level_parameter(D2, 0, gl::TEXTURE_WIDTH), 0);
    fails(|| fitted(0, -1), gl::INVALID_VALUE);
    fails(|| define(gl::PROXY_TEXTURE_3D, 0, 4, &[RED]), gl::INVALID_ENUM);

    const CUBE: u32 = gl::PROXY_TEXTURE_CUBE_MAP;
    glTexImage2D(CUBE, 0, gl::RGBA32F as i32, most, most, 0, gl::RGBA, BYTES, input(&RED));
    assert_eq!(level_parameter(CUBE, 0, gl::TEXTURE_WIDTH), 0, "more than all memory");
}

#[test]
fn a_copy_takes_any_format_and_is_transferred() {
    let _client = Client::desktop();
    clear_to([255, 0, 255, 51]);
    let copied = |format| {
        glCopyTexImage2D(D2, 0, format, -1, 0, 4, 4, 0);
        texels(D2, 0)[1]
    };
    assert_eq!(copied(gl::ALPHA16), [0, 0, 0, 51]);
    assert_eq!(copied(gl::INTENSITY), [255, 0, 0, 255]);
    assert_eq!(copied(gl::SRGB8_ALPHA8), [255, 0, 255, 51]);
    assert_eq!(copied(gl::COMPRESSED_RGBA_S3TC_DXT3_EXT), [255, 0, 255, 51]);
    glPixelTransferf(gl::BLUE_SCALE, 0.4);
    assert_eq!(copied(gl::RGB), [255, 0, 102, 255]);

    glClearDepth(0.2);
    glClear(gl::DEPTH_BUFFER_BIT);
    glCopyTexImage1D(D1, 0, gl::DEPTH_COMPONENT16, 0, 0, 1, 0);
    let mut depth = [0u16];
    glGetTexImage(D1, 0, gl::DEPTH_COMPONENT, gl::UNSIGNED_SHORT, output(&mut depth));
    assert_eq!(depth, [u16::MAX / 5]);
}

#[test]
fn a_mipmap_follows_its_base_level_while_that_is_asked_for() {
    let _client = Client::desktop();
    set(D2, gl::GENERATE_MIPMAP, 1);
    define(D2, 0, gl::RGBA, &[[200, 0, 0, 255]; 4]);
    assert_eq!(texels(D2, 1), [[200, 0, 0, 255]]);
    glTexSubImage2D(D2, 0, 0, 0, 1, 1, gl::RGBA, BYTES, input(&BLACK));
    assert_eq!(texels(D2, 1), [[150, 0, 0, 255]]);
    define(D2, 1, gl::RGBA, &[BLUE]);
    assert_eq!(texels(D2, 1), [BLUE]);
    clear_to(GREEN);
    glCopyTexSubImage2D(D2, 0, 0, 0, 0, 0, 2, 2);
    assert_eq!(texels(D2, 1), [GREEN]);
    set(D2, gl::GENERATE_MIPMAP, 0);
    define(D2, 0, gl::RGBA, &[RED; 4]);
    assert_eq!(texels(D2, 1), [GREEN]);
}

#[test]
fn textures_have_priorities_and_are_all_resident() {
    let _client = Client::desktop();
    glBindTexture(D1, 3);
    glPrioritizeTextures(2, input(&[9u32, 3]), input(&[1.0f32, 0.25]));
    let mut priority = [0f32];
    glGetTexParameterfv(D1, gl::TEXTURE_PRIORITY, output(&mut priority));
    assert_eq!(priority, [0.25]);
    assert!(glAreTexturesResident(1, input(&[3u32]), output(&mut [0u8])));
    fails(|| glAreTexturesResident(1, input(&[9u32]), output(&mut [0u8])), gl::INVALID_VALUE);
}

#[test]
fn one_long_pass_does_not_hold_every_deleted_texture() {
    let _alone = heap::own();
    let megabyte = vec![GREEN; 1 << 18];
    for screen in devices::both() {
        let device = Device::new(&*screen, DeviceOptions::default()).unwrap();
        let _surface =
            Offscreen::with_version(&device, 8, 8, SurfaceFormat::default(), Version::Gl21)
                .unwrap();
        glEnable(D2);
        let before = heap::live_bytes();
        for name in 1..=200 {
            glBindTexture(D2, name);
            filter(D2, gl::NEAREST);
            define(D2, 0, gl::RGBA, &megabyte);
            glRectf(-1.0, -1.0, 1.0, 1.0);
            glDeleteTextures(1, input(&[name]));
            assert!(heap::live_bytes() < before + (100 << 20), "{}", screen.name());
        }
        assert_eq!(pixel(0, 0), GREEN);
    }
}
