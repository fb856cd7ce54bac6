//! `tilepipe demo`.

use crate::user::User;

const SCENES: [&str; 9] = [
    "lights", "mipmaps", "texture", "blending", "discard", "overdraw", "fractal", "deferred",
    "local",
];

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
fn pixel_local_storage_shades_the_same_picture_with_far_fewer_bytes() {
    let user = User::new();
    user.runs(0, "tilepipe demo -o . --size 640x480");
    let [stored, local] = ["deferred", "local"].map(|scene| {
        user.runs(0, &format!("tilepipe replay {scene}.tpc --stats s.json"));
        user.stats("s.json")["total"]["dram"].clone()
    });
    user.runs(0, "cmp deferred.png local.png");
    let bytes = |dram: &serde_json::Value, names: [&str; 2]| {
        names.map(|name| dram.pointer(name).unwrap().as_u64().unwrap()).iter().sum::<u64>()
    };
    let [all_stored, all_local] =
        [&stored, &local].map(|it| bytes(it, ["/read_bytes", "/write_bytes"]));
    println!("{all_stored} bytes with stored targets, {all_local} with pixel local storage");
    assert!(2 * all_local < all_stored);
    // Of all the surfaces, only the picture leaves the chip.
    assert_eq!(bytes(&local, ["/read/color", "/read/textures"]), 0);
    assert!(bytes(&local, ["/write/color", "/write/depth"]) <= 640 * 480 * 4);
}

#[test]
fn pictures_and_counters_are_the_same_with_any_lanes_or_none() {
    let user = User::new();
    user.runs(0, "tilepipe demo -o . --size 70x50");
    for scene in SCENES {
        let [best, others @ ..] = ["", "noavx512", "noavx2", "plainsim"].map(|word| {
            let replay = format!("tilepipe replay {scene}.tpc --device check --stats s.json");
            user.runs(0, &format!("TILEPIPE_DEBUG={word} {replay}"));
            user.stats("s.json")
        });
        assert_eq!(others.each_ref(), [&best; 3], "{scene}");
    }
}

#[test]
fn a_fault_makes_the_devices_differ() {
    let out = User::new().runs(3, "tilepipe demo --size 32x32 --inject-fault gp4-swizzle").out;
    assert!(out.contains("DIFFERENT"), "{out}");
}
