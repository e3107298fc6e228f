//! Hands jobs to ranks and threads on demand, and returns their results in order.
//!
//! Every rank works behind a short queue. A rank other than 0 reports its results and the room in
//! its queue, and rank 0 answers with jobs. Only one of the two speaks at a time, so blocking sends
//! cannot deadlock.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Cluster;
use super::collective::{POLL, decode, encode, next_message};
use super::world::World;

/// A queue holds about this much work, which far outlasts a round trip to rank 0.
const QUEUED_WORK: Duration = Duration::from_millis(250);
const QUEUED_WORK_OF_RANK_0: Duration = Duration::from_millis(20);
const MOST_QUEUED_JOBS_PER_THREAD: usize = 128;
/// Rank 0 reads so many jobs ahead at most, besides one for each worker.
const MOST_JOBS_AHEAD: usize = 1_000;
/// Outcomes that overtake a slow job wait in memory, up to so many for each worker.
const MOST_WAITING_PER_WORKER: usize = 512;
/// A kill loses the outcomes that a rank has not reported.
const LONGEST_SILENCE: Duration = Duration::from_secs(1);
/// From so many ranks on, rank 0 needs a core for handing out and writing.
const RANKS_THAT_NEED_A_LEADER: usize = 32;

/// One place in the order of the results.
pub enum Step<Job, Outcome> {
    Do(Job),
    /// An earlier run has done it.
    Done(Outcome),
}

/// Some items, so many at a time.
pub fn chunks<T>(items: impl Iterator<Item = T>, size: usize) -> impl Iterator<Item = Vec<T>> {
    let mut items = items.fuse();
    std::iter::from_fn(move || {
        Some(Vec::from_iter(items.by_ref().take(size))).filter(|some| !some.is_empty())
    })
}

/// The jobs of one rank, by their place in the order.
struct Queue<'a, Job, Outcome> {
    jobs: Sender<(usize, Job)>,
    outcomes: Receiver<(usize, Outcome, Duration)>,
    /// Does the next job on the calling thread, if there are no worker threads.
    work_here: Option<&'a dyn Fn()>,
    threads: usize,
    unfinished: usize,
    /// A running mean; unknown until a job has ended.
    job_time: Option<Duration>,
}

impl<Job, Outcome> Queue<'_, Job, Outcome> {
    /// Slow jobs are taken one at a time, so that no rank hoards the last of them.
    fn room(&self, work: Duration) -> usize {
        let spare = self.job_time.map_or(0, |time| work.div_duration_f64(time).round() as usize);
        (self.threads * (1 + spare.min(MOST_QUEUED_JOBS_PER_THREAD)))
            .saturating_sub(self.unfinished)
    }

    /// Whether it will soon run dry. Without worker threads, nothing is gained by asking early.
    fn is_low(&self) -> bool {
        self.work_here.is_none() && self.room(QUEUED_WORK) * self.threads >= self.unfinished
    }

    fn push(&mut self, job: (usize, Job)) {
        self.unfinished += 1;
        self.jobs.send(job).expect("the workers outlive the queue");
    }

    /// Waits briefly for an outcome, and takes all that are ready.
    fn collect(&mut self) -> Vec<(usize, Outcome)> {
        match self.work_here {
            Some(work) => work(),
            None if self.threads == 0 => {
                std::thread::sleep(POLL);
                return Vec::new();
            }
            None => {}
        }
        let first = self.outcomes.recv_timeout(POLL);
        let ready: Vec<_> = first.into_iter().chain(self.outcomes.try_iter()).collect();
        self.unfinished -= ready.len();
        for &(_, _, time) in &ready {
            self.job_time = Some((self.job_time.unwrap_or(time) * 7 + time) / 8);
        }
        ready.into_iter().map(|(place, outcome, _)| (place, outcome)).collect()
    }
}

/// The steps that rank 0 has begun and not yet passed on.
struct Order<Steps: Iterator, Label, Job, Outcome> {
    steps: Peekable<Steps>,
    begun: VecDeque<(Label, Option<Outcome>)>,
    /// The place of the first of those.
    first: usize,
    /// Those that no rank has yet, with their places.
    ahead: VecDeque<(usize, Job)>,
    ranks: usize,
    workers: usize,
}

