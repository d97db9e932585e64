//! Showing what Maya or Blender sends as a read-only file, which stays up to date.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use butai_link::{Link, Mirror, Options};
use butai_project::{Error, ErrorKind, Result};
use butai_render::LinkedStage;

use super::{Content, Event, FileId, Message, Notice, OpenFile, Session};
use crate::work::{self, lock};

/// How long the port may stay taken after the tab is closed.
const LINGER: Duration = Duration::from_millis(200);

/// What the link's thread has for the session. Only the newest mirror is kept.
#[derive(Default)]
struct News {
    mirror: Option<Mirror>,
    notices: Vec<Notice>,
}

/// Dropping it ends the link.
pub(super) struct Listening {
    pub file: FileId,
    news: Arc<Mutex<News>>,
    is_over: Arc<AtomicBool>,
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Release);
    }
}

impl Session {
    /// Listens on this computer alone, at `port` or else the usual one.
    pub fn listen(&mut self, port: Option<u16>) -> Result<()> {
        if let Some(listening) = &self.listening {
            self.events.push(Event::Show(listening.file, Vec::new()));
            return Ok(());
        }
        let (project, mut options) = (self.source.project(), Options::default());
        options.address.set_port(port.unwrap_or(options.address.port()));
        (options.name, options.folders) = ("Butai's editor".into(), vec![project.root().into()]);
        (options.meta_extension, options.node_limit) = (project.meta_extension().into(), project.limits().nodes);
        (options.frames, options.settings) = (true, LinkedStage::declared_settings());
        let link = Link::listen(options)
            .map_err(|error| Error::new(ErrorKind::Io, error.to_string()).with_hint("end the other listener"))?;

        self.last_file += 1;
        self.files.push(Arc::new(OpenFile {
            id: self.last_file,
            version: 0,
            path: format!("Link {}", link.address()),
            guid: None,
            content: Content::Linked(link.mirror().clone()),
            patch: None,
            preview: None,
            draft: None,
        }));
        self.events.push(Event::Show(self.last_file, Vec::new()));
        self.tell(Notice::Done(format!("Waiting for Maya or Blender at {}", link.address())));
        let listening = Listening { file: self.last_file, news: Arc::default(), is_over: Arc::default() };
        let (news, is_over, wake) = (listening.news.clone(), listening.is_over.clone(), self.messages.clone());
        work::spawn(move || serve(link, &news, &is_over, || drop(wake.send(Message::Linked))));
        self.listening = Some(listening);
        Ok(())
    }

    pub(super) fn take_link_news(&mut self) {
        let Some(listening) = &mut self.listening else { return };
        let News { mirror, notices } = std::mem::take(&mut *lock(&listening.news));
        self.events.extend(notices.into_iter().map(Event::Notice));
        let Some((file, mirror)) = self.files.iter_mut().find(|it| it.id == listening.file).zip(mirror) else { return };
        // The first content counts as another file, so that the viewport frames it.
        if file.content.scene().nodes().len() == 0 {
            self.last_file += 1;
            listening.file = self.last_file;
            self.events.push(Event::Show(listening.file, Vec::new()));
        }
        let (id, version) = (listening.file, file.version + 1);
        *file = Arc::new(OpenFile { id, version, content: Content::Linked(mirror), ..(**file).clone() });
    }
}

fn serve(mut link: Link, news: &Mutex<News>, is_over: &AtomicBool, wake: impl Fn()) {
    let mut stage = None;
    while !is_over.load(Ordering::Acquire) {
        for event in link.wait(LINGER) {
            let notice = match event {
                butai_link::Event::View(request) => {
                    match crate::picture::renderer() {
                        Ok(renderer) => {
                            stage.get_or_insert_with(|| LinkedStage::new(renderer, None)).answer(&link, &request)
                        }
                        Err(problem) => link.decline(&request, &problem),
                    }
                    continue;
                }
                butai_link::Event::Connected(client) => Some(Notice::Done(format!("{client} has connected"))),
                butai_link::Event::Disconnected => Some(Notice::Done("The link's client has left".into())),
                butai_link::Event::Refused(text) | butai_link::Event::Warning(text) => Some(Notice::Note(text)),
                _ => None,
            };
            let mut news = lock(news);
            match notice {
                Some(notice) => news.notices.push(notice),
                None => news.mirror = Some(link.mirror().clone()),
            }
            wake();
        }
    }
}
