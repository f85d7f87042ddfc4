//! A depth texture divided into square tiles, each a shadow map, so that one pass draws any number of them.

use super::targets::{self, DEPTH};
use wgpu::TextureUsages;

#[derive(Clone, Copy, PartialEq)]
pub struct Tiling {
    pub columns: u32,
    pub rows: u32,
    /// The side of a tile, in texels.
    pub side: u32,
}

impl Tiling {
    /// For a binding that is never sampled.
    pub const UNUSED: Self = Self { columns: 1, rows: 1, side: 1 };

    /// Confines drawing to a tile. They are counted along each row from the top left.
    pub fn select(self, pass: &mut wgpu::RenderPass, tile: usize) {
        let [x, y] = [tile as u32 % self.columns, tile as u32 / self.columns].map(|index| index * self.side);
        pass.set_viewport(x as f32, y as f32, self.side as f32, self.side as f32, 0.0, 1.0);
        pass.set_scissor_rect(x, y, self.side, self.side);
    }

    /// The texture in `slot`, which is replaced first unless it has the right size.
    pub fn texture(self, device: &wgpu::Device, slot: &mut Option<wgpu::TextureView>) -> wgpu::TextureView {
        let size = (self.columns * self.side, self.rows * self.side);
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        slot.take_if(|view| (view.texture().width(), view.texture().height()) != size);
        slot.get_or_insert_with(|| targets::attachment(device, DEPTH, size, 1, usage)).clone()
    }
}
