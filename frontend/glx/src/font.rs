//! Display lists from the server's fonts.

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
        let screen = self.current.as_ref().map_or(0, |current| current.context.screen);
        let codes = (0..count).map(|index| first.checked_add(index)?.try_into().ok());
        let id = font.try_into().map_err(|_| Error::BadFont(font))?;
        let glyphs = display.connection(screen)?.glyphs(id, codes);
        let _ = (glyphs.map_err(|_| Error::BadFont(font))?, first_list);
        Err(Error::BadAlloc)
    }
}
