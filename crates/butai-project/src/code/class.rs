//! A class as a user names it, and the objects that are of it.

use butai_csharp::{Type, TypeId};
use butai_scene::{AssetId, ObjectId, ObjectType, closest};
use butai_unity::Sources;
use butai_unity::objects::SCRIPT;
use butai_unity::schema::UnityClass;
use foldhash::HashSet;

use super::Scripts;
use crate::index::tables::NoteKind;
use crate::{Asset, Error, ErrorKind, LinkKind, Project, paths};

/// The classes of the engine that a script can derive from.
const SCRIPTABLE: [&str; 4] = ["Object", "Component", "Behaviour", "MonoBehaviour"];

/// The classes that answer to a name: the engine's, a package's or the scripts'. The name may have a namespace.
#[doc(hidden)]
pub struct Class<'p> {
    pub(super) project: &'p Project,
    pub(super) typed: String,
    /// Absent for a component of the engine, about which the code need not be read.
    pub(super) scripts: Option<&'p Scripts>,
    pub(super) declared: Vec<TypeId>,
}

impl Project {
    /// The class called `name`, which need not exist.
    #[doc(hidden)]
    pub fn class(&self, name: &str) -> Class<'_> {
        let is_sealed = |class: UnityClass| class.is_a("Component") && !class.is_a("MonoBehaviour");
        let is_engines = UnityClass::named(name).is_some_and(is_sealed) && !SCRIPTABLE.contains(&name);
        let has_namesake = || self.script_files().any(|script| paths::split_extension(script.name()).0 == name);
        let scripts = (!is_engines || has_namesake()).then(|| self.scripts());
        let declared = scripts.map(|scripts| scripts.code.types_named(name)).unwrap_or_default();
        Class { project: self, typed: name.into(), scripts, declared }
    }

    /// Like [`class`](Self::class), for a change. A class with no namespace has no longer name, so it wins over others.
    #[doc(hidden)]
    pub fn exact_class(&self, name: &str) -> Class<'_> {
        let mut class = self.class(name);
        let exact: Vec<_> =
            class.declared.iter().copied().filter(|&id| self.scripts().code.full_name(id) == name).collect();
        if !exact.is_empty() {
            class.declared = exact;
        }
        class
    }

    /// The type of the objects that have this script.
    #[doc(hidden)]
    pub fn script_type(&self, guid: AssetId, id: ObjectId) -> ObjectType {
        let named = ObjectType::scripted("MonoBehaviour", Some((guid, id)), self.script_name(guid, id).as_deref());
        named.with_alias(self.asset(guid).and_then(|script| script.name().strip_suffix(".cs")))
    }

    /// The keys under which the data may still have a field that is now called `name`. There may be more than those.
    #[doc(hidden)]
    pub fn former_keys_of(&self, name: &str) -> Vec<&str> {
        if self.former_keys().is_empty() {
            return Vec::new();
        }
        let scripts = self.scripts();
        let notes =
            scripts.code.scripts_with(name).flat_map(|at| self.index.notes_of(scripts.asset(self, at).row().file));
        notes.filter(|note| note.kind() == NoteKind::FormerKey).map(|note| self.index.str(note.text)).collect()
    }
}

impl<'p> Class<'p> {
    /// Its name without a namespace.
    pub fn name(&self) -> &str {
        self.typed.rsplit('.').next().unwrap_or(&self.typed)
    }

    /// Whether an object is of the class, or of one that derives from it.
    pub fn covers(&self, object: &ObjectType) -> bool {
        let class = self.scripts.filter(|_| object.script().is_some()).map(|scripts| scripts.class_of(object));
        let is_named = |name: &str| UnityClass::named(name).map_or(name == self.name(), |it| it.is_a(self.name()));
        let by_name = match class.as_ref().and_then(Type::id) {
            // The code tells classes of one name apart.
            Some(_) if self.is_declared() || self.typed.contains('.') => false,
            Some(_) => object.names().any(|name| name == self.name()),
            None => object.names().any(is_named),
        };
        by_name || is_named(object.class()) || class.is_some_and(|class| self.covers_type(&class))
    }

