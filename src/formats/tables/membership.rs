//! The tables of the SCOP benchmarks: which sequences train and test each family.

use std::io::BufRead;

use itertools::Itertools;

use super::labels::{Ids, unknown};
use super::table;
use crate::formats::FormatError;

/// One detection problem of a benchmark. Each sequence comes with whether it is a positive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Task {
    /// The family that is held out.
    pub name: String,
    /// What may be trained on.
    pub train: Vec<(usize, bool)>,
    /// What is scored.
    pub test: Vec<(usize, bool)>,
}

/// Reads a table with a row for each sequence and a column for each family, where 0 is unused,
/// 1 and 2 are positives and negatives for training, and 3 and 4 those for testing.
pub fn read(reader: impl BufRead, ids: &Ids) -> Result<Vec<Task>, FormatError> {
    let mut rows = table::rows(reader);
    let header = rows.next().transpose()?.filter(|header| header.fields.len() > 1);
    let header = header
        .ok_or_else(|| FormatError::Content("its first row must name the families".into()))?;
    if let Some(name) = header.fields[1..].iter().duplicates().next() {
        return Err(FormatError::at(header.line, format!("two columns are named {name}")));
    }
    let mut tasks: Vec<Task> = header.fields[1..]
        .iter()
        .map(|name| Task { name: name.clone(), ..Task::default() })
        .collect();
    let mut is_seen = vec![false; ids.len()];
    for row in rows {
        let row = row?;
        let sequence =
            *ids.get(row.fields[0].as_str()).ok_or_else(|| unknown(row.line, &row.fields[0]))?;
        if std::mem::replace(&mut is_seen[sequence], true) {
            return Err(FormatError::at(
                row.line,
                format!("{} has an earlier row too", row.fields[0]),
            ));
        }
        if row.fields.len() != header.fields.len() {
            return Err(FormatError::at(
                row.line,
                format!("expected {} columns and found {}", header.fields.len(), row.fields.len()),
            ));
        }
        for (task, role) in tasks.iter_mut().zip(&row.fields[1..]) {
            match role.as_str() {
                "0" => {}
                "1" | "2" => task.train.push((sequence, role == "1")),
                "3" | "4" => task.test.push((sequence, role == "3")),
                _ => {
                    return Err(FormatError::at(
                        row.line,
                        format!("{role:?} is not a number from 0 to 4"),
                    ));
                }
            }
        }
    }
    Ok(tasks)
}
