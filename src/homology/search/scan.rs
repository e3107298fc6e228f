//! All queries against a stream of chunks, on ranks and threads.
//!
//! An E-value is a P-value times the number of targets, which is known only at the end. The number
//! so far gives a threshold that can only tighten, so what fails it is dropped at once.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::projection::unit_vectors;
use super::query::Match;
use super::{Chunk, Hit, Prepared, ResidueEmbedder};
use crate::error::{Error, require};
use crate::protein::Sequence;
use crate::runtime::{self, Cluster, Resources, Stage, Total};

/// Many queries are dealt out in groups, so that even one chunk keeps all threads busy.
const QUERIES_PER_JOB: usize = 128;
/// Chunks are counted so far ahead of the search, since early thresholds would be loose.
const READ_AHEAD: usize = 64;

/// The tails are fitted to the best decoys, and say nothing of scores that are more common.
const HIGHEST_P_VALUE: f64 = 0.03;

pub struct Scan<'a> {
    pub queries: &'a [Prepared],
    pub embedder: Option<&'a ResidueEmbedder>,
    pub max_e_value: f64,
    pub stage: Stage<'a>,
    /// An estimate of all targets.
    pub total: Total,
}

#[derive(Serialize, Deserialize)]
struct Job {
    chunk: Chunk,
    queries: Range<usize>,
    most_p_value: f64,
}

impl Job {
    /// Its part of the chunk's targets, by its part of all queries.
    fn part(&self, queries: usize) -> usize {
        self.chunk.size() * self.queries.end / queries
            - self.chunk.size() * self.queries.start / queries
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Outcome {
    /// Each with its query, and its target cut down to it.
    matches: Vec<(usize, Sequence, Match)>,
    /// The records of the chunk, if these were its first queries.
    records: usize,
    skipped: Vec<String>,
}

impl Scan<'_> {
    /// The hits of each query, the best first. Only rank 0 has chunks and gets hits. A record that
    /// cannot be searched goes to `skip`. Collective.
    pub fn run(
        &self,
        (name, chunks): (&Path, impl Iterator<Item = Result<Chunk, Error>>),
        cluster: &Cluster,
        mut skip: impl FnMut(Error) -> Result<(), Error>,
    ) -> Result<Vec<Vec<Hit>>, Error> {
        let (mut fault, mut read, mut waiting) = (None, 0, std::collections::VecDeque::new());
        let mut chunks =
            chunks.map_while(|chunk| chunk.map_err(|error| fault = Some(error)).ok()).fuse();
        // Each target is embedded once for all queries.
        let step =
            if self.embedder.is_some() { self.queries.len().max(1) } else { QUERIES_PER_JOB };
        let jobs = std::iter::from_fn(|| {
            waiting.extend(
                chunks
                    .by_ref()
                    .take(READ_AHEAD - waiting.len())
                    .inspect(|chunk| read += chunk.size()),
            );
            let (chunk, most_p_value) = (waiting.pop_front()?, self.most_p_value(read));
            let firsts = (0..self.queries.len()).step_by(step);
            let copies = std::iter::repeat_n(chunk, firsts.len());
            Some(firsts.zip(copies).map(move |(first, chunk)| Job {
                chunk,
                queries: first..self.queries.len().min(first + step),
                most_p_value,
            }))
        });
        let (mut matches, mut targets, mut searched, mut kept) = (Vec::new(), 0, 0, 0);
        let (share, own_total) = (cluster.resources().for_one_thread(), Total::default());
        let progress = runtime::progress_toward("targets", own_total.clone());
        let passes = |targets: usize| {
            move |(_, _, found): &(usize, Sequence, Match)| {
                found.p_value <= self.most_p_value(targets)
            }
        };
        self.stage.farm(
            cluster,
            jobs.flatten().map(|job| (job.part(self.queries.len()), job)).enumerate(),
            |job| self.work(job, share),
            |part, outcome| {
                let Outcome { matches: new, records, skipped } =
                    outcome.map_err(|problem| Error::file(name, problem))?;
                own_total.set(self.total.get().map(|total| self.stage.part_of(total)));
                progress(part);
                (targets, searched) =
                    (targets + records, searched + records.saturating_sub(skipped.len()));
                matches.extend(new);
                if matches.len() > 2 * kept {
                    matches.retain(passes(targets));
                    kept = matches.len();
                }
                skipped.into_iter().try_for_each(|problem| skip(Error::file(name, problem)))
            },
        )?;
        drop(chunks);
        fault.map_or(Ok(()), Err)?;
        require!(
            searched > 0 || targets == 0,
            "no sequence of {} could be searched",
            name.display()
        );
        matches.retain(passes(targets));
        // The sort is stable, so equal hits keep the order of the database.
        matches.sort_by(|(_, _, one), (_, _, other)| {
            one.p_value.total_cmp(&other.p_value).then(other.bits.total_cmp(&one.bits))
        });
        let (mut hits, model) = (
            vec![Vec::new(); self.queries.len()],
            self.embedder.map(|embedder| embedder.size().name()),
        );
        for (query, part, found) in matches {
            hits[query].push(Hit::new(&self.queries[query], part, found, targets, model));
        }
        Ok(hits)
    }

    fn most_p_value(&self, targets: usize) -> f64 {
        (self.max_e_value / targets as f64).min(HIGHEST_P_VALUE)
    }

    fn work(
        &self,
        Job { chunk, queries, most_p_value }: Job,
        resources: Resources,
    ) -> Result<Outcome, String> {
        let mut outcome = Outcome { records: chunk.size(), ..Outcome::default() };
        let targets = chunk.targets(self.embedder, &mut outcome.skipped)?;
        if queries.start > 0 {
            outcome = Outcome::default();
        }
        let inputs = Vec::from_iter(
            targets
                .iter()
                .map(|(sequence, embeddings)| (sequence.codes(), unit_vectors(embeddings))),
        );
        // One query meets all targets in turn, while its tables are in the cache.
        for query in queries {
            for ((Sequence { id, description, residues }, _), (codes, embeddings)) in
                targets.iter().zip(&inputs)
            {
                let found = self.queries[query].search(codes, embeddings, most_p_value, resources);
                let mut found = found.unwrap_or_else(|error| {
                    outcome.skipped.push(format!("{id}: {error}"));
                    Vec::new()
                });
                found.sort_by_key(|found| found.range.start);
                for found in found {
                    let part = Sequence {
                        id: id.clone(),
                        description: description.clone(),
                        residues: residues[found.range.clone()].into(),
                    };
                    outcome.matches.push((query, part, found));
                }
            }
        }
        Ok(outcome)
    }
}
