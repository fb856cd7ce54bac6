//! Rectangles of stencil, or of depth and stencil, which only the scissor and the masks affect.

use tilepipe_pipe::{Binding, Clear, CompareFunc, DepthStencil, Format, StencilFace, StencilOp};

use super::{
    fill::{Fill, Shader},
    placement::Piece,
};
use crate::{Context, draw::Dirty, error::Result, program::Executable, resource::Surface};

fn without_color<'a>(
    program: &'a Executable,
    image: &'a Surface,
    Piece { window, mapping, .. }: Piece,
    depth_stencil: DepthStencil,
) -> Fill<'a> {
    let image = Some(image);
    Fill { program, window, image, mapping, factors: [0.0; 4], depth_stencil, color_mask: 0 }
}

impl Context {
    pub(super) fn write_depths(&mut self, depths: &Surface, piece: Piece) -> Result {
        if !self.state.depth_mask {
            return Ok(());
        }
        let program = self.fill_program(Shader::Depth)?;
        let mut driver = self.device.lock()?;
        self.bind_target(&mut driver, Dirty::all(), None)?;
        let replace = DepthStencil { depth_write: true, ..DepthStencil::default() };
        driver.fill(&without_color(&program, depths, piece, replace));
        Ok(())
    }

    /// A shader cannot write stencil. So a clear sets the bits that all pixels share, and each
    /// other bit takes a draw that discards the pixels without it.
    pub(super) fn write_stencils(&mut self, stencils: &[u8], piece: Piece) -> Result {
        let stencil_mask = self.state.stencil[0].write_mask as u8;
        let (in_all, in_any) =
            stencils.iter().fold((u8::MAX, 0), |(all, any), value| (all & value, any | value));
        let varying = (in_any ^ in_all) & stencil_mask;
        let program = (varying != 0).then(|| self.fill_program(Shader::StencilBit)).transpose()?;
        let mut driver = self.device.lock()?;
        driver.distrust_bindings();
        self.bind_target(&mut driver, Dirty::all(), None)?;
        driver.bind(Binding::Scissor(Some(piece.window)));
        driver.clear(&Clear { stencil: in_all, stencil_mask, ..Clear::default() });
        let Some(program) = program else { return Ok(()) };
        let image = driver.texture_of(Format::R8, piece.source, stencils)?;
        for bit in (0..8).map(|place| 1 << place).filter(|bit| varying & bit != 0) {
            let face = StencilFace {
                func: CompareFunc::Always,
                reference: bit,
                write_mask: bit,
                pass: StencilOp::Replace,
                ..StencilFace::default()
            };
            let set = DepthStencil { stencil: Some([face; 2]), ..DepthStencil::default() };
            let fill = without_color(&program, &image, piece, set);
            driver.fill(&Fill { factors: [bit.into(); 4], ..fill });
        }
        Ok(())
    }
}
