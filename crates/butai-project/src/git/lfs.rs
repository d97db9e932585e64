//! The content behind a Git LFS pointer.

use std::io::Write;
use std::process::Stdio;

use butai_unity::ReadErrorKind;

use super::Git;

/// The object id and size that a pointer states.
fn parse(bytes: &[u8]) -> Option<(&str, usize)> {
    let text = str::from_utf8(bytes.get(..1024).unwrap_or(bytes)).ok()?.strip_prefix("version https://git-lfs")?;
    // One that a merge has left in conflict states two objects, and stands for neither.
    butai_unity::classify(bytes).err().filter(|error| error.kind() == ReadErrorKind::LfsPointer)?;
    let value = |key| text.lines().find_map(|line| line.strip_prefix(key)).map(str::trim);
    let id = value("oid sha256:").filter(|id| id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    Some((id, value("size ")?.parse().ok()?))
}

impl Git {
    /// The content that `bytes` stand for if they are an LFS pointer and this clone has that content; otherwise
    /// `bytes` themselves. With `fetch`, the user's `git lfs` may download what is absent.
    pub fn through_lfs(&self, bytes: Vec<u8>, fetch: bool) -> Vec<u8> {
        let Some((id, size)) = parse(&bytes) else { return bytes };
        let stored = || {
            let storage = self.text(["config", "--default", "lfs", "lfs.storage"]).ok()?;
            let objects =
                self.top.join(self.text(["rev-parse", "--git-common-dir"]).ok()?).join(storage).join("objects");
            std::fs::read(objects.join(&id[..2]).join(&id[2..4]).join(id)).ok()
        };
        let smudged = || {
            let mut command = self.command();
            command.args(["lfs", "smudge"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
            let mut child = command.spawn().ok()?;
            let sent = child.stdin.take()?.write_all(&bytes);
            child
                .wait_with_output()
                .ok()
                .filter(|output| sent.is_ok() && output.status.success())
                .map(|output| output.stdout)
        };
        let is_whole = |content: &Vec<u8>| content.len() == size;
        stored().filter(is_whole).or_else(|| fetch.then(smudged)?.filter(is_whole)).unwrap_or(bytes)
    }
}
