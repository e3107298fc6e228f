//! The formats of records.

use std::io::Write;

use super::list::{self, ListWriter};
use super::{gff3, sheet_text, tsv};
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
}

impl RecordFormat {
    /// One record, for [`ListWriter::write`]. Any thread or rank can do this part.
    pub(crate) fn render(self, record: &Record) -> String {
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

    pub(crate) fn writer<W: Write>(self, out: W) -> ListWriter<W> {
        let frame = match self {
            Self::Text => ["", "\n", ""],
            Self::Jsonl => list::JSON_LINES,
            Self::Json => list::JSON_ARRAY,
            Self::Tsv => [tsv::RECORD_HEADER, "", ""],
            Self::Gff3 => [gff3::HEADER, "", ""],
            Self::Fasta => [""; 3],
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
