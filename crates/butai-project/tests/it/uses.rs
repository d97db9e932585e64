//! Naming the places that use an asset, and following them outwards.

use butai_project::{Use, UseKind};
use butai_testkit::Scratch;
use butai_testkit::yaml::{self, external, file, guid, instance, node, script};

use crate::open;

fn brief<T>(uses: &[Use<'_, T>]) -> Vec<String> {
    uses.iter().map(|it| format!("{} {} {} {:?}", it.user.name(), it.object, it.property, it.kind)).collect()
}

/// `Lamp.prefab` (2) has a script `&3` whose `icon` is `Icon.png` (1).
fn lamp() -> Scratch {
    let scratch = Scratch::unity();
    scratch.asset("Assets/Icon.png", 1, "");
    scratch.asset("Assets/Glow.cs", 7, "");
    let glow = script(3, 1, 7, &format!("icon: {}", external(1, 21300000)));
    scratch.asset("Assets/Lamp.prefab", 2, file(&[node(1, "Lamp", 0, &[], &[3]), glow]));
    scratch
}

#[test]
fn instances_inherit_a_use_unless_they_override_or_remove_it() {
    let scratch = lamp();
    let removal = format!("m_RemovedComponents:\n- {}", external(2, 3));
    scratch.asset("Assets/Variant.prefab", 3, file(&[instance(1000, 2, 0, &[], "")]));
    scratch.asset("Assets/Kept.unity", 4, file(&[instance(5000, 3, 0, &[], "")]));
    scratch.asset("Assets/Cleared.unity", 5, file(&[instance(10, 2, 0, &[(3, "icon", "{fileID: 0}")], "")]));
    scratch.asset("Assets/Removed.unity", 6, file(&[instance(10, 2, 0, &[], &removal)]));
    let project = open(&scratch);
    let icon = project.find("Assets/Icon.png").unwrap();
    assert_eq!(brief(&icon.uses(&[])), ["Lamp.prefab Lamp:Glow icon Reference"]);
    assert_eq!(
        brief(&icon.all_uses(&[])),
        [
            "Kept.unity Lamp:Glow icon Inherited",
            "Lamp.prefab Lamp:Glow icon Reference",
            "Variant.prefab Lamp:Glow icon Inherited"
        ]
    );
}

#[test]
fn an_override_is_named_by_its_target_or_called_stale() {
    let scratch = lamp();
    scratch.asset("Assets/Other.png", 8, "");
    let other = external(8, 21300000);
    scratch.asset("Assets/A.unity", 4, file(&[instance(10, 2, 0, &[(3, "icon", &other), (99, "gone", &other)], "")]));
    scratch.asset("Assets/B.unity", 5, file(&[instance(10, 66, 0, &[(3, "icon", &other)], "")]));
    let project = open(&scratch);
    let uses = project.find("Assets/Other.png").unwrap().uses(&[]);
    assert_eq!(brief(&uses[..2]), ["A.unity Lamp:Glow icon Override", "A.unity Lamp gone Stale"]);
    assert_eq!((uses[2].user.name(), uses[2].kind), ("B.unity", UseKind::Undecidable));
    // Each override repeats the prefab's GUID, and none of those is a use of its own.
    assert_eq!(brief(&project.find("Assets/Lamp.prefab").unwrap().uses(&[])), ["A.unity Lamp m_SourcePrefab Instance"]);
}

#[test]
fn an_override_of_a_managed_reference_is_named_by_where_it_lands() {
    let scratch = lamp();
    let fields = "effect:\n  rid: 5\nreferences:\n  version: 2\n  RefIds:\n  - rid: 5\n    \
                  type: {class: Fade, ns: , asm: Game}\n    data:\n      mask: {fileID: 0}";
    scratch.asset("Assets/Lamp.prefab", 2, file(&[node(1, "Lamp", 0, &[], &[3]), script(3, 1, 7, fields)]));
    for path in ["effect.mask", "managedReferences[5].mask"] {
        scratch.asset("Assets/A.unity", 4, file(&[instance(10, 2, 0, &[(3, path, &external(1, 2800000))], "")]));
        let project = open(&scratch);
        let uses = project.find("Assets/Icon.png").unwrap().uses(&[]);
        assert_eq!(brief(&uses), ["A.unity Lamp:Glow references.RefIds[0].data.mask Override"]);
    }
}

#[test]
fn a_reference_into_a_variant_is_found_by_the_objects_path() {
    let scratch = lamp();
    scratch.asset("Assets/Variant.prefab", 3, file(&[instance(1000, 2, 0, &[], "")]));
    let fields = format!("glow: {}\nplace: {}", external(3, 1000 ^ 3), external(3, 1000 ^ 2));
    scratch.asset("Assets/Spawner.asset", 4, file(&[script(11400000, 0, 7, &fields)]));
    let project = open(&scratch);
    let variant = project.find("Assets/Variant.prefab").unwrap();
    let properties = |object| {
        let uses = variant.uses(&variant.find_sub_asset(object).unwrap());
        uses.into_iter().map(|it| it.property).collect::<Vec<_>>()
    };
    assert_eq!(properties("Lamp:Glow"), ["glow"]);
    assert_eq!(properties("Lamp"), ["glow", "place"]);
    assert!(variant.find_sub_asset("&12345").is_err());
}

#[test]
fn a_file_is_used_if_anything_in_it_is() {
    let scratch = lamp();
    scratch.write("Assets/Icon.png.meta", yaml::meta(1) + "TextureImporter:\n  spriteMode: 1\n  textureType: 8\n");
    let whole = |id| file(&[yaml::object(114, "MonoBehaviour", id, &format!("image: {}", external(1, 2800000)))]);
    scratch.asset("Assets/Effect.asset", 3, whole(1));
    scratch.asset("Assets/Pack.spriteatlas", 4, whole(1));
    let project = open(&scratch);
    let icon = project.find("Assets/Icon.png").unwrap();
    let users = |objects: &[_]| icon.uses(objects).iter().map(|it| it.user.name()).collect::<Vec<_>>();
    assert_eq!(users(&[]), ["Effect.asset", "Lamp.prefab", "Pack.spriteatlas"]);
    assert_eq!(users(&icon.find_sub_asset("Icon").unwrap()), ["Lamp.prefab", "Pack.spriteatlas"]);
}

#[test]
fn an_instance_of_a_model_uses_its_meshes() {
    let scratch = Scratch::sample();
    let project = open(&scratch);
    let model = project.find("Assets/Models/Boat.fbx").unwrap();
    let uses = model.uses(&model.find_sub_asset("Hull").unwrap());
    assert_eq!(brief(&uses), ["Boat.prefab Boat/Model m_SourcePrefab Instance"]);
}

#[test]
fn a_chain_ends_at_an_addressables_group() {
    let scratch = Scratch::sample();
    let project = open(&scratch);
    let users: Vec<_> = project.find("bell").unwrap().all_uses(&[]).iter().map(|it| it.user.name()).collect();
    assert!(users.contains(&"Harbour.asset") && !users.contains(&"AddressableAssetSettings.asset"), "{users:?}");
}

#[test]
fn chains_end_where_assets_use_one_another() {
    let scratch = Scratch::unity();
    for (own, next) in [(1, 2), (2, 3), (3, 1)] {
        let text = file(&[yaml::object(114, "MonoBehaviour", 1, &format!("next: {}", external(next, 1)))]);
        scratch.asset(&format!("Assets/{own}.asset"), own, text);
    }
    let project = open(&scratch);
    let first = project.find("Assets/1.asset").unwrap();
    assert_eq!(
        first.all_uses(&[]).iter().map(|it| it.user.name()).collect::<Vec<_>>(),
        ["3.asset", "2.asset", "1.asset"]
    );
    assert_eq!(first.all_dependencies().iter().map(|it| it.guid.to_string()).collect::<Vec<_>>(), [guid(2), guid(3)]);
}

#[test]
fn a_deleted_asset_still_has_its_uses() {
    let scratch = lamp();
    std::fs::remove_file(scratch.path("Assets/Icon.png")).unwrap();
    let project = open(&scratch);
    assert_eq!(brief(&project.uses_of(guid(1).parse().unwrap())), ["Lamp.prefab Lamp:Glow icon Reference"]);
}

#[test]
fn a_user_that_vanishes_after_indexing_is_still_listed() {
    let scratch = lamp();
    let project = open(&scratch);
    std::fs::remove_file(scratch.path("Assets/Lamp.prefab")).unwrap();
    assert_eq!(brief(&project.find("Assets/Icon.png").unwrap().uses(&[])), ["Lamp.prefab   Reference"]);
}

#[test]
fn each_item_of_a_long_list_is_named() {
    let scratch = lamp();
    let tiles = format!("tiles:\n{}", format!("- {}\n", external(1, 21300000)).repeat(100_000));
    scratch.asset("Assets/Map.asset", 3, file(&[yaml::object(114, "MonoBehaviour", 1, &tiles)]));
    let project = open(&scratch);
    let uses = project.find("Assets/Icon.png").unwrap().uses(&[]);
    assert_eq!((uses.len(), uses[100_000].property.as_str()), (100_001, "tiles[99999]"));
}
