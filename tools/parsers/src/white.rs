//! A device that does no work, and whose every pixel and buffer is all ones.

use tilepipe_ir::Vec4;
use tilepipe_pipe::*;

pub struct White;

impl Screen for White {
    fn name(&self) -> String {
        "white".into()
    }

    /// Pictures are small, so that reading one is quick.
    fn caps(&self) -> Caps {
        let mut caps = Caps::common();
        (caps.max_texture_size, caps.max_texture_3d_size) = (256, 16);
        caps
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        Ok(Box::new(Self))
    }
}

impl Context for White {
    fn read_texture(&mut self, _: Image, _: Rect, data: &mut [u8]) {
        data.fill(0xff);
    }
    fn inspect_buffer(&mut self, _: BufferId, _: usize, data: &mut [u8]) -> Result<(), Error> {
        data.fill(0xff);
        Ok(())
    }
    fn blit(&mut self, _: &Blit) -> Result<(), Error> {
        Ok(())
    }
    fn stream_out(&mut self, _: &Draw<'_>, _: &[StreamTarget]) -> Result<(), Error> {
        Ok(())
    }
    fn create_buffer(&mut self, _: BufferId, _: usize) -> Result<(), Error> {
        Ok(())
    }
    fn create_texture(&mut self, _: TextureId, _: &TextureDesc) -> Result<(), Error> {
        Ok(())
    }
    fn create_program(&mut self, _: ProgramId, _: &Program) -> Result<(), Error> {
        Ok(())
    }
    fn inspect(&mut self, _: Image) -> Vec<u8> {
        Vec::new()
    }
    fn take_errors(&mut self) -> Vec<Error> {
        Vec::new()
    }
    fn write_buffer(&mut self, _: BufferId, _: usize, _: &[u8]) {}
    fn destroy_buffer(&mut self, _: BufferId) {}
    fn write_texture(&mut self, _: Image, _: Rect, _: &[u8]) {}
    fn copy_texture(&mut self, _: Image, _: [u32; 2], _: Image, _: Rect) {}
    fn generate_mipmap(&mut self, _: TextureId) {}
    fn invalidate(&mut self, _: Image) {}
    fn destroy_texture(&mut self, _: TextureId) {}
    fn destroy_program(&mut self, _: ProgramId) {}
    fn bind(&mut self, _: &Binding) {}
    fn set_constants(&mut self, _: &[Vec4]) {}
    fn clear(&mut self, _: &Clear) {}
    fn draw(&mut self, _: &Draw<'_>) {}
    fn flush(&mut self) {}
    fn finish(&mut self) {}
    fn end_frame(&mut self, _: Option<Image>) {}
}
