//! The table of residues and bridge partners that DSSP writes and HSSP repeats.

use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::entry::ChainNames;
use crate::formats::FormatError;
use crate::formats::lines::Line;
use crate::protein::{Bridge, Chain, InterchainBridge, Orientation, Pairing, Sequence, State};

/// Partner numbers have four digits, and larger ones lose the rest.
const PARTNER_MODULUS: i64 = 10_000;

/// Where a format has the table's columns.
#[derive(Clone, Copy)]
pub struct Layout {
    /// How far the usual columns stand to the right of DSSP's.
    pub shift: usize,
    /// Where versions 2.2 and 3 repeat, at full width, what may not fit those.
    pub wide_start: usize,
}

/// From [`Layout::wide_start`]: the label chain, the author's chain, the row's number, BP1 and BP2.
const WIDE_COLUMNS: [Range<usize>; 5] = [0..5, 5..15, 15..26, 37..48, 48..59];

#[derive(Default)]
pub struct Residue {
    pub number: i64,
    /// The number that the structure gives it, with any insertion code. It may be empty.
    pub author_number: String,
    pub chain: String,
    /// One chain of the author's may be several of these.
    pub label_chain: String,
    /// `None` marks a chain break.
    pub letter: Option<u8>,
    pub state: u8,
    /// The α carbon, which only DSSP's own table has.
    pub position: Option<[f32; 3]>,
    /// As the table numbers them.
    pub partners: Vec<(i64, Orientation)>,
}

impl Residue {
    pub fn parse(line: &Line, Layout { shift, wide_start }: Layout) -> Result<Self, FormatError> {
        let bytes = line.text.as_bytes();
        let column = |index: usize| bytes.get(index + shift).copied().unwrap_or(b' ');
        let [label_chain, author_chain, wide_number, wide_partners @ ..] =
            WIDE_COLUMNS.map(|wide| {
                let columns = wide_start + wide.start..bytes.len().min(wide_start + wide.end);
                line.text.get(columns).unwrap_or_default().trim()
            });
        let number = |columns: Range<usize>, wide: &str, what: &str| {
            let usual = || line.text.get(columns)?.trim().parse::<i64>().ok();
            let found = wide.parse().ok().map(|wide: u32| wide.into()).or_else(usual);
            found.ok_or_else(|| line.error(format!("expected {what} in this row of residues")))
        };
        let usual_chain = char::from(column(11)).to_string();
        let chain = [author_chain, label_chain, usual_chain.trim()]
            .into_iter()
            .find(|name| !name.is_empty());
        let mut residue = Self {
            number: number(0..5 + shift, wide_number, "a residue number")?,
            author_number: line
                .text
                .get(5 + shift..11 + shift)
                .unwrap_or_default()
                .trim()
                .to_owned(),
            chain: chain.unwrap_or_default().to_owned(),
            label_chain: label_chain.to_owned(),
            letter: None,
            state: column(16),
            position: None,
            partners: Vec::new(),
        };
        residue.letter = match column(13) {
            b'!' => return Ok(residue),
            letter => Some(amino_acid(letter).ok_or_else(|| line.error("expected an amino acid"))?),
        };
        for (side, wide) in wide_partners.into_iter().enumerate() {
            let (ladder, start) = (column(23 + side), 25 + 4 * side + shift);
            let partner = number(start..start + 4, wide, "a bridge partner")?;
            let parallel = ladder.is_ascii_lowercase();
            let orientation =
                if parallel { Orientation::Parallel } else { Orientation::Antiparallel };
            if partner != 0 || ladder.is_ascii_alphabetic() {
                residue.partners.push((partner % PARTNER_MODULUS, orientation));
            }
        }
        Ok(residue)
    }
}

/// The residue that DSSP means by a letter: lower case names the two cysteines of a disulphide.
pub fn amino_acid(letter: u8) -> Option<u8> {
    letter.is_ascii_alphabetic().then_some(if letter.is_ascii_lowercase() { b'C' } else { letter })
}

/// The positions whose DSSP states count as strand, and those that count as helix.
pub fn strands_and_helices(states: &[u8]) -> (Vec<usize>, Vec<usize>) {
    let with =
        |wanted| states.iter().positions(|&letter| State::of_letter(letter) == wanted).collect();
    (with(State::Strand), with(State::Helix))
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
pub fn chains(entry: &str, residues: &[Residue]) -> Vec<(Chain, Vec<usize>)> {
    chains_with(entry, residues, &mutual_partners(residues, partner_offset(residues)))
}

/// The same where each row's partners are known as rows.
pub fn chains_with(
    entry: &str,
    residues: &[Residue],
    partners: &[Vec<(usize, Orientation)>],
) -> Vec<(Chain, Vec<usize>)> {
    let mut rows_by_chain: IndexMap<[&str; 2], Vec<usize>> = IndexMap::new();
    // By row, its chain's place among those and its own place in the chain.
    let mut places = vec![[0; 2]; residues.len()];
    for (row, residue) in residues.iter().enumerate().filter(|(_, r)| r.letter.is_some()) {
        let chain = rows_by_chain.entry([&residue.chain, &residue.label_chain]);
        let (index, rows) = (chain.index(), chain.or_default());
        places[row] = [index, rows.len()];
        rows.push(row);
    }
    let mut names = ChainNames::new(rows_by_chain.keys().map(|[name, _]| *name));
    let names = Vec::from_iter(rows_by_chain.keys().map(|[name, _]| names.next(name)));
    let chain = |(index, rows): (usize, Vec<usize>)| {
        let (mut bridges, mut interchain_bridges, mut bonded_outside) =
            (Vec::new(), Vec::new(), Vec::new());
        for (i, &row) in rows.iter().enumerate() {
            let before = bridges.len();
            for &(other, orientation) in &partners[row] {
                match places[other] {
                    [chain, j] if chain == index => bridges.push(Bridge::new(i, j, orientation)),
                    [chain, j] => interchain_bridges.push(InterchainBridge {
                        i,
                        chain: names[chain].clone(),
                        j,
                        residue_number: residues[other].author_number.clone(),
                        orientation,
                    }),
                }
            }
            if bridges.len() - before < residues[row].partners.len().max(partners[row].len()) {
                bonded_outside.push(i);
            }
        }
        interchain_bridges.sort_by(|one, other| one.chain.cmp(&other.chain));
        let states: Vec<u8> = rows.iter().map(|&row| residues[row].state).collect();
        let (in_strands, in_helices) = strands_and_helices(&states);
        let mut pairing = Pairing::new(in_strands, bridges);
        for position in (1..rows.len()).filter(|&at| rows[at] != rows[at - 1] + 1) {
            pairing.cut_before(position);
        }
        let letters = rows.iter().filter_map(|&row| residues[row].letter).map(char::from);
        let name = names[index].clone();
        let number =
            |&row: &usize| Some(residues[row].author_number.clone()).filter(|own| !own.is_empty());
        let chain = Chain {
            sequence: Sequence::unchecked(format!("{entry}{name}"), letters.collect()),
            name,
            residue_numbers: rows.iter().map(number).collect(),
            pairing,
            bonded_outside,
            interchain_bridges,
            in_helices: Some(in_helices),
            trace: rows.iter().map(|&row| residues[row].position).collect(),
            alignment: None,
        };
        (chain, rows)
    };
    rows_by_chain.into_values().enumerate().map(chain).collect()
}
