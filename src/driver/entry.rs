//! The driver library's start and end inside a program.
#![allow(unsafe_code, reason = "C entry points")]

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{env, mem, panic, process, ptr};

use anyhow::anyhow;
use tilepipe_egl::{OpenedScreen, Setup};
use tilepipe_ir::Stage;
use tilepipe_pipe::{Caps, ProgramId};

use super::environment::meant_variable;
use super::pace::Advance;
use super::{Client, DIRECTORY_VARIABLE, Options, RunFolder, Session, Verdict, say};

tilepipe_egl::export_entry_points!(prepare);
tilepipe_glx::export_entry_points!(prepare);

/// The session, with the process that owns it: a forked child must leave its parent's alone.
static SESSION: Mutex<Option<(u32, Session)>> = Mutex::new(None);

fn session() -> MutexGuard<'static, Option<(u32, Session)>> {
    SESSION.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
fn prepare() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| tilepipe_guest::enter(install));
}

fn install() {
    let options = Options::from_variables(|name| env::var_os(name)).ok();
    let mut setup = Setup::new(open);
    setup.preview = Some(preview);
    if let Some(Options { device, output, program }) = options {
        setup.options.compiler = device.backends.compiler.resolve();
        setup.options.replace_shaders =
            output.replace_shaders.map(|_| std::sync::Arc::new(edited_glsl) as _);
        setup.options.repeatable = program.clock.is_some();
        setup.options.frame_end = program.frame_end.map(Into::into);
    }
    tilepipe_egl::install(setup);
    // SAFETY: the library is never unloaded, so the handler stays valid.
    unsafe { libc::atexit(at_exit) };
}

fn edited_glsl(program: ProgramId, stage: Stage) -> Option<String> {
    let hook = session().as_ref()?.1.gles().replace_shaders?;
    hook(program, stage)
}

/// What each of our devices has. A process that only looks takes none of the run's file names.
fn preview() -> Caps {
    run_folder().inspect(RunFolder::note_inquiry);
    Caps::common()
}

fn run_folder() -> Option<RunFolder> {
    env::var_os(RunFolder::VARIABLE).map(|path| RunFolder(path.into()))
}

fn open() -> OpenedScreen {
    super::survive_size_limit();
    let folder = run_folder();
    let opened =
        open_session(folder.clone().filter(|folder| folder.0.is_dir())).map_err(|error| {
            Verdict::shared(folder).note_failure();
            format!("{error:#}")
        })?;
    let screen = opened.screen();
    mem::forget(session().replace((process::id(), opened)));
    Ok(screen)
}

fn open_session(folder: Option<RunFolder>) -> anyhow::Result<Session> {
    let mut options = Options::from_variables(|name| env::var_os(name)).map_err(|error| {
        let text = error.to_string();
        let reason = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        anyhow!("a TILEPIPE_ variable is wrong: {reason}")
    })?;
    if folder.is_none() {
        tilepipe_guest::debug::explain();
    }
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if let Some(meant) = meant_variable(&name) {
            say(format_args!("tilepipe: warning: {name} has no effect; did you mean {meant}?"));
        }
    }
    // A program that sets its title leaves all its options in its first argument.
    let title = env::args_os().next().unwrap_or_default().to_string_lossy().into_owned();
    let path = PathBuf::from(title.split(" --").next().unwrap_or_default());
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();

    let directory =
        env::var_os(DIRECTORY_VARIABLE).map_or_else(env::current_dir, |path| Ok(path.into()))?;
    let number = folder.as_ref().map_or(Ok(1), RunFolder::claim)?;
    options.output.map_outputs(|path| directory.join(own_path(path, process::id(), number)));
    options.output.replace_shaders =
        options.output.replace_shaders.map(|path| directory.join(path));
    let gpu = &mut options.device.backends.gpu.gpu;
    if !tilepipe_gpu::Description::is_preset(gpu) && directory.join(&gpu).exists() {
        *gpu = directory.join(&gpu).to_string_lossy().into_owned();
    }

    let advance = clock();
    if options.program.clock.is_some() && advance.is_none() {
        say("tilepipe: warning: the clock library is not preloaded, so `--clock` has no effect");
    }
    let verdict = Verdict::shared(folder);
    Session::open(
        &options,
        Client { name, verdict, advance, stop: Some(stop), ..Client::default() },
    )
}

/// Keeps processes apart: `%p` becomes the process's id, or else the second process of a run
/// writes `NAME.2.EXTENSION`, and so on.
fn own_path(path: &Path, process: u32, number: u32) -> PathBuf {
    let bytes = path.as_os_str().as_bytes();
    if let Some(at) = bytes.windows(2).position(|pair| pair == b"%p") {
        let parts = [&bytes[..at], process.to_string().as_bytes(), &bytes[at + 2..]].concat();
        return OsString::from_vec(parts).into();
    }
    match (number, path.file_name()) {
        (1, _) => path.into(),
        (_, None) => path.join(number.to_string()),
        _ => path
            .with_extension(number.to_string())
            .with_added_extension(path.extension().unwrap_or_default()),
    }
}

fn clock() -> Option<Advance> {
    // SAFETY: the name ends with NUL, and the clock library alone defines it, with this signature.
    // Null is `None`.
    unsafe { mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, c"tilepipe_clock_advance".as_ptr())) }
}

fn finish() {
    let own = session().take_if(|(owner, _)| *owner == process::id());
    if let Some((_, session)) = own {
        session.finish();
    }
}

extern "C" fn at_exit() {
    // The panic has been printed, and the program's own status stands.
    let _ = panic::catch_unwind(|| {
        tilepipe_guest::enter(|| {
            tilepipe_egl::shutdown();
            finish();
        });
    });
}

/// We are in the middle of a GL command, so the program's exit handlers must not run.
fn stop() {
    finish();
    // SAFETY: a null stream stands for all streams.
    unsafe {
        libc::fflush(ptr::null_mut());
        libc::_exit(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_process_has_paths_of_its_own() {
        let own = |path: &str, number| own_path(path.as_ref(), 77, number);
        assert_eq!(own("out/stats.json", 1), Path::new("out/stats.json"));
        assert_eq!(own("out/stats.json", 2), Path::new("out/stats.2.json"));
        assert_eq!(own("frames/", 3), Path::new("frames.3"));
        assert_eq!(own(".", 2), Path::new("./2"));
        assert_eq!(own("stats-%p.json", 2), Path::new("stats-77.json"));
    }
}
