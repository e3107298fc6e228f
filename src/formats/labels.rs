//! Which sequences belong to which classes: label tables, and the tables of the SCOP benchmarks.

use std::io::BufRead;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{FormatError, table};

/// The index of each sequence, by id.
pub type Ids<'a> = FxHashMap<&'a str, usize>;

fn unknown(line: usize, id: &str) -> FormatError {
    FormatError::at(line, format!("no sequence has the id {id}"))
}

/// The first column whose name has one of some words.
fn column(header: &table::Row, names: &[&str]) -> Option<usize> {
    let has = |field: &String, name: &str| {
        field.to_lowercase().split(|c: char| !c.is_alphanumeric()).any(|word| word == name)
    };
    names.iter().find_map(|name| header.fields.iter().position(|field| has(field, name)))
}

/// Reads rows of an id and a class. A sequence may stand in several, and a row without a class
/// puts it in none. Other columns need a header that names these two.
pub fn read(reader: impl BufRead, ids: &Ids) -> Result<Vec<(usize, String)>, FormatError> {
    const ID_NAMES: [&str; 9] =
        ["id", "accession", "entry", "name", "domain", "protein", "header", "seq", "sequence"];
    const CLASS_NAMES: [&str; 6] = ["class", "label", "superfamily", "family", "group", "category"];
    const NO_CLASS: [&str; 6] = ["", "-", "na", "n/a", "nan", "none"];
    let sequence = |id: &str| ids.get(id.trim_start_matches('>')).copied();
    let (mut labels, mut columns) = (Vec::new(), None);
    for (index, row) in table::rows(reader).enumerate() {
        let row = row?;
        if index == 0
            && sequence(&row.fields[0]).is_none()
            && let Some(id) = column(&row, &ID_NAMES)
        {
            let only_other = (row.fields.len() == 2).then(|| 1 - id);
            columns = only_other.or_else(|| column(&row, &CLASS_NAMES)).map(|class| [id, class]);
            if columns.is_none() {
                return Err(FormatError::at(row.line, "no column is named class or label"));
            }
            continue;
        }
        if columns.is_none() && row.fields.len() > 2 {
            return Err(FormatError::at(
                row.line,
                "expected an id and a class; part them by a tab, or name the columns id and class",
            ));
        }
        let [id, class] = columns
            .unwrap_or([0, 1])
            .map(|column| row.fields.get(column).map_or("", String::as_str));
        let member = sequence(id).ok_or_else(|| unknown(row.line, id))?;
        labels.extend(
            (!NO_CLASS.contains(&class.to_lowercase().as_str()))
                .then(|| (member, class.to_owned())),
        );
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn label_tables_read_alike_however_they_were_saved() {
        let ids = Ids::from_iter([("a", 0), ("b", 1), ("c", 2)]);
        for text in [
            "a\tx, y\nb\tz\n",
            "Sequence ID,Class\r\n\"a\",\"x, y\"\r\n,\r\nb, z\r\nc,\r\n",
            "sep=;\nid;length;label\na;9;x, y;\nb;9;z;new\nc;9;NA",
            ",id,class\n0,a,\"x, y\"\n1,b,z",
        ] {
            assert_eq!(
                read(text.as_bytes(), &ids).unwrap(),
                [(0, "x, y".into()), (1, "z".into())],
                "{text}"
            );
        }
        assert!(read("a protein kinase\n".as_bytes(), &ids).is_err());
        assert_eq!(
            read("d x\n".as_bytes(), &ids).unwrap_err().to_string(),
            "line 1: no sequence has the id d"
        );
    }
}
