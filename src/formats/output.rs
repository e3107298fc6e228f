//! Writes a file whole or not at all.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Waiting for the disk guards against a loss of power. For a large matrix that wait is longer
/// than computing it again.
const MOST_SYNCED_BYTES: u64 = 8 << 20;

/// Standard output, or a file that takes its name only at [`Output::finish`].
pub struct Output {
    writer: BufWriter<Box<dyn Write>>,
    /// The file being written, and the one that it will replace.
    pending: Option<(TempPath, PathBuf)>,
    name: String,
}

impl Output {
    /// Starts writing to `path`, or to standard output if there is none or it is `-`.
    pub fn create(path: Option<&Path>) -> io::Result<Self> {
        let path = path.filter(|path| path.as_os_str() != "-");
        let name = path.map_or("standard output".to_owned(), |path| path.display().to_string());
        let (writer, pending): (Box<dyn Write>, _) = match path {
            None => (Box::new(io::stdout()), None),
            Some(path) => open(path).map_err(|error| named(&name, &error))?,
        };
        Ok(Self { writer: BufWriter::new(writer), pending, name })
    }

    /// The file that will be replaced, unless this is a stream or a device.
    pub fn path(&self) -> Option<&Path> {
        self.pending.as_ref().map(|(_, target)| target.as_path())
    }

    /// The bytes that its disk can still take.
    pub fn free_space(&self) -> Option<u64> {
        let disk = rustix::fs::statvfs(&*self.pending.as_ref()?.0).ok()?;
        Some(disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    /// Flushes the output and puts the file in its place.
    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        let Some((written, target)) = self.pending else { return Ok(()) };
        let replace = || {
            let file = fs::File::open(&written)?;
            if file.metadata()?.len() <= MOST_SYNCED_BYTES {
                file.sync_all()?;
            }
            Ok(written.persist(target)?)
        };
        replace().map_err(|error| named(&self.name, &error))
    }
}

type Opened = (Box<dyn Write>, Option<(TempPath, PathBuf)>);

fn open(path: &Path) -> io::Result<Opened> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe must not be replaced by a file.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Ok((Box::new(OpenOptions::new().write(true).open(path)?), None));
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(Path::new("/"));
    fs::metadata(folder)?;
    let permissions = existing.map_or(Permissions::from_mode(0o666), |file| file.permissions());
    let file = tempfile::Builder::new()
        .prefix(".sheetgram-")
        .permissions(permissions)
        .tempfile_in(folder)?;
    let (file, written) = file.into_parts();
    Ok((Box::new(file), Some((written, target))))
}

fn named(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {name}: {error}"))
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| named(&self.name, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| named(&self.name, &error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_output_leaves_the_earlier_file_whole() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("result");
        for (text, finished) in [("first", true), ("second", false)] {
            let mut output = Output::create(Some(&path))?;
            output.write_all(text.as_bytes())?;
            output.flush()?;
            if finished {
                output.finish()?;
            }
        }
        assert_eq!(fs::read_to_string(&path)?, "first");
        assert_eq!(fs::read_dir(folder.path())?.count(), 1);
        Ok(())
    }
}
