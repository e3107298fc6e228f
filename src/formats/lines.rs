//! Numbered lines, whichever way they end.

use std::collections::VecDeque;
use std::io::BufRead;

use super::FormatError;

/// One line, without its ending or any NUL, which database tools leave between records.
pub(super) struct Line {
    pub number: usize,
    pub text: String,
}

impl Line {
    pub fn error(&self, problem: impl Into<String>) -> FormatError {
        FormatError::at(self.number, problem)
    }
}

/// The lines that are not blank. An error ends them.
pub(super) struct Lines<R> {
    reader: Option<R>,
    count: usize,
    ready: VecDeque<Line>,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: Some(reader), count: 0, ready: VecDeque::new() }
    }

    /// The next line, left in place.
    pub fn peek(&mut self) -> Result<Option<&Line>, FormatError> {
        while self.ready.is_empty()
            && let Some(mut reader) = self.reader.take()
        {
            let mut bytes = Vec::new();
            if reader.read_until(b'\n', &mut bytes)? > 0 {
                self.reader = Some(reader);
            }
            let text = String::from_utf8_lossy(&bytes);
            for part in text.trim_end_matches(['\n', '\r']).split('\r') {
                self.count += 1;
                // Joining files leaves byte-order marks inside the result.
                let text = part.trim_start_matches('\u{feff}').replace('\0', "");
                if !text.trim().is_empty() {
                    self.ready.push_back(Line { number: self.count, text });
                }
            }
        }
        Ok(self.ready.front())
    }

    /// The next line, if `wanted` accepts its text.
    pub fn next_if(&mut self, wanted: impl Fn(&str) -> bool) -> Result<Option<Line>, FormatError> {
        let is_wanted = self.peek()?.is_some_and(|line| wanted(&line.text));
        Ok(if is_wanted { self.ready.pop_front() } else { None })
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Result<Line, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_if(|_| true).transpose()
    }
}
