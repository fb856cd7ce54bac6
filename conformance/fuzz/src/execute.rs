//! Links, draws and compares, with errors and panics turned into [`Problem`]s.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tilepipe_capture::Player;
use tilepipe_check::{Mismatch, Picture};
use tilepipe_glsl::{LinkOptions, Linked, Stage};
use tilepipe_opt::Options;
use tilepipe_pipe::Screen;

use crate::Problem;
use crate::program::{ATTRIBUTES, Sources};
use crate::scene::Scene;

/// By how many 255ths a channel of a tame program's picture may differ between drivers.
const TOLERANCE: u8 = 3;

/// Runs `work`, and gives its error or the message of its panic.
pub fn guarded<T>(
    work: impl FnOnce() -> Result<T, Box<dyn std::error::Error>>,
) -> Result<T, Problem> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or_else(|| payload.downcast_ref::<&str>().copied());
        Problem::Failed(format!("panic: {}", message.unwrap_or("no message")))
    })?;
    outcome.map_err(|error| Problem::Failed(error.to_string()))
}

/// The program without optimisation.
pub fn link(sources: &Sources) -> Result<Linked, Problem> {
    guarded(|| {
        let options = tilepipe_glsl::Options::default();
        let vertex = tilepipe_glsl::compile(&sources.vertex, Stage::Vertex, &options)?;
        let fragment = tilepipe_glsl::compile(&sources.fragment, Stage::Fragment, &options)?;
        let attribute_bindings = ATTRIBUTES.map(str::to_owned).into_iter().zip(0..).collect();
        let mut options = LinkOptions::default();
        options.attribute_bindings = attribute_bindings;
        options.optimizer = Options::none();
        Ok(tilepipe_glsl::link(&[&vertex, &fragment], &options)?)
    })
}

pub fn optimise(linked: &Linked, passes: &Options) -> Result<Linked, Problem> {
    guarded(|| {
        let mut optimized = linked.clone();
        (optimized.vertex, optimized.fragment) =
            tilepipe_opt::link(&linked.unoptimized_vertex, &linked.unoptimized_fragment, passes);
        Ok(optimized)
    })
}

/// The contents of each of the scene's targets.
pub fn draw(screen: &dyn Screen, scene: &Scene) -> Result<Vec<Picture>, Problem> {
    guarded(|| {
        let mut player = Player::new(screen)?;
        scene.calls.iter().try_for_each(|call| player.play(call))?;
        let context = player.context();
        let pictures =
            scene.targets.iter().map(|(image, desc)| Picture::inspect(context, *image, desc));
        let pictures = pictures.collect();
        context.take_errors().pop().map_or(Ok(pictures), |error| Err(error.into()))
    })
}

pub fn mismatch(a: &[Picture], b: &[Picture]) -> Option<Mismatch> {
    a.iter().zip(b).find_map(|(a, b)| a.mismatch(b))
}

/// As [`mismatch`] for the one picture of a tame scene, with differences of rounding forgiven.
pub fn gross_mismatch(a: &[Picture], b: &[Picture]) -> Option<Mismatch> {
    let forgiven = |(&a, &b): (&u8, &u8)| if a.abs_diff(b) <= TOLERANCE { a } else { b };
    let bytes = a[0].bytes.iter().zip(&b[0].bytes).map(forgiven).collect();
    a[0].mismatch(&Picture { bytes, ..a[0] })
}
