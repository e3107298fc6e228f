//! The record that `predict` and `annotate` write, as JSON. Its positions count from 1, and its
//! ranges include both ends.

mod parts;
mod sheets;

use std::io::BufRead;
use std::ops::Range;
use std::path::{Path, PathBuf};

use itertools::Itertools;
pub use parts::{RecordBridge, RecordPair, RecordSheet, RecordTemplate};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{FormatError, input, structures};
use crate::error::{Error, require};
use crate::numbers::decimals;
use crate::protein::{Bridge, Chain, InterchainBridge, Pairing, Sequence, State};

/// One sequence with its strands and bridges, as `--format jsonl` writes it. Positions count from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The sequence's name.
    pub id: String,
    /// The rest of its FASTA header.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Its residues.
    pub sequence: String,
    /// The number that a structure's file gives each residue, with any insertion code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub residue_numbers: Option<Vec<String>>,
    /// For each residue, H for helix, E for strand or C for neither. A true record may have `?`
    /// where a residue was not observed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<String>,
    /// The first and last residue of each strand.
    pub strands: Vec<[usize; 2]>,
    /// The same of each helix, which records from elsewhere may have. Reading makes `states` of them.
    #[serde(default, skip_serializing, rename = "helices")]
    pub(crate) given_helices: Option<Vec<[usize; 2]>>,
    /// The paired residues.
    pub bridges: Vec<RecordBridge>,
    /// A structure's bridges to its other chains, by chain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interchain_bridges: Vec<InterchainBridge>,
    /// The parse's log-odds against the background.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_bits: Option<f64>,
    /// The name of the grammar that gave the parse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grammar: Option<String>,
    /// How often an unrelated protein of this length would have as good a parse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub e_value: Option<f64>,
    /// For each residue of the sequence, the probability that it is in a strand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strand_probabilities: Option<Vec<f64>>,
    /// The same for a helix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub helix_probabilities: Option<Vec<f64>>,
    /// For each strand, the mean probability of its residues.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_strand_probabilities: Option<Vec<f64>>,
    /// The strands that pair. A pair has no bridges if its register is in doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strand_pairs: Option<Vec<RecordPair>>,
    /// The strands side by side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheets: Option<Vec<RecordSheet>>,
    /// The motifs that its sheets have, such as `hairpin`, `greek-key` and `barrel-8`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motifs: Option<Vec<String>>,
    /// The known structures that the model had as evidence, the best first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub templates: Option<Vec<RecordTemplate>>,
    /// The name of the model that predicted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// How its language model computed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precision: Option<String>,
    /// The kinds of evidence that the model had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Vec<String>>,
    /// The probability from which bridges were reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_probability: Option<f64>,
    /// The percentage of identical residues from which templates were left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_template_identity: Option<f64>,
    /// The number of grammars that competed, on which the E-value depends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grammars: Option<usize>,
    /// The E-value above which no hit was reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_e_value: Option<f64>,
    /// The release that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheetgram: Option<String>,
    /// Each two residues that have a chance of 0.03 or more to be a bridge, with that chance.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pair_probabilities: Vec<(usize, usize, f64)>,
}

impl Record {
    /// A record without scores.
    pub(crate) fn new(sequence: &Sequence, pairing: &Pairing) -> Self {
        let bridge = |&Bridge { i, j, orientation }| RecordBridge {
            i: i + 1,
            j: j + 1,
            orientation,
            probability: None,
        };
        Self {
            id: sequence.id.clone(),
            description: sequence.description.clone(),
            sequence: sequence.residues.clone(),
            strands: pairing.strands.iter().map(|strand| [strand.start + 1, strand.end]).collect(),
            bridges: pairing.bridges.iter().map(bridge).collect(),
            ..Self::default()
        }
    }

