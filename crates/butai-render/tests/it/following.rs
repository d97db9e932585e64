//! Patches, poses, marks and reloads.

use butai_render::{Renderer, Stage};
use butai_scene::{NodeId, ObjectId, Patch, Space, Transform};
use butai_testkit::{Scratch, yaml};

use crate::set::*;

fn family() -> Set {
    let mut set = Set::new();
    let (red, green) = (set.unlit(RED), set.unlit(GREEN));
    set.node("Parent").at([-2.0, 0.0, 0.0]).mesh(CUBE, &[&red]);
    set.node("Child").under("Parent").at([0.0, 2.0, 0.0]).mesh(CUBE, &[&green]);
    set
}

impl Shown {
    fn apply(&mut self, patch: &Patch) -> Patch {
        let undo = self.scene.apply(patch).unwrap();
        self.stage.apply(&self.scene, patch);
        self.stage.wait();
        undo
    }

    fn set(&mut self, object: &str, path: &str, value: impl Into<butai_scene::Value>) -> Patch {
        self.apply(&Patch::set(self.scene.find(object).unwrap().object(), path, value).unwrap())
    }
}

fn moved_to(x: f32, y: f32) -> Option<Transform> {
    Some(Transform { position: [x, y, 0.0].into(), ..Transform::IDENTITY })
}

#[test]
fn patches_and_their_inverses_are_followed() {
    let mut set = family();
    let mut shown = set.show();
    let before = shown.picture();
    let mut undos = vec![shown.set("Parent:Transform", "m_LocalPosition.x", 2.0)];
    shown.expect([([2.0, 0.0], RED), ([2.0, 2.0], GREEN), ([-2.0, 0.0], BLACK)]);
    let red = shown.scene.nodes().find_map(|node| node.mesh()).unwrap().materials[0];
    undos.push(shown.set("Parent/Child:MeshRenderer", "m_Materials[0]", red));
    shown.expect([([2.0, 2.0], RED)]);
    undos.push(shown.set("Parent", "m_IsActive", false));
    shown.expect([([2.0, 0.0], BLACK), ([2.0, 2.0], BLACK)]);

    set.node("Newcomer").at([0.0, -2.0, 0.0]).mesh(CUBE, &[&yaml::external(2, 2100000)]);
    undos.push(shown.apply(&shown.scene.diff(&set.show().scene)));
    shown.expect([([0.0, -2.0], GREEN), ([-2.0, 0.0], RED)]);
    assert_eq!(shown.picked([0.0, -2.0]), "Newcomer");
    undos.iter().rev().for_each(|undo| drop(shown.apply(undo)));
    assert_eq!(shown.picture(), before);
}

#[test]
fn only_what_changed_is_uploaded() {
    // The other tests would add to a shared renderer's count.
    let (renderer, project) = (Renderer::headless().unwrap(), Scratch::sample());
    let mut shown = Shown::new(open(&project.root(), Space::UNITY), "harbour");
    shown.stage = Stage::new(&renderer, Some(&shown.assets));
    let mut total = 0;
    let mut sent = |shown: &mut Shown| {
        shown.stage.wait();
        shown.stage.pick(&shown.view, SIZE, [0, 0]).unwrap();
        renderer.uploaded_bytes() - std::mem::replace(&mut total, renderer.uploaded_bytes())
    };
    shown.stage.set_scene(&shown.scene);
    assert!(sent(&mut shown) > 100_000);
    assert_eq!(sent(&mut shown), 0);
    shown.stage.set_scene(&shown.scene);
    assert_eq!(sent(&mut shown), 0);
    shown.set("Player:Transform", "m_LocalPosition.x", 3.0);
    assert!((1..=200).contains(&sent(&mut shown)));
}

