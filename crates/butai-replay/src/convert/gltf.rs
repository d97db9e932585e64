//! Writing the poses as an animated binary glTF: one node for each object, shown as a small arrowhead.

use std::collections::BTreeMap;
use std::io::Write;

use butai_scene::Space;
use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use crate::play::Cursor;
use crate::pose::unit;
use crate::{Error, EventKind, Id, Item, Pose, Recording, Result};

const FLOAT: u32 = 5126;
const VERTEX_BUFFER: u32 = 34962;
/// In metres: the tip, which points forward, and the three corners behind it.
const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.1], [-0.04, -0.02, -0.04], [0.04, -0.02, -0.04], [0.0, 0.04, -0.04]];
const FACES: [usize; 12] = [0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2];

/// One object's keys. glTF can only blend between keys, so a sudden change takes two, one instant apart.
#[derive(Default)]
struct Keys {
    times: Vec<f32>,
    poses: Vec<Pose>,
    is_shown: bool,
    is_broken: bool,
    last_frame: u64,
}

impl Keys {
    fn push(&mut self, time: f32, pose: Pose) {
        if self.times.last().is_some_and(|&last| last >= time) {
            self.poses.pop();
        } else {
            self.times.push(time);
        }
        self.poses.push(pose);
    }

    fn jump(&mut self, time: f32, pose: Pose) {
        let before = self.poses.last().copied().unwrap_or(Pose { scale: [0.0; 3], ..pose });
        if time > 0.0 && self.times.last().is_none_or(|&last| last < time.next_down()) {
            self.push(time.next_down(), before);
        }
        self.push(time, pose);
    }

    fn show(&mut self, time: f32, mut pose: Pose) {
        // glTF has no NaN, and wants unit quaternions. Simple viewers also need them on one side.
        let last = self.poses.last().copied().unwrap_or_default();
        let finite = |new: [f32; 3], old| if Vec3::from(new).is_finite() { new } else { old };
        let turn = unit(pose.rotation).map_or(last.rotation.into(), |it| it.as_vec4());
        pose.rotation = if turn.dot(Vec4::from(last.rotation)) < 0.0 { -turn } else { turn }.into();
        (pose.position, pose.scale) = (finite(pose.position, last.position), finite(pose.scale, Pose::IDENTITY.scale));
        if self.is_shown && !self.is_broken {
            self.push(time, pose)
        } else {
            self.jump(time, pose)
        }
        (self.is_shown, self.is_broken) = (true, false);
    }

    fn hide(&mut self, time: f32) {
        if let Some(&last) = self.poses.last().filter(|_| self.is_shown) {
            self.jump(time, Pose { scale: [0.0; 3], ..last });
        }
        self.is_shown = false;
    }
}

#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Data {
    /// Returns the new accessor's number.
    fn add<const N: usize>(&mut self, items: impl Iterator<Item = [f32; N]>) -> usize {
        let (offset, mut least, mut most) = (self.bytes.len(), vec![f32::MAX; N], vec![f32::MIN; N]);
        for (at, part) in items.flat_map(|item| item.into_iter().enumerate()) {
            (least[at], most[at]) = (least[at].min(part), most[at].max(part));
            self.bytes.extend(part.to_le_bytes());
        }
        let (length, kind) = (self.bytes.len() - offset, ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1]);
        self.accessors.push(json!({
            "bufferView": self.views.len(), "componentType": FLOAT, "count": length / (4 * N), "type": kind,
            "min": least, "max": most,
        }));
        self.views.push(json!({"buffer": 0, "byteOffset": offset, "byteLength": length}));
        self.accessors.len() - 1
    }
}

