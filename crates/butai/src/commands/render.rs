//! `butai render`

use std::path::PathBuf;

use butai_scene::Color;

use crate::context::Context;
use crate::failure::Outcome;

/// Draw a scene, prefab, model, material or effect as a PNG file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai render harbour -o harbour.png\n  \
    butai render harbour --frame Town/Dock --from 40,30 --background none -o dock.png\n  \
    butai render Fox.glb --clip Run --time 0.3 -o fox.png")]
pub struct Args {
    /// A path, GUID, address or unique file name
    asset: String,

    /// The file to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,

    /// The width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],

    /// Look through this camera [default: the main one]
    #[arg(long, value_name = "OBJECT", conflicts_with_all = ["frame", "from"])]
    camera: Option<String>,

    /// Use no camera, and fill the picture with this object, or with everything
    #[arg(long, value_name = "OBJECT")]
    frame: Option<Option<String>>,

    /// Frame from this side: the degrees to look right of forward, and down
    #[arg(long, value_name = "YAW,PITCH", allow_hyphen_values = true, value_parser = angles)]
    from: Option<[f32; 2]>,

    /// Pose a model or prefab by this clip: the name of one that it has or plays, or a file
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,

    /// Show the clip and particles at this time after their start [default: the clip's start; in full swing]
    #[arg(long, value_name = "SECONDS", value_parser = number)]
    time: Option<f32>,

    /// Brighten or darken; each stop doubles the light
    #[arg(long, value_name = "STOPS", default_value = "0", allow_hyphen_values = true, value_parser = number)]
    exposure: f32,

    /// The light from everywhere, as RRGGBB [default: the scene's]
    #[arg(long, value_name = "COLOUR", value_parser = color)]
    ambient: Option<Color>,

    /// The colour behind everything, as RRGGBB, RRGGBBAA or none [default: the camera's]
    #[arg(long, value_name = "COLOUR", value_parser = color)]
    background: Option<Color>,

    /// Do not smooth edges, which is about four times as quick
    #[arg(long)]
    no_antialias: bool,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height above 0, such as 800x600")
}

fn number(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite()).ok_or("expected a number")
}

fn angles(text: &str) -> Result<[f32; 2], &'static str> {
    let (yaw, pitch) = text.split_once(',').ok_or("expected two angles, such as -30,20")?;
    Ok([number(yaw)?, number(pitch)?])
}

fn color(text: &str) -> Result<Color, &'static str> {
    let digits = if text == "none" { "00000000" } else { text.trim_start_matches('#') };
    let is_hex = matches!(digits.len(), 6 | 8) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let bits = u32::from_str_radix(&format!("{digits:f<8}"), 16).ok().filter(|_| is_hex);
    let bits = bits.ok_or("expected six or eight hex digits, such as 203040, or none")?;
    Ok(Color::from_srgb(bits.to_be_bytes().map(|part| f32::from(part) / 255.0)))
}

#[cfg(not(feature = "gui"))]
impl Args {
    pub fn run(self, _: &mut Context) -> Outcome {
        Err(crate::failure::needs_gui("render"))
    }
}

#[cfg(feature = "gui")]
mod drawing {
    use std::io::Write;

    use butai_project::{Error, ErrorKind, write_atomically};
    use butai_render::{Renderer, Stage, View};
    use butai_scene::NodeId;
    use serde_json::json;

    use super::{Args, Context, Outcome};
    use crate::failure::Answer;
    use crate::output::{self, PATH, count};
    use crate::pictures::{Shelf, Subject, explain};
    use crate::{clips, names};

    /// More would scroll the result away.
    const MOST_WARNINGS: usize = 8;

