//! Importing files, and the components that a native project declares.

use std::sync::Arc;

use butai_edit::assets::{self, Blank};
use butai_edit::batch::Batch;
use butai_formats::SceneAsset;
use butai_project::{COMPONENTS_FILE, NewField, ProjectSource, Severity};
use butai_runtime::Assets;
use butai_testkit::{Scratch, files_under};

use crate::open_file::project;

const SCENE: &str = "Assets/Yard.unity";
const DOOR: &str = "[Door]\nspeed = { default = 1.5, min = 0 }\nwood = { options = [\"Oak\", \"Pine\"] }\n";

fn native() -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("butai.toml", "version = 1\n");
    std::fs::create_dir(scratch.path("Assets")).unwrap();
    let project = project(&scratch.root());
    assets::create(&project, Blank::Scene, "Assets/Yard").unwrap().0.write(&project).unwrap();
    scratch
}

fn with_door() -> Scratch {
    let scratch = native();
    scratch.write(COMPONENTS_FILE, DOOR);
    let project = project(&scratch.root());
    let mut batch = Batch::new(&project);
    batch.add_component(SCENE, Some("Sun"), "Door").unwrap();
    batch.finish().unwrap().write().unwrap();
    scratch
}

fn in_game(scratch: &Scratch, field: &str) -> butai_runtime::Result<String> {
    let source = Arc::new(ProjectSource::new(project(&scratch.root())));
    let level = Assets::with_options(source, Default::default())?.load::<SceneAsset>(SCENE).wait()?;
    let door = level.scene().nodes().find_map(|node| node.component("Door")).unwrap();
    Ok(door.properties().get(field).unwrap().text().unwrap().into())
}

#[test]
fn a_declared_component_is_typed_and_reaches_the_game_with_later_fields() {
    let scratch = with_door();
    let set = |property, value| {
        let project = project(&scratch.root());
        butai_edit::set::set(project.find(SCENE).unwrap(), "Sun:Door", property, value, &Default::default())?
            .edit
            .write()
    };
    assert!(set("wood", "Elm").unwrap_err().cause().contains("one of Oak, Pine"));
    assert!(set("speed", "fast").unwrap_err().hint().unwrap().contains("butai-components.toml:2"));
    set("wood", "Pine").unwrap();
    scratch
        .write(COMPONENTS_FILE, format!("{DOOR}tint = {{ type = \"color\", default = [1, 0.5, 0] }}\nlocked = true\n"));
    assert_eq!(
        ["wood", "speed", "tint.g", "tint.a", "locked"].map(|it| in_game(&scratch, it).unwrap()),
        ["Pine", "1.5", "0.5", "1", "1"]
    );
    set("locked", "false").unwrap();
    assert_eq!(in_game(&scratch, "locked").unwrap(), "0");
    let report = project(&scratch.root()).check();
    assert_eq!(report.count(Severity::Error) + report.count(Severity::Warning), 0, "{report:?}");
}

#[test]
fn a_mistake_in_the_declarations_is_named_with_its_line() {
    let scratch = with_door();
    for (line, cause) in [
        ("size = [1, 2]", "the type of `size` is not clear"),
        ("size = { type = \"vektor3\" }", "there is no type `vektor3`"),
        ("size = { type = \"vector3\", default = [1, 2] }", "a vector3 has 3 numbers"),
        ("size = { default = 9, max = 3 }", "`size` cannot be 9"),
        ("size = { type = \"int\", default = 1.5 }", "`size` cannot be 1.5"),
        ("size = { default = 1, min = 3, max = 2 }", "`min` and `max` do not fit"),
        ("size = { default = 1, maximum = 2 }", "a field has no `maximum`"),
        ("size = nan", "expected a number"),
        ("sort = { options = [\"A\"], default = \"B\" }", "`B` is none of the options"),
        ("sort = { type = \"choice\" }", "a choice has options"),
        ("key = { type = \"node\", default = \"Sun\" }", "a reference has no default"),
        ("m_Enabled = true", "every component has a `m_Enabled`"),
        ("\"two words\" = 1", "cannot be the name of a field"),
        ("[Light]", "`Light` is a built-in class"),
        ("speed = 2", "duplicate key"),
    ] {
        scratch.write(COMPONENTS_FILE, format!("{DOOR}{line}\n"));
        let project = project(&scratch.root());
        let error = project.declared_components().unwrap_err();
        assert!(
            error.cause().contains(cause) && error.to_string().starts_with("butai-components.toml:4:"),
            "{line}: {error}"
        );
        assert_eq!(project.check().count(Severity::Error), 1, "{line}");
        assert!(in_game(&scratch, "speed").is_err(), "a game gets no scene that may lack a field");
    }
}

