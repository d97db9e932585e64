//! What a build keeps, and what nothing shipped can reach.
//!
//! The search starts from the [`roots`] and follows the index's links file by file, so a file is used if anything
//! in it is. Whatever might keep an asset counts, since a wrong "unused" gets it deleted. Where a use could be
//! hidden from the index, [`doubt`] says so.

mod code;
mod doubt;
mod roots;

use std::collections::VecDeque;

use butai_scene::AssetId;
use code::Literals;
pub use doubt::Doubt;
pub use roots::Root;

use crate::{Area, Asset, Content, LinkKind, Project, Use, paths};

/// Which assets can be reached from what ships, and by which way.
pub struct Reach<'p> {
    project: &'p Project,
    /// For each asset, what keeps it.
    keepers: Vec<Option<Keeper<'p>>>,
    /// For each asset that nothing keeps, why it may be used all the same.
    doubts: Vec<Option<Doubt<'p>>>,
}

#[derive(Clone, Copy)]
enum Keeper<'p> {
    Root(Root<'p>),
    User(Asset<'p>, LinkKind),
    /// A sprite atlas ships because this sprite in it does.
    Packed(Asset<'p>),
}

/// A file that nothing shipped can reach.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Unused<'p> {
    /// The file.
    pub asset: Asset<'p>,
    /// Why that is only a guess, if it is.
    pub doubt: Option<Doubt<'p>>,
}

/// A shortest way from what ships to an asset.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chain<'p> {
    /// The asset at the start.
    pub start: Asset<'p>,
    /// Why that one ships.
    pub root: Root<'p>,
    /// The steps from there. The last is the asset that was asked about.
    pub steps: Vec<Step<'p>>,
}

/// One asset of a [`Chain`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step<'p> {
    /// The asset.
    pub asset: Asset<'p>,
    /// Where the one before uses it; `None` for a sprite atlas, which ships because it packs the one before.
    pub place: Option<Use<'p>>,
    /// Whether Unity may not follow this use: it is a mere GUID in some text, or an override without effect.
    pub is_guess: bool,
}

impl Project {
    /// Follows every use from what ships.
    pub fn reach(&self) -> Reach<'_> {
        let literals = Literals::read(self);
        let mut reach = self.spread_from(&literals, |_, _| true);
        reach.doubts = doubt::find(&reach, &literals);
        reach
    }

    /// Follows every use from some of the roots, and notes no doubts.
    pub(crate) fn reach_from<'p>(&'p self, is_root: impl Fn(Asset<'p>, Root<'p>) -> bool) -> Reach<'p> {
        self.spread_from(&Literals::read(self), is_root)
    }

    fn spread_from<'p>(&'p self, literals: &Literals<'p>, is_root: impl Fn(Asset<'p>, Root<'p>) -> bool) -> Reach<'p> {
        let mut reach = Reach { project: self, keepers: self.rows().map(|_| None).collect(), doubts: Vec::new() };
        // Sure ways come first, so that a guess explains only what nothing else does.
        let (guessed, sure): (Vec<_>, Vec<_>) =
            roots::find(self, literals).into_iter().filter(|it| is_root(it.0, it.1)).partition(|it| it.1.is_guess());
        for roots in [sure, guessed] {
            reach.spread(roots.into_iter().map(|(asset, root)| (asset, Keeper::Root(root))).collect());
        }
        while let Some(atlases) = Some(reach.atlases()).filter(|atlases| !atlases.is_empty()) {
            reach.spread(atlases);
        }
        reach
    }
}

