//! Opens files, packed with gzip or not. The path `-` is standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::error::Error;
use crate::runtime::memory_cap;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// The most unpacked bytes of a file that is not streamed.
const LARGEST_WHOLE: u64 = 2 << 30;
const BUFFER: usize = 32 << 10;

pub type Reader = Box<dyn BufRead>;

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Tells how much of an open file has been read.
pub struct Meter(Option<File>);

impl Meter {
    /// How many things the file holds, if the rest is like the `count` that have been read.
    pub fn extrapolated(&self, count: usize) -> Option<usize> {
        let mut file: &File = self.0.as_ref()?;
        let (read, size) = (file.stream_position().ok()?, file.metadata().ok()?.len());
        (read > 0).then(|| (count as f64 * size as f64 / read as f64).round() as usize)
    }
}

fn unpacked(path: &Path) -> io::Result<Box<dyn Read>> {
    match is_standard_input(path) {
        true => without_gzip(Box::new(io::stdin().lock())),
        false => without_gzip(Box::new(BufReader::new(File::open(path)?))),
    }
}

pub fn without_gzip(mut bytes: Reader) -> io::Result<Box<dyn Read>> {
    let is_gzip = bytes.fill_buf()?.starts_with(&GZIP_MAGIC);
    Ok(if is_gzip { Box::new(MultiGzDecoder::new(bytes)) } else { bytes })
}

pub fn as_text(bytes: impl Read + 'static) -> Reader {
    let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
    Box::new(BufReader::with_capacity(BUFFER, text))
}

/// Fails where [`Read::take`] would end.
struct Limited<Bytes = Box<dyn Read>> {
    bytes: io::Take<Bytes>,
    limit: u64,
}

/// Fails if some bytes are more than a file that is read whole may have.
pub fn limited(bytes: impl Read) -> impl Read {
    let limit = Limited::usual_limit();
    Limited { bytes: bytes.take(limit), limit }
}

impl Limited {
    /// What is read grows in memory, so it is well under any cap.
    fn usual_limit() -> u64 {
        memory_cap().map_or(LARGEST_WHOLE, |cap| LARGEST_WHOLE.min(cap / 5))
    }

    /// The limit is at least `allowed`.
    fn open(path: &Path, allowed: u64) -> io::Result<Self> {
        let limit = Self::usual_limit().max(allowed);
        let is_larger = path.metadata().is_ok_and(|file| file.len() >= limit);
        Ok(Self { bytes: unpacked(path)?.take(if is_larger { 0 } else { limit }), limit })
    }
}

impl<Bytes: Read> Read for Limited<Bytes> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.bytes.limit() {
            0 => Err(io::Error::other(format!(
                "such a file must unpack to under {}",
                ByteSize(self.limit)
            ))),
            _ => self.bytes.read(buffer),
        }
    }
}

/// Opens a file of any size that need not be text.
pub fn binary(path: &Path) -> io::Result<(Reader, Meter)> {
    let file = (!is_standard_input(path)).then(|| File::open(path)).transpose()?;
    let bytes = match &file {
        // The two share their position.
        Some(file) => without_gzip(Box::new(BufReader::new(file.try_clone()?)))?,
        None => unpacked(path)?,
    };
    Ok((Box::new(BufReader::new(bytes)), Meter(file)))
}

/// Opens a file of any size as text, without any byte-order mark.
pub fn open(path: &Path) -> Result<Reader, Error> {
    unpacked(path).map(as_text).map_err(|error| Error::file(path, error))
}

/// Opens a text file and reads all of it with `read`, naming the file in any error.
pub fn read<T, E: std::error::Error + Send + Sync + 'static>(
    path: &Path,
    read: impl FnOnce(Reader) -> Result<T, E>,
) -> Result<T, Error> {
    let bytes = Limited::open(path, 0).map_err(|error| Error::file(path, error))?;
    read(as_text(bytes)).map_err(|error| Error::file(path, error))
}

/// All bytes of a file that need not be text. Only a packed one has a limit.
pub fn bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let read = || -> io::Result<Vec<u8>> {
        let (stored, mut bytes) = (path.metadata().map_or(0, |file| file.len()), Vec::new());
        bytes.try_reserve_exact(stored as usize)?;
        Limited::open(path, stored + 1)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error| Error::file(path, error))
}

/// Bytes from [`bytes`] as text.
pub fn text_of(bytes: Vec<u8>) -> Reader {
    as_text(io::Cursor::new(bytes))
}

fn entries(folder: &Path, are_folders: bool) -> Result<Vec<PathBuf>, Error> {
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut paths: Vec<PathBuf> = entries
        .map_err(|error| Error::file(folder, error))?
        .iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter(|entry| {
            let is_plain = entry.file_type().is_ok_and(|kind| kind.is_file());
            (!is_plain && entry.path().is_dir()) == are_folders
        })
        .map(std::fs::DirEntry::path)
        .collect();
    paths.sort();
    Ok(paths)
}

/// The files of a folder that are not hidden, in order of name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    entries(folder, false)
}

/// The file itself, or those of a folder, which must have some.
pub fn files_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let files = if path.is_dir() { files_in(path)? } else { vec![path.to_owned()] };
    if files.is_empty() { Err(Error::file(path, "this folder has no files")) } else { Ok(files) }
}

/// The folders of a folder that are not hidden, in order of name.
pub fn folders_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    entries(folder, true)
}

/// A file's name up to its first dot: `1fas` for `dssp/1fas.dssp.gz`.
pub fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').next().unwrap_or_default().to_owned()
}

/// A file's name without its ending, and that ending in lower case. A final `.gz` is neither.
pub fn name_and_ending(path: &Path) -> (String, String) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    let (name, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    (name.to_owned(), ending.to_lowercase())
}
