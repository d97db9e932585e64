//! Telling where an answer about references may be incomplete.

use butai_project::{Asset, Content, Error, Gap, Project};

use crate::output::{self, count};

/// Reports a Unity text file that cannot be parsed. The index finds its references all the same.
pub fn warn_if_damaged(asset: Asset<'_>) {
    if matches!(asset.content(), Content::UnityText | Content::Conflicted) {
        let parsed =
            asset.document().and_then(|it| it.validate().map_err(|error| Error::unreadable(asset.path(), &error)));
        parsed.err().inspect(output::warn_of);
    }
}

/// Says that some references cannot be seen, if that is so.
pub fn note_opaque(project: &Project) {
    let mut opaque = project.files().filter(|asset| asset.is_opaque());
    if let Some(first) = opaque.next() {
        let others = Some(opaque.count())
            .filter(|&it| it > 0)
            .map_or(String::new(), |it| format!(" and {}", count(it, "more file")));
        output::note(format_args!(
            "references in {}{others} cannot all be seen (binary, LFS pointer or unreadable)",
            first.path()
        ));
    }
}

/// Reports the first few parts that git could not give, and what followed from that.
pub fn warn_of_all(gaps: &[Gap], consequence: &str) {
    const SHOWN: usize = 5;
    gaps.iter().take(SHOWN).for_each(|gap| output::warn_of(&gap.error(consequence)));
    if gaps.len() > SHOWN {
        output::note(format_args!("and likewise {}", count(gaps.len() - SHOWN, "more path")));
    }
}

/// Warns of submodules that are not checked out and of a sparse checkout.
pub fn warn_of_absent(project: &Project, consequence: &str) {
    project.absence_warnings(consequence).iter().for_each(output::warn_of);
}

/// Says that history is cut short, if it is. An asset that was deleted before that passes for a package's.
pub fn note_shallow(project: &Project) {
    let answer = project.git().and_then(|git| git.text(["rev-parse", "--is-shallow-repository"]));
    if answer.is_ok_and(|answer| answer == "true") {
        output::note("this clone is shallow, so an unknown asset may be one that an older commit deleted");
    }
}
