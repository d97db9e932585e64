//! Why there is no picture.

const INSTALL: &str = if cfg!(target_os = "linux") {
    "install a Vulkan driver; on Debian or Ubuntu, `apt install mesa-vulkan-drivers libvulkan1` needs no GPU"
} else {
    "install a graphics driver for Vulkan, Metal or Direct3D 12"
};

/// Why there is no picture.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The computer has nothing to draw with. It holds what wgpu said.
    #[error("there is no graphics adapter to draw with: {}", INSTALL)]
    NoAdapter(String),
    /// The device refused, or was lost.
    #[error("the graphics device failed: {0}")]
    Device(String),
    /// The picture would be empty, or larger than the device allows.
    #[error("a picture cannot be {} × {} pixels: each side is from 1 to {most}", size[0], size[1])]
    #[non_exhaustive]
    Size {
        /// The width and height that were asked for.
        size: [u32; 2],
        /// The longest side that the device can draw.
        most: u32,
    },
    /// The asset that was to be shown cannot be loaded.
    #[error(transparent)]
    Asset(#[from] butai_runtime::Error),
}

impl Error {
    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        match self {
            Self::NoAdapter(_) => Some(INSTALL),
            Self::Device(_) => Some("try a smaller size, or update the driver"),
            Self::Size { .. } => None,
            Self::Asset(error) => error.hint(),
        }
    }

    pub(crate) fn device(cause: impl std::fmt::Display) -> Self {
        Self::Device(cause.to_string())
    }
}
