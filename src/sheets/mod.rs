//! Every sheet of a whole protein, by a neural network and a ladder grammar.
//!
//! | Where | Job |
//! |---|---|
//! | `features/` | A query with its evidence, as the network's inputs |
//! | `templates/` | Known structures that resemble the query |
//! | `network/` | From features to the probabilities of strands, ladders and bridges |
//! | `ladder` | The grammar that pairs two stretches of the chain |
//! | `assembly`, `growing` | From probabilities to sheets that could exist |
//! | `train/` | Fitting and calibrating a model |

pub mod assembly;
pub mod features;
mod growing;
pub mod ladder;
pub mod network;
mod predictor;
mod query;
pub mod templates;
pub mod train;

pub use predictor::Predictor;
pub use query::{Evidence, Query};
