//! `sheetgram annotate`

use std::path::PathBuf;

use anyhow::{bail, ensure};

use super::Context;
use crate::formats::chain_list::{self, Folder};
use crate::formats::record::Record;
use crate::formats::{FileError, input, structure};
use crate::protein::Chain;
use crate::report::RecordFormat;

/// Write the true sheets of known structures as records.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram annotate dssp/ --list valid.txt --format jsonl -o truth.jsonl"
)]
pub struct Annotate {
    /// DSSP, HSSP or BetaSheet files, gzipped or not, or folders of them
    #[arg(required = true)]
    structures: Vec<PathBuf>,
    /// Only this chain of each file
    #[arg(long, value_name = "C", conflicts_with = "list")]
    chain: Option<String>,
    /// Only the chains of this PDB_SELECT or PISCES list, from one folder
    #[arg(long, value_name = "FILE")]
    list: Option<PathBuf>,
    /// How to write the records
    #[arg(long, value_enum, default_value_t)]
    format: RecordFormat,
}

impl Annotate {
    pub fn run(self, Context { common, failures, .. }: &Context) -> anyhow::Result<()> {
        let mut writer = self.format.writer(common.output()?)?;
        let mut written = 0;
        let mut write = |chains: Result<Vec<Chain>, FileError>| {
            chains.map_err(|error| failures.report(error)).unwrap_or_default().iter().try_for_each(
                |chain| {
                    written += 1;
                    writer.write(&self.format.render(&Record::new(&chain.sequence, &chain.pairing)))
                },
            )
        };
        if let Some(list) = &self.list {
            let [folder] = &self.structures[..] else {
                bail!("with --list, name one folder of structures")
            };
            let folder = Folder::of_structures(folder)?;
            input::read(list, chain_list::read)?
                .iter()
                .try_for_each(|id| write(folder.structure_of(id).map(|chain| vec![chain])))?;
        } else {
            for path in &self.structures {
                let files = if path.is_dir() { input::files_in(path)? } else { vec![path.clone()] };
                files.iter().try_for_each(|file| {
                    write(structure::read_file(file, self.chain.as_deref()))
                })?;
            }
        }
        ensure!(written > 0, "no chain could be read");
        Ok(writer.finish()?.finish()?)
    }
}
