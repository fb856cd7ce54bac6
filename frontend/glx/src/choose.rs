//! `glXChooseFBConfig` and `glXChooseVisual`: which configs match, and in what order.

use std::{cmp::Reverse, collections::BTreeMap};

use tilepipe_winsys::{Lack, Rule};

use crate::{
    abi::{In, Out, pairs},
    config::{Config, write_list},
    error::{Error, Result},
    glx,
    thread::Thread,
};

const COLOR_SIZES: [i32; 4] = [glx::RED_SIZE, glx::GREEN_SIZE, glx::BLUE_SIZE, glx::ALPHA_SIZE];
const ACCUM_SIZES: [i32; 4] =
    [glx::ACCUM_RED_SIZE, glx::ACCUM_GREEN_SIZE, glx::ACCUM_BLUE_SIZE, glx::ACCUM_ALPHA_SIZE];

/// What programs ask for too much of.
const COUNTED: [(i32, &str); 8] = [
    (glx::RED_SIZE, "bits of red"),
    (glx::ALPHA_SIZE, "bits of alpha"),
    (glx::BUFFER_SIZE, "bits of colour"),
    (glx::DEPTH_SIZE, "bits of depth"),
    (glx::STENCIL_SIZE, "bits of stencil"),
    (glx::ACCUM_RED_SIZE, "bits a channel in the accumulation buffer"),
    (glx::AUX_BUFFERS, "auxiliary buffers"),
    (glx::SAMPLES, "samples a pixel"),
];

/// What programs ask for that no config has.
const ABSENT: [(i32, &str); 4] = [
    (glx::STEREO, "stereo"),
    (glx::LEVEL, "an overlay or underlay"),
    (glx::FRAMEBUFFER_SRGB_CAPABLE_ARB, "an sRGB window"),
    (glx::FLOAT_COMPONENTS_NV, "a floating-point window"),
];
const PLAIN_WINDOWS: &str = "plain windows of 8 bits a channel";

pub(crate) fn report_color_index() {
    Lack::ColorIndex.report("colour-index rendering", "RGBA rendering");
}

fn rule(name: i32) -> Option<Rule> {
    Some(match name {
        glx::BUFFER_SIZE
        | glx::AUX_BUFFERS..=glx::ACCUM_ALPHA_SIZE
        | glx::SAMPLE_BUFFERS
        | glx::SAMPLES => Rule::AtLeast,
        glx::RENDER_TYPE | glx::DRAWABLE_TYPE => Rule::Mask,
        glx::FBCONFIG_ID
        | glx::LEVEL
        | glx::DOUBLEBUFFER
        | glx::STEREO
        | glx::X_RENDERABLE
        | glx::X_VISUAL_TYPE
        | glx::CONFIG_CAVEAT
        | glx::TRANSPARENT_TYPE
        | glx::SWAP_METHOD_OML
        | glx::FRAMEBUFFER_SRGB_CAPABLE_ARB
        | glx::FLOAT_COMPONENTS_NV => Rule::Exact,
        // The transparent colour counts only for a transparent config, and we have none.
        glx::TRANSPARENT_INDEX_VALUE..=glx::TRANSPARENT_ALPHA_VALUE
        | glx::MAX_PBUFFER_WIDTH..=glx::MAX_PBUFFER_PIXELS
        | glx::VISUAL_ID
        | glx::SCREEN
        // Programs carry these over from `glXChooseVisual`, and other drivers let them.
        | glx::USE_GL
        | glx::RGBA => Rule::Ignored,
        _ => return None,
    })
}

fn admits(config: &Config, name: i32, wanted: i32) -> bool {
    rule(name).is_some_and(|rule| rule.admits(wanted, config.attribute(name)))
}

/// The attributes that matter, by name.
struct Wish(BTreeMap<i32, i32>);

impl Wish {
    fn new(given: impl IntoIterator<Item = (i32, i32)>) -> Result<Self> {
        let mut wanted = BTreeMap::from([
            (glx::RENDER_TYPE, glx::RGBA_BIT),
            (glx::DRAWABLE_TYPE, glx::WINDOW_BIT),
        ]);
        for (name, value) in given {
            if rule(name).is_none() {
                let asked = format_args!("a config with the attribute {name:#x}");
                Lack::Buffer.report(asked, "those of GLX 1.4 and of the extensions that it lists");
                return Err(Error::Unraised);
            }
            let is_switch = matches!(name, glx::DOUBLEBUFFER | glx::STEREO | glx::X_RENDERABLE);
            wanted.insert(name, if is_switch { value.min(1) } else { value });
        }
        wanted.retain(|&name, &mut value| value != glx::DONT_CARE || name == glx::LEVEL);
        if wanted.contains_key(&glx::FBCONFIG_ID) {
            wanted.retain(|&name, _| name == glx::FBCONFIG_ID);
        }
        if wanted.get(&glx::DRAWABLE_TYPE).is_some_and(|kinds| kinds & glx::WINDOW_BIT == 0) {
            wanted.remove(&glx::X_VISUAL_TYPE);
        }
        Ok(Self(wanted))
    }

