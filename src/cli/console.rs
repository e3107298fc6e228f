//! What a command runs in, and what goes to standard error: messages and progress.

use std::fmt::Display;
use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use log::{Level, LevelFilter};

use super::options::Common;
use crate::report::printable;
use crate::runtime::{Advance, Cluster, SHOW_PROGRESS};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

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
        SHOW_PROGRESS.get_or_init(|| bar);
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
    logger
        .filter_module("sheetgram", level)
        .format(format)
        .target(env_logger::Target::Pipe(Box::new(AboveBars)));
    // A program that embeds this one may have a logger already.
    let _ = logger.try_init();
}

/// A bar, or a counter if the total is unknown. It shows only on a terminal.
fn bar(things: &'static str, total: Option<usize>) -> Advance {
    let (bar, template) = match total {
        Some(total) => {
            (ProgressBar::new(total as u64), "{wide_bar} {human_pos}/{human_len} {msg}, {eta} left")
        }
        None => (ProgressBar::no_length(), "{spinner} {human_pos} {msg} in {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar =
        BARS.add(bar.with_style(style).with_message(things).with_finish(ProgressFinish::AndClear));
    Box::new(move |done| bar.inc(done as u64))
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
}
