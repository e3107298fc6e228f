//! Writes a file whole or not at all, packed with gzip if its name ends in `.gz`.

use std::fs::OpenOptions;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::pending::Pending;
pub use super::pending::{real_path, remove_abandoned};

enum Sink {
    Plain(Box<dyn Write>),
    Packed(GzEncoder<Box<dyn Write>>),
}

/// Standard output, or a file that takes its name only at [`Output::finish`].
pub struct Output {
    writer: BufWriter<Sink>,
    pending: Option<Pending>,
    name: String,
}

impl Output {
    /// Starts writing to `path`, or to standard output if there is none or it is `-`.
    pub fn create(path: Option<&Path>) -> io::Result<Self> {
        let path = path.filter(|path| !is_standard_output(path));
        let name = path.map_or("standard output".to_owned(), |path| path.display().to_string());
        let open = || -> io::Result<(Box<dyn Write>, _)> {
            Ok(match path {
                None => (Box::new(io::stdout()), None),
                Some(path) if Self::is_stream(path) => {
                    (Box::new(OpenOptions::new().append(true).open(path)?), None)
                }
                Some(path) => {
                    let pending = Pending::create(path)?;
                    (Box::new(pending.file.try_clone()?), Some(pending))
                }
            })
        };
        let (writer, pending) = open().map_err(|error| named(&name, &error))?;
        let sink = match path.and_then(Path::extension).is_some_and(|ending| ending == "gz") {
            true => Sink::Packed(GzEncoder::new(writer, Compression::default())),
            false => Sink::Plain(writer),
        };
        Ok(Self { writer: BufWriter::new(sink), pending, name })
    }

    /// Whether a path is a device, a pipe or a descriptor, which must not be replaced by a file.
    pub fn is_stream(path: &Path) -> bool {
        is_standard_output(path)
            || is_descriptor(path)
            || (path.exists() && !path.is_file() && !path.is_dir())
    }

    /// Fails as [`Self::create`] would. A pipe is left alone, since closing it would end its reader.
    pub fn check(path: &Path) -> io::Result<()> {
        if Self::is_stream(path) { Ok(()) } else { Self::create(Some(path)).map(drop) }
    }

    /// For one of many small files that are quick to make again: it does not wait for the disk.
    pub fn unsynced(mut self) -> Self {
        if let Some(pending) = &mut self.pending {
            pending.most_synced_bytes = 0;
        }
        self
    }

    /// The file that will be replaced, unless this is a stream or a device.
    pub fn path(&self) -> Option<&Path> {
        self.pending.as_ref().map(|pending| pending.target.as_path())
    }

    /// The bytes that its disk can still take.
    pub fn free_space(&self) -> Option<u64> {
        let disk = rustix::fs::fstatvfs(&self.pending.as_ref()?.file).ok()?;
        Some(disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    /// Writes the last bytes, and puts the file in its place.
    pub fn finish_with(mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.write_all(bytes.as_ref())?;
        self.finish()
    }

    /// Flushes the output and puts the file in its place.
    pub fn finish(self) -> io::Result<()> {
        self.close(true)
    }

    /// The same, but a file that is there already stays. Of racing processes, exactly one wins.
    pub fn finish_unless_present(self) -> io::Result<()> {
        match self.close(false) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            result => result,
        }
    }

    fn close(self, replaces: bool) -> io::Result<()> {
        let close = || {
            match self.writer.into_inner()? {
                Sink::Plain(mut writer) => writer.flush()?,
                Sink::Packed(packer) => packer.finish()?.flush()?,
            }
            self.pending.map_or(Ok(()), |pending| pending.take_name(replaces))
        };
        close().map_err(|error| named(&self.name, &error))
    }
}

fn is_standard_output(path: &Path) -> bool {
    ["-", "/dev/stdout"].map(Path::new).contains(&path)
}

/// It may lead to a file that the shell has opened for appending.
fn is_descriptor(path: &Path) -> bool {
    ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|start| path.starts_with(start))
}

fn named(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {name}: {error}"))
}

impl Sink {
    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(writer) => writer,
            Self::Packed(packer) => packer,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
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
    use crate::formats::input;

    #[test]
    fn only_a_finished_output_replaces_the_earlier_file() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("result.gz");
        let written = |text: &str| {
            let mut output = Output::create(Some(&path))?;
            output.write_all(text.as_bytes()).and_then(|()| output.flush()).map(|()| output)
        };
        written("first")?.finish()?;
        written("second")?.finish()?;
        drop(written("third")?);
        written("fourth")?.finish_unless_present()?;
        assert_ne!(std::fs::read(&path)?, b"second");
        assert_eq!(input::bytes(&path).unwrap(), b"second");
        assert_eq!(std::fs::read_dir(folder.path())?.count(), 1);
        Ok(())
    }
}
