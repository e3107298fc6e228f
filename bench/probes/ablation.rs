//! What each part of whole-protein prediction adds, as the best bridge F1 that thresholding its
//! probabilities can give without templates. Prints one JSON object.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::formats::input;
use crate::formats::record::{self, Record};
use crate::grammar::parse::{Chart, LogProbabilities};
use crate::grammar::rules::{Grammar, LinearGrammar};
use crate::nn::Tape;
use crate::nn::logistic::softmax;
use crate::protein::{Bridge, LogOdds, Orientation, Sequence};
use crate::runtime::{Cluster, Resources};
use crate::sheets::features::{Features, Sources};
use crate::sheets::network::{BlockProbabilities, DIRECT_COLUMNS, Model};
use clap::Parser;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde_json::json;

const LEAST_BRIDGE: f32 = 0.01;
const LEAST_LADDER: f32 = 0.15;
/// How much a second opinion may add to a bridge's log-odds.
const BONUSES: [f64; 4] = [0.25, 0.5, 1.0, 2.0];

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Options {
    /// Records from `annotate`
    truth: PathBuf,
    #[arg(long)]
    alignments: Option<PathBuf>,
    #[arg(long)]
    strands: Option<PathBuf>,
    /// Also try grammars of more strands
    #[arg(long)]
    meanders: bool,
}

type Scores = BTreeMap<Bridge, f64>;

fn log_odds(blocks: &[BlockProbabilities]) -> Scores {
    let likely =
        blocks.iter().flat_map(BlockProbabilities::all_bridges).filter(|&(_, p)| p >= LEAST_BRIDGE);
    likely.map(|(bridge, p)| (bridge, f64::from(p / (1.001 - p)).ln())).collect()
}

/// A meander of three or four strands whose rules each write a whole row, as in the paper.
fn meander(strands: usize) -> anyhow::Result<LinearGrammar> {
    let rule = |from: &str, corners: &[usize], to: &str| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| if corners.contains(&at) { "x" } else { "λ" });
        let bonds =
            Vec::from_iter((1..corners.len()).map(|at| json!([at, at + 1, "antiparallel"])));
        json!({"rule": format!("{from} -> t({a}, {to}(t({b}, #, {c})), {d})"), "probability": 0.5, "bonds": bonds})
    };
    let (row, mut rules) = (Vec::from_iter(0..strands), Vec::new());
    for corner in 0..strands {
        let [own, next] = [corner, corner + 1].map(|corner| format!("Lead{corner}"));
        rules.extend([rule(&own, &[corner], &own), rule(&own, &[], &next)]);
    }
    let sheet = format!("Lead{strands}");
    rules.extend([rule(&sheet, &row, &sheet), rule(&sheet, &row, "Rest")]);
    rules.extend([
        rule("Rest", &[0], "Rest"),
        rule("Rest", &[], "Last"),
        rule("Last", &[2], "Last"),
    ]);
    rules.push(json!({"rule": "Last -> t(#)", "probability": 0.5}));
    let file = json!({"format": "sheetgram-grammar", "version": 1, "name": "meander", "alphabet": "x", "start": "Lead0(λ)", "rules": rules});
    let mut grammar = Grammar::from_json(&file.to_string())?.linear()?;
    grammar.rules.iter_mut().for_each(|rule| rule.probability = 1.0);
    Ok(grammar)
}

/// The scores of some segments, joined into one string.
struct Joined<'a>(&'a Scores, Vec<usize>);

impl Joined<'_> {
    fn in_chain(&self, bridge: Bridge) -> Bridge {
        Bridge::new(self.1[bridge.i], self.1[bridge.j], bridge.orientation)
    }
}

impl LogOdds for Joined<'_> {
    fn strand(&self, _: usize) -> f64 {
        0.0
    }

    fn bridge(&self, bridge: Bridge) -> f64 {
        self.0.get(&self.in_chain(bridge)).copied().unwrap_or(f64::NEG_INFINITY)
    }
}

/// Each bridge's best probability in any run of likely hairpins under the meander's grammar.
fn in_meanders(grammar: &LinearGrammar, strands: usize, blocks: &[BlockProbabilities]) -> Scores {
    let (scores, mut found) = (log_odds(blocks), Scores::new());
    let likely = || blocks.iter().filter(|block| block.ladder[0] >= LEAST_LADDER);
    let mut runs = Vec::from_iter(likely().map(|block| block.stretches.to_vec()));
    for _ in 2..strands {
        let longer = |run: &Vec<_>| {
            let next = likely().filter(|block| run.last() == Some(&block.stretches[0]));
            Vec::from_iter(next.map(|block| [run, &block.stretches[1..]].concat()))
        };
        runs = runs.iter().flat_map(longer).collect();
    }
    for run in runs {
        let joined = Joined(&scores, run.iter().cloned().flatten().collect());
        let (length, split) = (joined.1.len(), run[0].len() + run[1].len());
        let weights = LogProbabilities::new(grammar).with_log_odds(&joined);
        let Ok(chart) = Chart::new(&weights, &vec![0; length], Some(&[split]), 1 << 30) else {
            continue;
        };
        let (exists, posterior) =
            ((1.0 + (-chart.log_probability(&weights)).exp()).recip(), chart.posterior(&weights));
        for (i, j) in (0..length).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let best = found
                .entry(joined.in_chain(Bridge::new(i, j, Orientation::Antiparallel)))
                .or_default();
            *best = best.max(exists * posterior.bridge(i, j));
        }
    }
    found
}

