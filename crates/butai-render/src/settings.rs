//! How a picture is drawn.

use butai_scene::Color;

/// How a picture is drawn. Start from the default, and set fields.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Whether FXAA smooths edges. The default is yes.
    pub fxaa: bool,
    /// Whether each pixel is the mean of four, which costs four times as much. The default is no.
    pub supersampling: bool,
    /// In stops: each doubles the light of all but the background. The default is 0.
    pub exposure: f32,
    /// The light that comes from everywhere. The default is the scene's own, or else a neutral one.
    pub ambient: Option<Color>,
    /// The colour behind everything, which may be transparent. The default is the camera's, or else the scene's sky.
    pub background: Option<Color>,
    /// Whether the brightest directional light casts shadows, if the scene says that it does. The default is yes.
    pub shadows: bool,
    /// Whether materials that give light have a halo. The default is yes.
    pub bloom: bool,
    /// Whether the scene's fog is drawn. The default is yes.
    pub fog: bool,
    /// Whether a grid lies on the ground, or faces an orthographic view along an axis. The default is no.
    pub grid: bool,
    /// Whether point and spot lights fall off with the square of the distance, as in the Universal Render Pipeline. The
    /// default is no: they do as in Unity's built-in one.
    pub inverse_square_lights: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fxaa: true,
            supersampling: false,
            exposure: 0.0,
            ambient: None,
            background: None,
            shadows: true,
            bloom: true,
            fog: true,
            grid: false,
            inverse_square_lights: false,
        }
    }
}
