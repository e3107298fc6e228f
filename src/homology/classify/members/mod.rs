//! The training sequences, kept so that each query can be compared with them.
//!
//! | File | Job |
//! |---|---|
//! | `hits` | The members that a query aligns with |
//! | `regions` | The query's domains, by those alignments |
//! | `whitening`, `similarity` | How near its embedding is to each member's |
//! | `evidence` | What all that and the machines say for each class, and the probabilities |
//! | `weighing` | The weight of each kind of evidence, fitted by leaving members out |
//! | `strangers` | Built-in domains that are outside all classes |
//!
//! A *group* is the members that have the same classes. Groups exclude each other, even where
//! classes overlap. One group may have no class.

mod evidence;
mod hits;
mod regions;
mod similarity;
mod strangers;
mod weighing;
mod whitening;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

pub use evidence::Comparison;
pub use hits::MemberHit;
pub use regions::Region;
pub use similarity::Similarity;
pub use weighing::Trial;

use super::Instance;
use crate::protein::Sequence;
use crate::runtime::Vectors;

/// What a classifier file's header holds of the members.
#[derive(Serialize, Deserialize)]
pub struct Catalogue {
    /// Those that have machines come first, in the machines' order.
    classes: Vec<String>,
    /// The classes of each group.
    groups: Vec<Vec<usize>>,
    /// The id and the group of each member.
    members: Vec<(String, usize)>,
    /// One for each kind of evidence.
    pub weights: evidence::Features,
}

pub struct Members {
    pub catalogue: Catalogue,
    pub codes: Vec<Vec<u8>>,
    pub similarity: Option<Similarity>,
    log_lengths: Vec<f32>,
}

impl Catalogue {
    /// Each class lists its members, as indices of sequences.
    pub fn new(sequences: &[Sequence], classes: &[(&String, &Vec<usize>)]) -> Self {
        let (mut labels, mut groups) = (vec![Vec::new(); sequences.len()], IndexSet::new());
        for (class, (_, members)) in classes.iter().enumerate() {
            for &member in *members {
                labels[member].push(class);
                labels[member].dedup();
            }
        }
        let members = sequences.iter().zip(labels);
        let members = members.map(|(one, labels)| (one.id.clone(), groups.insert_full(labels).0));
        Self {
            members: members.collect(),
            classes: classes.iter().map(|&(name, _)| name.clone()).collect(),
            groups: groups.into_iter().collect(),
            weights: Default::default(),
        }
    }
}

impl Members {
    /// `None` unless the parts fit together.
    pub fn new(catalogue: Catalogue, codes: Vec<Vec<u8>>) -> Option<Self> {
        let Catalogue { classes, groups, members, .. } = &catalogue;
        let is_sound = members.len() == codes.len()
            && codes.iter().all(|codes| !codes.is_empty())
            && members.iter().all(|&(_, group)| group < groups.len())
            && groups.iter().flatten().all(|&class| class < classes.len());
        let log_lengths = codes.iter().map(|codes| (codes.len() as f32).ln()).collect();
        is_sound.then_some(Self { catalogue, codes, similarity: None, log_lengths })
    }

    /// For each instance, its similarity to each member. Without a language model those are empty.
    pub fn similarities(&self, instances: &[&Instance], vectors: Vectors) -> Vec<Vec<f32>> {
        match &self.similarity {
            Some(similarity) => similarity.of(instances, vectors),
            None => vec![Vec::new(); instances.len()],
        }
    }

    pub fn group(&self, member: usize) -> usize {
        self.catalogue.members[member].1
    }

    fn classes_of(&self, member: usize) -> &[usize] {
        &self.catalogue.groups[self.group(member)]
    }
}

/// At most so many of some indices, evenly spaced.
pub fn evenly(count: usize, most: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let taken = count.min(most);
    (0..taken).map(move |place| place * count / taken)
}
