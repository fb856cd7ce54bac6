//! The glyphs of the server's fonts.

use x11rb::{
    connection::Connection as _,
    protocol::xproto::{
        Charinfo, ConnectionExt, CreateGCAux, GcontextWrapper, ImageFormat, ImageOrder,
        PixmapWrapper, QueryFontReply, Rectangle, Setup,
    },
};

use super::{Connection, Fallible};

/// A character's picture and place, as `glBitmap` takes them.
#[derive(Default)]
pub struct Glyph {
    /// The width and height.
    pub size: [u32; 2],
    /// Where the pen is, from the picture's bottom left corner.
    pub origin: [f32; 2],
    /// How far the pen moves to the right.
    pub advance: f32,
    /// Rows of whole bytes, from the bottom up, with the leftmost pixel in the highest bit.
    pub bits: Vec<u8>,
}

/// The measures of a character that the font has.
fn measures(font: &QueryFontReply, code: u16) -> Option<Charinfo> {
    let columns = font.min_char_or_byte2..=font.max_char_or_byte2;
    let (row, column) = match font.max_byte1 {
        0 => (0, code),
        _ => (code >> 8, code & 0xff),
    };
    let rows = u16::from(font.min_byte1)..=u16::from(font.max_byte1);
    if !rows.contains(&row) || !columns.contains(&column) {
        return None;
    }
    let index = usize::from(row - rows.start()) * columns.len();
    let index = index + usize::from(column - columns.start());
    // A font whose characters are all alike lists none.
    let it =
        if font.char_infos.is_empty() { &font.max_bounds } else { font.char_infos.get(index)? };
    let all =
        [it.left_side_bearing, it.right_side_bearing, it.character_width, it.ascent, it.descent];
    (all != [0; 5]).then_some(*it)
}

/// Turns the server's bitmap into a [`Glyph`]'s.
fn repack(setup: &Setup, image: &[u8], [width, height]: [usize; 2]) -> Vec<u8> {
    let unit = usize::from(setup.bitmap_format_scanline_unit);
    let mirror = if setup.bitmap_format_bit_order == ImageOrder::MSB_FIRST { unit - 1 } else { 0 };
    let stride = width.next_multiple_of(setup.bitmap_format_scanline_pad.into()) / 8;
    let mut bits = vec![0; width.div_ceil(8) * height];
    for (from, to) in image.chunks_exact(stride).zip(bits.rchunks_exact_mut(width.div_ceil(8))) {
        for x in 0..width {
            let place = x ^ mirror;
            to[x / 8] |= (from[place / 8] >> (place % 8) & 1) << (7 - x % 8);
        }
    }
    bits
}

impl Connection {
    /// The glyph of each code, or `None` where the font has none.
    pub fn glyphs(
        &self,
        font: u32,
        codes: impl Iterator<Item = Option<u16>>,
    ) -> Fallible<Vec<Option<Glyph>>> {
        self.application.sync()?;
        let (link, root) = (&*self.link, self.link.setup().roots[0].root);
        let all = link.query_font(font)?.reply()?;
        let span = |low: i16, high: i16| (i32::from(high) - i32::from(low)).max(0) as u16;
        let (least, most) = (all.min_bounds, all.max_bounds);
        let width = span(least.left_side_bearing, most.right_side_bearing).max(1);
        let height = span(most.descent.saturating_neg(), most.ascent).max(1);
        let paper = PixmapWrapper::create_pixmap(link, 1, root, width, height)?;
        let ink = CreateGCAux::new().foreground(1).background(0).font(font);
        let pen = GcontextWrapper::create_gc(link, paper.pixmap(), &ink)?;
        let eraser = GcontextWrapper::create_gc(link, paper.pixmap(), &ink.foreground(0))?;
        let whole = Rectangle { x: 0, y: 0, width, height };

        let draw = |code: u16, it: Charinfo| -> Fallible<Glyph> {
            let (left, ascent) = (it.left_side_bearing, it.ascent);
            let size =
                [span(left, it.right_side_bearing), span(it.descent.saturating_neg(), ascent)];
            let mut glyph = Glyph { advance: it.character_width.into(), ..Glyph::default() };
            if size.contains(&0) {
                return Ok(glyph);
            }
            let [high, low] = code.to_be_bytes();
            link.poly_fill_rectangle(paper.pixmap(), eraser.gcontext(), &[whole])?;
            // One run of one character, with no gap before it.
            let text = [1, 0, high, low];
            link.poly_text16(paper.pixmap(), pen.gcontext(), left.saturating_neg(), ascent, &text)?;
            let format = ImageFormat::XY_PIXMAP;
            let image = link.get_image(format, paper.pixmap(), 0, 0, size[0], size[1], 1)?;
            glyph.bits = repack(link.setup(), &image.reply()?.data, size.map(usize::from));
            glyph.size = size.map(u32::from);
            glyph.origin = [-f32::from(left), it.descent.into()];
            Ok(glyph)
        };
        let measured = codes.map(|code| Some((code?, measures(&all, code?)?)));
        measured.map(|known| known.map(|(code, it)| draw(code, it)).transpose()).collect()
    }
}
