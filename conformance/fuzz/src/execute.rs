//! Links, draws and compares, with errors and panics turned into [`Problem`]s.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tilepipe_capture::Player;
use tilepipe_check::{Mismatch, Picture};
use tilepipe_glsl::{LinkOptions, Linked, Stage};
use tilepipe_opt::Options;
use tilepipe_pipe::{BufferRange, Format, Screen, TextureDesc};

use crate::program::{ATTRIBUTES, INTEGER_ATTRIBUTE, Interface, Plan, Sources};
use crate::scene::Scene;
use crate::{Problem, Subject};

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
pub fn link(plan: Plan, rewritten: bool) -> Result<Linked, Problem> {
    let (sources, interface) = (Sources::new(plan, rewritten), Interface::new(plan));
    guarded(|| {
        let options = tilepipe_glsl::Options::default();
        let vertex = tilepipe_glsl::compile(&sources.vertex, Stage::Vertex, &options)?;
        let fragment = tilepipe_glsl::compile(&sources.fragment, Stage::Fragment, &options)?;
        let attributes = ATTRIBUTES.into_iter().chain([INTEGER_ATTRIBUTE]).map(str::to_owned);
        let mut options = LinkOptions::default();
        options.attribute_bindings = attributes.zip(0..).collect();
        options.feedback_varyings = interface.captured;
        options.feedback_mode = interface.feedback_mode;
        options.optimizer = Options::none();
        Ok(tilepipe_glsl::link(&[&vertex, &fragment], &options)?)
    })
}

pub fn optimise(linked: &Linked, passes: &Options) -> Result<Linked, Problem> {
    guarded(|| {
        let mut optimized = linked.clone();
        (optimized.vertex, optimized.fragment) =
            tilepipe_opt::link(&linked.unoptimized_vertex, &linked.unoptimized_fragment, passes);
        if let Some(feedback) = &mut optimized.feedback {
            feedback.vertex = tilepipe_opt::alone(&feedback.unoptimized_vertex, passes);
        }
        Ok(optimized)
    })
}

/// All that a scene has written, each as a picture.
pub type Results = Vec<(Subject, Picture)>;

pub fn draw(screen: &dyn Screen, scene: &Scene) -> Result<Results, Problem> {
    guarded(|| {
        let mut player = Player::new(screen)?;
        scene.calls.iter().try_for_each(|call| player.play(call))?;
        let context = player.context();
        let image = |(image, desc): &_| (Subject::Image, Picture::inspect(context, *image, desc));
        let mut results: Results = scene.images().map(image).collect();
        for &BufferRange { buffer, offset, size } in &scene.captures {
            let mut bytes = vec![0; size];
            context.inspect_buffer(buffer, offset, &mut bytes)?;
            results.push((Subject::Feedback, row_of_words(bytes)));
        }
        for &query in &scene.queries {
            let count = context.inspect_query(query)?;
            results.push((Subject::Query, row_of_words(count.to_le_bytes().into())));
        }
        context.take_errors().pop().map_or(Ok(results), |error| Err(error.into()))
    })
}

fn row_of_words(bytes: Vec<u8>) -> Picture {
    Picture { desc: TextureDesc::flat(Format::R32ui, bytes.len() as u32 / 4, 1), bytes }
}

pub fn mismatch(a: &Results, b: &Results) -> Option<(Subject, Mismatch)> {
    a.iter().zip(b).find_map(|((subject, a), (_, b))| Some((*subject, a.mismatch(b)?)))
}

/// As [`mismatch`] for the one picture of a tame scene, with differences of rounding forgiven.
pub fn gross_mismatch(a: &Results, b: &Results) -> Option<(Subject, Mismatch)> {
    let ((subject, a), (_, b)) = (&a[0], &b[0]);
    let forgiven = |(&a, &b): (&u8, &u8)| if a.abs_diff(b) <= TOLERANCE { a } else { b };
    let bytes = a.bytes.iter().zip(&b.bytes).map(forgiven).collect();
    Some((*subject, a.mismatch(&Picture { bytes, ..*a })?))
}
