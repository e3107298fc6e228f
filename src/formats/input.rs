//! Opens text files, packed with gzip or not. The path `-` is standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::FileError;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// An opened file.
pub type Reader = Box<dyn BufRead>;

/// Whether a path stands for standard input.
pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Opens a file as text, without any byte-order mark.
pub fn open(path: &Path) -> Result<Reader, FileError> {
    let unpacked = || -> io::Result<Box<dyn Read>> {
        let mut bytes: Reader = if is_standard_input(path) {
            Box::new(io::stdin().lock())
        } else {
            Box::new(BufReader::new(File::open(path)?))
        };
        let is_gzip = bytes.fill_buf()?.starts_with(&GZIP_MAGIC);
        Ok(if is_gzip { Box::new(MultiGzDecoder::new(bytes)) } else { bytes })
    };
    let bytes = unpacked().map_err(|error| FileError::new(path, error))?;
    let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
    Ok(Box::new(BufReader::new(text)))
}

/// Opens a file and reads it with `read`, naming the file in any error.
pub fn read<T, E: std::error::Error + Send + Sync + 'static>(
    path: &Path,
    read: impl FnOnce(Reader) -> Result<T, E>,
) -> Result<T, FileError> {
    read(open(path)?).map_err(|error| FileError::new(path, error))
}

/// The files of a folder that are not hidden, in order of name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut paths: Vec<PathBuf> = entries
        .map_err(|error| FileError::new(folder, error))?
        .iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(std::fs::DirEntry::path)
        .filter(|path| !path.is_dir())
        .collect();
    paths.sort();
    Ok(paths)
}

/// A file's name up to its first dot: `1fas` for `dssp/1fas.dssp.gz`.
pub fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').next().unwrap_or_default().to_owned()
}
