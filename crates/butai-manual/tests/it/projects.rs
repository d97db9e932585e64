//! Reading, editing and drawing a project.

use butai_manual::example;
use butai_project::Project;
use butai_render::{Renderer, Settings, Stage};
use butai_review::draft::{Action, Draft};
use butai_runtime::Assets;
use butai_scene::{Patch, Scene};

use crate::{Outcome, in_folder};

/// The sample's scene, and the patch that hides its town.
fn harbour(assets: &Assets) -> Result<(Scene, Patch), Box<dyn std::error::Error>> {
    let scene = Scene::clone(&*assets.load::<Scene>("harbour").wait()?);
    let hiding = Patch::set(scene.nodes().find(|it| it.name() == "Town").unwrap().object(), "m_IsActive", false)?;
    Ok((scene, hiding))
}

#[test]
fn a_project_is_read() {
    example!("docs/reading.md", 1);
    in_folder(|_| -> Outcome { main() });
}

#[test]
fn a_draft_is_saved() {
    in_folder(|scratch| {
        let project = Project::open("harbour")?;
        example!("docs/editor.md", 1);
        assert_eq!(applied.patch.changes().len(), 1);
        assert!(scratch.read("harbour/Assets/Scenes/Harbour.unity").contains("m_Name: Pier\n"));
        Ok(())
    });
}

#[test]
fn a_patch_is_undone() {
    in_folder(|_| {
        let (original, hiding) = harbour(&Assets::new(butai_project::open_source("harbour")?)?)?;
        let (mut old, mut new) = (original.clone(), original.clone());
        new.apply(&hiding)?;
        example!("docs/review.md", 1);
        assert_eq!((patch.changes().len(), old.diff(&original).changes().len()), (1, 0));
        Ok(())
    });
}

#[test]
fn a_stage_follows_a_patch() {
    in_folder(|_| {
        let assets = Assets::new(butai_project::open_source("harbour")?)?;
        let (mut scene, patch) = harbour(&assets)?;
        example!("docs/rendering.md", 1);
        assert_eq!(picture.size(), [1280, 720]);
        assert!(picture.pixels().iter().any(|it| *it != picture.pixels()[0]));
        Ok(())
    });
}
