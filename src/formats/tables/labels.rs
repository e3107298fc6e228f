//! Which sequences belong to which classes.

use std::io::BufRead;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::table::{self, Row};
use crate::formats::FormatError;
use crate::wording::counted;

/// The index of each sequence, by id.
pub type Ids<'a> = FxHashMap<&'a str, usize>;

pub fn unknown(line: usize, id: &str) -> FormatError {
    FormatError::at(line, format!("no sequence has the id {id}"))
}

const ID_NAMES: [&str; 9] =
    ["id", "accession", "entry", "name", "domain", "protein", "header", "seq", "sequence"];
const CLASS_NAMES: [&str; 6] = ["class", "label", "superfamily", "family", "group", "category"];
/// What programs write for a missing value. R writes a bare NA, and quotes the text "NA".
const MISSING: [&str; 5] = ["na", "n/a", "#n/a", "nan", "none"];
const MOST_ROWS_ABOVE: usize = 10;

fn index_of(id: &str, ids: &Ids) -> Option<usize> {
    ids.get(id.trim_start_matches('>')).copied()
}

/// Reads rows of an id and a class. A sequence may stand in several, and a row without a class
/// puts it in none. Other columns need a header that names the class.
pub fn read(reader: impl BufRead, ids: &Ids) -> Result<Vec<(usize, String)>, FormatError> {
    let rows = table::rows(reader).collect::<Result<Vec<_>, _>>()?;
    let (rows, [id_column, class_column]) = body_and_columns(&rows, ids)?;
    let (mut labels, mut spellings, mut missing) = (Vec::new(), FxHashMap::default(), Vec::new());
    for row in rows {
        let [id, class] = [id_column, class_column]
            .map(|column| row.fields.get(column).map_or("", String::as_str));
        let member = index_of(id, ids).ok_or_else(|| unknown(row.line, id))?;
        let lower = class.to_lowercase();
        if MISSING.contains(&&*lower) && !(lower == "na" && row.is_quoted(class_column)) {
            missing.push(class);
            continue;
        }
        if ["", "-"].contains(&class) {
            continue;
        }
        // Single letters may well differ only in case.
        let loose = if class.len() > 2 { lower.trim_end_matches('.') } else { class };
        let earlier = *spellings.entry(loose.to_owned()).or_insert(class);
        if earlier != class {
            return Err(FormatError::at(
                row.line,
                format!("is {class:?} the class {earlier:?}? Spell them alike, or further apart"),
            ));
        }
        labels.push((member, class.to_owned()));
    }
    for (count, word) in missing.into_iter().sorted().dedup_with_count() {
        let advice = if word.eq_ignore_ascii_case("na") {
            "; if it is a class, put it in double quotes"
        } else {
            ""
        };
        log::warn!("the label {word} is read as no class, in {}{advice}", counted(count, "row"));
    }
    Ok(labels)
}

/// The rows below any titles and header, and the columns of the id and the class.
fn body_and_columns<'a>(
    rows: &'a [Row],
    ids: &Ids,
) -> Result<(&'a [Row], [usize; 2]), FormatError> {
    let is_id = |field: &String| index_of(field, ids).is_some();
    let above =
        rows.iter().take(MOST_ROWS_ABOVE).take_while(|row| !row.fields.iter().any(is_id)).count();
    let Some(first) = rows.get(above).filter(|row| row.fields.iter().any(is_id)) else {
        return Ok((rows, [0, 1]));
    };
    let names = |words: &[&str]| {
        let is_header =
            |row: &Row| row.fields.len() > 1 && table::column(&row.fields, words).is_some();
        rows[..above].iter().rposition(is_header)
    };
    let header = names(&CLASS_NAMES).or_else(|| names(&ID_NAMES));
    // Without a header, a row that is laid out as the others are is no title.
    let titles =
        rows[..above].iter().take_while(|row| row.fields.len() != first.fields.len()).count();
    let body = &rows[header.map_or(titles, |header| header + 1)..];
    let header = header.map(|header| &rows[header]);

    let named_id = header.and_then(|header| table::column(&header.fields, &ID_NAMES));
    let known_ids = |column: usize| {
        body.iter().filter_map(|row| row.fields.get(column)).filter(|field| is_id(field)).count()
    };
    let id = (0..first.fields.len())
        .rev()
        .max_by_key(|&column| (known_ids(column), Some(column) == named_id))
        .unwrap_or(0);
    // R's write.table has no heading for the names of its rows.
    let mut names = header.map_or(Vec::new(), |header| header.fields.clone());
    if header.is_some() && first.fields.len() == names.len() + 1 && named_id != Some(id) {
        names.insert(0, String::new());
    }
    let spills = |row: &&Row| row.fields.len() > names.len() && row.is_parted_as_words();
    if let Some(row) = body.iter().find(spills).filter(|_| header.is_some()) {
        let problem = "it has more fields than the header; part them by tabs, or quote the class";
        return Err(FormatError::at(row.line, problem));
    }
    let class = match header {
        Some(header) if names.len() > 2 => {
            names.get_mut(id).map(String::clear);
            table::column(&names, &CLASS_NAMES)
                .ok_or_else(|| FormatError::at(header.line, "no column is named class or label"))?
        }
        _ => match body.iter().find(|row| row.fields.len() > 2 && (header.is_none() || id > 1)) {
            Some(row) => {
                let problem = "expected an id and a class; part them by a tab, or name the columns id and class";
                return Err(FormatError::at(row.line, problem));
            }
            None => 1 - id,
        },
    };
    Ok((body, [id, class]))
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
            "\"id\" \"class\"\n\"1\" \"a\" \"x, y\"\n\"2\" \"b\" \"z\"",
            "Exported on Monday\n\"x, y\",a\nz,b",
            "family name,protein name,locus\n\"x, y\",Ras,a\nz,Src,b",
        ] {
            assert_eq!(
                read(text.as_bytes(), &ids).unwrap(),
                [(0, "x, y".into()), (1, "z".into())],
                "{text}"
            );
        }
        assert_eq!(
            read("a,HA\nb,\"NA\"\n\"c\",NA".as_bytes(), &ids).unwrap(),
            [(0, "HA".into()), (1, "NA".into())]
        );
        assert!(read("d,x\na,x\n".as_bytes(), &ids).is_err());
        assert!(read("a,Globin\nb,globin\n".as_bytes(), &ids).is_err());
        assert!(read("id class\na heat shock\nb heat labile".as_bytes(), &ids).is_err());
        assert!(read("a protein kinase\n".as_bytes(), &ids).is_err());
        assert_eq!(
            read("d x\n".as_bytes(), &ids).unwrap_err().to_string(),
            "line 1: no sequence has the id d"
        );
    }
}
