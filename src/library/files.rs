//! Reading the text of a file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use rewarp_ir::MAX_SOURCE_BYTES;

const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

pub fn read_file(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    read_text(&file, file.metadata()?.len())
}

/// `expected` is its size in bytes, as far as that is known.
pub fn read_text(reader: impl Read, expected: u64) -> io::Result<String> {
    let limit = MAX_SOURCE_BYTES as u64;
    let mut bytes = Vec::new();
    if expected <= limit {
        bytes.reserve_exact(expected as usize);
        reader.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if expected.max(bytes.len() as u64) > limit {
        return Err(io::Error::other(format!("a file may hold {} GiB at most", limit >> 30)));
    }
    if bytes.starts_with(BYTECODE_MAGIC) {
        return Err(io::Error::other(
            "it is MLIR bytecode, and only text can be read; `mlir-opt FILE` prints it as text",
        ));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
        io::Error::other(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
    })
}
