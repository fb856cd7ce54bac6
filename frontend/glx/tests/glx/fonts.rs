//! `glXUseXFont`.

use x11rb::{connection::Connection, protocol::xproto::CreateGCAux};

use crate::client::*;

impl Client {
    /// A font that every server has built in.
    fn font(&self) -> u32 {
        let font = self.x11.generate_id().unwrap();
        self.x11.open_font(font, b"fixed").unwrap().check().unwrap();
        font
    }
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn lists_draw_what_the_server_draws() {
    const UNSIGNED_BYTE: u32 = 0x1401;
    let client = Client::new();
    let (config, font) = (client.config(false), client.font());
    let (expected, pen) = (client.window(config), client.x11.generate_id().unwrap());
    let ink = CreateGCAux::new().foreground(0xff_ffff).background(0).font(font);
    client.x11.create_gc(pen, expected as u32, &ink).unwrap();
    client.x11.image_text8(expected as u32, pen, 2, 12, b"Fg").unwrap();
    let is_lit = |id| client.image(id).iter().map(|pixel| pixel[0] > 0).collect::<Vec<_>>();
    let expected = is_lit(expected);
    assert!(expected.contains(&true));

    let window = client.drawn_window(config);
    glXUseXFont(font as usize, 32, 96, 1032);
    clear_to([0; 3]);
    glWindowPos2i(2, 4);
    glListBase(1000);
    glCallLists(2, UNSIGNED_BYTE, input(b"Fg"));
    glFinish();
    assert_eq!(is_lit(window), expected);
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn each_character_gets_a_list_unless_there_is_an_error() {
    const COMPILE: u32 = 0x1300;
    let client = Client::new();
    client.drawn_window(client.config(true));
    let font = client.font() as usize;
    glXUseXFont(font, 0xffff, 2, 1);
    glXUseXFont(0x77, 65, 1, 3);
    glNewList(9, COMPILE);
    glXUseXFont(font, 65, 1, 4);
    glEndList();
    assert_eq!(client.errors(), "BadFont GLXBadContextState");
    assert_eq!([1, 2, 3, 4].map(|list| glIsList(list)), [true, true, false, false]);
}
