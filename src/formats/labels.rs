//! Which sequences belong to which classes.

use std::io::BufRead;

use rustc_hash::FxHashMap;

use super::{FormatError, table};

/// The index of each sequence, by id.
pub type Ids<'a> = FxHashMap<&'a str, usize>;

pub(super) fn unknown(line: usize, id: &str) -> FormatError {
    FormatError::at(line, format!("no sequence has the id {id}"))
}

/// Reads rows of an id and a class. A sequence may stand in several, and a row without a class
/// puts it in none. Other columns need a header that names these two.
pub fn read(reader: impl BufRead, ids: &Ids) -> Result<Vec<(usize, String)>, FormatError> {
    const ID_NAMES: [&str; 9] =
        ["id", "accession", "entry", "name", "domain", "protein", "header", "seq", "sequence"];
    const CLASS_NAMES: [&str; 6] = ["class", "label", "superfamily", "family", "group", "category"];
    const MOST_TITLES: usize = 5;
    const NO_CLASS: [&str; 6] = ["", "-", "na", "n/a", "nan", "none"];
    let sequence = |id: &str| ids.get(id.trim_start_matches('>')).copied();
    let (mut labels, mut columns, mut spellings) = (Vec::new(), None, FxHashMap::default());
    let rows = table::rows(reader).collect::<Result<Vec<_>, _>>()?;
    // Titles may stand above the header.
    let leading = rows
        .iter()
        .take(MOST_TITLES + 1)
        .take_while(|row| row.fields.iter().all(|own| sequence(own).is_none()));
    let header = leading
        .enumerate()
        .filter_map(|(at, row)| Some((at, table::column(&row.fields, &ID_NAMES)?)));
    let header =
        header.min_by_key(|&(at, _)| table::column(&rows[at].fields, &CLASS_NAMES).is_none());
    if let Some((at, id)) = header {
        let only_other = (rows[at].fields.len() == 2).then(|| 1 - id);
        let class = only_other.or_else(|| table::column(&rows[at].fields, &CLASS_NAMES));
        columns = Some([
            id,
            class.ok_or_else(|| {
                FormatError::at(rows[at].line, "no column is named class or label")
            })?,
        ]);
    }
    for row in &rows[header.map_or(0, |(at, _)| at + 1)..] {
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
        if NO_CLASS.contains(&class.to_lowercase().as_str()) {
            continue;
        }
        // Single letters may well differ only in case.
        let loose =
            if class.len() > 2 { class.trim_end_matches('.').to_lowercase() } else { class.into() };
        let earlier = *spellings.entry(loose).or_insert(class);
        if earlier != class {
            return Err(FormatError::at(
                row.line,
                format!("is {class:?} the class {earlier:?}? Spell them alike, or further apart"),
            ));
        }
        labels.push((member, class.to_owned()));
    }
    Ok(labels)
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
            "Protein families,\n,\nid,class\na,\"x, y\"\nb,z",
            ",id,class\n0,a,\"x, y\"\n1,b,z",
        ] {
            assert_eq!(
                read(text.as_bytes(), &ids).unwrap(),
                [(0, "x, y".into()), (1, "z".into())],
                "{text}"
            );
        }
        assert!(read("a,Globin\nb,globin\n".as_bytes(), &ids).is_err());
        assert!(read("a protein kinase\n".as_bytes(), &ids).is_err());
        assert_eq!(
            read("d x\n".as_bytes(), &ids).unwrap_err().to_string(),
            "line 1: no sequence has the id d"
        );
    }
}
