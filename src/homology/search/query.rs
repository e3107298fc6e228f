//! A query that is ready, and what it finds in one target.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::projection::ResidueEmbedder;
use crate::align::{Domain, EmbeddedQuery, ProfileQuery};
use crate::error::Error;
use crate::grammar::{GrammarPredictor, SheetMatch};
use crate::nn::Matrix;
use crate::protein::{Bridge, Homolog, Pairing, Sequence};
use crate::runtime::{Resources, Vectors};

/// The traceback's memory grows as the square of the query's length.
const LONGEST: usize = 3_000;
/// With a model, the profile still finds close relatives that the model misreads, as it does tandem
/// repeats. Its P-values are multiplied by this, so that it adds no false hits of its own.
const PROFILE_PENALTY: f64 = 1_000.0;

/// A sequence with its sheets.
#[derive(Clone, Serialize, Deserialize)]
pub struct DomainQuery {
    pub sequence: Sequence,
    pub pairing: Pairing,
    /// Those of its structure.
    pub residue_numbers: Option<Vec<String>>,
    profile: ProfileQuery,
    embedded: Option<EmbeddedQuery>,
}

pub enum Prepared {
    Domain(Box<DomainQuery>),
    /// A grammar or a library, by its name.
    Grammars(String, GrammarPredictor),
}

/// A stretch of a target that a query fits. Positions are the target's.
#[derive(Serialize, Deserialize)]
pub struct Match {
    pub range: Range<usize>,
    pub bits: f64,
    pub p_value: f64,
    /// The query's strands and bridges, carried over.
    pub pairing: Pairing,
    /// The positions in the query and in the target that an alignment pairs.
    pub pairs: Vec<[usize; 2]>,
    pub grammar: Option<String>,
}

impl DomainQuery {
    pub fn check_length(sequence: &Sequence) -> Result<(), Error> {
        match sequence.residues.len() {
            ..=LONGEST => Ok(()),
            length => Err(Error::TooLarge(format!(
                "it has {length} residues, and a query may have {LONGEST}; split it into its domains"
            ))),
        }
    }

    pub fn new(
        sequence: Sequence,
        pairing: Pairing,
        homologs: &[Homolog],
        embedder: Option<&ResidueEmbedder>,
        vectors: Vectors,
    ) -> Result<Self, Error> {
        let codes = sequence.codes();
        let in_strand = Vec::from_iter((0..codes.len()).map(|at| pairing.strand_at(at).is_some()));
        let members = std::iter::once(&codes).chain(homologs.iter().map(|homolog| &homolog.codes));
        let profile =
            ProfileQuery::new(&Vec::from_iter(members.map(Vec::as_slice)), &in_strand, vectors);
        let embedded = embedder.map(|embedder| embedder.query(&codes, &in_strand)).transpose()?;
        Ok(Self { sequence, pairing, residue_numbers: None, profile, embedded })
    }

    fn domains(
        &self,
        codes: &[u8],
        embeddings: &Matrix,
        most_p_value: f64,
        vectors: Vectors,
    ) -> Vec<Domain> {
        let Some(embedded) = &self.embedded else {
            return self.profile.search(codes, most_p_value, vectors);
        };
        let by_profile = self.profile.search(codes, most_p_value / PROFILE_PENALTY, vectors);
        let penalised =
            |domain: Domain| Domain { p_value: domain.p_value * PROFILE_PENALTY, ..domain };
        let mut both = embedded.search(embeddings, most_p_value, vectors);
        both.extend(by_profile.into_iter().map(penalised));
        both.sort_by(|one, other| one.p_value.total_cmp(&other.p_value));
        let mut kept: Vec<Domain> = Vec::new();
        for domain in both {
            if !kept.iter().any(|better| better.is_mostly(&domain)) {
                kept.push(domain);
            }
        }
        kept
    }

    fn carried_over(&self, domain: Domain) -> Match {
        let (range, Domain { pairs, bits, p_value }) = (domain.range(), domain);
        let in_target =
            |position| Some(pairs[pairs.binary_search_by_key(&position, |pair| pair[0]).ok()?][1]);
        let mut pairing = self.pairing.moved(in_target);
        pairing.bridges.retain(|bridge| bridge.j - bridge.i >= Bridge::LEAST_SEPARATION);
        Match { range, bits, p_value, pairing, pairs, grammar: None }
    }
}

impl Prepared {
    pub fn id(&self) -> &str {
        match self {
            Self::Domain(query) => &query.sequence.id,
            Self::Grammars(name, _) => name,
        }
    }

    /// The domains of a target that have at most some P-value.
    pub(super) fn search(
        &self,
        codes: &[u8],
        embeddings: &Matrix,
        most_p_value: f64,
        resources: Resources,
    ) -> Result<Vec<Match>, Error> {
        let query = match self {
            Self::Domain(query) => query,
            Self::Grammars(_, predictor) => {
                let found = predictor.domains(codes, most_p_value, resources)?.into_iter();
                let matches =
                    found.map(|SheetMatch { grammar, range, pairing, bits, p_value }| Match {
                        range,
                        bits,
                        p_value,
                        pairing,
                        pairs: Vec::new(),
                        grammar: Some(grammar),
                    });
                return Ok(matches.collect());
            }
        };
        let domains = query.domains(codes, embeddings, most_p_value, resources.vectors);
        Ok(domains.into_iter().map(|domain| query.carried_over(domain)).collect())
    }
}
