//! Writes the rules of a fragment.
//!
//! A derivation works from the outside in: the flanks and the loops between tracks, the residues
//! that open the strands, the rows, the residues that close them, and the loops within tracks.

use std::ops::Range;

use fastrand::Rng;

use super::Layout;
use crate::grammar::parse::Score;
use crate::grammar::rules::{Alphabet, Distribution, Document, Grammar, LexicalEntry, RuleEntry};
use crate::protein::amino_acid::COUNT;

/// The state after the last row.
const AFTER_ROWS: &str = "Close";
/// The lexical non-terminal of flanks, and of loops that have none of their own.
const PLAIN: &str = "any";
/// Strands are kept this far apart, if they are in the known sheet, so that they cannot run together.
const LEAST_LOOP: usize = 2;

/// How one loop between strands is written.
pub(super) struct Loop {
    /// The chance of one more residue.
    pub goes_on: f64,
    /// Its own letters, if it has any.
    pub letters: Option<Distribution>,
}

/// The residues of the loop after a strand that are left to a looping rule.
pub(super) fn free_length(gap: &Range<usize>) -> usize {
    gap.len().saturating_sub(LEAST_LOOP)
}

struct Writer<'a> {
    layout: &'a Layout,
    document: Document,
}

impl Writer<'_> {
    /// `state` above its empty nodes, with letters at some corners.
    fn tree(&self, state: &str, letters: &[(usize, &str)]) -> String {
        let at =
            |corner: usize| letters.iter().find(|(own, _)| *own == corner).map(|(_, name)| *name);
        let between = |left: usize, middle: &str, right: usize| match [at(left), at(right)] {
            [None, None] => middle.to_owned(),
            [left, right] => format!(
                "t({})",
                Vec::from_iter([left, Some(middle), right].into_iter().flatten()).join(", ")
            ),
        };
        let rank = self.layout.rank();
        let children: Vec<String> =
            (0..rank).map(|child| between(2 * child + 1, "#", 2 * child + 2)).collect();
        between(0, &node(state, &children), 2 * rank + 1)
    }

    fn rule(
        &mut self,
        state: &str,
        next: &str,
        letters: &[(usize, &str)],
        probability: f64,
    ) -> &mut RuleEntry {
        let rule = format!("{state} → {}", self.tree(next, letters));
        self.document.rules.push_mut(RuleEntry { rule, probability, ..RuleEntry::default() })
    }

    fn start_at(&mut self, state: &str) {
        self.document.start = node(state, &vec!["λ".into(); self.layout.rank()]);
    }

    /// What ends a derivation, in the place of a state.
    fn end(&self) -> &'static str {
        if self.layout.rank() == 0 { "λ" } else { "t" }
    }

    fn finish(self) -> Grammar {
        self.document.try_into().expect("the template writes valid rules")
    }

    /// Writes loops one after another. Returns the state that they begin with.
    fn loops(&mut self, loops: &[(String, usize, &Loop)], then: &str) -> String {
        for (index, (state, corner, Loop { goes_on, letters })) in loops.iter().enumerate() {
            let name = letters.as_ref().map_or(PLAIN.to_owned(), |_| state.to_lowercase());
            if let Some(letters) = letters {
                self.document
                    .lexicon
                    .insert(name.clone(), LexicalEntry::new(letters, &Alphabet::protein()));
            }
            self.rule(state, state, &[(*corner, &name)], *goes_on);
            self.rule(state, loops.get(index + 1).map_or(then, |next| &next.0), &[], 1.0 - goes_on);
        }
        loops.first().map_or(then, |first| &first.0).to_owned()
    }

    /// Lets each strand that is under way at a row take extra residues before it.
    fn inserts(&mut self, probability: f64) {
        let Layout { rows, corners, .. } = self.layout;
        for row in 1..rows.len() {
            let has = |rows: &[super::layout::RuleRow], strand| {
                rows.iter().any(|row| row.residues.iter().any(|residue| residue.1 == strand))
            };
            let under_way: Vec<usize> = (0..corners.len())
                .filter(|&strand| has(&rows[..row], strand) && has(&rows[row..], strand))
                .collect();
            let state = row_name(row);
            let own = self
                .document
                .rules
                .iter_mut()
                .filter(|rule| rule.rule.split(' ').next() == Some(&state));
            own.for_each(|rule| rule.probability *= 1.0 - probability * under_way.len() as f64);
            for strand in under_way {
                self.rule(&state, &state, &[(corners[strand], PLAIN)], probability).strand =
                    vec![1];
            }
        }
    }
}