    /// The true record of a known chain.
    pub(crate) fn of_chain(chain: &Chain) -> Self {
        let from_one = |bridge: &InterchainBridge| InterchainBridge {
            i: bridge.i + 1,
            j: bridge.j + 1,
            ..bridge.clone()
        };
        Self {
            states: chain.states().into_iter().map(State::letter).collect(),
            interchain_bridges: chain.interchain_bridges.iter().map(from_one).collect(),
            sheetgram: Some(crate::VERSION.into()),
            residue_numbers: chain.residue_numbers.clone(),
            ..Self::new(&chain.sequence, &chain.pairing)
        }
        .with_sheets()
    }

    /// The chain that it describes.
    pub(crate) fn chain(&self) -> Result<Chain, Error> {
        self.check()?;
        let sequence = Sequence::from_text(&self.id, &self.sequence).ok();
        let sequence = sequence.filter(|sequence| sequence.residues.len() == self.length());
        let sequence = sequence.ok_or_else(|| {
            Error::Invalid(format!("record {}: its sequence is no protein", self.id))
        })?;
        let from_zero = |bridge: &InterchainBridge| InterchainBridge {
            i: bridge.i - 1,
            j: bridge.j.saturating_sub(1),
            ..bridge.clone()
        };
        let sequence = Sequence { description: self.description.clone(), ..sequence };
        Ok(Chain {
            interchain_bridges: self.interchain_bridges.iter().map(from_zero).collect(),
            residue_numbers: self.residue_numbers.clone(),
            ..Chain::new(sequence, self.pairing(), self.in_helices())
        })
    }

    /// Keeps the likely ones of some pairs, which are counted from 0.
    pub(crate) fn set_pair_probabilities(
        &mut self,
        pairs: impl Iterator<Item = ([usize; 2], f64)>,
    ) {
        const LEAST: f64 = 0.03;
        let stored = |([i, j], p): ([usize; 2], f64)| (i + 1, j + 1, decimals(p.min(1.0), 3));
        self.pair_probabilities = pairs.filter(|pair| pair.1 >= LEAST).map(stored).collect();
        self.pair_probabilities.sort_unstable_by_key(|&(i, j, _)| (i, j));
    }

    /// The name and the value of each field that tells how it was predicted.
    pub(crate) fn settings(&self) -> impl Iterator<Item = (&'static str, String)> {
        let number = |value: Option<f64>| value.map(|value| format!("{value:?}"));
        let all = [
            ("model", self.model.clone()),
            ("evidence", self.evidence.as_ref().map(|kinds| kinds.join("+"))),
            ("precision", self.precision.clone()),
            ("min_probability", number(self.min_probability)),
            ("max_template_identity", number(self.max_template_identity)),
            ("grammars", self.grammars.map(|count| count.to_string())),
            ("max_e_value", number(self.max_e_value)),
            ("sheetgram", self.sheetgram.clone()),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    /// One line of JSON, without its ending.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record is plain data")
    }

    /// The number of residues.
    pub(crate) fn length(&self) -> usize {
        self.sequence.chars().count()
    }

    /// The mean probability of a strand's residues, where it was computed.
    pub(crate) fn strand_probability(&self, [first, last]: [usize; 2]) -> Option<f64> {
        let residues = self.strand_probabilities.as_ref()?.get(first - 1..last)?;
        Some(decimals(residues.iter().sum::<f64>() / residues.len() as f64, 4))
    }

    /// The strands and bridges, counted from 0.
    pub(crate) fn pairing(&self) -> Pairing {
        let bridges = self.bridges.iter().map(RecordBridge::counted_from_zero);
        let mut pairing = Pairing::new([], bridges.collect());
        pairing.strands = self.strands.iter().map(|&[first, last]| first - 1..last).collect();
        pairing
    }

    /// The positions of H in its states, counted from 0.
    fn in_helices(&self) -> Option<Vec<usize>> {
        Some(self.states.as_ref()?.bytes().positions(|letter| letter == b'H').collect())
    }

    /// The first and last residue of each run of those.
    pub(crate) fn helices(&self) -> Vec<[usize; 2]> {
        let runs = Pairing::new(self.in_helices().unwrap_or_default(), Vec::new()).strands;
        runs.into_iter().map(|run| [run.start + 1, run.end]).collect()
    }

    /// What to call the residue at a position: its number in the structure's file, if it has one.
    pub(crate) fn number(&self, position: usize) -> String {
        let own = self.residue_numbers.as_ref().and_then(|numbers| numbers.get(position - 1));
        own.cloned().unwrap_or_else(|| position.to_string())
    }

    /// Whether any of those differs from its position.
    pub(crate) fn has_own_numbers(&self) -> bool {
        (1_usize..)
            .zip(self.residue_numbers.iter().flatten())
            .any(|(at, number)| number.parse() != Ok(at))
    }

    /// Reads a file of JSON Lines or one JSON array, gzipped or not.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        input::read(path.as_ref(), read)
    }

