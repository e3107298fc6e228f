//! Where records go: into one file, or into a file each in the folder that `-o` names.

use std::io;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::options::Common;
use crate::formats::input;
use crate::formats::output::Output;
use crate::report::{ListWriter, RecordFormat, file_stem};

pub enum RecordOutput<'a> {
    Together(ListWriter<Output>),
    Apart(FileEach<'a>),
}

pub struct FileEach<'a> {
    path: Option<&'a Path>,
    ending: &'static str,
    /// The id and the text of the first record, until a second shows that `path` is a folder.
    first: Option<[String; 2]>,
    /// In lower case, since some disks do not tell cases apart.
    names: FxHashSet<String>,
}

/// Whether a path can only be meant for a folder.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/")
}

/// Whether it may become one.
fn can_be_folder(path: &Path, ending: &str) -> bool {
    is_folder(path)
        || !(path.exists() || Output::is_stream(path) || input::name_and_ending(path).1 == ending)
}

impl<'a> RecordOutput<'a> {
    pub fn new(common: &'a Common, format: RecordFormat) -> io::Result<Self> {
        let path = common.output_path();
        // Scripts can run one after another, so one file may hold several.
        let ending = format.ending_of_each().filter(|ending| {
            format != RecordFormat::Pymol || path.is_some_and(|path| can_be_folder(path, ending))
        });
        Ok(match ending {
            Some(ending) => {
                Self::Apart(FileEach { path, ending, first: None, names: FxHashSet::default() })
            }
            None => Self::Together(format.writer(common.output()?)),
        })
    }

    pub fn write(&mut self, id: &str, text: &str) -> io::Result<()> {
        match self {
            Self::Together(writer) => writer.write(text),
            Self::Apart(files) => files.write(id, text),
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Together(writer) => writer.is_empty(),
            Self::Apart(files) => files.first.is_none() && files.names.is_empty(),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Together(writer) => writer.finish()?.finish(),
            Self::Apart(FileEach { path, first: Some([_, text]), .. }) => {
                Output::create(path)?.finish_with(text)
            }
            Self::Apart(_) => Ok(()),
        }
    }
}

impl FileEach<'_> {
    fn write(&mut self, id: &str, text: &str) -> io::Result<()> {
        let ending = self.ending;
        if self.first.is_none() && self.names.is_empty() && !self.path.is_some_and(is_folder) {
            self.first = Some([id.into(), text.into()]);
            return Ok(());
        }
        let folder = self.path.filter(|path| can_be_folder(path, ending)).ok_or_else(|| {
            io::Error::other(format!("each protein needs a .{ending} file of its own; name a folder for them, as in -o {ending}/"))
        })?;
        if self.names.is_empty() {
            std::fs::create_dir_all(folder).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot make {}: {error}", folder.display()))
            })?;
        }
        let first = self.first.take();
        for [id, text] in
            first.iter().map(|first| first.each_ref().map(String::as_str)).chain([[id, text]])
        {
            let mut name = file_stem(id);
            while !self.names.insert(name.to_lowercase()) {
                name += &format!("-{}", self.names.len() + 1);
            }
            Output::create(Some(&folder.join(format!("{name}.{ending}"))))?
                .unsynced()
                .finish_with(text)?;
        }
        Ok(())
    }
}
