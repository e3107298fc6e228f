//! Lists and counts as messages show them.

use std::fmt::Display;

use itertools::Itertools;

const MOST_NAMED: usize = 5;

/// The first few names, and how many more there are.
pub fn some_of(names: &[impl Display]) -> String {
    let named = names.iter().take(MOST_NAMED).join(", ");
    match names.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// `1 strand`, or `2 strands`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
