//! The two colours between which the texels of an ASTC partition lie.

type Color = [i32; 4];

/// How many values an endpoint mode takes.
pub fn value_count(mode: u32) -> usize {
    2 * (mode as usize / 4 + 1)
}

/// `values` are the mode's own. A mode of high dynamic range has no colours here.
pub fn decode(mode: u32, values: &[i32]) -> Option<[Color; 2]> {
    // Values come in pairs: red, green and blue or else grey, and then perhaps alpha.
    let pairs = |pair: fn([i32; 2]) -> [i32; 2]| {
        let pair = |index: usize| values.as_chunks().0.get(index).copied().map_or([255; 2], pair);
        let channels = if mode < 8 { [0, 0, 0, 1] } else { [0, 1, 2, 3] }.map(pair);
        [0, 1].map(|end| channels.map(|ends| ends[end]))
    };
    let colors = match mode {
        0 | 4 => pairs(|direct| direct),
        1 => pairs(|[low, high]| {
            let first = low >> 2 | high & 0xc0;
            [first, first + (high & 0x3f)]
        }),
        5 => pairs(base_and_offset),
        6 | 10 => {
            let alpha = |end: usize| values.get(4 + end).copied().unwrap_or(255);
            let [red, green, blue] = [0, 1, 2].map(|at| (values[at] * values[3]) >> 8);
            [[red, green, blue, alpha(0)], [values[0], values[1], values[2], alpha(1)]]
        }
        8 | 12 => in_order(pairs(|direct| direct)),
        9 | 13 => in_order(pairs(base_and_offset)),
        _ => return None,
    };
    Some(colors.map(|color| color.map(|channel| channel.clamp(0, 255))))
}

/// The offset has six bits, and lends its top one to the base.
fn base_and_offset([base, offset]: [i32; 2]) -> [i32; 2] {
    let base = base >> 1 | offset & 0x80;
    [base, base + (offset << 25 >> 26)]
}

/// A first colour that is the brighter says that red and green are stored relative to blue.
fn in_order([first, second]: [Color; 2]) -> [Color; 2] {
    let brightness = |[red, green, blue, _]: Color| red + green + blue;
    if brightness(second) >= brightness(first) {
        return [first, second];
    }
    [second, first]
        .map(|[red, green, blue, alpha]| [(red + blue) >> 1, (green + blue) >> 1, blue, alpha])
}
