//! The flags that all commands share, and the values that several take.

use std::io::{self, IsTerminal};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::ValueEnum;

use crate::formats::input;
use crate::formats::output::Output;
use crate::runtime::{Limits, Vectors};

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Write to this file, whole or not at all [default: standard output]
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Threads for each process, which MPI calls a rank [default: the cores that it has to itself]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Use less memory for each rank's tables, such as 4G [default: its share of what is free]
    #[arg(long, global = true, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
    /// Instruction set: sse2, sse4.2, avx2, avx2-vnni or avx512 [default: the widest there is]
    #[arg(long, global = true, value_name = "SET")]
    vectors: Option<Vectors>,
    /// Run alone, even as one of the tasks that srun or mpirun has started
    #[arg(long, global = true)]
    no_mpi: bool,
    /// Seed for whatever is random
    #[arg(long, global = true, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Say more on standard error
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    pub verbose: u8,
    /// Say nothing but errors
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
}

impl Common {
    pub fn limits(&self) -> Limits {
        Limits {
            threads: self.threads.map(usize::from),
            memory: self.max_memory.map(|size| size.0),
            vectors: self.vectors,
        }
    }

    pub fn output(&self) -> io::Result<Output> {
        Output::create(self.output.as_deref())
    }

    /// The same for something that a terminal cannot show.
    pub fn binary_output(&self, what: &str) -> anyhow::Result<Output> {
        anyhow::ensure!(
            self.output.is_some() || !io::stdout().is_terminal(),
            "{what} is not text; name a file with -o"
        );
        Ok(self.output()?)
    }

    pub fn output_path(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    /// The format that was chosen, or else the one that the output's ending names.
    pub fn format<Format: ValueEnum>(&self, chosen: Option<Format>) -> Option<Format> {
        chosen
            .or_else(|| Format::from_str(&input::name_and_ending(self.output_path()?).1, true).ok())
    }

    pub fn write(&self, text: &str) -> io::Result<()> {
        self.output()?.finish_with(text)
    }
}

/// For commands whose result is not a record.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TextOrJson {
    #[default]
    Text,
    #[value(alias = "jsonl")]
    Json,
}

/// Reads `3-4`, or `4` for `4-4`.
pub fn range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected two whole numbers such as 30-70, the smaller first".into()),
    }
}

/// Reads a number within limits.
pub fn number_in(limits: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| limits.contains(number));
        number
            .ok_or_else(|| format!("expected a number from {} to {}", limits.start(), limits.end()))
    }
}