    /// From `glXChooseVisual`'s list, in which a boolean has no value and is false unless named.
    fn of_visual(list: In<i32>) -> Result<Self> {
        let mut given = vec![(glx::RENDER_TYPE, glx::COLOR_INDEX_BIT), (glx::DOUBLEBUFFER, 0)];
        let mut words = list.take(usize::MAX);
        while let Some(name) = words.next().filter(|&name| name != glx::END_OF_LIST) {
            match name {
                glx::RGBA => given.push((glx::RENDER_TYPE, glx::RGBA_BIT)),
                glx::USE_GL | glx::DOUBLEBUFFER | glx::STEREO => given.push((name, 1)),
                // The size of a colour index, and an id, count for nothing here.
                glx::BUFFER_SIZE | glx::FBCONFIG_ID => _ = words.next(),
                _ => given.extend(words.next().map(|value| (name, value))),
            }
        }
        Self::new(given)
    }

    /// Table 3.4's order. No config has a caveat or auxiliary buffers.
    fn rank(&self, config: &Config) -> impl Ord + use<> {
        let value = |name| config.attribute(name).unwrap_or(0);
        let bits_asked_for = |sizes: [i32; 4]| -> i32 {
            sizes.into_iter().filter(|name| self.0.get(name) > Some(&0)).map(value).sum()
        };
        (
            Reverse(bits_asked_for(COLOR_SIZES)),
            [glx::BUFFER_SIZE, glx::DOUBLEBUFFER, glx::SAMPLES].map(value),
            Reverse(value(glx::DEPTH_SIZE)),
            value(glx::STENCIL_SIZE),
            Reverse(bits_asked_for(ACCUM_SIZES)),
            [glx::X_VISUAL_TYPE, glx::FBCONFIG_ID].map(value),
        )
    }

    /// The configs that match, best first.
    fn choose(&self, all: &[Config]) -> Vec<Config> {
        let matches = |it: &&Config| self.0.iter().all(|(&name, &wanted)| admits(it, name, wanted));
        let mut chosen: Vec<_> = all.iter().filter(matches).copied().collect();
        chosen.sort_by_cached_key(|config| self.rank(config));
        if chosen.is_empty() {
            self.explain_lack(all);
        }
        chosen
    }

    /// Tells the user of a wish that no config meets, whatever the other wishes are.
    fn explain_lack(&self, all: &[Config]) {
        let unmet = |name| {
            let is_met = |wanted| all.iter().any(|config| admits(config, name, wanted));
            self.0.get(&name).copied().filter(|&wanted| !is_met(wanted))
        };
        match unmet(glx::RENDER_TYPE) {
            Some(kinds) if kinds & glx::COLOR_INDEX_BIT != 0 => report_color_index(),
            Some(_) => Lack::Buffer.report("a floating-point window", PLAIN_WINDOWS),
            None => {}
        }
        for (_, words) in ABSENT.into_iter().filter(|&(name, _)| unmet(name).is_some()) {
            Lack::Buffer.report(words, PLAIN_WINDOWS);
        }
        for (name, words) in COUNTED {
            let most = all.iter().filter_map(|config| config.attribute(name)).max();
            unmet(name).zip(most).inspect(|&(wanted, most)| Lack::too_many(wanted, words, most));
        }
    }
}

impl Thread {
    pub fn choose_fbconfig(
        &mut self,
        display: Out<u8>,
        screen: i32,
        attributes: In<i32>,
        count: Out<i32>,
    ) -> Result<usize> {
        count.set(0);
        let screen = self.screen(display, screen)?;
        Ok(write_list(&Wish::new(pairs(attributes))?.choose(&screen.configs), count))
    }

    pub fn choose_visual(
        &mut self,
        display: Out<u8>,
        screen: i32,
        attributes: Out<i32>,
    ) -> Result<usize> {
        let screen = self.screen(display, screen)?;
        let chosen = Wish::of_visual(attributes.as_input())?.choose(&screen.configs);
        self.display(display)?.visual_of_config(*chosen.first().ok_or(Error::Unraised)?)
    }
}