#[test]
fn poses_stand_in_for_the_scene_until_they_are_cleared() {
    let mut shown = family().show();
    let (before, parent, child) = (shown.picture(), shown.id("Parent"), shown.id("Parent/Child"));
    shown.stage.pose(parent, moved_to(2.0, -2.0));
    shown.stage.set_scene(&shown.scene);
    shown.expect([([2.0, -2.0], RED), ([2.0, 0.0], GREEN)]);
    shown.stage.pose_in_world(child, glam::Mat4::from_translation(glam::Vec3::Y * 3.0).into());
    shown.expect([([0.0, 3.0], GREEN), ([2.0, 0.0], BLACK)]);
    let bounds = shown.stage.bounds(Some(parent)).unwrap();
    assert_eq!([bounds.min, bounds.max], [[-0.5, -2.5, -0.5], [2.5, 3.5, 0.5]].map(Into::into));
    shown.stage.set_visible(parent, Some(false));
    assert_eq!((shown.stage.bounds(None), shown.picked([0.0, 3.0])), (None, ""));
    shown.stage.clear_poses();
    assert_eq!(shown.picture(), before);
}

#[test]
fn a_prefab_is_spawned_and_removed() {
    let mut set = family();
    set.show();
    set.asset("Family.prefab", 1, set.project.read("Assets/Set.unity"));
    let (mut shown, ghost) = (set.show(), NodeId::own(ObjectId(-1)));
    shown.stage.spawn(ghost, Some(yaml::guid(3).parse().unwrap()));
    shown.stage.pose(ghost, moved_to(2.0, -2.0));
    shown.stage.set_scene(&shown.scene);
    shown.stage.wait();
    shown.expect([([2.0, -2.0], RED), ([2.0, 0.0], GREEN)]);
    assert_eq!(shown.stage.pick(&shown.view, SIZE, pixel([2.0, 0.0])).unwrap(), Some(ghost));
    shown.stage.spawn(ghost, None);
    shown.expect([([2.0, -2.0], BLACK), ([-2.0, 0.0], RED)]);
}

#[test]
fn a_mark_outlines_a_subtree_even_where_it_is_hidden() {
    let mut set = family();
    let white = set.unlit(WHITE);
    set.node("Screen").at([-2.0, 2.0, -3.0]).scaled([2.0; 3]).mesh(QUAD, &[&white]);
    set.node("Empty").at([2.06, -0.06, 0.0]);
    let mut shown = set.show();
    shown.stage.set_marks([(shown.id("Parent"), color(BLUE)), (shown.id("Empty"), color(GREEN))]);
    shown.expect([([-1.45, 0.0], BLUE), ([-1.45, 2.0], BLUE), ([-1.1, 2.0], WHITE), ([2.3, 0.0], GREEN)]);
    shown.stage.set_marks([]);
    shown.expect([([-1.45, 0.0], BLACK)]);
}

#[test]
fn assets_that_change_or_appear_are_taken_in() {
    let mut set = Set::new();
    let texture =
        format!("m_TexEnvs: [{{_BaseMap: {{m_Texture: {}}}}}]", set.image(2800000, 1, &[opaque(RED)], "a: 0"));
    let (textured, other) = (set.material(UNLIT, &texture), set.image(2800000, 1, &[opaque(BLUE)], "a: 0"));
    set.node("Textured").at([-2.0, 0.0, 0.0]).mesh(CUBE, &[&textured]);
    set.node("Late").at([2.0, 0.0, 0.0]).mesh(CUBE, &[&other.replace(&yaml::guid(3), &yaml::guid(4))]);
    let mut shown = set.show();
    shown.expect([([-2.0, 0.0], RED)]);
    assert_eq!((shown.problems().len(), shown.stage.is_loading(), shown.stage.refresh()), (1, false, false));

    std::fs::copy(set.project.path("Assets/3.png"), set.project.path("Assets/1.png")).unwrap();
    set.unlit(GREEN);
    shown.assets.refresh().unwrap();
    assert!(shown.stage.refresh());
    shown.stage.wait();
    shown.expect([([-2.0, 0.0], BLUE), ([2.0, 0.0], GREEN)]);
    assert_eq!(shown.problems(), [""; 0]);
}
