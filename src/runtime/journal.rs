//! Finished work on disk, so that a job that was stopped goes on, and several can share one.
//!
//! A journal is a folder of logs. Each run appends to a log of its own, so no locks are needed, and
//! the files are as few as the runs. An entry has a checksum, so one that a kill has torn counts as
//! not done. The folder's name must stand for all inputs and settings.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};

use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::collective::encode;
use super::{Cluster, Step};

/// A run that ends sooner, and has less to keep, never touches the disk.
const SHORT_RUN: Duration = Duration::from_secs(1);
const MOST_HELD_BYTES: usize = 1 << 20;
/// It is well below the usual limit of a process.
const MOST_OPEN_LOGS: usize = 200;
/// An entry's place has its log's number above so many bits of offset.
const OFFSET_BITS: u32 = 44;
const ABSENT: u64 = u64::MAX;

/// Every N-th job from the I-th on, as a task of a job array does them. It is written `3/8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    number: usize,
    count: usize,
}

impl Share {
    /// Share 0 has no job.
    pub fn is_empty(self) -> bool {
        self.number == 0
    }
}

impl std::str::FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(number, count)| (number.parse(), count.parse())) {
            Some((Ok(number), Ok(count @ 1..))) if number <= count => Ok(Self { number, count }),
            _ => Err("expected I/N with I from 1 to N, such as 3/8"),
        }
    }
}

/// What a run does of its job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// All that is left.
    #[default]
    Whole,
    /// What is left of one share.
    Share(Share),
    /// Nothing. It only reads what the shares have left.
    Merge,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Of the fields below, so that a log can be skimmed.
    checksum: u32,
    outcome_checksum: u32,
    stage: u64,
    job: u64,
    bytes: u64,
}

fn crc(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

impl Header {
    fn expected_checksum(&self) -> u32 {
        crc(&bytemuck::bytes_of(self)[size_of::<u32>()..])
    }
}

/// What earlier runs have logged.
#[derive(Default)]
struct Earlier {
    logs: Vec<PathBuf>,
    /// By stage and job, the place of the newest entry.
    places: FxHashMap<u64, Vec<u64>>,
    open: Mutex<FxHashMap<usize, File>>,
}

impl Earlier {
    fn read(folder: &Path) -> io::Result<Self> {
        let mut earlier = Self::default();
        let mut logs = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            entries => entries?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?,
        };
        logs.sort();
        for log in logs {
            earlier.skim(File::open(&log)?)?;
            earlier.logs.push(log);
        }
        Ok(earlier)
    }

    /// Notes the entries of the next log, up to the first that is torn.
    fn skim(&mut self, log: File) -> io::Result<()> {
        let (size, mut log, mut header) =
            (log.metadata()?.len(), BufReader::new(log), Header::zeroed());
        let mut offset = 0;
        while log.read_exact(bytemuck::bytes_of_mut(&mut header)).is_ok()
            && header.checksum == header.expected_checksum()
            && let end = (offset + size_of::<Header>() as u64).saturating_add(header.bytes)
            && end <= size
        {
            let places = self.places.entry(header.stage).or_default();
            places.resize(places.len().max(header.job as usize + 1), ABSENT);
            places[header.job as usize] = (self.logs.len() as u64) << OFFSET_BITS | offset;
            log.seek_relative(header.bytes as i64)?;
            offset = end;
        }
        Ok(())
    }

    /// The bytes of an outcome, unless they are absent or damaged.
    fn outcome(&self, stage: u64, job: usize) -> Option<Vec<u8>> {
        let place = *self.places.get(&stage)?.get(job).filter(|&&place| place != ABSENT)?;
        let (log, offset) = ((place >> OFFSET_BITS) as usize, place % (1 << OFFSET_BITS));
        let (mut open, mut header) = (self.open.lock(), Header::zeroed());
        if !open.contains_key(&log) {
            if open.len() == MOST_OPEN_LOGS {
                open.clear();
            }
            open.insert(log, File::open(&self.logs[log]).ok()?);
        }
        open[&log].read_exact_at(bytemuck::bytes_of_mut(&mut header), offset).ok()?;
        let mut bytes = vec![0; header.bytes as usize];
        open[&log].read_exact_at(&mut bytes, offset + size_of::<Header>() as u64).ok()?;
        (crc(&bytes) == header.outcome_checksum).then_some(bytes)
    }
}

/// Names the journal's folder. That may read all inputs, so it waits until there is work to keep.
type Naming = Box<dyn FnOnce() -> PathBuf + Send>;

