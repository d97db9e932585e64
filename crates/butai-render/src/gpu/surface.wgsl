// Meshes and quads: in colour, as shadows, and as the tags that picking and outlines read.

// A renderer without a GPU pays for both sides of a branch, so what is costly is switched off for a whole pipeline.
override TEXTURED: bool;
override DETAILED: bool;
override LIT: bool;
override CUTOUT: bool;
override BLENDED: bool;
override DISTANCE_FIELD: bool;
// The placement leads straight to the screen.
override ON_SCREEN: bool;

struct Placement {
    // The rows of the world matrix.
    x: vec4f,
    y: vec4f,
    z: vec4f,
    tint: vec4f,
    // The corner and the size of a quad's part of its texture. It is zero for a mesh.
    rect: vec4f,
}

struct Map {
    // The rows of the transform. u.w is the set of coordinates, and v.w is 0 if there is no texture.
    u: vec4f,
    v: vec4f,
}

struct Material {
    color: vec4f,
    emission: vec4f,
    metallic: f32,
    roughness: f32,
    // For a distance field, its range in pixels, and its value on the outline.
    normal_scale: f32,
    cutoff: f32,
    // 0 if the colour is only added to what is behind.
    covers: f32,
    vertex_colors: f32,
    // 0 if the surface map is glTF's, and 1 if it is Unity's.
    surface_layout: f32,
    // 0 if the colour is weighted by alpha, 1 if it is not, and 2 if it darkens what is behind.
    blending: f32,
    base: Map,
    normal: Map,
    glow: Map,
    surface: Map,
}

@group(0) @binding(1) var<storage, read> placements: array<Placement>;

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_map: texture_2d<f32>;
@group(1) @binding(2) var base_sampler: sampler;
@group(1) @binding(3) var normal_map: texture_2d<f32>;
@group(1) @binding(4) var normal_sampler: sampler;
@group(1) @binding(5) var glow_map: texture_2d<f32>;
@group(1) @binding(6) var glow_sampler: sampler;
@group(1) @binding(7) var surface_map: texture_2d<f32>;
@group(1) @binding(8) var surface_sampler: sampler;

@group(2) @binding(0) var shadow_map: texture_depth_2d;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    // The number of the placement, and the tag.
    @location(5) entry: vec2u,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec3f,
    @location(3) bitangent: vec3f,
    @location(4) uvs: vec4f,
    @location(5) color: vec4f,
    @location(6) @interpolate(flat) rect: vec4f,
    @location(7) @interpolate(flat) tag: u32,
}

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}

fn place(vertex: Vertex, clip: mat4x4f) -> Point {
    let it = placements[vertex.entry.x];
    let rows = mat3x3f(it.x.xyz, it.y.xyz, it.z.xyz);
    // Cofactors carry a normal even where a scale is 0. They turn it around under a mirror.
    let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    let mirror = select(1.0, -1.0, dot(rows[0], cofactors[0]) < 0.0);
    var point: Point;
    point.world = vertex.position * rows + vec3f(it.x.w, it.y.w, it.z.w);
    point.clip = select(clip * vec4f(point.world, 1.0), vec4f(point.world, 1.0), ON_SCREEN);
    point.normal = unit(vertex.normal * cofactors) * mirror;
    point.tangent = unit(vertex.tangent.xyz * rows);
    point.bitangent = unit(cross(vertex.normal, vertex.tangent.xyz) * rows) * vertex.tangent.w;
    point.uvs = select(vertex.uvs, it.rect.xyxy + vertex.uvs * it.rect.zwzw, it.rect.z > 0.0);
    point.color = material.color * it.tint * mix(vec4f(1.0), vertex.color, material.vertex_colors);
    point.rect = it.rect;
    point.tag = vertex.entry.y;
    return point;
}

@vertex
fn from_eye(vertex: Vertex) -> Point {
    return place(vertex, frame.clip);
}

@vertex
fn from_light(vertex: Vertex) -> Point {
    return place(vertex, frame.shadow_clip);
}

// Coordinates start at the lower left corner.
fn coordinates(map: Map, uvs: vec4f) -> vec2f {
    let uv = vec3f(select(uvs.xy, uvs.zw, map.u.w > 0.0), 1.0);
    return vec2f(dot(map.u.xyz, uv), dot(map.v.xyz, uv));
}

// Rows are stored top first.
fn flipped(uv: vec2f) -> vec2f {
    return vec2f(uv.x, 1.0 - uv.y);
}

