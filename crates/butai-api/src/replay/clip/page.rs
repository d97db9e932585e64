//! A clip as one page that plays in a browser, and loads nothing.

use std::io::{self, Write};

use base64::prelude::*;
use serde_json::{Value, json};

use super::{Clip, Figure, View};
use crate::replay::figure::{self, TRAIL_SECONDS};

fn describe(it: &Figure) -> Value {
    let places = &it.places[..if it.moves() { it.places.len() } else { 1 }];
    let numbers =
        places.iter().flat_map(|(position, rotation)| position.to_array().into_iter().chain(rotation.to_array()));
    let bytes: Vec<u8> = numbers.flat_map(f32::to_le_bytes).collect();
    json!({
        "name": it.name, "role": it.role.map(|it| it.name()), "isSecond": it.is_second, "color": it.color,
        "parts": figure::parts(it.role), "first": it.first, "count": it.places.len(), "places": BASE64_STANDARD.encode(bytes),
    })
}

impl Clip {
    pub fn write_page(&self, out: &mut dyn Write) -> io::Result<()> {
        let View { centre, distance, yaw, pitch, floor, cell } = self.view();
        let data = json!({
            "titles": self.titles, "start": self.start, "rate": self.rate, "frames": self.frames, "trail": TRAIL_SECONDS,
            "view": {"centre": centre.to_array(), "distance": distance, "yaw": yaw, "pitch": pitch, "floor": floor, "cell": cell},
            "figures": self.figures.iter().map(describe).collect::<Value>(),
            "bodies": self.bodies, "markers": self.markers, "spans": self.spans,
        });
        // No name can then end the script's element.
        let data = data.to_string().replace('<', "\\u003c");
        let (page, script) = (include_str!("page.html"), include_str!("page.js"));
        write!(
            out,
            "{page}<script id=\"clip\" type=\"application/json\">{data}</script>\n<script>\n{script}</script>\n"
        )
    }
}
