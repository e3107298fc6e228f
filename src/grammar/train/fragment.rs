//! Trains the grammar of one piece of a sheet on its family.

use fastrand::Rng;
use serde_json::json;

use super::template::{self, Loop};
use super::{Estimator, Family, Fitter, Layout, fit};
use crate::grammar::parse::Score;
use crate::grammar::rules::{Distribution, Grammar};
use crate::protein::amino_acid::{BACKGROUND, COUNT, IN_STRANDS};

const MOST_STEPS: usize = 200;
/// Loops vary among relatives, so even the tightest turn is expected to have a few more residues.
const LOOP_SLACK: f64 = 2.0;
/// Imagined background residues in a trained loop.
const LOOP_PSEUDOCOUNTS: f64 = 100.0;

/// How the residues outside strands are scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Loops {
    /// Background residues, in loops about as long as the known ones.
    #[default]
    Background,
    /// As background, but each loop has the composition that it has in the family.
    Trained,
    /// All residues and all lengths alike, as in the paper.
    Uniform,
}

/// How to train a fragment.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct FragmentSettings {
    /// Copies of each rule, from 1 to 32.
    pub copies: usize,
    /// Imagined residues at each position, shared among the copies.
    pub pseudocounts: f64,
    /// The fraction of those that are BLOSUM62 substitutes; the rest are typical of strands.
    pub substitutes: f64,
    /// Whether to cluster amino acids by description length.
    pub clusters: bool,
    /// How loops are scored.
    pub loops: Loops,
    /// The chance of an extra residue at each step along a strand; at most 0.1.
    pub inserts: f64,
    /// Seeds the start of several copies.
    pub seed: u64,
}

impl Default for FragmentSettings {
    fn default() -> Self {
        Self {
            copies: 1,
            pseudocounts: 30.0,
            substitutes: 0.7,
            clusters: false,
            loops: Loops::Background,
            inserts: 0.0,
            seed: 1,
        }
    }
}

/// Fits the rows of a layout to the family by inside-outside, and puts them among loops.
pub fn train_fragment(family: &Family, layout: &Layout, settings: &FragmentSettings) -> Grammar {
    let (strands, bracket) = (&layout.pairing.strands, family.bracket(layout));
    let starts: Vec<String> = strands.iter().map(|strand| (strand.start + 1).to_string()).collect();
    let name = format!("{}-{}", family.id, starts.join("-"));
    let untrained =
        template::beta_rules(&name, layout, settings.copies, &mut Rng::with_seed(settings.seed));
    let estimator = Estimator {
        pseudocounts: settings.pseudocounts / settings.copies as f64,
        composition: Some(IN_STRANDS.to_vec()),
        substitutes: settings.substitutes,
        clusters: settings.clusters,
    };
    let fitter = Fitter::new(untrained, &bracket.examples(), estimator, u64::MAX, |_| name.clone());
    let beta = fitter.expect("the rows derive the bracketed strands").finish(MOST_STEPS);

    let gaps = strands.windows(2).map(|pair| {
        let gap = pair[0].end..pair[1].start;
        let mean = template::free_length(&gap) as f64 + LOOP_SLACK;
        let goes_on = if settings.loops == Loops::Uniform { 1.0 } else { mean / (mean + 1.0) };
        let letters = (settings.loops == Loops::Trained)
            .then(|| loop_letters(bracket.composition(gap.clone())));
        (gap, Loop { goes_on: goes_on.min(Score::NULL_GOES_ON), letters })
    });
    let plain = match settings.loops {
        Loops::Uniform => Distribution::of_letters(&[1.0 / COUNT as f64; COUNT]),
        Loops::Background | Loops::Trained => Distribution::Background,
    };
    let mut grammar =
        template::with_loops(&beta, layout, &plain, &gaps.collect::<Vec<_>>(), settings.inserts);
    fit::round(&mut grammar);
    grammar.notes.extend([
        ("chain".into(), json!(family.id)),
        ("strands".into(), json!(layout.ranges())),
        ("homologs".into(), json!(bracket.homologs())),
        ("settings".into(), json!(settings)),
        ("sheetgram".into(), json!(crate::VERSION)),
    ]);
    grammar
}

fn loop_letters(counts: [f64; COUNT]) -> Distribution {
    let total = counts.iter().sum::<f64>() + LOOP_PSEUDOCOUNTS;
    let smoothed = counts
        .iter()
        .zip(BACKGROUND)
        .map(|(count, background)| (count + LOOP_PSEUDOCOUNTS * background) / total);
    Distribution::of_letters(&smoothed.collect::<Vec<_>>())
}
