//! Finding the clip that `render --clip` names, and posing a stage by it.

use butai_formats::{AnimatedModel, Clip, Pose};
use butai_project::{Asset, AssetType, Error, ErrorKind};
use butai_render::Stage;

use crate::output::count;
use crate::pictures::Shelf;

/// Poses the model or prefab that is on the stage. The result is a list of warnings.
pub fn pose(
    stage: &mut Stage,
    shelf: &Shelf,
    asset: Asset<'_>,
    name: &str,
    time: Option<f32>,
) -> Result<Vec<Error>, Error> {
    if !matches!(asset.asset_type(), AssetType::Prefab | AssetType::Model) {
        let error = Error::new(ErrorKind::Invalid, "only a model or a prefab can be posed by a clip");
        return Err(error.in_file(asset.path(), None).with_hint("draw the character's prefab, or leave --clip out"));
    }
    let model = shelf.assets().load::<AnimatedModel>(asset.path().as_str()).wait()?;
    let (clip, time, mut pose) = (find(shelf, asset, name)?, time.unwrap_or(0.0), Pose::new(&model));
    let is_repeated = clip.is_looping() && clip.duration() > 0.0 && time > clip.duration();
    pose.sample(&clip, if is_repeated { time % clip.duration() } else { time });
    stage.set_pose(&model, &pose);

    let warning = |what: &str, all: &[&str]| {
        let rest =
            all.len().checked_sub(2).map(|more| format!(", and {}", count(more + 1, "other"))).unwrap_or_default();
        Some(Error::new(ErrorKind::Invalid, format!("the clip `{}` {what} {}{rest}", clip.name(), all.first()?)))
    };
    let left_out: Vec<_> = clip.left_out().iter().map(String::as_str).collect();
    let hint = "a clip finds nodes by their paths; that of another humanoid is not retargeted";
    let unbound = warning("finds no node at", &model.rig().unbound(&clip)).map(|warning| warning.with_hint(hint));
    let warnings = [unbound, warning("is played without", &left_out)];
    Ok(warnings.into_iter().flatten().collect())
}

/// The asset's own clips come first, then those that it uses, then those of a file with that name.
fn find(shelf: &Shelf, asset: Asset<'_>, name: &str) -> Result<Clip, Error> {
    let clips_of = |holder: Asset<'_>| {
        let has_clips = holder.asset_type() == AssetType::Model || holder.name().ends_with(".anim");
        let loaded = has_clips.then(|| shelf.assets().load::<AnimatedModel>(holder.path().as_str()).wait());
        loaded.transpose().map(|model| model.map_or(Vec::new(), |model| model.clips().to_vec()))
    };
    let mut names = Vec::new();
    for holder in std::iter::once(asset).chain(asset.all_dependencies().into_iter().filter_map(|used| used.asset)) {
        for clip in clips_of(holder).unwrap_or_default() {
            if clip.name() == name {
                return Ok(clip);
            }
            names.push(clip.name().to_owned());
        }
    }
    if let Ok(file) = shelf.project().find_or_named(name)
        && let [only] = &clips_of(file)?[..]
    {
        return Ok(only.clone());
    }
    let hint = match butai_scene::closest(name, &names) {
        Some(near) => format!("did you mean `{near}`?"),
        None if names.is_empty() => "it has and plays none; name a file that has one clip".into(),
        None => format!("it has or plays {}", names.join(", ")),
    };
    Err(Error::new(ErrorKind::NotFound, format!("there is no clip `{name}`"))
        .in_file(asset.path(), None)
        .with_hint(hint))
}
