//! Predicts the β-sheets of proteins, and classifies their remote homologs.
//!
//! ```
//! use sheetgram::Predictor;
//! let record = Predictor::open("builtin")?.predict("MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE")?;
//! assert_eq!(record.strands.len(), 4);
//! # Ok::<(), sheetgram::Error>(())
//! ```
//!
//! There are three methods. Their types own all that they need, can be shared among threads, and
//! fail with one [`Error`]. Work on many sequences runs on the current [rayon] pool.
//!
//! # Whole proteins
//!
//! A [`Predictor`] finds all sheets of a [`Sequence`], or of a [`Query`] that adds evidence to one.
//! The [`Record`] has the strands, the bridges and their probabilities, and can draw itself.
//!
//! ```
//! use sheetgram::{Predictor, Query, Record, Sequence, evaluate};
//!
//! let truths = Record::of_structure("examples/1tii.pdb")?;
//! let sequence = Sequence::from_text(&truths[0].id, &truths[0].sequence)?;
//! let query = Query::from(sequence).with_strands(&truths[0].strands)?;
//! let record = Predictor::open("builtin")?.predict(query)?;
//! assert!(record.pictures(Some(&truths[0]))?[0].file().contains("<svg"));
//! assert!(evaluate(&[record], &truths, 1)?.total.measures.get("bridge_f1") > Some(0.0));
//! # Ok::<(), sheetgram::Error>(())
//! ```
//!
//! # Grammars
//!
//! A [`Grammar`] describes one sheet (Abe and Mamitsuka 1997), and a [`GrammarPredictor`] finds that
//! sheet in other sequences.
//!
//! ```
//! use sheetgram::{FragmentSource, Grammar, GrammarPredictor, Record, Sequence};
//!
//! let grammar = Grammar::train_fragment(&FragmentSource::new("examples/1tii.pdb"), &Default::default())?;
//! let predictor = GrammarPredictor::new([&grammar])?;
//! let toxin = Record::of_structure("examples/1tii.pdb")?.remove(0).sequence;
//! let plain = predictor.predict(&Sequence::from_text("plain", &toxin)?)?;
//! let tagged = predictor.predict(&Sequence::from_text("tagged", &format!("MHHHHHH{toxin}"))?)?;
//! assert_eq!(tagged.strands[0][0], plain.strands[0][0] + 7);
//! # Ok::<(), sheetgram::Error>(())
//! ```
//!
//! # Homologs
//!
//! A [`Gram`] is the matrix of the spatial sample kernel (Kuksa, Huang and Pavlovic), and a
//! [`Classifier`] learns classes with it and with a search. One of SCOP's superfamilies is built in.
//!
//! ```
//! use sheetgram::{Classifier, Gram, Kernel, Sequence};
//!
//! let proteins = [Sequence::from_text("a", "ACAC")?, Sequence::from_text("b", "CACW")?];
//! let gram = Gram::new(Kernel::Spatial { k: 1, t: 2, d: 2 }, &proteins)?;
//! assert_eq!(gram.counts(0..2)?, [7, 4, 4, 5]);
//!
//! let classifier = Classifier::train(&proteins, &[("a", "repeat")], &Default::default())?;
//! assert!(classifier.classify(&proteins[0])?.ranking[0].score > 0.0);
//!
//! let toxin = Sequence::read("examples/toxins.fasta")?.remove(0);
//! assert_eq!(Classifier::scop(None)?.classify(&toxin)?.domains[0].class, "g.7.1");
//! # Ok::<(), sheetgram::Error>(())
//! ```
//!
//! # Searching
//!
//! A [`Searcher`] finds the relatives of a domain in a database, and each [`Hit`] carries the
//! domain's sheets over.
//!
//! ```
//! use sheetgram::{Record, Searcher, Sequence};
//!
//! let toxin = Record::of_structure("examples/1tii.pdb")?.remove(0);
//! let twice = Sequence::from_text("twice", &toxin.sequence.repeat(2))?;
//! let hits = Searcher::new(&[toxin], &Default::default())?.search(&[twice])?.remove(0);
//! assert!(hits.len() == 2 && hits.iter().any(|hit| hit.range == [99, 196]));
//! # Ok::<(), sheetgram::Error>(())
//! ```
//!
//! # The source
//!
//! Each folder of `src` imports only from those above it. The methods are in bold.
//!
//! | Folder | Job |
//! |---|---|
//! | `protein` | Residues, sequences, alignments, sheets |
//! | `runtime` | MPI ranks, threads, vector instructions, memory, and the journal of finished work |
//! | `formats` | Outside file formats |
//! | `nn` | Neural layers, dropout, gradients, the optimiser |
//! | `esm` | The ESM-2 language model: its weights, and its forward pass in int8 |
//! | `align` | One query against many targets: the filter, Forward and Viterbi, E-values |
//! | `evaluate` | Measures of predictions against true sheets |
//! | **`grammar`** | Tree grammars: rules, Viterbi and inside-outside, the wavefront and its halo exchange, libraries |
//! | **`homology`** | The spatial sample kernel, classifiers on it, and the search of a database |
//! | **`sheets`** | Whole proteins: features, the network, the ladder grammar, assembly, training |
//! | `searcher` | The queries of a search, which may need all three |
//! | `batch` | Sweeps: models and libraries measured over a list of chains |
//! | `report` | Text, tables, pictures and the page |
//! | `cli` | The commands |

mod align;
mod batch;
#[doc(hidden)]
pub mod cli;
mod error;
mod esm;
mod evaluate;
mod formats;
mod grammar;
mod homology;
mod nn;
mod numbers;
mod protein;
mod report;
mod runtime;
mod searcher;
mod sheets;
mod wording;

// These reach behind the front door, so they are compiled with the library.
#[cfg(test)]
#[path = "../bench/probes/mod.rs"]
mod probes;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
#[path = "../tests/support/readers.rs"]
pub mod readers;
#[cfg(test)]
#[path = "../tests/engines/mod.rs"]
mod tests;

pub use error::{Error, OutOfMemory};
pub use esm::Precision;
pub use evaluate::{Evaluation, Judgement, Measures, evaluate};
pub use formats::record::{Record, RecordBridge, RecordPair, RecordSheet, RecordTemplate};
pub use grammar::GrammarPredictor;
pub use grammar::rules::Grammar;
pub use grammar::train::{FragmentSettings, FragmentSource, Loops};
pub use homology::classify::{
    ClassDomain, ClassScore, Classification, Classifier, ClassifierFiles, ClassifierOptions,
    NeighbourSettings,
};
pub use homology::kernel::{Gram, Kernel};
pub use homology::search::{Hit, HitAlignment};
pub use protein::{InterchainBridge, Orientation, Sequence};
pub use report::RecordFormat;
pub use report::pictures::Picture;
pub use runtime::Interrupt;
pub use searcher::{SearchOptions, Searcher};
pub use sheets::{Evidence, Predictor, Query};

/// Their insides are megabytes of numbers, so they show only their names.
macro_rules! debug_by_name {
    ($($name:ident),+) => {$(
        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )+};
}
debug_by_name!(Classifier, Gram, GrammarPredictor, Picture, Predictor, Searcher);

/// This release, which every stored file and prediction records.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
