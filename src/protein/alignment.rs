//! A multiple alignment, and its rows laid along one sequence.

use rustc_hash::FxHashSet;

use super::amino_acid::{self, UNKNOWN};
use super::{Sequence, pairwise};
use crate::error::Error;

/// A query row may differ from the structure by engineered mutations, but by no more.
const LEAST_QUERY_IDENTITY: f64 = 0.8;
/// Chance overlaps at the ends of unrelated sequences are shorter than this.
const LEAST_QUERY_OVERLAP: usize = 10;
const WORD_LENGTH: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AlignedRow {
    pub name: String,
    /// One byte per column: a letter, or anything else for a gap.
    pub columns: Vec<u8>,
}

/// Rows of equal width.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alignment {
    /// The rows; any of them may be the query.
    pub rows: Vec<AlignedRow>,
}

/// A relative of a sequence, position by position.
#[derive(Clone, Debug, PartialEq)]
pub struct Homolog {
    /// One code for each residue of the sequence; gaps are [`UNKNOWN`].
    pub codes: Vec<u8>,
    /// The fraction of its aligned residues that equal the sequence's.
    pub identity: f64,
}

impl AlignedRow {
    /// The column and the code of each residue.
    fn residues(&self) -> (Vec<usize>, Vec<u8>) {
        let letters = self.columns.iter().enumerate().filter(|(_, c)| c.is_ascii_alphabetic());
        letters.map(|(column, &letter)| (column, amino_acid::code(letter))).unzip()
    }
}

impl Alignment {
    /// Finds the row of `sequence` and lays every other row along it.
    ///
    /// That row may cover only part of the sequence, and may have residues that it lacks.
    pub fn homologs_of(&self, sequence: &Sequence) -> Result<Vec<Homolog>, Error> {
        let codes = sequence.codes();
        let (query, columns) = self.query_row(&codes).ok_or_else(|| {
            Error::Invalid(format!(
                "no row of the alignment is the sequence of {} or a part of it; several proteins may need a folder with an alignment for each",
                sequence.id
            ))
        })?;
        let others = self.rows.iter().enumerate().filter(|&(index, _)| index != query);
        let homologs = others.filter_map(|(_, row)| {
            let mut laid = vec![UNKNOWN; codes.len()];
            for &(position, column) in &columns {
                laid[position] = amino_acid::code(row.columns[column]);
            }
            let known = || laid.iter().zip(&codes).filter(|&(&a, &b)| a.max(b) != UNKNOWN);
            let (aligned, equal) = (known().count(), known().filter(|(a, b)| a == b).count());
            (aligned > 0).then(|| Homolog { identity: equal as f64 / aligned as f64, codes: laid })
        });
        Ok(homologs.collect())
    }

    /// The query's row, and the column of each position that it covers.
    fn query_row(&self, codes: &[u8]) -> Option<(usize, Vec<(usize, usize)>)> {
        let words: FxHashSet<&[u8]> = codes.windows(WORD_LENGTH).collect();
        let shared_words = |&index: &usize| {
            let (_, residues) = self.rows[index].residues();
            residues.windows(WORD_LENGTH).filter(|word| words.contains(word)).count()
        };
        let likeliest = (0..self.rows.len()).rev().max_by_key(shared_words)?;
        // A long homolog can share more words than a short query, which usually comes first.
        [likeliest, 0].into_iter().find_map(|index| {
            let (columns, residues) = self.rows[index].residues();
            let pairs = pairwise::paired_positions(codes, &residues, pairwise::Ends::Overlap);
            let equal = pairs.iter().filter(|&&(x, y)| codes[x] == residues[y]).count();
            let is_query = pairs.len() >= LEAST_QUERY_OVERLAP.min(codes.len())
                && equal as f64 >= LEAST_QUERY_IDENTITY * pairs.len() as f64;
            is_query.then(|| (index, pairs.iter().map(|&(x, y)| (x, columns[y])).collect()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn homologs(rows: &[&str]) -> Result<Vec<Homolog>, Error> {
        let row =
            |text: &&str| AlignedRow { name: String::new(), columns: text.as_bytes().to_vec() };
        let sequence = Sequence::from_text("key", "GSMKVLITGAWDEFRN").unwrap();
        Alignment { rows: rows.iter().map(row).collect() }.homologs_of(&sequence)
    }

    #[test]
    fn the_query_may_be_partial_and_not_first() {
        let found = homologs(&["MRIPL-SGXWEEY", "MKV-LITGAWDEF"]).unwrap();
        assert_eq!(found.len(), 1);
        assert_eq!(found[0].codes, b"--MRIL-SG-WEEY--".map(amino_acid::code));
        assert_eq!(found[0].identity, 0.5);
    }

    #[test]
    fn an_alignment_of_another_protein_is_refused() {
        assert!(homologs(&["PPQQHHCCYYPPQQ", "PPQQHHCCYYPPQE"]).is_err());
    }
}
