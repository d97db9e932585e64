//! Scenes of any size, made by repeating a project's real ones under new ids.

use std::collections::HashMap;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use butai_scene::ObjectId;
use butai_unity::{Document, RawObject};
use memchr::memmem;

use super::project::Project;
use crate::report::MB;

/// The class id of a GameObject.
pub const GAME_OBJECT: u32 = 1;
/// The class id of a Transform.
pub const TRANSFORM: u32 = 4;
/// The class id of a prefab instance.
pub const PREFAB_INSTANCE: u32 = 1001;
/// The classes that a scene has one of: settings for occlusion, rendering, light and navigation, and its roots.
const SINGLETONS: [u32; 5] = [29, 104, 157, 196, 1_660_057_539];

/// A scene of at least `megabytes`. Its prefab instances resolve within `project`.
pub fn generate(project: &Project, megabytes: usize) -> Result<Document> {
    let mut text = butai_testkit::yaml::file(&[]).into_bytes();
    // An odd factor visits every 31-bit number once, so the ids are distinct and look like Unity's.
    let mut new_ids = (1u32..).map(|count| count.wrapping_mul(0x9e37_79b1) & 0x7fff_ffff);
    for scene in patterns(project)?.iter().cycle() {
        let ids: HashMap<_, _> = content(scene).map(RawObject::id).zip(&mut new_ids).collect();
        for object in content(scene) {
            append(object, &ids, &mut text)?;
        }
        if text.len() >= megabytes * MB {
            break;
        }
    }
    Ok(Document::parse(text)?)
}

/// The objects of a class, without the stubs of prefab instances.
pub fn objects_of(scene: &Document, class_id: u32) -> impl Iterator<Item = RawObject<'_>> {
    scene.objects().filter(move |object| object.class_id() == class_id && !object.is_stripped())
}

/// The smallest scenes, up to a megabyte in all, so that every generated size holds much the same mixture.
fn patterns(project: &Project) -> Result<Vec<Document>> {
    let mut scenes = Vec::new();
    for file in project.files_of("unity") {
        let scene = Document::parse(project.read(file)?).ok();
        scenes.extend(scene.filter(|scene| scene.validate().is_ok() && content(scene).next().is_some()));
    }
    ensure!(!scenes.is_empty(), "the project has no text scene to repeat");
    scenes.sort_by_key(|scene| scene.bytes().len());
    let mut total = 0;
    scenes.retain(|scene| {
        let is_first = total == 0;
        total += scene.bytes().len();
        is_first || total <= MB
    });
    Ok(scenes)
}

fn content(scene: &Document) -> impl Iterator<Item = RawObject<'_>> {
    scene.objects().filter(|object| !SINGLETONS.contains(&object.class_id()))
}

/// Writes an object with its id and local references replaced. One that leads nowhere becomes null.
fn append(object: RawObject<'_>, ids: &HashMap<ObjectId, u32>, text: &mut Vec<u8>) -> Result<()> {
    const OPENING: &[u8] = b"{fileID: ";
    let stripped = if object.is_stripped() { " stripped" } else { "" };
    write!(text, "--- !u!{} &{}{stripped}", object.class_id(), ids[&object.id()])?;
    let body = &object.raw()[memchr::memchr(b'\n', object.raw()).context("an object has no body")?..];
    let mut copied = 0;
    for start in memmem::find_iter(body, OPENING).map(|at| at + OPENING.len()) {
        let end = start + body[start..].iter().take_while(|byte| matches!(byte, b'-' | b'0'..=b'9')).count();
        if let (Some(b'}'), Ok(id)) = (body.get(end), str::from_utf8(&body[start..end])?.parse()) {
            text.extend(&body[copied..start]);
            write!(text, "{}", ids.get(&ObjectId(id)).unwrap_or(&0))?;
            copied = end;
        }
    }
    text.extend(&body[copied..]);
    if !text.ends_with(b"\n") {
        text.push(b'\n');
    }
    Ok(())
}
