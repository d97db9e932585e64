//! A diff as one web page that needs nothing else. It reads without its script, which only filters.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use butai_project::AssetType;

use super::Options;
use super::folders::folded;
use super::wording::{self, Role, visible};
use crate::diff::FileDiff;
use crate::words::count;

const WIDTH: usize = 400;

/// The diff as a searchable HTML page. Save noise is in it, and hidden at first unless `options` say `all`.
pub fn html(files: &[FileDiff], options: &Options) -> String {
    let (summary, checked) = (wording::summary(files), if options.all { " checked" } else { "" });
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
    for gap in &options.gaps {
        let _ = writeln!(out, r#"<p class="aside">warning: {}</p>"#, escape(&visible(gap)));
    }
    folded(files, options).iter().for_each(|file| section(file, &mut out));
    out + "</main><script>\n" + include_str!("page.js") + "</script></body></html>\n"
}

fn section(file: &FileDiff, out: &mut String) {
    let (path, changes) = (escape(&visible(&file.path)), count(file.shown(false).count(), "change"));
    let _ = writeln!(out, r#"<details open><summary><h2>{path}</h2><span class="aside">{changes}</span></summary>"#);
    pictures(file, out);
    for group in wording::by_node(file, true) {
        let class = if group.iter().all(|it| it.noise.is_some()) { r#" class="noise""# } else { "" };
        let _ = write!(out, "<section{class}>");
        if !group[0].node.is_empty() {
            let _ = write!(out, "<h3>{}</h3>", escape(&wording::node(group[0])));
        }
        *out += "<ul>\n";
        for change in group {
            let (noise, sign) =
                (change.noise.map_or("", |_| " noise"), escape(&wording::sign(change.kind).to_string()));
            let _ = write!(out, r#"<li class="{}{noise}"><i aria-hidden="true">{sign}</i>"#, change.kind);
            for (role, text) in wording::pieces(change, WIDTH) {
                let (open, close) = match role {
                    Role::Word => ("", ""),
                    Role::Name => ("<b>", "</b>"),
                    Role::Old => ("<del>", "</del>"),
                    Role::New => ("<ins>", "</ins>"),
                    Role::Aside => (r#"<span class="aside">"#, "</span>"),
                };
                let _ = write!(out, " {open}{}{close}", escape(&text));
            }
            *out += "</li>\n";
        }
        *out += "</ul></section>\n";
    }
    let notes = file.notes.iter().map(|it| format!("note: {it}")).chain(wording::noise(file));
    for remark in notes.chain(file.affects.iter().map(|it| format!("affects {it}"))) {
        let _ = writeln!(out, r#"<p class="aside">{}</p>"#, escape(&visible(&remark)));
    }
    *out += "</details>\n";
}

fn pictures(file: &FileDiff, out: &mut String) {
    if file.pictures.iter().all(Option::is_none) {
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
    *out += "</div>\n";
}

/// For text between tags. No name ever stands in an attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
