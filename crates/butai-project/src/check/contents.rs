//! Opening each file: its syntax, its ids and its hierarchy.

use std::cell::LazyCell;
use std::sync::Arc;

use butai_scene::{AssetId, Located};
use butai_unity::{Document, Format, RawObject, ReadError, ReadErrorKind, Resolved, class};
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::references::{self, Open};
use super::targets::Targets;
use super::verdict::Verdict;
use super::{Finding, Rule, Severity, hierarchy, local};
use crate::asset_type::SERIALISED;
use crate::index::tables::{File, NoteKind};
use crate::{Area, Asset, AssetType, Content, Error, LinkKind, Project, paths};

pub(super) struct Reader<'a> {
    pub project: &'a Project,
    pub targets: Targets<'a>,
    pub verdicts: HashMap<AssetId, Verdict>,
}

impl<'a> Reader<'a> {
    pub fn findings(&self) -> Vec<Finding> {
        let index = &self.project.index;
        let assets = self.project.files().filter(|asset| asset.area() != Area::PackageCache);
        let rows = assets.flat_map(|asset| [asset.row().file, asset.row().meta].map(|row| (asset, row)));
        let files = rows.filter_map(|(asset, row)| Some((asset, row, index.file(row)?)));
        // Files that point at many others come last, when the ids of those are known.
        let (users, others): (Vec<_>, Vec<_>) = files.partition(|(asset, row, _)| {
            *row == asset.row().file && paths::has_extension(asset.name(), &["unity", "prefab", "controller"])
        });
        let round = |files: Vec<(Asset<'a>, u32, &'a File)>| -> Vec<Finding> {
            files
                .into_par_iter()
                .with_max_len(8)
                .flat_map_iter(|(asset, row, file)| self.of_file(asset, row, file))
                .collect()
        };
        [round(others), round(users)].concat()
    }

    fn of_file(&self, asset: Asset<'a>, row: u32, file: &'a File) -> Vec<Finding> {
        let is_meta = row == asset.row().meta;
        let mut findings = Vec::new();
        // A meta with two GUIDs has a finding of its own.
        if !is_meta || asset.guids().count() < 2 {
            self.noted(asset, row, file, &mut findings);
        }
        if findings.is_empty() && matches!(file.content(), Content::UnityText | Content::Text) {
            let path = self.project.index.path_of(file);
            let open = Open { asset, file, path: &path };
            let read = self.project.read(&path).map_err(|error| unreadable(&Error::io(&path, &error), Severity::Error));
            findings = read.map_or_else(
                |finding| vec![*finding],
                |bytes| match file.content() {
                    Content::UnityText => self.of_document(open, bytes).unwrap_or_else(|it| vec![damaged(&path, &it)]),
                    _ => self.of_text(open, &bytes),
                },
            );
        }
        if file.content() == Content::UnityBinary {
            findings.extend(references::in_binary(self, file));
        }
        for finding in &mut findings {
            (finding.path, finding.owner) = (self.project.index.path_of(file), asset.guid());
        }
        findings
    }

    /// What the index knows without opening the file.
    fn noted(&self, asset: Asset<'_>, row: u32, file: &File, findings: &mut Vec<Finding>) {
        let index = &self.project.index;
        for note in index.notes_of(row).iter().filter(|note| note.kind() == NoteKind::Problem) {
            let (cause, hint) = index.str(note.text).split_once('\n').unwrap_or_default();
            let (rule, severity) = match file.content() {
                Content::Conflicted => (Rule::ConflictMarkers, Severity::Error),
                _ if file.size > self.project.limits().file_bytes => (Rule::UnreadableFile, Severity::Warning),
                // Other programs' formats have more variants than Butai reads.
                Content::Text | Content::Binary if row == asset.row().file => (Rule::UnreadableFile, Severity::Warning),
                _ => (Rule::UnreadableFile, Severity::Error),
            };
            findings.push(Finding::new(rule, severity, cause, hint).on_line(note.line));
        }
        let is_serialised = || self.project.is_unity() && paths::has_extension(index.str(file.name), &SERIALISED);
        let (severity, message) = match file.content() {
            Content::Empty => (Severity::Warning, "the file is empty"),
            Content::Binary => (Severity::Warning, "the file is in neither of Unity's formats"),
            Content::Text if file.size > 0 => (Severity::Error, "the file is not in Unity's text format"),
            _ => return,
        };
        if findings.is_empty() && is_serialised() && !asset.folder().split('/').any(|it| it == "StreamingAssets") {
            findings.push(Finding::new(Rule::UnreadableFile, severity, message, "restore it from version control"));
        }
    }

    fn of_text(&self, open: Open<'_>, bytes: &[u8]) -> Vec<Finding> {
        // A manual may show markers on purpose.
        match conflict_line(bytes).filter(|_| !paths::has_extension(open.path, &["md", "rst", "patch", "diff"])) {
            Some(line) => vec![conflict(line)],
            None => references::in_text(self, open, bytes),
        }
    }

