//! Neighbourhood kernels (Weston et al.): a protein stands for the mean of its homologs.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Instance;
use crate::error::Error;
use crate::formats::input;
use crate::formats::sequences::fasta;
use crate::formats::tables::hits::{self, Hit};
use crate::protein::{Sequence, amino_acid};

/// Which hits are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NeighbourSettings {
    /// Take each neighbour whole, as the paper does, and not just its aligned region.
    pub whole: bool,
    /// The highest E-value.
    #[serde(rename = "most_e_value")]
    pub max_e_value: f64,
    /// The most neighbours of one protein. More are thinned evenly, from the nearest to the farthest.
    pub most: usize,
}

impl Default for NeighbourSettings {
    fn default() -> Self {
        Self { whole: false, max_e_value: 0.05, most: 100 }
    }
}

/// Each sequence with the neighbours that a table of hits finds for it in a FASTA file.
///
/// Hits of other queries are ignored. The file is read once, and only the neighbours are kept.
pub fn with_neighbours(
    sequences: &[Sequence],
    hits: &Path,
    unlabelled: &Path,
    settings: NeighbourSettings,
) -> Result<Vec<Instance>, Error> {
    let mut by_query: FxHashMap<&str, Vec<Hit>> =
        sequences.iter().map(|sequence| (sequence.id.as_str(), Vec::new())).collect();
    let mut by_short_name: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for Sequence { id, .. } in sequences {
        by_short_name.insert(id, vec![id]);
        for name in short_names(id).filter(|name| !by_query.contains_key(name)) {
            by_short_name.entry(name).or_default().push(id);
        }
    }
    for hit in hits::read(input::open(hits)?) {
        let hit = hit.map_err(|error| Error::file(hits, error))?;
        let query = match by_short_name.get(hit.query.as_str()).map(Vec::as_slice) {
            Some([one, other, ..]) if one != other => {
                let problem = format!("line {}: {} could be {one} or {other}", hit.line, hit.query);
                return Err(Error::file(hits, problem));
            }
            found => found.and_then(|ids| by_query.get_mut(ids[0])),
        };
        if let Some(found) = query.filter(|_| hit.e_value <= settings.max_e_value) {
            found.push(hit);
        }
    }
    for found in by_query.values_mut() {
        choose(found, settings.most);
    }
    let mut targets: FxHashMap<&str, Option<Vec<u8>>> =
        by_query.values().flatten().map(|hit| (hit.target.as_str(), None)).collect();
    for record in fasta::Reader::new(input::open(unlabelled)?) {
        let record = record.map_err(|error| Error::file(unlabelled, error))?;
        for name in short_names(&record.id).chain([record.id.as_str()]) {
            if let Some(codes) = targets.get_mut(name) {
                let letters = record.text.bytes().filter(u8::is_ascii_alphabetic);
                codes.get_or_insert_with(|| letters.map(amino_acid::code).collect());
            }
        }
    }
    let instance = |sequence: &Sequence| {
        let mut instance = Instance::from(sequence);
        for hit in &by_query[sequence.id.as_str()] {
            let (line, file) = (hit.line, unlabelled.display());
            let fault = |problem| Error::file(hits, format!("line {line}: {problem} in {file}"));
            let target = targets[hit.target.as_str()]
                .as_ref()
                .ok_or_else(|| fault(format!("no sequence has the id {}", hit.target)))?;
            let region = target.get(hit.region.clone()).ok_or_else(|| {
                fault(format!("{} has only {} residues", hit.target, target.len()))
            })?;
            let part = if settings.whole { target } else { region };
            if !instance.parts.iter().any(|known| known == part) {
                instance.parts.push(part.to_vec());
            }
        }
        Ok(instance)
    };
    sequences.iter().map(instance).collect()
}

/// MMseqs2 shortens `sp|P12345|NAME` to `P12345`, and `gi|1|ref|NP_1.2|` to `NP_1.2`.
fn short_names(id: &str) -> impl Iterator<Item = &str> {
    id.split('|').skip(1).filter(|field| !field.is_empty())
}

/// Keeps each target's best hit, and at most `most` of those.
fn choose(hits: &mut Vec<Hit>, most: usize) {
    hits.sort_by(|one, other| {
        one.e_value
            .total_cmp(&other.e_value)
            .then_with(|| (&one.target, one.region.start).cmp(&(&other.target, other.region.start)))
    });
    let mut seen = FxHashSet::default();
    hits.retain(|hit| seen.insert(hit.target.clone()));
    if hits.len() > most {
        *hits = (0..most).map(|place| hits[place * hits.len() / most].clone()).collect();
    }
}
