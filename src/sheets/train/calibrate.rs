//! Fits a model's curves and thresholds to held-out chains.

use rayon::prelude::*;

use super::Example;
use super::example::State;
use super::loss::true_ladder;
use crate::error::Error;
use crate::evaluate::agreement::Agreement;
use crate::nn::logistic::{Curve, logit};
use crate::numbers::decimals;
use crate::protein::{Orientation, Pairing};
use crate::runtime::Resources;
use crate::sheets::features::{Features, GivenStrands};
use crate::sheets::network::{Calibration, Model, Thresholds};

/// Less likely things would outnumber the rest, and decide the curves.
const LEAST_FITTED: f32 = 0.04;
/// Less likely pairs are seldom reported.
const LEAST_REPORTED: f32 = 0.12;
/// The precision of the prior that no correction is needed, which decides for few chains.
const TRUST: f64 = 20.0;
const LEAST_SLOPE: f64 = 0.2;
/// On fewer true bridges, a fit would be worse than the calibration that a model came with.
const FEWEST_BRIDGES: usize = 500;
/// Finer thresholds would only fit the noise of a few hundred chains.
const THRESHOLDS: std::ops::RangeInclusive<u8> = 2..=25;
const THRESHOLD_STEP: f32 = 0.02;

/// How well a model's probabilities do on the held-out chains, at its thresholds and before
/// sheets are assembled.
#[derive(Clone, Copy, Debug)]
pub struct HeldOutScores {
    pub has_strands: bool,
    pub has_homologs: bool,
    /// Matthews' correlation of strand residues.
    pub strand_mcc: f64,
    pub bridge_f1: f64,
}

impl std::fmt::Display for HeldOutScores {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let evidence = match (self.has_strands, self.has_homologs) {
            (false, false) => "the sequence alone",
            (false, true) => "alignments",
            (true, false) => "true strands",
            (true, true) => "true strands and alignments",
        };
        write!(
            formatter,
            "from {evidence}: strand MCC {:.3}, bridge F1 {:.3}",
            self.strand_mcc, self.bridge_f1
        )
    }
}

/// Raw probabilities of strand residues, ladders and bridges, with whether each was right.
type Trials = [Vec<(f32, bool)>; 3];

/// Calibrates a model with and without known strands and homologs. A case for which too little is
/// held out is left as it was, and has no scores.
pub fn calibrate(
    model: &mut Model,
    held_out: &[Example],
    resources: Resources,
) -> Result<Vec<HeldOutScores>, Error> {
    let mut scores = Vec::new();
    for (has_strands, has_homologs) in itertools::iproduct!([false, true], [false, true]) {
        let fitting =
            held_out.iter().filter(|example| !has_homologs || !example.homologs.is_empty());
        let known = Vec::from_iter(
            fitting.filter_map(|example| Some((example, example.pairing.as_ref()?))),
        );
        let true_bridges: usize = known.iter().map(|(_, truth)| truth.bridges.len()).sum();
        if true_bridges < FEWEST_BRIDGES {
            continue;
        }
        let of_example = |&(example, truth)| {
            trials(model, example, truth, [has_strands, has_homologs], resources)
        };
        let all: Vec<Trials> = known.par_iter().map(of_example).collect::<Result<_, _>>()?;
        let [strands, ladders, bridges] = [0, 1, 2]
            .map(|kind| Vec::from_iter(all.iter().flat_map(|trials| &trials[kind]).copied()));
        let [strand, ladder, bridge] =
            [(&strands, LEAST_FITTED), (&ladders, LEAST_REPORTED), (&bridges, LEAST_REPORTED)]
                .map(|(trials, least)| curve(trials, least));
        let mut calibration = Calibration { strand, ladder, bridge, ..Calibration::default() };
        let in_strands = strands.iter().filter(|trial| trial.1).count();
        let mcc = |taken, right| Agreement::new(taken, in_strands, right).mcc(strands.len() as f64);
        let f1 = |taken, right| Agreement::new(taken, true_bridges, right).f1();
        let (strand, strand_mcc) = best_threshold(&strands, calibration.strand, mcc);
        let (_, bridge_f1) = best_threshold(&bridges, calibration.bridge, f1);
        // F1 peaks at a threshold of half its own value (Lipton et al. 2014), which is steadier than the peak that was found.
        let bridge = decimals(bridge_f1 / 2.0, 2).max(LEAST_FITTED.into()) as f32;
        calibration.thresholds = Thresholds { strand, bridge };
        model.calibrations.0[usize::from(has_strands)][usize::from(has_homologs)] = calibration;
        scores.push(HeldOutScores { has_strands, has_homologs, strand_mcc, bridge_f1 });
    }
    Ok(scores)
}

fn trials(
    model: &Model,
    example: &Example,
    truth: &Pairing,
    [has_strands, has_homologs]: [bool; 2],
    resources: Resources,
) -> Result<Trials, Error> {
    let features = Features {
        profile: example.profile(if has_homologs { usize::MAX } else { 0 }),
        strands: has_strands.then(|| GivenStrands::Known(truth.strands.clone())),
        ..example.features()
    };
    let probabilities =
        model.raw_probabilities(&features, example.language()?.as_ref(), resources)?;
    let strands = probabilities
        .strands
        .iter()
        .zip(&example.states)
        .map(|(&p, &state)| (p, state == State::Strand));
    let ladders = probabilities.blocks.iter().flat_map(|block| {
        let right = true_ladder(truth, &block.stretches).first().map(|bridge| bridge.orientation);
        Orientation::BOTH.map(|way| (block.ladder[way as usize], right == Some(way)))
    });
    let bridges = probabilities
        .blocks
        .iter()
        .flat_map(|block| block.all_bridges())
        .filter(|&(_, p)| p >= LEAST_FITTED);
    Ok([
        strands.collect(),
        ladders.collect(),
        bridges.map(|(bridge, p)| (p, truth.joins(&bridge))).collect(),
    ])
}

fn curve(trials: &[(f32, bool)], least: f32) -> Curve {
    let fitted =
        trials.iter().filter(|trial| trial.0 >= least).map(|&(p, is_right)| (logit(p), is_right));
    let Curve { slope, intercept } =
        Calibration::default().bridge.refit(&Vec::from_iter(fitted), TRUST, LEAST_SLOPE);
    Curve { slope: decimals(slope, 3), intercept: decimals(intercept, 3) }
}

/// `measure` takes the numbers of trials that pass and of those that are right.
fn best_threshold(
    trials: &[(f32, bool)],
    curve: Curve,
    measure: impl Fn(usize, usize) -> f64,
) -> (f32, f64) {
    let corrected = Vec::from_iter(
        trials.iter().map(|&(p, is_right)| (curve.probability(logit(p)) as f32, is_right)),
    );
    let measured = THRESHOLDS.map(|step| {
        let threshold = f32::from(step) * THRESHOLD_STEP;
        let taken = corrected.iter().filter(|trial| trial.0 >= threshold);
        (threshold, measure(taken.clone().count(), taken.filter(|trial| trial.1).count()))
    });
    measured.max_by(|one, other| one.1.total_cmp(&other.1)).unwrap_or_default()
}
