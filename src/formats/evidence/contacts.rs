//! Maps of contacts or couplings: a square matrix as CCMpred writes it, or a list as in CASP's RR.

use std::io::BufRead;

use rustc_hash::FxHashSet;

use super::contact_columns::Columns;
use crate::formats::FormatError;
use crate::formats::lines::Line;
use crate::formats::tables::table;
use crate::protein::{Sequence, amino_acid};

const RR_KEYWORDS: [&str; 9] =
    ["PFRMAT", "TARGET", "AUTHOR", "REMARK", "METHOD", "MODEL", "RMODE", "PARENT", "END"];

/// A pair of residues, counted from 0, with its score.
pub type Contact = ([usize; 2], f32);

/// Reads the map of a sequence, and checks any residues that it names. A higher score means
/// likelier, and one of 0 or less means no contact. A matrix gives each pair twice.
pub fn read(reader: impl BufRead, sequence: &Sequence) -> Result<Vec<Contact>, FormatError> {
    let (mut lines, mut heading) = (table::lines(reader), Heading::default());
    let first = loop {
        let Some(line) = lines.next().transpose()? else {
            return heading
                .is_rr
                .then(Vec::new)
                .ok_or(FormatError::Content("it has no contacts".into()));
        };
        if !heading.takes(&line.text) {
            break line;
        }
    };
    if !heading.residues.is_empty() && (heading.is_rr || heading.columns.is_empty()) {
        sequence.check_same(&heading.residues).map_err(FormatError::Content)?;
    }
    let length = sequence.residues.len();
    let columns =
        heading.columns_of(&fields(&first.text), length).map_err(|problem| first.error(problem))?;
    let (mut contacts, mut rows) = (Vec::new(), 0);
    for line in std::iter::once(Ok(first)).chain(lines) {
        let line = line?;
        let fields = fields(&line.text);
        match (fields.first().map(String::as_str), columns) {
            (Some("END"), _) => break,
            (None, _) => continue,
            (Some(first), _) if first.starts_with('#') => continue,
            (_, Some(columns)) => contacts.push(listed_pair(
                &line,
                heading.without_index(&fields),
                columns,
                sequence,
            )?),
            (_, None) => {
                contacts.extend(matrix_row(&line, heading.without_index(&fields), rows, length)?)
            }
        }
        rows += 1;
    }
    let problem = match columns {
        None if rows != length => format!("the matrix has {length} columns but {rows} rows"),
        _ if !columns.is_some_and(|columns| columns.is_distance) && has_distances(&contacts, length) => {
            "it seems to hold distances, but higher must mean closer; list them as i, j and distance".into()
        }
        _ => return Ok(with_logarithms_made_positive(contacts, columns.is_none())),
    };
    Err(FormatError::Content(problem))
}

/// The fields of a line, with points for decimal commas.
fn fields(line: &str) -> Vec<String> {
    let mut fields = table::fields(line);
    if table::delimiter(line) == b'\t'
        && fields.iter().all(|field| field.split_whitespace().all(is_number))
    {
        fields = line.split_whitespace().map(|field| field.trim_matches('"').into()).collect();
    }
    for field in fields.iter_mut().filter(|field| field.contains(',')) {
        *field = field.replace(',', ".");
    }
    fields
}

fn is_number(field: &str) -> bool {
    field.parse::<f32>().is_ok()
}

/// What stands above the first pair or row.
#[derive(Default)]
struct Heading {
    is_rr: bool,
    residues: String,
    /// The last line that could name the columns.
    columns: Vec<String>,
    /// pandas and R start each row with its number or name.
    has_index: bool,
}

impl Heading {
    /// Tells whether a line belongs to it.
    fn takes(&mut self, line: &str) -> bool {
        let mut fields = fields(line);
        let numbers = fields.iter().filter(|field| is_number(field)).count();
        let names_j = |names: &[String]| names.iter().any(|name| name.eq_ignore_ascii_case("j"));
        match fields.first().map_or("#", String::as_str) {
            first if RR_KEYWORDS.contains(&first) => self.is_rr = true,
            word if fields.len() == 1 && word.chars().all(|c| c.is_ascii_uppercase()) => {
                self.residues += word
            }
            _ if fields.len() < 2 => {}
            // A row of units may follow the header.
            _ if numbers == 0 && names_j(&self.columns) && !names_j(&fields) => {}
            "" if self.columns.is_empty() || numbers == 0 => {
                (self.has_index, self.columns) = (true, fields.split_off(1));
            }
            first if first.starts_with(['#', '>']) || numbers < 2 || is_prose(line, numbers) => {
                fields.retain(|field| field != "#");
                (self.has_index, self.columns) = (false, fields);
            }
            _ => return false,
        }
        true
    }

