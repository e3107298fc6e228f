//! `sheetgram annotate`

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Context;
use crate::error::Error;
use crate::formats::folder::{Folder, Kind};
use crate::formats::input;
use crate::formats::record::Record;
use crate::formats::structures::{self, Entry};
use crate::formats::tables::chain_list;
use crate::report::RecordFormat;

/// Files are read side by side, and this many wait to be written in order.
const FILES_PER_BATCH: usize = 256;

/// Write the true sheets of known structures as records.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram annotate pdb/ --list valid.txt --format jsonl -o truth.jsonl"
)]
pub struct Annotate {
    /// PDB, mmCIF, DSSP, HSSP or BetaSheet files or records, gzipped or not, or folders of them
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
}

impl Annotate {
    pub fn run(self, Context { common, failures, .. }: &Context) -> anyhow::Result<()> {
        let format = common.format(self.format).unwrap_or_default();
        let mut writer = format.writer(common.output()?);
        let mut written = FxHashSet::default();
        let mut write = |file: &Path, entry: Result<Entry, Error>| {
            let entry = entry.map_err(|error| failures.report(error)).unwrap_or_default();
            entry.usable_chains(file, |error| failures.report(error)).iter().try_for_each(|chain| {
                if !written.insert(chain.sequence.id.clone()) {
                    let repeated = format!(
                        "{}: {}: an earlier chain has the same id",
                        file.display(),
                        chain.sequence.id
                    );
                    if format == RecordFormat::Gff3 {
                        failures.report(repeated);
                        return Ok(());
                    }
                    log::warn!("{repeated}");
                }
                writer.write(&format.render(&Record::of_chain(chain)))
            })
        };
        if let Some(list) = &self.list {
            let [path] = &self.structures[..] else {
                bail!("with --list, name one folder of structures")
            };
            let folder = Folder::open(path, Kind::Structures)?;
            for ids in input::read(list, chain_list::read)?.chunks(FILES_PER_BATCH) {
                let chains: Vec<_> = ids.par_iter().map(|id| folder.structure_of(id)).collect();
                chains
                    .into_iter()
                    .try_for_each(|chain| write(path, chain.map(|chain| vec![chain].into())))?;
            }
        } else {
            let files = self.structures.iter().map(|path| input::files_at(path));
            let files = files.collect::<Result<Vec<_>, _>>()?.concat();
            for files in files.chunks(FILES_PER_BATCH) {
                let entries: Vec<_> = files
                    .par_iter()
                    .map(|file| structures::read_file(file, self.chain.as_deref()))
                    .collect();
                files.iter().zip(entries).try_for_each(|(file, entry)| write(file, entry))?;
            }
        }
        ensure!(!written.is_empty(), "no chain could be read");
        Ok(writer.finish()?.finish()?)
    }
}
