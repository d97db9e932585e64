//! An engine for testing clients: it mirrors what it is sent, and describes the mirror on request.
//!
//! `probe [--port N] [--token TEXT] [--folder DIR]... [--space blender|maya|maya-z|unity] [--no-frames]`
//!
//! It prints `{"port": N}`, and then answers each line of its input with a line of JSON, until the input ends.
//!
//! | Line | Answer or effect |
//! |---|---|
//! | `mirror` | Nodes, meshes, materials, textures, time and settings, under the client's ids |
//! | `geometry NODE` | That node's mesh, with positions in the world's space |
//! | `stats` | Counts, the last view, errors and warnings |
//! | `pause`, `resume` | Stops polling, like a slow engine |
//! | `assign SLOT GUID NODE` | Assigns a material of the engine's own |
//! | `redraw` | Has the viewports ask again |
//!
//! Its picture has red growing to the right and green downwards, with blue at 128 and depth at 0.5.

use std::error::Error;
use std::sync::{Arc, mpsc};

use butai_link::{Event, Frame, Link, Mirror, Options, Setting, SettingValue, Transparency, ViewRequest};
use butai_scene::{Color, Node, ObjectId, Projection, Property, Reference, Shape, Space};
use glam::{Mat4, Vec3};
use serde_json::{Map, Value, json};

enum Input {
    Line(String),
    Wake,
    End,
}

#[derive(Default)]
struct Stats {
    updates: usize,
    changes: usize,
    meshes_changed: usize,
    frames: usize,
    last_view: Value,
    errors: Vec<String>,
    warnings: Vec<String>,
}

fn options() -> Result<Options, Box<dyn Error>> {
    let mut options = Options::default();
    options.address.set_port(0);
    (options.name, options.space, options.frames) = ("Probe".into(), Space::BLENDER, true);
    options.settings = vec![
        Setting::bool("bloom", false).with_label("Bloom"),
        Setting::int("samples", 4, 1..=16),
        Setting::color("tint", Color::WHITE),
        Setting::choice("quality", "low", &["low", "high"]),
    ];
    let mut arguments = std::env::args().skip(1);
    while let Some(flag) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{flag} needs a value"));
        match flag.as_str() {
            "--port" => options.address.set_port(value()?.parse()?),
            "--token" => options.token = Some(value()?),
            "--folder" => options.folders.push(value()?.into()),
            "--no-frames" => options.frames = false,
            "--space" => match value()?.as_str() {
                "blender" => options.space = Space::BLENDER,
                "maya" => options.space = Space::MAYA,
                "maya-z" => options.space.metres_per_unit = 0.01,
                "unity" => options.space = Space::UNITY,
                other => return Err(format!("unknown space {other}").into()),
            },
            _ => return Err(format!("unknown option {flag}").into()),
        }
    }
    Ok(options)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut options, (sender, inputs)) = (options()?, mpsc::channel());
    let waker = sender.clone();
    options.wake = Some(Arc::new(move || drop(waker.send(Input::Wake))));
    let mut link = Link::listen(options)?;
    println!("{}", json!({"port": link.address().port()}));
    std::thread::spawn(move || {
        let lines = std::io::stdin().lines().map_while(Result::ok).map(Input::Line);
        lines.chain([Input::End]).try_for_each(|it| sender.send(it))
    });

    let (mut stats, mut is_paused) = (Stats::default(), false);
    for input in inputs {
        if let Input::Line(line) = &input {
            is_paused = line == "pause" || (is_paused && line != "resume");
        }
        if !is_paused {
            poll(&mut link, &mut stats)?;
        }
        match input {
            Input::Line(line) => println!("{}", answer(&link, &stats, &line).unwrap_or_else(|| json!({"error": line}))),
            Input::Wake => {}
            Input::End => break,
        }
    }
    Ok(())
}

fn poll(link: &mut Link, stats: &mut Stats) -> Result<(), butai_link::Error> {
    for event in link.poll() {
        match event {
            Event::Changed(changes) => {
                stats.updates += 1;
                stats.changes += changes.patch.changes().len();
                stats.meshes_changed += changes.meshes.len();
            }
            Event::View(view) => {
                draw(link, &view)?;
                let ([width, height], frustum) = (view.size(), view.frustum());
                stats.frames += 1;
                stats.last_view = json!({
                    "viewport": view.viewport(), "width": width, "height": height,
                    "near": frustum.near, "far": frustum.far, "orthographic": frustum.orthographic,
                });
                add_pose(&mut stats.last_view, view.camera_matrix().into(), link.mirror().scene().space());
            }
            Event::Refused(reason) => stats.errors.push(reason),
            Event::Warning(warning) => stats.warnings.push(warning),
            _ => {}
        }
    }
    Ok(())
}

