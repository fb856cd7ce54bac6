//! The forms of test file that may show a difference, and why there is none.

use tilepipe_capture::{Call, Shadow};
use tilepipe_check::{Case, Isolated, Subject};
use tilepipe_gles::Version;
use tilepipe_pipe::{Format, Framebuffer, Image, ProgramId, Symbol};

use crate::Error;
use crate::glsl::{self, Source};
use crate::target::{Images, Target};

/// The built-in integers that a test file's own draws would change, and the attributes that carry
/// them instead.
pub const FED_BUILTINS: [(&str, &str); 2] =
    [("gl_VertexID", "tilepipe_vertex"), ("gl_InstanceID", "tilepipe_instance")];

/// The one program of a test file.
pub struct Merged {
    pub sources: [Source; 2],
    /// Those that it stands for, each with its symbols as they are now called.
    pub programs: Vec<(ProgramId, Vec<Symbol>)>,
}

pub struct Form {
    pub api: Version,
    pub target: Target,
}

/// Whether a test file repeats the call at this position of a case's work.
pub fn is_repeated(case: &Case, position: usize) -> bool {
    match case.work.last() {
        Some(Call::StreamOut { .. }) => position + 1 == case.work.len(),
        _ => matches!(case.work[position], Call::Draw(_) | Call::Clear(_)),
    }
}

/// Refuses a difference that is not in what a draw writes.
pub fn check_subject(isolated: &Isolated) -> Result<(), Error> {
    Err(Error::Inexpressible(match (isolated.subject(), isolated.case.work.last()) {
        (Subject::Count(..), _) => "it is in a query's count, and a test file has no queries",
        (Subject::Bytes(_), _) => "it is in a copy between buffers, and not in a draw",
        (_, Some(Call::Draw(_) | Call::Clear(_) | Call::StreamOut { .. })) => return Ok(()),
        (_, Some(Call::Blit(_))) => "it is in a blit, and not in a draw",
        _ => "it is in a copy or in the making of mipmaps, and not in a draw",
    }))
}

/// A test file has one program, so several become one, with a uniform that picks among them.
pub fn merged_program(case: &Case) -> Result<Merged, Error> {
    let (mut shadow, mut programs, mut sources) = (Shadow::default(), Vec::new(), Vec::new());
    let mut is_desktop = false;
    case.setup.iter().for_each(|call| shadow.follow(call));
    for (position, call) in case.work.iter().enumerate() {
        shadow.follow(call);
        let draws = is_repeated(case, position) && !matches!(call, Call::Clear(_));
        if let Some(id) = shadow.bound().program.filter(|_| draws)
            && programs.iter().all(|(known, _)| *known != id)
            && let Some(program) = shadow.program(id)
        {
            let texts = [&program.origin.vertex_source, &program.origin.fragment_source];
            let (mut both, mut symbols) =
                (texts.map(|text| Source::parse(text)), program.origin.symbols.clone());
            if glsl::is_desktop(&program.origin) {
                glsl::feed_state(&mut both, &mut symbols);
                is_desktop = true;
            }
            sources.push(both);
            programs.push((id, symbols));
        }
    }
    if sources.len() < 2 {
        let mut sources =
            sources.pop().ok_or(Error::Inexpressible("it is in a clear, and not in a draw"))?;
        if is_desktop {
            return Ok(Merged { sources: sources.map(Source::into_desktop), programs });
        }
        FED_BUILTINS.iter().for_each(|(builtin, name)| sources[0].feed_builtin(builtin, name));
        return Ok(Merged { sources, programs });
    } else if sources.iter().any(|[vertex, _]| vertex.is_es3()) {
        return Err(Error::Inexpressible(
            "it needs draws with several programs, and those of GLSL ES 3.00 cannot be merged into one",
        ));
    }
    for (number, (_, symbols)) in programs.iter_mut().enumerate() {
        symbols.iter_mut().for_each(|symbol| symbol.name = glsl::renamed(&symbol.name, number));
    }
    let merged = [0, 1].map(|stage| glsl::merge(sources.iter().map(|both| &both[stage])));
    let sources = glsl::match_invariance(merged);
    Ok(Merged {
        sources: if is_desktop { sources.map(Source::into_desktop) } else { sources },
        programs,
    })
}

/// The plainest comes first.
pub fn forms(isolated: &Isolated, [vertex, _]: &[Source; 2]) -> Vec<Form> {
    let es3 = |target| Form { api: Version::Es3, target };
    if vertex.is_desktop() {
        return vec![Form { api: Version::Gl21, target: Target::Window }];
    }
    let Subject::Image(differing, _) = isolated.subject() else {
        // A capture does not say which outputs were captured. A name that is none does not link.
        let mut names: Vec<_> = glsl::globals(vertex).into_iter().collect();
        names.sort_unstable();
        let names = names.into_iter().chain(["gl_Position", "gl_PointSize"]);
        return names.map(|name| es3(Target::Stream(name.into()))).collect();
    };
    let es2 = (!vertex.is_es3()).then_some(Form { api: Version::Es2, target: Target::Window });
    let images = Target::Images(images(&isolated.case.shadow(), differing));
    es2.into_iter().chain([Target::Window, images].map(es3)).collect()
}

fn images(shadow: &Shadow, differing: Image) -> Images {
    let framebuffer @ Framebuffer { colors, depth, stencil, .. } = shadow.bound().framebuffer;
    let desc = |image: Option<Image>| shadow.texture(image?.texture);
    let samples = desc(framebuffer.images().next()).map_or(1, |desc| desc.samples);
    let mut formats = colors.map(|image| desc(image).map(|desc| desc.format));
    if samples > 1 || formats.iter().all(Option::is_none) {
        formats = [formats[0].or(Some(Format::Rgba8)), None, None, None];
    }
    let present = || (0..formats.len()).filter(|&target| formats[target].is_some());
    let probed = present().find(|&target| colors[target] == Some(differing)).or(present().next());
    Images {
        colors: formats,
        probed: probed.unwrap_or(0),
        depth_bits: desc(depth).map_or(0, |desc| desc.format.depth_bits()),
        has_stencil: stencil.is_some(),
        samples,
    }
}
