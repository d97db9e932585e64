//! Taking back what saving changed by itself.
//!
//! A file with nothing but noise gets its old bytes, and so does such an object. An object that has really
//! changed keeps its whole upgrade, and loses only the noise that leaves its shape alone.

use butai_project::{Asset, AssetType, Content, Project, Result};
use butai_scene::{NodeId, ObjectId, Reference, Shape};
use butai_unity::edit::adopted;
use butai_unity::noise::{Noise, Presence, Rules, Site, Versions, is_same_rotation, is_stale};
use butai_unity::objects::LinkList;
use butai_unity::schema::{Link, Schema, field};
use butai_unity::{Field, FieldKind, Override, RawObject, Splice, class, values};
use foldhash::{HashMap, HashSet};

use super::lists::{self, Key};
use super::{Pair, assets};
use crate::edit::{Attempt, apply, in_file, paths, require_sound, stubs};
use crate::{Edit, Version};

/// Takes back the save noise since `earlier` in the asset `name`, or in every text asset. Without a name, a file
/// that cannot be read is left as it is, with a note.
pub fn noise(project: &Project, earlier: &Project, name: Option<&str>) -> Result<Edit> {
    let mut edit = Edit::new(project)?;
    let resolver = project.resolver();
    let clean = |old: Asset<'_>, now: Asset<'_>, edit: &mut Edit| {
        let path = now.path();
        in_file(&path, || {
            if old.read()? == now.read()? {
                return Ok(());
            }
            // With today's prefabs under both, only this file makes a difference.
            let documents = [old.document()?, now.document()?];
            let [was, is] = documents.each_ref().map(|document| resolver.resolve_document(&path, now.guid(), document));
            let (was, is) = (was?, is?);
            let pair = Pair { old: Version::new(&documents[0], &was), now: Version::new(&documents[1], &is) };
            let result = without_noise(pair, project.noise_rules())?;
            edit.add(path.clone(), Some(documents[1].bytes().into()), result);
            Ok(())
        })
    };
    if let Some(name) = name {
        if let (old, Some(now)) = assets::find(project, earlier, name, &mut edit.notes)? {
            clean(old, now, &mut edit)?;
        }
        return Ok(edit);
    }
    edit.notes.extend(earlier.gaps().iter().map(assets::not_searched));
    let is_text = |asset: Asset<'_>| asset.content() == Content::UnityText;
    // These hide their noise, which an empty answer must not deny. Opening them says why.
    let may_be_text = |asset: Asset<'_>| {
        is_text(asset)
            || asset.content() == Content::Conflicted
            || (asset.is_opaque() && asset.asset_type() != AssetType::Model)
    };
    for now in project.files().filter(|&asset| may_be_text(asset)) {
        let old = now.guid().map_or_else(|| earlier.at_path(&now.path()), |guid| earlier.asset(guid));
        if let Some(Err(error)) = old.filter(|&old| may_be_text(old)).map(|old| clean(old, now, &mut edit)) {
            edit.notes.push(format!("left as it is: {error}"));
        }
    }
    Ok(edit)
}

fn without_noise(pair: Pair<'_>, rules: Rules<'_>) -> Attempt<Vec<u8>> {
    let (old, now) = (pair.old.document, pair.now.document);
    let is_record = |object: &RawObject<'_>| object.is_stripped() || object.class_id() == class::SCENE_ROOTS;
    // In an old file, the order of roots and of children added to an instance shows only in derived numbers.
    let order = |of: Version<'_>| of.resolved.scene().nodes().map(|node| node.id()).collect::<Vec<_>>();
    let mut is_real = order(pair.old) != order(pair.now)
        || old.objects().any(|was| !is_record(&was) && now.object(was.id()).is_none());
    let mut splices = Vec::new();
    for is in now.objects() {
        let Some(was) = old.object(is.id()) else {
            is_real |= !is_record(&is);
            continue;
        };
        if *adopted(was.raw(), old.bytes(), now.bytes()) == *is.raw() {
            continue;
        }
        let (before, tree) = (was.parse()?, is.parse()?);
        let [earlier, resolved] = [pair.old, pair.now].map(|side| side.resolved.scene().get(NodeId::own(is.id())));
        let (class, version) =
            (is.class(), |fields: Field<'_>| fields.field(field::VERSION).map(|version| version.raw().to_vec()));
        let mut classifier = Classifier {
            pair,
            rules,
            id: is.id(),
            class: &class,
            is_instance: is.class_id() == class::PREFAB_INSTANCE,
            type_name: resolved.map_or(&class, |found| found.object().object_type().name()),
            versions: earlier.zip(resolved).map(|both| Versions::new(both.into())),
            is_new_version: version(before.root()) != version(tree.root()),
            is_real: was.class_id() != is.class_id() || was.is_stripped() != is.is_stripped(),
            is_shared: was.class() != class,
            splices: Vec::new(),
        };
        classifier.compare(before.root(), tree.root(), "")?;
        is_real |= classifier.is_real;
        if !classifier.is_real && !classifier.is_shared {
            splices.push(is.set(was));
        } else if !classifier.is_new_version {
            splices.append(&mut classifier.splices);
        }
    }
    if !is_real {
        return Ok(assets::with_endings(old.bytes(), now.bytes()));
    }
    let mut result = now.clone();
    apply(&mut result, splices)?;
    require_sound(&result, &[now], "nothing was written; restore single properties instead")?;
    Ok(result.into_bytes())
}

/// Compares the two versions of one object.
struct Classifier<'a> {
    pair: Pair<'a>,
    rules: Rules<'a>,
    id: ObjectId,
    class: &'a str,
    is_instance: bool,
    type_name: &'a str,
    versions: Option<Versions<'a>>,
    is_new_version: bool,
    /// Whether anything but noise differs.
    is_real: bool,
    /// Whether its upgrade is one with that of other objects, and can be undone only in the whole file.
    is_shared: bool,
    /// What takes back the noise that stands alone.
    splices: Vec<Splice>,
}

