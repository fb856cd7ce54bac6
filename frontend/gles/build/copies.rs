//! How much a display list copies from behind each pointer of a command.

/// The expression that copies what the parameter `pointer` points to. `p0` is the first parameter.
///
/// The methods that it calls are in `src/list/copy.rs`. A command that lists hold, and that has a
/// pointer but no rule here, fails the build.
pub fn copy(method: &str, pointer: &str) -> String {
    let is = |starts: &[&str]| starts.iter().any(|start| method.starts_with(start));
    let mut digits = method.chars().filter_map(|letter| letter.to_digit(10));
    let (first, second) = (digits.next().unwrap_or(1), digits.next());
    let (how, extent) = match method {
        "bitmap" => ("bitmap", "[p0, p1]".into()),
        "polygon_stipple" => ("bitmap", "[32, 32]".into()),
        "draw_pixels" => ("image", "[p2, p3], [p0, p1, 1], false".into()),
        "tex_image_1d" => ("texels", "[p5, p6], &[p3]".into()),
        "tex_image_2d" => ("texels", "[p6, p7], &[p3, p4]".into()),
        "tex_image_3d" => ("texels", "[p7, p8], &[p3, p4, p5]".into()),
        "tex_sub_image_1d" => ("texels", "[p4, p5], &[p3]".into()),
        "tex_sub_image_2d" => ("texels", "[p6, p7], &[p4, p5]".into()),
        "tex_sub_image_3d" => ("texels", "[p8, p9], &[p5, p6, p7]".into()),
        "compressed_tex_image_1d" | "compressed_tex_sub_image_1d" => ("unpacked", "p5".into()),
        "compressed_tex_image_2d" => ("unpacked", "p6".into()),
        "compressed_tex_image_3d" | "compressed_tex_sub_image_2d" => ("unpacked", "p7".into()),
        "compressed_tex_sub_image_3d" => ("unpacked", "p9".into()),
        "map1f" | "map1d" => ("control_points", "p0, &[[p3, p4]]".into()),
        "map2f" | "map2d" => ("control_points", "p0, &[[p3, p4], [p7, p8]]".into()),
        "clip_plane" => ("values", "1, 4".into()),
        "draw_buffers" | "prioritize_textures" => ("values", "p0, 1".into()),
        _ if is(&["pixel_map"]) => ("pixel_map", "p1".into()),
        _ if is(&["uniform_matrix"]) => {
            ("values", format!("p1, {}", first * second.unwrap_or(first)))
        }
        _ if is(&["uniform"]) => ("values", format!("p1, {first}")),
        _ if is(&["load_", "mult_"]) && method.contains("matrix") => ("values", "1, 16".into()),
        _ if is(&["eval_coord", "raster_pos", "window_pos"]) => ("values", format!("1, {first}")),
        _ if is(&["fog", "light_model", "point_parameter"]) => ("parameter", "p0".into()),
        _ if is(&["light", "material", "tex_env", "tex_gen", "tex_parameter"]) => {
            ("parameter", "p1".into())
        }
        _ => panic!("no rule says how much a display list copies for `{method}`"),
    };
    format!("this.copy_{how}({pointer}, {extent})")
}

/// Whether a command's pointer is subject to the pixel storage modes or the unpack buffer.
pub fn is_unpacked(method: &str) -> bool {
    ["bitmap", "polygon_stipple", "draw_pixels"].contains(&method)
        || ["tex_image", "tex_sub_image", "compressed_tex", "pixel_map"]
            .iter()
            .any(|start| method.starts_with(start))
}
