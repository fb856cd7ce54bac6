//! The faults that `--inject-fault` can give the machine.

tilepipe_guest::faults! {
    STALE_TAG "gpu-stale-tag" "The tag buffer keeps an earlier opaque fragment that a later one hides"
    BLEND_ORDER "gpu-blend-order" "The blender swaps its source and destination factors"
    NEAREST_FILTER "gpu-nearest-filter" "The texture unit filters every texture as nearest"
}
