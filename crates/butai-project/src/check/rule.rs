//! The sorts of finding, and how much each matters.

use std::fmt;

/// How much a finding matters. It prints as its name in lower case.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Severity {
    /// Normal in a healthy project.
    Note,
    /// Untidy, or a fault that cannot be proven.
    Warning,
    /// A proven fault.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

macro_rules! rules {
    ($($variant:ident $id:literal $summary:literal,)*) => {
        /// What a finding is about. It prints as its [`id`](Self::id).
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $summary] $variant,)*
        }

        impl Rule {
            /// Every rule. Causes come before the findings that they lead to.
            pub const ALL: &[Rule] = &[$(Rule::$variant),*];

            /// The name in output and in `butai.toml`, such as `missing-asset`.
            pub fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }

            /// What the rule finds, in one sentence.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }
        }
    };
}

rules! {
    ConflictMarkers "conflict-markers" "A file holds the markers of an unfinished merge.",
    UnreadableFile "unreadable-file" "A file is damaged, or cannot be opened.",
    AmbiguousGuid "ambiguous-guid" "A meta states two GUIDs.",
    DuplicateGuid "duplicate-guid" "Several assets have one GUID.",
    DuplicateAddress "duplicate-address" "Several assets have one address.",
    DuplicateFileId "duplicate-file-id" "Two objects of a file have one fileID.",
    MissingMeta "missing-meta" "A file or folder has no meta.",
    OrphanMeta "orphan-meta" "A meta has no file or folder.",
    CaseConflict "case-conflict" "Two names differ only in letter case.",
    PrefabCycle "prefab-cycle" "A prefab contains itself.",
    BrokenHierarchy "broken-hierarchy" "Parents, children or components disagree about one another.",
    MissingAsset "missing-asset" "A script, prefab or other asset is used and does not exist.",
    MissingObject "missing-object" "A reference names an object that its file does not have.",
    StrandedAddition "stranded-addition" "Something was added to a part that its prefab no longer has.",
    UnknownAsset "unknown-asset" "An asset is not in this checkout, and a package may provide it.",
    StalePath "stale-path" "A model names a file by a path that leads nowhere, and is imported without it.",
    StaleOverride "stale-override" "Overrides of a prefab instance have no effect.",
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}
