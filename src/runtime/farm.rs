//! Hands jobs to ranks and threads on demand, and returns their results in order.
//!
//! Every rank runs worker threads behind a short queue. A rank other than 0 reports its results
//! and the room in its queue, and rank 0 answers with jobs. Only one of the two speaks at a time,
//! so blocking sends cannot deadlock.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Cluster;
use super::collective::{POLL, decode, encode, next_message};
use super::world::World;

/// A queue holds about this much work, which outlasts a round trip to rank 0.
const QUEUED_WORK: Duration = Duration::from_millis(20);
const MOST_QUEUED_JOBS_PER_THREAD: usize = 128;

/// The jobs of one rank, by their place in the input.
struct Queue<Job, Outcome> {
    jobs: Sender<(usize, Job)>,
    outcomes: Receiver<(usize, Outcome, Duration)>,
    threads: usize,
    unfinished: usize,
    /// A running mean; unknown until a job has ended.
    job_time: Option<Duration>,
}

impl<Job, Outcome> Queue<Job, Outcome> {
    /// Slow jobs are taken one at a time, so that no rank hoards the last of them.
    fn room(&self) -> usize {
        let spare =
            self.job_time.map_or(0, |time| QUEUED_WORK.div_duration_f64(time).round() as usize);
        (self.threads * (1 + spare.min(MOST_QUEUED_JOBS_PER_THREAD)))
            .saturating_sub(self.unfinished)
    }

    fn push(&mut self, job: (usize, Job)) {
        self.unfinished += 1;
        self.jobs.send(job).expect("the workers outlive the queue");
    }

    /// Waits briefly for an outcome, and takes all that are ready.
    fn collect(&mut self) -> Vec<(usize, Outcome)> {
        let first = self.outcomes.recv_timeout(POLL);
        let ready: Vec<_> = first.into_iter().chain(self.outcomes.try_iter()).collect();
        self.unfinished -= ready.len();
        for &(_, _, time) in &ready {
            self.job_time = Some((self.job_time.unwrap_or(time) * 3 + time) / 4);
        }
        ready.into_iter().map(|(index, outcome, _)| (index, outcome)).collect()
    }
}

impl Cluster {
    /// Runs `work` on every job, on whichever rank and thread is free, and passes the outcomes to
    /// `take` in the order of the jobs. Only rank 0's `jobs` and `take` are used. Collective.
    ///
    /// Outcomes that overtake a slow job wait in memory, so pass a bounded number of jobs. After
    /// an error from `take`, the caller must [abort the other ranks](Self::abort_others).
    pub fn farm<Job, Outcome, E>(
        &self,
        jobs: impl IntoIterator<Item = Job>,
        work: impl Fn(Job) -> Outcome + Sync,
        mut take: impl FnMut(Outcome) -> Result<(), E>,
    ) -> Result<(), E>
    where
        Job: Serialize + DeserializeOwned + Send,
        Outcome: Serialize + DeserializeOwned + Send,
    {
        let threads = self.resources.threads;
        if threads == 1 && self.size() == 1 {
            return jobs.into_iter().try_for_each(|job| take(work(job)));
        }
        let (job_sender, job_receiver) = crossbeam_channel::unbounded::<(usize, Job)>();
        let (outcome_sender, outcomes) = crossbeam_channel::unbounded();
        let worker = || {
            for (index, job) in &job_receiver {
                let start = Instant::now();
                if outcome_sender.send((index, work(job), start.elapsed())).is_err() {
                    break;
                }
            }
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(worker)).collect();
            let queue =
                Queue { jobs: job_sender, outcomes, threads, unfinished: 0, job_time: None };
            match &self.world {
                Some(world) if !self.is_root() => {
                    serve(world, queue);
                    Ok(())
                }
                _ => self.lead(jobs.into_iter(), queue, take, || {
                    assert!(
                        !workers.iter().any(|worker| worker.is_finished()),
                        "a worker panicked"
                    );
                }),
            }
        })
    }

    fn lead<Job: Serialize, Outcome: DeserializeOwned, E>(
        &self,
        jobs: impl Iterator<Item = Job>,
        mut queue: Queue<Job, Outcome>,
        mut take: impl FnMut(Outcome) -> Result<(), E>,
        check_workers: impl Fn(),
    ) -> Result<(), E> {
        let mut jobs = jobs.enumerate().peekable();
        let mut waiting = BTreeMap::new();
        let (mut taken, mut serving) = (0, self.size() - 1);
        while jobs.peek().is_some() || queue.unfinished > 0 || serving > 0 {
            check_workers();
            jobs.by_ref().take(queue.room()).for_each(|job| queue.push(job));
            waiting.extend(queue.collect());
            while let Some(world) = &self.world
                && let Some((rank, bytes)) = world.try_receive()
            {
                let report: Report<Outcome> = decode(&bytes);
                waiting.extend(report.outcomes);
                let orders = Orders {
                    jobs: jobs.by_ref().take(report.room).collect(),
                    are_last: jobs.peek().is_none(),
                };
                serving -= usize::from(report.is_idle && orders.jobs.is_empty());
                world.send(rank, &encode(&orders));
            }
            while let Some(outcome) = waiting.remove(&taken) {
                taken += 1;
                take(outcome)?;
            }
        }
        Ok(())
    }
}

#[derive(Serialize, serde::Deserialize)]
struct Report<Outcome> {
    outcomes: Vec<(usize, Outcome)>,
    room: usize,
    /// An idle rank that is given no jobs has finished.
    is_idle: bool,
}

#[derive(Serialize, serde::Deserialize)]
struct Orders<Job> {
    jobs: Vec<(usize, Job)>,
    are_last: bool,
}

fn serve<Job: DeserializeOwned, Outcome: Serialize>(world: &World, mut queue: Queue<Job, Outcome>) {
    let mut outcomes = Vec::new();
    loop {
        let is_idle = queue.unfinished == 0;
        world.send(0, &encode(&Report { outcomes, room: queue.room(), is_idle }));
        let orders: Orders<Job> = next_message(world);
        if is_idle && orders.jobs.is_empty() {
            return;
        }
        orders.jobs.into_iter().for_each(|job| queue.push(job));
        outcomes = queue.collect();
        // Report when half of the queue is free, or at the end when all of it is.
        while queue.unfinished > 0
            && (orders.are_last || queue.room() * queue.threads < queue.unfinished)
        {
            outcomes.extend(queue.collect());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::Resources;

    fn three_threads() -> Cluster {
        Cluster::alone(Resources { threads: 3, ..Cluster::local().resources() })
    }

    #[test]
    fn outcomes_keep_the_order_of_the_jobs() {
        let mut squares = Vec::new();
        let slow_square = |job: u64| {
            std::thread::sleep(Duration::from_micros(job % 7 * 100));
            job * job
        };
        let keep = |square| {
            squares.push(square);
            Ok::<(), ()>(())
        };
        three_threads().farm(0..200, slow_square, keep).unwrap();
        assert!(squares.into_iter().eq((0..200).map(|job| job * job)));
    }

    #[test]
    fn an_error_stops_an_endless_farm() {
        let refuse = |job: u64| if job == 50 { Err(job) } else { Ok(()) };
        assert_eq!(three_threads().farm(0.., |job| job, refuse), Err(50));
    }

    #[test]
    #[should_panic(expected = "panicked")]
    fn a_panic_in_a_worker_does_not_hang_the_farm() {
        let _ = three_threads().farm(0..9, |job: u64| assert_ne!(job, 4), Ok::<(), ()>);
    }
}
