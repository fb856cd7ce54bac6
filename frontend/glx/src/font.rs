//! Display lists from the server's fonts.

use tilepipe_winsys::{Busy, x11::Glyph};

use crate::{
    error::{Error, Result},
    thread::Thread,
};

/// No font has more characters.
const MOST_LISTS: i32 = 1 << 16;

impl Thread {
    pub fn use_xfont(&mut self, font: usize, first: i32, count: i32, first_list: i32) -> Result {
        let display = self.current_display()?;
        Error::BadValue(count).unless((0..=MOST_LISTS).contains(&count))?;
        let context = self.current.as_ref().ok_or(Error::Unraised)?.context.clone();
        Error::BadMatch.unless(context.gl.is_desktop())?;
        self.check_current_drawable()?;
        let codes = (0..count).map(|index| first.checked_add(index)?.try_into().ok());
        let id = font.try_into().map_err(|_| Error::BadFont(font))?;
        let glyphs = display.connection(context.screen)?.glyphs(id, codes);
        let glyphs = glyphs.map_err(|_| Error::BadFont(font))?;
        let lists = (0..).map(|index| (first_list as u32).wrapping_add(index));
        let define = |gl: &mut tilepipe_gles::Context| {
            // Once one list has been made, no other is being compiled.
            let mut error = Error::GlxBadContextState;
            for (list, glyph) in lists.zip(glyphs).filter(|&(list, _)| list != 0) {
                let Glyph { size, origin, advance, bits } = glyph.unwrap_or_default();
                gl.define_bitmap_list(list, size, origin, [advance, 0.0], &bits)
                    .map_err(|_| error)?;
                error = Error::BadAlloc;
            }
            Ok(())
        };
        context.gl.with_state(define).map_err(|Busy| Error::BadAccess)?
    }
}
