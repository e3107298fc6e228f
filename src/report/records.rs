//! The formats of records.

use std::io::Write;

use super::list::{self, ListWriter};
use super::{exports, gff3, sheet_text, summary, tsv};
use crate::error::Error;
use crate::formats::record::Record;
use crate::formats::sequences::fasta;

/// A way to write records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecordFormat {
    /// The sequence with its strands, and a ladder for each pair of strands.
    #[default]
    Text,
    /// One JSON record a line.
    Jsonl,
    /// One JSON array.
    Json,
    /// A row for each sequence, strand and bridge.
    Tsv,
    /// Strands and bridges as features.
    Gff3,
    /// The sequences alone.
    Fasta,
    /// A row for each protein, with its topology and its motifs.
    Summary,
    /// PSIPRED's file of states and their probabilities.
    Ss2,
    /// CASP's list of contacts, with all likely pairs.
    Rr,
    /// A script that shows the sheets on a structure in PyMOL.
    Pymol,
}

impl RecordFormat {
    /// The ending of its files, if it has one for each record.
    pub(crate) fn ending_of_each(self) -> Option<&'static str> {
        match self {
            Self::Ss2 => Some("ss2"),
            Self::Rr => Some("rr"),
            Self::Pymol => Some("pml"),
            _ => None,
        }
    }

    /// One record, for [`ListWriter::write`]. Any thread or rank can do this part.
    pub(crate) fn render(self, record: &Record) -> String {
        match self {
            Self::Text => sheet_text::Sheet(record).to_string(),
            Self::Jsonl | Self::Json => record.to_json(),
            Self::Tsv => tsv::rows(record),
            Self::Gff3 => gff3::features(record),
            Self::Summary => summary::row(record),
            Self::Ss2 => exports::ss2(record),
            Self::Rr => exports::rr(record),
            Self::Pymol => exports::pymol(record),
            Self::Fasta => fasta::entry(
                format!("{} {}", record.id, record.description).trim_end(),
                &record.sequence,
            ),
        }
    }

    pub(crate) fn writer<W: Write>(self, out: W) -> ListWriter<W> {
        let frame = match self {
            Self::Text => ["", "\n", ""],
            Self::Jsonl => list::JSON_LINES,
            Self::Json => list::JSON_ARRAY,
            Self::Tsv => [tsv::RECORD_HEADER, "", ""],
            Self::Gff3 => [gff3::HEADER, "", ""],
            Self::Summary => [summary::HEADER, "", ""],
            Self::Fasta | Self::Ss2 | Self::Rr | Self::Pymol => [""; 3],
        };
        ListWriter::new(out, frame)
    }
}

impl Record {
    /// The record as a whole file in some format.
    pub fn render(&self, format: RecordFormat) -> Result<String, Error> {
        self.check()?;
        let mut writer = format.writer(Vec::new());
        writer.write(&format.render(self))?;
        Ok(String::from_utf8_lossy(&writer.finish()?).into_owned())
    }
}