fn draw(link: &Link, view: &ViewRequest) -> Result<(), butai_link::Error> {
    let [width, height] = view.size();
    let ramp = |at: u32, length: u32| (255 * at / (length - 1).max(1)) as u8;
    let pixel = |at: u32| [ramp(at % width, width), ramp(at / width, height), 128, 255];
    let color: Vec<u8> = (0..width * height).flat_map(pixel).collect();
    let (mut frame, depth) = (Frame::new(&color), vec![0.5; color.len() / 4]);
    frame.depth = Some(&depth);
    link.answer(view, frame)
}

fn answer(link: &Link, stats: &Stats, line: &str) -> Option<Value> {
    let mirror = link.mirror();
    let find = |key| mirror.scene().nodes().find(|it| mirror.client_id(Reference::Local(it.id())) == Some(key));
    match line.split_once(' ').unwrap_or((line, "")) {
        ("mirror", _) => return Some(describe(mirror)),
        ("geometry", key) => return geometry(mirror, find(key)?),
        ("stats", _) => {
            return Some(json!({
                "connected": link.client().is_some(), "client": link.client(), "bytes_received": link.bytes_received(),
                "updates": stats.updates, "changes": stats.changes, "meshes_changed": stats.meshes_changed,
                "frames": stats.frames, "last_view": stats.last_view, "errors": stats.errors,
                "warnings": stats.warnings,
            }));
        }
        ("assign", rest) => {
            let mut words = rest.splitn(3, ' ');
            let (slot, guid) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
            link.assign_material(find(words.next()?)?.id(), slot, Some(Reference::Asset(guid, ObjectId(2_100_000))));
        }
        ("redraw", _) => link.redraw(),
        ("pause" | "resume", _) => {}
        _ => return None,
    }
    Some(json!({}))
}

fn add_pose(to: &mut Value, world: Mat4, space: Space) {
    let along = |axis: Vec3| world.transform_vector3(Space::UNITY.to(space).direction(axis.into()).into());
    to["position"] = json!(world.w_axis.truncate().to_array());
    to["forward"] = json!(along(Vec3::Z).normalize_or_zero().to_array());
    to["up"] = json!(along(Vec3::Y).normalize_or_zero().to_array());
}

fn word(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase()
}

fn describe(mirror: &Mirror) -> Value {
    let table = |all: Vec<Reference>, entry: &dyn Fn(Reference) -> Option<Value>| -> Map<_, _> {
        all.into_iter().filter_map(|it| Some((mirror.client_id(it)?.into(), entry(it)?))).collect()
    };
    let mesh = |it| {
        let mesh = mirror.mesh(it)?;
        Some(json!({
            "name": mirror.mesh_name(it), "vertices": mesh.positions.len(), "triangles": mesh.indices.len() / 3,
            "parts": mesh.parts.iter().map(|part| part.len() / 3).collect::<Vec<_>>(),
        }))
    };
    let material = |it| {
        let it = mirror.material(it)?;
        let maps = it.maps.iter().map(|(role, map)| {
            let texture = mirror.client_id(map.texture);
            (role.clone(), json!({"texture": texture, "uv_set": map.uv_set, "transform": map.transform}))
        });
        Some(json!({
            "name": it.name, "base_color": it.base_color.to_linear(), "metallic": it.metallic,
            "roughness": it.roughness,
            "emission": it.emission.to_linear()[..3], "normal_scale": it.normal_scale,
            "transparency": word(it.transparency),
            "cutoff": if let Transparency::Cutout(cutoff) = it.transparency { cutoff } else { 0.5 },
            "double_sided": it.double_sided, "unlit": it.unlit, "maps": maps.collect::<Map<_, _>>(),
        }))
    };
    let texture = |it| {
        let it = mirror.texture(it)?;
        Some(json!({
            "name": it.name(), "path": it.path(), "guid": it.asset().map(|it| it.to_string()), "srgb": it.is_srgb(),
            "wrap": it.wrap().map(word), "nearest": it.is_nearest(), "bytes": it.bytes().ok().map(<[u8]>::len),
            "revision": it.revision(), "problem": it.bytes().err(),
        }))
    };
    let setting = |value: &SettingValue| match value {
        SettingValue::Bool(it) => json!(it),
        SettingValue::Int(it) => json!(it),
        SettingValue::Float(it) => json!(it),
        SettingValue::Color(it) => json!(it.to_linear()[..3]),
        SettingValue::Choice(it) => json!(it),
        _ => Value::Null,
    };
    let (scene, time) = (mirror.scene(), mirror.time());
    let nodes = scene.nodes().zip(scene.world_matrices()).map(|(it, world)| node(mirror, it, world.into()));
    json!({
        "document": mirror.document(),
        "ambient": mirror.ambient().map(|it| it.to_linear()[..3].to_vec()),
        "time": {"seconds": time.seconds, "frame": time.frame, "rate": time.rate, "playing": time.playing},
        "settings": mirror.settings().map(|(name, value)| (name.into(), setting(value))).collect::<Map<_, _>>(),
        "nodes": nodes.collect::<Vec<_>>(),
        "meshes": table(mirror.meshes(), &mesh),
        "materials": table(mirror.materials(), &material),
        "textures": table(mirror.textures(), &texture),
    })
}

