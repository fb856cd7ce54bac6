//! `eglChooseConfig`: which configs match, and in what order.

use std::collections::BTreeMap;

use tilepipe_winsys::{Lack, Request, Rule};

use crate::{
    abi::{In, Out},
    attributes::pairs,
    config::{Config, Traits, write_list},
    egl,
    error::{Error, Result},
    process::Process,
    thread::Thread,
};

const COLOR_SIZES: [i32; 4] = [egl::RED_SIZE, egl::GREEN_SIZE, egl::BLUE_SIZE, egl::ALPHA_SIZE];

/// After the depth of colour, smaller values of these come first.
const ASCENDING: [i32; 6] = [
    egl::BUFFER_SIZE,
    egl::SAMPLE_BUFFERS,
    egl::SAMPLES,
    egl::DEPTH_SIZE,
    egl::STENCIL_SIZE,
    egl::CONFIG_ID,
];

/// What programs ask for too much of. Toolkits try for deeper colour at every start, and do without.
const COUNTED: [(i32, &str); 3] = [
    (egl::DEPTH_SIZE, "bits of depth"),
    (egl::STENCIL_SIZE, "bits of stencil"),
    (egl::SAMPLES, "samples a pixel"),
];

fn rule(name: i32) -> Result<Rule> {
    Ok(match name {
        egl::BUFFER_SIZE..=egl::STENCIL_SIZE
        | egl::SAMPLES
        | egl::SAMPLE_BUFFERS
        | egl::LUMINANCE_SIZE
        | egl::ALPHA_MASK_SIZE => Rule::AtLeast,
        egl::SURFACE_TYPE | egl::RENDERABLE_TYPE | egl::CONFORMANT => Rule::Mask,
        egl::CONFIG_ID
        | egl::LEVEL
        | egl::MIN_SWAP_INTERVAL
        | egl::MAX_SWAP_INTERVAL
        | egl::NATIVE_VISUAL_TYPE
        | egl::MATCH_NATIVE_PIXMAP => Rule::Exact,
        egl::BIND_TO_TEXTURE_RGB | egl::BIND_TO_TEXTURE_RGBA | egl::NATIVE_RENDERABLE => {
            Rule::OneOf(&[egl::FALSE, egl::TRUE])
        }
        egl::COLOR_BUFFER_TYPE => Rule::OneOf(&[egl::RGB_BUFFER, egl::LUMINANCE_BUFFER]),
        egl::CONFIG_CAVEAT => {
            Rule::OneOf(&[egl::NONE, egl::SLOW_CONFIG, egl::NON_CONFORMANT_CONFIG])
        }
        egl::TRANSPARENT_TYPE => Rule::OneOf(&[egl::NONE, egl::TRANSPARENT_RGB]),
        // The transparent colour counts only for a transparent config, and we have none.
        egl::TRANSPARENT_BLUE_VALUE..=egl::TRANSPARENT_RED_VALUE
        | egl::MAX_PBUFFER_HEIGHT..=egl::MAX_PBUFFER_WIDTH
        | egl::NATIVE_VISUAL_ID => Rule::Ignored,
        _ => return Err(Error::BadAttribute),
    })
}

fn admits(config: Config, traits: Traits, name: i32, wanted: i32) -> bool {
    rule(name).is_ok_and(|rule| rule.admits(wanted, config.attribute(traits, name)))
}

/// The attributes that matter, by name.
struct Wish(BTreeMap<i32, i32>);

