//! Fitting grammars to sequences, and building them from known sheets.

mod clustering;
mod estimate;
mod family;
mod fit;
mod fragment;
mod layout;
mod pieces;
mod recipe;
mod template;

pub use estimate::Estimator;
pub use family::{Bracket, Family};
pub use fit::{FitError, Fitter, TrainingString};
pub use fragment::{FragmentSettings, Loops, train_fragment};
pub use layout::{Layout, LayoutError};
pub use pieces::{PieceFilter, largest_piece, pieces};
pub use recipe::Recipe;
pub use template::beta_rules;
