//! Front buffers, draw buffers, and the blits that only OpenGL 2.1 allows.

use std::sync::Arc;

use parking_lot::Mutex;
use tilepipe_gles::{
    Context, Device, DeviceOptions, Drawable, FrontBuffer, SurfaceFormat, Version, replace_current,
};

use crate::{client::*, heap, journal::Journal};

/// Keeps what it is shown, as a window does.
#[derive(Clone, Default)]
struct Glass(Arc<Mutex<Vec<u8>>>);

impl FrontBuffer for Glass {
    fn show(&self, drawable: &Drawable) {
        let mut bgra = vec![0; (SIDE * SIDE * 4) as usize];
        drawable.scan_out(&mut bgra);
        *self.0.lock() = bgra;
    }

    fn shown(&self, _size: [u32; 2]) -> Option<Vec<u8>> {
        Some(self.0.lock().clone())
    }
}

struct Window {
    glass: Glass,
    drawable: Arc<Drawable>,
    journal: Journal,
}

impl Window {
    fn with(format: SurfaceFormat, test: impl FnOnce(&Self)) {
        let _heap = heap::share();
        let (glass, journal, size) = (Glass::default(), Journal::default(), [SIDE as u32; 2]);
        let device = Device::new(&journal, DeviceOptions::default()).unwrap();
        let drawable = Drawable::new(&device, format, size).unwrap();
        let drawable = Arc::new(drawable.following(move || Some(size)).shown_in(glass.clone()));
        let mut context =
            Context::with_version(&device, &Arc::default(), false, Version::Gl21).unwrap();
        context.set_drawables(Some([drawable.clone(), drawable.clone()]));
        replace_current(Some(context));
        test(&Self { glass, drawable, journal });
        assert_eq!(glGetError(), gl::NO_ERROR);
        replace_current(None);
    }

    fn swap(&self) {
        self.drawable.swap(true);
        self.glass.show(&self.drawable);
    }

    fn shows(&self) -> [u8; 4] {
        let bgra = self.glass.0.lock();
        [bgra[2], bgra[1], bgra[0], 255]
    }
}

fn format(samples: u8, double_buffered: bool) -> SurfaceFormat {
    let mut format = SurfaceFormat::default();
    (format.samples, format.double_buffered) = (samples, double_buffered);
    format
}

fn read(buffer: u32) -> [u8; 4] {
    glReadBuffer(buffer);
    pixel(1, 1)
}

#[test]
fn the_front_buffer_holds_the_last_swap_though_the_back_has_moved_on() {
    for samples in [1, 4] {
        Window::with(format(samples, true), |window| {
            clear_to(RED);
            window.swap();
            clear_to(GREEN);
            assert_eq!([read(gl::FRONT), read(gl::BACK)], [RED, GREEN]);
            window.swap();
            assert_eq!(read(gl::FRONT), GREEN);
        });
    }
}

#[test]
fn drawing_to_the_front_shows_at_each_flush_and_spares_the_back() {
    for samples in [1, 4] {
        Window::with(format(samples, true), |window| {
            clear_to(RED);
            window.swap();
            glDrawBuffer(gl::FRONT);
            for color in [GREEN, BLUE] {
                clear_to(color);
                assert_ne!(window.shows(), color);
                glFlush();
                assert_eq!([window.shows(), read(gl::BACK)], [color, RED]);
            }
            glDrawBuffer(gl::FRONT_AND_BACK);
            glColor3f(0.0, 1.0, 0.0);
            glRectf(-1.0, -1.0, 1.0, 1.0);
            assert_eq!([read(gl::FRONT), read(gl::BACK)], [GREEN; 2]);
        });
    }
}

#[test]
fn a_swap_copies_nothing_once_the_front_is_no_longer_named() {
    Window::with(format(1, true), |window| {
        clear_to(RED);
        read(gl::FRONT);
        glReadBuffer(gl::BACK);
        window.journal.take();
        window.swap();
        assert_eq!(window.journal.take_words(), [""; 0]);
    });
}

#[test]
fn a_window_without_a_back_buffer_ends_its_frames_at_flushes() {
    Window::with(format(1, false), |window| {
        assert_eq!([gl::DOUBLEBUFFER, gl::DRAW_BUFFER].map(integer), [0, gl::FRONT as i32]);
        fails(|| glDrawBuffer(gl::BACK), gl::INVALID_OPERATION);
        for color in [RED, GREEN] {
            clear_to(color);
            glFlush();
            assert_eq!(window.shows(), color);
        }
        let calls = window.journal.take();
        let ends = calls.iter().filter(|call| matches!(call, tilepipe_capture::Call::EndFrame(_)));
        assert_eq!(ends.count(), 2);
    });
}

#[test]
fn draw_buffers_may_name_attachments_in_any_order() {
    let _client = Client::desktop();
    draw_into(new_texture(SIDE, BLACK));
    let second = new_texture(SIDE, BLACK);
    glFramebufferTexture2D(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT1, gl::TEXTURE_2D, second, 0);
    let swapped = [gl::COLOR_ATTACHMENT1, gl::COLOR_ATTACHMENT0];
    glDrawBuffers(2, input(&swapped));
    glUseProgram(link(
        "void main() { gl_Position = gl_Vertex; }",
        "void main() { gl_FragData[0] = vec4(1, 0, 0, 1); gl_FragData[1] = vec4(0, 1, 0, 1); }",
    ));
    glRectf(-1.0, -1.0, 1.0, 1.0);
    assert_eq!(swapped.map(read), [RED, GREEN]);
    fails(|| glDrawBuffers(2, input(&[gl::COLOR_ATTACHMENT1; 2])), gl::INVALID_OPERATION);
    fails(|| glDrawBuffer(gl::FRONT), gl::INVALID_OPERATION);
    fails(|| glDrawBuffers(1, input(&[gl::FRONT_AND_BACK])), gl::INVALID_ENUM);
}

#[test]
fn a_blit_mirrors_part_of_an_image_into_samples() {
    Window::with(format(4, true), |_| {
        clear_to(BLUE);
        draw_into(new_texture(SIDE, RED));
        glEnable(gl::SCISSOR_TEST);
        glScissor(0, 0, 1, SIDE);
        clear_to(GREEN);
        glDisable(gl::SCISSOR_TEST);
        glBindFramebuffer(gl::DRAW_FRAMEBUFFER, 0);
        let blit = |right| {
            glBlitFramebuffer(0, 0, 2, 2, right, 0, 3, 2, gl::COLOR_BUFFER_BIT, gl::NEAREST)
        };
        fails(|| blit(6), gl::INVALID_OPERATION);
        blit(5);
        glBindFramebuffer(gl::FRAMEBUFFER, 0);
        assert_eq!([2, 3, 4, 5].map(|x| pixel(x, 0)), [BLUE, RED, GREEN, BLUE]);
    });
}
