//! One edit of a document, drawn by lot from its bytes.

use butai_unity::{Document, FieldKind, Splice};

/// A scalar has been given the text of another in its object.
pub struct Edit {
    pub document: Document,
    /// The object's position in the file.
    pub object: usize,
    /// The scalar's position among the object's values.
    pub value: usize,
    pub text: String,
    pub undo: Vec<Splice>,
}

impl Edit {
    /// `None` if the lot falls on an object that cannot be edited.
    pub fn any(document: &Document) -> Option<Self> {
        let mut random = fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64(document.bytes()));
        let object = random.choice(document.objects())?;
        let tree = object.parse().ok()?;
        let scalars: Vec<_> =
            tree.root().descendants().enumerate().filter(|it| it.1.kind() == FieldKind::Scalar).collect();
        let (&(value, field), text) = (random.choice(&scalars)?, random.choice(&scalars)?.1.text()?.into_owned());
        let mut document = document.clone();
        let undo = document.apply([field.set_text(&text)]).ok()?;
        Some(Self { document, object: object.position(), value, text, undo })
    }
}
