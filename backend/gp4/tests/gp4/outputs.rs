//! Instructions that write results directly.

use tilepipe_gp4::Options;

use crate::execute::check;

#[test]
fn a_value_that_reaches_two_components_through_one_phi_still_reaches_another_phi() {
    let text = "FRAG
        DCL IN[0], GENERIC[0], PERSPECTIVE
        DCL OUT[0], COLOR
        DCL TEMP[0..1]
        FSLT TEMP[1].x, IN[0].xxxx, IN[0].yyyy
        UIF TEMP[1].xxxx
        DP3 TEMP[0].xy, IN[0], IN[0].wzyx
        ELSE
        MOV TEMP[0].xy, IN[0].zwww
        ENDIF
        MOV OUT[0].xz, TEMP[0].xxxx
        SIN OUT[0].y, TEMP[0].yyyy
        END";
    let (shader, options) =
        (text.parse().unwrap(), Options::new(tilepipe_opt::Options::none(), 64));
    (0..20).for_each(|seed| _ = check(&shader, &options, seed));
}
