//! A game project on disk: every asset by GUID, every reference, and every scene as Unity would show it.
//!
//! [`Project::open`] finds the project and brings its index up to date, which costs about as much as listing
//! its files. The index answers which assets exist and which use which. An [`Asset`] is opened only for more
//! than that: its resolved scene, or the exact places where it is used.
//!
//! | To | Call |
//! |---|---|
//! | Find faults, and repair the safe ones | [`Project::check`], [`Project::fix`] |
//! | Give files their metas and addresses | [`Project::init`], [`Project::sync`], [`Asset::set_address`] |
//! | Move, copy or remove an asset | [`Project::open_to_write`], then a [`Plan`] |
//! | See what ships | [`Project::reach`] |
//! | Look at an earlier state | [`Project::at_revision`] |
//! | Feed a game | [`open_source`], [`ProjectSource`], [`Project::pack`] |
//!
//! ```
//! use butai_project::Project;
//!
//! # let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../butai/sample");
//! # let mut options = butai_project::Options::default();
//! # options.cache = None;
//! let project = Project::open_with(folder, options)?;
//!
//! let harbour = project.find("Assets/Scenes/Harbour.unity")?.resolve()?;
//! let body = harbour.find("Town/Dock/Boat:Rigidbody")?;
//! let mass = body.object().properties().get("m_Mass").unwrap();
//! assert_eq!((mass.number(), mass.origin().file()), (Some(1.0), "Assets/Prefabs/Boat.prefab"));
//!
//! for place in project.find("Assets/Materials/Wood.mat")?.uses(&[]) {
//!     println!("{}:{} {} {}", place.file, place.line, place.object, place.property);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod asset;
mod asset_type;
mod build_scenes;
mod check;
mod code;
mod config;
mod embedded;
mod encoding;
mod error;
mod files;
mod filter;
mod find;
mod footprint;
mod git;
mod identity;
mod ignore;
mod index;
mod layout;
mod limit;
mod locate;
mod location;
mod loose;
mod moves;
mod pack;
mod paths;
mod process;
mod progress;
mod project;
mod reach;
#[doc(hidden)]
pub mod retry;
mod scenes_with;
mod sources;
mod sub_assets;
mod target_names;
mod transaction;
mod uses;
mod write;

pub use asset::{Asset, Dependency};
pub use asset_type::AssetType;
pub use check::{CheckReport, Finding, FixOptions, FixReport, Repair, Rule, Severity};
#[doc(hidden)]
pub use code::{COMPONENTS_FILE, Class, FIELD_TYPES, NewComponent, NewField, ScriptSchema};
#[doc(hidden)]
pub use embedded::named_files;
pub use error::{Error, ErrorKind, Result};
pub use filter::Filter;
#[doc(hidden)]
pub use footprint::Footprint;
#[doc(hidden)]
pub use git::timeline::{Commit, Snapshot, Timeline};
#[doc(hidden)]
pub use git::{Git, changes::ChangedFiles, gap::Gap};
#[doc(hidden)]
pub use identity::new_guid;
pub use identity::record::stored_address;
pub use identity::{InitOptions, InitReport, MetaClearing, SyncChange, SyncChangeKind, SyncOptions, SyncReport};
pub use index::tables::{Content, LinkKind};
pub use layout::Area;
pub use limit::Limit;
pub use location::{open_layers, open_source, open_source_with};
pub use loose::ProjectSource;
pub use moves::{Breakage, Plan, PlannedAsset, Rewrite};
pub use pack::{PackReport, PackingOptions, Selection};
pub use process::{Processor, Unprocessed};
pub use progress::{Progress, Stage};
pub use project::{Options, Project};
#[doc(hidden)]
pub use reach::{Bundle, Shipment};
pub use reach::{Chain, Doubt, Reach, Root, Step, Unused};
#[doc(hidden)]
pub use target_names::{TargetNames, built_in_name};
#[doc(hidden)]
pub use transaction::Transaction;
pub use uses::{Use, UseKind};
pub use write::{write_atomically, write_atomically_with};
