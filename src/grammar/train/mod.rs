//! Fitting grammars to sequences, and building them from known sheets.

mod clustering;
mod estimate;
mod family;
mod fit;
mod fragment;
mod layout;
mod pieces;
mod recipe;
mod source;
mod template;

pub use estimate::Estimator;
pub use family::Family;
pub use fit::{Fitter, TrainingString};
pub use fragment::{FragmentSettings, Loops, train_fragment};
pub use layout::Layout;
pub use pieces::{PieceFilter, largest_piece, pieces};
pub use recipe::Recipe;
pub use source::FragmentSource;
#[cfg(test)]
pub use template::beta_rules;
