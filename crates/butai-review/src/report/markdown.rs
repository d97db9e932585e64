//! A diff for a pull-request comment.
//!
//! Every name stands in a code span, where no host makes a mention, link, emoji or HTML of it.

use super::Options;
use super::findings::{self, Findings};
use super::folders::folded;
use super::outline::{Section, sections};
use super::wording::{self, Pieces, Role, some_of, visible};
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
const MOST_VALUES: usize = 20;
/// The findings leave the rest to the changes.
const MOST_FINDING_BYTES: usize = 10_000;

/// The diff as Markdown, of at most 60,000 bytes. It says how much it leaves out.
pub fn markdown(files: &[FileDiff], options: &Options) -> String {
    let mut out = format!("**{}**\n", wording::summary(files, options.all));
    out.extend(options.findings.as_ref().map(opening));
    options.gaps.iter().take(MOST_GAPS).for_each(|gap| out += &format!("\nWarning: {}\n", code(&visible(gap))));
    if options.gaps.len() > MOST_GAPS {
        out += &format!("\n… and {}\n", count(options.gaps.len() - MOST_GAPS, "more warning"));
    }
    let listed = folded(files, options);
    let mut files = sections(&listed.iter().map(|file| &**file).collect::<Vec<_>>(), options.all, options.all);
    files.retain(|section| !section.is_told);
    let bodies: Vec<_> = files.iter().map(lines).collect();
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
            let changes = count(file.groups.iter().map(|group| group.changes.len()).sum(), "change");
            body = format!("<details><summary>{changes}</summary>\n\n{body}\n</details>\n");
        }
        let title = if file.file.is_some() { code(&file.title) } else { file.title.clone() };
        let section = format!("\n#### {title}\n\n{body}{}", footer(file, options));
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

fn opening(findings: &Findings) -> String {
    let findings = match findings {
        Ok(findings) => findings,
        Err(cause) => return format!("\n**The change was not checked:** {}\n", code(&visible(cause))),
    };
    let rows = findings::rows(findings);
    let mut out = if rows.is_empty() { "\n{}.\n" } else { "\n#### {}\n\n" }.replace("{}", &findings::heading(findings));
    for (at, row) in rows.iter().enumerate() {
        if out.len() > MOST_FINDING_BYTES {
            return out
                + &format!("- … and {}; `butai check --since` lists them\n", count(rows.len() - at, "more finding"));
        }
        out += &format!("- **{}** {}: {} ({})\n", row.severity, code(&row.place), code(&row.message), row.rule);
    }
    out
}

fn spelt(pieces: Pieces) -> String {
    let piece = |(role, text): (Role, String)| format!(" {}", if role == Role::Word { text } else { code(&text) });
    pieces.into_iter().map(piece).collect()
}

fn lines(section: &Section<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for group in &section.groups {
        let (indent, lead) = match (&group.places[..], group.changes.len()) {
            ([only], _) if only.is_empty() => ("", "-".into()),
            ([only], 1) => ("", format!("- {}:", code(only))),
            (places, _) => {
                lines.push(match places {
                    [only] => format!("- {}\n", code(only)),
                    _ => format!(
                        "- {}: {}\n",
                        code(&group.heading()),
                        some_of(&group.shortened().1, MOST_AFFECTED, code)
                    ),
                });
                ("  ", "-".into())
            }
        };
        for change in &group.changes {
            lines.push(format!("{indent}{lead}{}\n", spelt(wording::pieces(change, WIDTH))));
            for content in &change.contents {
                let (title, items) = wording::content(content, WIDTH);
                let title = if title.is_empty() { title } else { format!(" **{}**", code(&title)) };
                let more = items.len().checked_sub(MOST_VALUES + 1).map(|more| format!(" and {} more", more + 1));
                let items: Vec<_> = items.into_iter().take(MOST_VALUES).map(spelt).chain(more).collect();
                lines.push(format!("{indent}  {}-{title}{}\n", "  ".repeat(content.depth.min(8)), items.join(",")));
            }
        }
    }
    lines
}

fn footer(section: &Section<'_>, options: &Options) -> String {
    let (mut parts, name) = (Vec::new(), |path: &str| code(&visible(path)));
    if let Some(file) = section.file {
        parts.extend(wording::still_used(file, MOST_AFFECTED, code).map(|users| format!("Warning: it is {users}")));
        parts.extend(file.notes.iter().map(|note| format!("Note: {}", name(note))));
    }
    if !section.affects.is_empty() {
        parts.push(format!("Affects {}", some_of(&section.affects, MOST_AFFECTED, name)));
    }
    parts.extend(section.file.and_then(wording::noise).filter(|_| !options.all).map(|it| format!("<sub>{it}</sub>")));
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