    fn of_document(&self, open: Open<'_>, bytes: Vec<u8>) -> Result<Vec<Finding>, ReadError> {
        let (asset, resolver) = (open.asset, &self.targets.resolver);
        let is_meta = self.project.layout.asset_of_meta(open.path).is_some();
        // Any YAML file may happen to start like a meta.
        if !is_meta && butai_unity::classify(&bytes) == Ok(Format::Meta) {
            return Ok(self.of_text(open, &bytes));
        }
        let document = Document::parse_with(bytes, self.project.limits())?;
        let garbled = crate::encoding::not_utf8(open.path, document.bytes());
        let mut findings = Vec::from_iter(garbled.map(|it| *unreadable(&it, Severity::Warning)));
        if is_meta {
            document.validate()?;
            references::in_document(self, open, &document, &|| None, &mut findings);
            return Ok(findings);
        }
        self.targets.remember(asset, &document);
        let resolve = || resolver.resolve_document(open.path, asset.own_guid(), &document).map(Arc::new);
        let is_node =
            |class_id| matches!(class_id, class::GAME_OBJECT | class::PREFAB_INSTANCE) || class::is_transform(class_id);
        let hierarchy = if document.objects().any(|object| is_node(object.class_id())) {
            let is_used =
                |guid: &AssetId| self.project.index.links_to(*guid).any(|it| it.kind() == LinkKind::Reference);
            let shared = asset.own_guid().filter(|guid| asset.asset_type() == AssetType::Prefab && is_used(guid));
            Some(shared.and_then(|guid| self.targets.prefab(guid)).map_or_else(resolve, Ok)?)
        } else {
            document.validate()?;
            None
        };
        duplicate_ids(&document, &mut findings);
        if let Some(resolved) = &hierarchy {
            hierarchy::faults(self.project, &document, resolved, &mut findings);
            local::without_script(&document, resolved, &mut findings);
            findings.extend(hierarchy::stale_overrides(resolved));
        }
        // Other files are resolved only to name the object in a finding.
        let lazy = LazyCell::new(|| hierarchy.clone().or_else(|| resolve().ok()));
        let resolved = || lazy.as_deref();
        local::dangling(self.project, &document, hierarchy.as_deref(), &resolved, &mut findings);
        references::in_document(self, open, &document, &resolved, &mut findings);
        Ok(findings)
    }
}

fn unreadable(error: &Error, severity: Severity) -> Box<Finding> {
    Box::new(Finding::of_error(Rule::UnreadableFile, severity, error))
}

fn damaged(path: &str, error: &ReadError) -> Finding {
    match error.kind() {
        ReadErrorKind::Conflict => conflict(error.line().unwrap_or(0)),
        ReadErrorKind::Limit => *unreadable(&Error::unreadable(path, error), Severity::Warning),
        _ => *unreadable(&Error::unreadable(path, error), Severity::Error),
    }
}

pub(super) fn conflict(line: u32) -> Finding {
    let hint = "finish the merge: run `butai resolve` on the file, or keep one side of each conflict by hand";
    Finding::new(Rule::ConflictMarkers, Severity::Error, "the file holds conflict markers", hint).on_line(line)
}

/// The line on which a whole conflict opens. One marker alone may be a rule in a comment.
pub(super) fn conflict_line(text: &[u8]) -> Option<u32> {
    let after = |from: usize, marker: &[u8]| {
        let mut found = memchr::memmem::find_iter(&text[from..], marker).map(|at| from + at);
        found.find(|&at| at == 0 || text[at - 1] == b'\n')
    };
    let start = after(0, b"<<<<<<<")?;
    after(after(start, b"=======")?, b">>>>>>>")?;
    Some(1 + memchr::memchr_iter(b'\n', &text[..start]).count() as u32)
}

fn duplicate_ids(document: &Document, findings: &mut Vec<Finding>) {
    let mut lines = HashMap::with_capacity(document.objects().len());
    for object in document.objects() {
        let (id, line) = (object.id(), object.line());
        let first = *lines.entry(id).or_insert(line);
        if first != line {
            let message = format!("the id &{id} is already used on line {first}");
            let hint = "delete one of the two objects, or give it a new id and mend what points at it";
            let finding = Finding::new(Rule::DuplicateFileId, Severity::Error, message, hint);
            findings.push(finding.on_line(line).at(format!("&{id}"), "").keyed(id));
        }
    }
}

/// The path of an object of the file, or of an instance's root, or else its id.
pub(super) fn name_of(object: RawObject<'_>, resolved: Option<&Resolved>) -> String {
    let id = object.id();
    let found = resolved.and_then(|it| it.instance_root(id).map(Located::from).or_else(|| it.lookup(id).found()));
    found.map_or_else(|| format!("&{id}"), Located::path)
}
