//! Fitting a [`Model`] to known chains, by conditional likelihood through its grammar.

mod augmentation;
pub mod cache;
mod calibrate;
mod dataset;
pub mod decoys;
mod example;
mod loss;
mod simulated;

use fastrand::Rng;
use rayon::prelude::*;
use serde::Serialize;

pub use calibrate::calibrate;
pub use dataset::DatasetFiles;
pub use example::Example;
use loss::Losses;

use super::network::Model;
use super::templates::TemplateSearch;
use crate::error::{Error, require};
use crate::nn::{Optimiser, Tape, add_scaled};
use crate::runtime::{self, Resources};

use augmentation::{Augmentation, Stage};

/// A batch is split in the same way on any number of threads, so the model does not depend on it.
const PARTS_PER_BATCH: usize = 8;
const CHAINS_PER_BATCH: usize = 24;
/// The rate rises over this share of a stage's steps, and then falls to zero.
const WARM_UP: f32 = 0.03;
/// While pairing is learned, an epoch draws so many examples without it for each one with it.
const UNPAIRED_PER_PAIRED: f32 = 0.7;
/// The hits that an example keeps at each position.
const POOL_DEPTH: usize = 10;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Schedule {
    /// Passes over all examples in which only helices and strands are learned.
    pub strand_epochs: usize,
    /// Passes over the examples with bridges, in which everything is learned.
    pub epochs: usize,
    pub rate: f32,
    /// The share of the network's inner numbers that each step drops.
    pub dropout: f32,
    /// Seeds the first weights, the order of examples and their variations.
    pub seed: u64,
}

/// Gives each example the hits that a model finds for it.
fn find_templates(
    model: &Model,
    examples: &mut [Example],
    resources: Resources,
) -> Result<(), Error> {
    let search = TemplateSearch { depth: POOL_DEPTH, ..TemplateSearch::default() };
    examples.par_iter_mut().filter(|example| example.pairing.is_some()).try_for_each(|example| {
        let (tape, features) =
            (Tape::inference(&model.parameters, resources.vectors), example.features());
        let reading =
            model.residues.read(&tape, &features, model.esm(example.language()?.as_ref()));
        let states = reading.state_probabilities(&features);
        example.hits = search.hits(&features.members(), &states, resources.vectors);
        Ok(())
    })
}

/// Trains a model further, with random weights in any layers that it lacks or has left blank. It
/// needs to be calibrated afterwards.
pub fn fit(
    model: &mut Model,
    [examples, held_out]: [&mut [Example]; 2],
    schedule: &Schedule,
    resources: Resources,
) -> Result<(), Error> {
    let mut rng = Rng::with_seed(schedule.seed);
    model.add_template_layers();
    model.parameters.randomise(&mut rng);
    model.trained_on.add(examples.iter().flat_map(|example| example.marks.iter().copied()));
    let (paired, unpaired): (Vec<usize>, Vec<usize>) =
        (0..examples.len()).partition(|&index| examples[index].pairing.is_some());
    let drawn = unpaired.len().min((UNPAIRED_PER_PAIRED * paired.len() as f32) as usize);
    let stages = [(false, schedule.strand_epochs, unpaired.len()), (true, schedule.epochs, drawn)];
    let batches = |drawn: usize| (paired.len() + drawn).div_ceil(CHAINS_PER_BATCH);
    let total = stages.iter().map(|&(_, epochs, drawn)| epochs * batches(drawn)).sum();
    let (progress, mut epoch) = (runtime::progress("batches", Some(total)), 0);
    for (with_pairing, epochs, drawn) in stages {
        let stage = Stage { with_pairing, dropout: schedule.dropout };
        if with_pairing && epochs > 0 {
            find_templates(model, examples, resources)?;
            find_templates(model, held_out, resources)?;
        }
        let mut optimiser = Optimiser::new(&model.parameters, resources.vectors);
        let mut rates = rates(schedule.rate, epochs * batches(drawn));
        for _ in 0..epochs {
            let mut order =
                [paired.clone(), rng.choose_multiple(unpaired.iter().copied(), drawn)].concat();
            rng.shuffle(&mut order);
            let mut losses = Losses::default();
            for (batch, rate) in order.chunks(CHAINS_PER_BATCH).zip(&mut rates) {
                let batch =
                    Vec::from_iter(batch.iter().map(|&index| (&examples[index], rng.u64(..))));
                let (gradient, added) = gradient(model, batch, stage, resources)?;
                optimiser.step(&mut model.parameters, &gradient, rate);
                losses = losses + added;
                progress(1);
            }
            let plain = |example| Augmentation::plain(example, with_pairing);
            let checked: Vec<Losses> = held_out
                .par_iter()
                .map(|example| loss::measure(model, &plain(example), resources, None))
                .collect::<Result<_, _>>()?;
            let checked = checked.into_iter().fold(Losses::default(), std::ops::Add::add);
            epoch += 1;
            log::info!("epoch {epoch}: loss {losses}; held out {checked}");
        }
    }
    require!(model.is_finite(), "training diverged; lower --rate");
    Ok(())
}

fn rates(highest: f32, steps: usize) -> impl Iterator<Item = f32> {
    (0..steps).map(move |step| {
        let done = (step as f32 + 0.5) / steps as f32;
        highest * (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP))
    })
}

/// Each example comes with the seed of its variation.
fn gradient(
    model: &Model,
    mut batch: Vec<(&Example, u64)>,
    stage: Stage,
    resources: Resources,
) -> Result<(Vec<f32>, Losses), Error> {
    batch.sort_by_key(|(example, _)| std::cmp::Reverse(example.codes.len()));
    let reversed = model.parameters.reversed();
    let of_part = |part: usize| {
        let (mut gradient, mut losses) = (vec![0.0; reversed.len()], Losses::default());
        for &(example, seed) in batch.iter().skip(part).step_by(PARTS_PER_BATCH) {
            let augmentation = Augmentation::draw(example, stage, &mut Rng::with_seed(seed));
            losses = losses
                + loss::measure(model, &augmentation, resources, Some((&reversed, &mut gradient)))?;
        }
        Ok((gradient, losses))
    };
    let parts: Vec<_> = (0..PARTS_PER_BATCH)
        .into_par_iter()
        .with_max_len(1)
        .map(of_part)
        .collect::<Result<_, Error>>()?;
    let sum = parts.into_iter().reduce(|(mut sum, losses), (gradient, added)| {
        add_scaled(&mut sum, 1.0, &gradient);
        (sum, losses + added)
    });
    Ok(sum.unwrap_or_default())
}
