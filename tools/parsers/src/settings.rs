//! The RON files that users write.

use tilepipe_gpu::Description;
use tilepipe_study::sweep::Plan;
use tilepipe_text::decode_text;

use crate::Verdict;

pub fn description(input: &[u8]) -> Verdict {
    let text = Description::parse(&decode_text(input), "gpu.ron")?.to_string();
    let reread =
        Description::parse(&text, "gpu.ron").unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(reread.to_string(), text);
    Ok(())
}

/// A plan's `gpu` may name a file, and a fuzzer is not to open just any. Relative paths start in a
/// folder that cannot exist, and a plan that might hold an absolute one is left out.
pub fn plan(input: &[u8]) -> Verdict {
    let text = decode_text(input);
    if text.contains("\"/") || text.contains('\\') {
        return Err("it might name a file".into());
    }
    let check_option =
        |_: &str, value: &str| if value.is_empty() { Err("empty".into()) } else { Ok(()) };
    Plan::parse(&text, "\0/plan.ron".as_ref(), &check_option)?;
    Ok(())
}