impl<Label, Job, Outcome, Steps> Order<Steps, Label, Job, Outcome>
where
    Steps: Iterator<Item = (Label, Step<Job, Outcome>)>,
{
    fn is_handed_out(&mut self) -> bool {
        self.ahead.is_empty() && self.steps.peek().is_none()
    }

    /// At most so many. It looks ahead, and gives fewer toward the end so that all ranks finish together.
    fn next_jobs(&mut self, room: usize) -> Vec<(usize, Job)> {
        while self.ahead.len() < (2 * room * self.ranks).min(MOST_JOBS_AHEAD + self.workers)
            && self.begun.len() < MOST_WAITING_PER_WORKER * self.workers
            && let Some((label, step)) = self.steps.next()
        {
            let outcome = match step {
                Step::Done(outcome) => Some(outcome),
                Step::Do(job) => {
                    self.ahead.push_back((self.first + self.begun.len(), job));
                    None
                }
            };
            self.begun.push_back((label, outcome));
        }
        let fair = self.ahead.len().div_ceil(2 * self.ranks).max(self.workers / self.ranks);
        self.ahead.drain(..room.min(fair).min(self.ahead.len())).collect()
    }

    fn pass_on<E>(
        &mut self,
        outcomes: Vec<(usize, Outcome)>,
        keep: &impl Fn(&Label, &Outcome),
        take: &mut impl FnMut(Label, Outcome) -> Result<(), E>,
    ) -> Result<(), E> {
        for (place, outcome) in outcomes {
            let (label, slot) = &mut self.begun[place - self.first];
            keep(label, slot.insert(outcome));
        }
        while let Some((label, Some(outcome))) = self.begun.pop_front_if(|step| step.1.is_some()) {
            self.first += 1;
            take(label, outcome)?;
        }
        Ok(())
    }
}

impl Cluster {
    /// The threads of all ranks, as rank 0 counts them. Collective.
    pub fn workers(&self) -> usize {
        self.broadcast(self.size() * self.resources.threads)
    }

    /// A pool for workers whose jobs use rayon. The global one may consist of the very thread that
    /// hands the jobs out.
    pub fn pool(&self) -> Result<rayon::ThreadPool, rayon::ThreadPoolBuildError> {
        rayon::ThreadPoolBuilder::new().num_threads(self.resources.threads).build()
    }

    /// Runs `work` on every job, on whichever rank and thread is free, and passes the outcomes to
    /// `take` in the order of the jobs. Only rank 0's `jobs` and `take` are used. Collective.
    ///
    /// After an error from `take`, the caller must [abort the other ranks](Self::abort_others).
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
        let steps = jobs.into_iter().map(|job| ((), Step::Do(job)));
        self.farm_steps(steps, work, |(), _| (), |(), outcome| take(outcome))
    }

    /// The same where some outcomes are known. Labels stay on rank 0. `keep` sees each new outcome
    /// as soon as it arrives.
    pub fn farm_steps<Label, Job, Outcome, E>(
        &self,
        steps: impl Iterator<Item = (Label, Step<Job, Outcome>)>,
        work: impl Fn(Job) -> Outcome + Sync,
        keep: impl Fn(&Label, &Outcome),
        mut take: impl FnMut(Label, Outcome) -> Result<(), E>,
    ) -> Result<(), E>
    where
        Job: Serialize + DeserializeOwned + Send,
        Outcome: Serialize + DeserializeOwned + Send,
    {
        let (threads, size) = (self.resources.threads, self.size());
        if threads == 1 && size == 1 {
            return steps.inspect(|_| super::stop_if_interrupted()).try_for_each(
                |(label, step)| match step {
                    Step::Done(outcome) => take(label, outcome),
                    Step::Do(job) => {
                        let outcome = work(job);
                        keep(&label, &outcome);
                        take(label, outcome)
                    }
                },
            );
        }
        let (job_sender, job_receiver) = crossbeam_channel::unbounded::<(usize, Job)>();
        let (outcome_sender, outcomes) = crossbeam_channel::unbounded();
        let run = |(place, job)| {
            let start = Instant::now();
            outcome_sender.send((place, work(job), start.elapsed())).is_ok()
        };
        let work_here = || _ = job_receiver.try_recv().map(run);
        let is_only_leading = threads == 1 && self.is_root() && size >= RANKS_THAT_NEED_A_LEADER;
        let is_single = threads == 1 && !self.is_root();
        std::thread::scope(|scope| {
            let spawned = if is_only_leading || is_single { 0 } else { threads };
            let worker = |_| scope.spawn(|| job_receiver.iter().all(run));
            let workers = Vec::from_iter((0..spawned).map(worker));
            let queue = Queue {
                jobs: job_sender,
                outcomes,
                work_here: is_single.then_some(&work_here),
                threads: if is_only_leading { 0 } else { threads },
                unfinished: 0,
                job_time: None,
            };
            if let Some(world) = self.world.as_ref().filter(|_| !self.is_root()) {
                serve(world, queue);
                return Ok(());
            }
            let (steps, (begun, ahead)) = (steps.fuse().peekable(), Default::default());
            let order =
                Order { steps, begun, first: 0, ahead, ranks: size, workers: threads * size };
            self.lead(order, queue, |order, outcomes| {
                assert!(!workers.iter().any(|worker| worker.is_finished()), "a worker panicked");
                order.pass_on(outcomes, &keep, &mut take)
            })
        })
    }

    fn lead<Label, Job: Serialize, Outcome: DeserializeOwned, Steps, E>(
        &self,
        mut order: Order<Steps, Label, Job, Outcome>,
        mut queue: Queue<Job, Outcome>,
        mut pass_on: impl FnMut(
            &mut Order<Steps, Label, Job, Outcome>,
            Vec<(usize, Outcome)>,
        ) -> Result<(), E>,
    ) -> Result<(), E>
    where
        Steps: Iterator<Item = (Label, Step<Job, Outcome>)>,
    {
        let mut serving = self.size() - 1;
        while order.steps.peek().is_some() || !order.begun.is_empty() || serving > 0 {
            while let jobs = order.next_jobs(queue.room(QUEUED_WORK_OF_RANK_0))
                && !jobs.is_empty()
            {
                for job in jobs {
                    queue.push(job);
                }
            }
            super::stop_if_interrupted();
            pass_on(&mut order, queue.collect())?;
            while let Some(world) = &self.world
                && let Some((rank, bytes)) = world.try_receive()
            {
                let report: Report<Outcome> = decode(&bytes);
                let jobs = order.next_jobs(report.room);
                let orders = Orders { jobs, are_last: order.is_handed_out() };
                serving -= usize::from(orders.dismiss(report.is_idle));
                world.send(rank, &encode(&orders));
                pass_on(&mut order, report.outcomes)?;
            }
        }
        Ok(())
    }
}

