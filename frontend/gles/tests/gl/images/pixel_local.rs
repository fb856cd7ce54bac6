//! `EXT_shader_pixel_local_storage`.

use tilepipe_reference::Reference;

use super::*;
use crate::{devices, journal::Journal};

const STORAGE: u32 = gl::SHADER_PIXEL_LOCAL_STORAGE_EXT;
const MEMBERS: &str = "{ layout(r32ui) highp uint a, b, c, count; };";

fn add_one() {
    use_es3(&format!("__pixel_localEXT Block {MEMBERS} void main() {{ count += 1u; }}"));
    draw_quad();
}

fn show_count() {
    use_es3(&format!(
        "__pixel_local_inEXT Block {MEMBERS} out vec4 color;
        void main() {{ color = vec4(count) / 255.0; }}"
    ));
    draw_quad();
}

#[test]
fn it_starts_as_zeros_and_lasts_from_draw_to_draw_whatever_the_colour_mask() {
    let [jit, sim] = devices::both();
    for screen in [&Reference, &*jit, &*sim] {
        let _client = Client::es3_on(screen);
        for draws in [3, 2] {
            glEnable(STORAGE);
            glColorMask(1, 1, 1, 0);
            (0..draws).for_each(|_| add_one());
            show_count();
            glDisable(STORAGE);
            assert_eq!(pixel(2, 5), [draws, draws, draws, 0], "{}", screen.name());
        }
    }
}

#[test]
fn it_is_invalidated_before_its_pass_ends_and_a_clear_resets_it() {
    let journal = Journal::default();
    let _client = Client::es3_on(&journal);
    glEnable(STORAGE);
    add_one();
    clear_to(CLEAR);
    add_one();
    journal.take();
    show_count();
    glDisable(STORAGE);
    assert_eq!(pixel(0, 0), [1; 4]);
    assert_eq!(journal.take_words(), ["draw", "invalidate Rgba32ui", "read Rgba8"]);
}

#[test]
fn it_needs_one_plain_colour_and_pins_the_framebuffer() {
    let _client = Client::es3();
    fails!(INVALID_OPERATION: add_one());
    draw_into(0);
    fails!(INVALID_FRAMEBUFFER_OPERATION: glEnable(STORAGE));
    attach_new(gl::COLOR_ATTACHMENT0, gl::RGBA8, 1, 4);
    fails!(INVALID_OPERATION: glEnable(STORAGE));
    new_target(gl::RGBA8, 1);
    attach_new(gl::COLOR_ATTACHMENT1, gl::RGBA8, 1, 0);
    fails!(INVALID_OPERATION: glEnable(STORAGE));

    draw_into(new_texture(1, RED));
    glEnable(STORAGE);
    fails!(INVALID_OPERATION: glBindFramebuffer(gl::FRAMEBUFFER, 0));
    fails!(INVALID_OPERATION: glDeleteFramebuffers(1, input(&[integer(gl::FRAMEBUFFER_BINDING)])));
    fails!(INVALID_OPERATION: glDrawBuffers(1, input(&[gl::NONE])));
    fails!(INVALID_OPERATION: glFramebufferTexture2D(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, D2, 0, 0));
    fails!(INVALID_OPERATION: fill_level(0, 2, RED));
    fails!(NO_ERROR: new_texture(2, RED));
}
