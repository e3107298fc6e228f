//! Table 2 of the paper, and its expected counts: the oracle of training's sparse chart.

use super::inside::{Rule, Site, inside};
use super::table::Table;
use crate::grammar::parse::weights::Weights;
use crate::grammar::parse::{ExpectedCounts, ParseError};
use crate::grammar::rules::{Corners, LinearGrammar};

/// Adds a string's expected counts and returns its probability, by the dense loops.
///
/// This is the twin of [`Chart::count`](crate::grammar::parse::Chart::count). It underflows on long strings.
pub fn count(
    grammar: &LinearGrammar,
    codes: &[u8],
    split: Option<usize>,
    memory: u64,
    counts: &mut ExpectedCounts,
) -> Result<f64, ParseError> {
    let (n, weights) = (codes.len(), Weights::probabilities(grammar));
    let rules = Rule::all(grammar, &weights)?;
    let inside = inside(grammar, &rules, codes, memory / 2)?;
    let mut outside = Table::new(grammar, n, memory / 2)?;
    let mut total = 0.0;
    for split in split.map_or(0..=n, |split| split..=split) {
        outside.add(grammar.start, outside.place([0, split, split, n]), 1.0);
        total += inside.get(grammar.start, inside.place([0, split, split, n]));
    }
    for i in 0..=n {
        for j in (i..=n).rev() {
            for k in j..=n {
                for l in (k..=n).rev() {
                    let (site, here) =
                        (Site::new([i, j, k, l], codes, &inside), inside.place([i, j, k, l]));
                    for (index, rule) in rules.iter().enumerate() {
                        let Some((weight, next)) = rule.apply(&site) else {
                            continue;
                        };
                        let reached = outside.get(rule.left, here) * weight;
                        outside.add(rule.right, next, reached);
                        let joint = reached * inside.get(rule.right, next);
                        if joint > 0.0 {
                            let mut corners = Corners::default();
                            corners[..4].copy_from_slice(&[i, j, k, l].map(|corner| corner as u16));
                            counts.add(grammar, index, &corners, codes, joint / total);
                        }
                    }
                }
            }
        }
    }
    Ok(total)
}
