//! What it takes to add a component of a class, and which components need or exclude each other.

use butai_csharp::{ScriptClass, Type};
use butai_scene::ObjectType;
use butai_unity::edit::Map;
use butai_unity::objects::{SCRIPT, script_header};
use butai_unity::schema::UnityClass;
use butai_unity::schema::defaults::{Defaults, EditorVersion};
use butai_unity::{FileRef, class};

use super::Class;
use super::first_values::FirstValues;
use crate::{Error, ErrorKind, Project, Result};

/// It comes with the editor, and many other packages bring it along.
const UI: &str = "com.unity.ugui";
/// From this editor on, uGUI is a package of scripts.
const UI_PACKAGE: EditorVersion = [2019, 2];
/// From this editor on, every script's object states its class.
const STATED_CLASSES: EditorVersion = [6000, 2];

/// A component that is about to be written.
#[doc(hidden)]
pub struct NewComponent {
    /// Its type.
    pub object_type: ObjectType,
    /// Unity's number for its class.
    pub class_id: u32,
    /// The version of its format, if that is written first.
    pub format: Option<&'static str>,
    /// The fields after its GameObject.
    pub fields: Map<'static>,
    /// What is left to Unity.
    pub notes: Vec<String>,
}

impl Class<'_> {
    fn refusal(&self, cause: &str, hint: &str) -> Error {
        Error::new(ErrorKind::Refused, format!("`{}` {cause}", self.typed)).with_hint(hint)
    }

    /// A component of this class, as the editor of `version` would add it.
    pub fn new_component(&self, version: EditorVersion) -> Result<NewComponent> {
        self.require_one()?;
        let name = self.name();
        if let Some(component) = self.project.native_component(name) {
            let (object_type, notes) = (ObjectType::scripted("MonoBehaviour", None, Some(name)), Vec::new());
            let fields = script_header(FileRef::NULL, name).and(component.first_values());
            return Ok(NewComponent { object_type, class_id: class::MONO_BEHAVIOUR, format: None, fields, notes });
        }
        if self.is_declared() {
            return self.declared_component(version);
        }
        let defaults = Defaults::components().find(|known| known.name == name);
        if defaults.is_some_and(|known| self.project.editor().is_some_and(|editor| editor < known.since)) {
            return Err(self.refusal("is newer than this project's editor", "choose another class"));
        }
        if let Some(known) = defaults.filter(|known| known.script.is_none()) {
            let (object_type, fields) = (ObjectType::new(name), known.fields(version));
            return Ok(NewComponent {
                object_type,
                class_id: known.class_id,
                format: known.leading_format(version),
                fields,
                notes: Vec::new(),
            });
        }
        if UnityClass::named(name).is_some_and(|class| !class.is_a("Component")) {
            return Err(self.refusal("is no component", "name a class that derives from Component"));
        }
        let (script, mut notes) = (self.unread_script(defaults, version)?, Vec::new());
        if defaults.is_some() && !self.project.layout.declared.contains_key(UI) && script.object() == SCRIPT {
            notes.push(format!("`{name}` needs the package {UI}, which the manifest does not name"));
        }
        if defaults.is_none() {
            notes.push(format!("the code of `{name}` is out of sight; Unity gives its fields their values, and nothing that it requires was added"));
        }
        let fields = script_header(script, "").and(defaults.map(|known| known.fields(version)).unwrap_or_default());
        let object_type = ObjectType::scripted("MonoBehaviour", script.asset().zip(Some(script.object())), Some(name));
        Ok(NewComponent { object_type, class_id: class::MONO_BEHAVIOUR, format: None, fields, notes })
    }

    /// The script of a class that is known by name alone.
    fn unread_script(&self, defaults: Option<&Defaults>, version: EditorVersion) -> Result<FileRef> {
        let (project, name) = (self.project, self.name());
        let uses = |script: &FileRef| script.asset().map_or(0, |guid| project.index.links_to(guid).count());
        let old = butai_unity::old_ui_scripts(name).into_iter().rev().max_by_key(uses);
        if let Some(old) = old.filter(|_| project.editor().unwrap_or(version) < UI_PACKAGE) {
            return Ok(old);
        }
        let is_declared = |package: &str| package == UI || project.layout.declared.contains_key(package);
        let known: Vec<_> = butai_unity::package_scripts_named(name).collect();
        let present = known.iter().filter(|(_, asset)| asset.packages().any(is_declared)).map(|(guid, _)| *guid);
        let present = present.filter(|guid| defaults.is_none_or(|known| known.script == Some(*guid)));
        let mut guids: Vec<_> = self.files().filter_map(|file| file.guid()).chain(present).collect();
        guids.dedup();
        match (&guids[..], known.first()) {
            ([guid], _) => Ok(FileRef::external(*guid, SCRIPT, 3)),
            ([_, _, ..], _) => Err(self.refusal("is the name of several scripts", "add it in Unity")),
            ([], Some((_, asset))) => {
                let cause =
                    format!("is in {}, which the project does not use", Vec::from_iter(asset.packages()).join(" or "));
                Err(self.refusal(&cause, "add the package first"))
            }
            ([], None) if self.is_known() => {
                Err(self
                    .refusal("has defaults that Butai does not know", "add it in Unity, or add a prefab that has one"))
            }
            ([], None) => Err(self.unknown()),
        }
    }

    fn declared_component(&self, version: EditorVersion) -> Result<NewComponent> {
        let (scripts, id) = (self.project.scripts(), self.declared[0]);
        let (code, class, name) = (&scripts.code, Type::of(id), self.name());
        let home = code.scripts_of(id).find(|&script| scripts.script_class(script) == ScriptClass::Usable(id));
        let base = code.unity_base(&class);
        let hint = "a component's class derives from MonoBehaviour, is not abstract, and has a file of its own name";
        let home = home.filter(|&script| base.is_none_or(|it| it.is_a("MonoBehaviour")) && !code.is_for_editor(script));
        let script = scripts.asset(self.project, home.ok_or_else(|| self.refusal("cannot be a component", hint))?);
        let guid = script.guid().ok_or_else(|| self.refusal("has no GUID", "run `butai sync`"))?;

        let assembly = &code.managed_name(id)[2];
        let stated =
            if version >= STATED_CLASSES { format!("{assembly}::{}", code.full_name(id)) } else { String::new() };
        let inherited = base.and_then(|base| Defaults::named(base.name())).map(|known| known.fields(version));
        let mut values = FirstValues::new(code);
        let fields = script_header(FileRef::external(guid, SCRIPT, 3), &stated).and(inherited.unwrap_or_default());
        let (fields, mut notes) = (fields.and(values.of_class(&class, 0)), Vec::new());
        if !values.omitted.is_empty() {
            values.omitted.dedup();
            notes.push(format!(
                "Unity gives these fields of `{name}` their first values: {}",
                values.omitted.join(", ")
            ));
        }
        if !code.methods(&class, "Reset").found.is_empty() {
            notes.push(format!("`{name}` has a `Reset` method, which only Unity can run"));
        }
        let object_type = ObjectType::scripted("MonoBehaviour", Some((guid, SCRIPT)), Some(name));
        Ok(NewComponent { object_type, class_id: class::MONO_BEHAVIOUR, format: None, fields, notes })
    }
}

