//! Trains a classifier: its machines, and the weights with which they join a search of the members.

use std::cmp::Reverse;

use fastrand::Rng;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::decoys::decoys;
use super::members::{Catalogue, Comparison, MemberHit, Members, Similarity, Trial, evenly};
use super::{Classifier, ClassifierSettings, Instance, OneVsRest, Preparer, stored};
use crate::error::{Error, OutOfMemory, require};
use crate::protein::amino_acid::UNKNOWN;
use crate::protein::{Sequence, untagged};
use crate::runtime::{self, Cluster, Vectors};

/// Embedding or searching all decoys would take longer than a small training set does.
const ONE_DEAR_DECOY_IN: usize = 4;
/// So many members are enough to weigh the evidence.
const MOST_TRIED_MEMBERS: usize = 1_000;
const TRIALS_PER_JOB: usize = 16;
/// How many queries a decoy and a real stranger stand for. Where classes are few, most are strangers.
const DECOY_WEIGHT: f64 = 3.0;
const STRANGER_WEIGHT: f64 = 10.0;

/// An instance that will be tried.
struct Searched {
    index: usize,
    weight: f64,
    hits: Vec<MemberHit>,
}

impl Classifier {
    /// Each class lists its members, as indices of sequences.
    pub(crate) fn train_on(
        sequences: &[Sequence],
        classes: &IndexMap<String, Vec<usize>>,
        (preparer, settings): (Preparer, ClassifierSettings),
        cluster: &Cluster,
    ) -> Result<Self, Error> {
        require!(!classes.is_empty(), "no sequence has a class");
        // The strangers that the search brings are negatives too.
        OneVsRest::check_classes(sequences.len() + usize::from(settings.searches()), classes)?;
        let (resources, mut rng) = (cluster.resources_alone(), Rng::with_seed(settings.seed));
        if let Some(size) = settings.language.filter(|_| settings.searches()) {
            let needed = Similarity::fitting_bytes(sequences.len(), size.summary_width(true));
            OutOfMemory::check(
                "comparing embeddings",
                needed,
                resources.memory,
                "use a smaller model",
            )?;
        }
        let mut instances = preparer.instances(sequences, &settings)?;
        if settings.searches() {
            instances.iter_mut().for_each(remove_tags);
        }
        log::info!("training for {} classes on {} sequences", classes.len(), instances.len());
        let step = settings.language.map_or(1, |_| ONE_DEAR_DECOY_IN);
        instances.extend(decoys(&instances, &mut rng).into_iter().step_by(step));
        let (mut classes, mut members) = (Vec::from_iter(classes), None);
        if let Some(most) = settings.max_machines {
            classes.sort_by_key(|(_, members)| Reverse(members.len()));
            let codes =
                instances[..sequences.len()].iter().map(|one| one.codes().to_vec()).collect();
            let all = Members::new(Catalogue::new(sequences, &classes), codes)
                .expect("they fit together");
            let decoys = (sequences.len()..instances.len()).step_by(ONE_DEAR_DECOY_IN / step);
            members = Some((search(&all, &mut instances, decoys, resources.vectors), all));
            classes.truncate(most);
        }
        preparer.embed(&mut instances, &settings, cluster);
        let instances = Vec::from_iter(&instances);
        let (machines, held_out) =
            OneVsRest::train(&instances, &classes, settings, &mut rng, resources)?;
        let members = members.map(|(searched, members)| {
            weighed(members, &instances, &searched, &held_out, resources.vectors)
        });
        Ok(Self { machines, members, preparer, vectors: resources.vectors })
    }
}

/// A sequence that is nothing but a tag keeps one unknown residue.
fn remove_tags(instance: &mut Instance) {
    let protein = &instance.codes()[untagged(instance.codes())];
    instance.parts[0] = if protein.is_empty() { vec![UNKNOWN] } else { protein.to_vec() };
}

/// Searches with some members and decoys, and with strangers, which it adds to the instances.
fn search(
    members: &Members,
    instances: &mut Vec<Instance>,
    decoys: impl Iterator<Item = usize>,
    vectors: Vectors,
) -> Vec<Searched> {
    let search = |tried: Vec<usize>, weight: f64| -> Vec<Searched> {
        let progress = runtime::progress("searches", Some(tried.len()));
        let searched = |index: usize| {
            let codes = instances[index].codes();
            progress(1);
            Searched { index, weight, hits: members.hits(codes, 0..codes.len(), vectors) }
        };
        tried.into_par_iter().with_max_len(1).map(searched).collect()
    };
    let mut searched = search(evenly(members.codes.len(), MOST_TRIED_MEMBERS).collect(), 1.0);
    let own = Vec::from_iter(searched.iter().map(|member| (member.index, &member.hits[..])));
    let strangers = members.strangers(&stored::scop_members(), &own, vectors);
    log::debug!("{} built-in domains serve as strangers", strangers.len());
    searched.extend(search(decoys.collect(), DECOY_WEIGHT));
    for (codes, hits) in strangers {
        searched.push(Searched { index: instances.len(), weight: STRANGER_WEIGHT, hits });
        instances.push(codes.into());
    }
    searched
}

/// `held_out` has each machine's score for each instance when it had not seen that one.
fn weighed(
    mut members: Members,
    instances: &[&Instance],
    searched: &[Searched],
    held_out: &[Vec<f32>],
    vectors: Vectors,
) -> Members {
    let has_model = !instances[0].embedding.is_empty();
    members.similarity = has_model.then(|| Similarity::fit(&members, instances, vectors));
    let trials = |some: &[Searched]| {
        let queries = Vec::from_iter(some.iter().map(|one| instances[one.index]));
        let trials = some.iter().zip(members.similarities(&queries, vectors));
        Vec::from_iter(trials.map(|(Searched { index, weight, hits }, similarities)| Trial {
            weight: *weight,
            member: Some(*index).filter(|&index| index < members.codes.len()),
            comparison: Comparison {
                range: 0..instances[*index].codes().len(),
                hits: hits.clone(),
                similarities,
                scores: held_out.iter().map(|scores| scores[*index]).collect(),
            },
        }))
    };
    members.catalogue.weights =
        members.weights(searched.par_chunks(TRIALS_PER_JOB).flat_map_iter(trials));
    members
}
