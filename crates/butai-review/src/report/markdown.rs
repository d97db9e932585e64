//! A diff for a pull-request comment.
//!
//! Every name stands in a code span, where no host makes a mention, link, emoji or HTML of it.

use super::Options;
use super::folders::folded;
use super::wording::{self, Role, visible};
use crate::diff::FileDiff;
use crate::words::count;

/// GitHub takes 65,536 characters in a comment. This leaves room for words of the user's own.
const MOST_BYTES: usize = 60_000;
/// The least that a file gets before the next has its turn.
const LEAST_SHARE: usize = 2_000;
/// Enough for the lines that close a file and the report.
const RESERVE: usize = 300;
const WIDTH: usize = 80;
const LONGEST_NAME: usize = 300;
/// A file with more lines starts folded.
const MOST_UNFOLDED: usize = 25;
const MOST_AFFECTED: usize = 10;
const MOST_GAPS: usize = 10;

/// The diff as Markdown, of at most 60,000 bytes. It says how much it leaves out.
pub fn markdown(files: &[FileDiff], options: &Options) -> String {
    let mut out = format!("**{}**\n", wording::summary(files));
    options.gaps.iter().take(MOST_GAPS).for_each(|gap| out += &format!("\nWarning: {}\n", code(&visible(gap))));
    if options.gaps.len() > MOST_GAPS {
        out += &format!("\n… and {}\n", count(options.gaps.len() - MOST_GAPS, "more warning"));
    }
    let files = folded(files, options);
    let bodies: Vec<_> = files.iter().map(|file| lines(file, options)).collect();
    let share = share(bodies.iter().map(|lines| lines.iter().map(String::len).sum()).collect());
    for (at, (file, lines)) in files.iter().zip(&bodies).enumerate() {
        let mut room = share;
        let fits = |line: &&String| room.checked_sub(line.len()).inspect(|&left| room = left).is_some();
        let listed: Vec<_> = lines.iter().take_while(fits).map(String::as_str).collect();
        let mut body = listed.concat();
        if listed.len() < lines.len() {
            body += &format!("- … and {}\n", count(lines.len() - listed.len(), "more line"));
        }
        if listed.len() > MOST_UNFOLDED {
            let changes = count(file.shown(options.all).count(), "change");
            body = format!("<details><summary>{changes}</summary>\n\n{body}\n</details>\n");
        }
        let section = format!("\n#### {}\n\n{body}{}", code(&visible(&file.path)), footer(file, options));
        if out.len() + section.len() + RESERVE > MOST_BYTES {
            return out
                + &format!(
                    "\n… and {}. `butai diff --html` shows everything.\n",
                    count(files.len() - at, "more file")
                );
        }
        out += &section;
    }
    out
}

/// The most bytes that one file may take, so that a large one does not crowd out the others.
fn share(mut sizes: Vec<usize>) -> usize {
    sizes.sort_unstable();
    let mut left = (MOST_BYTES * 4 / 5).saturating_sub(RESERVE * sizes.len());
    for (at, &size) in sizes.iter().enumerate() {
        let even = left / (sizes.len() - at);
        if size > even {
            return even.max(LEAST_SHARE);
        }
        left -= size;
    }
    usize::MAX
}

fn lines(file: &FileDiff, options: &Options) -> Vec<String> {
    let mut lines = Vec::new();
    for group in wording::by_node(file, options.all) {
        let node = wording::node(group[0]);
        let lead = match group.len() {
            _ if node.is_empty() => "-".into(),
            1 => format!("- {}:", code(&node)),
            _ => {
                lines.push(format!("- {}\n", code(&node)));
                "  -".into()
            }
        };
        for change in group {
            let piece =
                |(role, text): (Role, String)| format!(" {}", if role == Role::Word { text } else { code(&text) });
            lines
                .push(format!("{lead}{}\n", wording::pieces(change, WIDTH).into_iter().map(piece).collect::<String>()));
        }
    }
    lines
}

fn footer(file: &FileDiff, options: &Options) -> String {
    let mut parts: Vec<_> = file.notes.iter().map(|note| format!("Note: {}", code(&visible(note)))).collect();
    if !file.affects.is_empty() {
        let named: Vec<_> = file.affects.iter().take(MOST_AFFECTED).map(|path| code(&visible(path))).collect();
        let rest = Some(file.affects.len() - named.len()).filter(|&it| it > 0).map(|it| format!(" and {it} more"));
        parts.push(format!("Affects {}{}", named.join(", "), rest.unwrap_or_default()));
    }
    parts.extend(wording::noise(file).filter(|_| !options.all).map(|it| format!("<sub>{it}</sub>")));
    parts.iter().map(|part| format!("\n{part}\n")).collect()
}

/// A code span that no run of backticks in `text` can close.
fn code(text: &str) -> String {
    let text = match text.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => &format!("{}…", &text[..end]),
        None => text,
    };
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}