fn base_color(point: Point) -> vec4f {
    var texel = vec4f(1.0);
    if TEXTURED {
        var uv = coordinates(material.base, point.uvs);
        let across = dpdx(uv);
        let down = dpdy(uv);
        if DISTANCE_FIELD {
            let size = vec2f(textureDimensions(base_map));
            let texels = max(sqrt(length(across * size) * length(down * size)), 1e-4);
            // A smaller copy of the field would lose thin strokes.
            let distance = textureSampleGrad(base_map, base_sampler, flipped(uv), across / 4.0, down / 4.0).r;
            let steepness = max(material.normal_scale / texels, 0.5 / material.cutoff);
            return point.color * vec4f(1.0, 1.0, 1.0, saturate((distance - material.cutoff) * steepness + 0.5));
        }
        if point.rect.z > 0.0 {
            // A sprite must not show its neighbours on the sheet.
            let pixel = 1.0 / vec2f(textureDimensions(base_map));
            let inset = min(max(pixel * 0.5, (abs(across) + abs(down)) * 1.5 - pixel), point.rect.zw * 0.5);
            uv = clamp(uv, point.rect.xy + inset, point.rect.xy + max(point.rect.zw - inset, inset));
        }
        texel = textureSampleGrad(base_map, base_sampler, flipped(uv), across, down);
        if (CUTOUT || BLENDED) && material.blending == 0.0 {
            // Such a texture is stored premultiplied, so that the colour of unseen pixels does not seep out.
            texel = vec4f(min(texel.rgb / max(texel.a, 1e-4), vec3f(1.0)), texel.a);
        }
    }
    return point.color * texel;
}

fn surface_normal(point: Point, is_front: bool, to_eye: vec3f) -> vec3f {
    let across = dpdx(point.world);
    let down = dpdy(point.world);
    let flat_normal = unit(cross(unit(across), unit(down)));
    let side = select(-1.0, 1.0, is_front);
    let has_normal = dot(point.normal, point.normal) > 1e-8;
    var normal = select(flat_normal * sign(dot(flat_normal, to_eye)), unit(point.normal) * side, has_normal);
    if DETAILED && material.normal.v.w > 0.0 {
        let uv = coordinates(material.normal, point.uvs);
        let uv_across = dpdx(uv);
        let uv_down = dpdy(uv);
        let way = sign(uv_across.x * uv_down.y - uv_down.x * uv_across.y);
        let has_tangent = dot(point.tangent, point.tangent) > 1e-8;
        let tangent = select((across * uv_down.y - down * uv_across.y) * way, point.tangent, has_tangent);
        let bitangent = select((down * uv_across.x - across * uv_down.x) * way, point.bitangent, has_tangent);
        let stored = textureSample(normal_map, normal_sampler, flipped(uv)).xy * 2.0 - 1.0;
        let height = sqrt(max(1.0 - dot(stored, stored), 1e-4));
        let tilt = stored * material.normal_scale * side;
        normal = unit(unit(tangent) * tilt.x + unit(bitangent) * tilt.y + normal * height);
    }
    return normal;
}

fn sunlight(world: vec3f, normal: vec3f) -> f32 {
    let at = (frame.shadow_clip * vec4f(world + normal * frame.shadow.x * 2.0, 1.0)).xyz;
    if frame.shadow.z == 0.0 || any(abs(at.xy) > vec2f(1.0)) {
        return 1.0;
    }
    var lit = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let offset = (vec2f(f32(tap & 1), f32(tap >> 1)) - 0.5) * 1.4 * frame.shadow.y;
        let uv = flipped(at.xy * 0.5 + 0.5) + offset;
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv, min(at.z, 1.0));
    }
    return mix(1.0, lit / 4.0, frame.shadow.z);
}

struct Shaded {
    diffuse: vec3f,
    specular: vec3f,
}

