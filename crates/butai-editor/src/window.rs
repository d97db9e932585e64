//! The editor in a window of its own.

use std::path::PathBuf;

use butai_project::{Error, ErrorKind, Options, Project, Result};
use eframe::egui::{Context, Ui, ViewportBuilder};
use eframe::egui_wgpu::WgpuSetup;
use eframe::wgpu::Backends;

use crate::{Editor, Start, Welcome};

enum Window {
    Project(Box<Editor>),
    Folder(Box<Welcome>),
}

impl eframe::App for Window {
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        match self {
            Self::Project(editor) => editor.attend(ctx),
            Self::Folder(welcome) => welcome.editor().into_iter().for_each(|editor| editor.attend(ctx)),
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        match self {
            Self::Project(editor) => editor.ui(ui),
            Self::Folder(welcome) => welcome.ui(ui),
        }
    }
}

/// Whether a window can be opened, as far as the environment tells.
pub fn has_display() -> bool {
    cfg!(any(windows, target_os = "macos")) || std::env::var_os("DISPLAY").is_some_and(|it| !it.is_empty())
}

/// Opens a window on `project`, and returns when that is closed. It must be called on the program's main thread.
pub fn run(project: Project, start: Start) -> Result<()> {
    open(|ctx| Editor::new(ctx, project, start).map(|editor| Window::Project(editor.into())))
}

/// Like [`run`], in a folder that is no project yet. The window offers to make it one.
#[doc(hidden)]
pub fn run_in(folder: PathBuf, options: Options) -> Result<()> {
    open(|_| Ok(Window::Folder(Welcome::new(folder, options).into())))
}

/// Like [`run`], for recordings outside any project.
#[doc(hidden)]
pub fn run_alone(start: Start) -> Result<()> {
    open(|ctx| Editor::alone(ctx, start).map(|editor| Window::Project(editor.into())))
}

fn open(content: impl FnOnce(&Context) -> Result<Window>) -> Result<()> {
    if !has_display() {
        let error = Error::new(ErrorKind::Io, "there is no display to open the editor on");
        return Err(error.with_hint("run it on a desktop with X11 or XWayland; `butai render` draws without one"));
    }
    let viewport = ViewportBuilder::default()
        .with_app_id("butai")
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([720.0, 480.0]);
    let mut native = eframe::NativeOptions { viewport, ..Default::default() };
    // The same backends as the renderer's. OpenGL is slow to load, and some of its drivers crash at exit.
    if let WgpuSetup::CreateNew(setup) = &mut native.wgpu_options.wgpu_setup {
        setup.instance_descriptor.backends = Backends::from_env().unwrap_or(Backends::PRIMARY);
    }
    let ran = eframe::run_native("Butai", native, Box::new(|creation| Ok(Box::new(content(&creation.egui_ctx)?))));
    ran.map_err(|error| {
        let hint = match error {
            eframe::Error::Wgpu(_) => {
                "install a graphics driver; with no GPU, Debian's `mesa-vulkan-drivers` and `libvulkan1` will do"
            }
            _ => "check that DISPLAY names a running X server, and that `libxkbcommon-x11-0` is installed",
        };
        Error::new(ErrorKind::Io, format!("the editor's window could not be opened: {error}")).with_hint(hint)
    })
}