impl Recording {
    /// Writes a `.glb` in glTF's axes and metres, with time counted from the start. An absent object has scale 0.
    ///
    /// The animation is built in memory, and glTF limits it to 4 GiB.
    pub fn export_glb(&mut self, mut out: impl Write) -> Result<()> {
        let too_long = || Error::invalid("the recording is too long for a glTF file", "trim it first");
        if self.summary().poses > u64::from(u32::MAX) / 44 || !((self.end() - self.start()) as f32).is_finite() {
            return Err(too_long());
        }
        let (document, data) = document(&self.keys()?);
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = u32::try_from(28 + text.len() + data.len()).map_err(|_| too_long())?.to_le_bytes();
        let [version, text_length, data_length] = [2, text.len() as u32, data.len() as u32].map(u32::to_le_bytes);
        let parts = [&b"glTF"[..], &version, &length, &text_length, b"JSON", &text, &data_length, b"BIN\0", &data];
        parts.into_iter().try_for_each(|part| out.write_all(part)).map_err(Error::write)
    }

    fn keys(&mut self) -> Result<BTreeMap<Id, Keys>> {
        let (start, conversion) = (self.start(), self.settings().space.to(Space::GLTF));
        let (mut objects, mut shown, mut number) = (BTreeMap::<Id, Keys>::new(), Vec::new(), 0);
        let mut cursor = Cursor::new(self, start);
        while let Some(item) = cursor.next(self)? {
            let time = (item.time() - start) as f32;
            let is_gap =
                matches!(&item, Item::Event(it) if matches!(it.kind, EventKind::Pause | EventKind::Dropped(..)));
            if is_gap || cursor.restart.is_some() {
                objects.values_mut().for_each(|keys| keys.is_broken = true);
            }
            match item {
                Item::Event(event) => match (event.kind.object().and_then(|id| objects.get_mut(&id)), event.kind) {
                    (Some(keys), EventKind::Despawn(_)) => keys.hide(time),
                    (Some(keys), EventKind::Teleport(_) | EventKind::Spawn(..)) => keys.is_broken = true,
                    _ => {}
                },
                Item::Frame(frame) => {
                    number += 1;
                    for (id, pose) in frame.ids.iter().zip(frame.poses) {
                        let keys = objects.entry(*id).or_default();
                        keys.show(time, conversion.transform(pose.into()).into());
                        keys.last_frame = number;
                    }
                    for id in std::mem::replace(&mut shown, frame.ids) {
                        objects
                            .get_mut(&id)
                            .filter(|keys| keys.last_frame < number)
                            .into_iter()
                            .for_each(|it| it.hide(time));
                    }
                }
            }
        }
        if objects.is_empty() {
            return Err(Error::invalid("the recording has no poses to animate", "see `butai replay info`"));
        }
        Ok(objects)
    }
}

fn document(objects: &BTreeMap<Id, Keys>) -> (Value, Vec<u8>) {
    let (mut data, mut nodes, mut samplers, mut channels) = (Data::default(), Vec::new(), Vec::new(), Vec::new());
    let vertices = data.add(FACES.into_iter().map(|corner| CORNERS[corner]));
    data.views[vertices]["target"] = VERTEX_BUFFER.into();
    for (node, (id, Keys { times, poses, .. })) in objects.iter().enumerate() {
        let input = data.add(times.iter().map(|&time| [time]));
        let mut outputs = vec![
            ("translation", data.add(poses.iter().map(|pose| pose.position))),
            ("rotation", data.add(poses.iter().map(|pose| pose.rotation))),
        ];
        let Pose { position, rotation, scale } = poses[0];
        if poses.iter().any(|pose| pose.scale != scale) {
            outputs.push(("scale", data.add(poses.iter().map(|pose| pose.scale))));
        }
        for (path, output) in outputs {
            channels.push(json!({"sampler": samplers.len(), "target": {"node": node, "path": path}}));
            samplers.push(json!({"input": input, "output": output}));
        }
        let name = id.to_string();
        nodes.push(json!({"name": name, "mesh": 0, "translation": position, "rotation": rotation, "scale": scale}));
    }
    let document = json!({
        "asset": {"version": "2.0", "generator": "Butai"},
        "scene": 0,
        "scenes": [{"nodes": (0..nodes.len()).collect::<Vec<_>>()}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": vertices}}]}],
        "animations": [{"name": "Replay", "channels": channels, "samplers": samplers}],
        "accessors": data.accessors,
        "bufferViews": data.views,
        "buffers": [{"byteLength": data.bytes.len()}],
    });
    (document, data.bytes)
}
