//! Names for objects, references and values, as one side of a comparison knows them.

use std::sync::OnceLock;

use butai_project::{AssetType, Project, TargetNames};
use butai_scene::{AssetId, Located, NodeId, ObjectId, Property, Reference, Shape};
use butai_unity::noise::Rules;
use butai_unity::objects::TagManager;
use butai_unity::objects::graph::{Graph, GraphPart};
use butai_unity::{Document, Limits, NoSources, Resolved, Resolver, Sources};

use super::Difference;

/// The most bytes to which a map or list is spelt out.
pub(super) const MOST_SPELT: usize = 4000;

/// A project at one revision, or none.
pub(crate) struct World<'p> {
    pub project: Option<&'p Project>,
    pub resolver: Resolver<'p>,
    pub limits: Limits,
    pub targets: Option<TargetNames<'p>>,
    tags: OnceLock<TagManager>,
}

impl<'p> World<'p> {
    pub fn of(project: &'p Project) -> Self {
        let targets = Some(project.target_names());
        let (resolver, limits) = (project.resolver(), project.limits());
        Self { project: Some(project), resolver, limits, targets, tags: OnceLock::new() }
    }

    /// The names of `project`, with the prefabs of `sources`.
    pub fn with_sources(project: &'p Project, sources: &'p dyn Sources) -> Self {
        Self { resolver: Resolver::new(sources, project.limits()), ..Self::of(project) }
    }

    pub fn bare(limits: Limits) -> Self {
        Self {
            project: None,
            resolver: Resolver::new(&NoSources, limits),
            limits,
            targets: None,
            tags: OnceLock::new(),
        }
    }

    pub fn rules(&self) -> Rules<'p> {
        self.project.map(Project::noise_rules).unwrap_or_default()
    }

    /// The name of each layer.
    pub fn layers(&self) -> &[String] {
        let read = || TagManager::read(&Document::parse(self.project?.read_settings("TagManager.asset")?).ok()?);
        &self.tags.get_or_init(|| read().unwrap_or_default()).layers
    }

    /// The name of an asset's file, or else its GUID.
    pub fn file_name(&self, guid: AssetId) -> String {
        let known = self.project.and_then(|it| it.asset(guid)).map(|it| it.name());
        known.or(butai_unity::package_asset(guid).map(|it| it.name())).map_or_else(|| guid.to_string(), Into::into)
    }

    pub fn asset_name(&self, guid: AssetId, object: ObjectId) -> String {
        let inner = self.targets.as_ref().and_then(|names| names.inner_name(guid, object));
        if guid.is_built_in() {
            return format!("built-in {}", inner.unwrap_or_else(|| format!("&{object}")));
        }
        let file = butai_unity::package_script_name(guid, object).map_or_else(|| self.file_name(guid), Into::into);
        let stem = file.rsplit_once('.').map_or(&*file, |(stem, _)| stem);
        inner.map_or_else(|| stem.into(), |inner| format!("{inner} in {stem}"))
    }
}

/// Names within one side of one file.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub world: &'a World<'a>,
    /// None for a meta.
    pub resolved: Option<&'a Resolved>,
    pub graph: Option<&'a Graph>,
}

impl<'a> Names<'a> {
    /// Without the names that a controller's graph gives.
    pub fn new(world: &'a World<'a>, resolved: Option<&'a Resolved>) -> Self {
        Self { world, resolved, graph: None }
    }

