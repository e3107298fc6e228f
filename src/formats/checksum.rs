//! Checksums: a quick one against damage, and a strong one that tells contents apart.

use std::io::{self, Read};

const CHUNK: usize = 1 << 16;

/// CRC-32 of some parts, one after another.
pub fn crc<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> u32 {
    let mut crc = flate2::Crc::new();
    parts.into_iter().for_each(|part| crc.update(part));
    crc.sum()
}

/// SHA-256, in hexadecimal.
pub fn sha256(mut reader: impl Read) -> io::Result<String> {
    let (mut digest, mut chunk) =
        (ring::digest::Context::new(&ring::digest::SHA256), vec![0; CHUNK]);
    while let count @ 1.. = reader.read(&mut chunk)? {
        digest.update(&chunk[..count]);
    }
    Ok(digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}
