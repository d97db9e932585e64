//! What the materials and textures of files and of linked programs have in common.

/// What a material's alpha does.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub enum Transparency {
    /// Nothing.
    Opaque,
    /// What has less alpha than this is not drawn.
    Cutout(f32),
    /// It blends with what is behind.
    Blend,
    /// The colour, times alpha, is added to what is behind.
    Additive,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The pixels of the edge.
    Clamp,
    /// The texture, mirrored each time.
    Mirror,
}
