//! Shows how far long work has come: as a bar on a terminal, and else as a line now and then.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{
    HumanCount, HumanDuration, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle,
};
use parking_lot::Mutex;

use crate::numbers::significant;
use crate::runtime::{Advance, Total};

pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// The time between lines, and the same under `-v`.
const PAUSES: [Duration; 2] = [Duration::from_secs(60), Duration::from_secs(5)];

/// A bar, or a counter while the total is unknown.
pub fn bar(things: &'static str, total: Total) -> Advance {
    let style = |template| ProgressStyle::with_template(template).expect("the template is valid");
    let bar =
        ProgressBar::no_length().with_style(style("{spinner} {human_pos} {msg} in {elapsed}"));
    let bar = BARS.add(bar.with_message(things).with_finish(ProgressFinish::AndClear));
    Box::new(move |done| {
        if let Some(total) =
            total.get().map(|total| total as u64).filter(|&new| bar.length() != Some(new))
        {
            if bar.length().is_none() {
                bar.set_style(style("{wide_bar} {human_pos}/{human_len} {msg}, {eta} left"));
            }
            bar.set_length(total);
        }
        bar.inc(done as u64);
    })
}

/// What has been done, and when.
struct Tally {
    done: usize,
    /// The moment from which the rate is measured, and what was done by then.
    base: (Duration, usize),
    last_line: Duration,
    pause: Duration,
}

impl Tally {
    /// The line that is due at some time after the start, if any.
    fn line(&mut self, now: Duration, things: &str, total: Option<usize>) -> Option<String> {
        // A run that resumes first reads what is done already, which would flatter the rate.
        if now < self.pause / 4 {
            self.base = (now, self.done);
        }
        if now < self.last_line + self.pause {
            return None;
        }
        self.last_line = now;
        let rate = (self.done - self.base.1) as f64 / (now - self.base.0).as_secs_f64();
        let total = total.map(|total| total.max(self.done));
        let left = total
            .and_then(|total| Duration::try_from_secs_f64((total - self.done) as f64 / rate).ok());
        Some(format!(
            "{}{} {things} done, {} a second{}",
            HumanCount(self.done as u64),
            total.map(|total| format!(" of {}", HumanCount(total as u64))).unwrap_or_default(),
            significant(rate, 3),
            left.map(|left| format!(", {} left", HumanDuration(left))).unwrap_or_default(),
        ))
    }
}

/// Lines for a log file.
pub fn lines(things: &'static str, total: Total) -> Advance {
    let (started, pause) =
        (Instant::now(), PAUSES[usize::from(log::log_enabled!(log::Level::Debug))]);
    let tally =
        Mutex::new(Tally { done: 0, base: Default::default(), last_line: Duration::ZERO, pause });
    Box::new(move |done| {
        let mut tally = tally.lock();
        tally.done += done;
        if let Some(line) = tally.line(started.elapsed(), things, total.get()) {
            log::info!("{line}");
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_comes_each_minute_and_its_rate_leaves_out_what_was_resumed() {
        let mut tally = Tally {
            done: 7_000,
            base: Default::default(),
            last_line: Duration::ZERO,
            pause: PAUSES[0],
        };
        let lines = Vec::from_iter((1..=150).filter_map(|second| {
            tally.done += 10;
            tally.line(Duration::from_secs(second), "sequences", Some(10_000))
        }));
        assert_eq!(
            lines,
            [
                "7,600 of 10,000 sequences done, 10 a second, 4 minutes left",
                "8,200 of 10,000 sequences done, 10 a second, 3 minutes left",
            ]
        );
    }
}