/// This run's own log.
#[derive(Default)]
enum Log {
    /// Nothing is kept.
    #[default]
    Off,
    Held(Vec<u8>, Naming, Instant),
    Open(File),
    Failed(io::Error),
}

fn create_log(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    // Names sort by age, so a later run's entry replaces an earlier one's.
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    File::create_new(folder.join(format!("{now:020}-{}.log", std::process::id())))
}

/// The default keeps nothing.
#[derive(Default)]
pub struct Journal {
    role: Role,
    earlier: Earlier,
    log: Mutex<Log>,
    /// The jobs that a merge has not found.
    missing: Mutex<Vec<usize>>,
}

/// One list of jobs in a journal. A job's outcome is a value, or why there is none.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    journal: &'a Journal,
    number: u64,
    role: Role,
}

impl Journal {
    /// Reads a folder, which need not exist. It keeps every outcome at once.
    pub fn open(folder: &Path, role: Role) -> io::Result<Self> {
        let (earlier, folder) = (Earlier::read(folder)?, folder.to_owned());
        let log = Log::Held(Vec::new(), Box::new(|| folder), Instant::now());
        Ok(Self { role, earlier, log: log.into(), ..Self::default() })
    }

    /// For a job that has no earlier work. It leaves no trace if it is short.
    pub fn new(name: impl FnOnce() -> PathBuf + Send + 'static) -> Self {
        Self {
            log: Log::Held(Vec::new(), Box::new(name), Instant::now() + SHORT_RUN).into(),
            ..Self::default()
        }
    }

    pub fn role(&self) -> Role {
        self.role
    }

    /// The number of outcomes that earlier runs have left.
    pub fn found(&self) -> usize {
        self.earlier.places.values().flatten().filter(|&&place| place != ABSENT).count()
    }

    /// The jobs that a merge has met and not found.
    pub fn missing(&self) -> Vec<usize> {
        self.missing.lock().clone()
    }

    /// Fails if an outcome could not be kept.
    pub fn check(&self) -> io::Result<()> {
        match &*self.log.lock() {
            Log::Failed(error) => Err(io::Error::new(error.kind(), error.to_string())),
            _ => Ok(()),
        }
    }

    /// Closes its files. On a network's disk, an open one keeps its folder from being deleted.
    pub fn close(&self) {
        self.earlier.open.lock().clear();
        *self.log.lock() = Log::Off;
    }

    pub fn stage(&self, number: usize) -> Stage<'_> {
        Stage { journal: self, number: number as u64, role: self.role }
    }

    /// A stage whose outcomes every share needs. Each does all of it, and only a whole run keeps it.
    pub fn common_stage(&self, number: usize) -> Stage<'_> {
        Stage { role: Role::Whole, ..self.stage(number) }
    }

    /// Each entry goes to the system at once, which a kill of this process cannot undo.
    fn append(&self, entry: &[u8]) {
        let write = |file: io::Result<File>, bytes: &[u8]| {
            file.and_then(|mut file| file.write_all(bytes).map(|()| file)).map_or_else(
                |error| {
                    let error = io::Error::new(
                        error.kind(),
                        format!("cannot keep the finished work: {error}"),
                    );
                    log::warn!("{error}");
                    Log::Failed(error)
                },
                Log::Open,
            )
        };
        let mut log = self.log.lock();
        *log = match std::mem::take(&mut *log) {
            Log::Open(file) => write(Ok(file), entry),
            Log::Held(mut held, name, until) => {
                held.extend_from_slice(entry);
                match held.len() < MOST_HELD_BYTES && Instant::now() < until {
                    true => Log::Held(held, name, until),
                    false => write(create_log(&name()), &held),
                }
            }
            ended => ended,
        };
    }
}

