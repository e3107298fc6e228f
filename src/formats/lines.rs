//! Numbered lines, whichever way they end.

use std::io::BufRead;

use super::FormatError;

/// The most bytes in a line, or in a FASTA record.
pub const LONGEST: usize = 64 << 20;

/// One line, without its ending or any NUL, which database tools leave between records.
pub struct Line {
    pub number: usize,
    pub text: String,
}

impl Line {
    pub fn error(&self, problem: impl Into<String>) -> FormatError {
        FormatError::at(self.number, problem)
    }
}

/// The lines that are not blank. An error ends them.
pub struct Lines<R> {
    reader: R,
    count: usize,
    /// An LF that comes next is the second half of a CRLF.
    follows_return: bool,
    has_ended: bool,
    ready: Option<Line>,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, count: 0, follows_return: false, has_ended: false, ready: None }
    }

    /// The next line, left in place.
    pub fn peek(&mut self) -> Result<Option<&Line>, FormatError> {
        while self.ready.is_none() && !self.has_ended {
            self.count += 1;
            let bytes = self.read_line().inspect_err(|_| self.has_ended = true)?;
            let mut text = String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
            // Joining files leaves byte-order marks inside the result.
            if text.contains('\0') || text.starts_with('\u{feff}') {
                text = text.replace(['\0', '\u{feff}'], "");
            }
            self.ready = (!text.trim().is_empty()).then_some(Line { number: self.count, text });
        }
        Ok(self.ready.as_ref())
    }

    /// The next line, if `wanted` accepts its text.
    pub fn next_if(&mut self, wanted: impl Fn(&str) -> bool) -> Result<Option<Line>, FormatError> {
        self.peek()?;
        Ok(self.ready.take_if(|line| wanted(&line.text)))
    }

    fn read_line(&mut self) -> Result<Vec<u8>, FormatError> {
        if self.follows_return && self.reader.fill_buf()?.starts_with(b"\n") {
            self.reader.consume(1);
        }
        let mut line = Vec::new();
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            if line.len() + length > LONGEST {
                return Err(FormatError::at(
                    self.count,
                    format!("a line may have up to {} MiB", LONGEST >> 20),
                ));
            }
            line.extend_from_slice(&buffer[..length]);
            (self.has_ended, self.follows_return) =
                (buffer.is_empty(), buffer.get(length) == Some(&b'\r'));
            self.reader.consume(length + usize::from(end.is_some()));
            if end.is_some() || self.has_ended {
                return Ok(line);
            }
        }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Result<Line, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_if(|_| true).transpose()
    }
}
