//! The paper's loops over the whole table, as plain as they can be: the oracle and the baseline.

mod inside;
#[cfg(test)]
mod outside;
mod table;

pub(super) use inside::best_parse;
#[cfg(test)]
pub use outside::count;

/// The number of cells (i, j, k, l) with 0 ≤ i ≤ j ≤ k ≤ l ≤ `length`.
pub fn cells(length: usize) -> u64 {
    let n = length as u128;
    ((n + 1) * (n + 2) * (n + 3) * (n + 4) / 24) as u64
}
