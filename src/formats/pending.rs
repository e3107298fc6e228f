//! A file that takes its name only when it is whole.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD};
use tempfile::TempPath;

/// Waiting for the disk guards against a loss of power. For a large matrix that wait is longer
/// than computing it again.
const MOST_SYNCED_BYTES: u64 = 8 << 20;
const PREFIX: &str = ".sheetgram-";

pub struct Pending {
    pub file: File,
    pub target: PathBuf,
    pub most_synced_bytes: u64,
    /// Where the disk allows it the file has no name yet, so that even a kill leaves nothing behind.
    hidden_name: Option<TempPath>,
}

#[cfg(target_os = "linux")]
fn unnamed_in(folder: &Path) -> Option<File> {
    use rustix::fs::{Mode, OFlags};
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
    link_to(&file).exists().then_some(file)
}

#[cfg(not(target_os = "linux"))]
fn unnamed_in(_: &Path) -> Option<File> {
    None
}

fn link_to(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(Path::new("/"))
}

/// Where a file is or would be, past all links.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let text = path.as_os_str().as_encoded_bytes();
    if path.is_dir() || text.ends_with(b"/") || text.ends_with(b"/.") {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "that names a folder, not a file"));
    }
    match fs::canonicalize(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let path = std::path::absolute(path)?;
            match fs::read_link(&path) {
                Ok(target) => real_path(&folder_of(&path).join(target)),
                Err(_) => {
                    Ok(fs::canonicalize(folder_of(&path))?.join(path.file_name().ok_or(error)?))
                }
            }
        }
        found => found,
    }
}

/// How the hidden names of a file start.
fn prefix(target: &Path) -> String {
    let name = target.file_name().unwrap_or_default().as_encoded_bytes();
    format!("{PREFIX}{:08x}-", super::checksum::crc([name]))
}

/// Deletes what killed runs have left of a file, on a disk that allows no file without a name.
pub fn remove_abandoned(target: &Path) {
    let (start, entries) = (prefix(target), fs::read_dir(folder_of(target)));
    for entry in entries.into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(start.as_bytes()) {
            _ = fs::remove_file(entry.path());
        }
    }
}

impl Pending {
    pub fn create(path: &Path) -> io::Result<Self> {
        let target = real_path(path)?;
        let (file, hidden_name) = match unnamed_in(folder_of(&target)) {
            Some(file) => (file, None),
            None => {
                let (start, mut hidden) = (prefix(&target), tempfile::Builder::new());
                hidden.prefix(&start).permissions(Permissions::from_mode(0o666));
                let (file, name) = hidden.tempfile_in(folder_of(&target))?.into_parts();
                (file, Some(name))
            }
        };
        fs::metadata(&target)
            .map_or(Ok(()), |earlier| file.set_permissions(earlier.permissions()))?;
        Ok(Self { file, target, most_synced_bytes: MOST_SYNCED_BYTES, hidden_name })
    }

    /// Without `replaces`, a file that has the name already is an error of the kind `AlreadyExists`.
    pub fn take_name(self, replaces: bool) -> io::Result<()> {
        if self.file.metadata()?.len() <= self.most_synced_bytes {
            self.file.sync_all()?;
        }
        let link = |name: &Path| {
            Ok(rustix::fs::linkat(CWD, link_to(&self.file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
        };
        let hidden = match self.hidden_name {
            Some(name) => name,
            None => tempfile::Builder::new()
                .prefix(PREFIX)
                .make_in(folder_of(&self.target), link)?
                .into_temp_path(),
        };
        Ok(if replaces {
            hidden.persist(self.target)
        } else {
            hidden.persist_noclobber(self.target)
        }?)
    }
}
