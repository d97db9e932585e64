//! Layouts whose answer is known: worked out on paper, by the laws of a group, or by Unity.

mod layouts;
mod real_projects;
mod texts;

use std::sync::Arc;

use butai_project::{Options, Project};
use butai_runtime::Assets;
use butai_testkit::Scratch;
use butai_testkit::ui::Ui;
use butai_ui::Layout;
use butai_unity::Resolved;

fn open(root: &std::path::Path) -> Project {
    let mut options = Options::default();
    options.cache = None;
    Project::open_with(root, options).unwrap()
}

/// `name` tells a scene from a prefab.
fn resolved(ui: &Ui, name: &str) -> Arc<Resolved> {
    let scratch = Scratch::unity();
    let path = format!("Assets/{name}");
    scratch.asset(&path, 1, ui.text());
    open(&scratch.root()).find(&path).unwrap().resolve().unwrap().into()
}

/// With no sprite or font but those that are built in.
fn laid_out(resolved: &Resolved, screen: [f32; 2]) -> Layout {
    let is_prefab = resolved.path().ends_with(".prefab");
    Layout::new(resolved.scene(), screen, is_prefab, |node| node.is_active(), &mut || None::<Assets>)
}
