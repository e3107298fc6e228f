//! A stream of jobs, farmed out a batch at a time so that memory stays flat.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Cluster;

/// Workers idle at the end of a batch for about one job in this many.
const JOBS_PER_WORKER: usize = 512;

/// Some items, so many at a time.
pub fn chunks<T>(items: impl Iterator<Item = T>, size: usize) -> impl Iterator<Item = Vec<T>> {
    let mut items = items.fuse();
    std::iter::from_fn(move || {
        Some(Vec::from_iter(items.by_ref().take(size))).filter(|some| !some.is_empty())
    })
}

impl Cluster {
    /// A pool for workers whose jobs use rayon. The global one may consist of the very thread that
    /// hands the jobs out.
    pub fn pool(&self) -> Result<rayon::ThreadPool, rayon::ThreadPoolBuildError> {
        rayon::ThreadPoolBuilder::new().num_threads(self.resources.threads).build()
    }

    /// The threads of all ranks, as rank 0 counts them. Collective.
    pub fn workers(&self) -> usize {
        self.broadcast(self.size() * self.resources.threads)
    }

    /// The next jobs, which only rank 0 gets, and their number. Collective.
    pub fn next_batch<Job>(&self, jobs: impl Iterator<Item = Job>) -> Option<(Vec<Job>, usize)> {
        let wanted =
            if self.is_root() { JOBS_PER_WORKER * self.size() * self.resources.threads } else { 0 };
        let batch: Vec<Job> = jobs.take(wanted).collect();
        let count = self.broadcast(batch.len());
        (count > 0).then_some((batch, count))
    }

    /// As [`Self::farm`], for any number of jobs. `take` gets each job with its outcome. Collective.
    pub fn farm_stream<Job, Outcome, E>(
        &self,
        mut jobs: impl Iterator<Item = Job>,
        work: impl Fn(Job) -> Outcome + Sync,
        mut take: impl FnMut(&Job, Outcome) -> Result<(), E>,
    ) -> Result<(), E>
    where
        Job: Clone + Serialize + DeserializeOwned + Send,
        Outcome: Serialize + DeserializeOwned + Send,
    {
        while let Some((batch, _)) = self.next_batch(&mut jobs) {
            let mut in_order = batch.iter();
            self.farm(batch.iter().cloned(), &work, |outcome| {
                in_order.next().map_or(Ok(()), |job| take(job, outcome))
            })?;
        }
        Ok(())
    }
}