    pub(super) fn covers_type(&self, class: &Type) -> bool {
        self.scripts.into_iter().flat_map(|scripts| scripts.code.lineage(class)).any(|base| match base {
            Type::Declared(id, _) => self.declared.contains(&id),
            Type::Unity(base) => base.is_a(self.name()),
            Type::Outside(name, _) => *name == *self.name(),
            _ => false,
        })
    }

    /// Whether it is not known to be a class of assets.
    pub fn may_be_component(&self) -> bool {
        let base = self.scripts.zip(self.declared.first()).and_then(|(it, &id)| it.code.unity_base(&Type::of(id)));
        base.or(UnityClass::named(self.name())).is_none_or(|class| class.is_a("Component"))
    }

    /// Whether a script's object can be of it.
    pub fn may_be_scripted(&self) -> bool {
        self.scripts.is_some()
    }

    /// The scripts of the class and its subclasses that the data uses, from the index.
    pub fn used_scripts(&self) -> HashSet<(AssetId, ObjectId)> {
        let (project, index) = (self.project, &self.project.index);
        let links =
            index.links_by_target.iter().map(|&row| &index.links[row as usize]).filter(|_| self.may_be_scripted());
        let is_code = |name: &str| paths::has_extension(name, &["cs", "dll"]);
        let mut targets: Vec<_> =
            links.filter(|it| it.kind() == LinkKind::Reference).map(|it| (it.guid, it.object)).collect();
        targets.dedup();
        let targets = targets.into_iter().map(|(guid, id)| (AssetId::from_bytes(guid), ObjectId(id)));
        let scripts = targets.filter(|&(guid, id)| match project.asset(guid) {
            Some(asset) => is_code(asset.name()),
            None => id == SCRIPT || butai_unity::package_asset(guid).is_some_and(|known| is_code(known.name())),
        });
        let is_covered = |&(guid, id): &(AssetId, ObjectId)| self.covers(&project.script_type(guid, id));
        scripts.collect::<HashSet<_>>().into_iter().filter(is_covered).collect()
    }

    /// The files that are named after it, which stand for it where the code cannot be read.
    pub(super) fn files(&self) -> impl Iterator<Item = Asset<'p>> {
        let is_named = |file: &Asset<'_>| paths::split_extension(file.name()) == (self.name(), "cs");
        self.project.files().filter(is_named)
    }

    /// Whether the scripts declare it.
    pub fn is_declared(&self) -> bool {
        !self.declared.is_empty()
    }

    /// Whether they declare it under this very name, with no further namespace.
    pub fn is_declared_exactly(&self) -> bool {
        self.scripts.is_some_and(|scripts| self.declared.iter().any(|&id| scripts.code.full_name(id) == self.typed))
    }

    /// Whether the scripts, Unity or a common package have such a class.
    pub fn is_known(&self) -> bool {
        self.is_declared()
            || self.project.native_component(self.name()).is_some()
            || UnityClass::named(self.name()).is_some()
            || self.files().next().is_some()
            || butai_unity::package_scripts_named(self.name()).next().is_some()
    }

    /// The error for a class that is not known.
    pub fn unknown(&self) -> Error {
        let declared = match self.project.declared_components() {
            Ok(names) => names,
            Err(unreadable) => return unreadable,
        };
        let own = self.project.script_files().map(|script| paths::split_extension(script.name()).0).chain(declared);
        let near = closest(self.name(), own.chain(UnityClass::all().map(|class| class.name())));
        let other = match self.project.is_unity() {
            true => "name a class of Unity's, or of a script".into(),
            false => format!("name a built-in class, or declare it in {}", super::COMPONENTS_FILE),
        };
        let hint = near.map_or(other, |near| format!("did you mean `{near}`?"));
        Error::new(ErrorKind::NotFound, format!("there is no class `{}`", self.typed)).with_hint(hint)
    }

    /// Fails if the name fits several of the scripts' classes.
    pub fn require_one(&self) -> crate::Result<()> {
        let Some(scripts) = self.scripts.filter(|_| self.declared.len() > 1) else { return Ok(()) };
        let names: Vec<_> = self.declared.iter().map(|&id| scripts.code.full_name(id)).collect();
        let error = Error::new(ErrorKind::NotFound, format!("{} classes are called `{}`", names.len(), self.typed));
        Err(error.with_hint(format!("name one with its namespace: {}", names.join(", "))))
    }
}
