//! `eglChooseConfig`: which configs match, and in what order.

use std::collections::BTreeMap;

use crate::{
    abi::{In, Out},
    attributes::pairs,
    config::{Config, Traits, write_list},
    egl,
    error::{Error, Result},
    process::Process,
    thread::Thread,
};

/// How a config's value must relate to the one that is asked for.
enum Rule {
    AtLeast,
    Mask,
    Exact,
    /// Exact, and only these may be asked for.
    OneOf(&'static [i32]),
    Ignored,
}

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

/// The attributes that matter, by name.
struct Wish(BTreeMap<i32, i32>);

impl Wish {
    fn new(given: impl Iterator<Item = (i32, i32)>) -> Result<Self> {
        // The specified default of `RENDERABLE_TYPE` is OpenGL ES 1, which no config has. Programs
        // that leave it there, as GTK does, go on to ask for a later version.
        let mut wanted = BTreeMap::from([(egl::SURFACE_TYPE, egl::WINDOW_BIT)]);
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
        self.0.iter().all(|(&name, &wanted)| match (rule(name), config.attribute(traits, name)) {
            (Ok(Rule::Ignored), _) => true,
            (Ok(Rule::AtLeast), Some(value)) => value >= wanted,
            (Ok(Rule::Mask), Some(value)) => value & wanted == wanted,
            (_, value) => value == Some(wanted),
        })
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
        chosen.sort_by_key(|&config| wish.rank(config, traits));
        write_list(&chosen, out, room, count)
    }
}
