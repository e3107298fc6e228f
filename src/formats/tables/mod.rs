//! Tables: lists of chains, labels, hits, states and matrices.

pub mod chain_list;
pub mod hits;
pub mod labels;
pub mod matrix;
pub mod membership;
pub mod states;
pub mod table;
