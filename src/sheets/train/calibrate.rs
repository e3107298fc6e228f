//! Fits a model's curves to held-out chains, and its doubt to their shuffles.

use rayon::prelude::*;

use super::Example;
use super::augmentation::COPY;
use super::loss::true_ladder;
use crate::error::Error;
use crate::evaluate::Counts;
use crate::evaluate::agreement::Agreement;
use crate::nn::logistic::{Curve, logit};
use crate::numbers::decimals;
use crate::protein::{Orientation, Pairing, State, StrandPair};
use crate::runtime::Resources;
use crate::sheets::assembly::{Assembled, MIN_PROBABILITY, SheetPairs, assemble};
use crate::sheets::features::{Features, GivenStrands};
use crate::sheets::network::{Calibration, Model, Probabilities};
use crate::sheets::templates::TemplateSearch;

/// Less likely things would outnumber the rest, and decide the curves.
const LEAST_STRAND: f32 = 0.04;
const LEAST_PAIR: f32 = 0.15;
/// The precision of the prior that no correction is needed, which decides for few chains.
const TRUST: f64 = 20.0;
const LEAST_SLOPE: f64 = 0.2;
/// The values that are tried for [`Calibration::blunders`].
const BLUNDERS: [f32; 7] = [0.0, 0.003, 0.01, 0.02, 0.04, 0.07, 0.1];
/// On fewer true bridges, a fit would be worse than the calibration that a model came with.
const FEWEST_BRIDGES: usize = 500;
/// The share of the shuffled chains that may get a sheet.
const INVENTED: f64 = 0.025;

/// The evidence for which one calibration is fitted.
#[derive(Clone, Copy, Debug)]
struct Case {
    has_templates: bool,
    has_strands: bool,
    has_homologs: bool,
}

/// How well a model does on the held-out chains that have some evidence.
#[derive(Clone, Copy, Debug)]
pub struct HeldOutScores {
    case: Case,
    chains: usize,
    /// Matthews' correlation of strand residues.
    strand_mcc: f64,
    bridges: Agreement,
}

impl std::fmt::Display for HeldOutScores {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { case, chains, strand_mcc, bridges } = self;
        let evidence = [
            (true, "the sequence"),
            (case.has_templates, "templates"),
            (case.has_strands, "true strands"),
            (case.has_homologs, "alignments"),
        ];
        let evidence = Vec::from_iter(evidence.iter().filter(|kind| kind.0).map(|kind| kind.1));
        write!(
            formatter,
            "{chains} chains from {}: strand MCC {strand_mcc:.3}, bridge F1 {:.3}",
            evidence.join(", "),
            bridges.f1()
        )
    }
}

/// A held-out chain with its raw probabilities.
struct Trial<'a> {
    example: &'a Example,
    raw: Probabilities,
}

impl Trial<'_> {
    fn truth(&self) -> &Pairing {
        self.example.pairing.as_ref().expect("a held-out chain has its bridges")
    }

    fn assembled(&self, calibration: &Calibration) -> Assembled {
        assemble(&calibration.apply(self.raw.clone()), &self.example.codes, MIN_PROBABILITY)
    }
}

/// Calibrates a model for each mix of templates, known strands and homologs. A case for which too
/// little is held out is left as it was, and has no scores.
pub fn calibrate(
    model: &mut Model,
    [held_out, shuffled]: [&[Example]; 2],
    resources: Resources,
) -> Result<Vec<HeldOutScores>, Error> {
    let mut scores = Vec::new();
    for (has_templates, has_strands, has_homologs) in
        itertools::iproduct!([false, true], [false, true], [false, true])
    {
        let case = Case { has_templates, has_strands, has_homologs };
        let mut trials = trials(model, held_out, case, resources)?;
        trials.retain(|trial| trial.raw.hits.is_empty() != has_templates);
        if trials.iter().map(|trial| trial.truth().bridges.len()).sum::<usize>() < FEWEST_BRIDGES {
            continue;
        }
        let mut calibration = curves(&trials);
        if !has_strands && !has_homologs {
            calibration.folded = Some(prior_of_folding(
                calibration,
                &self::trials(model, shuffled, case, resources)?,
            ));
        }
        let assembled: Vec<_> =
            trials.par_iter().map(|trial| trial.assembled(&calibration)).collect();
        calibration.sheet = curve(&Vec::from_iter(
            trials.iter().zip(&assembled).flat_map(|(trial, all)| sheets(trial.truth(), all)),
        ));
        model.calibrations[usize::from(has_templates)].0[usize::from(has_strands)]
            [usize::from(has_homologs)] = calibration;
        scores.push(measured(case, &trials, &assembled));
    }
    Ok(scores)
}

