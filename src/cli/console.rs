//! What a command runs in, and what goes to standard error: messages.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use log::{Level, LevelFilter};

use super::files::Files;
use super::options::Common;
use super::progress::{self, BARS};
use crate::report::printable;
use crate::runtime::{Cluster, SHOW_PROGRESS};

/// Lifts any progress bar out of the way of a message.
struct AboveBars;

impl Write for AboveBars {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        BARS.suspend(|| std::io::stderr().write(bytes))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn start_logging(common: &Common, is_root: bool) {
    let level = match common.verbose {
        _ if common.quiet || !is_root => LevelFilter::Error,
        0 => LevelFilter::Info,
        1 => LevelFilter::Debug,
        _ => LevelFilter::Trace,
    };
    if level > LevelFilter::Error {
        SHOW_PROGRESS.get_or_init(|| {
            if std::io::stderr().is_terminal() { progress::bar } else { progress::lines }
        });
    }
    let format = |out: &mut env_logger::fmt::Formatter, record: &log::Record| {
        let prefix = match record.level() {
            Level::Error => "error: ",
            Level::Warn => "warning: ",
            _ => "",
        };
        writeln!(out, "{prefix}{}", printable(&record.args().to_string()))
    };
    let mut logger = env_logger::Builder::new();
    // Every rank has a timeline of its own to tell.
    if common.verbose > 1 {
        logger.filter_module("timeline", LevelFilter::Trace);
    }
    logger
        .filter_module("sheetgram", level)
        .format(format)
        .target(env_logger::Target::Pipe(Box::new(AboveBars)));
    // A program that embeds this one may have a logger already.
    let _ = logger.try_init();
}

/// Records that failed while the rest went on.
#[derive(Default)]
pub struct Failures(AtomicBool);

impl Failures {
    pub fn report(&self, failure: impl Display) {
        log::error!("{failure}");
        self.0.store(true, Ordering::Relaxed);
    }

    /// For the library's functions that ask whether to stop at a failure.
    pub fn go_on<E: Display>(&self, failure: E) -> Result<(), E> {
        self.report(failure);
        Ok(())
    }

    pub fn any(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What every command works with.
pub struct Context {
    pub cluster: Cluster,
    pub common: Common,
    pub failures: Failures,
    pub files: Files,
}