fn best_f1(truths: &[Record], scores: impl Iterator<Item = Scores>) -> f64 {
    let mut trials = Vec::new();
    for (truth, scores) in truths.iter().zip(scores) {
        let is_true = |bridge: &Bridge| {
            truth.bridges.iter().any(|own| (own.i, own.j) == (bridge.i + 1, bridge.j + 1))
        };
        trials.extend(scores.iter().map(|(bridge, &score)| (score, is_true(bridge))));
    }
    trials.sort_by(|one, other| other.0.total_cmp(&one.0));
    let (actual, mut right) = (truths.iter().map(|truth| truth.bridges.len()).sum::<usize>(), 0.0);
    let f1 = |(taken, trial): (usize, &(f64, bool))| {
        right += f64::from(trial.1);
        2.0 * right / (taken + actual) as f64
    };
    (1..).zip(&trials).map(f1).fold(0.0, f64::max)
}

/// For each round, the bridges' probabilities without the grammar and with it, uncalibrated. The
/// first come from a logistic output of the same network, which judges each pair alone.
fn rounds(
    model: &Model,
    features: &Features,
    resources: Resources,
) -> Result<Vec<[Vec<BlockProbabilities>; 2]>, crate::Error> {
    let tape = Tape::inference(&model.parameters, resources.vectors);
    let pass = model.pass(&tape, features, None, |_| Vec::new(), resources.memory)?;
    let both = pass.rounds.into_iter().map(|round| {
        let direct = pass.shortlist.kept.blocks.iter().map(|block| {
            let of_site = |site: usize| softmax(&round.bridges[site][DIRECT_COLUMNS]);
            BlockProbabilities::new(block, [0.0; 2], |pair| {
                block.site(pair).map_or([0.0; 2], of_site)
            })
        });
        [direct.collect(), round.probabilities]
    });
    Ok(both.collect())
}

#[test]
#[ignore = "a measurement"]
fn measure() -> anyhow::Result<()> {
    let options = Options::parse_from(super::arguments());
    let truths = input::read(&options.truth, record::read)?;
    let model = Model::named("builtin".as_ref(), Default::default(), &Cluster::local())?;
    let sources = Sources::open(options.alignments.as_deref(), options.strands.as_deref(), None)?;
    let resources = Cluster::local().resources();
    let rounds_of = |truth: &Record| {
        let sequence = Sequence::unchecked(&truth.id, truth.sequence.clone());
        let mut features = Features::new(&sequence);
        sources.add_features(&sequence, &mut features)?;
        rounds(&model, &features, resources)
    };
    let chains: Vec<_> = truths.par_iter().map(rounds_of).collect::<Result<_, _>>()?;
    let (last, mut figures) = (chains[0].len() - 1, IndexMap::new());
    for (name, round, stage) in [
        ("first round, each pair alone", 0, 0),
        ("first round, through the grammar", 0, 1),
        ("last round, each pair alone", last, 0),
        ("last round, through the grammar", last, 1),
    ] {
        figures.insert(
            name,
            best_f1(&truths, chains.iter().map(|rounds| log_odds(&rounds[round][stage]))),
        );
    }
    if options.meanders {
        let with = |opinions: Vec<Scores>| {
            let f1 = |bonus: f64| {
                let raised = chains.iter().zip(&opinions).map(|(rounds, opinion)| {
                    let mut scores = log_odds(&rounds[last][1]);
                    for (bridge, score) in &mut scores {
                        *score += bonus * opinion.get(bridge).unwrap_or(&0.0)
                    }
                    scores
                });
                best_f1(&truths, raised)
            };
            BONUSES.map(f1).into_iter().fold(0.0, f64::max)
        };
        for (name, strands) in
            [("with grammars of three strands", 3), ("with grammars of four strands", 4)]
        {
            let grammar = meander(strands)?;
            figures.insert(
                name,
                with(
                    chains
                        .par_iter()
                        .map(|rounds| in_meanders(&grammar, strands, &rounds[last][1]))
                        .collect(),
                ),
            );
        }
    }
    println!("\n{}", serde_json::to_string(&figures)?);
    Ok(())
}