#[test]
fn declaring_keeps_what_the_file_had() {
    let scratch = native();
    let before = format!("# Ours\r\n{}", DOOR.replace('\n', "\r\n"));
    scratch.write(COMPONENTS_FILE, &before);
    let field = |name: &str, sort: &str, typed: &str| NewField {
        name: name.into(),
        sort: sort.into(),
        typed: typed.into(),
        is_list: false,
    };
    let declare = |name, fields: &[NewField]| assets::declare_component(&project(&scratch.root()), name, fields);
    assert!(
        declare("Door", &[]).is_err()
            && declare("A b", &[]).is_err()
            && declare("Key", &[field("n", "int", "x")]).is_err()
    );
    let changes = declare("Key", &[field("opens", "Door", ""), field("label", "text", "\"1\"")]).unwrap();
    changes.write(&project(&scratch.root())).unwrap();
    assert!(
        scratch.read(COMPONENTS_FILE).starts_with(&before)
            && scratch.read(COMPONENTS_FILE).ends_with("\\\"1\\\"\" }\r\n")
    );
    assert_eq!(project(&scratch.root()).declared_components().unwrap(), ["Door", "Key"]);
    changes.reversed().write(&project(&scratch.root())).unwrap();
    assert_eq!(scratch.read(COMPONENTS_FILE), before);
}

#[test]
fn an_import_brings_what_a_model_names_below_its_folder_and_nothing_else() {
    let (scratch, outside) = (native(), Scratch::empty());
    let model = r#"{"asset": {"version": "2.0"}, "images": [{"uri": "maps/skin%201.png"}, {"uri": "../secret.png"}]}"#;
    for (path, content) in
        [("art/hut.gltf", model), ("art/maps/skin 1.png", "a"), ("art/hut.gltf.meta", "guid: 1"), ("secret.png", "b")]
    {
        outside.write(path, content);
    }
    let (before, import) = (files_under(&scratch.root()), |path| {
        assets::import(&project(&scratch.root()), &[outside.path(path)], "Assets/New/")
    });
    let first = import("art/hut.gltf").unwrap();
    assert_eq!(first.assets, ["Assets/New/hut.gltf", "Assets/New/maps/skin 1.png"]);
    assert!(first.notes[0].contains("../secret.png"));
    assert_eq!(import("art").unwrap().assets, ["Assets/New/art/hut.gltf", "Assets/New/art/maps/skin 1.png"]);
    first.changes.write(&project(&scratch.root())).unwrap();
    assert!(import("art/hut.gltf").unwrap().assets.is_empty());
    outside.write("art/hut.gltf", "{}");
    assert!(import("art/hut.gltf").unwrap_err().cause().contains("another file of this name"));
    first.changes.reversed().write(&project(&scratch.root())).unwrap();
    assert_eq!(files_under(&scratch.root()), before);
}

#[test]
fn an_instance_of_a_real_gltf_has_the_nodes_that_the_loader_gives() {
    let Some(folder) = butai_testkit::data().map(|it| it.join("media/gltf")) else { return };
    let scratch = native();
    let import = assets::import(&project(&scratch.root()), &[folder], "Assets").unwrap();
    import.changes.write(&project(&scratch.root())).unwrap();
    let models: Vec<_> =
        import.assets.iter().filter(|path| path.ends_with(".glb") || path.ends_with(".gltf")).collect();
    let known = project(&scratch.root());
    let mut batch = Batch::new(&known);
    models.iter().for_each(|path| drop(batch.add_instance(SCENE, Default::default(), path).unwrap()));
    batch.finish().unwrap().write().unwrap();

    let assets =
        Assets::with_options(Arc::new(ProjectSource::new(project(&scratch.root()))), Default::default()).unwrap();
    let level = assets.load::<SceneAsset>(SCENE).wait().unwrap();
    assert!(level.problems().is_empty() && models.len() == 4, "{:?}", level.problems());
    let seen = |node: butai_scene::Node<'_>| {
        (node.name().to_owned(), node.local_transform(), node.mesh().map(|it| (it.mesh, it.materials)))
    };
    for (path, root) in models.iter().zip(level.scene().roots().skip(2)) {
        let model = assets.load::<butai_formats::Model>(path.as_str()).wait().unwrap();
        assert_eq!(
            root.subtree().map(seen).collect::<Vec<_>>(),
            model.scene().nodes().map(seen).collect::<Vec<_>>(),
            "{path}"
        );
    }
}
