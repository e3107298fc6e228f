//! FASTA, one record at a time.

use std::io::BufRead;

use super::FormatError;
use super::lines::{LONGEST, Lines};

/// A record as it stands in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The first word of the header.
    pub id: String,
    /// The rest of the header.
    pub description: String,
    /// The lines after the header, without white space.
    pub text: String,
    /// The header's line, counted from 1.
    pub line: usize,
}

/// The records of a FASTA file.
///
/// ```
/// # use sheetgram::formats::fasta::Reader;
/// let record = Reader::new("\n> demo a toxin\r\nMKV\r\nLI\r\n".as_bytes()).next().unwrap()?;
/// assert_eq!((record.id.as_str(), record.text.as_str()), ("demo", "MKVLI"));
/// # Ok::<(), sheetgram::formats::FormatError>(())
/// ```
pub struct Reader<R> {
    lines: Lines<R>,
    failed: bool,
}

impl<R: BufRead> Reader<R> {
    /// Starts at the top of a file.
    pub fn new(reader: R) -> Self {
        Self::from_lines(Lines::new(reader))
    }

    pub(super) fn from_lines(lines: Lines<R>) -> Self {
        Self { lines, failed: false }
    }

    fn read_record(&mut self) -> Result<Option<Record>, FormatError> {
        while self.lines.next_if(is_comment)?.is_some() {}
        let Some(header) = self.lines.next().transpose()? else { return Ok(None) };
        let Some(title) = header.text.trim().strip_prefix('>').map(str::trim_start) else {
            return Err(header.error("expected a FASTA header, such as \">name\""));
        };
        let (id, description) = title.split_once(char::is_whitespace).unwrap_or((title, ""));
        let mut text = String::new();
        while let Some(line) = self.lines.next_if(|line| !line.trim_start().starts_with('>'))? {
            if !is_comment(&line.text) {
                text.extend(line.text.split_whitespace());
            }
            if text.len() > LONGEST {
                return Err(header.error(format!("a record may have up to {} MiB", LONGEST >> 20)));
            }
        }
        Ok(Some(Record {
            id: if id.is_empty() { format!("line{}", header.number) } else { id.to_owned() },
            description: description.trim().to_owned(),
            text,
            line: header.number,
        }))
    }
}

fn is_comment(line: &str) -> bool {
    line.starts_with([';', '#'])
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Record, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let record = self.read_record();
        self.failed = record.is_err();
        record.transpose()
    }
}

/// One record, with the sequence on one line.
pub fn entry(id: &str, text: &str) -> String {
    format!(">{id}\n{text}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_gives_the_same_records() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = "; note\n\n>a one\nMK V\n\nLI\n>\n>c\nW".replace('\n', ending);
            let records: Vec<_> = Reader::new(text.as_bytes()).map(Result::unwrap).collect();
            let fields: Vec<_> = records.iter().map(|r| (&*r.id, &*r.text, r.line)).collect();
            assert_eq!(fields, [("a", "MKVLI", 3), ("line7", "", 7), ("c", "W", 8)]);
        }
    }

    #[test]
    fn text_before_the_first_header_is_one_error() {
        let results: Vec<_> = Reader::new("MKV\nLI\n".as_bytes()).collect();
        assert!(matches!(results[..], [Err(FormatError::Line { line: 1, .. })]));
    }
}
