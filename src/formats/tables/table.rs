//! Tables as spreadsheets and scripts write them.

use std::io::BufRead;

use crate::formats::FormatError;
use crate::formats::lines::{Line, Lines};

pub struct Row {
    pub line: usize,
    pub fields: Vec<String>,
    text: String,
}

impl Row {
    /// Whether spaces or commas part its fields, which also stand within names.
    pub fn is_parted_as_words(&self) -> bool {
        b" ,".contains(&delimiter(&self.text))
    }

    /// Whether a field stands in quotes.
    pub fn is_quoted(&self, column: usize) -> bool {
        let changed = self.text.replace(&format!("\"{}\"", self.fields[column]), "\"?\"");
        fields(&changed).get(column) != self.fields.get(column)
    }
}

/// Splits each line at its tabs, or else its semicolons, commas or spaces. Comments, empty rows
/// and empty fields at the end of a row are dropped.
pub fn rows(reader: impl BufRead) -> impl Iterator<Item = Result<Row, FormatError>> {
    let lines = lines(reader).filter(|line| {
        !line.as_ref().is_ok_and(|line| line.text.starts_with('#') || line.text.starts_with("sep="))
    });
    let row = |Line { number, text }| Row { line: number, fields: fields(&text), text };
    let rows = lines.map(move |line| line.map(row));
    rows.filter(|row| !row.as_ref().is_ok_and(|row| row.fields.is_empty()))
}

/// The text of each row. Line breaks within a quoted cell become spaces.
pub fn lines(reader: impl BufRead) -> impl Iterator<Item = Result<Line, FormatError>> {
    const MOST_BREAKS_PER_ROW: usize = 100;
    let ends_within_quotes = |text: &str| {
        let opens_cell = text.starts_with('"')
            || [",\"", ";\"", "\t\""].iter().any(|start| text.contains(start));
        opens_cell && !text.starts_with('#') && text.matches('"').count() % 2 == 1
    };
    let mut lines = Lines::new(reader);
    std::iter::from_fn(move || {
        let row = lines.next()?.and_then(|mut row| {
            let mut rest = lines.by_ref().take(MOST_BREAKS_PER_ROW);
            while row.text.contains('"') && ends_within_quotes(&row.text) {
                let next =
                    rest.next().unwrap_or_else(|| Err(row.error("a quoted cell never ends")))?;
                row.text = format!("{} {}", row.text, next.text);
            }
            Ok(row)
        });
        Some(row)
    })
}

/// What parts the fields of a line. Where semicolons do, commas may be decimal points.
pub fn delimiter(line: &str) -> u8 {
    let unquoted = Vec::from_iter(line.split('"').step_by(2)).join("x").into_bytes();
    if unquoted.contains(&b'\t') {
        return b'\t';
    }
    let is_decimal = |at: usize| {
        let is_digit = |at: usize| unquoted.get(at).is_some_and(u8::is_ascii_digit);
        is_digit(at.wrapping_sub(1)) && is_digit(at + 1)
    };
    let first = (0..unquoted.len())
        .find(|&at| unquoted[at] == b';' || (unquoted[at] == b',' && !is_decimal(at)));
    match first {
        Some(at) => unquoted[at],
        None if unquoted.contains(&b',') => b',',
        None => b' ',
    }
}

pub fn fields(line: &str) -> Vec<String> {
    let delimiter = delimiter(line);
    let mut fields: Vec<String> = if line.contains('"') {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .from_reader(line.as_bytes());
        let record = reader.records().flatten().next().unwrap_or_default();
        record.iter().map(|field| field.trim().to_owned()).collect()
    } else if delimiter == b' ' {
        line.split_whitespace().map(str::to_owned).collect()
    } else {
        line.split(char::from(delimiter)).map(|field| field.trim().to_owned()).collect()
    };
    fields.retain(|field| delimiter != b' ' || !field.is_empty());
    for field in fields.iter_mut().filter(|field| field.strip_prefix('\'').is_some_and(is_formula))
    {
        field.remove(0);
    }
    while fields.pop_if(|field| field.is_empty()).is_some() {}
    fields
}

/// The first column whose name has one of some words, which are in lower case and the best first.
pub fn column(header: &[impl AsRef<str>], words: &[&str]) -> Option<usize> {
    let has = |name: &str, word: &str| {
        name.to_lowercase().split(|c: char| !c.is_alphanumeric()).any(|part| part == word)
    };
    words.iter().find_map(|word| header.iter().position(|name| has(name.as_ref(), word)))
}

/// Whether a spreadsheet would compute it.
fn is_formula(field: &str) -> bool {
    field.len() > 1 && field.starts_with(['=', '+', '-', '@']) && field.parse::<f64>().is_err()
}

/// One tab-separated line, quoted where a spreadsheet or pandas would otherwise misread it. What
/// looks like a formula gets an apostrophe before it, which our readers take off again.
pub fn line<T: AsRef<str>>(fields: impl IntoIterator<Item = T>) -> String {
    let fields = fields
        .into_iter()
        .map(|field| [if is_formula(field.as_ref()) { "'" } else { "" }, field.as_ref()].concat());
    let mut writer = csv::WriterBuilder::new()
        .delimiter(b'\t')
        .comment(Some(b'#'))
        .buffer_capacity(256)
        .from_writer(Vec::new());
    writer.write_record(fields).expect("writing to memory succeeds");
    String::from_utf8_lossy(&writer.into_inner().expect("writing to memory succeeds")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_cell_may_have_line_breaks() {
        let mut rows = rows("a,\"two\r\nlines\",5\"\"\nb,6\"\nc,\"open\n".as_bytes());
        assert_eq!(rows.next().unwrap().unwrap().fields[..2], ["a", "two lines"]);
        assert_eq!(rows.next().unwrap().unwrap().line, 3);
        assert!(matches!(rows.next(), Some(Err(FormatError::Line { line: 4, .. }))));
    }

    #[test]
    fn only_what_stands_outside_quotes_parts_fields() {
        assert_eq!(fields("0,9;5"), ["0,9", "5"]);
        assert_eq!(fields("\"a; b\",1"), ["a; b", "1"]);
        assert_eq!(fields("\"a, b\"  \"c\""), ["a, b", "c"]);
    }

    #[test]
    fn formulas_stay_text_and_are_read_back() {
        let fields = ["=1+1", "-0.5", "a\"b", "'tis", "-"];
        assert_eq!(line(fields), "'=1+1\t-0.5\t\"a\"\"b\"\t'tis\t-\n");
        for fields in [&fields[..], &["#no comment", "b"]] {
            assert_eq!(rows(line(fields).as_bytes()).next().unwrap().unwrap().fields, fields);
        }
    }
}