fn node(label: &str, children: &[String]) -> String {
    if children.is_empty() { label.to_owned() } else { format!("{label}({})", children.join(", ")) }
}

fn row_name(row: usize) -> String {
    format!("Row{}", row + 1)
}

/// The untrained rows of a fragment alone, which derive its strands joined end to end.
///
/// One copy starts uniform. Several start at random, since equal copies would stay equal.
pub fn beta_rules(name: &str, layout: &Layout, copies: usize, rng: &mut Rng) -> Grammar {
    let alphabet = Alphabet::protein();
    let mut writer = Writer { layout, document: Document::new(name, &alphabet, "") };
    writer.start_at(&row_name(0));
    for (index, row) in layout.rows.iter().enumerate() {
        let next = if index + 1 == layout.rows.len() {
            AFTER_ROWS.to_owned()
        } else {
            row_name(index + 1)
        };
        for copy in 1..=copies {
            let suffix = if copies == 1 { String::new() } else { format!(".{copy}") };
            let names: Vec<String> = row
                .residues
                .iter()
                .map(|(position, _)| format!("p{}{suffix}", position + 1))
                .collect();
            for name in &names {
                let draws: [f64; COUNT] = std::array::from_fn(|_| {
                    if copies == 1 { 1.0 } else { 0.05 - (1.0 - rng.f64()).ln() }
                });
                let start =
                    Distribution::of_letters(&draws.map(|draw| draw / draws.iter().sum::<f64>()));
                writer.document.lexicon.insert(name.clone(), LexicalEntry::new(&start, &alphabet));
            }
            let letters: Vec<_> = row
                .residues
                .iter()
                .zip(&names)
                .map(|((_, strand), name)| (layout.corners[*strand], name.as_str()))
                .collect();
            let rule = writer.rule(&row_name(index), &next, &letters, 1.0 / copies as f64);
            let marks = row.marks.moved(|place| place + 1);
            (rule.strand, rule.bonds) = (marks.strand, marks.bonds);
        }
    }
    writer.rule(AFTER_ROWS, writer.end(), &[], 1.0);
    writer.finish()
}

/// Puts trained [`beta_rules`] among flanks and loops, so that they can lie anywhere in a protein.
pub(super) fn with_loops(
    beta: &Grammar,
    layout: &Layout,
    plain: &Distribution,
    gaps: &[(Range<usize>, Loop)],
    inserts: f64,
) -> Grammar {
    let mut writer = Writer { layout, document: Document::from(beta) };
    let mut rows = std::mem::take(&mut writer.document.rules);
    rows.pop();
    writer.document.lexicon.insert(PLAIN.into(), LexicalEntry::new(plain, &beta.alphabet));

    let flank = Loop { goes_on: Score::NULL_GOES_ON, letters: None };
    // Index 0 is for what comes before the rows, and 1 for what comes after.
    let mut loops = [
        vec![("Head".to_owned(), 0, &flank), ("Tail".to_owned(), 2 * layout.rank() + 1, &flank)],
        Vec::new(),
    ];
    let mut caps: [Vec<(usize, &str)>; 2] = Default::default();
    for (strand, (gap, how)) in gaps.iter().enumerate() {
        let (corner, next_corner) = (layout.corners[strand], layout.corners[strand + 1]);
        loops[1 - corner % 2].push((format!("Loop{}", strand + 1), corner, how));
        let ends = [(1 - corner % 2, corner), (next_corner % 2, next_corner)];
        ends.into_iter()
            .take(gap.len())
            .for_each(|(side, corner)| caps[side].push((corner, PLAIN)));
    }
    let first =
        writer.loops(&loops[0], &if caps[0].is_empty() { row_name(0) } else { "Open".into() });
    writer.start_at(&first);
    if !caps[0].is_empty() {
        writer.rule("Open", &row_name(0), &caps[0], 1.0);
    }
    writer.document.rules.append(&mut rows);
    if inserts > 0.0 {
        writer.inserts(inserts);
    }
    writer.rule(AFTER_ROWS, loops[1].first().map_or(writer.end(), |first| &first.0), &caps[1], 1.0);
    writer.loops(&loops[1], writer.end());
    writer.finish()
}
