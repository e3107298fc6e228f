//! A long job with `-o` keeps its finished work beside the output, until that is whole.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{bail, ensure};

use super::files::Files;
use super::record_output::RecordOutput;
use super::{Context, sequences};
use crate::error::Error;
use crate::formats::output::{Output, real_path, remove_abandoned};
use crate::formats::{checksum, input};
use crate::report::RecordFormat;
use crate::runtime::{Journal, Role, Share};
use crate::wording::counted;

/// The arguments that change no result. Every other one counts, so a new flag is safe by itself.
const HARMLESS: [&str; 11] = [
    "threads",
    "max_memory",
    "vectors",
    "no_mpi",
    "verbose",
    "quiet",
    "share",
    "merge",
    "engine",
    "split",
    "blocks",
];
/// A larger file goes by its size and time of change, as do those of a folder. Each task of an array
/// would otherwise read them all.
const LARGEST_FILE_TO_READ: u64 = 256 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Job arrays")]
pub struct Parts {
    /// Do only the I-th of N shares of the work, and keep it beside the output for --merge
    #[arg(long, value_name = "I/N", requires = "output")]
    share: Option<Share>,
    /// Only write the output from what the shares have done, or fail if some is missing
    #[arg(long, requires = "output", conflicts_with = "share")]
    merge: bool,
}

/// One run of a job. Only rank 0's keeps anything.
pub struct Run<'a> {
    pub journal: Journal,
    /// Share 0 ends once the command has opened what it needs, which fetches any weights.
    pub is_only_readying: bool,
    context: &'a Context,
    /// The folder with a journal for each set of inputs and settings that was tried, and this run's.
    unfinished: Option<(PathBuf, Arc<LazyPath>)>,
}

type LazyPath = LazyLock<PathBuf, Box<dyn FnOnce() -> PathBuf + Send>>;

/// Writes down what tells a file or a folder from any other. A name such as `builtin` stands for itself.
fn describe(path: &Path, files_within: &[PathBuf], out: &mut Vec<u8>) -> io::Result<()> {
    let stamp = |file: &fs::Metadata| [file.len() as i64, file.mtime(), file.mtime_nsec()];
    let Ok(file) = path.metadata() else { return write!(out, "{path:?}") };
    if file.is_dir() {
        for file in files_within {
            write!(
                out,
                "{:?} {:?}",
                file.strip_prefix(path),
                file.metadata().ok().as_ref().map(stamp)
            )?;
        }
        return Ok(());
    }
    write!(out, "{:?}", path.file_name())?;
    if file.len() > LARGEST_FILE_TO_READ {
        return write!(out, "{:?}", stamp(&file));
    }
    let (mut reader, mut crc) =
        (BufReader::with_capacity(1 << 16, File::open(path)?), flate2::Crc::new());
    while let bytes @ [_, ..] = reader.fill_buf()? {
        let count = bytes.len();
        crc.update(bytes);
        reader.consume(count);
    }
    write!(out, "{} {}", file.len(), crc.sum())
}

/// What changes when an input file is written or replaced.
fn stamps(files: &Files) -> Vec<Option<[i64; 4]>> {
    let stamp = |file: fs::Metadata| {
        [file.ino() as i64, file.len() as i64, file.mtime(), file.mtime_nsec()]
    };
    files
        .read()
        .map(|(_, path)| path.metadata().ok().filter(fs::Metadata::is_file).map(stamp))
        .collect()
}

/// Gives the name that stands for all that bears on the results.
fn naming(Context { files, .. }: &Context, output: &Path) -> impl FnOnce() -> String + use<> {
    let settings =
        Vec::from_iter(files.settings().iter().filter(|(id, _)| !HARMLESS.contains(&&**id)));
    let (written, ending) = (Vec::from_iter(files.written()), input::name_and_ending(output).1);
    let mut text = format!("{} {settings:?} {written:?} {ending}", crate::VERSION).into_bytes();
    let (files, at_start) = (files.clone(), stamps(files));
    move || {
        for (id, path) in files.read() {
            text.extend(id.bytes());
            // The command itself will say why a file cannot be read.
            _ = describe(path, &files.files_read(id, path), &mut text);
        }
        // This run reads a file that has been replaced since, so no other may take its work.
        if stamps(&files) != at_start {
            text.extend(format!("{at_start:?}").bytes());
        }
        checksum::sha256(&text[..]).expect("reading memory succeeds")[..16].to_owned()
    }
}

fn tell(folder: &Path) {
    log::info!(
        "finished work is kept in {}; if this run is stopped, the same command goes on from there",
        folder.display()
    );
}

