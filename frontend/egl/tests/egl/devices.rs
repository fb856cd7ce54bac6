//! Finding the device without a window system.

use crate::client::*;

#[test]
fn the_enumerated_device_gives_a_display_that_draws() {
    let mut devices = [0; 2];
    assert_eq!(answer(|count| eglQueryDevicesEXT(2, output(&mut devices), count)), 1);
    let [device, _] = devices;
    let display_of =
        |device| eglGetPlatformDisplayEXT(egl::PLATFORM_DEVICE_EXT, output_at(device), offset(0));
    let client = Client::on(|| display_of(device));
    client.bind(client.pbuffer(), client.context());
    clear_to([0.0, 0.0, 1.0]);
    assert_eq!(first_pixel(), [0, 0, 255, 255]);

    let mut behind = [0];
    eglQueryDisplayAttribEXT(client.display, egl::DEVICE_EXT, output(&mut behind));
    assert_eq!(behind, [device as isize]);
    assert_eq!((display_of(device + 1), eglGetError()), (0, egl::BAD_DEVICE_EXT));
    assert_eq!(
        (eglQueryDeviceStringEXT(0, egl::EXTENSIONS), eglGetError()),
        (0, egl::BAD_DEVICE_EXT)
    );
}
