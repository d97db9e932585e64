//! Records what happens in a game, and plays it back from any moment.
//!
//! A recording is a run of frames and events. A frame holds the [`Pose`] of each object that is there; an
//! [`Event`] is a spawn, a despawn, a property change, an input or a marker. Both carry the game's own timestamps.
//!
//! The [`Recorder`] only copies on the game's thread. Its worker gathers up to two seconds into a chunk, predicts
//! each column from its past, and codes what is left. A chunk opens with all that earlier events left standing, so
//! it needs no other chunk: that is what makes a seek cheap, a crash harmless and a rolling buffer possible.
//!
//! A [`Recording`] gives the [`State`] at any time. The state depends on the time alone, so seeking and playing
//! cannot disagree. A [`Player`] adds a clock, and hands out each event as the clock passes it. A [`Placer`]
//! tells where the poses are in a scene.
//!
//! `record` holds the recorder, `codec` the coding of one chunk, `file` the container around chunks, `play` the
//! reader, `analyse` statistics and alignment, and `convert` all that turns a recording into another file or compares
//! two exactly.
//!
//! ```
//! use butai_replay::{Id, Input, Player, Pose, Recorder, Recording, Settings};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("run.replay");
//! let head = Id::from(0);
//! let mut recorder = Recorder::create(&path, Settings::default())?;
//! recorder.frame(0.0, &[head], &[Pose::IDENTITY])?;
//! recorder.input(0.5, "trigger", Input::Button(true));
//! recorder.frame(1.0, &[head], &[Pose { position: [2.0, 0.0, 0.0], ..Pose::IDENTITY }])?;
//! recorder.stop()?;
//!
//! let mut player = Player::new(Recording::open(&path)?);
//! assert_eq!(player.advance(0.75)?.len(), 1);
//! assert_eq!(player.state()?.pose(head).unwrap().position, [1.5, 0.0, 0.0]);
//! # Ok::<(), butai_replay::Error>(())
//! ```

mod analyse;
mod changes;
mod chunk;
mod codec;
mod convert;
mod error;
mod event;
mod file;
mod labels;
mod ledger;
mod play;
mod pose;
mod record;
mod settings;

pub use analyse::{Absence, Aligned, Alignment, Clock, Jump, ObjectStats, Pair, PairedBy, Span, Stats};
pub use convert::{Comparison, Difference, Divergence, Imported, import_json, import_labelled_json};
pub use error::{Error, ErrorKind, Result};
pub use event::{Event, EventKind, Input};
pub use labels::{Labels, Role};
pub use play::{Frame, Item, Placer, Player, Recording, State, Summary};
pub use pose::{Id, Pose};
pub use record::{Pending, Recorder, Status};
pub use settings::{Precision, RelativeTo, Settings};
