//! `tilepipe replay`: a capture in place of a program.

use std::num::NonZero;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressFinish};
use tilepipe_capture::{Call, Error, Player, Reader};
use tilepipe_sampling::{Choice, Profile};

use super::interrupt;
use crate::driver::{
    Client, Device, DeviceOptions, Options, OutputOptions, ProgramOptions, Sampled, Session, say,
};

/// A shorter replay shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);
/// How long the frame may still take once the replay is asked to end.
const GRACE: Duration = Duration::from_millis(500);

/// Replay a capture, without its program or a display
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilepipe replay game.tpc --report game.html
  tilepipe replay game.tpc --sample 20 --stats estimate.json
  tilepipe replay game.tpc --frames 120..121 --set architecture=Imr --stats imr.json
  tilepipe replay game.tpc --frames 120..122 --warmup 10 --memory-trace game.trace
  tilepipe replay game.tpc --device jit --dump-frames pictures
  tilepipe replay game.tpc --device jit --frames 120..130 --capture excerpt.tpc")]
pub struct Args {
    /// A file from `--capture`
    #[arg(value_name = "CAPTURE")]
    file: PathBuf,
    #[command(flatten)]
    device: DeviceOptions,
    #[command(flatten)]
    output: OutputOptions,
    /// Simulate only N representative frames, and estimate the whole from them
    #[arg(long, value_name = "N", help_heading = "Output")]
    #[arg(conflicts_with_all = ["timeline", "memory_trace", "capture"])]
    sample: Option<NonZero<usize>>,
}

pub fn run(Args { file, device, output, sample }: Args) -> anyhow::Result<ExitCode> {
    let options = Options { device, output, program: ProgramOptions::default() };
    options.check_usage()?;
    if sample.is_some() && options.device.device != Device::Sim {
        let message = "`--sample` needs the simulator alone: use `--device sim`\n";
        clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit();
    }
    let failure = || format!("cannot replay {}", file.display());
    let reader = Reader::open(&file).with_context(failure)?;
    interrupt::catch();

    let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let (first_frame, warmup) = (reader.first_frame(), reader.warmup());
    let client =
        Client { name, first_frame, warmup, capture: Some(file.clone()), ..Client::default() };
    let mut damage = None;
    let session = Session::open_sampled(&options, client, |frames| {
        let Some(count) = sample else { return Ok(None) };
        let mut profile = profile(&file, &options, frames.end).with_context(failure)?;
        let choice = choose(&profile, frames, count);
        damage = profile.error.take().filter(|_| choice.is_some());
        Ok(choice)
    })?;
    if sample.is_some() && interrupt::came() {
        return Ok(interrupt::status().into());
    }
    if !reader.has_precisions() {
        if session.screen().caps().half_precision {
            warn_of_full_precision(&file, "its shaders run in 32 bits on this GPU");
        } else if options.output.capture.is_some() {
            warn_of_full_precision(&file, "the new capture will run in 32 bits on every GPU");
        }
    }
    let compiler = options.device.backends.compiler.resolve();
    let mut player = Player::new(&*session.screen())?
        .with_relink(move |origin| tilepipe_opt::link(&origin.vertex, &origin.fragment, &compiler));

    let (wanted, sampled) = (session.frames(), session.sampled());
    let mut frames = first_frame + warmup..first_frame;
    let calls: Box<dyn Iterator<Item = _>> = match options.device.backends.threads {
        1 => Box::new(reader),
        _ => Box::new(reader.read_ahead().with_context(failure)?),
    };
    let session = Mutex::new(Some(session));
    let played = with_grace(&session, || {
        play(calls, &mut player, &mut frames.end, wanted.end, sampled.as_deref())
    });
    let played = played.and(damage.map_or(Ok(()), Err)).with_context(failure);
    let session = take(&session).context("the replay was ended")?;
    if frames.end <= wanted.start {
        // There is nothing to show, so earlier files stay as they are.
        played?;
        if interrupt::came() {
            return Ok(interrupt::status().into());
        }
        ensure!(frames.end >= frames.start, "{} ends within its warm-up", file.display());
        // A program that never ends a frame has one all the same.
        ensure!(wanted.start == frames.start, "{} has only the frames {frames:?}", file.display());
    } else if played.is_err() {
        // Dropping the context would end the broken frame, and count it among the whole ones.
        std::mem::forget(player);
        session.finish();
        return played.map(|()| ExitCode::FAILURE);
    }
    // For the calls after the last frame.
    player.context().finish();
    report_errors(&mut player);
    drop(player);
    Ok(interrupt::or(session.finish()))
}