impl Wish {
    fn new(given: impl Iterator<Item = (i32, i32)>) -> Result<Self> {
        // The specified default of `RENDERABLE_TYPE` is OpenGL ES 1, which no config has. Programs
        // that leave it there, as GTK does, go on to ask for a later version.
        let mut wanted = BTreeMap::new();
        for (name, value) in given {
            let valid = match rule(name)? {
                _ if value == egl::DONT_CARE => {
                    !matches!(name, egl::LEVEL | egl::MATCH_NATIVE_PIXMAP)
                }
                Rule::AtLeast => value >= 0,
                Rule::OneOf(values) => values.contains(&value),
                _ => true,
            };
            Error::BadAttribute.unless(valid)?;
            wanted.insert(name, value);
        }
        // Others spell both defaults out, and then bind desktop OpenGL. One that does want OpenGL ES 1
        // is told when it asks for a context.
        let defaults =
            [(egl::SURFACE_TYPE, egl::WINDOW_BIT), (egl::RENDERABLE_TYPE, egl::OPENGL_ES_BIT)];
        if defaults.iter().all(|(name, value)| wanted.get(name) == Some(value)) {
            wanted.remove(&egl::RENDERABLE_TYPE);
        }
        wanted.entry(egl::SURFACE_TYPE).or_insert(egl::WINDOW_BIT);
        wanted.retain(|&name, &mut value| {
            value != egl::DONT_CARE && (name, value) != (egl::MATCH_NATIVE_PIXMAP, egl::NONE)
        });
        if wanted.contains_key(&egl::CONFIG_ID) {
            wanted.retain(|&name, _| name == egl::CONFIG_ID);
        }
        if wanted.get(&egl::SURFACE_TYPE).is_some_and(|kinds| kinds & egl::WINDOW_BIT == 0) {
            wanted.remove(&egl::NATIVE_VISUAL_TYPE);
        }
        Ok(Self(wanted))
    }

    fn matches(&self, config: Config, traits: Traits) -> bool {
        self.0.iter().all(|(&name, &wanted)| admits(config, traits, name, wanted))
    }

    /// Tells the user of a wish that no config meets, whatever the other wishes are.
    fn explain_lack(&self, traits: Traits) {
        let unmet = |name| {
            let is_met = |wanted| Config::all(traits).any(|it| admits(it, traits, name, wanted));
            self.0.get(&name).copied().filter(|&wanted| !is_met(wanted))
        };
        if let Some(apis) = unmet(egl::RENDERABLE_TYPE).or_else(|| unmet(egl::CONFORMANT)) {
            let lacking = [
                (egl::OPENVG_BIT, Lack::Api, "OpenVG"),
                (egl::OPENGL_ES_BIT, Lack::OpenGlEs, "OpenGL ES 1"),
                (egl::OPENGL_BIT, Lack::OpenGl, "OpenGL"),
                (egl::OPENGL_ES3_BIT, Lack::OpenGlEs, "OpenGL ES 3.0"),
            ];
            if let Some((_, kind, api)) = lacking.into_iter().find(|(bit, ..)| apis & bit != 0) {
                kind.report(api, Request::offered(&traits.caps));
            }
        }
        for (name, words) in COUNTED {
            let most = Config::all(traits).filter_map(|it| it.attribute(traits, name)).max();
            unmet(name).zip(most).inspect(|&(wanted, most)| Lack::too_many(wanted, words, most));
        }
        if unmet(egl::SURFACE_TYPE).is_some_and(|kinds| kinds & egl::PIXMAP_BIT != 0) {
            Lack::Platform.report("a pixmap surface", "windows and pbuffers through EGL");
        }
    }

    fn rank(&self, config: Config, traits: Traits) -> impl Ord + use<> {
        let value = |name| config.attribute(traits, name).unwrap_or(0);
        let asked = COLOR_SIZES.into_iter().filter(|name| self.0.get(name) > Some(&0));
        (-asked.map(value).sum::<i32>(), ASCENDING.map(value))
    }
}

impl Thread {
    pub fn choose_config(
        &mut self,
        display: usize,
        attributes: In<i32>,
        out: Out<usize>,
        room: i32,
        count: Out<i32>,
    ) -> Result {
        let traits = Process::lock().objects(display)?.traits;
        let wish = Wish::new(pairs(attributes))?;
        let mut chosen: Vec<_> =
            Config::all(traits).filter(|&config| wish.matches(config, traits)).collect();
        if chosen.is_empty() {
            wish.explain_lack(traits);
        }
        chosen.sort_by_key(|&config| wish.rank(config, traits));
        write_list(&chosen, out, room, count)
    }
}
