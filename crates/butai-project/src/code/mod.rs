//! The project's C#: which scripts make up which [`assemblies`], the [`records`] in which their classes meet the data,
//! what they tell the [`schema`], and the assets that they load [by name](by_name). For searches and edits there
//! are a [`class`] by its name, its [`members`], and a new [`component`] with its [`first_values`]. A [`native`]
//! project has [`declarations`] in place of C#.

pub(crate) mod assemblies;
mod by_name;
mod class;
mod component;
mod declarations;
mod first_values;
mod loads;
mod members;
mod native;
mod records;
mod schema;

use std::sync::OnceLock;

use butai_csharp::{Code, ManagedType, Memo, ScriptClass, Source, Type};
use butai_scene::{AssetId, ObjectType};
use butai_unity::schema::UnityClass;
pub(crate) use by_name::is_found_at;
pub use class::Class;
pub use component::NewComponent;
pub use declarations::{FIELD_TYPES, NewField};
use foldhash::{HashMap, HashSet};
pub use native::COMPONENTS_FILE;
pub(crate) use native::Component as NativeComponent;
pub(crate) use records::Record;
pub use schema::ScriptSchema;

use crate::index::tables::NoteKind;
use crate::{Area, Asset, Content, Project, paths};

/// The C# of a project, with the way from Unity's ids to its classes.
pub(crate) struct Scripts {
    pub code: Code,
    /// The index's row of each script.
    rows: Vec<u32>,
    by_guid: HashMap<AssetId, u32>,
    classes: Vec<OnceLock<ScriptClass>>,
    managed: Memo<[String; 3], ManagedType>,
}

impl Project {
    pub(crate) fn script_files(&self) -> impl Iterator<Item = Asset<'_>> {
        self.files().filter(|file| file.is_script())
    }

    /// The keys that `FormerlySerializedAs` names anywhere, from the index.
    fn former_keys(&self) -> &HashSet<String> {
        self.former_keys.get_or_init(|| {
            let notes = self.index.notes.iter().filter(|note| note.kind() == NoteKind::FormerKey);
            notes.map(|note| self.index.str(note.text).into()).collect()
        })
    }

    /// The C#. Its skim is cached at once.
    pub(crate) fn scripts(&self) -> &Scripts {
        let (is_new, scripts) = (self.scripts.get().is_none(), self.uncached_scripts());
        if is_new {
            self.keep_scripts();
        }
        scripts
    }

    /// The same, for a caller that will [keep](Self::keep_scripts) them when it has read more.
    pub(crate) fn uncached_scripts(&self) -> &Scripts {
        self.scripts.get_or_init(|| {
            let files: Vec<_> = self.script_files().collect();
            let (assemblies, homes) = assemblies::of(self, &files, &|file| file.folder().into());
            let is_unread = |file: &Asset<'_>| {
                file.content() == Content::LfsPointer || self.limits().check_size(file.size()).is_err()
            };
            let source = |(file, assembly): (&Asset<'_>, usize)| Source {
                path: file.path(),
                assembly,
                digest: file.file().filter(|_| !is_unread(file)).map_or(0, |file| file.digest),
            };
            let sources: Vec<_> = files.iter().zip(homes).map(source).collect();
            let cache =
                self.cache_file("scripts").filter(|_| !files.is_empty()).and_then(|path| std::fs::read(path).ok());
            let (store, root) = (self.files.clone(), self.root().to_owned());
            let unread: HashSet<_> = files.iter().filter(|file| is_unread(file)).map(|file| file.path()).collect();
            let read = move |path: &str| (!unread.contains(path)).then(|| store.read(&root, path).ok())?;
            // Of several scripts with one GUID, the checkout does not tell which Unity keeps.
            let sole_guid = |file: &Asset<'_>| {
                let is_rival = |other: Asset<'_>| {
                    other.is_script() && other.file().map(|it| it.digest) != file.file().map(|it| it.digest)
                };
                file.own_guid().filter(|&guid| !self.holders(guid).any(is_rival))
            };
            Scripts {
                code: Code::new(assemblies, &sources, cache.unwrap_or_default(), read),
                rows: files.iter().map(|file| file.at).collect(),
                by_guid: (0..).zip(&files).filter_map(|(at, file)| Some((sole_guid(file)?, at))).collect(),
                classes: files.iter().map(|_| OnceLock::new()).collect(),
                managed: Memo::default(),
            }
        })
    }

    /// Caches what has been read of the C#.
    #[doc(hidden)]
    pub fn keep_scripts(&self) {
        if let Some((path, scripts)) = self.cache_file("scripts").zip(self.scripts.get())
            && let Some(bytes) = scripts.code.grown_cache()
        {
            crate::write::keep_in_cache(&path, &bytes);
        }
    }
}

impl Asset<'_> {
    /// Whether it is C# that is read. Downloaded packages are left out, so that answers are the same with and without
    /// `Library`.
    pub(crate) fn is_script(self) -> bool {
        paths::has_extension(self.name(), &["cs"])
            && cfg!(feature = "csharp")
            && self.project.is_unity()
            && self.content() != Content::Folder
            && self.area() != Area::PackageCache
    }
}

impl Scripts {
    /// The position of the script with this GUID.
    pub fn script(&self, guid: AssetId) -> Option<u32> {
        self.by_guid.get(&guid).copied()
    }

    pub fn asset<'p>(&self, project: &'p Project, script: u32) -> Asset<'p> {
        Asset::new(project, self.rows[script as usize])
    }

    pub fn script_class(&self, script: u32) -> ScriptClass {
        *self.classes[script as usize].get_or_init(|| self.code.script_class(script))
    }

    /// The class of an object in Unity's files.
    pub fn class_of(&self, object: &ObjectType) -> Type {
        let outside = |name: &str| Type::Outside(name.into(), Default::default());
        let unitys = |name: &str| UnityClass::named(name).map_or_else(|| outside(name), Type::Unity);
        let Some((guid, id)) = object.script() else {
            return if object.class() == "MonoBehaviour" { Type::Unknown } else { unitys(object.class()) };
        };
        match self.script(guid) {
            Some(_) => self.class_of_script(guid),
            None => butai_unity::package_script_name(guid, id).map_or(Type::Unknown, unitys),
        }
    }

    fn class_of_script(&self, guid: AssetId) -> Type {
        match self.script(guid).map(|script| self.script_class(script)) {
            Some(ScriptClass::Usable(class)) => Type::of(class),
            _ => Type::Unknown,
        }
    }

    pub fn managed_type(&self, name: [&str; 3]) -> ManagedType {
        self.managed.get(&name.map(String::from), || self.code.managed_type(name))
    }
}