#[derive(Serialize, serde::Deserialize)]
struct Report<Outcome> {
    outcomes: Vec<(usize, Outcome)>,
    room: usize,
    is_idle: bool,
}

#[derive(Serialize, serde::Deserialize)]
struct Orders<Job> {
    jobs: Vec<(usize, Job)>,
    are_last: bool,
}

impl<Job> Orders<Job> {
    /// Whether the rank that gets them has finished.
    fn dismiss(&self, is_idle: bool) -> bool {
        is_idle && self.are_last && self.jobs.is_empty()
    }
}

fn serve<Job: DeserializeOwned, Outcome: Serialize>(world: &World, mut queue: Queue<Job, Outcome>) {
    let mut outcomes = Vec::new();
    loop {
        let is_idle = queue.unfinished == 0;
        world.send(0, &encode(&Report { outcomes, room: queue.room(QUEUED_WORK), is_idle }));
        let (orders, reported): (Orders<Job>, _) = (next_message(world), Instant::now());
        if orders.dismiss(is_idle) {
            return;
        }
        if is_idle && orders.jobs.is_empty() {
            // Rank 0 waits for a slow job, and asking again at once would only slow it more.
            std::thread::sleep(10 * POLL);
        }
        for job in orders.jobs {
            queue.push(job);
        }
        outcomes = queue.collect();
        while queue.unfinished > 0
            && (orders.are_last || !queue.is_low())
            && (outcomes.is_empty() || reported.elapsed() < LONGEST_SILENCE)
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
    fn a_slow_job_is_overtaken_only_so_far_and_what_overtakes_it_is_kept_at_once() {
        let (most, kept) = (3 * MOST_WAITING_PER_WORKER, std::sync::atomic::AtomicUsize::new(0));
        let count = || kept.load(std::sync::atomic::Ordering::SeqCst);
        let work = |job: usize| {
            while job == 0 && count() < most - 1 {
                std::thread::sleep(POLL);
            }
        };
        let keep = |_: &usize, (): &()| _ = kept.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        let steps = (0..).map(|job| (job, Step::Do(job)));
        assert_eq!(three_threads().farm_steps(steps, work, keep, |_, ()| Err(count())), Err(most));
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