impl Project {
    /// The names of the components that can be added, sorted: the project's own, and then the engine's.
    #[doc(hidden)]
    pub fn addable_components(&self) -> Result<[Vec<String>; 2]> {
        let mut own: Vec<String> = self.declared_components()?.into_iter().map(Into::into).collect();
        let scripts = self.scripts();
        for script in self.script_files().filter_map(|file| scripts.script(file.guid()?)) {
            let ScriptClass::Usable(id) = scripts.script_class(script) else { continue };
            let is_component = scripts.code.unity_base(&Type::of(id)).is_none_or(|base| base.is_a("MonoBehaviour"));
            own.extend((is_component && !scripts.code.is_for_editor(script)).then(|| scripts.code.full_name(id)));
        }
        // Only Unity has its packages' scripts.
        let has_it = |known: &&Defaults| {
            (self.is_unity() || known.script.is_none()) && self.editor().is_none_or(|editor| editor >= known.since)
        };
        let engines = Defaults::components().filter(has_it).filter(|known| known.class_id != class::TRANSFORM);
        Ok([own, engines.map(|known| known.name.into()).collect()].map(|mut names| {
            names.sort_unstable();
            names.dedup();
            names
        }))
    }

    /// The version of the editor that it was last saved with.
    #[doc(hidden)]
    pub fn editor(&self) -> Option<EditorVersion> {
        self.editor_version().map(|[year, minor, _]| [year, minor])
    }

    /// The names of the classes that a component cannot be without.
    #[doc(hidden)]
    pub fn required_by(&self, component: &ObjectType) -> Vec<String> {
        let class = component.script().map(|_| (&self.scripts().code, self.scripts().class_of(component)));
        let (mut names, mut base) = (Vec::new(), component.name());
        if let Some((code, class, id)) = class.and_then(|(code, class)| Some((code, class.clone(), class.id()?))) {
            let name = |class: &Type| class.id().map_or_else(|| code.spell(class), |id| code.full_name(id));
            names.extend(code.requirements(id).iter().map(|required| name(&required.class)));
            base = code.unity_base(&class).map_or("", UnityClass::name);
        }
        let inherited = Defaults::named(base).into_iter().flat_map(|known| &known.needs);
        inherited.map(|&name| name.to_owned()).chain(names).collect()
    }

    /// Whether one GameObject cannot have components of both these scripts.
    #[doc(hidden)]
    pub fn scripts_exclude(&self, a: &ObjectType, b: &ObjectType) -> bool {
        let (scripts, classes) = (self.scripts(), [a, b].map(|script| self.scripts().class_of(script)));
        let [first, second] = classes.each_ref().map(|class| scripts.code.exclusive_base(class).map(|(id, _)| id));
        let bases = classes.each_ref().map(|class| scripts.code.unity_base(class));
        let is_single = |base: UnityClass| Defaults::named(base.name()).is_some_and(|known| known.is_single);
        (first.is_some() && first == second)
            || bases.iter().all(|base| base.is_some_and(|base| base.is_a("Graphic")))
            || (bases[0] == bases[1] && bases[0].is_some_and(is_single))
    }
}
