//! The configs that a screen offers, and which visual each has.
//!
//! Before GLX 1.3 a program names a config by its visual, so each config should have its own. A
//! server with GLX lists hundreds of visuals that differ only in their XIDs, and we deal those out.
//! Where they run short, configs share one, which stands for the config that was last asked for it.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use tilepipe_gles::{SurfaceFormat, Version};
use tilepipe_pipe::{Caps, Format};
use tilepipe_winsys::x11::{Server, Visual};

use crate::config::{self, Config};

const DEPTHS: [Option<Format>; 4] =
    [Some(Format::Z24S8), Some(Format::Z24x8), Some(Format::Z16), None];

pub(crate) struct Screen {
    pub number: i32,
    pub root: u32,
    visuals: Vec<Visual>,
    /// In the order of their ids.
    pub configs: Vec<Config>,
    by_visual: Mutex<BTreeMap<u32, Config>>,
}

/// What the driver has for a visual of this depth. The first suits most programs.
fn formats(visual_depth: u8, caps: &Caps) -> Vec<SurfaceFormat> {
    let colors = [Format::Rgba8, Format::Rgbx8];
    let mut formats = Vec::new();
    for (samples, accumulation) in [(1, false), (4, false), (1, true), (4, true)] {
        for &color in &colors[..if visual_depth == 32 { 1 } else { 2 }] {
            for (double_buffered, depth) in [true, false].map(|it| DEPTHS.map(|z| (it, z))).concat()
            {
                let mut format = SurfaceFormat::default();
                (format.color, format.depth_stencil, format.samples) = (color, depth, samples);
                (format.double_buffered, format.accumulation) = (double_buffered, accumulation);
                formats.push(format);
            }
        }
    }
    formats.retain(|format| {
        let mut images = format.depth_stencil.into_iter().chain([format.color]);
        images.all(|image| caps.formats.contains(image))
            && (!format.accumulation || Version::Gl21.is_backed(caps))
    });
    formats
}

/// Pairs formats with visuals of one depth. A visual that is left over gets the first format, since
/// a toolkit may have chosen it under another driver.
fn deal(formats: &[SurfaceFormat], visuals: &[Visual]) -> Vec<(SurfaceFormat, Visual)> {
    let (Some(format), Some(visual)) = (formats.first(), visuals.first()) else { return vec![] };
    let pair = |at| (*formats.get(at).unwrap_or(format), *visuals.get(at).unwrap_or(visual));
    (0..formats.len().max(visuals.len())).map(pair).collect()
}

impl Screen {
    pub fn new(number: i32, server: &Server, caps: Caps) -> Self {
        // `DirectColor` shows the right colours only with a colormap that the program has filled.
        let best = server.visuals()[0];
        let usable = server.visuals().iter().filter(|&&it| it.is_true_color || it == best);
        // Among equals the lower id wins, and only a program that wants to be translucent should be.
        let pairs = [24, 32].into_iter().flat_map(|depth| {
            let visuals: Vec<_> = usable.clone().filter(|it| it.depth == depth).copied().collect();
            deal(&formats(depth, &caps), &visuals).into_iter().take(config::PER_SCREEN / 2)
        });
        let max_size = caps.max_texture_size;
        let configs: Vec<_> = pairs
            .enumerate()
            .map(|(index, (format, visual))| Config {
                screen: number,
                index,
                format,
                visual,
                max_size,
            })
            .filter(|config| config.handle() != 0)
            .collect();
        let by_visual = configs.iter().rev().map(|config| (config.visual.id, *config)).collect();
        let (root, visuals) = (server.root(), server.visuals().to_vec());
        Self { number, root, visuals, configs, by_visual: Mutex::new(by_visual) }
    }

    /// Whether we can present to a window of this visual, even if no config has it.
    pub fn can_show(&self, visual: u32) -> bool {
        self.visuals.iter().any(|it| it.id == visual)
    }

    pub fn config_of_visual(&self, visual: u32) -> Option<Config> {
        self.by_visual.lock().get(&visual).copied()
    }

    /// Notes that the program has been given this config's visual.
    pub fn hand_out_visual(&self, config: Config) {
        self.by_visual.lock().insert(config.visual.id, config);
    }
}
