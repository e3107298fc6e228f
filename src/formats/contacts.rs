//! Maps of contacts or couplings: a square matrix as CCMpred writes it, or a list as in CASP's RR.

use std::io::BufRead;

use super::FormatError;
use super::lines::{Line, Lines};

const RR_KEYWORDS: [&str; 9] =
    ["PFRMAT", "TARGET", "AUTHOR", "REMARK", "METHOD", "MODEL", "RMODE", "PARENT", "END"];

/// The scores of pairs of residues, counted from 0. Higher means likelier.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    /// The sequence, if the file has it.
    pub residues: Option<String>,
    /// A matrix gives each pair twice.
    pub scores: Vec<([usize; 2], f32)>,
}

/// Reads the map of a chain with `length` residues.
pub fn read(reader: impl BufRead, length: usize) -> Result<Map, FormatError> {
    let (mut map, mut rows, mut is_matrix) = (Map::default(), 0, None);
    let (mut is_rr, mut has_index) = (false, false);
    for line in Lines::new(reader) {
        let line = line?;
        let has_decimal_commas = line.text.contains([';', '\t']);
        let text = line.text.replace(',', if has_decimal_commas { "." } else { " " });
        let fields =
            text.split(|c: char| c.is_whitespace() || c == ';').filter(|field| !field.is_empty());
        let fields: Vec<&str> = fields.skip(has_index.into()).collect();
        match fields[..] {
            ["END", ..] if rows > 0 => break,
            [] => {}
            [first, ..] if first.starts_with(['#', '>']) => {}
            [first, ..] if RR_KEYWORDS.contains(&first) => is_rr = true,
            // pandas leaves the heading of its own column empty.
            _ if rows == 0 && line.text.starts_with(',') => has_index = true,
            [word] if rows == 0 && word.chars().all(|c| c.is_ascii_alphabetic()) => {
                *map.residues.get_or_insert_default() += &word.to_ascii_uppercase();
            }
            // The names of the columns.
            _ if rows == 0 && fields.iter().all(|field| field.parse::<f32>().is_err()) => {}
            _ => {
                if *is_matrix.get_or_insert_with(|| !is_listed_pair(&fields, length)) {
                    matrix_row(&line, &fields, [rows, length], &mut map)?;
                } else {
                    map.scores.push(listed_pair(&line, &fields, length)?);
                }
                rows += 1;
            }
        }
    }
    let problem = match is_matrix {
        None if !is_rr => "it has no contacts".into(),
        Some(true) if rows != length => format!("the matrix has {length} columns but {rows} rows"),
        Some(true) if has_distances(&map.scores) => {
            "it seems to hold distances, but higher must mean closer".into()
        }
        _ => return Ok(map),
    };
    Err(FormatError::Content(problem))
}

/// No two residues are within 2 Å, and neighbours in the chain are far closer than the rest.
fn has_distances(scores: &[([usize; 2], f32)]) -> bool {
    let apart = |wanted: fn(usize) -> bool| {
        scores.iter().filter(move |([i, j], _)| wanted(i.abs_diff(*j))).map(|pair| pair.1)
    };
    let mean = |wanted| apart(wanted).sum::<f32>() / apart(wanted).count() as f32;
    apart(|gap| gap > 0).all(|score| score > 2.0)
        && 1.5 * mean(|gap| gap == 1) < mean(|gap| gap > 1)
}

/// The fields of the second residue and the score. The rows are `i j`, `i j score`, RR's
/// `i j 0 8 p` and its form with ten distance bins, FreeContact's six fields and GREMLIN's seven.
fn columns(fields: usize) -> Option<(usize, Option<usize>)> {
    match fields {
        2 => Some((1, None)),
        3 | 13 => Some((1, Some(2))),
        5 => Some((1, Some(4))),
        6 => Some((2, Some(5))),
        7 => Some((1, Some(5))),
        _ => None,
    }
}

/// NumPy writes 7 as `7.0e+00`.
fn whole_number(field: &str) -> Option<usize> {
    field
        .parse()
        .ok()
        .filter(|number: &f64| number.fract() == 0.0 && *number >= 0.0)
        .map(|number| number as usize)
}

