//! What the plug-ins' Python core sent over the live link, and a scene that was saved from it.

use std::time::Duration;

use butai_capture::Saver;
use butai_link::{Event, Link, Mirror, Transparency, Wrap};
use butai_project::Project;
use butai_scene::{LightShape, Node, Projection, Reference, Scene, Space};
use butai_testkit::Scratch;
use butai_testkit::link::Client;

use super::{options, path, read};

/// Where the first update ends. The second moves the boat, raises its sail and deletes the buoy.
const FIRST_BYTES: usize = 2853;

/// The mirror after each of the stream's two updates.
fn mirrors(space: Space) -> [Mirror; 2] {
    let mut options = butai_link::Options::default();
    options.address.set_port(0);
    options.space = space;
    let mut link = Link::listen(options).unwrap();
    let (mut client, stream) = (Client::silent(link.address()), read("0.1/link.stream"));
    [&stream[..FIRST_BYTES], &stream[FIRST_BYTES..]].map(|bytes| {
        client.write(bytes);
        for _ in 0..30 {
            for event in link.wait(Duration::from_secs(1)) {
                match event {
                    Event::Connected(name) => assert_eq!(name, "Sketch"),
                    Event::Changed(_) => return link.mirror().clone(),
                    other => panic!("{other:?}"),
                }
            }
        }
        panic!("the update never came")
    })
}

fn node<'a>(scene: &'a Scene, path: &str) -> Node<'a> {
    scene.find(path).unwrap().node().unwrap()
}

fn places(scene: &Scene) -> Vec<(&str, [f32; 3])> {
    scene.nodes().map(|it| (it.name(), it.local_transform().position.into())).collect()
}

#[test]
fn a_stream_gives_its_nodes_mesh_material_light_and_camera() {
    let [first, mirror] = mirrors(Space::BLENDER);
    let rest = [("帆", [0.0; 3]), ("Lamp", [0.0, 0.0, 4.0]), ("Eye", [0.0, -8.0, 1.0])];
    assert_eq!(places(first.scene()), [&[("Boat", [1.0, 2.0, 3.0])][..], &rest, &[("Buoy", [0.0; 3])]].concat());
    assert_eq!(places(mirror.scene()), [&[("Boat", [5.0, 2.0, 3.0])][..], &rest].concat());
    assert_eq!((mirror.document(), mirror.time().seconds, mirror.time().frame), ("dock.blend", 0.5, 12.0));

    let light = node(mirror.scene(), "Boat/Lamp").light().unwrap();
    assert_eq!((light.shape, light.color.to_linear().map(f32::round)), (LightShape::Spot, [1.0, 0.0, 0.0, 1.0]));
    assert_eq!([light.intensity, light.range, light.spot_angle, light.inner_spot_angle], [2.5, 12.0, 40.0, 20.0]);
    let camera = node(mirror.scene(), "Eye").camera().unwrap();
    assert_eq!((camera.projection, camera.near, camera.far), (Projection::Perspective(45.0), 0.25, 90.0));

    let view = node(mirror.scene(), "Boat/帆").mesh().unwrap();
    let mesh = mirror.mesh(view.mesh).unwrap();
    assert_eq!(mesh.positions, [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 0.0, 3.0], [0.0, 0.0, 3.0]]);
    assert_eq!(mesh.indices, [0, 1, 2, 0, 2, 3]);
    assert_eq!(mesh.normals, [[0.0, -1.0, 0.0]; 4]);
    assert_eq!(mesh.uv_sets, [[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]]);
    assert_eq!(mesh.colors, [[1.0, 0.5, 0.25, 1.0]; 4]);

    let cloth = mirror.material(view.materials[0]).unwrap();
    assert_eq!((&*cloth.name, cloth.base_color.to_linear().map(f32::round)), ("Cloth", [1.0, 1.0, 0.0, 1.0]));
    assert_eq!((cloth.metallic, cloth.roughness), (0.25, 0.75));
    assert_eq!((cloth.transparency, cloth.double_sided), (Transparency::Cutout(0.125), true));
    let stripes = mirror.texture(cloth.maps["base"].texture).unwrap();
    assert_eq!((stripes.wrap(), stripes.is_nearest()), ([Wrap::Clamp, Wrap::Mirror], true));
    assert_eq!(stripes.bytes().unwrap(), read("0.1/linked/Assets/Dock_linked/Textures/stripes.png"));
}

/// The scene was saved from the first update, someone tagged the boat and the buoy, and it was saved from the second.
#[test]
fn a_saved_scene_is_saved_again_with_its_ids_and_with_what_people_changed() {
    let scratch = Scratch::copy_of(&path("0.1/linked"));
    let open = || Project::open_with(scratch.root(), options(&scratch)).unwrap();
    let assets = || Vec::from_iter(open().files().map(|it| (it.path(), it.guid())));
    let has_boat_at = |x| {
        let scene = open().find("Assets/Dock.unity").unwrap().resolve().unwrap().into_scene();
        let rest = [("帆", [0.0; 3]), ("Lamp", [0.0, 4.0, 0.0]), ("Eye", [0.0, 1.0, 8.0]), ("Buoy", [0.0; 3])];
        assert_eq!(places(&scene), [&[("Boat", [x, 3.0, -2.0])][..], &rest].concat());
        for (name, id, tag) in [("Boat", "3408809347601369600", "Player"), ("Buoy", "5624669346099443800", "Finish")] {
            let object = node(&scene, name).object();
            assert_eq!(object.id().to_string(), id);
            assert_eq!(object.properties().get("m_TagString").unwrap().text(), Some(tag));
        }
        let view = node(&scene, "Boat/帆").mesh().unwrap();
        let guid = |it: Reference| it.asset().unwrap().0.to_string();
        assert_eq!(guid(view.mesh), "8f12dea68261ff8ed658aa8d0b02d4ad");
        assert_eq!(guid(view.materials[0]), "879ab890a36ae7bee8544e7d3884a585");
        assert!(open().check().findings.is_empty(), "{:#?}", open().check().findings);
    };
    has_boat_at(-5.0);

    let (before, [first, _]) = (assets(), mirrors(Space::UNITY));
    let report = Saver::new(&open(), options(&scratch), "Assets/Dock.unity").unwrap().save(&first).unwrap();
    assert!(report.warnings.is_empty() && report.removed.is_empty(), "{report:?}");
    has_boat_at(-1.0);
    assert_eq!(assets(), before);
}