impl Stage<'_> {
    /// What an earlier run has kept for a job.
    pub fn outcome<T: DeserializeOwned>(self, job: usize) -> Option<Result<T, String>> {
        let bytes = self.journal.earlier.outcome(self.number, job)?;
        Some(bincode::serde::borrow_decode_from_slice(&bytes, bincode::config::standard()).ok()?.0)
    }

    /// Whether a job falls to this run.
    pub fn includes(self, job: usize) -> bool {
        !matches!(self.role, Role::Share(share) if job % share.count + 1 != share.number)
    }

    /// How many of some jobs fall to this run, about.
    pub fn part_of(self, jobs: usize) -> usize {
        if let Role::Share(share) = self.role { jobs.div_ceil(share.count) } else { jobs }
    }

    /// Whether this run has to do a job. One that failed is tried again, since memory may have been short.
    pub fn is_left<T: DeserializeOwned>(self, job: usize) -> bool {
        self.role != Role::Merge
            && self.includes(job)
            && !matches!(self.outcome::<T>(job), Some(Ok(_)))
    }

    /// `None` for the job of another share, and for one that a merge does not find.
    pub fn step<Job, T: DeserializeOwned>(
        self,
        index: usize,
        job: Job,
    ) -> Option<Step<Job, Result<T, String>>> {
        match (self.includes(index).then(|| self.outcome(index))?, self.role) {
            (Some(outcome @ Ok(_)), _) | (Some(outcome), Role::Merge) => Some(Step::Done(outcome)),
            (None, Role::Merge) => {
                self.journal.missing.lock().push(index);
                None
            }
            _ => Some(Step::Do(job)),
        }
    }

    pub fn keep<T: Serialize>(self, job: usize, outcome: &Result<T, String>) {
        if self.role != self.journal.role || matches!(*self.journal.log.lock(), Log::Off) {
            return;
        }
        let outcome = encode(outcome);
        let (outcome_checksum, bytes) = (crc(&outcome), outcome.len() as u64);
        let mut header =
            Header { checksum: 0, outcome_checksum, stage: self.number, job: job as u64, bytes };
        header.checksum = header.expected_checksum();
        self.journal.append(&[bytemuck::bytes_of(&header), &outcome].concat());
    }

    /// As [`Cluster::farm`], for the jobs that fall to this run. Each comes with its index in the
    /// stage and a label, which stays on rank 0. Collective.
    pub fn farm<Label, Job, T, E>(
        self,
        cluster: &Cluster,
        jobs: impl Iterator<Item = (usize, (Label, Job))>,
        work: impl Fn(Job) -> Result<T, String> + Sync,
        mut take: impl FnMut(Label, Result<T, String>) -> Result<(), E>,
    ) -> Result<(), E>
    where
        Job: Serialize + DeserializeOwned + Send,
        T: Serialize + DeserializeOwned + Send,
    {
        let steps =
            jobs.filter_map(|(index, (label, job))| Some(((index, label), self.step(index, job)?)));
        let keep =
            |&(index, _): &(usize, Label), outcome: &Result<T, String>| self.keep(index, outcome);
        cluster.farm_steps(steps, work, keep, |(_, label), outcome| take(label, outcome))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The outcomes of ten jobs, and those that had to be done.
    fn run(folder: &Path, role: Role) -> (Vec<usize>, Vec<usize>) {
        let (journal, done, mut all) =
            (Journal::open(folder, role).unwrap(), Mutex::new(Vec::new()), Vec::new());
        let work = |job: usize| {
            done.lock().push(job);
            Ok(job * job)
        };
        let jobs = (0..10).map(|job| ((), job)).enumerate();
        let take = |(), outcome: Result<usize, String>| outcome.map(|square| all.push(square));
        journal.stage(3).farm(&Cluster::within_pool(), jobs, work, take).unwrap();
        (all, done.into_inner())
    }

    #[test]
    fn shares_add_up_and_a_merge_does_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let share = |text: &str| run(folder.path(), Role::Share(text.parse().unwrap())).1;
        assert_eq!(share("2/3"), [1, 4, 7]);
        assert_eq!(run(folder.path(), Role::Merge), (vec![1, 16, 49], vec![]));
        assert_eq!(share("1/2"), [0, 2, 6, 8]);
        assert_eq!(run(folder.path(), Role::Whole).1, [3, 5, 9]);
    }

    #[test]
    fn no_cut_and_no_flipped_byte_gives_a_wrong_outcome() {
        let folder = tempfile::tempdir().unwrap();
        let (expected, _) = run(folder.path(), Role::Whole);
        let log = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
        let whole = fs::read(log).unwrap();
        for at in 0..whole.len() {
            for damaged in
                [whole[..at].to_vec(), [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat()]
            {
                let folder = tempfile::tempdir().unwrap();
                fs::write(folder.path().join("0.log"), damaged).unwrap();
                let (all, done) = run(folder.path(), Role::Whole);
                assert!(all == expected && done[0] == 10 * at / whole.len(), "{at}: {done:?}");
                assert_eq!(run(folder.path(), Role::Merge).0, expected);
            }
        }
    }
}
