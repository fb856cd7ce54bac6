//! Mesa's and GTK's demonstration and information programs.

use crate::desk::Desk;
use crate::picture::Picture;

#[test]
#[ignore = "needs the Debian packages mesa-utils and xvfb"]
fn es2_info_and_eglinfo_name_us() {
    let desk = Desk::new();
    assert!(desk.run_on("jit", &["--", "es2_info"]).contains("GL_RENDERER: tilepipe jit"));
    assert!(desk.run_on("jit", &["--", "eglinfo"]).contains("EGL vendor string: tilepipe"));
}

#[test]
#[ignore = "needs the Debian packages mesa-utils and xvfb"]
fn es2gears_turns_in_a_window() {
    let [early, late] = ["0..2", "0..8"].map(|frames| {
        let desk = Desk::new();
        desk.run_on(
            "check",
            &["--clock", "30", "--frames", frames, "--stop", "--", "es2gears_x11"],
        );
        desk.screen()
    });
    assert!(early.colors() > 20 && late.colors() > 20, "the window is blank");
    assert!(early.difference(&late) > 1.0, "the gears stand still");
}

#[test]
#[ignore = "needs the Debian packages gtk-4-examples and xvfb"]
fn gtks_fishbowl_draws_its_window() {
    let desk = Desk::new();
    let run = "run --device check --frames 5 --stop --dump-frames . -- gtk4-demo --run=fishbowl";
    let offline = "timeout 120 unshare -rn env GDK_DEBUG=gl-egl,gl-gles GSK_RENDERER=gl".split(' ');
    desk.run(
        &offline.chain([env!("CARGO_BIN_EXE_tilepipe")]).chain(run.split(' ')).collect::<Vec<_>>(),
    );
    let picture = Picture::open(&desk.folder().join("5.png"));
    let light = picture.0.iter().filter(|pixel| pixel[0] > 200).count();
    assert!(picture.colors() > 50 && 2 * light > picture.0.len(), "the window is blank");
}
