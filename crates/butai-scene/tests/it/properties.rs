//! Packed values and the paths to them.

use butai_scene::{NodeId, ObjectId, Properties, PropertiesBuilder, PropertyPath, Reference};

fn build(file: &str, fill: impl FnOnce(&mut PropertiesBuilder)) -> Properties {
    let mut builder = PropertiesBuilder::new(file.into());
    builder.start(1);
    fill(&mut builder);
    builder.finish()
}

#[test]
fn texts_and_keys_of_any_length_come_back() {
    for length in [0, 254, 255, 256, 2 << 20] {
        let text = "x".repeat(length);
        let fields = build("A", |it| {
            it.text(&text, 2, &text);
            it.text("next", 3, "1");
        });
        assert!(fields.field(&text).unwrap().text() == Some(&text));
        assert_eq!(fields.get("next").unwrap().origin().to_string(), "A:3");
    }
}

#[test]
fn every_value_is_found_by_its_path_despite_odd_keys() {
    let fields = build("A", |it| {
        it.text("a.b", 2, "1");
        it.text("m_Metrics[0]", 3, "2");
        for line in [4, 7] {
            it.open_list("data", line);
            it.open_map("", line + 1);
            it.text("", line + 2, "3");
            it.close();
            it.close();
        }
    });
    let mut paths = Vec::new();
    PropertyPath::walk(fields.fields(), |path, value| {
        let (located, found) = PropertyPath::locate(&path().to_string(), fields.fields()).unwrap();
        assert_eq!((&located, found.origin()), (&path(), value.origin()));
        assert_eq!(located.follow(fields.fields()).unwrap().origin(), value.origin());
        paths.push(located.to_string());
        true
    });
    assert_eq!(paths, ["a.b", "m_Metrics[0]", "data", "data[0]", "data[0].", "data#1", "data#1[0]", "data#1[0]."]);
    assert_eq!(fields.get("data.Array.data[0]").unwrap().origin().line(), 5);
}

#[test]
fn replaced_fields_keep_their_place_and_origin() {
    let texts =
        |file, pairs: &[(&str, &str)]| build(file, |it| pairs.iter().for_each(|(key, text)| it.text(key, 2, text)));
    let changed = texts("A", &[("a", "1"), ("b", "1"), ("a", "1")])
        .with_fields(&texts("B", &[("c", "2"), ("a", "2"), ("b", "2")]))
        .with_fields(&texts("C", &[("b", "3")]));
    assert_eq!(changed, texts("D", &[("a", "2"), ("b", "3"), ("a", "1"), ("c", "2")]));
    assert_eq!(changed.fields().map(|it| it.origin().file()).collect::<String>(), "BCAB");
}

#[test]
fn copies_lead_to_their_own_instance() {
    let pointing = |key, id| build("A", |it| it.reference(key, 2, Reference::Local(id)));
    let target =
        |fields: &Properties, key| fields.field(key).unwrap().reference().unwrap().local().unwrap().to_string();
    let original = pointing("a", NodeId::own(ObjectId(-12)));
    let once = original.in_instance(ObjectId(1000));
    assert_eq!(target(&once, "a"), "1000:-12");
    assert!(once != original && once == pointing("a", "1000:-12".parse().unwrap()));

    let changed = once.with_fields(&pointing("b", NodeId::own(ObjectId(3))));
    let thrice = changed.in_instance(ObjectId(-5000)).in_instance(ObjectId(7));
    assert_eq!(target(&thrice, "a"), format!("7:{}", -12 ^ 1000 ^ -5000));
    assert_eq!(target(&thrice, "b"), format!("7:{}", (3 ^ -5000) & i64::MAX));
    assert_eq!(thrice.map_local_references(|id| id), thrice);
    assert_eq!(target(&once.map_local_references(|id| NodeId::own(id.object())), "a"), "-12");
}