/// Whether the way in which a file records prefabs or order depends on the field at `path`.
fn is_shared(schema: Schema<'_>, path: &str) -> bool {
    schema.is_sibling_index(path) || schema.link(path).is_some_and(Link::is_provenance)
}

/// Whether noise of this sort can go while a real change beside it stays. A derived value follows that change.
fn stands_alone(noise: Noise) -> bool {
    matches!(noise, Noise::Rounding | Noise::ProjectRule)
}

impl Classifier<'_> {
    fn compare(&mut self, was: Field<'_>, is: Field<'_>, path: &str) -> Attempt {
        let site = Site { class: self.class, type_name: self.type_name, path };
        let rotation = |value: Field<'_>| -> Option<[f64; 4]> {
            let parts: [f64; 4] = value.children().map(Field::parse).collect::<Option<Vec<_>>>()?.try_into().ok()?;
            // Only a rotation is the same with all its signs turned, and a name alone does not show that it is one.
            let is_rotation = site.schema().is_rotation(path) && value.field("w").is_some();
            (is_rotation && paths::is_unit(parts.into_iter())).then_some(parts)
        };
        let verdict = match (was.text().zip(is.text()), was.reference().zip(is.reference())) {
            _ if values::identical(was, is) => return Ok(()),
            _ if self.versions.is_some_and(|versions| versions.noise(path).is_some()) => return Ok(()),
            (_, Some((a, b))) if a == b => return Ok(()),
            // The number is all that orders the roots of an old scene, and follows the other siblings.
            _ if site.schema().is_sibling_index(path) => {
                self.is_shared = true;
                return Ok(());
            }
            (_, Some(_)) => self.rules.at(site).filter(|noise| stands_alone(*noise)),
            (Some((a, b)), _) => self.rules.changed(site, &a, &b),
            _ if self.is_instance && site.schema().link(path) == Some(Link::Overrides) => return self.overrides(is),
            _ if let Some((a, b)) = rotation(was).zip(rotation(is)) => {
                self.rules.at(site).or(is_same_rotation(a, b).then_some(Noise::Rounding))
            }
            _ => match self.rules.at(site) {
                None if was.kind() == is.kind() => return self.children(was, is, path),
                verdict => verdict,
            },
        };
        // A reference within the file may need a stub or an object that is gone.
        let verdict = verdict.filter(|_| values::local_targets(was).chain(values::local_targets(is)).next().is_none());
        self.is_real |= verdict.is_none();
        if verdict.is_some_and(stands_alone) {
            self.splices.push(is.set(was));
        }
        Ok(())
    }

    fn children(&mut self, was: Field<'_>, is: Field<'_>, path: &str) -> Attempt {
        let below = |key: &str| if path.is_empty() { key.into() } else { format!("{path}.{key}") };
        if was.children().map(Field::key).eq(is.children().map(Field::key)) {
            return was.children().zip(is.children()).enumerate().try_for_each(|(at, (was, is))| {
                self.compare(was, is, &is.key().map_or_else(|| format!("{path}[{at}]"), |key| below(&key)))
            });
        }
        let [before, after] = [was, is].map(|map| {
            map.children().filter_map(|entry| Some((entry.key()?.into_owned(), entry))).collect::<HashMap<_, _>>()
        });
        if is.kind() == FieldKind::List
            || before.len() != was.children().count()
            || after.len() != is.children().count()
        {
            self.is_real = true;
            return Ok(());
        }
        for (key, &value) in before.iter().chain(after.iter().filter(|(key, _)| !before.contains_key(*key))) {
            let path = &below(key);
            if let Some((&was, &is)) = before.get(key).zip(after.get(key)) {
                self.compare(was, is, path)?;
                continue;
            }
            let site = Site { class: self.class, type_name: self.type_name, path };
            let presence = if after.contains_key(key) { Presence::Gained } else { Presence::Lost };
            let noise = self.rules.one_sided(site, value, presence, self.is_new_version);
            self.is_real |= noise.or_else(|| self.versions?.noise(path)).is_none();
            self.is_shared |= is_shared(site.schema(), path) || self.is_instance;
        }
        Ok(())
    }

    fn overrides(&mut self, list: Field<'_>) -> Attempt {
        let (old, now) = (self.pair.old.document, self.pair.now.document);
        let [Some(was), Some(is)] = [old, now].map(|file| file.object(self.id)) else { return Ok(()) };
        let trees = [was.parse()?, is.parse()?];
        let [before, after] = trees.each_ref().map(|tree| {
            let items = LinkList::Overrides.find(tree.root()).into_iter().flat_map(Field::children);
            items
                .map(|item| (lists::key(item, LinkList::Overrides, now), Override::read(item)))
                .collect::<HashMap<_, _>>()
        });
        // The parts of a rotation, or the size and elements of a list, stay or go together.
        let group = |key: &Key| match key {
            Key::Target(target, path) => Some((*target, path.split('.').next().unwrap_or_default().to_owned())),
            _ => None,
        };
        let (mut real, mut noisy) = (HashSet::default(), HashSet::default());
        for key in before.keys().chain(after.keys()) {
            let sides = [&before, &after].map(|all| all.get(key).and_then(Option::as_ref));
            let [a, b] = sides.map(|side| side.map(|change| (change.value(), change.reference())));
            match sides[0].or(sides[1]).filter(|_| a != b) {
                Some(change) if Schema::UNKNOWN.is_sibling_index(change.path()) => self.is_shared = true,
                Some(change) => match self.classify_override(change, sides) {
                    Some(Noise::Derived | Noise::Upgrade) => {}
                    Some(_) => noisy.extend([key]),
                    None => real.extend([group(key)]),
                },
                None => {}
            }
        }
        self.is_real |= !real.is_empty();
        let [was, is] =
            [(0, old), (1, now)].map(|(at, file)| lists::items(Some(&trees[at]), LinkList::Overrides, file));
        self.splices.extend(lists::woven(list, was, is, |key| noisy.contains(key) && !real.contains(&group(key)))?);
        Ok(())
    }

    fn classify_override(&self, change: &Override, sides: [Option<&Override>; 2]) -> Option<Noise> {
        if sides.iter().flatten().any(|change| change.reference().local_target().is_some()) {
            return None;
        }
        let (files, path) = ([self.pair.old.resolved, self.pair.now.resolved], &change.short_path());
        let objects = files.map(|file| file.scene().get(stubs::target_of(file, self.id, change.target().object())));
        let object_type = objects[1].map(|found| found.object().object_type());
        let site = Site {
            class: object_type.map_or("", |known| known.class()),
            type_name: object_type.map_or("", |known| known.name()),
            path,
        };
        let is_idle = |at: usize| {
            sides[at].is_none_or(|own| {
                let skipped = files[at].skipped();
                let found = skipped.binary_search_by_key(&own.line(), |entry| entry.change.line());
                found.is_ok_and(|at| is_stale(skipped[at].reason))
            })
        };
        let [was, is] = objects.map(|found| found?.object().properties().get(path).map(|value| value.shape()));
        match (sides, was.zip(is)) {
            _ if is_idle(0) && is_idle(1) => Some(Noise::StaleOverride),
            _ if let Some(noise) =
                objects[0].zip(objects[1]).and_then(|both| Versions::new(both.into()).noise(path)) =>
            {
                Some(noise)
            }
            ([Some(a), Some(b)], _) if a.reference() == b.reference() => self.rules.changed(site, a.value(), b.value()),
            (_, Some((Shape::Text(a), Shape::Text(b)))) if a == b => Some(Noise::IdleOverride),
            (_, Some((Shape::Text(a), Shape::Text(b)))) => self.rules.changed(site, a, b),
            (_, Some((Shape::Reference(a), Shape::Reference(b)))) if a == b && !matches!(a, Reference::Local(_)) => {
                Some(Noise::IdleOverride)
            }
            _ => self.rules.at(site),
        }
    }
}
