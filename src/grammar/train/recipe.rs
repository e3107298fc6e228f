//! How the fragments of a library are chosen and trained.

use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Family, FragmentSettings, PieceFilter, pieces, train_fragment};
use crate::error::Error;
use crate::formats::sequences::alignment;
use crate::grammar::library::{Archive, Packed};
use crate::protein::Chain;

/// Everything that shapes a library, but its chains.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    /// Which pieces of sheets become fragments.
    pub filter: PieceFilter,
    /// The fewest homologs that have every strand of a fragment.
    pub min_homologs: usize,
    /// The percentage of identical residues in the homologs that are trained on.
    pub identity: RangeInclusive<usize>,
    pub settings: FragmentSettings,
}

impl Recipe {
    /// The fragments of a chain. Its homologs are those of a file, or else its own.
    pub fn fragments(&self, chain: &Chain, alignment: Option<&Path>) -> Result<Vec<Packed>, Error> {
        let layouts = pieces(chain, &self.filter);
        if layouts.is_empty() {
            return Ok(Vec::new());
        }
        let family =
            Family::new(&chain.sequence, alignment::homologs(chain, alignment)?, &self.identity);
        let kept = layouts.iter().filter(|layout| {
            self.min_homologs == 0 || family.bracket(layout).homologs() >= self.min_homologs
        });
        let pack = |layout| Packed::new(&train_fragment(&family, layout, &self.settings));
        Ok(kept.map(|layout| pack(layout).expect("a fragment is linear")).collect())
    }

    /// The bytes of a library of fragments that came from so many chains.
    pub fn library(&self, fragments: &[Packed], chains: usize) -> Vec<u8> {
        let mut notes = serde_json::json!(self);
        (notes["chains"], notes["sheetgram"]) = (chains.into(), crate::VERSION.into());
        Archive::encode(fragments, notes)
    }
}