/// Profiles the frames before `end`.
fn profile(file: &Path, options: &Options, end: u64) -> anyhow::Result<Profile> {
    ensure!(file.is_file(), "`--sample` reads a capture twice, so it has to be a plain file");
    let progress = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    Ok(Profile::new(Reader::open(file)?, options.device.backends.threads.into(), |frame| {
        if progress.elapsed() > PATIENCE {
            progress.set_message(format!("profiling frame {frame}"));
        }
        frame < end && !interrupt::came()
    }))
}

/// `None` where all frames are to be simulated.
fn choose(profile: &Profile, frames: Range<u64>, count: NonZero<usize>) -> Option<Choice> {
    if interrupt::came() {
        return None;
    }
    let (choice, end) = (Choice::new(profile, frames.clone(), count), profile.frames().end);
    if choice.is_none() && end > frames.start {
        say(format_args!(
            "tilepipe: `--sample {count}` leaves no frame out, so nothing is estimated"
        ));
    } else if choice.is_some() && end < frames.end && frames.end != u64::MAX {
        say(format_args!(
            "tilepipe: warning: `--frames {frames:?}` was cut short: there were only {end} frames"
        ));
    }
    if let Some(sources) = choice.as_ref().map(Choice::sources).filter(|&all| all / 4 > count.get())
    {
        say(format_args!(
            "tilepipe: the samples build on what {sources} other frames draw, so those are drawn too"
        ));
    }
    choice
}

/// For a capture that was recorded before shaders carried their precisions.
pub fn warn_of_full_precision(file: &Path, consequence: &str) {
    say(format_args!(
        "tilepipe: warning: {} does not say what is `mediump`, so {consequence}; record it again \
         for half precision",
        file.display()
    ));
}

fn take(session: &Mutex<Option<Session>>) -> Option<Session> {
    session.lock().unwrap_or_else(PoisonError::into_inner).take()
}

/// Runs `play`. Whoever asks us to end may kill us next, so if the frame does not end soon after
/// that, the finished ones are written without it.
fn with_grace<T>(session: &Mutex<Option<Session>>, play: impl FnOnce() -> T) -> T {
    let (playing, played) = mpsc::channel::<()>();
    let watch = move || {
        let goes_on = |time| played.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
        while goes_on(GRACE / 10) {
            if interrupt::signal().is_some_and(|signal| signal != libc::SIGINT) && goes_on(GRACE) {
                take(session).map(Session::finish);
                std::process::exit(interrupt::status().into());
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(watch);
        let _playing = playing;
        play()
    })
}

fn report_errors(player: &mut Player) {
    for error in player.context().take_errors() {
        say(format_args!("tilepipe: error: {error}"));
    }
}

/// Plays until `frame`, which counts the frames that end, reaches `end`.
fn play(
    calls: impl Iterator<Item = Result<Call, Error>>,
    player: &mut Player,
    frame: &mut u64,
    end: u64,
    sampled: Option<&Sampled>,
) -> Result<(), Error> {
    let is_drawn = |frame| sampled.is_none_or(|sampled| sampled.draws(frame));
    let mut draws = is_drawn(*frame);
    let progress = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    for call in calls {
        let call = call?;
        if draws { player.play(&call) } else { player.play_without_drawing(&call) }?;
        if let Call::EndFrame(_) = call {
            progress.suspend(|| report_errors(player));
            *frame += 1;
            draws = is_drawn(*frame);
            if *frame >= end || interrupt::came() {
                break;
            } else if progress.elapsed() > PATIENCE {
                progress.set_message(format!("frame {frame}"));
            }
        }
    }
    Ok(())
}
