//! The state of desktop OpenGL that a link turns into shader code.

/// What a link adds to the shaders. The default adds nothing.
///
/// The added code reads uniforms whose names start with `tp_`. They are named below, and are
/// [reflected](crate::Linked::uniforms) as any others are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DesktopState {
    /// The stages were not written for each other, so their varyings and languages need not
    /// match. A stage may be missing, and then does nothing.
    pub separate_stages: bool,
    /// Back faces take `gl_BackColor` and `gl_BackSecondaryColor`, if those are written.
    pub two_sided: bool,
    /// `gl_Color` and `gl_SecondaryColor` are not interpolated.
    pub flat_colors: bool,
    /// Bit `i` clips `gl_ClipVertex` against `tp_ClipPlanei`, or if that is not written,
    /// `gl_Position` against `tp_ClipSpacePlanei`.
    pub clip_planes: u8,
    /// For a draw of points.
    pub points: Points,
    /// Keeps the fragments whose bits are set in `int tp_Stipple[32]`. Element 0 is the bottom row,
    /// and bit 31 the left column.
    pub polygon_stipple: bool,
    /// For a draw of a pixel rectangle or a bitmap.
    pub rectangle: Option<Rectangle>,
    /// Compares the alpha of the first colour with `tp_AlphaReference`.
    pub alpha_test: Option<AlphaTest>,
    /// After that test, makes every alpha 1.
    pub alpha_to_one: bool,
    /// Combines colours with those in their targets.
    pub logic_op: Option<LogicOp>,
    /// How many targets after the first take `gl_FragColor` too.
    pub further_targets: u8,
    /// Whether they take `gl_FragData[0]` as well, as when one draw buffer names two images.
    pub repeats_first_data: bool,
}

/// How points differ from those of OpenGL ES.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Points {
    /// The size is `tp_PointSize`, whatever the vertex shader writes.
    pub has_fixed_size: bool,
    /// The pixels that a point covers.
    pub shape: PointShape,
    /// Bit `i` replaces `gl_TexCoord[i]` with the position within the point.
    pub replaced_coords: u8,
    /// That position, which is also `gl_PointCoord`, starts at the bottom.
    pub has_lower_left_origin: bool,
}

/// The pixels that a point covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PointShape {
    /// A square of the point's size.
    #[default]
    Sprite,
    /// A square of the nearest whole size.
    Aliased,
    /// A disc, whose coverage scales alpha.
    Smooth,
}

/// What a fragment does with its texel of the `sampler2D tp_Rectangle`. That lies at
/// `gl_FragCoord.xy * tp_RectangleMapping.xy + tp_RectangleMapping.zw`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rectangle {
    /// It is `gl_Color`.
    Color,
    /// The fragment is discarded if its red is zero.
    Bitmap,
    /// Its red is the fragment's depth, unless the shader writes another.
    Depth,
}

/// How alpha must compare with the reference for a fragment to be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are OpenGL's")]
pub enum AlphaTest {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
}

/// A bitwise operation between a fragment's colours and their targets'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LogicOp {
    /// The operation's enumerant less `GL_CLEAR`. From bit 0 on, it gives the result where both are
    /// set, where only the fragment's bit is, where only the target's is, and where neither is.
    pub truth_table: u8,
    /// The bits in each channel of each target; `None` leaves that target's colour as it is.
    pub channel_bits: [Option<[u8; 4]>; 4],
}
