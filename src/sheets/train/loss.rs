//! How unlikely a model finds the truth, and the gradients of that.

use std::ops::Range;

use super::augmentation::Augmentation;
use crate::error::Error;
use crate::nn::logistic::softmax;
use crate::nn::{Matrix, Tape, Value};
use crate::protein::bulge::STEPS;
use crate::protein::{Bridge, LogOdds, Orientation, Pairing, State};
use crate::runtime::Resources;
use crate::sheets::ladder::LadderGrammar;
use crate::sheets::network::{Block, DIRECT_COLUMNS, FOLDED_COLUMN, Grid, Model, Pass, Round};

/// The weights of the losses beside those of the states and of the last round's ladders.
const EARLIER_ROUND: f32 = 0.3;
const SHORTLIST: f32 = 0.4;
const DIRECT: f32 = 0.1;
const RECONSIDERED: f32 = 0.4;
const FOLDED: f32 = 0.25;

/// Negative log-likelihoods in nats, with the numbers of things that they are of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    states: [f64; 2],
    ladders: [f64; 2],
}

impl std::ops::Add for Losses {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = |one: [f64; 2], other: [f64; 2]| [one[0] + other[0], one[1] + other[1]];
        Self { states: sum(self.states, other.states), ladders: sum(self.ladders, other.ladders) }
    }
}

impl std::fmt::Display for Losses {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:.4} a residue", self.states[0] / self.states[1])?;
        if self.ladders[1] > 0.0 {
            write!(out, ", {:.3} a ladder", self.ladders[0] / self.ladders[1])?;
        }
        Ok(())
    }
}

/// A value with the loss's gradient at each of its numbers.
type Gradient<'a> = (Value<'a>, Matrix);

fn flat<'a>(value: &Value<'a>) -> Gradient<'a> {
    (value.clone(), Matrix::zeros(value.rows(), value.columns))
}

/// Adds the gradients for log-odds of N choices against one more, which is right if `right` is
/// `None`.
fn choice<const N: usize>(
    logits: &[f32],
    right: Option<usize>,
    weight: f32,
    gradients: &mut [f32],
) {
    let probabilities = softmax::<N>(logits);
    for (index, (gradient, probability)) in gradients.iter_mut().zip(probabilities).enumerate() {
        *gradient += weight * (probability - f32::from(right == Some(index)));
    }
}

/// The losses of an augmentation. `learning` is the model's reversed weights, and a gradient to add to.
pub(super) fn measure(
    model: &Model,
    Augmentation { example, features, hits, with_pairing, dropout }: &Augmentation,
    resources: Resources,
    learning: Option<(&[f32], &mut [f32])>,
) -> Result<Losses, Error> {
    let language = example.language()?;
    let tape =
        Tape::recording(&model.parameters, resources.vectors).with_dropout(dropout.0, dropout.1);
    let (mut losses, mut gradients) = (Losses::default(), Vec::new());
    let truth = example.pairing.as_ref().filter(|_| *with_pairing);
    let pass = |truth| {
        Some((
            truth,
            model.pass(&tape, features, language.as_ref(), |_| hits.clone(), u64::MAX).ok()?,
        ))
    };
    let (states, revised) = match truth.and_then(pass) {
        None => (model.residues.read(&tape, features, model.esm(language.as_ref())).states, None),
        Some((truth, pass)) => {
            losses.ladders = of_ladders(&pass, truth, &mut gradients);
            if features.known_strands().is_none() {
                let (logits, mut gradient) = flat(&pass.strands);
                for (at, &state) in example.states.iter().enumerate() {
                    let right = (state == Some(State::Strand)).then_some(0);
                    choice::<1>(&logits[at], right, RECONSIDERED, &mut gradient[at]);
                }
                gradients.push((logits, gradient));
            }
            (pass.states, pass.revised_states)
        }
    };
    let (logits, mut gradient) = flat(&states);
    for (at, state) in example.states.iter().enumerate() {
        let (logits, gradient) = (&logits[at][FOLDED_COLUMN..], &mut gradient[at][FOLDED_COLUMN..]);
        choice::<1>(logits, state.map(|_| 0), FOLDED, gradient);
    }
    for (logits, mut gradient) in [(logits, gradient)].into_iter().chain(revised.as_ref().map(flat))
    {
        losses.states = of_states(&example.states, &logits, &mut gradient);
        gradients.push((logits, gradient));
    }
    if let Some((reversed, parameter_gradient)) = learning {
        tape.backward(gradients, reversed, parameter_gradient);
    }
    Ok(losses)
}

/// The loss of the residues that have a state, and their number.
fn of_states(states: &[Option<State>], logits: &Matrix, gradients: &mut Matrix) -> [f64; 2] {
    let mut loss = [0.0; 2];
    for ((state, logits), gradients) in states.iter().zip(logits.iter()).zip(gradients.iter_mut()) {
        let Some(state) = *state else { continue };
        let probabilities = softmax(logits);
        let right = state.probability(probabilities).max(1e-7);
        let wanted = match state {
            State::HelixOrCoil => [(probabilities[0] / right).min(1.0), 0.0],
            _ => [State::Helix, State::Strand].map(|other| f32::from(other == state)),
        };
        for column in 0..2 {
            gradients[column] += probabilities[column] - wanted[column];
        }
        loss = [loss[0] - f64::from(right.ln()), loss[1] + 1.0];
    }
    loss
}

