//! What a client says to a link that this process runs on a loopback port. Each part is a message: its head on the
//! first line, and then its body. The lengths before them are filled in.
#![no_main]

use std::io::Write;
use std::net::TcpStream;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use butai_fuzz::{bundle, laws};
use butai_link::{Event, Link, Options};
use butai_testkit::link::indices;

static LINK: LazyLock<Mutex<Link>> = LazyLock::new(|| {
    let mut options = Options::default();
    options.address.set_port(0);
    (options.frames, options.memory_limit) = (true, 64 << 20);
    Mutex::new(Link::listen(options).unwrap())
});

butai_fuzz::mutate_lines!();

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let hello = &br#"{"type":"hello"}"#[..];
    let mut bytes = b"BUTAILNK\x01\0\0\0".to_vec();
    // A second `hello` is refused, so every connection ends in a refusal once all before it has been read.
    for (head, body) in bundle::split(input).into_iter().chain([hello; 2]).map(bundle::first_line) {
        bytes.extend([&indices(&[head.len() as u32, body.len() as u32]), head, body].concat());
    }
    let mut link = LINK.lock().unwrap();
    let mut stream = TcpStream::connect(link.address()).unwrap();
    stream.write_all(&bytes).unwrap();

    let (mut followed, mut is_over) = (link.mirror().scene().clone(), false);
    while !is_over {
        for event in link.wait(Duration::from_secs(1)) {
            match event {
                Event::Changed(changes) => drop(followed.apply(&changes.patch).expect("the patch fits")),
                Event::Refused(_) => is_over = true,
                _ => {}
            }
        }
    }
    let mirror = link.mirror();
    assert!(followed.diff(mirror.scene()).is_empty(), "the patches do not lead to the mirror");
    laws::scene(mirror.scene());
    mirror.meshes().into_iter().for_each(|it| laws::mesh(mirror.mesh(it).unwrap()));
    // Closing on an unread answer resets the connection. Otherwise each run would hold a port for a minute.
    stream.peek(&mut [0]).unwrap();
});
