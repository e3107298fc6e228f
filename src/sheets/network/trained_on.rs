//! The chains that a model has learned from, so that a test can set them apart.

use crate::formats::checksum::crc;
use crate::formats::structures::pdb_id;
use crate::protein::Sequence;

/// Checksums of their residues and of their names in the PDB, in order. A model from before they
/// were noted has none.
#[derive(Clone, Default)]
pub struct TrainedOn(pub Vec<u32>);

/// A domain such as `1igdA00` has the mark of its chain.
pub fn marks(sequence: &Sequence) -> Vec<u32> {
    let name = pdb_id(&sequence.id).map(|(entry, chain)| {
        format!("{} {}", entry.to_lowercase(), chain.chars().next().unwrap_or('A'))
    });
    name.iter().chain([&sequence.residues]).map(|text| crc([text.as_bytes()])).collect()
}

impl TrainedOn {
    pub fn add(&mut self, marks: impl Iterator<Item = u32>) {
        self.0.extend(marks);
        self.0.sort_unstable();
        self.0.dedup();
    }

    /// `None` if that is not known.
    pub fn has(&self, sequence: &Sequence) -> Option<bool> {
        let is_there = || marks(sequence).iter().any(|mark| self.0.binary_search(mark).is_ok());
        (!self.0.is_empty()).then(is_there)
    }
}
