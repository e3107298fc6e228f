//! Coordinates in PDBx/mmCIF: the `_atom_site` table of a file's first block.

use std::io::BufRead;

use itertools::Itertools;

use super::atom_group::Atom;
use super::atoms::Atoms;
use crate::formats::FormatError;
use crate::formats::lines::{Line, Lines};
use crate::protein::UnitCell;

const TABLE: &str = "_atom_site.";
const CELL: [&str; 6] =
    ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"];
/// The PDB ends every table with a `#`, and other programs none or only a few.
const HABITUAL_SEPARATORS: usize = 5;

/// Reads the first model. Chains and residues have their authors' names, as in PDB files and lists.
pub fn read(mut lines: Lines<impl BufRead>) -> Result<Atoms, FormatError> {
    let (mut is_within_text, mut separators, mut cell) = (false, 0, [0.0; 6]);
    while let Some(line) = lines.next_if(|text| is_within_text || !starts_with(text, TABLE))? {
        is_within_text ^= line.text.starts_with(';');
        separators += usize::from(line.text.trim() == "#");
        if let Some((tag, number)) = values(&line.text).next_tuple()
            && let Some(place) =
                CELL.iter().position(|name| tag.strip_prefix("_cell.") == Some(name))
        {
            cell[place] = number.parse().unwrap_or(0.0);
        }
    }
    let mut names = Vec::new();
    while let Some(line) = lines.next_if(|text| starts_with(text, TABLE))? {
        names.extend(
            values(&line.text).filter_map(|tag| Some(tag.get(TABLE.len()..)?.to_lowercase())),
        );
    }
    let columns = Columns::new(&names)?;
    let (mut atoms, mut first_model, mut wrapped) = (Atoms::default(), None, None::<Line>);
    let (mut is_closed, mut segment) = (false, String::new());
    atoms.cell = UnitCell::new(cell);
    let ends_table =
        |text: &str| ["_", "loop_", "data_"].iter().any(|word| starts_with(text, word));
    while let Some(mut line) = lines.next_if(|text| !ends_table(text))? {
        is_closed = line.text.starts_with('#');
        if let Some(start) = wrapped.take() {
            line = Line { text: start.text + " " + &line.text, ..start };
        }
        let row = Vec::from_iter(values(&line.text));
        if row.len() < names.len() {
            wrapped = (!row.is_empty()).then_some(line);
            continue;
        }
        if !row.len().is_multiple_of(names.len()) {
            return Err(line.error(format!("expected {} values for an atom", names.len())));
        }
        for row in row.chunks(names.len()) {
            let model = value(row, &columns.model);
            if *first_model.get_or_insert_with(|| model.to_owned()) != model {
                atoms.has_more_models = true;
                continue;
            }
            let atom = columns.atom(row);
            if !atom.segment.is_empty() && atom.segment != segment {
                atom.segment.clone_into(&mut segment);
                atoms.end_chain();
            }
            atoms.add(&atom).map_err(|problem| line.error(problem))?;
        }
    }
    if separators >= HABITUAL_SEPARATORS && !is_closed && lines.peek()?.is_none() {
        return Err(FormatError::Content("it is cut short: no # follows its atoms".into()));
    }
    wrapped.map_or(Ok(atoms), |line| Err(line.error("this atom's row is cut short")))
}

fn starts_with(line: &str, word: &str) -> bool {
    line.trim_start().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// The values of a line, up to any comment. A quote closes only where white space follows.
fn values(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let quote = match rest.as_bytes().first()? {
            b'#' => return None,
            &quote @ (b'"' | b'\'') => Some(quote),
            _ => None,
        };
        let bytes = rest.as_bytes();
        let ends_at = |&at: &usize| {
            bytes[at].is_ascii_whitespace()
                && quote.is_none_or(|quote| at > 1 && bytes[at - 1] == quote)
        };
        let value;
        (value, rest) = rest.split_at((1..bytes.len()).find(ends_at).unwrap_or(bytes.len()));
        Some(
            quote
                .map_or(value, |quote| value[1..].strip_suffix(char::from(quote)).unwrap_or(value)),
        )
    })
}

/// For each field of an atom, the columns that may hold it, the best first.
struct Columns {
    group: Vec<usize>,
    place_in_polymer: Vec<usize>,
    name: Vec<usize>,
    alternate: Vec<usize>,
    compound: Vec<usize>,
    chain: Vec<usize>,
    label_chain: Vec<usize>,
    number: [Vec<usize>; 2],
    position: [Vec<usize>; 3],
    model: Vec<usize>,
}

/// `.` and `?` are no values.
fn value<'a>(row: &[&'a str], columns: &[usize]) -> &'a str {
    columns.iter().map(|&column| row[column]).find(|&text| text != "." && text != "?").unwrap_or("")
}

impl Columns {
    fn new(names: &[String]) -> Result<Self, FormatError> {
        let optional = |wanted: &[&str]| {
            Vec::from_iter(
                wanted.iter().filter_map(|text| names.iter().position(|name| name == text)),
            )
        };
        let needed = |wanted: &[&str]| {
            let found = Some(optional(wanted)).filter(|found| !found.is_empty());
            found.ok_or_else(|| {
                FormatError::Content(format!("it has no column {TABLE}{}", wanted[0]))
            })
        };
        Ok(Self {
            position: [needed(&["cartn_x"])?, needed(&["cartn_y"])?, needed(&["cartn_z"])?],
            group: optional(&["group_pdb"]),
            place_in_polymer: optional(&["label_seq_id"]),
            name: needed(&["label_atom_id", "auth_atom_id"])?,
            alternate: optional(&["label_alt_id"]),
            compound: needed(&["label_comp_id", "auth_comp_id"])?,
            chain: needed(&["auth_asym_id", "label_asym_id"])?,
            label_chain: optional(&["label_asym_id"]),
            number: [needed(&["auth_seq_id", "label_seq_id"])?, optional(&["pdbx_pdb_ins_code"])],
            model: optional(&["pdbx_pdb_model_num"]),
        })
    }

    fn atom<'a>(&self, row: &[&'a str]) -> Atom<'a> {
        let is_in_polymer = !value(row, &self.place_in_polymer).is_empty();
        let is_hetero = match value(row, &self.group) {
            "" => !is_in_polymer,
            group => group == "HETATM",
        };
        Atom {
            name: value(row, &self.name),
            is_alternate: !value(row, &self.alternate).is_empty(),
            is_hetero,
            compound: value(row, &self.compound),
            chain: value(row, &self.chain),
            // Each ligand has a label chain of its own.
            segment: if is_hetero && !is_in_polymer { "" } else { value(row, &self.label_chain) },
            number: self.number.each_ref().map(|columns| value(row, columns)),
            position: self.position.each_ref().map(|columns| value(row, columns)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_closes_only_before_white_space() {
        let found = Vec::from_iter(values(r#" C4' "O5'" 'a b's' '' é #note"#));
        assert_eq!(found, ["C4'", "O5'", "a b's", "", "é"]);
    }
}
