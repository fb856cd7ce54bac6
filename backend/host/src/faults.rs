//! The faults that `--inject-fault` can give the fixed-function stages.

tilepipe_guest::faults! {
    STALE_DEPTH "jit-stale-depth" "The jit device does not store the depth of opaque fragments"
}
