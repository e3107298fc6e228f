//! The flags that choose a kernel, a classifier's settings, and its neighbours.

use std::path::PathBuf;

use super::options::number_in;
use crate::homology::classify::{ClassifierFiles, ClassifierOptions, NeighbourSettings};
use crate::homology::kernel::Kernel;

#[derive(clap::Args)]
#[command(next_help_heading = "Kernel")]
pub struct KernelOptions {
    /// Letters in a probe [default: 1, or 5 with --mismatch]
    #[arg(short)]
    k: Option<usize>,
    /// Probes in a sample: 1 is the spectrum kernel, 2 doubles, 3 triples [default: 3]
    #[arg(short)]
    t: Option<usize>,
    /// Neighbouring probes have 0 to D-1 letters between them [default: 3; but `classify`
    /// with no kernel flag at all uses its tuned kernel]
    #[arg(short)]
    d: Option<usize>,
    /// The (k,1)-mismatch kernel instead, for k from 3 to 11
    #[arg(long, conflicts_with_all = ["t", "d"])]
    mismatch: bool,
}

impl KernelOptions {
    /// `None` if no flag was given.
    pub fn chosen(&self) -> Option<Kernel> {
        match *self {
            Self { mismatch: true, k, .. } => Some(Kernel::Mismatch { k: k.unwrap_or(5) }),
            Self { k: None, t: None, d: None, .. } => None,
            Self { k, t, d, .. } => {
                Some(Kernel::Spatial { k: k.unwrap_or(1), t: t.unwrap_or(3), d: d.unwrap_or(3) })
            }
        }
    }
}

#[derive(clap::Args)]
pub struct ClassifierFlags {
    #[command(flatten)]
    kernel: KernelOptions,
    /// Let letters match by 2^(S·BLOSUM62) [default: none if a kernel is named, which is then
    /// exactly the paper's; otherwise the tuned kernel is used, with its own smoothing]
    #[arg(long, value_name = "S", value_parser = number_in(0.0..=10.0))]
    smoothing: Option<f64>,
    /// Add a kernel on the embeddings of esm2-8m, esm2-35m, esm2-150m or esm2-650m, or of a folder
    /// with their weights
    #[arg(long)]
    model: Option<PathBuf>,
    /// The cost of a margin error, as in LIBSVM [default: 3; 1000 with a named kernel; 1 with
    /// --unlabelled; at least 10 with --model]
    #[arg(short = 'C', long, value_parser = number_in(1e-6..=1e6))]
    cost: Option<f64>,
    #[command(flatten)]
    unlabelled: Unlabelled,
    /// Take neighbours whole, as the paper does, and not just their aligned regions
    #[arg(long, requires = "unlabelled")]
    whole_neighbours: bool,
    /// The highest E-value of a neighbour
    #[arg(long, value_name = "E", requires = "unlabelled", default_value_t = NeighbourSettings::default().max_e_value, value_parser = number_in(0.0..=1e3))]
    max_e_value: f64,
    /// The most neighbours of one sequence
    #[arg(long, value_name = "N", requires = "unlabelled", default_value_t = NeighbourSettings::default().most)]
    max_neighbours: usize,
}

impl ClassifierFlags {
    pub fn options(&self, seed: u64) -> ClassifierOptions {
        ClassifierOptions {
            kernel: self.kernel.chosen(),
            smoothing: self.smoothing,
            cost: self.cost,
            max_machines: None,
            files: self.unlabelled.files(self.model.clone()),
            neighbours: NeighbourSettings {
                whole: self.whole_neighbours,
                max_e_value: self.max_e_value,
                most: self.max_neighbours,
            },
            seed: Some(seed),
        }
    }
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Neighbours")]
pub struct Unlabelled {
    /// Let each sequence stand for the mean of its homologs in this file, found by MMseqs2
    #[arg(long, value_name = "FASTA")]
    unlabelled: Option<PathBuf>,
    /// Take the homologs from this table in BLAST's -outfmt 6, and do not search
    #[arg(long, value_name = "FILE", requires = "unlabelled")]
    hits: Option<PathBuf>,
}

impl Unlabelled {
    pub fn files(&self, model: Option<PathBuf>) -> ClassifierFiles {
        ClassifierFiles { model, unlabelled: self.unlabelled.clone(), hits: self.hits.clone() }
    }
}