/// A matrix of whole numbers starts with 0 or 1 twice, or else is as wide as the chain is long.
fn is_listed_pair(fields: &[&str], length: usize) -> bool {
    let second = columns(fields.len()).map_or(1, |(second, _)| second);
    let residues = [0, second].map(|field| whole_number(fields.get(field)?));
    matches!(residues, [Some(i), Some(j)] if i.max(j) > 1)
        && (fields.len() != length || columns(length).is_some())
}

fn score(line: &Line, field: &str) -> Result<f32, FormatError> {
    field.parse().map_err(|_| line.error(format!("{field:?} is not a number")))
}

fn listed_pair(
    line: &Line,
    fields: &[&str],
    length: usize,
) -> Result<([usize; 2], f32), FormatError> {
    let unknown = || {
        line.error(format!(
            "expected `i j`, `i j score` or `i j 0 8 score`, not {} fields",
            fields.len()
        ))
    };
    let (second, own) = columns(fields.len()).ok_or_else(unknown)?;
    let residue = |field: &str| match whole_number(field) {
        Some(number) if (1..=length).contains(&number) => Ok(number - 1),
        _ => Err(line.error(format!("{field} is not a residue from 1 to {length}"))),
    };
    Ok((
        [residue(fields[0])?, residue(fields[second])?],
        own.map_or(Ok(1.0), |own| score(line, fields[own]))?,
    ))
}

fn matrix_row(
    line: &Line,
    fields: &[&str],
    [row, length]: [usize; 2],
    map: &mut Map,
) -> Result<(), FormatError> {
    if fields.len() != length {
        return Err(line.error(format!(
            "the matrix has {} columns, but the sequence has {length} residues",
            fields.len()
        )));
    }
    for (column, field) in fields.iter().enumerate() {
        map.scores.push(([row, column], score(line, field)?));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn best(text: &str) -> Result<Vec<[usize; 2]>, String> {
        let scores = read(text.as_bytes(), 5).map_err(|error| error.to_string())?.scores;
        Ok(scores
            .into_iter()
            .filter(|&([i, j], score)| i < j && score > 0.5)
            .map(|(pair, _)| pair)
            .collect())
    }

    #[test]
    fn the_layouts_agree() {
        for text in [
            "PFRMAT RR\nTARGET T1\nMODEL 1\nMKV\nLA\n1 5 0 8 0.9\n1 4 0 8 0.1\nEND\nMODEL 2\n2 5 0 8 1\n",
            "i,j,score\n1,5,0.9\n",
            "1 5\n",
            ",i,j\n3,1,5\n",
            "1;5;0,9\n",
            "1.0e+00 5.0e+00 9.0e-01\n",
            "i j i_id j_id r_sco s_sco prob\n1 5 1_M 5_A 0.1 2.5 1.0\n",
            "1 M 5 A 0.1 0.9\n",
            "0 0 0 0 1\n0 0 0 0 0\n0 0 0 0 0\n0 0 0 0 0\n1 0 0 0 0\n#>META> {}\n",
        ] {
            assert_eq!(best(text), Ok(vec![[0, 4]]), "{text}");
        }
    }

    #[test]
    fn a_map_of_another_size_is_named() {
        assert_eq!(
            best("1 5 0.9\n2 6 0.1\n").unwrap_err(),
            "line 2: 6 is not a residue from 1 to 5"
        );
        assert_eq!(best("0 4 0.9\n").unwrap_err(), "line 1: 0 is not a residue from 1 to 5");
        assert!(best("0.0 0.1 0.2\n").unwrap_err().contains("3 columns, but the sequence has 5"));
        assert!(best("0.0 0.1 0.2 0.1 0.1\n").unwrap_err().contains("but 1 rows"));
    }

    #[test]
    fn what_is_no_map_of_contacts_is_refused() {
        assert_eq!(best(">a\nMKVLA\n").unwrap_err(), "it has no contacts");
        assert!(best("1 5 0.9 7\n").unwrap_err().contains("not 4 fields"));
        let row = |i: i8| {
            (0..5).map(|j: i8| format!("{} ", 3.8 * f32::from((i - j).abs()))).collect::<String>()
                + "\n"
        };
        assert!(best(&(0..5).map(row).collect::<String>()).unwrap_err().contains("distances"));
    }
}
