//! Puts rendered results together as one file.

use std::io::{self, Write};

/// What stands before the results, between them and after them.
type Frame = [&'static str; 3];

pub(super) const JSON_ARRAY: Frame = ["[\n", ",\n", "\n]\n"];
pub(super) const JSON_LINES: Frame = ["", "\n", "\n"];

/// A way to write results that are not records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TableFormat {
    /// For people.
    #[default]
    Text,
    Jsonl,
    Json,
    /// Tab-separated, with a header.
    Tsv,
}

impl TableFormat {
    pub fn writer<W: Write>(self, out: W, tsv_header: &'static str) -> ListWriter<W> {
        let frame = match self {
            Self::Text => [""; 3],
            Self::Jsonl => JSON_LINES,
            Self::Json => JSON_ARRAY,
            Self::Tsv => [tsv_header, "", ""],
        };
        ListWriter::new(out, frame)
    }
}

pub struct ListWriter<W> {
    out: W,
    frame: Frame,
    is_empty: bool,
}

impl<W: Write> ListWriter<W> {
    pub(super) fn new(out: W, frame: Frame) -> Self {
        Self { out, frame, is_empty: true }
    }

    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    pub fn write(&mut self, rendered: &str) -> io::Result<()> {
        let [start, separator, _] = self.frame;
        let before = if std::mem::take(&mut self.is_empty) { start } else { separator };
        write!(self.out, "{before}{rendered}")
    }

    /// Writes what comes after the results.
    pub fn finish(mut self) -> io::Result<W> {
        let [start, _, end] = self.frame;
        match self.is_empty {
            true => write!(self.out, "{start}{}", end.trim_start())?,
            false => self.out.write_all(end.as_bytes())?,
        }
        Ok(self.out)
    }
}