impl Parts {
    pub fn start<'a>(&self, context: &'a Context) -> anyhow::Result<Run<'a>> {
        let role =
            self.share.map_or(if self.merge { Role::Merge } else { Role::Whole }, Role::Share);
        let is_pipe = |path: &Path| {
            input::is_standard_input(path) || (path.exists() && !path.is_file() && !path.is_dir())
        };
        let output = context.common.output_path().filter(|path| !Output::is_stream(path));
        let output = output.filter(|_| !context.files.read().any(|(_, path)| is_pipe(path)));
        ensure!(
            output.is_some() || role == Role::Whole,
            "--share and --merge need files, not pipes"
        );
        let is_only_readying = self.share.is_some_and(Share::is_empty);
        let mut run =
            Run { journal: Journal::default(), is_only_readying, context, unfinished: None };
        for path in context.files.of_root_read().filter(|_| is_only_readying) {
            sequences::check_readable(context, path)?;
        }
        let Some(output) = output.filter(|_| context.cluster.is_root() && !is_only_readying) else {
            return Ok(run);
        };
        // The output may be a folder, under a name such as `.` or `new/`.
        let real = output.canonicalize().or_else(|_| real_path(&PathBuf::from_iter(output)));
        let mut unfinished = real.unwrap_or(PathBuf::from_iter(output));
        unfinished.as_mut_os_string().push(".unfinished");
        let (all, name) = (unfinished.clone(), naming(context, output));
        let own = Arc::new(LazyPath::new(Box::new(move || all.join(name()))));
        run.unfinished = Some((unfinished.clone(), own.clone()));
        if role == Role::Whole && !unfinished.exists() {
            run.journal = Journal::new(move || {
                tell(&unfinished);
                own.to_path_buf()
            });
            return Ok(run);
        }
        if input::folders_in(&unfinished).is_ok_and(|all| all.iter().any(|other| *other != **own)) {
            log::warn!(
                "{} holds work for other inputs or settings, which is not used",
                unfinished.display()
            );
        }
        run.journal = Journal::open(&own, role).map_err(|error| Error::file(&own, error))?;
        if run.journal.found() > 0 {
            log::info!("going on from {} of earlier work", counted(run.journal.found(), "piece"));
        }
        match role {
            Role::Whole => tell(&unfinished),
            Role::Share(_) => log::info!(
                "this share is kept in {}, until --merge writes the output",
                unfinished.display()
            ),
            Role::Merge => {}
        }
        Ok(run)
    }
}

impl Run<'_> {
    /// A share writes nothing but its journal.
    pub fn is_share(&self) -> bool {
        matches!(self.journal.role(), Role::Share(_))
    }

    /// Only rank 0 writes.
    pub fn output(&self) -> io::Result<Output> {
        match self.context.cluster.is_root() && !self.is_share() {
            true => self.context.common.output(),
            false => Output::create(Some(Path::new("/dev/null"))),
        }
    }

    /// The same for records.
    pub fn records(&self, format: RecordFormat) -> io::Result<RecordOutput<'_>> {
        match self.context.cluster.is_root() && !self.is_share() {
            true => RecordOutput::new(&self.context.common, format),
            false => Ok(RecordOutput::Together(format.writer(self.output()?))),
        }
    }

    /// Call it when all jobs have been met. If the job is whole, `write` finishes the output, and the
    /// finished work goes. `emptiness` tells why there is no output, if there is none.
    pub fn finish(
        &self,
        emptiness: Option<&str>,
        write: impl FnOnce() -> io::Result<()>,
    ) -> anyhow::Result<()> {
        if !self.context.cluster.is_root() || self.is_share() {
            return Ok(self.journal.check()?);
        }
        if let missing @ [first, ..] = &self.journal.missing()[..] {
            bail!(
                "{} of the work, from number {} on, are not done, so nothing was merged; unless another run has written the output, run the shares again",
                counted(missing.len(), "piece"),
                first + 1
            );
        }
        if emptiness.is_none() {
            write()?;
        }
        if let Some((all, own)) = self.unfinished.as_ref().filter(|(all, _)| all.exists()) {
            self.journal.close();
            // Only an output makes the work for other inputs or settings needless.
            let journals = if emptiness.is_none() {
                input::folders_in(all).unwrap_or_default()
            } else {
                vec![own.to_path_buf()]
            };
            remove(all, &journals);
        }
        emptiness.map_or(Ok(()), |reason| bail!("{reason}"))
    }
}

/// Deletes the logs, and no other file that may have been put there. Another run may be quicker.
fn remove(unfinished: &Path, journals: &[PathBuf]) {
    for journal in journals {
        for log in input::files_in(journal).unwrap_or_default() {
            if log.extension().is_some_and(|ending| ending == "log") {
                _ = fs::remove_file(log);
            }
        }
        _ = fs::remove_dir(journal);
    }
    _ = fs::remove_dir(unfinished);
    remove_abandoned(&unfinished.with_extension(""));
}
