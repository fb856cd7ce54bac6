//! Arrays that are copies of varyings.

use tilepipe_gp4::Options;
use tilepipe_ir::ValidShader;

use crate::execute::check;

/// A shader that indexes an array, given the code that fills it.
pub fn shader(fill: &str) -> ValidShader {
    let text = format!(
        "FRAG
        DCL IN[0], GENERIC[1], PERSPECTIVE
        DCL IN[1], GENERIC[2], PERSPECTIVE
        DCL IN[2], GENERIC[0], LINEAR
        DCL OUT[0], COLOR
        DCL TEMP[0..1], ARRAY(1)
        DCL ADDR[0]
        ARL ADDR[0].x, IN[2]
        {}
        MOV OUT[0], TEMP[ADDR[0].x]
        END",
        fill.replace("; ", "\n")
    );
    text.parse().unwrap()
}

/// Whether the array becomes bindings.
fn is_bound(fill: &str) -> bool {
    let shader = shader(fill);
    let listings: Vec<_> = (0..20).map(|seed| check(&shader, &Options::default(), seed)).collect();
    listings[0].main.text.contains("ATTRIB array0[] = {fragment.attrib[1..2]};")
}

#[test]
fn a_whole_copy_of_neighbouring_varyings_is_indexed_in_place() {
    assert!(is_bound("MOV TEMP[0], IN[0]; MOV TEMP[1], IN[1]"));
}

#[test]
fn any_other_array_stays_in_memory() {
    for fill in [
        "MOV TEMP[0], IN[1]; MOV TEMP[1], IN[0]",
        "MOV TEMP[0], IN[0]; MOV TEMP[1].xyz, IN[1]",
        "MOV TEMP[0], IN[0]; MOV TEMP[1], IN[1].yxzw",
        "MOV TEMP[0], IN[2]; MOV TEMP[1], IN[0]",
        "MOV TEMP[0], IN[0]; IF IN[2].yyyy; MOV TEMP[1], IN[1]; ENDIF",
        "MOV TEMP[0], IN[0]; MOV TEMP[1], IN[1]; MOV TEMP[ADDR[0].x+1].x, IN[2]",
    ] {
        assert!(!is_bound(fill), "{fill}");
    }
}
