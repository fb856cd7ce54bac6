//! Samples in a branch that lanes may part at.

use libtest_mimic::Trial;
use tilepipe_opt::Options;

use crate::trial;

pub fn trials() -> Vec<Trial> {
    vec![trial("derivatives::a_sample_keeps_its_offset_and_its_layer_has_no_gradient", hoisted)]
}

fn hoisted() {
    for (view, sample, gradients, becomes) in [
        ("SHADOW2D_ARRAY", "TEX OUT[0], IN[0], SAMP[0], (-1, 2, 0)", 2, "txd samp0 (-1, 2, 0) "),
        ("2D_ARRAY, UINT", "TXB OUT[0], IN[0], SAMP[0]", 2, "txd samp0 "),
        ("SHADOWCUBE", "TXB2 OUT[0], IN[0], IN[0].y, SAMP[0]", 3, "ex2 in0.y"),
        ("3D", "TXF OUT[0], IN[0], SAMP[0]", 0, "txf samp0 "),
    ] {
        let text = format!(
            "FRAG\nDCL IN[0], GENERIC[0]\nDCL OUT[0], COLOR\nDCL SVIEW[0], {view}
            IF IN[0]\n{sample}\nENDIF\nEND"
        );
        let linked = tilepipe_opt::alone(&text.parse().unwrap(), &Options::none());
        let listing = tilepipe_opt::prepare(&linked, &Options::none()).to_string();
        let (before, inside) = listing.split_once(" if ").unwrap();
        let counts = ["ddx", "ddy"].map(|name| before.matches(name).count());
        assert!(counts == [gradients; 2] && inside.contains(becomes), "{listing}");
    }
}
