//! Making a folder a project.

use std::fs;
use std::path::Path;

use crate::config::{CONFIG_FILE, Config, DEFAULT_ROOT, UNITY_META};
use crate::transaction::lock;
use crate::{Error, ErrorKind, Options, Project, Result, SyncOptions, SyncReport, locate, paths};

/// What [`Project::init`] writes into a new `butai.toml`.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct InitOptions {
    /// The folders that hold assets. The default is `Assets`, in whichever letter case it exists.
    pub roots: Vec<String>,
    /// The extension of metas, if not `meta`.
    pub meta_extension: Option<String>,
    /// Only report what would be done.
    pub dry_run: bool,
}

/// What [`Project::init`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InitReport {
    /// Whether `butai.toml` was written. A folder that is a project already keeps its settings.
    pub is_new: bool,
    /// Whether it is a Unity project.
    pub is_unity: bool,
    /// What was done to metas.
    pub sync: SyncReport,
}

impl Project {
    /// Makes `folder` a native project, unless it is a project or lies among the assets of one, and runs
    /// [`sync`](Self::sync).
    pub fn init(folder: impl AsRef<Path>, init: &InitOptions, options: Options) -> Result<InitReport> {
        let folder = folder.as_ref();
        let root = dunce::canonicalize(folder).map_err(|error| Error::io(folder.display(), &error))?;
        // Only this command can settle an earlier one that was killed before the folder was a project.
        let notices = if init.dry_run || locate::is_project(&root) { Vec::new() } else { lock::recover(&root)? };
        // Settings of a native project make one even of a package.
        let is_plain = init.roots.is_empty() && init.meta_extension.is_none();
        let around = locate::root_above(&root).filter(|&above| is_plain || locate::is_project(above));
        let around =
            around.map(|above| Self::open_at(above.into(), above.into(), Config::read(above)?, options.clone()));
        let holds_folder = |project: &Self| {
            paths::relative(project.root(), &root)
                .is_some_and(|it| it.is_empty() || project.layout.root_of(&it).is_some())
        };
        let sync_options = SyncOptions { dry_run: init.dry_run, ..SyncOptions::default() };
        let mut report = match around.transpose()?.filter(holds_folder) {
            Some(project) => {
                let project = project.unless_reconfigured(init)?;
                InitReport { is_new: false, is_unity: project.is_unity(), sync: project.sync(&sync_options)? }
            }
            None => create(&root, init, &sync_options, options)?,
        };
        report.sync.warnings.extend(notices);
        Ok(report)
    }

    fn unless_reconfigured(self, init: &InitOptions) -> Result<Self> {
        let rules = &self.layout.rules;
        let same_roots = init.roots.is_empty() || init.roots.iter().map(|it| paths::tidy(it)).eq(rules.roots.clone());
        if same_roots
            && init.meta_extension.as_ref().is_none_or(|it| it.trim_start_matches('.') == rules.meta_extension)
        {
            return Ok(self);
        }
        Err(Error::new(ErrorKind::Refused, "this is a project already, with other settings").with_hint(
            match self.is_unity() {
                true => "in a Unity project, Unity decides where assets lie and how metas are named",
                false => "change `roots` or `meta-extension` in butai.toml, and run `butai sync`",
            },
        ))
    }
}

fn create(root: &Path, init: &InitOptions, sync_options: &SyncOptions, options: Options) -> Result<InitReport> {
    let mut roots = init.roots.clone();
    if roots.is_empty() {
        let names = fs::read_dir(root).into_iter().flatten().flatten().flat_map(|it| it.file_name().into_string());
        let present = names.filter(|name| name.eq_ignore_ascii_case(DEFAULT_ROOT)).min();
        // A project here would hide the one below from every later command.
        if let Some(below) = present.is_none().then(|| locate::projects_below(root).into_iter().next()).flatten() {
            let below = paths::relative(root, &below).unwrap_or_default();
            return Err(Error::new(ErrorKind::Refused, format!("there is a project in {below} already"))
                .with_hint(format!("run `butai -C {below} init`, or name this folder's own assets with --root")));
        }
        roots.push(present.unwrap_or_else(|| DEFAULT_ROOT.into()));
    }
    let text = settings(&roots, init.meta_extension.as_deref().unwrap_or(UNITY_META));
    let config = Config::parse(&text)
        .map_err(|it| Error::new(it.kind(), it.cause()).with_hint(it.hint().unwrap_or_default()))?;
    let folders = config.files.roots.clone();
    let project = Project::open_at(root.into(), root.into(), config, options)?;
    let mut transaction = project.transaction()?;
    folders.iter().try_for_each(|folder| transaction.create_folder(folder))?;
    transaction.create(CONFIG_FILE, text)?;
    let mut sync = project.sync_where(&mut transaction, sync_options, |_| true)?;
    if !init.dry_run {
        sync.warnings.extend(transaction.commit("creation of the project")?);
    }
    Ok(InitReport { is_new: true, is_unity: project.is_unity(), sync })
}

fn settings(roots: &[String], meta_extension: &str) -> String {
    // A JSON string is a TOML string too.
    let quoted = |text: &str| serde_json::Value::from(text.replace('\\', "/")).to_string();
    let roots: Vec<_> = roots.iter().map(|root| quoted(root)).collect();
    format!(
        "\
# Butai's settings. Commit this file and the metas. Every key is optional.
version = 1

# The folders that hold assets.
roots = [{}]

# Only files with these extensions are assets, as in [\"png\", \"wav\"]. With none, all are.
extensions = []

# Files and folders that are no assets, as in [\"*.psd\", \"Assets/Drafts/\"].
ignore = []

# Change this if another tool, such as Bevy, writes .meta files of its own.
meta-extension = {}

# Besides debug and release. Under each, an address can lead to another file.
profiles = []
",
        roots.join(", "),
        quoted(meta_extension)
    )
}
