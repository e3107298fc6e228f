//! All that is known of one protein, as features for a network.

use super::{Contacts, GivenStrands, Profile, contacts, profile};
use crate::nn::Matrix;
use crate::protein::Sequence;
use crate::protein::amino_acid::COUNT;

/// The residue as one of 21, a mark that there is one, then the profile's.
pub const RESIDUE_FEATURES: usize = 48;
/// The profile's, then the contact map's.
pub const PAIR_FEATURES: usize = profile::PAIR_FEATURES + contacts::PAIR_FEATURES;

/// A sequence with whatever else the user has.
#[derive(Clone, Debug, Default)]
pub struct Features {
    /// The residues, as [`Sequence::codes`] gives them.
    pub codes: Vec<u8>,
    /// Its homologs.
    pub profile: Option<Profile>,
    /// Its strands, known or predicted elsewhere.
    pub strands: Option<GivenStrands>,
    pub contacts: Option<Contacts>,
}

impl Features {
    /// The sequence alone.
    pub fn new(sequence: &Sequence) -> Self {
        Self { codes: sequence.codes(), ..Self::default() }
    }

    /// The strands, if the user knows them.
    pub fn known_strands(&self) -> Option<&[std::ops::Range<usize>]> {
        self.strands.as_ref()?.known()
    }

    /// Its codes, and then those of each homolog along it.
    pub fn members(&self) -> Vec<&[u8]> {
        let homologs = self.profile.iter().flat_map(|profile| &profile.homologs);
        std::iter::once(&self.codes).chain(homologs).map(Vec::as_slice).collect()
    }

    /// Whether the user has evidence that no shuffled or disordered sequence would have.
    pub fn is_of_real_protein(&self) -> bool {
        self.known_strands().is_some() || self.has_pair_features()
    }

    /// The names of the kinds of evidence that there are.
    pub fn sources(&self) -> impl Iterator<Item = &'static str> {
        let strands =
            if self.known_strands().is_some() { "known-strands" } else { "predicted-strands" };
        let given = [
            (true, "sequence"),
            (self.profile.is_some(), "alignment"),
            (self.strands.is_some(), strands),
            (self.contacts.is_some(), "contacts"),
        ];
        given.into_iter().filter_map(|(is_given, name)| is_given.then_some(name))
    }

    pub fn residue_features(&self) -> Matrix {
        let mut features = Matrix::zeros(self.codes.len(), RESIDUE_FEATURES);
        for (position, (row, &code)) in features.iter_mut().zip(&self.codes).enumerate() {
            (row[usize::from(code)], row[COUNT + 1]) = (3.0, 1.0);
            if let Some(profile) = &self.profile {
                row[COUNT + 2..].copy_from_slice(profile.residue_features(position));
            }
        }
        features
    }

    /// Whether some source says anything of pairs.
    pub fn has_pair_features(&self) -> bool {
        self.profile.is_some() || self.contacts.is_some()
    }

    pub fn pair_features(&self, pairs: impl Iterator<Item = [usize; 2]>) -> Matrix {
        let row = |pair| {
            let profile = self.profile.as_ref().map(|profile| profile.pair_features(pair));
            let contacts = self.contacts.as_ref().map(|contacts| contacts.pair_features(pair));
            profile.unwrap_or_default().into_iter().chain(contacts.unwrap_or_default())
        };
        Matrix::padded(PAIR_FEATURES, pairs.map(row))
    }
}