    fn without_index<'a>(&self, fields: &'a [String]) -> &'a [String] {
        &fields[usize::from(self.has_index).min(fields.len())..]
    }

    /// The columns of a list, or `None` for a matrix.
    fn columns_of(&mut self, row: &[String], length: usize) -> Result<Option<Columns>, String> {
        // R's write.table has no heading for the names of its rows, which count from 1.
        self.has_index |= row.len() == self.columns.len() + 1
            && row.len() > 3
            && row[0] == "1"
            && row[1..].iter().all(|field| is_number(field));
        let row = self.without_index(row);
        if let Some(named) = Columns::named(&self.columns, row) {
            return named.map(Some);
        }
        let usual = Columns::of_width(row.len(), &self.columns);
        let positions = usual
            .map_or([0, 1], |usual| usual.positions)
            .map(|column| whole_number(row.get(column)?));
        // A matrix of whole numbers starts with 0 or 1 twice, or else is as wide as the chain is long.
        match positions {
            [Some(i), Some(j)] if i.max(j) > 1 && (usual.is_some() || row.len() != length) => {
                if let Some(usual) = usual.filter(|_| self.columns.len() == row.len()) {
                    let [i, j] = usual.positions.map(|column| &self.columns[column]);
                    log::warn!(
                        "no columns of contacts are named i and j, so {i} and {j} are taken for them"
                    );
                }
                usual.map(Some).ok_or_else(|| {
                    format!("expected `i j score` or `i j 0 8 score`, not {} fields; or a header that names i, j and score", row.len())
                })
            }
            _ => Ok(None),
        }
    }
}

/// A title such as "Top 50 of 300 contacts".
fn is_prose(line: &str, numbers: usize) -> bool {
    table::delimiter(line) == b' '
        && line.starts_with(char::is_alphabetic)
        && 2 * numbers < line.split_whitespace().count()
}

/// NumPy writes 7 as `7.0e+00`.
fn whole_number(field: &str) -> Option<usize> {
    let number = field.parse().ok().filter(|number: &f64| number.fract() == 0.0 && *number >= 0.0);
    number.map(|number| number as usize)
}

/// A missing score means no contact.
fn score(line: &Line, field: &str) -> Result<f32, FormatError> {
    match field {
        "" | "NA" => Ok(f32::NAN),
        _ => field.parse().map_err(|_| line.error(format!("{field:?} is not a number"))),
    }
}

fn listed_pair(
    line: &Line,
    fields: &[String],
    columns: Columns,
    sequence: &Sequence,
) -> Result<Contact, FormatError> {
    let field = |column: usize| fields.get(column).map_or("", String::as_str);
    let (first, last) = (columns.origin, columns.origin + sequence.residues.len() - 1);
    let position = |side: usize| {
        let number = field(columns.positions[side]);
        let position = whole_number(number).filter(|number| (first..=last).contains(number));
        let position = position.ok_or_else(|| {
            line.error(format!("{number} is not a residue from {first} to {last}"))
        })? - first;
        // GREMLIN writes 12_A or A12.
        let name = columns.letters.map_or("", |letters| field(letters[side]));
        let letter = match name.trim_matches(|c: char| !c.is_alphabetic()) {
            letter if letter.len() == 1 => letter.as_bytes()[0],
            name => amino_acid::letter_of_compound(&name.to_uppercase()),
        };
        sequence.check_residue(position, letter).map_err(|problem| line.error(problem))?;
        Ok::<_, FormatError>(position)
    };
    let score = columns.score.map_or(Ok(1.0), |column| score(line, field(column)))?;
    Ok(([position(0)?, position(1)?], if columns.is_distance { score.recip() } else { score }))
}

fn matrix_row(
    line: &Line,
    fields: &[String],
    row: usize,
    length: usize,
) -> Result<Vec<Contact>, FormatError> {
    if fields.len() != length {
        return Err(line.error(format!(
            "the matrix has {} columns, but the sequence has {length} residues",
            fields.len()
        )));
    }
    fields
        .iter()
        .enumerate()
        .map(|(column, field)| Ok(([row, column], score(line, field)?)))
        .collect()
}