fn node(mirror: &Mirror, node: Node<'_>, world: Mat4) -> Value {
    let key = |it: Node<'_>| mirror.client_id(Reference::Local(it.id()));
    let (mesh, light, camera) = (node.mesh(), node.light(), node.camera());
    let is_enabled = mesh.as_ref().map(|it| it.enabled).or(light.map(|it| it.enabled)).or(camera.map(|it| it.enabled));
    let is_active = std::iter::successors(Some(node), |it| it.parent()).all(Node::is_active);
    let material =
        |&it: &Reference| mirror.client_id(it).map(String::from).or_else(|| Some(format!("guid:{}", it.asset()?.0)));
    let mut described = json!({
        "id": node.id().to_string(), "key": key(node), "name": node.name(), "parent": node.parent().and_then(key),
        "active": node.is_active(), "shown": is_active && is_enabled.unwrap_or(mirror.is_visible(node.id())),
        "world": world.to_cols_array(),
        "mesh": mesh.as_ref().and_then(|it| mirror.client_id(it.mesh)),
        "materials": mesh.iter().flat_map(|it| &it.materials).map(material).collect::<Vec<_>>(),
        "light": light.map(|it| json!({
            "shape": word(it.shape), "color": it.color.to_linear()[..3], "intensity": it.intensity, "range": it.range,
            "spot_angle": it.spot_angle, "inner_spot_angle": it.inner_spot_angle,
        })),
        "camera": camera.map(|it| json!({
            "field_of_view": if let Projection::Perspective(angle) = it.projection { Some(angle) } else { None },
            "orthographic_size": if let Projection::Orthographic(size) = it.projection { Some(size) } else { None },
            "near": it.near, "far": it.far,
        })),
    });
    let own = node.components().iter().filter(|part| part.object_type().class() == "MonoBehaviour");
    let own = own.map(|part| (part.object_type().name().into(), fields(mirror, part.properties().fields())));
    described["components"] = Value::Object(own.collect());
    add_pose(&mut described, world, mirror.scene().space());
    described
}

fn fields<'a>(mirror: &Mirror, all: impl Iterator<Item = Property<'a>>) -> Value {
    Value::Object(all.map(|field| (field.key().unwrap_or_default().into(), value(mirror, field))).collect())
}

/// Scalars are texts, as in the scene.
fn value(mirror: &Mirror, field: Property<'_>) -> Value {
    match field.shape() {
        Shape::Text(text) => text.into(),
        Shape::Reference(target) => json!({"node": mirror.client_id(target)}),
        Shape::List => field.children().map(|item| value(mirror, item)).collect(),
        _ => fields(mirror, field.children()),
    }
}

fn geometry(mirror: &Mirror, node: Node<'_>) -> Option<Value> {
    let (mesh, world) = (mirror.mesh(node.mesh()?.mesh)?, Mat4::from(node.world_matrix()));
    Some(json!({
        "positions": mesh.positions.iter().map(|&it| world.transform_point3(it.into()).to_array()).collect::<Vec<_>>(),
        "normals": mesh.normals, "tangents": mesh.tangents, "colors": mesh.colors, "uv_sets": mesh.uv_sets,
        "indices": mesh.indices, "parts": mesh.parts.iter().map(|it| [it.start, it.end]).collect::<Vec<_>>(),
    }))
}