// GGX, scaled as in Unity: a light of 1 shows a white surface that faces it as white.
fn shade(point: Point, normal: vec3f, to_eye: vec3f, albedo: vec3f, metallic: f32, roughness: f32) -> Shaded {
    let head_on = mix(vec3f(0.04), albedo, metallic);
    let alpha = max(roughness * roughness, 0.01);
    var diffuse = gradient(frame.ambient[0], frame.ambient[1], frame.ambient[2], dot(normal, frame.up.xyz)).rgb;
    var highlights = vec3f(0.0);
    let sun = sunlight(point.world, normal);
    for (var index = 0u; index < frame.light_count.x; index++) {
        let light = frame.lights[index];
        var to_light = light.direction.xyz;
        var strength = 1.0;
        if light.position.w > 0.0 {
            let offset = (light.position.xyz - point.world) / light.position.w;
            let squared = dot(offset, offset);
            to_light = unit(offset);
            let cone = saturate(dot(to_light, light.direction.xyz) * light.cone.x + light.cone.y);
            let built_in = 2.0 / (1.0 + 25.0 * squared) * saturate((1.0 - squared) * 2.8);
            // URP fades the inverse square out towards the range. `cone.z` is the square of the range in metres.
            let fade = saturate(1.0 - squared * squared);
            let inverse_square = fade * fade / max(squared * light.cone.z, 1e-4);
            strength = select(built_in, inverse_square, frame.light_count.y == 1u) * cone * cone;
        }
        strength *= dot(normal, to_light) * select(1.0, sun, index == 0u);
        if strength > 0.0 {
            let between = unit(to_light + to_eye);
            let aligned = saturate(dot(normal, between));
            let spread = aligned * aligned * (alpha * alpha - 1.0) + 1.00001;
            let graze = saturate(dot(to_light, between));
            let peak = alpha * alpha / (spread * spread * max(graze * graze, 0.1) * (alpha * 4.0 + 2.0));
            diffuse += light.color.rgb * strength;
            highlights += light.color.rgb * strength * peak;
        }
    }
    let height = dot(reflect(-to_eye, normal), frame.up.xyz);
    let sharp = sky(frame.reflected[0], frame.reflected[1], frame.reflected[2], height);
    let blurred = gradient(frame.reflected[0], frame.reflected[1], frame.reflected[2], height);
    let edge = 1.0 - saturate(dot(normal, to_eye));
    let at_edge = max(vec3f(saturate(1.04 - roughness + metallic)), head_on);
    let fresnel = mix(head_on, at_edge, edge * edge * edge * edge);
    let mirrored = mix(sharp, blurred, saturate(roughness * 2.5)).rgb * fresnel;
    return Shaded(diffuse * albedo * (1.0 - metallic), highlights * head_on + mirrored / (alpha * alpha + 1.0));
}

// The share of a point's own colour that the fog leaves.
fn clearness(world: vec3f) -> f32 {
    let distance = max(dot(world, frame.ahead.xyz) - frame.ahead.w, 0.0);
    let depth = distance * frame.fog.y;
    let even = saturate((frame.fog.w - distance) / max(frame.fog.w - frame.fog.z, 1e-6));
    return select(exp(-depth * select(1.0, depth, frame.fog.x == 3.0)), even, frame.fog.x == 1.0);
}

@fragment
fn in_color(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let base = base_color(point);
    let alpha = select(1.0, saturate(base.a), BLENDED && material.blending != 1.0);
    var color = material.emission.rgb;
    if DETAILED && material.glow.v.w > 0.0 {
        color *= textureSample(glow_map, glow_sampler, flipped(coordinates(material.glow, point.uvs))).rgb;
    }
    if LIT {
        var finish = vec2f(material.metallic, material.roughness);
        if DETAILED && material.surface.v.w > 0.0 {
            let texel = textureSample(surface_map, surface_sampler, flipped(coordinates(material.surface, point.uvs)));
            let in_unity = vec2f(texel.r, 1.0 - texel.a * (1.0 - finish.y));
            finish = select(finish * texel.bg, in_unity, material.surface_layout > 0.0);
        }
        let to_eye = unit(frame.eye.xyz - point.world * frame.eye.w);
        let shaded = shade(point, surface_normal(point, is_front, to_eye), to_eye, base.rgb, finish.x, finish.y);
        // Glass keeps its highlights, and what has faded away does not.
        color = (color + shaded.diffuse) * alpha + shaded.specular * saturate(alpha * 4.0);
    } else {
        color = (color + base.rgb) * alpha;
    }
    if frame.fog.x > 0.0 && !ON_SCREEN {
        color = mix(frame.fog_color.rgb * alpha * material.covers, color, clearness(point.world));
    }
    if CUTOUT && base.a < material.cutoff {
        discard;
    }
    if BLENDED && material.blending == 2.0 {
        // The background is not there yet, so all that is behind is darkened alike in each colour.
        return vec4f(0.0, 0.0, 0.0, alpha * saturate(1.0 - dot(base.rgb, vec3f(0.2126, 0.7152, 0.0722))));
    }
    return vec4f(clamp(color, vec3f(0.0), vec3f(1000.0)), alpha * material.covers);
}

fn is_clear(point: Point) -> bool {
    let base = base_color(point);
    let seen = base.a * max(material.covers, max(base.r, max(base.g, base.b)));
    return (CUTOUT && base.a < material.cutoff) || (BLENDED && seen < 0.1);
}

@fragment
fn as_shadow(point: Point) {
    if is_clear(point) {
        discard;
    }
}

@fragment
fn as_tag(point: Point) -> @location(0) u32 {
    if is_clear(point) {
        discard;
    }
    return point.tag;
}