fn trials<'a>(
    model: &Model,
    examples: &'a [Example],
    case: Case,
    resources: Resources,
) -> Result<Vec<Trial<'a>>, Error> {
    let search = TemplateSearch { max_identity: Some(COPY), ..TemplateSearch::default() };
    let trial = |example: &'a Example| {
        let known = example.pairing.as_ref().filter(|_| case.has_strands);
        let features = Features {
            profile: example.profile(if case.has_homologs { usize::MAX } else { 0 }),
            strands: known.map(|truth| GivenStrands::Known(truth.strands.clone())),
            ..example.features()
        };
        let find = |states: &[[f32; 2]]| match case.has_templates {
            true => search.hits(&features.members(), states, resources.vectors),
            false => Vec::new(),
        };
        let raw =
            model.raw_probabilities(&features, example.language()?.as_ref(), find, resources)?;
        Ok(Trial { example, raw })
    };
    examples
        .par_iter()
        .filter(|example| !case.has_homologs || !example.homologs.is_empty())
        .map(trial)
        .collect()
}

/// Fits raw log-odds, each with whether the thing was real.
fn curve(outcomes: &[(f32, bool)]) -> Curve {
    let Curve { slope, intercept } = Curve::default().refit(outcomes, TRUST, LEAST_SLOPE);
    Curve { slope: decimals(slope, 3), intercept: decimals(intercept, 3) }
}

fn curves(trials: &[Trial]) -> Calibration {
    let (mut strands, mut ladders, mut bridges) = (Vec::new(), Vec::new(), Vec::new());
    for trial @ Trial { example, raw } in trials {
        let in_strand = example.states.iter().map(|&state| state == Some(State::Strand));
        strands.extend(raw.strands.iter().copied().zip(in_strand));
        for block in &raw.blocks {
            let right = true_ladder(trial.truth(), &block.stretches)
                .first()
                .map(|bridge| bridge.orientation);
            ladders.extend(
                Orientation::BOTH.map(|way| (block.ladder[way as usize], right == Some(way))),
            );
            let likely = block.all_bridges().filter(|&(_, p)| p >= LEAST_PAIR);
            bridges.extend(likely.map(|(bridge, p)| (p, trial.truth().joins(&bridge))));
        }
    }
    let log_odds = |outcomes: &[(f32, bool)], least: f32, blunders: f32| {
        let likely = outcomes.iter().filter(|&&(p, _)| p >= least);
        Vec::from_iter(likely.map(|&(p, is_real)| (logit((1.0 - blunders) * p), is_real)))
    };
    let misfit = |&blunders: &f32| {
        let outcomes = log_odds(&bridges, LEAST_PAIR, blunders);
        curve(&outcomes).cross_entropy(&outcomes)
    };
    let blunders = BLUNDERS.into_iter().min_by(|one, other| misfit(one).total_cmp(&misfit(other)));
    let blunders = blunders.unwrap_or_default();
    Calibration {
        strand: curve(&log_odds(&strands, LEAST_STRAND, 0.0)),
        ladder: curve(&log_odds(&ladders, LEAST_PAIR, blunders)),
        bridge: curve(&log_odds(&bridges, LEAST_PAIR, blunders)),
        blunders,
        ..Calibration::default()
    }
}

/// The mildest doubt under which few enough decoys get a sheet.
fn prior_of_folding(calibration: Calibration, decoys: &[Trial]) -> f32 {
    let priors = Vec::from_iter((-24..=24).map(|quarters: i8| f32::from(quarters) / 4.0));
    let are_few = |&prior: &f32| {
        let calibration = Calibration { folded: Some(prior), ..calibration };
        let invented =
            decoys.par_iter().filter(|decoy| !decoy.assembled(&calibration).sheets.is_empty());
        invented.count() as f64 <= INVENTED * decoys.len() as f64
    };
    priors[priors.partition_point(are_few).saturating_sub(1)]
}

/// The raw log-odds of each sheet, with whether all its pairs are real.
fn sheets(truth: &Pairing, Assembled { pairing, sheets, .. }: &Assembled) -> Vec<(f32, bool)> {
    let true_pairs = truth.strand_pairs();
    let is_real = |(pair, _): (StrandPair, f32)| {
        true_pairs.iter().any(|&other| pairing.pairs_alike(pair, truth, other))
    };
    sheets
        .iter()
        .map(|sheet @ SheetPairs(pairs)| (sheet.log_odds(), pairs.iter().copied().all(is_real)))
        .collect()
}

fn measured(case: Case, trials: &[Trial], assembled: &[Assembled]) -> HeldOutScores {
    let counts: Counts = trials
        .iter()
        .zip(assembled)
        .map(|(trial, all)| {
            Counts::of_sheets(
                &all.pairing.clone().into(),
                &trial.truth().clone().into(),
                trial.example.length(),
            )
        })
        .sum();
    let strand_mcc = counts.strand_residues.mcc(counts.residues);
    HeldOutScores { case, chains: trials.len(), strand_mcc, bridges: counts.bridges }
}
