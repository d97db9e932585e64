//! Paths that lead nowhere: those of build scenes, and those embedded in models and effects.

use super::{Finding, Rule, Severity, metas};
use crate::Project;
use crate::embedded::StrayPath;

pub(super) fn findings(project: &Project) -> Vec<Finding> {
    let mut findings = Vec::new();
    build_scenes(project, &mut findings);
    findings.extend(project.stray_paths().into_iter().filter(|it| metas::is_own(it.user)).map(|it| embedded(&it)));
    findings
}

fn embedded(stray: &StrayPath<'_>) -> Finding {
    let (rule, severity) = match (stray.is_optional, stray.user.project().is_unity()) {
        (false, _) => (Rule::MissingAsset, Severity::Error),
        (true, false) => (Rule::MissingAsset, Severity::Warning),
        (true, true) => (Rule::StalePath, Severity::Note),
    };
    let finding = match stray.other_case {
        Some(found) => {
            let message = format!("the path `{}` leads to {} only where case is ignored", stray.path, found.path());
            Finding::new(Rule::CaseConflict, severity, message, "rename the file to match, or export this one again")
        }
        None => {
            let message = format!("the embedded path `{}` leads nowhere", stray.path);
            let hint = match stray.line {
                Some(_) => format!("put the file at {}, or correct the path", stray.place()),
                None => format!("put the file at {}, or export this one again", stray.place()),
            };
            let is_absolute = stray.path.starts_with('/') || stray.path.contains(':');
            Finding::new(
                rule,
                severity,
                message,
                if is_absolute { "export this file again, with relative paths" } else { &hint },
            )
        }
    };
    finding.in_asset(stray.user).on_line(stray.line.unwrap_or(0)).keyed(stray.path)
}

fn build_scenes(project: &Project, findings: &mut Vec<Finding>) {
    let Some((settings, scenes)) = project.build_scenes() else { return };
    let is_in_absent_package = |path: &str| path.starts_with("Packages/") && project.layout.real_path(path).is_none();
    for scene in scenes.iter().filter(|it| it.asset.is_none() && !it.path.is_empty() && !is_in_absent_package(&it.path))
    {
        let (severity, which) = if scene.is_enabled { (Severity::Error, "") } else { (Severity::Warning, "disabled ") };
        let message = format!("the {which}build scene {} does not exist", scene.path);
        let finding =
            Finding::new(Rule::MissingAsset, severity, message, "restore it, or remove it from the build's scenes");
        findings.push(
            finding.in_asset(settings).on_line(scene.line).at("", "m_Scenes").about(scene.guid).keyed(&scene.path),
        );
    }
}
