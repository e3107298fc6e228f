//! `sheetgram annotate`

use std::ffi::OsString;
use std::hash::BuildHasher;
use std::io::{self, BufRead, Cursor, Read};
use std::path::{Path, PathBuf};
use std::thread::Scope;

use anyhow::{bail, ensure};
use crossbeam_channel::Sender;
use itertools::Either;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Context;
use super::resume::Parts;
use crate::error::Error;
use crate::formats::folder::{self, Folder, Kind};
use crate::formats::input;
use crate::formats::record::Record;
use crate::formats::structures::{self, archive};
use crate::formats::tables::chain_list::{self, ChainId};
use crate::report::RecordFormat;
use crate::runtime::{self, Raw, Total};

const MEMBERS_AHEAD: usize = 64;

/// Write the true sheets of known structures as records.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram annotate pdb/ --list valid.txt --format jsonl -o truth.jsonl"
)]
pub struct Annotate {
    /// PDB, mmCIF, DSSP, HSSP or BetaSheet files or records, gzipped or not, or folders or tar
    /// archives of them
    #[arg(required = true)]
    structures: Vec<PathBuf>,
    /// Only this chain of each file
    #[arg(long, value_name = "C", conflicts_with = "list")]
    chain: Option<String>,
    /// Only the chains of this PDB_SELECT or PISCES list, from one folder
    #[arg(long, value_name = "FILE")]
    list: Option<PathBuf>,
    /// How to write the records [default: by the ending of -o, or else text]
    #[arg(long, value_enum)]
    format: Option<RecordFormat>,
    #[command(flatten)]
    parts: Parts,
}

/// One file to read. Paths travel as they are, since they need not be text.
#[derive(Serialize, Deserialize)]
enum Job {
    File(OsString),
    Listed(OsString, ChainId),
    /// A member of an archive, or a stream. Only rank 0 can read those.
    Bytes(OsString, Raw<u8>),
    Fault(String),
}

#[derive(Default, Serialize, Deserialize)]
struct Annotated {
    file: String,
    /// The id of each chain, and what is written for it.
    records: Vec<(String, String)>,
    /// What was left out, and whether that is a loss.
    notes: Vec<(String, bool)>,
    faults: Vec<String>,
}

/// A job, with an estimate of all jobs of its file.
type Counted = (Job, Option<usize>);

/// Sends the members of an archive, or else all of a stream, until nobody listens.
fn send_contents(file: &Path, jobs: &Sender<Counted>) -> io::Result<()> {
    let ((mut bytes, meter), mut count) = (input::binary(file)?, 0);
    if archive::is_archive(file) || archive::is_start(bytes.fill_buf()?) {
        return archive::read(bytes, |name, bytes| {
            count += 1;
            let job = Job::Bytes(file.join(name).into(), Raw(bytes));
            jobs.send((job, meter.extrapolated(count))).is_ok()
        });
    }
    let mut whole = Vec::new();
    input::limited(bytes).read_to_end(&mut whole)?;
    _ = jobs.send((Job::Bytes(file.into(), Raw(whole)), None));
    Ok(())
}

/// A thread reads an archive, since its members borrow from their reader.
fn jobs_of<'a>(file: &'a Path, scope: &'a Scope<'a, '_>) -> impl Iterator<Item = Counted> + use<> {
    let is_stream =
        input::is_standard_input(file) || file.metadata().is_ok_and(|one| !one.is_file());
    if !is_stream && !archive::is_archive(file) {
        return Either::Left(std::iter::once((Job::File(file.into()), None)));
    }
    let (sender, jobs) = crossbeam_channel::bounded(MEMBERS_AHEAD);
    scope.spawn(move || {
        if let Err(error) = send_contents(file, &sender) {
            _ = sender.send((Job::Fault(Error::file(file, error).to_string()), None));
        }
    });
    Either::Right(jobs.into_iter())
}

