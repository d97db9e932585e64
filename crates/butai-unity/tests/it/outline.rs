//! Resolved scenes as text, for comparing.

use butai_scene::{Located, Property, Reference};
use butai_unity::{Resolved, SkipReason, WarningKind};

/// The hierarchy as `Root(Child Other(Leaf))`. A placeholder ends in `?`.
pub fn outline(file: &Resolved) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for node in file.scene().nodes() {
        match node.depth() > depth {
            true => text += "(",
            false => text += &(")".repeat(depth - node.depth()) + " "),
        }
        text += node.name();
        text.extend(node.instance().and_then(|it| it.problem()).map(|_| '?'));
        depth = node.depth();
    }
    (text + &")".repeat(depth)).trim_start().into()
}

pub fn components(file: &Resolved, node: &str) -> Vec<String> {
    let node = file.find(node).unwrap().node().unwrap();
    node.components().iter().map(|it| it.object_type().name().into()).collect()
}

pub fn property<'a>(file: &'a Resolved, object: &str, path: &str) -> Property<'a> {
    let properties = file.find(object).unwrap().object().properties();
    properties.get(path).unwrap_or_else(|| panic!("no {path} in {properties:?}"))
}

/// A value on one line, with no quotes.
pub fn value(file: &Resolved, object: &str, path: &str) -> String {
    format!("{:?}", property(file, object, path)).replace('"', "")
}

/// The path of the object that a reference leads to.
pub fn target(file: &Resolved, object: &str, path: &str) -> Option<String> {
    let id = property(file, object, path).reference().and_then(Reference::local)?;
    file.scene().get(id).map(Located::path)
}

pub fn skipped(file: &Resolved) -> Vec<(&str, SkipReason)> {
    file.skipped().iter().map(|it| (it.change.path(), it.reason)).collect()
}

pub fn warnings(file: &Resolved) -> Vec<(WarningKind, &str)> {
    file.warnings().into_iter().map(|it| (it.kind(), it.message())).collect()
}
