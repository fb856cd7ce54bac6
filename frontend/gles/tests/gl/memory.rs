//! Running out of memory, and not leaking it.

use tilepipe_gles::{Device, DeviceOptions, Offscreen, SurfaceFormat};

use crate::{
    client::*,
    devices, heap,
    spy::{self, Spy},
};

#[test]
fn the_devices_memory_is_a_limit_that_deletion_gives_back() {
    let (_spy, _client) = Spy::client();
    let most = vec![0u8; spy::MEMORY as usize * 3 / 4];
    let buffer = new_buffer(gl::ARRAY_BUFFER, &most);
    assert_eq!(glGetError(), gl::NO_ERROR);
    new_buffer(gl::ARRAY_BUFFER, &most);
    assert_eq!(glGetError(), gl::OUT_OF_MEMORY);
    assert_eq!(answer(|out| glGetBufferParameteriv(gl::ARRAY_BUFFER, gl::BUFFER_SIZE, out)), 0);
    new_texture(256, RED);
    assert_eq!(glGetError(), gl::OUT_OF_MEMORY);
    glDeleteBuffers(1, input(&[buffer]));
    new_texture(256, RED);
}

#[test]
fn huge_requests_are_refused() {
    let _client = Client::new();
    new_buffer(gl::ARRAY_BUFFER, &QUAD);
    glBufferData(gl::ARRAY_BUFFER, isize::MAX, offset(0), gl::STATIC_DRAW);
    assert_eq!(glGetError(), gl::OUT_OF_MEMORY);
    let (face, rgba) = (gl::TEXTURE_CUBE_MAP_POSITIVE_X, gl::RGBA);
    glTexImage2D(face, 0, rgba as i32, 8192, 8192, 0, rgba, gl::FLOAT, offset(0));
    assert_eq!(glGetError(), gl::OUT_OF_MEMORY);
    glDrawArrays(gl::POINTS, 0, i32::MAX);
    assert_eq!(glGetError(), gl::OUT_OF_MEMORY);
}

/// The memory that the kernel has mapped for us, which counts compiled code too.
fn resident_bytes() -> usize {
    let statm = std::fs::read_to_string("/proc/self/statm").unwrap();
    statm.split(' ').nth(1).unwrap().parse::<usize>().unwrap() * 4096
}

/// Each round makes a context, a program unlike any other, a texture and a buffer, and draws.
#[test]
fn making_and_destroying_objects_leaves_memory_flat() {
    let _alone = heap::own();
    let rounds = devices::scale("TILEPIPE_TEST_ROUNDS", 300);
    for screen in devices::both() {
        let device = Device::new(&*screen, DeviceOptions::default()).unwrap();
        // No frame ever ends here, and the simulator lists a frame's first thousand passes.
        let surface = Offscreen::new(&device, 8, 8, SurfaceFormat::default()).unwrap();
        for _ in 0..1100 {
            glClear(gl::COLOR_BUFFER_BIT);
            pixel(0, 0);
        }
        drop(surface);
        let mut samples = Vec::with_capacity(rounds);
        for round in 0..rounds {
            let _surface = Offscreen::new(&device, 8, 8, SurfaceFormat::default()).unwrap();
            use_fragment(&TEXTURED.replace("uv)", &format!("uv * {round}.5)")));
            new_texture(16, GREEN);
            new_buffer(gl::ARRAY_BUFFER, &QUAD);
            glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, offset(0));
            draw_quad();
            assert_eq!(pixel(1, 1), GREEN);
            samples.push([heap::live_bytes(), resident_bytes()]);
        }
        // Pools fill in the first third; the least of each later third is what stays.
        let least = |third: usize, kind: usize| {
            samples
                .chunks(rounds / 3)
                .nth(third)
                .unwrap()
                .iter()
                .map(|sample| sample[kind])
                .min()
                .unwrap()
        };
        let [heap, resident] = [0, 1].map(|kind| least(2, kind).saturating_sub(least(1, kind)));
        println!("{}: heap +{heap} bytes, resident +{resident} bytes", screen.name());
        assert!(heap < 4096, "{}: the heap grew by {heap} bytes", screen.name());
        assert!(resident < 4 << 20, "{}: {resident} more bytes are resident", screen.name());
    }
}