    impl Args {
        pub fn run(self, context: &mut Context) -> Outcome {
            if !self.output.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")) {
                let error = Error::new(ErrorKind::Invalid, "only PNG files are written");
                return Err(error.in_file(self.output.display(), None).with_hint("end the name with .png").into());
            }
            // Opening a device takes about as long as opening a large project.
            let open = || -> Result<_, Error> {
                let shelf = Shelf::new(context.project_for(false)?)?;
                let subject = shelf.subject(names::asset(shelf.project(), &self.asset)?)?;
                Ok((shelf, subject))
            };
            let (opened, renderer) = std::thread::scope(|scope| {
                let renderer = scope.spawn(Renderer::headless);
                (open(), renderer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            });
            let (shelf, subject) = opened?;
            let mut stage = subject.stage(&renderer.map_err(explain)?, &shelf);
            self.time.into_iter().for_each(|seconds| stage.set_time(seconds.into()));
            let pose = |name: &String| {
                clips::pose(&mut stage, &shelf, names::asset(shelf.project(), &self.asset)?, name, self.time)
            };
            let unplayed = self.clip.as_ref().map(pose).transpose()?.unwrap_or_default();
            stage.set_screen_size(Some(self.size));

            let mut settings = shelf.settings();
            (settings.fxaa, settings.supersampling) = (!self.no_antialias, !self.no_antialias);
            (settings.exposure, settings.ambient, settings.background) = (self.exposure, self.ambient, self.background);
            let (view, camera) = self.view(&subject, &stage)?;
            // It is made for the camera's distance, and could hide all from further away.
            settings.fog = camera.is_some();
            let picture = stage.capture(&view, self.size, &settings).map_err(explain)?;
            write_atomically(&context.path(&self.output), &picture.to_png())
                .map_err(|error| Error::io(self.output.display(), &error))?;

            let camera = camera.and_then(|id| Some(subject.scene().get(id)?.path()));
            let blank =
                stage.why_blank(&picture, &view, &settings).map(|reason| format!("the picture is blank: {reason}"));
            let undrawn = stage.problems().into_iter().map(|it| it.in_scene(subject.scene()).into());
            let problems: Vec<Error> = unplayed.into_iter().chain(undrawn).collect();
            let ([width, height], is_empty) = (self.size, stage.bounds(None).is_none());
            if context.json {
                let path = self.output.to_string_lossy();
                return Answer::Yes.after(context.out.json(&json!({
                    "path": path, "width": width, "height": height, "camera": camera, "empty": is_empty, "blank": blank,
                    "warnings": output::problems_json(&problems),
                })));
            }
            let shown = &problems[..problems.len().min(MOST_WARNINGS)];
            for (at, problem) in shown.iter().enumerate() {
                // One hint serves a run of like problems.
                match shown.get(at + 1).is_some_and(|next| next.hint() == problem.hint()) {
                    true => output::warn(problem),
                    false => output::warn_of(problem),
                }
            }
            if let more @ 1.. = problems.len().saturating_sub(MOST_WARNINGS) {
                output::warn(format_args!("and {}; --json lists them all", count(more, "more problem")));
            }
            blank.into_iter().for_each(output::warn);
            let seen = camera.map_or(String::new(), |camera| format!(", through {}", output::Safe(camera)));
            Answer::Yes.after(writeln!(context.out, "{}: {width} × {height}{seen}", PATH.of(self.output.display())))
        }

        /// The view, and the camera whose it is.
        fn view(&self, subject: &Subject, stage: &Stage) -> Result<(View, Option<NodeId>), Error> {
            let aspect = self.size[0] as f32 / self.size[1] as f32;
            if let Some(name) = &self.camera {
                let node = subject.node(name)?;
                return stage.camera_view(node, aspect).map(|view| (view, Some(node))).ok_or_else(|| {
                    let cameras = subject.scene().nodes().filter(|node| node.camera().is_some());
                    let hint = match cameras.take(5).map(|node| node.path()).collect::<Vec<_>>().join(", ") {
                        none if none.is_empty() => "there is none: leave --camera out".into(),
                        some => format!("name one of: {some}"),
                    };
                    Error::new(ErrorKind::NotFound, format!("`{name}` has no camera")).with_hint(hint)
                });
            }
            if self.frame.is_none() && self.from.is_none() {
                let view = stage.default_view(aspect);
                return Ok((view, stage.main_camera().filter(|&it| stage.camera_view(it, aspect) == Some(view))));
            }
            let mut orbit = stage.overview(aspect);
            if let Some([yaw, pitch]) = self.from {
                (orbit.yaw, orbit.pitch) = (yaw, pitch);
            }
            let node = self.frame.iter().flatten().next().map(|name| subject.node(name)).transpose()?;
            stage.frame(&mut orbit, node, aspect);
            Ok((orbit.view(aspect), None))
        }
    }
}
