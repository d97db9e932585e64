//! Prefabs that still hold the places which Unity's layout groups gave.

use std::collections::BTreeSet;
use std::sync::Arc;

use butai_project::AssetType;
use butai_scene::{Node, Reference, ui};
use butai_ui::{BuiltInSprite, Fields, Font, Layout, Resources, SpriteSize};
use glam::Vec2;

use crate::open;

/// The positions of the nodes whose size follows from a font or a sprite. The real projects come without them.
#[derive(Default)]
struct Unmeasured(BTreeSet<usize>);

impl Resources for Unmeasured {
    fn sprite(&mut self, user: Node<'_>, sprite: Reference) -> Option<SpriteSize> {
        let size = BuiltInSprite::of(sprite).map(BuiltInSprite::size);
        self.0.extend(size.is_none().then(|| user.position()).filter(|_| sprite != Reference::Null));
        size
    }

    fn font(&mut self, user: Node<'_>, _: Reference) -> Arc<Font> {
        self.0.insert(user.position());
        Font::stand_in()
    }
}

/// How far the members of a group are from where Unity saved them, if it did so in the file at `path`.
fn error(group: Node<'_>, layout: &Layout, path: &str) -> Option<f32> {
    let outer = layout.get(group.position()).filter(|_| ui::components(group).any(|(class, _)| class.is_group()))?.rect;
    let of_member = |member: Node<'_>| {
        let (saved, own) = (Fields(member.components().first()?), layout.get(member.position())?);
        // A group anchors its members to its upper left corner. Unity mostly saves zeros in their place.
        let is_kept = ["m_AnchorMin", "m_AnchorMax"].iter().all(|key| saved.pair(key, 0.0) == Vec2::Y)
            && saved.get("m_AnchoredPosition.x")?.origin().file() == path;
        let position = own.matrix.w_axis.truncate().truncate() - outer.min - outer.size * Vec2::Y;
        let errors = [position - saved.pair("m_AnchoredPosition", 0.0), own.rect.size - saved.pair("m_SizeDelta", 0.0)];
        is_kept.then(|| errors[0].abs().max(errors[1].abs()).max_element())
    };
    let members = group.children().filter(|member| member.is_active() && !ui::ignores_layout(*member));
    members.map(of_member).collect::<Option<Vec<_>>>()?.into_iter().reduce(f32::max)
}

#[test]
fn our_layout_equals_the_one_that_unity_saved() {
    let (projects, mut equal, mut differing) = (butai_testkit::projects(), BTreeSet::new(), BTreeSet::new());
    for (_, root) in &projects {
        let project = open(root);
        for asset in project.assets().filter(|asset| asset.asset_type() == AssetType::Prefab) {
            let (Ok(resolved), mut unmeasured) = (asset.resolve(), Unmeasured::default()) else { continue };
            let layout =
                Layout::new(resolved.scene(), Layout::USUAL_SCREEN, true, |it| it.is_active(), &mut unmeasured);
            for group in resolved.scene().nodes() {
                let below = group.position()..group.position() + group.subtree().len();
                // Unity does not lay out what is switched off, so edits since then have not moved it.
                let may_be_stale = std::iter::successors(Some(group), |it| it.parent()).any(|it| !it.is_active());
                match error(group, &layout, &asset.path()) {
                    Some(..0.011) => _ = equal.insert(asset.path()),
                    Some(_) if !may_be_stale && unmeasured.0.range(below).next().is_none() => {
                        differing.insert(asset.name().to_owned());
                    }
                    _ => {}
                }
            }
        }
    }
    if !projects.is_empty() {
        // Its grid is as wide as the window that it was saved in.
        assert_eq!((equal.len(), Vec::from_iter(differing)), (42, vec!["EmotesCustomizationSectionV2.prefab".into()]));
    }
}
