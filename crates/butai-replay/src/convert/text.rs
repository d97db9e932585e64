//! Writing the frames as pose JSON or as CSV.

use std::fmt;
use std::io::{self, BufWriter, Write};

use crate::{Error, Frame, Item, Pose, Recording, Result};

/// A number as Unity writes it: the shortest decimal of its double value, which reads back the same as either type.
struct Number(f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            f64::INFINITY => f.write_str("Infinity"),
            f64::NEG_INFINITY => f.write_str("-Infinity"),
            number => write!(f, "{number:?}"),
        }
    }
}

fn write_vector(out: &mut impl Write, name: &str, parts: &[f32]) -> io::Result<()> {
    write!(out, r#""{name}":"#)?;
    for (key, &part) in [r#"{"x""#, r#","y""#, r#","z""#, r#","w""#].into_iter().zip(parts) {
        write!(out, "{key}:{}", Number(part.into()))?;
    }
    out.write_all(b"},")
}

fn write_json(out: &mut impl Write, frame: &Frame) -> io::Result<()> {
    write!(out, r#"{{"time":{},"objectPoses":["#, Number(frame.time))?;
    for (at, (id, pose)) in frame.ids.iter().zip(&frame.poses).enumerate() {
        out.write_all(if at == 0 { b"{" } else { b",{" })?;
        write_vector(out, "position", &pose.position)?;
        write_vector(out, "rotation", &pose.rotation)?;
        if pose.scale != Pose::IDENTITY.scale {
            write_vector(out, "scale", &pose.scale)?;
        }
        let quote = if id.instance == 0 { "" } else { "\"" };
        write!(out, r#""id":{quote}{id}{quote}}}"#)?;
    }
    out.write_all(b"]}")
}

fn write_csv(out: &mut impl Write, number: u64, frame: &Frame) -> io::Result<()> {
    for (id, pose) in frame.ids.iter().zip(&frame.poses) {
        write!(out, "{number},{},{id}", Number(frame.time))?;
        for &part in pose.position.iter().chain(&pose.rotation).chain(&pose.scale) {
            write!(out, ",{}", Number(part.into()))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

impl Recording {
    /// Writes the frames as the JSON that Unity's `JsonUtility` reads. That form has no place for events.
    pub fn export_json(&mut self, out: impl Write) -> Result<()> {
        self.write_frames(out, [r#"{"frames":["#, "]}\n"], |out, number, frame| {
            out.write_all(if number == 0 { b"" } else { b"," })?;
            write_json(out, frame)
        })
    }

    /// Writes a header and then one row for each pose.
    pub fn export_csv(&mut self, out: impl Write) -> Result<()> {
        self.write_frames(out, ["frame,time,id,x,y,z,qx,qy,qz,qw,sx,sy,sz\n", ""], write_csv)
    }

    fn write_frames<W: Write>(
        &mut self,
        out: W,
        [opening, closing]: [&str; 2],
        write: impl Fn(&mut BufWriter<W>, u64, &Frame) -> io::Result<()>,
    ) -> Result<()> {
        let (mut out, mut number) = (BufWriter::with_capacity(64 << 10, out), 0);
        out.write_all(opening.as_bytes()).map_err(Error::write)?;
        for item in self.items() {
            if let Item::Frame(frame) = item? {
                write(&mut out, number, &frame).map_err(Error::write)?;
                number += 1;
            }
        }
        out.write_all(closing.as_bytes()).and_then(|()| out.flush()).map_err(Error::write)
    }
}
