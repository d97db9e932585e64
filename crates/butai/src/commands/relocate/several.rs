//! Several sources at once. All are planned before any is touched, and then each is a change of its own.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};

use butai_project::{Asset, Breakage, Content, Error, ErrorKind, Plan, Project};
use butai_scene::fold_name;
use serde_json::{Value, json};

use super::{COPY, Manner, Planner, Verb, entry, write_breakage, write_folders, write_plan};
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output;

pub(super) struct Batch<'a> {
    pub manner: &'a Manner,
    pub verb: Verb,
    /// None for a removal.
    pub to: Option<&'a str>,
    pub planner: Planner,
}

/// What has been told so far.
struct Report<'a> {
    context: &'a mut Context,
    verb: Verb,
    /// The lists of all plans, joined.
    json: Value,
    warnings: Vec<Error>,
}

impl Batch<'_> {
    pub fn run(&self, context: &mut Context, project: &Project, mut sources: Vec<Asset<'_>>) -> Outcome {
        // A shell's glob names each meta too, and may name what is in a folder beside that folder.
        let named: BTreeSet<_> = sources.iter().map(|it| it.path()).collect();
        let mut seen = BTreeSet::new();
        sources.retain(|it| !folders_above(&it.path()).any(|it| named.contains(it)) && seen.insert(it.path()));
        let plans = sources.iter().map(|&source| self.plan(source)).collect::<Result<Vec<_>, _>>()?;
        require_apart(&plans)?;

        let json = json!({"done": false, "assets": [], "folders": [], "rewritten": [], "broken": []});
        let mut report = Report { context, verb: self.verb, json, warnings: Vec::new() };
        let breakages: Vec<_> = plans.iter().map(|plan| self.breakages(project, plan, &named)).collect();
        let mut verdict = plans.iter().zip(&breakages).try_for_each(|(plan, broken)| self.verdict(plan, broken));
        if verdict.is_err() || self.manner.dry_run {
            for (at, (plan, broken)) in plans.iter().zip(&breakages).enumerate() {
                // All go into one folder, so all would make the same.
                report.add(plan, broken, false, self.manner.dry_run, at == 0)?;
            }
        } else {
            for (at, planned) in plans.iter().enumerate() {
                let step = project.reopen().and_then(|now| {
                    let plan = self.plan_again(&now, planned)?;
                    let broken = self.breakages(&now, &plan, &named);
                    self.verdict(&plan, &broken)?;
                    report.warnings.extend(plan.force()?);
                    Ok(report.add(&plan, &broken, true, true, true))
                });
                match step {
                    Ok(printed) => printed?,
                    Err(error) => {
                        let (past, all, next) = (self.verb[1], plans.len(), source_of(planned));
                        report.context.out.flush()?;
                        output::note(format_args!("{past} {at} of {all} sources, and stopped at {next}"));
                        verdict = Err(error);
                        break;
                    }
                }
            }
            report.json["done"] = verdict.is_ok().into();
        }
        report.finish(self.manner.dry_run)?;
        Ok(verdict.map(|()| Answer::Yes)?)
    }

    /// The plan that puts `source` into the folder `to`, whether that exists or not.
    fn plan<'p>(&self, source: Asset<'p>) -> Result<Plan<'p>, Error> {
        let Some(to) = self.to.filter(|to| !to.is_empty()) else { return (self.planner)(source, "") };
        let folder = to.trim_end_matches(['/', '\\']);
        let into = |name: &str| (self.planner)(source, &format!("{folder}/{name}"));
        // A folder would take the place of one that is missing, and go inside a namesake in one that is there.
        let plan = match source.content() {
            Content::Folder => Some(into(source.name())?).filter(|it| !it.new_folders().is_empty()),
            _ => None,
        };
        let plan = plan.map_or_else(|| into(""), Ok)?;
        if folder == to && !plan.new_folders().is_empty() {
            let error = Error::new(ErrorKind::Refused, "several sources need a folder to go into, and this is none");
            return Err(error.in_file(to, None).with_hint("end the name with `/` to have the folder made"));
        }
        Ok(plan)
    }

    /// The same plan, after those before it have changed the project.
    fn plan_again<'p>(&self, now: &'p Project, planned: &Plan<'_>) -> Result<Plan<'p>, Error> {
        let plan = now.at_path(source_of(planned)).map(|source| self.plan(source)).transpose()?;
        plan.filter(|plan| target_of(plan) == target_of(planned)).ok_or_else(|| {
            let error = Error::new(ErrorKind::Refused, "this or its destination has changed meanwhile");
            error.in_file(source_of(planned), None).with_hint("run the command again for the sources that are left")
        })
    }

    /// A use by a file that is removed as well breaks nothing.
    fn breakages(&self, project: &Project, plan: &Plan<'_>, named: &BTreeSet<String>) -> Vec<Breakage> {
        let goes_too = |file: &str| {
            let path = project.at_path(file).map_or_else(|| file.into(), Asset::path);
            self.to.is_none() && (named.contains(&path) || folders_above(&path).any(|it| named.contains(it)))
        };
        plan.breakages().iter().filter(|it| !goes_too(&it.file)).cloned().collect()
    }

    fn verdict(&self, plan: &Plan<'_>, broken: &[Breakage]) -> Result<(), Error> {
        if self.manner.force || broken.is_empty() { Ok(()) } else { plan.require_harmless() }
    }
}

impl Report<'_> {
    fn add(
        &mut self,
        plan: &Plan<'_>,
        broken: &[Breakage],
        is_done: bool,
        is_listed: bool,
        with_folders: bool,
    ) -> io::Result<()> {
        self.warnings.extend(plan.warnings().iter().filter(|_| is_listed || self.context.json).cloned());
        if self.context.json {
            let mut entry = entry(plan, broken, is_done, self.verb != COPY || is_done);
            for key in ["assets", "rewritten", "broken"].into_iter().chain(with_folders.then_some("folders")) {
                if let (Value::Array(all), Value::Array(own)) = (&mut self.json[key], &mut entry[key]) {
                    all.append(own);
                }
            }
            return Ok(());
        }
        let out = &mut self.context.out;
        if is_listed && with_folders {
            write_folders(out, plan, is_done)?;
        }
        if is_listed {
            write_plan(out, plan, self.verb, is_done)?;
        }
        broken.iter().try_for_each(|it| write_breakage(out, it, self.verb, is_done))?;
        out.flush()
    }

    fn finish(mut self, is_dry_run: bool) -> io::Result<()> {
        if self.context.json {
            self.json["warnings"] = output::problems_json(&self.warnings);
            self.json["dry_run"] = is_dry_run.into();
            self.context.out.json(&self.json)?;
        }
        self.context.out.flush()?;
        self.warnings.iter().for_each(output::warn_of);
        Ok(())
    }
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

fn source_of<'a>(plan: &'a Plan<'_>) -> &'a str {
    plan.assets().first().map_or("", |it| &it.from)
}

fn target_of<'a>(plan: &'a Plan<'_>) -> Option<&'a str> {
    plan.assets().first()?.to.as_deref()
}

/// Fails if two sources would get one name.
fn require_apart(plans: &[Plan<'_>]) -> Result<(), Error> {
    let mut taken = HashMap::new();
    for (plan, target) in plans.iter().filter_map(|plan| Some((plan, target_of(plan)?))) {
        if let Some(other) = taken.insert(fold_name(target), source_of(plan)) {
            let error = Error::new(ErrorKind::Refused, format!("both {other} and {} would go here", source_of(plan)));
            return Err(error.in_file(target, None).with_hint("give one of them another name first"));
        }
    }
    Ok(())
}
