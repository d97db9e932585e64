//! A client of the live link that says exactly what a test tells it to.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use serde_json::{Value, json};

/// A connection to an engine. Any call that has waited for half a minute panics.
pub struct Client {
    stream: TcpStream,
    has_read: bool,
    /// What the engine said to `hello`.
    pub welcome: Value,
}

/// Numbers as an array of the protocol's.
pub fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
}

/// Indices as an array of the protocol's.
pub fn indices(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
}

/// The matrix of a translation.
pub fn at(x: f32, y: f32, z: f32) -> Value {
    json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1])
}

/// Makes an update complete, in Blender's space.
pub fn complete(mut update: Value) -> Value {
    update["complete"] = true.into();
    update["space"] = json!({"up": "z", "forward": "-y", "left_handed": false, "metres_per_unit": 1});
    update
}

impl Client {
    /// Connects, and says nothing.
    pub fn silent(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        Self { stream, has_read: false, welcome: Value::Null }
    }

    /// Connects and says `hello`, with this token or `null`.
    pub fn with_token(address: SocketAddr, token: Value) -> Self {
        let mut client = Self::silent(address);
        client.write(b"BUTAILNK\x01\0\0\0");
        client.send(&json!({"type": "hello", "client": "Test", "token": token}), &[]);
        client.welcome = client.receive().0;
        client
    }

    /// Connects and is welcomed.
    pub fn connect(address: SocketAddr) -> Self {
        let client = Self::with_token(address, Value::Null);
        assert_eq!(client.welcome["type"], "welcome", "{}", client.welcome);
        client
    }

    /// Sends any bytes.
    pub fn write(&mut self, bytes: &[u8]) {
        self.stream.write_all(bytes).unwrap();
    }

    /// Sends a message.
    pub fn send(&mut self, head: &Value, body: &[u8]) {
        let head = head.to_string();
        self.write(&[&indices(&[head.len() as u32, body.len() as u32]), head.as_bytes(), body].concat());
    }

    /// Sends an array under a name made of its content, which it returns.
    pub fn array(&mut self, bytes: &[u8]) -> String {
        let name = format!(
            "{:x}",
            std::hash::BuildHasher::hash_one(&std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new(), bytes)
        );
        self.send(&json!({"type": "array", "name": name}), bytes);
        name
    }

    /// Sends an update, numbered 1 unless it has a number.
    pub fn update(&mut self, mut update: Value) {
        update["type"] = "update".into();
        update["number"] = update["number"].as_u64().unwrap_or(1).into();
        self.send(&update, &[]);
    }

    /// Sends the arrays of a flat-shaded cube from -1 to 1, and returns its record. Its faces look along -x, +x, -y,
    /// +y, -z and +z, each has the whole texture, and the last is in the second of two slots.
    pub fn cube(&mut self) -> Value {
        let points: Vec<_> =
            (0..8).flat_map(|it| [4, 2, 1].map(|bit| if it & bit == 0 { -1.0 } else { 1.0 })).collect();
        let corners = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
        let triangles: Vec<_> = (0..6).flat_map(|face| [0, 1, 2, 0, 2, 3].map(|it| 4 * face + it)).collect();
        let normal = |face: usize| [0, 1, 2].map(|axis| if axis == face / 2 { [-1.0, 1.0][face % 2] } else { 0.0 });
        json!({
            "name": "Cube",
            "positions": self.array(&floats(&points)),
            "corners": self.array(&indices(corners.as_flattened())),
            "triangles": self.array(&indices(&triangles)),
            "triangle_faces": self.array(&indices(&[0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5])),
            "slots": 2,
            "face_slots": self.array(&indices(&[0, 0, 0, 0, 0, 1])),
            "normals": {"values": self.array(&floats(&(0..6).flat_map(normal).collect::<Vec<_>>())), "per": "face"},
            "uv_sets": [{
                "values": self.array(&floats(&[0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0])),
                "per": "corner",
                "indices": self.array(&indices(&[0, 1, 2, 3].repeat(6))),
            }],
        })
    }

    /// The head and body of the engine's next message.
    pub fn receive(&mut self) -> (Value, Vec<u8>) {
        if !std::mem::replace(&mut self.has_read, true) {
            assert_eq!(self.read(12), b"BUTAILNK\x01\0\0\0");
        }
        let [head, body] = [(); 2].map(|()| u32::from_le_bytes(self.read(4).try_into().unwrap()) as usize);
        (serde_json::from_slice(&self.read(head)).unwrap(), self.read(body))
    }

    /// The head of the engine's next message, which must be of this type.
    #[track_caller]
    pub fn expect(&mut self, kind: &str) -> Value {
        let (head, _) = self.receive();
        assert_eq!(head["type"], kind, "{head}");
        head
    }

    /// Whether the engine's next act is to close the connection.
    pub fn is_closed(&mut self) -> bool {
        matches!(self.stream.read(&mut [0]), Ok(0))
    }

    fn read(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.stream.read_exact(&mut bytes).unwrap();
        bytes
    }
}
