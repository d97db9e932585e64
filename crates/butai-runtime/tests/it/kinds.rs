//! Made-up kinds of asset, whose files say what their loaders do.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, LazyLock, Mutex};
use std::time::{Duration, Instant};

use butai_runtime::{Asset, Assets, Context, Error, ErrorKind, Handle, Options, Part, Reload, Result};
use butai_testkit::MemorySource;

/// Each line of its file is a step. `trace NAME` chooses the trace that later steps use.
#[derive(Default)]
pub struct Script {
    pub text: String,
    pub uses: Vec<Handle<Script>>,
    trace: Option<Arc<Trace>>,
}

#[derive(Default)]
pub struct Trace {
    state: Mutex<Traced>,
    changed: Condvar,
}

#[derive(Default)]
struct Traced {
    begun: Vec<String>,
    alive: usize,
    is_open: bool,
}

pub fn trace(name: &str) -> Arc<Trace> {
    static TRACES: LazyLock<Mutex<HashMap<String, Arc<Trace>>>> = LazyLock::new(Mutex::default);
    TRACES.lock().unwrap().entry(name.into()).or_default().clone()
}

impl Trace {
    pub fn begun(&self) -> Vec<String> {
        self.state.lock().unwrap().begun.clone()
    }

    pub fn alive(&self) -> usize {
        self.state.lock().unwrap().alive
    }

    pub fn open(&self) {
        self.state.lock().unwrap().is_open = true;
        self.changed.notify_all();
    }
}

impl Asset for Script {
    const EXTENSIONS: &[&str] = &["script"];

    fn load(context: &mut Context<'_>) -> Result<Self> {
        let mut script = Script::default();
        for (line, step) in (1..).zip(context.text()?.lines()) {
            let (verb, word) = step.split_once(' ').unwrap_or((step, ""));
            match (verb, &script.trace) {
                ("trace", _) => {
                    let trace = script.trace.insert(trace(word));
                    let mut state = trace.state.lock().unwrap();
                    state.begun.push(context.entry().path().into());
                    state.alive += 1;
                }
                ("hold", Some(it)) => drop(it.changed.wait_while(it.state.lock().unwrap(), |state| !state.is_open)),
                ("offline", Some(it)) if !it.state.lock().unwrap().is_open => {
                    return Err(Error::new(ErrorKind::Io, "offline"));
                }
                ("offline", _) => {}
                ("heed", _) if context.is_cancelled() => return Err(Error::invalid("gave up")),
                ("heed", _) => {}
                ("say", _) => script.text += word,
                ("use", _) => script.uses.push(context.load(word)),
                ("require", _) => script.text += &context.require::<Script>(word)?.text,
                ("include", _) => {
                    script.text += &String::from_utf8_lossy(&context.read_other(word, Part::File)?.unwrap());
                }
                ("panic", _) => std::panic::resume_unwind(Box::new(word.to_string())),
                _ => return Err(Error::invalid(format_args!("no step is called `{verb}`")).at_line(line)),
            }
        }
        Ok(script)
    }

    fn size(&self) -> usize {
        self.text.len()
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        self.trace.iter().for_each(|trace| trace.state.lock().unwrap().alive -= 1);
    }
}

pub fn assets(source: &MemorySource, set: impl FnOnce(&mut Options)) -> Assets {
    let mut options = Options::default();
    options.threads = 1;
    set(&mut options);
    Assets::with_options(source.open(), options).unwrap()
}

pub fn reloading(source: &MemorySource) -> Assets {
    assets(source, |options| options.reload = Reload::OnRequest)
}

pub fn said(handle: &Handle<Script>) -> String {
    handle.wait().unwrap().text.clone()
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never came to hold");
        std::thread::sleep(Duration::from_millis(1));
    }
}
