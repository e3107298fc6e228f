//! Finds the templates of a sequence.
//!
//! Those that pass the filter are taken best first. A position that has its fill of hits is masked,
//! and the remaining templates are scored again, so every domain and every repeat gets its share.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use super::{Template, Templates};
use crate::align::threading::{self, ThreadingQuery};
use crate::esm::windows;
use crate::formats::structures::pdb_id;
use crate::protein::Bridge;
use crate::protein::amino_acid::BLOSUM62;
use crate::runtime::Vectors;

/// The hits that a position may have.
const DEPTH: usize = 6;
const MOST_E_VALUE: f64 = 1.0;
/// A shorter run of similar residues may be chance, so the whole alignment counts in its place.
const SHORTEST_CORE: usize = 25;
const DECOY_COUNT: usize = 128;

/// Templates read backward, which keep real patterns of residues and states and are nobody's relatives.
static DECOYS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let all = Templates::embedded();
    let spaced = (0..DECOY_COUNT).map(|decoy| all.letters(decoy * all.count() / DECOY_COUNT));
    spaced.map(|letters| letters.iter().rev().copied().collect()).collect()
});

/// A template aligned with a stretch of the query.
#[derive(Clone, Debug)]
pub struct TemplateHit {
    /// Its place among the templates.
    index: usize,
    pub template: Template,
    /// The positions in the query and in the template, in order.
    pub pairs: Vec<[usize; 2]>,
    /// For each pair, whether its amino acids are the same, and their score in BLOSUM62.
    pub likeness: Vec<(bool, i8)>,
    /// The percentage of identical residues, as [`core_identity`] counts it.
    pub identity: f64,
    pub e_value: f64,
}

impl TemplateHit {
    fn new(
        index: usize,
        template: Template,
        pairs: Vec<[usize; 2]>,
        codes: &[u8],
        e_value: f64,
    ) -> Self {
        let known = Vec::from_iter(pairs.iter().map(|&[position, in_template]| {
            let (one, other) = (codes[position], threading::parts(template.letters[in_template]).0);
            Some((one == other, *BLOSUM62.get(usize::from(one))?.get(usize::from(other))?))
        }));
        let identity = core_identity(&Vec::from_iter(known.iter().flatten().copied()));
        let likeness = known.into_iter().map(Option::unwrap_or_default).collect();
        Self { index, template, pairs, likeness, identity, e_value }
    }

    /// In the query.
    pub fn range(&self) -> Range<usize> {
        self.pairs[0][0]..self.pairs[self.pairs.len() - 1][0] + 1
    }

    /// The template's bridges whose residues are both aligned, between indices into the pairs.
    pub fn bridges(&self) -> impl Iterator<Item = Bridge> {
        let index = |position| self.pairs.binary_search_by_key(&position, |pair| pair[1]).ok();
        self.template.bridges().filter_map(move |bridge| {
            Some(Bridge { i: index(bridge.i)?, j: index(bridge.j)?, ..bridge })
        })
    }
}

/// The percentage of identical residues in the run of pairs that scores best by BLOSUM62. A copy of a
/// domain thus counts as one, whatever else its alignment runs on into.
fn core_identity(likeness: &[(bool, i8)]) -> f64 {
    let (mut start, mut sum, mut best, mut core) = (0, 0, 0, likeness);
    for (index, &(_, score)) in likeness.iter().enumerate() {
        if sum <= 0 {
            (start, sum) = (index, 0);
        }
        sum += i32::from(score);
        if sum > best {
            (best, core) = (sum, &likeness[start..=index]);
        }
    }
    let counted = if core.len() < SHORTEST_CORE { likeness } else { core };
    100.0 * counted.iter().filter(|pair| pair.0).count() as f64 / counted.len().max(1) as f64
}

/// Where to look for templates, and which to leave out.
#[derive(Clone, Debug)]
pub struct TemplateSearch {
    pub templates: Arc<Templates>,
    /// A template that has this percentage of identical residues or more is left out.
    pub max_identity: Option<f64>,
    /// So is every template from this entry of the PDB.
    pub left_out_entry: Option<String>,
    /// The hits that a position may have.
    pub depth: usize,
}

impl Default for TemplateSearch {
    fn default() -> Self {
        Self {
            templates: Templates::embedded().clone(),
            max_identity: None,
            left_out_entry: None,
            depth: DEPTH,
        }
    }
}

