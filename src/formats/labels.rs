//! Which sequences belong to which classes: label tables, and the tables of the SCOP benchmarks.

use std::io::BufRead;

use rustc_hash::FxHashMap;

use super::{FormatError, table};

/// The index of each sequence, by id.
pub type Ids<'a> = FxHashMap<&'a str, usize>;

fn unknown(row: &table::Row) -> FormatError {
    FormatError::at(row.line, format!("no sequence has the id {}", row.fields[0]))
}

/// Reads rows of an id and a class. A sequence may stand in several, and a row without a class
/// puts it in none. A first row that names the columns is skipped.
pub fn read(reader: impl BufRead, ids: &Ids) -> Result<Vec<(usize, String)>, FormatError> {
    const ID_COLUMNS: [&str; 9] =
        ["id", "name", "sequence", "seq", "protein", "domain", "accession", "entry", "header"];
    let mut labels = Vec::new();
    for (index, row) in table::rows(reader).enumerate() {
        let row = row?;
        let id = row.fields[0].trim_start_matches('>');
        let names_column = id
            .to_lowercase()
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| ID_COLUMNS.contains(&word));
        match ids.get(id) {
            Some(&sequence) => labels.extend(
                row.fields
                    .get(1)
                    .filter(|class| !class.is_empty())
                    .map(|class| (sequence, class.clone())),
            ),
            None if index == 0 && names_column => {}
            None => return Err(unknown(&row)),
        }
    }
    Ok(labels)
}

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
pub fn read_membership(reader: impl BufRead, ids: &Ids) -> Result<Vec<Task>, FormatError> {
    let mut rows = table::rows(reader);
    let header = rows.next().transpose()?.filter(|header| header.fields.len() > 1);
    let header = header
        .ok_or_else(|| FormatError::Content("its first row must name the families".into()))?;
    let mut tasks: Vec<Task> = header.fields[1..]
        .iter()
        .map(|name| Task { name: name.clone(), ..Task::default() })
        .collect();
    let mut is_seen = vec![false; ids.len()];
    for row in rows {
        let row = row?;
        let sequence = *ids.get(row.fields[0].as_str()).ok_or_else(|| unknown(&row))?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn label_tables_read_alike_however_they_were_saved() {
        let ids = Ids::from_iter([("a", 0), ("b", 1), ("c", 2)]);
        for text in [
            "a\tx, y\nb\tz\n",
            "Sequence ID,Class\r\n\"a\",\"x, y\"\r\n,\r\nb, z\r\nc,\r\n",
            "id;label;note\na;x, y;\nb;z;new",
        ] {
            assert_eq!(
                read(text.as_bytes(), &ids).unwrap(),
                [(0, "x, y".into()), (1, "z".into())],
                "{text}"
            );
        }
        assert_eq!(
            read("d x\n".as_bytes(), &ids).unwrap_err().to_string(),
            "line 1: no sequence has the id d"
        );
    }
}
