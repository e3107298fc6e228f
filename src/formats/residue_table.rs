//! The table of residues and bridge partners that DSSP writes and HSSP repeats.

use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::FormatError;
use super::lines::Line;
use crate::protein::{Bridge, Chain, Orientation, Pairing, Sequence};

/// Partner numbers have four digits, and larger ones lose the rest.
const PARTNER_MODULUS: i64 = 10_000;

/// One row of the table.
#[derive(Default)]
pub(super) struct Residue {
    pub number: i64,
    pub chain: String,
    /// `None` marks a chain break.
    pub letter: Option<u8>,
    pub state: u8,
    /// The α carbon, which only DSSP's own table has.
    pub position: Option<[f32; 3]>,
    /// As the table numbers them.
    pub partners: Vec<(i64, Orientation)>,
}

impl Residue {
    /// Reads a row whose columns stand `shift` places to the right of DSSP's.
    pub fn parse(line: &Line, shift: usize) -> Result<Self, FormatError> {
        let bytes = line.text.as_bytes();
        let column = |index: usize| bytes.get(index + shift).copied().unwrap_or(b' ');
        let number = |columns: Range<usize>, what: &str| {
            let field = line.text.get(columns).and_then(|field| field.trim().parse().ok());
            field.ok_or_else(|| line.error(format!("expected {what} in this row of residues")))
        };
        let mut residue = Self {
            number: number(0..5 + shift, "a residue number")?,
            chain: char::from(column(11)).to_string().trim().to_owned(),
            letter: None,
            state: column(16),
            position: None,
            partners: Vec::new(),
        };
        residue.letter = match column(13) {
            b'!' => return Ok(residue),
            letter => Some(amino_acid(letter).ok_or_else(|| line.error("expected an amino acid"))?),
        };
        for (ladder, start) in [(column(23), 25 + shift), (column(24), 29 + shift)] {
            let partner = number(start..start + 4, "a bridge partner")?;
            let parallel = ladder.is_ascii_lowercase();
            let orientation =
                if parallel { Orientation::Parallel } else { Orientation::Antiparallel };
            if partner != 0 || ladder.is_ascii_alphabetic() {
                residue.partners.push((partner, orientation));
            }
        }
        Ok(residue)
    }
}

/// The residue that DSSP means by a letter: lower case names the two cysteines of a disulphide.
pub(super) fn amino_acid(letter: u8) -> Option<u8> {
    letter.is_ascii_alphabetic().then_some(if letter.is_ascii_lowercase() { b'C' } else { letter })
}

/// The positions whose DSSP states count as strand, and those that count as helix.
pub(super) fn strands_and_helices(states: &[u8]) -> (Vec<usize>, Vec<usize>) {
    let with = |wanted: &[u8]| states.iter().positions(|state| wanted.contains(state)).collect();
    (with(b"EB"), with(b"HGI"))
}

/// For each row, the rows that name it as a partner in return, when a row's partner number is
/// its own number plus `offset`.
fn mutual_partners(residues: &[Residue], offset: i64) -> Vec<Vec<(usize, Orientation)>> {
    let own_number = |row: usize| (residues[row].number + offset).rem_euclid(PARTNER_MODULUS);
    let mut rows_by_number: FxHashMap<i64, Vec<usize>> = FxHashMap::default();
    for row in (0..residues.len()).filter(|&row| !residues[row].partners.is_empty()) {
        rows_by_number.entry(own_number(row)).or_default().push(row);
    }
    let partners_of = |row: usize| {
        let found = residues[row].partners.iter().filter_map(|&(number, orientation)| {
            let names_row = |other: &&usize| {
                residues[**other].partners.iter().any(|&(back, _)| back == own_number(row))
            };
            let candidates = rows_by_number.get(&number)?.iter().filter(names_row);
            let nearest = candidates.min_by_key(|other| other.abs_diff(row))?;
            (*nearest != row).then_some((*nearest, orientation))
        });
        found.collect()
    };
    (0..residues.len()).map(partners_of).collect()
}

/// The offset from row numbers to partner numbers under which most bridges are mutual.
///
/// A table that leaves out earlier chains keeps the partner numbers of the whole entry.
fn partner_offset(residues: &[Residue]) -> i64 {
    let bonded = || residues.iter().filter(|residue| !residue.partners.is_empty());
    let mutual = |offset| mutual_partners(residues, offset).iter().map(Vec::len).sum::<usize>();
    if mutual(0) == bonded().map(|residue| residue.partners.len()).sum::<usize>() {
        return 0;
    }
    // Two rows of a bridge give the same sum of own number and partner number.
    let mut by_sum: FxHashMap<i64, Vec<i64>> = FxHashMap::default();
    let mut votes: FxHashMap<i64, usize> = FxHashMap::default();
    for residue in bonded() {
        for &(partner, _) in &residue.partners {
            let earlier = by_sum.entry(residue.number + partner).or_default();
            for &number in earlier.iter() {
                *votes.entry(partner - number).or_default() += 1;
            }
            earlier.push(residue.number);
        }
    }
    let mut offsets: Vec<(i64, usize)> = votes.into_iter().collect();
    offsets.sort_unstable_by_key(|&(offset, votes)| (std::cmp::Reverse(votes), offset));
    let likeliest = offsets.iter().take(1).map(|&(offset, _)| offset);
    likeliest.chain([0]).max_by_key(|&offset| mutual(offset)).unwrap_or(0)
}

/// Splits the table into chains. Each comes with the rows that it was made from.
pub(super) fn chains(entry: &str, residues: &[Residue]) -> Vec<(Chain, Vec<usize>)> {
    chains_with(entry, residues, &mutual_partners(residues, partner_offset(residues)))
}

/// The same where each row's partners are known as rows.
pub(super) fn chains_with(
    entry: &str,
    residues: &[Residue],
    partners: &[Vec<(usize, Orientation)>],
) -> Vec<(Chain, Vec<usize>)> {
    let mut rows_by_chain: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (row, residue) in residues.iter().enumerate().filter(|(_, r)| r.letter.is_some()) {
        rows_by_chain.entry(&residue.chain).or_default().push(row);
    }
    let chain = |(name, rows): (&str, Vec<usize>)| {
        let (mut bridges, mut bonded_outside) = (Vec::new(), Vec::new());
        for (position, &row) in rows.iter().enumerate() {
            let before = bridges.len();
            bridges.extend(partners[row].iter().filter_map(|(other, orientation)| {
                Some(Bridge::new(position, rows.binary_search(other).ok()?, *orientation))
            }));
            if bridges.len() - before < residues[row].partners.len().max(partners[row].len()) {
                bonded_outside.push(position);
            }
        }
        let states: Vec<u8> = rows.iter().map(|&row| residues[row].state).collect();
        let (in_strands, in_helices) = strands_and_helices(&states);
        let mut pairing = Pairing::new(in_strands, bridges);
        for position in (1..rows.len()).filter(|&at| rows[at] != rows[at - 1] + 1) {
            pairing.cut_before(position);
        }
        let letters = rows.iter().filter_map(|&row| residues[row].letter).map(char::from);
        let sequence = Sequence { id: format!("{entry}{name}"), residues: letters.collect() };
        let (name, trace) =
            (name.to_owned(), rows.iter().map(|&row| residues[row].position).collect());
        (
            Chain { name, sequence, pairing, bonded_outside, in_helices, trace, alignment: None },
            rows,
        )
    };
    rows_by_chain.into_iter().map(chain).collect()
}
