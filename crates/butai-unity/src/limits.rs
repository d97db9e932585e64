//! Bounds on what is read.

/// How large an input may be. Past a limit comes a quick refusal that names it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// The size of one text asset. At most 4 GiB less one byte.
    pub file_bytes: u64,
    /// How deeply maps and lists may nest. A level takes up to 1 KiB of stack.
    pub value_depth: usize,
    /// How deeply prefabs may nest.
    pub prefab_depth: usize,
    /// The nodes of one resolved scene.
    pub nodes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { file_bytes: 2 << 30, value_depth: 256, prefab_depth: 64, nodes: 5_000_000 }
    }
}

impl Limits {
    /// Refuses a file that is too large, before it is read.
    pub fn check_size(&self, bytes: u64) -> Result<(), crate::ReadError> {
        // Spans are 32 bits wide.
        let most = self.file_bytes.min(u32::MAX.into());
        if bytes > most {
            return Err(crate::ReadError::limit(None, "file-bytes", format!("the file has {bytes} bytes"), most));
        }
        Ok(())
    }
}
