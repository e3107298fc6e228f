//! `sheetgram kernel`

use std::io::Write;
use std::path::PathBuf;

use anyhow::bail;

use super::Context;
use super::kernel_options::KernelOptions;
use super::sequences::{self, Repeats};
use crate::formats::output::Output;
use crate::formats::tables::matrix::{Element, MatrixFormat, MatrixWriter};
use crate::homology::kernel::{Gram, Kernel, Value, ValueType, stream_rows};
use crate::runtime;

const PAPER_TRIPLES: Kernel = Kernel::Spatial { k: 1, t: 3, d: 3 };

/// Compute the spatial sample kernel of every pair of sequences, exactly.
#[derive(clap::Args)]
#[command(
    after_help = "With -o FILE, the ids of the rows and columns and the settings go to FILE.json.\n\n\
Example:\n  sheetgram kernel domains.fasta -k 1 -t 3 -d 3 -o gram.npy"
)]
pub struct KernelCommand {
    /// FASTA files, whose sequences are the rows
    #[arg(required = true)]
    sequences: Vec<PathBuf>,
    /// A FASTA file whose sequences are the columns [default: the rows]
    #[arg(long, value_name = "FASTA")]
    references: Option<PathBuf>,
    /// Write the counts themselves, not normalised
    #[arg(long)]
    raw: bool,
    /// How to write the matrix [default: by the ending of -o, or else tsv]
    #[arg(long, value_enum)]
    format: Option<MatrixFormat>,
    #[command(flatten)]
    kernel: KernelOptions,
}

/// The ids and the codes of some sequences.
type Side = (Vec<String>, Vec<Vec<u8>>);

impl KernelCommand {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let cluster = &context.cluster;
        let kernel = self.kernel.chosen().unwrap_or(PAPER_TRIPLES);
        kernel.patterns()?;
        let side = |paths: &[PathBuf]| -> anyhow::Result<Side> {
            let sequences = if cluster.is_root() {
                sequences::read_all(context, paths, Repeats::Numbered)?
            } else {
                Vec::new()
            };
            let (ids, codes) =
                sequences.iter().map(|sequence| (sequence.id.clone(), sequence.codes())).unzip();
            Ok((ids, cluster.broadcast(codes)))
        };
        let started = cluster.clock();
        let (rows, codes) = side(&self.sequences)?;
        let columns =
            self.references.as_ref().map(|path| side(std::slice::from_ref(path))).transpose()?;
        let references = columns.as_ref().map(|(_, codes)| &codes[..]);
        let gram = Gram::of_codes(kernel, codes, references, cluster.resources())?;
        let ids = [&rows[..], columns.as_ref().map_or(&rows, |columns| &columns.0)];
        match if self.raw { gram.count_type() } else { ValueType::Normalised } {
            ValueType::Normalised => self.write::<f32>(context, kernel, &gram, ids),
            ValueType::Narrow => self.write::<i32>(context, kernel, &gram, ids),
            ValueType::Wide => self.write::<i64>(context, kernel, &gram, ids),
        }?;
        log::debug!("seconds={:.6}", cluster.clock().saturating_sub(started).as_secs_f64());
        Ok(())
    }

    fn write<V: Value + Element>(
        &self,
        Context { cluster, common, .. }: &Context,
        kernel: Kernel,
        gram: &Gram,
        [rows, columns]: [&[String]; 2],
    ) -> anyhow::Result<()> {
        if !cluster.is_root() {
            return stream_rows::<V, _>(gram, cluster, |_| Ok(()));
        }
        let format = common.format(self.format).unwrap_or(MatrixFormat::Tsv);
        let mut output = common.output()?;
        // No format takes under two bytes per value.
        let least_bytes = (rows.len() * columns.len()) as u64
            * if format == MatrixFormat::Npy { size_of::<V>() as u64 } else { 2 };
        if let Some(free) = output.free_space().filter(|&free| free < least_bytes) {
            let [needed, free] = [least_bytes, free].map(bytesize::ByteSize);
            let fitting = rows.len() as f64 * free.0 as f64 / needed.0 as f64;
            bail!(
                "the matrix needs {needed} and the disk has {free}; {fitting:.0} of its {} rows would fit",
                rows.len()
            );
        }
        let progress = common.output_path().map(|_| runtime::progress("rows", Some(rows.len())));
        let mut writer = MatrixWriter::new::<V>(&mut output, format, rows, columns)?;
        stream_rows(gram, cluster, |values: &[V]| {
            if let Some(progress) = &progress {
                progress(values.len() / columns.len());
            }
            writer.write(values)
        })?;
        let beside = output.path().map(|path| path.with_added_extension("json"));
        output.finish()?;
        if let Some(path) = beside {
            let description = serde_json::json!({"sheetgram": crate::VERSION, "kernel": kernel, "normalised": !self.raw, "rows": rows, "columns": columns});
            let mut output = Output::create(Some(&path))?;
            writeln!(output, "{description}")?;
            output.finish()?;
        }
        Ok(())
    }
}
