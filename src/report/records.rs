//! The formats of records.

use std::io::Write;

use super::list::{self, ListWriter};
use super::{gff3, sheet_text, tsv};
use crate::formats::record::Record;
use crate::formats::sequences::fasta;

/// A way to write records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RecordFormat {
    /// The sequence with its strands, and a ladder for each pair of strands.
    #[default]
    Text,
    /// One JSON record a line.
    #[value(alias = "ndjson")]
    Jsonl,
    /// One JSON array.
    Json,
    /// A row for each sequence, strand and bridge.
    Tsv,
    /// Strands and bridges as features.
    #[value(alias = "gff")]
    Gff3,
    /// The sequences alone.
    #[value(aliases = ["fa", "faa", "fas"])]
    Fasta,
}

impl RecordFormat {
    /// One record, for [`ListWriter::write`]. Any thread or rank can do this part.
    pub fn render(self, record: &Record) -> String {
        match self {
            Self::Text => sheet_text::Sheet(record).to_string(),
            Self::Jsonl | Self::Json => record.to_json(),
            Self::Tsv => tsv::rows(record),
            Self::Gff3 => gff3::features(record),
            Self::Fasta => fasta::entry(
                format!("{} {}", record.id, record.description).trim_end(),
                &record.sequence,
            ),
        }
    }

    /// Starts a file of records.
    pub fn writer<W: Write>(self, out: W) -> ListWriter<W> {
        let frame = match self {
            Self::Text => ["", "\n", ""],
            Self::Jsonl => list::JSON_LINES,
            Self::Json => list::JSON_ARRAY,
            Self::Tsv => [tsv::RECORD_HEADER, "", ""],
            Self::Gff3 => ["##gff-version 3\n", "", ""],
            Self::Fasta => [""; 3],
        };
        ListWriter::new(out, frame)
    }
}