    /// The true sheets of each protein chain of a PDB, mmCIF, DSSP, HSSP or BetaSheet file.
    pub fn of_structure(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        Ok(Self::of_entry(structures::read_file(path.as_ref(), None)?, path.as_ref()))
    }

    /// The same for only the chain with some name.
    pub fn of_chain_in(path: impl AsRef<Path>, chain: &str) -> Result<Vec<Self>, Error> {
        Ok(Self::of_entry(structures::read_file(path.as_ref(), Some(chain))?, path.as_ref()))
    }

    /// The records of a file, or the true sheets of a structure, or those of each file in a folder.
    pub(crate) fn read_truths(path: &Path) -> Result<Vec<Self>, Error> {
        let of_file = |file: PathBuf| {
            let mut text = input::open(&file)?;
            let start = text.fill_buf().map_err(|error| Error::file(&file, error))?;
            if matches!(start.trim_ascii_start(), [] | [b'{' | b'[', ..]) {
                return read(text).map_err(|error| Error::file(&file, error));
            }
            Ok(Self::of_entry(structures::read_from(&file, text, None)?, &file))
        };
        input::files_at(path)?.into_iter().map(of_file).flatten_ok().collect()
    }

    fn of_entry(entry: structures::Entry, file: &Path) -> Vec<Self> {
        let chains = entry.usable_chains(file, |omission| log::warn!("{omission}"));
        chains.iter().map(Self::of_chain).collect()
    }

    /// Fails unless the strands are in order and every position is in the sequence.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let (id, length) = (&self.id, self.length());
        strand_ranges(&self.strands, length)
            .map_err(|problem| Error::Invalid(format!("record {id}: {problem}")))?;
        for [first, last] in self.given_helices.iter().flatten() {
            require!(
                0 < *first && first <= last && *last <= length,
                "record {id}: helix {first}-{last} is not within 1-{length}"
            );
        }
        require!(
            self.states.iter().all(|states| {
                states.len() == length && states.bytes().all(|letter| b"HEC?".contains(&letter))
            }),
            "record {id}: its states are not one H, E, C or ? for each residue"
        );
        require!(self.strands.is_sorted(), "record {id}: its strands are out of order");
        let likely = self.pair_probabilities.iter().map(|&(i, j, _)| (i, j));
        for (i, j) in self.bridges.iter().map(|bridge| (bridge.i, bridge.j)).chain(likely) {
            require!(
                0 < i && i < j && j <= length,
                "record {id}: bridge {i}-{j} needs 1 ≤ i < j ≤ {length}"
            );
        }
        let mut across = self.interchain_bridges.iter();
        require!(
            across.all(|bridge| (1..=length).contains(&bridge.i)),
            "record {id}: a bridge to another chain is outside it"
        );
        let paired = self.strand_pairs.iter().flatten().flat_map(|pair| [pair.first, pair.second]);
        let mut named =
            paired.chain(self.sheets.iter().flatten().flat_map(|sheet| sheet.order.clone()));
        require!(
            named.all(|strand| (1..=self.strands.len()).contains(&strand)),
            "record {id}: it pairs a strand that it lacks"
        );
        require!(
            self.strand_pairs.iter().flatten().all(|pair| pair.first < pair.second),
            "record {id}: the first strand of a pair must come before the second"
        );
        for (count, what) in [
            (self.strand_probabilities.as_ref().map(Vec::len), "strand probabilities"),
            (self.helix_probabilities.as_ref().map(Vec::len), "helix probabilities"),
            (self.residue_numbers.as_ref().map(Vec::len), "residue numbers"),
        ] {
            let count = count.unwrap_or(length);
            require!(count == length, "record {id}: {length} residues have {count} {what}");
        }
        Ok(())
    }
}

