//! Writes records in any format, one after another.

use std::io::{self, Write};

use super::{gff3, sheet_text, tsv};
use crate::formats::record::Record;

/// A way to write records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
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
    /// One record, for [`RecordWriter::write`]. Any thread or rank can do this part.
    pub fn render(self, record: &Record) -> String {
        let json = || serde_json::to_string(record).expect("a record is plain data");
        match self {
            Self::Text => sheet_text::Sheet(record).to_string(),
            Self::Jsonl => json() + "\n",
            Self::Json => json(),
            Self::Tsv => tsv::rows(record),
            Self::Gff3 => gff3::features(record),
            Self::Fasta => crate::formats::fasta::entry(&record.id, &record.sequence),
        }
    }

    /// What stands before, between and after the records.
    fn frame(self) -> [&'static str; 3] {
        match self {
            Self::Text => ["", "\n", ""],
            Self::Jsonl | Self::Fasta => [""; 3],
            Self::Json => ["[\n", ",\n", "\n]\n"],
            Self::Tsv => [tsv::RECORD_HEADER, "", ""],
            Self::Gff3 => ["##gff-version 3\n", "", ""],
        }
    }
}

/// Puts rendered records together as one file.
pub struct RecordWriter<W> {
    out: W,
    format: RecordFormat,
    is_empty: bool,
}

impl<W: Write> RecordWriter<W> {
    /// Writes what comes before the records.
    pub fn new(mut out: W, format: RecordFormat) -> io::Result<Self> {
        out.write_all(format.frame()[0].as_bytes())?;
        Ok(Self { out, format, is_empty: true })
    }

    /// Writes what [`RecordFormat::render`] gave.
    pub fn write(&mut self, rendered: &str) -> io::Result<()> {
        let separator =
            if std::mem::take(&mut self.is_empty) { "" } else { self.format.frame()[1] };
        write!(self.out, "{separator}{rendered}")
    }

    /// Writes what comes after the records.
    pub fn finish(mut self) -> io::Result<W> {
        self.out.write_all(self.format.frame()[2].as_bytes())?;
        Ok(self.out)
    }
}
