// What every pass knows of the picture. It mirrors `uniforms.rs`.

struct Light {
    // w is the range, or 0 for a directional light.
    position: vec4f,
    // Towards the light.
    direction: vec4f,
    color: vec4f,
    // The factor and the offset that turn the cosine from a spot's axis into its strength.
    cone: vec4f,
}

struct Frame {
    clip: mat4x4f,
    shadow_clip: mat4x4f,
    // A line of sight is [0] + [1] * x + [2] * y, for x and y from -1 to 1.
    starts: array<vec4f, 3>,
    steps: array<vec4f, 3>,
    // The eye, or with w = 0 the direction towards it.
    eye: vec4f,
    // The direction of view, and how far the eye lies along it.
    ahead: vec4f,
    // w is the factor of exposure.
    up: vec4f,
    // Each of these is above, around and below.
    ambient: array<vec4f, 3>,
    reflected: array<vec4f, 3>,
    background: array<vec4f, 3>,
    fog_color: vec4f,
    // Unity's mode, the density, the start and the end.
    fog: vec4f,
    // The size of a texel in the world and in the map, and the strength. Only the first light casts them.
    shadow: vec4f,
    // The grid's two axes. The first w is the step of its fine lines, and the second their opacity.
    grid: array<vec4f, 2>,
    // The strength of bloom, the width of outlines, 1 for FXAA, and the samples along a pixel's side.
    finish: vec4f,
    // The number of lights, and 1 if they fall off with the square of the distance.
    light_count: vec4u,
    lights: array<Light, 128>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the picture.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn sight_start(uv: vec2f) -> vec3f {
    return (frame.starts[0] + frame.starts[1] * (uv.x * 2.0 - 1.0) + frame.starts[2] * (1.0 - uv.y * 2.0)).xyz;
}

fn sight_step(uv: vec2f) -> vec3f {
    return (frame.steps[0] + frame.steps[1] * (uv.x * 2.0 - 1.0) + frame.steps[2] * (1.0 - uv.y * 2.0)).xyz;
}

fn gradient(above: vec4f, around: vec4f, below: vec4f, height: f32) -> vec4f {
    return mix(around, select(below, above, height > 0.0), abs(height));
}

// Like `gradient`, for a sky: it is bright in a narrow band, and the ground begins sharply.
fn sky(above: vec4f, around: vec4f, below: vec4f, height: f32) -> vec4f {
    let rest = 1.0 - abs(height);
    let squared = rest * rest;
    let bent = select(max(height * 14.0, -1.0), 1.0 - squared * squared * squared, height > 0.0);
    return gradient(above, around, below, bent);
}