/// Strands in order and counted from 0, if they fit a sequence of this length.
pub fn strand_ranges(strands: &[[usize; 2]], length: usize) -> Result<Vec<Range<usize>>, String> {
    let mut strands = strands.to_vec();
    strands.sort_unstable();
    if let Some([first, last]) = strands.iter().find(|s| s[0] == 0 || s[0] > s[1] || s[1] > length)
    {
        return Err(format!("strand {first}-{last} is not within 1-{length}"));
    }
    match strands.windows(2).find(|pair| pair[0][1] >= pair[1][0]) {
        Some(overlap) => Err(format!("two strands hold residue {}", overlap[1][0])),
        None => Ok(strands.into_iter().map(|[first, last]| first - 1..last).collect()),
    }
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, FormatError> {
    let records = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::Deserializer::from_str(text).into_iter().collect()
    };
    records.map_err(|error| {
        FormatError::Content(format!("expected records as `--format jsonl` writes them: {error}"))
    })
}

/// Reads records written as JSON Lines or as one JSON array.
pub fn read(mut reader: impl BufRead) -> Result<Vec<Record>, FormatError> {
    let mut text = String::new();
    reader.read_to_string(&mut text)?;
    let mut records: Vec<Record> = parse(&text)?;
    for record in &mut records {
        record.strands.sort_unstable();
        record.check().map_err(|error| FormatError::Content(error.to_string()))?;
        if let (None, Some(helices)) = (&record.states, record.given_helices.take()) {
            let mut states = vec!['C'; record.length()];
            for (letter, ranges) in [('H', &helices), ('E', &record.strands)] {
                for &[first, last] in ranges {
                    states[first - 1..last].fill(letter);
                }
            }
            record.states = Some(String::from_iter(states));
        }
    }
    Ok(records)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: &str = r#"{"id":"a","sequence":"VKGGTV","strands":[[1,2],[5,6]],"bridges":[{"i":1,"j":6,"orientation":"antiparallel"}]}"#;

    #[test]
    fn a_record_survives_the_round_trip() {
        let record = read(format!("[{LINE}]").as_bytes()).unwrap().remove(0);
        assert_eq!(record.pairing().strands, [0..2, 4..6]);
        let again = Record::new(&Sequence::from_text("a", "VKGGTV").unwrap(), &record.pairing());
        assert_eq!(serde_json::to_string(&again).unwrap(), LINE);
    }

    #[test]
    fn helices_become_states() {
        let with = |helix| {
            read(LINE.replace("\"strands", &format!("\"helices\":[{helix}],\"strands")).as_bytes())
        };
        assert_eq!(with("[3,3]").unwrap()[0].states.as_deref(), Some("EEHCEE"));
        assert!(with("[3,7]").is_err());
    }

    #[test]
    fn positions_outside_the_sequence_are_refused() {
        for (good, bad) in [("[1,2]", "[0,2]"), ("[5,6]", "[2,6]"), ("\"j\":6", "\"j\":7")] {
            assert!(read(LINE.replace(good, bad).as_bytes()).is_err(), "{bad}");
        }
    }
}
