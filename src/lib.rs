//! Predicts the β-sheets of proteins with stochastic tree grammars (Abe and Mamitsuka 1997).
//!
//! # Predicting
//!
//! [`predict::Predictor`] finds all sheets of a protein, and [`report::pictures`] draws them.
//!
//! ```
//! use sheetgram::{cluster::Cluster, evidence::Clues, model::Model};
//! use sheetgram::{predict::Predictor, protein::Sequence};
//!
//! let protein = Sequence::from_text("GB1", "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE")?;
//! let predictor = Predictor::new(Model::builtin());
//! let record = predictor.predict(&protein, &Clues::new(&protein), Cluster::local().resources())?;
//! assert_eq!(record.strands.len(), 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Training
//!
//! [`train::train_fragment`] makes the grammar of a known sheet, and [`predict::GrammarPredictor`] searches with
//! it. [`grammar::Grammar`] shows how to write one by hand.
//!
//! ```
//! use sheetgram::train::{Family, FragmentSettings, largest_piece, train_fragment};
//! use sheetgram::{cluster::Cluster, formats::structure, library::LibraryBuilder};
//! use sheetgram::{predict::GrammarPredictor, protein::Sequence};
//!
//! let chain = structure::read_file("examples/1tii.pdb".as_ref(), Some("D"))?.chains.remove(0);
//! let layout = largest_piece(&chain, 1).ok_or("it has no sheet")?;
//! // `formats::alignment::homologs` would give it relatives.
//! let family = Family::new(&chain.sequence, Vec::new(), &(30..=70));
//! let mut library = LibraryBuilder::default();
//! library.add(&train_fragment(&family, &layout, &FragmentSettings::default()))?;
//!
//! let tagged = Sequence::from_text("tagged", &format!("MHHHHHH{}", chain.sequence.residues))?;
//! let record = GrammarPredictor::new(&library.build()).predict(&tagged, &Cluster::local())?;
//! assert_eq!(record.pairing().strands[0].start, layout.pairing.strands[0].start + 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Computing a kernel
//!
//! [`kernel::Gram`] gives the matrix by stripes of rows, and [`classify::Classifier`] learns classes.
//!
//! ```
//! use sheetgram::kernel::{Gram, Kernel};
//! use sheetgram::{cluster::Cluster, protein::Sequence};
//!
//! let proteins = [Sequence::from_text("a", "ACAC")?.codes(), Sequence::from_text("b", "CACW")?.codes()];
//! let doubles = Kernel::Spatial { k: 1, t: 2, d: 2 };
//! let gram = Gram::new(doubles, &proteins, None, Cluster::local().resources())?;
//! assert_eq!(gram.stripe::<i64>(0..2, 0), [7, 4, 4, 5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Modules
//!
//! Each imports only from those above it.
//!
//! | Module | Job |
//! |---|---|
//! | `numbers`, `wording`, `logistic`, `agreement` | Rounding, lists in messages, curves, and F1 and MCC |
//! | [`vector`] | The instruction set in use |
//! | [`protein`] | Residues, sequences, alignments, sheets |
//! | [`formats`] | Outside file formats |
//! | [`cluster`] | Ranks, threads and memory |
//! | [`grammar`] | Trees, rules, sampling, and compiling to tables |
//! | `network` | Small neural networks, with their gradients |
//! | [`language`] | ESM-2: its weights and its forward pass |
//! | [`evidence`] | Clues from homologs, given strands, contact maps and language models |
//! | [`parse`] | The reference, wavefront and search engines, and the ladder grammar |
//! | [`model`] | From clues to the probabilities of strands and bridges |
//! | [`library`] | Sets of grammars |
//! | [`train`] | Inside-outside, clustering, fragments, models |
//! | [`kernel`], [`classify`] | The spatial sample kernel, and machines on it |
//! | [`predict`], [`evaluate`] | Assembly of sheets, MAX, and the measures |
//! | [`sweep`] | Cross-validation in shards that resume |
//! | [`report`] | Text, tables, pictures and the page |
//! | [`cli`] | The commands |

pub mod batch;
pub mod cli;
pub mod esm;
pub mod evaluate;
pub mod formats;
pub mod grammar;
pub mod homology;
mod nn;
mod numbers;
pub mod protein;
pub mod report;
pub mod runtime;
pub mod sheets;
mod wording;

/// This release, which every stored file and prediction records.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