/// No two residues are within 2 Å, or 0.2 nm, and neighbours in the chain are far closer than the rest.
fn has_distances(contacts: &[Contact], length: usize) -> bool {
    let apart = |wanted: fn(usize) -> bool| {
        // Zeros fill an unused triangle, or stand for pairs beyond a cut-off.
        let given = contacts.iter().filter(|&&(_, score)| score != 0.0);
        given.filter(move |([i, j], _)| wanted(i.abs_diff(*j))).map(|&(_, score)| score)
    };
    let mean = |wanted| apart(wanted).sum::<f32>() / apart(wanted).count() as f32;
    let least = apart(|gap| gap > 0).fold(f32::INFINITY, f32::min);
    let has_most_pairs = 3 * apart(|gap| gap > 0).count() > length * length;
    (least > 0.2 && 1.5 * mean(|gap| gap == 1) < mean(|gap| gap > 1))
        || (least > 2.0 && has_most_pairs && apart(|gap| gap == 1).next().is_none())
}

/// Logarithms of probabilities keep their order, and 0 is the best of them. A matrix also has zeros
/// where it says nothing, which then fill whole diagonals or much of it.
fn with_logarithms_made_positive(mut contacts: Vec<Contact>, is_matrix: bool) -> Vec<Contact> {
    if contacts.iter().any(|&(_, score)| score > 0.0)
        || !contacts.iter().any(|&(_, score)| score < 0.0)
    {
        return contacts;
    }
    if is_matrix {
        let diagonal = |[i, j]: [usize; 2]| i.wrapping_sub(j);
        let scored = contacts.iter().filter(|&&(_, score)| score < 0.0);
        let used = FxHashSet::from_iter(scored.map(|&(pair, _)| diagonal(pair)));
        contacts.retain(|&(pair, _)| used.contains(&diagonal(pair)));
        if 4 * contacts.iter().filter(|&&(_, score)| score == 0.0).count() > contacts.len() {
            contacts.retain(|&(_, score)| score != 0.0);
        }
    }
    contacts.into_iter().map(|(pair, score)| (pair, (f32::MIN_POSITIVE - score).recip())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn best(text: &str) -> Result<Vec<[usize; 2]>, String> {
        let scores = read(text.as_bytes(), &Sequence::from_text("", "MKVLA").unwrap())
            .map_err(|error| error.to_string())?;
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
            "#i\tj\tconfidence\n0\t4\t0.9\n",
            "\"\",\"confidence\",\"X.i\",\"j\"\n\"1\",0.9,0,4\n",
            "#I J Confidence\nno. no. %\n0 4 0.9\n",
            "i j raw apc ii jj\n0 4 0.1 0.9 M1 A5\n",
            "rank,first,second\n1,1,5\n3,1,4\n",
            "i,A_i,j,A_j,fn,cn,segment_i,probability\n1,M,5,A,0,0.9,A_1,0.1\n",
            "Top 2 of 10 contacts\n\n\"Score\";\"Pos 2\";note;\"Pos 1\"\n0,9;5;a, b;1\n;;;\n0,1;4;;1\n",
            "\"i\" \"j\" \"p\"\n\"1\" 1 5 0.9\n\"2\" 1 4 NA\n",
            "res1,res2,distance\n1,5,0.5\n1,4,2.7\n",
            "1 5 0.000\n1 4 -9\n",
            "0 0 -9 -9 -1\n0 0 0 -9 -9\n-9 0 0 0 -9\n-9 -9 0 0 0\n-1 -9 -9 0 0\n",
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
        for text in
            ["1 M 5 W 0 0.9", "i j i_id j_id a b c\n1 5 1_M 5_W 0 1 1", "i,j,aa1,aa2\n1,5,Met,Trp"]
        {
            assert!(best(text).unwrap_err().ends_with("residue 5 is W, not A"), "{text}");
        }
        assert_eq!(best(">a\nMKVLA\n").unwrap_err(), "it has no contacts");
        assert!(best("i,j,score\n1,5,high\n").unwrap_err().contains("not a number"));
        assert!(best("1 5 0.9 7\n").unwrap_err().contains("not 4 fields"));
        for distance in [|gap: i8| gap.abs(), |gap: i8| gap.max(0)] {
            let row = |i: i8| {
                (0..5).map(|j| format!("{} ", 3.8 * f32::from(distance(j - i)))).collect::<String>()
                    + "\n"
            };
            assert!(best(&(0..5).map(row).collect::<String>()).unwrap_err().contains("distances"));
        }
    }
}
