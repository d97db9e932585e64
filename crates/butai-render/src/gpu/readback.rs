//! Reading a target back.

use super::Gpu;
use super::targets::size_of_view;
use crate::Error;

impl Gpu {
    /// The bytes of a target that has four to a pixel, top row first. It blocks until they have been drawn.
    pub(super) fn read(&self, target: &wgpu::TextureView) -> Result<Vec<u8>, Error> {
        let ([width, height], texture) = (size_of_view(target), target.texture());
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.buffer(stride as usize * height as usize, wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        let submission = self.queue.submit([encoder.finish()]);

        let (sender, receiver) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| sender.send(outcome).unwrap_or(()));
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.device.poll(wait).map_err(Error::device)?;
        // Another thread that polls the same device may be the one that calls back.
        receiver.recv().map_err(Error::device)?.map_err(Error::device)?;
        let padded = buffer.get_mapped_range(..).map_err(Error::device)?;
        let mut bytes = Vec::with_capacity(width as usize * height as usize * 4);
        padded.chunks(stride as usize).for_each(|row| bytes.extend_from_slice(&row[..width as usize * 4]));
        Ok(bytes)
    }
}