impl<'p> Reach<'p> {
    fn spread(&mut self, mut pending: VecDeque<(Asset<'p>, Keeper<'p>)>) {
        let build = self.project.build_scenes();
        // The build's settings list the scenes that are left out too, and the others are roots.
        let is_listing = |user, used| {
            build
                .as_ref()
                .is_some_and(|(settings, scenes)| *settings == user && scenes.iter().any(|it| it.asset == Some(used)))
        };
        let mut weak = VecDeque::new();
        while let Some((asset, keeper)) = pending.pop_front().or_else(|| weak.pop_front()) {
            if self.is_kept(asset) {
                continue;
            }
            self.keepers[asset.at as usize] = Some(keeper);
            for (used, kind) in used_by(asset).filter(|&(used, _)| !self.is_kept(used) && !is_listing(asset, used)) {
                let queue = if kind == LinkKind::Bare { &mut weak } else { &mut pending };
                queue.push_back((used, Keeper::User(asset, kind)));
            }
        }
    }

    /// The atlases that are not yet kept and pack something that is.
    fn atlases(&self) -> VecDeque<(Asset<'p>, Keeper<'p>)> {
        let atlases =
            self.project.files().filter(|it| paths::has_extension(it.name(), &["spriteatlas", "spriteatlasv2"]));
        let packed = |atlas| used_by(atlas).find(|&(it, _)| self.is_kept(it) && it.content() != Content::Folder);
        atlases.filter(|&it| !self.is_kept(it)).filter_map(|it| Some((it, Keeper::Packed(packed(it)?.0)))).collect()
    }

    /// Whether something shipped reaches the asset.
    pub fn is_kept(&self, asset: Asset<'_>) -> bool {
        std::ptr::eq(asset.project(), self.project) && self.keepers[asset.at as usize].is_some()
    }

    /// Why an asset that nothing keeps may be used all the same.
    pub fn doubt(&self, asset: Asset<'_>) -> Option<Doubt<'p>> {
        self.doubts.get(asset.at as usize).copied().flatten().filter(|_| !self.is_kept(asset))
    }

    /// The files that nothing keeps, largest first. Packages are left out, since other projects may use them.
    pub fn unused(&self) -> Vec<Unused<'p>> {
        let files = self.project.files().filter(|it| it.area() == Area::Assets && it.content() != Content::Folder);
        let mut unused: Vec<_> =
            files.filter(|&it| !self.is_kept(it)).map(|asset| Unused { asset, doubt: self.doubt(asset) }).collect();
        unused.sort_by_cached_key(|it| (std::cmp::Reverse(it.asset.size()), it.asset.path()));
        unused
    }

    /// The way by which the asset is kept, if it is. For a folder, that of the first file in it that is.
    pub fn why(&self, asset: Asset<'p>) -> Option<Chain<'p>> {
        let path = asset.path();
        let inside = self.project.index.assets_below(&path).map(|row| Asset::new(self.project, row));
        let mut asset = std::iter::once(asset).chain(inside).find(|&it| self.is_kept(it))?;
        let mut steps = Vec::new();
        loop {
            let (user, place, is_guess) = match self.keepers[asset.at as usize]? {
                Keeper::Root(root) => {
                    steps.reverse();
                    return Some(Chain { start: asset, root, steps });
                }
                Keeper::Packed(sprite) => (sprite, None, false),
                Keeper::User(user, kind) => {
                    let place = asset.uses(&[]).into_iter().filter(|it| it.user == user).min_by_key(|it| it.kind);
                    let is_guess = kind == LinkKind::Bare || place.as_ref().is_none_or(|it| !it.kind.is_live());
                    (user, place, is_guess)
                }
            };
            steps.push(Step { asset, place, is_guess });
            asset = user;
        }
    }
}

/// What `asset` uses, the strongest uses first. Of several files with one GUID, any may be meant.
fn used_by(asset: Asset<'_>) -> impl Iterator<Item = (Asset<'_>, LinkKind)> {
    let mut links: Vec<_> = asset.links().iter().filter(|link| link.kind() != LinkKind::Provenance).collect();
    links.sort_by_key(|link| std::cmp::Reverse(link.kind));
    links
        .into_iter()
        .flat_map(move |link| asset.project().holders(AssetId::from_bytes(link.guid)).map(|used| (used, link.kind())))
}

impl std::fmt::Debug for Reach<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Reach({} kept)", self.keepers.iter().flatten().count())
    }
}
