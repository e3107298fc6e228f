//! Real domains that are outside all classes. Without them, a classifier of a few classes could not
//! learn how much a stranger may resemble a member by chance.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{MemberHit, Members, evenly};
use crate::runtime::Vectors;

const DRAWN: usize = 500;
/// If more of all domains belong to the classes, too many of them would pass for strangers.
const MOST_COVERAGE: f64 = 0.5;

impl Members {
    /// Draws from the members of SCOP, and leaves out each fold in which one is a relative of a class.
    /// `own` are some of these members with their hits. Each stranger comes with its own hits.
    pub fn strangers(
        &self,
        scop: &Self,
        own: &[(usize, &[MemberHit])],
        vectors: Vectors,
    ) -> Vec<(Vec<u8>, Vec<MemberHit>)> {
        let has_relative = |hits: &[MemberHit], itself: Option<usize>| {
            let mut clear = hits.iter().filter(|hit| hit.is_clear && Some(hit.member) != itself);
            clear.any(|hit| !self.classes_of(hit.member).is_empty())
        };
        let search = |domain: usize| {
            (domain, self.hits(&scop.codes[domain], 0..scop.codes[domain].len(), vectors))
        };
        let drawn: Vec<_> =
            Vec::from_iter(evenly(scop.codes.len(), DRAWN)).into_par_iter().map(search).collect();
        let related = Vec::from_iter(drawn.iter().filter(|(_, hits)| has_relative(hits, None)));
        // A search finds only some relatives, and the members tell what share that is.
        let labelled = own.iter().filter(|&&(member, _)| !self.classes_of(member).is_empty());
        let found = labelled.clone().filter(|(member, hits)| has_relative(hits, Some(*member)));
        let sensitivity = (found.count() + 2) as f64 / (labelled.count() + 4) as f64;
        if related.len() as f64 > MOST_COVERAGE * sensitivity * drawn.len() as f64 {
            return Vec::new();
        }
        let fold = |domain: usize| {
            let superfamily = &scop.catalogue.classes[*scop.classes_of(domain).first()?];
            Some(superfamily.rsplit_once('.')?.0)
        };
        let related = FxHashSet::from_iter(related.iter().map(|&&(domain, _)| fold(domain)));
        let strangers = drawn.into_iter().filter(|&(domain, _)| !related.contains(&fold(domain)));
        strangers.map(|(domain, hits)| (scop.codes[domain].clone(), hits)).collect()
    }
}
