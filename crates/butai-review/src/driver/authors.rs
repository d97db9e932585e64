//! Who made each side of a conflict.

use std::path::Path;

use butai_project::Git;
use butai_unity::Document;
use foldhash::HashMap;

use crate::merge::Conflict;

/// How many of a side's commits to the file are searched.
const MOST_COMMITS: &str = "--max-count=200";

/// The commit that made one side of a conflict.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Maker {
    /// The author's name.
    pub author: String,
    /// The commit's id.
    pub commit: String,
    /// The first line of its message.
    pub subject: String,
}

/// The commits by which each side of the merge, rebase or pick that is under way changed one file.
pub(super) struct Authors {
    git: Git,
    /// Ours and theirs, newest first, each with the file's blob before and after.
    sides: [Vec<(Maker, [String; 2])>; 2],
    versions: HashMap<String, Option<Document>>,
}

impl Authors {
    /// `None` if git records no other side, as when a stash is applied.
    pub fn of(git: &Git, file: &Path) -> Option<Self> {
        let is_there = |name: &&str| git.text(["rev-parse", "--verify", "--quiet", name]).is_ok();
        let other = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"].into_iter().find(is_there)?;
        let theirs = if other == "MERGE_HEAD" { format!("HEAD..{other}") } else { format!("{other}^!") };
        let commits = |range: String| {
            let options =
                ["log", "--follow", "--no-merges", "--no-show-signature", "--raw", "--no-abbrev", MOST_COMMITS];
            let arguments = options.into_iter().chain(["--format=%x01%H%x02%aN%x02%s", &range, "--"]).map(Path::new);
            git.text(arguments.chain([file])).unwrap_or_default().split('\x01').filter_map(commit).collect()
        };
        Some(Self {
            git: git.clone(),
            sides: [format!("{other}..HEAD"), theirs].map(commits),
            versions: HashMap::default(),
        })
    }

    /// For ours and for theirs, the last commit that changed what the conflict is about, where that can be told.
    pub fn makers(&mut self, conflict: &Conflict) -> [Option<Maker>; 2] {
        let Self { git, sides, versions } = self;
        let mut state = |blob: &String| {
            let read = || Document::parse(git.through_lfs(git.run(["cat-file", "blob", blob]).ok()?, false)).ok();
            versions.entry(blob.clone()).or_insert_with(read).as_ref().and_then(|file| conflict.state_in(file))
        };
        sides.each_ref().map(|commits| match &commits[..] {
            [(only, _)] => Some(only.clone()),
            [(last, _), ..] if conflict.kind == crate::merge::ConflictKind::File => Some(last.clone()),
            _ => commits.iter().find(|(_, [old, new])| state(old) != state(new)).map(|(maker, _)| maker.clone()),
        })
    }
}

fn commit(record: &str) -> Option<(Maker, [String; 2])> {
    let mut lines = record.lines();
    let [commit, author, subject] = lines.next()?.splitn(3, '\x02').collect::<Vec<_>>()[..] else { return None };
    let [_, _, old, new, ..] = lines.find(|line| line.starts_with(':'))?.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((Maker { author: author.into(), commit: commit.into(), subject: subject.into() }, [old.into(), new.into()]))
}