/// The last round's loss and the number of true ladders. It adds the gradients of the shortlist and of
/// every round.
fn of_ladders<'a>(pass: &Pass<'a>, truth: &Pairing, gradients: &mut Vec<Gradient<'a>>) -> [f64; 2] {
    let (logits, mut gradient) = flat(&pass.shortlist.logits);
    for (index, block) in pass.shortlist.all.blocks.iter().enumerate() {
        let right =
            true_ladder(truth, &block.stretches).first().map(|bridge| bridge.orientation as usize);
        choice::<2>(&logits[index], right, SHORTLIST, &mut gradient[index]);
    }
    gradients.push((logits, gradient));
    let grid = &pass.shortlist.kept;
    let ladders =
        Vec::from_iter(grid.blocks.iter().map(|block| true_ladder(truth, &block.stretches)));
    let mut loss = 0.0;
    for (index, round) in pass.rounds.iter().enumerate() {
        let weight = if index + 1 < pass.rounds.len() { EARLIER_ROUND } else { 1.0 };
        loss = of_round(round, grid, &ladders, weight, gradients);
    }
    [loss, ladders.iter().filter(|ladder| !ladder.is_empty()).count() as f64]
}

/// Allows the true bridges and no others.
struct Only<'a>(&'a [Bridge]);

impl LogOdds for Only<'_> {
    fn strand(&self, _: usize) -> f64 {
        0.0
    }

    fn bridge(&self, bridge: Bridge) -> f64 {
        let is_true = bridge.j - bridge.i >= Bridge::LEAST_SEPARATION && self.0.contains(&bridge);
        if is_true { 1.0 } else { f64::NEG_INFINITY }
    }
}

/// The most true bridges between two stretches that the grammar can derive, which is nearly
/// always all of them.
pub(super) fn true_ladder(
    truth: &Pairing,
    stretches @ [first, second]: &[Range<usize>; 2],
) -> Vec<Bridge> {
    let from = |position: usize| truth.bridges.partition_point(|bridge| bridge.i < position);
    let near = &truth.bridges[from(first.start)..from(first.end)];
    if !near.iter().any(|bridge| second.contains(&bridge.j)) {
        return Vec::new();
    }
    let any = LadderGrammar { opening: [1.0; 2], steps: [[1.0; STEPS.len()]; 2] };
    any.best(stretches, &Only(near)).map(|(ladder, _)| ladder).unwrap_or_default()
}

/// The gradient at each log-odds is how often the grammar expects it to be used, less how often the
/// true ladders use it.
fn of_round<'a>(
    round: &Round<'a>,
    grid: &Grid,
    ladders: &[Vec<Bridge>],
    weight: f32,
    gradients: &mut Vec<Gradient<'a>>,
) -> f64 {
    let mut of_round = [&round.strands, &round.bridges, &round.openings, &round.steps].map(flat);
    let [strands, bridges, openings, steps] = of_round.each_mut().map(|gradient| &mut gradient.1);
    let mut loss = 0.0;
    for (index, (block, grammar)) in grid.blocks.iter().zip(round.grammars()).enumerate() {
        let (sums, probabilities, ladder) =
            (&round.sums[index], &round.probabilities[index], &ladders[index]);
        loss += sums.log_total();
        sums.for_strand_residues(|position, expected| {
            strands[position][0] += weight * expected as f32
        });
        for orientation in
            Orientation::BOTH.into_iter().filter(|&way| probabilities.ladder[way as usize] > 0.0)
        {
            let way = orientation as usize;
            openings[index][way] += weight * probabilities.ladder[way];
            steps[way]
                .iter_mut()
                .zip(sums.steps(orientation))
                .for_each(|(gradient, expected)| *gradient += weight * expected as f32);
            block
                .sites()
                .zip(&probabilities.bridges)
                .for_each(|(site, expected)| bridges[site][way] += weight * expected[way]);
        }
        direct(block, ladder, &round.bridges, bridges);
        let (Some(first), Some(last)) = (ladder.first(), ladder.last()) else { continue };
        let (way, evidence) = (first.orientation as usize, round.evidence(block));
        openings[index][way] -= weight;
        loss -= grammar.opening[way].ln();
        for position in (first.i..=last.i).chain(first.j.min(last.j)..=first.j.max(last.j)) {
            strands[position][0] -= weight;
            loss -= evidence.strand(position);
        }
        for &bridge in ladder {
            block
                .site([bridge.i, bridge.j])
                .into_iter()
                .for_each(|site| bridges[site][way] -= weight);
            loss -= evidence.bridge(bridge);
        }
        let step = |rungs: &[Bridge]| {
            STEPS.iter().position(|&step| {
                step == [rungs[1].i - rungs[0].i, rungs[1].j.abs_diff(rungs[0].j)]
            })
        };
        for step in ladder.windows(2).filter_map(step) {
            steps[way][step] -= weight;
            loss -= grammar.steps[way][step].ln();
        }
    }
    gradients.extend(of_round);
    loss
}

/// Judges each site alone, which speeds learning and shows what the grammar adds.
fn direct(block: &Block, ladder: &[Bridge], logits: &Matrix, gradients: &mut Matrix) {
    for (site, pair) in block.sites().zip(block.pairs()) {
        let right = ladder
            .iter()
            .find(|bridge| [bridge.i, bridge.j] == pair)
            .map(|bridge| bridge.orientation as usize);
        let gradient = &mut gradients[site][DIRECT_COLUMNS];
        choice::<2>(&logits[site][DIRECT_COLUMNS], right, DIRECT, gradient);
    }
}