impl TemplateSearch {
    /// The hits, the best first. `members` are the query's codes and then its homologs', and
    /// `states` holds each residue's probabilities of helix and of strand.
    pub fn hits(
        &self,
        members: &[&[u8]],
        states: &[[f32; 2]],
        vectors: Vectors,
    ) -> Vec<TemplateHit> {
        let mut hits = Vec::new();
        for window in windows(states.len()) {
            let in_window = Vec::from_iter(members.iter().map(|member| &member[window.clone()]));
            let query = ThreadingQuery::new(&in_window, &states[window.clone()], &DECOYS, vectors);
            for mut hit in self.hits_of(&query, in_window[0]) {
                for pair in &mut hit.pairs {
                    pair[0] += window.start;
                }
                hits.push(hit);
            }
        }
        hits.sort_by(|one, other| one.e_value.total_cmp(&other.e_value));
        choose(hits, states.len(), self.depth)
    }

    fn is_left_out(&self, index: usize) -> bool {
        self.left_out_entry.as_ref().is_some_and(|left_out| {
            pdb_id(&self.templates.template(index).id)
                .is_some_and(|(entry, _)| entry.eq_ignore_ascii_case(left_out))
        })
    }

    fn hits_of(&self, query: &ThreadingQuery, codes: &[u8]) -> Vec<TemplateHit> {
        let (templates, count) = (&self.templates, self.templates.count());
        let most_p_value = MOST_E_VALUE / count as f64;
        // Masks only raise a P-value, so an old one is a bound. Positive floats sort as their bits do.
        let entry = |index: usize, p_value: f64| {
            (p_value <= most_p_value).then(|| std::cmp::Reverse((p_value.to_bits(), index)))
        };
        let passing = (0..count)
            .filter(|&index| query.passes(templates.letters(index)) && !self.is_left_out(index));
        let mut queue: BinaryHeap<_> = passing
            .filter_map(|index| entry(index, query.p_value(templates.letters(index), &[])))
            .collect();
        let (mut hits, mut depths) = (Vec::<TemplateHit>::new(), vec![0; codes.len()]);
        while let Some(std::cmp::Reverse((bound, index))) = queue.pop() {
            let letters = templates.letters(index);
            let own = hits.iter().filter(|hit| hit.index == index);
            let full = (0..codes.len()).filter(|&position| depths[position] >= self.depth);
            let masked = Vec::from_iter(full.chain(own.flat_map(TemplateHit::range)));
            let p_value = match masked.is_empty() {
                true => f64::from_bits(bound),
                false => query.p_value(letters, &masked),
            };
            let Some(now) = entry(index, p_value) else { continue };
            if queue.peek().is_some_and(|&next| next > now) {
                queue.push(now);
                continue;
            }
            let domain = query.align(letters, &masked, p_value);
            let hit = TemplateHit::new(
                index,
                templates.template(index),
                domain.pairs,
                codes,
                domain.p_value * count as f64,
            );
            if domain.p_value <= most_p_value
                && self.max_identity.is_none_or(|most| hit.identity < most)
            {
                for depth in &mut depths[hit.range()] {
                    *depth += 1;
                }
                hits.push(hit);
                queue.push(now);
            }
        }
        hits
    }
}

/// Narrows a deep search for training: it leaves out the templates that are too alike, and keeps as
/// many of the other hits as a prediction gets.
pub fn select(hits: &[TemplateHit], length: usize, max_identity: f64) -> Vec<TemplateHit> {
    let is_left_out = |hit: &TemplateHit| {
        let mut same = hits.iter().filter(|other| other.index == hit.index);
        same.any(|other| other.identity >= max_identity)
    };
    choose(hits.iter().filter(|hit| !is_left_out(hit)).cloned(), length, DEPTH)
}

/// Takes hits in their order, but none that lies mostly where there are enough or where its
/// template is already. Windows overlap, and so find some twice.
fn choose(
    hits: impl IntoIterator<Item = TemplateHit>,
    length: usize,
    depth: usize,
) -> Vec<TemplateHit> {
    let (mut chosen, mut at_position) = (Vec::<TemplateHit>::new(), vec![Vec::new(); length]);
    for hit in hits {
        let has_room = |there: &&Vec<usize>| there.len() < depth && !there.contains(&hit.index);
        if 2 * at_position[hit.range()].iter().filter(has_room).count() > hit.range().len() {
            for there in &mut at_position[hit.range()] {
                there.push(hit.index);
            }
            chosen.push(hit);
        }
    }
    chosen
}