    pub fn graph_part(self, id: NodeId) -> Option<&'a GraphPart> {
        self.graph?.part(id)
    }

    /// A change of `object`, with only its names filled in.
    pub fn subject(self, object: Located<'_>) -> Difference {
        let (own, path) = (object.object(), object.path());
        let (node, component, rank) = match object.node() {
            Some(node) => {
                let rank = (node.position(), object.component_index().map_or(0, |at| at + 1));
                (node.path(), object.component_label().unwrap_or_default().into(), rank)
            }
            None => {
                let (name, component) = match self.graph_part(own.id()) {
                    Some(part) => (format!("{}{}", part.place, part.name), part.noun),
                    None => (own.name().into(), path[own.name().len()..].trim_start_matches(':')),
                };
                (name, component.into(), (usize::MAX, own.properties().origin().line() as usize))
            }
        };
        let id = self.resolved.map_or_else(|| own.id().to_string(), |it| it.display_id(own.id()));
        let mut line = std::iter::successors(object.node(), |node| node.parent());
        let is_odd = line.any(|node| node.name().is_empty() || node.name().contains(['/', ':', '[', '&']));
        let is_id = |path: &str| path.strip_prefix('&').is_some_and(|id| id.parse::<NodeId>().is_ok());
        let is_found = |file: &Resolved| !is_id(&path) && file.scene().is_path_of(&path, own.id());
        let path = if is_odd && !self.resolved.is_some_and(is_found) { format!("&{id}") } else { path };
        let node = if node.is_empty() && object.node().is_some() { format!("&{id}") } else { node };
        let subject = [own.id()].into_iter().chain(object.node().map(|node| node.id())).collect();
        Difference { object: Some(path), id: Some(id), subject, node, component, rank, ..Difference::default() }
    }

    /// The sort of asset that a value points at, such as `material`.
    pub fn sort(self, value: Property<'_>) -> Option<String> {
        let sort = self.world.project?.asset(value.reference()?.asset()?.0)?.asset_type();
        (sort != AssetType::Other).then(|| sort.to_string())
    }

    /// The value on one line. With `is_exact`, references that bear one name come out differently.
    pub fn value(self, value: Property<'_>, is_exact: bool) -> String {
        let mut text = String::new();
        self.spell(value, is_exact, &mut text);
        text
    }

    pub fn list<'v>(self, items: impl Iterator<Item = Property<'v>>) -> String {
        let mut text = String::new();
        self.spell_all(['[', ']'], items, false, &mut text);
        text
    }

    fn spell(self, value: Property<'_>, is_exact: bool, text: &mut String) {
        match value.shape() {
            Shape::Text(own) => *text += own,
            Shape::Reference(reference) => *text += &self.reference(reference, is_exact),
            Shape::List => self.spell_all(['[', ']'], value.children(), is_exact, text),
            _ => self.spell_all(['{', '}'], value.children(), is_exact, text),
        }
    }

    fn spell_all<'v>(
        self,
        ends: [char; 2],
        all: impl Iterator<Item = Property<'v>>,
        is_exact: bool,
        text: &mut String,
    ) {
        text.push(ends[0]);
        for (at, entry) in all.enumerate() {
            *text += if at > 0 { ", " } else { "" };
            if text.len() > MOST_SPELT {
                text.push('…');
                break;
            }
            text.extend(entry.key().filter(|_| ends[0] == '{').into_iter().flat_map(|key| [key, ": "]));
            self.spell(entry, is_exact, text);
        }
        text.push(ends[1]);
    }

    pub fn reference(self, reference: Reference, is_exact: bool) -> String {
        match reference {
            Reference::Local(id) if is_exact => format!("{} (&{id})", self.local(id)),
            Reference::Local(id) => self.local(id),
            Reference::Asset(guid, object) if is_exact => match self.world.project.and_then(|it| it.asset(guid)) {
                Some(asset) => format!("{} ({guid} &{object})", asset.path()),
                None => format!("{guid} &{object}"),
            },
            Reference::Asset(guid, object) => self.world.asset_name(guid, object),
            _ => "None".into(),
        }
    }

    pub fn local(self, id: NodeId) -> String {
        let named = self.resolved.and_then(|file| {
            let inside = || Some(format!("&{} in {}", id.object(), file.instance_root(id.instance()?)?.path()));
            file.scene().get(id).map(Located::path).or_else(inside)
        });
        named.unwrap_or_else(|| format!("&{id}"))
    }
}
