//! Parsing with linear grammars.
//!
//! Every engine solves the recurrence of the paper's Table 1. With half-open spans, at rank 1:
//!
//! ```text
//! In[S, i, j, k, l] = ⊕ over rules S → T:  weight(rule, σ[i], σ[j-1], σ[k], σ[l-1])
//!                                          ⊗ In[T, i + n1, j - n2, k + n3, l - n4]
//! ```
//!
//! Scores are integers and ties are broken by one rule, so all engines give the same parse, at
//! every vector width and on any number of ranks.

mod bound_profile;
mod chart;
mod costs;
mod counts;
mod error;
mod parser;
mod posterior;
pub mod reference;
mod scan;
mod score;
mod search;
mod semiring;
mod steps;
mod wavefront;
mod weights;

pub use bound_profile::BoundProfile;
pub use chart::Chart;
pub use counts::ExpectedCounts;
pub use error::ParseError;
pub use parser::{Engine, LONGEST_SEQUENCE, ParseSettings, Parser};
pub use posterior::Posterior;
pub use scan::Scanner;
pub use score::Score;
pub use steps::Parse;
pub use wavefront::Blocks;
pub use weights::LogProbabilities;
