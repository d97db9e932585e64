//! A diff as one web page that needs nothing else. It reads without its script, which only filters.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use butai_project::AssetType;

use super::Options;
use super::findings::{self, Findings, Row};
use super::folders::folded;
use super::outline::{Section, sections};
use super::wording::{self, Pieces, Role, visible};
use crate::diff::FileDiff;
use crate::words::count;

const WIDTH: usize = 400;

/// The diff as a searchable HTML page. Save noise is in it, and hidden at first unless `options` say `all`.
pub fn html(files: &[FileDiff], options: &Options) -> String {
    let (summary, checked) = (wording::summary(files, options.all), if options.all { " checked" } else { "" });
    let mut out = format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{summary}</title><style>
{}</style></head><body>
<header><h1>{summary}</h1><input id="search" type="search" placeholder="Search files, objects and values" aria-label="Search">
<label><input id="noise" type="checkbox"{checked}> Save noise</label><output id="found" aria-live="polite"></output></header>
<main>
"#,
        include_str!("page.css"),
    );
    options.findings.iter().for_each(|findings| opening(findings, &mut out));
    for gap in &options.gaps {
        let _ = writeln!(out, r#"<p class="aside">warning: {}</p>"#, escape(&visible(gap)));
    }
    let listed = folded(files, options);
    for part in sections(&listed.iter().map(|file| &**file).collect::<Vec<_>>(), true, options.all) {
        section(&part, &mut out);
    }
    out + "</main><script>\n" + include_str!("page.js") + "</script></body></html>\n"
}

fn opening(findings: &Findings, out: &mut String) {
    let (heading, rows) = match findings {
        Ok(findings) => (findings::heading(findings), findings::rows(findings)),
        Err(cause) => (format!("The change was not checked: {}", escape(&visible(cause))), Vec::new()),
    };
    let _ = write!(out, r#"<div id="findings"><h2>{heading}</h2><ul>"#);
    for Row { severity, place, message, rule, hint } in rows {
        let [place, message, hint] = [place, message, hint].map(|text| escape(&text));
        let _ = write!(out, r#"<li class="{severity}"><i>{severity}</i> <b>{place}</b> {message}"#);
        let _ = writeln!(out, r#" <span class="aside">({rule}) {hint}</span></li>"#);
    }
    *out += "</ul></div>\n";
}

fn spelt(pieces: Pieces) -> String {
    let piece = |(role, text): (Role, String)| {
        let (open, close) = match role {
            Role::Word | Role::Place => ("", ""),
            Role::Name => ("<b>", "</b>"),
            Role::Old => ("<del>", "</del>"),
            Role::New => ("<ins>", "</ins>"),
            Role::Aside => (r#"<span class="aside">"#, "</span>"),
        };
        format!(" {open}{}{close}", escape(&text))
    };
    pieces.into_iter().map(piece).collect()
}

fn section(section: &Section<'_>, out: &mut String) {
    let shared = || section.groups.iter().map(|group| group.changes.len() * group.places.len()).sum();
    let changes = count(section.file.map_or_else(shared, |file| file.shown(false).count()), "change");
    let (path, told) = (escape(&section.title), if section.is_told { ", listed at the top" } else { "" });
    let is_open = !section.is_told || section.file.is_some_and(|file| file.pictures.iter().any(Option::is_some));
    let open = if is_open { " open" } else { "" };
    let _ =
        writeln!(out, r#"<details{open}><summary><h2>{path}</h2><span class="aside">{changes}{told}</span></summary>"#);
    section.file.inspect(|file| pictures(file, out));
    for group in &section.groups {
        let class = if group.changes.iter().all(|it| it.noise.is_some()) { r#" class="noise""# } else { "" };
        let _ = match &group.places[..] {
            [only] if only.is_empty() => write!(out, "<section{class}>"),
            [only] => write!(out, "<section{class}><h3>{}</h3>", escape(only)),
            _ => write!(
                out,
                "<section><h3>{}: {}</h3>",
                escape(&group.heading()),
                escape(&group.shortened().1.join(", "))
            ),
        };
        *out += "<ul>\n";
        for change in &group.changes {
            let (noise, sign) =
                (change.noise.map_or("", |_| " noise"), escape(&wording::sign(change.kind).to_string()));
            let _ = write!(out, r#"<li class="{}{noise}"><i aria-hidden="true">{sign}</i>"#, change.kind);
            *out += &spelt(wording::pieces(change, WIDTH));
            for content in &change.contents {
                let (title, items) = wording::content(content, WIDTH);
                let (indent, items) = (2 + 2 * content.depth.min(20), items.into_iter().map(spelt).collect::<Vec<_>>());
                let _ = write!(
                    out,
                    r#"<div style="margin-left: {indent}ch"><em>{}</em>{}</div>"#,
                    escape(&title),
                    items.join(",")
                );
            }
            *out += "</li>\n";
        }
        *out += "</ul></section>\n";
    }
    if let Some(users) = section.file.and_then(|file| wording::still_used(file, usize::MAX, escape)) {
        let _ = writeln!(out, r#"<p class="error">It is {users}</p>"#);
    }
    let notes = section.file.into_iter().flat_map(|file| &file.notes).map(|it| format!("note: {it}"));
    for remark in notes
        .chain(section.file.and_then(wording::noise))
        .chain(section.affects.iter().map(|it| format!("affects {it}")))
    {
        let _ = writeln!(out, r#"<p class="aside">{}</p>"#, escape(&visible(&remark)));
    }
    *out += "</details>\n";
}

fn pictures(file: &FileDiff, out: &mut String) {
    if file.pictures.iter().all(Option::is_none) && file.picture_notes.is_empty() {
        return;
    }
    *out += r#"<div class="pictures">"#;
    for (caption, png) in ["Before", "After"].into_iter().zip(&file.pictures) {
        if let Some(png) = png {
            let _ = write!(out, r#"<figure><img alt="{caption}" src="data:image/png;base64,"#);
            BASE64_STANDARD.encode_string(png, out);
            let _ = writeln!(out, r#""><figcaption>{caption}</figcaption></figure>"#);
        }
    }
    if file.pictures.iter().all(Option::is_some) && file.shown(false).any(|it| it.object.is_some()) {
        let keys = ["added", "removed", "changed"].map(|kind| format!(r#"<span class="{kind}">{kind}</span>"#));
        let has_nodes = matches!(AssetType::of_name(&file.path), AssetType::Scene | AssetType::Prefab);
        out.extend(has_nodes.then(|| format!(r#"<div class="legend">Outlined: {}</div>"#, keys.concat())));
    }
    for note in &file.picture_notes {
        let _ = write!(out, r#"<div class="legend">{}</div>"#, escape(&visible(note)));
    }
    *out += "</div>\n";
}

/// For text between tags. No name ever stands in an attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
