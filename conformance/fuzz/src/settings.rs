//! The settings that a case varies. None of them may change a pixel.

use tilepipe_check::Backends;

use crate::dice::Dice;
use crate::program::Plan;

/// Keys of the GPU's description, each with how rarely it is changed and the values to try.
const GPU_KEYS: [(&str, u32, &[&str]); 5] = [
    ("architecture", 3, &["Tbr", "Imr"]),
    ("core.max_registers", 4, &["4", "4", "5", "8"]),
    ("core.warp_size", 6, &["4", "16", "64"]),
    ("tile_size", 3, &["4", "16"]),
    ("parameter_buffer_kib", 8, &["2"]),
];

pub struct Settings {
    pub backends: Backends,
    /// The same changes as options of the command line.
    pub options: Vec<String>,
}

impl Settings {
    pub fn new(plan: Plan, base: &Backends) -> Self {
        let mut dice = Dice::new(plan.seed, "settings");
        let (mut backends, mut options) = (base.clone(), Vec::new());
        if dice.one_in(16) {
            backends.jit.compiler = tilepipe_opt::Options::none();
            backends.sim.compiler = tilepipe_opt::Options::none();
            options.push("-O0".into());
        }
        for (key, rarity, values) in GPU_KEYS {
            let value = match (key, dice.pick(values)) {
                // Wide targets shrink a tile, and the smallest has no room for them.
                ("tile_size", "4") if plan.is_es3() => "8",
                (_, value) => value,
            };
            let mut gpu = backends.sim.gpu.clone();
            // A value may not suit the rest of the user's description.
            if dice.one_in(rarity) && gpu.set(key, value).and_then(|()| gpu.validate()).is_ok() {
                backends.sim.gpu = gpu;
                options.push(format!("--set={key}={value}"));
            }
        }
        Self { backends, options }
    }
}