impl Annotate {
    pub fn run(
        self,
        context @ Context { cluster, common, failures, .. }: &Context,
    ) -> anyhow::Result<()> {
        let run = self.parts.start(context)?;
        let (format, started) = (common.format(self.format).unwrap_or_default(), cluster.clock());
        let (listed, files) = if cluster.is_root() { self.inputs()? } else { Default::default() };
        if run.is_only_readying {
            return Ok(());
        }
        let (stage, total) = (run.journal.stage(0), Total::default());
        total.set(Some(stage.part_of(listed.len())));
        let progress =
            common.output_path().map(|_| runtime::progress_toward("files", total.clone()));
        let (mut writer, mut ids) = (run.records(format)?, FxHashSet::default());
        let write = |(), annotated: Result<Annotated, String>| {
            let Annotated { file, records, notes, faults } =
                annotated.map_err(|fault| failures.report(fault)).unwrap_or_default();
            for (note, is_loss) in notes {
                structures::log_note(note, is_loss);
            }
            for fault in faults {
                failures.report(fault);
            }
            progress.as_ref().inspect(|progress| progress(1));
            records.into_iter().try_for_each(|(id, text)| {
                if !ids.insert(FxBuildHasher.hash_one(&id)) {
                    let repeated = format!("{file}: {id}: an earlier chain has the same id");
                    if format == RecordFormat::Gff3 {
                        failures.report(repeated);
                        return Ok(());
                    }
                    log::warn!("{repeated}");
                }
                writer.write(&id, &text)
            })
        };
        std::thread::scope(|scope| {
            let mut sent = 0;
            // The files that are left are taken to be like the present one.
            let of_files = files.iter().zip((1..=files.len()).rev()).flat_map(|(file, left)| {
                jobs_of(file, scope)
                    .zip(0..)
                    .map(move |((job, all), earlier)| (job, all.unwrap_or(1) * left, earlier))
            });
            let of_files = of_files.map(|(job, from_file_on, earlier): (_, usize, usize)| {
                total.set(Some(stage.part_of(sent - earlier + from_file_on)));
                sent += 1;
                job
            });
            let jobs = listed.into_iter().chain(of_files).map(|job| ((), job)).enumerate();
            stage.farm(
                cluster,
                jobs,
                |job| self.annotate(job, format).map_err(|error| error.to_string()),
                write,
            )
        })?;
        run.finish(writer.is_empty().then_some("no chain could be read"), || writer.finish())?;
        // The benchmarks read this line.
        log::debug!("seconds={:.6}", cluster.clock().saturating_sub(started).as_secs_f64());
        Ok(())
    }

    /// The jobs of the list, or else the files.
    fn inputs(&self) -> anyhow::Result<(Vec<Job>, Vec<PathBuf>)> {
        let Some(list) = &self.list else {
            let files = self.structures.iter().map(|path| input::files_at(path));
            return Ok((Vec::new(), files.collect::<Result<Vec<_>, _>>()?.concat()));
        };
        let [path] = &self.structures[..] else {
            bail!("with --list, name one folder of structures")
        };
        ensure!(
            !archive::is_archive(path),
            "--list needs a folder; unpack {} first",
            path.display()
        );
        let folder = Folder::open(path, Kind::Structures)?;
        let job = |id: ChainId| match folder.needed_file_of(&id) {
            Ok(file) => Job::Listed(file.into(), id),
            Err(error) => Job::Fault(error.to_string()),
        };
        Ok((input::read(list, chain_list::read)?.into_iter().map(job).collect(), Vec::new()))
    }

    fn annotate(&self, job: Job, format: RecordFormat) -> Result<Annotated, Error> {
        let (mut notes, chain) = (Vec::new(), self.chain.as_deref());
        let note = &mut |note, is_loss| notes.push((note, is_loss));
        let (entry, file) = match job {
            Job::Fault(fault) => return Err(Error::Invalid(fault)),
            Job::File(file) => (structures::read_noting(file.as_ref(), chain, note)?, file),
            Job::Listed(file, id) => {
                (vec![folder::listed_chain(file.as_ref(), &id, note)?].into(), file)
            }
            Job::Bytes(file, Raw(bytes)) => {
                let bytes = input::without_gzip(Box::new(Cursor::new(bytes)));
                let text = input::as_text(input::limited(
                    bytes.map_err(|error| Error::file(file.as_ref(), error))?,
                ));
                (structures::read_from_noting(file.as_ref(), text, chain, note)?, file)
            }
        };
        let file = Path::new(&file);
        Ok(Annotated {
            file: file.display().to_string(),
            records: entry
                .chains
                .iter()
                .map(|chain| (chain.sequence.id.clone(), format.render(&Record::of_chain(chain))))
                .collect(),
            notes,
            faults: entry
                .left_out
                .into_iter()
                .map(|omission| Error::file(file, omission).to_string())
                .collect(),
        })
    }
}
