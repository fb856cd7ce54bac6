//! `tilepipe demo`.

use crate::user::User;

const SCENES: [&str; 7] =
    ["lights", "mipmaps", "texture", "blending", "discard", "overdraw", "fractal"];

#[test]
fn every_scene_is_identical_and_hidden_layers_are_not_shaded() {
    let user = User::new();
    let out = user.runs(0, "tilepipe demo -o out --size 96x64").out;
    assert_eq!(out.matches(" cycles  identical").count(), SCENES.len(), "{out}");
    let report = user.read("out/report.html");
    for (name, line) in SCENES.into_iter().zip(out.lines()) {
        let (_, description) = line.split_once(" identical  ").unwrap();
        assert!(line.starts_with(name) && !description.is_empty(), "{line}");
        assert!(report.contains(description) && user.path(&format!("out/{name}.png")).exists());
    }

    user.runs(0, "tilepipe replay out/overdraw.tpc --stats s.json");
    let fragments = &user.stats("s.json")["total"]["fragments"];
    assert_eq!([&fragments["rasterized"], &fragments["shaded"]], [8 * 96 * 64, 96 * 64]);
}

#[test]
fn pictures_and_counters_are_the_same_with_any_lanes_or_none() {
    let user = User::new();
    user.runs(0, "tilepipe demo -o . --size 70x50");
    for scene in SCENES {
        let [best, portable, plain] = ["", "noavx2", "plainsim"].map(|word| {
            let replay = format!("tilepipe replay {scene}.tpc --device check --stats s.json");
            user.runs(0, &format!("TILEPIPE_DEBUG={word} {replay}"));
            user.stats("s.json")
        });
        assert_eq!([&portable, &plain], [&best; 2], "{scene}");
    }
}

#[test]
fn a_fault_makes_the_devices_differ() {
    let out = User::new().runs(3, "tilepipe demo --size 32x32 --inject-fault gp4-swizzle").out;
    assert!(out.contains("DIFFERENT"), "{out}");
}
