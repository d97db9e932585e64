// The passes that cover the whole picture.

@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var halo: texture_2d<f32>;
@group(0) @binding(3) var marks: texture_2d<u32>;
@group(0) @binding(4) var smoothly: sampler;

fn tap(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, smoothly, uv, 0.0);
}

fn texel_size() -> vec2f {
    return 1.0 / vec2f(textureDimensions(source));
}

fn brightest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

struct Ground {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// How much of a pixel the lines at whole numbers cover. They fade where they would crowd.
fn lines(at: vec2f) -> f32 {
    let pixel = max(fwidth(at), vec2f(1e-9));
    let cover = saturate(1.0 - abs(fract(at + 0.5) - 0.5) / (pixel * frame.finish.w));
    return max(cover.x, cover.y) * (1.0 - smoothstep(0.02, 0.25, max(pixel.x, pixel.y)));
}

@fragment
fn grid(corner: Corner) -> Ground {
    let normal = cross(frame.grid[0].xyz, frame.grid[1].xyz);
    let start = sight_start(corner.uv);
    let step = sight_step(corner.uv);
    let along = -dot(start, normal) / dot(step, normal);
    let world = start + step * along;
    let at = vec2f(dot(world, frame.grid[0].xyz), dot(world, frame.grid[1].xyz)) / frame.grid[0].w;
    let fine = frame.grid[1].w;
    let alpha = max(lines(at) * 0.1 * fine, max(lines(at * 0.1) * (0.1 + 0.15 * fine), lines(at * 0.01) * 0.25));
    let clip = frame.clip * vec4f(world, 1.0);
    // It gives way to a floor in the same plane.
    let depth = clip.z / clip.w * select(0.999999, 0.998, frame.eye.w > 0.0);
    let is_ahead = along > 0.0 && along < 1e20;
    let color = select(vec4f(0.0), vec4f(0.4, 0.4, 0.42, 1.0) * alpha, is_ahead);
    return Ground(color, select(0.0, saturate(depth), is_ahead));
}

fn around(uv: vec2f, reach: f32) -> vec4f {
    let offset = texel_size() * reach;
    let other = vec2f(offset.x, -offset.y);
    return (tap(uv + offset) + tap(uv - offset) + tap(uv + other) + tap(uv - other)) / 4.0;
}

// What is brighter than a screen can show. A lone glint is held down, or it would flicker.
@fragment
fn excess(corner: Corner) -> @location(0) vec4f {
    let color = around(corner.uv, 1.0).rgb * frame.up.w;
    let level = max(brightest(color), 1e-4);
    return vec4f(color * min(max(level - 0.7, 0.0), 3.0) / level, 0.0);
}

@fragment
fn shrink(corner: Corner) -> @location(0) vec4f {
    return (around(corner.uv, 1.0) + tap(corner.uv)) / 2.0;
}

@fragment
fn spread(corner: Corner) -> @location(0) vec4f {
    return around(corner.uv, 0.75);
}

fn to_srgb(color: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(color, vec3f(1e-9)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, color * 12.92, color <= vec3f(0.0031308));
}

fn mark_at(pixel: vec2i) -> u32 {
    return textureLoad(marks, clamp(pixel, vec2i(0), vec2i(textureDimensions(marks)) - 1), 0).x;
}

// Within a marked shape it is a faint wash.
@fragment
fn outline(corner: Corner) -> @location(0) vec4f {
    let pixel = vec2i(corner.position.xy);
    let own = mark_at(pixel);
    var near = own;
    var offset = vec2f(frame.finish.y, 0.0);
    for (var turn = 0; turn < 12; turn++) {
        near = max(near, mark_at(pixel + vec2i(round(offset * select(1.0, 0.5, (turn & 1) == 1)))));
        offset = mat2x2f(0.866, 0.5, -0.5, 0.866) * offset;
    }
    let color = unpack4x8unorm(near);
    return vec4f(color.rgb, 1.0) * color.a * select(1.0, 0.1, near == own);
}

// From light to the colours of a screen, with the background behind.
@fragment
fn resolve(corner: Corner) -> @location(0) vec4f {
    let pixel = vec2i(corner.position.xy);
    let drawn = textureLoad(source, pixel, 0);
    let height = dot(normalize(sight_step(corner.uv)), frame.up.xyz);
    let behind = sky(frame.background[0], frame.background[1], frame.background[2], height) * (1.0 - drawn.a);
    var light = drawn.rgb * frame.up.w + behind.rgb;
    if frame.finish.x > 0.0 {
        light += textureSampleLevel(halo, smoothly, corner.uv, 0.0).rgb * frame.finish.x;
    }
    // Light that is only added needs some alpha to be seen on a transparent background.
    let alpha = saturate(max(drawn.a + behind.a, brightest(light)));
    return vec4f(to_srgb(saturate(light / max(alpha, 1e-5))), 1.0) * alpha;
}

fn luma(color: vec4f) -> f32 {
    return dot(color, vec4f(0.299, 0.587, 0.114, 0.25));
}

// FXAA in its short form: where contrast is high, blur along the edge.
fn smoothed(uv: vec2f) -> vec4f {
    let middle = tap(uv);
    if frame.finish.z == 0.0 {
        return middle;
    }
    let texel = texel_size();
    let corners = vec4f(
        luma(tap(uv + vec2f(-0.5, -0.5) * texel)),
        luma(tap(uv + vec2f(0.5, -0.5) * texel)),
        luma(tap(uv + vec2f(-0.5, 0.5) * texel)),
        luma(tap(uv + vec2f(0.5, 0.5) * texel)),
    );
    let low = min(luma(middle), min(min(corners.x, corners.y), min(corners.z, corners.w)));
    let high = max(luma(middle), max(max(corners.x, corners.y), max(corners.z, corners.w)));
    let edge = vec2f(dot(corners, vec4f(-1.0, -1.0, 1.0, 1.0)), dot(corners, vec4f(1.0, -1.0, 1.0, -1.0)));
    if high - low < max(0.03, high * 0.1) || dot(edge, edge) < 1e-8 {
        return middle;
    }
    let along = normalize(edge);
    let far = clamp(along / max(min(abs(along.x), abs(along.y)) * 8.0, 1e-3), vec2f(-2.0), vec2f(2.0)) * 2.0 * texel;
    let narrow = (tap(uv + along * 0.5 * texel) + tap(uv - along * 0.5 * texel)) / 2.0;
    let wide = narrow / 2.0 + (tap(uv + far) + tap(uv - far)) / 4.0;
    return select(wide, narrow, luma(wide) < low || luma(wide) > high);
}

@fragment
fn finish(corner: Corner) -> @location(0) vec4f {
    let side = i32(frame.finish.w);
    let first = floor(corner.position.xy) * frame.finish.w + 0.5;
    var sum = vec4f(0.0);
    for (var at = 0; at < side * side; at++) {
        sum += smoothed((first + vec2f(f32(at % side), f32(at / side))) * texel_size());
    }
    return sum / f32(side * side);
}
