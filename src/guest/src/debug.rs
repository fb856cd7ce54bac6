//! The `TILEPIPE_DEBUG` variable: comma-separated words that switch on diagnostics or switch off
//! fast paths.

use std::sync::LazyLock;

/// Every word, with its meaning.
const WORDS: &[(&str, &str)] = &[
    ("help", "list these words"),
    ("passes", "print the IR after each optimisation pass"),
    ("noavx512", "use AVX2 for kernels and shaders where the processor has AVX-512 too"),
    ("noavx2", "use the portable kernels and Cranelift's own code generator"),
    ("cranelift", "use Cranelift's own code generator in place of the AVX2 or AVX-512 one"),
    ("plainjit", "render on the jit device with the plain fixed-function definitions, in order"),
    ("plainsim", "simulate without the batch kernels, and keep no trace of control flow"),
    ("gl-errors", "print each GL and EGL error, with its command and reason"),
    (
        "noglvnd",
        "load the driver in place of libEGL, libGLESv2 and libGL, not as a libglvnd vendor",
    ),
    ("noshm", "send pictures to the X server down the socket, not through shared memory"),
];

static ENABLED: LazyLock<Vec<String>> = LazyLock::new(|| {
    let value = std::env::var("TILEPIPE_DEBUG").unwrap_or_default();
    value.split([',', ' ']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
});

/// Whether `TILEPIPE_DEBUG` holds this word.
pub fn enabled(word: &str) -> bool {
    ENABLED.iter().any(|enabled| enabled == word)
}

/// Lists the words on standard error if `help` or an unknown word was given.
pub fn explain() {
    let unknown = ENABLED.iter().find(|given| WORDS.iter().all(|(word, _)| word != given));
    let mut text = match unknown {
        Some(word) => format!("tilepipe: TILEPIPE_DEBUG has no word `{word}`; it takes:\n"),
        None if enabled("help") => "TILEPIPE_DEBUG takes these words, with commas:\n".to_owned(),
        None => return,
    };
    for (word, meaning) in WORDS {
        text += &format!("  {word:<14} {meaning}\n");
    }
    crate::say(text.trim_end());
}
