//! Writes the rules of a fragment.
//!
//! A derivation works from the outside in: the flanks and the loops between tracks, the residues
//! that open the strands, the rows, the residues that close them, and the loops within tracks.

use std::ops::Range;

use fastrand::Rng;

use super::Layout;
use crate::grammar::parse::Score;
use crate::grammar::rules::{
    Alphabet, Distribution, Grammar, Label, Lexical, Marks, Nonterminal, Rule, Tree,
};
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
    grammar: Grammar,
}

fn leaf(label: Label) -> Tree {
    Tree { label, children: Vec::new() }
}

impl<'a> Writer<'a> {
    fn new(name: &str, layout: &'a Layout, lexicon: Vec<Lexical>) -> Self {
        let (notes, nonterminals, rules) = Default::default();
        let (name, alphabet, start) = (name.into(), Alphabet::protein(), leaf(Label::Lambda));
        Self {
            layout,
            grammar: Grammar { name, notes, alphabet, start, nonterminals, rules, lexicon },
        }
    }

    /// The index of a non-terminal, which is added if it is new.
    fn state(&mut self, name: &str) -> usize {
        let states = &mut self.grammar.nonterminals;
        states.iter().position(|state| state.name == name).unwrap_or_else(|| {
            states.push(Nonterminal { name: name.into(), rank: self.layout.rank() });
            states.len() - 1
        })
    }

    fn lexical(&mut self, name: String, distribution: Distribution) -> usize {
        self.grammar.lexicon.push(Lexical { name, distribution });
        self.grammar.lexicon.len() - 1
    }

    /// Rewrites `state` as `next` above its empty nodes, with lexical letters at some corners.
    /// Without a next state the derivation ends.
    fn rule(
        &mut self,
        state: &str,
        next: Option<&str>,
        letters: &[(usize, usize)],
        probability: f64,
    ) -> &mut Rule {
        let at = |corner: usize| {
            let &(_, lexical) = letters.iter().find(|letter| letter.0 == corner)?;
            Some(leaf(Label::Lexical(lexical)))
        };
        let between = |left: usize, middle: Tree, right: usize| match [at(left), at(right)] {
            [None, None] => middle,
            [left, right] => Tree {
                label: Label::Inner("t".into()),
                children: [left, Some(middle), right].into_iter().flatten().collect(),
            },
        };
        let (nonterminal, rank) = (self.state(state), self.layout.rank());
        let label = match next {
            Some(next) => Label::Nonterminal(self.state(next)),
            None if rank == 0 => Label::Lambda,
            None => Label::Inner("t".into()),
        };
        let children =
            (0..rank).map(|child| between(2 * child + 1, leaf(Label::Empty), 2 * child + 2));
        let tree = between(0, Tree { label, children: children.collect() }, 2 * rank + 1);
        self.grammar.rules.push_mut(Rule {
            nonterminal,
            tree,
            probability,
            marks: Marks::default(),
        })
    }

    /// Writes a rule for each copy of each row. Their letters are the first of the lexicon, in order.
    fn rows(&mut self, copies: usize, mut probabilities: impl Iterator<Item = f64>) {
        let (Layout { rows, corners, .. }, mut lexicals) = (self.layout, 0..);
        for (index, row) in rows.iter().enumerate() {
            let next =
                if index + 1 == rows.len() { AFTER_ROWS.into() } else { row_name(index + 1) };
            for probability in probabilities.by_ref().take(copies) {
                let letters = row.residues.iter().map(|&(_, strand)| corners[strand]);
                let letters = Vec::from_iter(letters.zip(&mut lexicals));
                self.rule(&row_name(index), Some(&next), &letters, probability).marks =
                    row.marks.clone();
            }
        }
    }

    /// Writes loops one after another.
    fn loops(&mut self, loops: &[(String, usize, &Loop)], plain: usize, then: Option<&str>) {
        for (index, (state, corner, Loop { goes_on, letters })) in loops.iter().enumerate() {
            let letter = letters
                .clone()
                .map_or(plain, |letters| self.lexical(state.to_lowercase(), letters));
            self.rule(state, Some(state), &[(*corner, letter)], *goes_on);
            let next = loops.get(index + 1).map(|(name, ..)| name.as_str()).or(then);
            self.rule(state, next, &[], 1.0 - goes_on);
        }
    }

    /// Lets each strand that is under way at a row take extra residues before it.
    fn inserts(&mut self, plain: usize, probability: f64) {
        let Layout { rows, corners, .. } = self.layout;
        for row in 1..rows.len() {
            let has = |rows: &[super::layout::RuleRow], strand| {
                rows.iter().any(|row| row.residues.iter().any(|residue| residue.1 == strand))
            };
            let under_way: Vec<usize> = (0..corners.len())
                .filter(|&strand| has(&rows[..row], strand) && has(&rows[row..], strand))
                .collect();
            let (name, state) = (row_name(row), self.state(&row_name(row)));
            for rule in self.grammar.rules.iter_mut().filter(|rule| rule.nonterminal == state) {
                rule.probability *= 1.0 - probability * under_way.len() as f64;
            }
            for strand in under_way {
                self.rule(&name, Some(&name), &[(corners[strand], plain)], probability)
                    .marks
                    .strand = vec![0];
            }
        }
    }

    /// Starts at the first state that was written.
    fn finish(self) -> Grammar {
        let children = vec![leaf(Label::Lambda); self.layout.rank()];
        Grammar { start: Tree { label: Label::Nonterminal(0), children }, ..self.grammar }
    }
}

fn row_name(row: usize) -> String {
    format!("Row{}", row + 1)
}

/// The untrained rows of a fragment alone, which derive its strands joined end to end.
///
/// One copy starts uniform. Several start at random, since equal copies would stay equal.
pub fn beta_rules(name: &str, layout: &Layout, copies: usize, rng: &mut Rng) -> Grammar {
    let mut writer = Writer::new(name, layout, Vec::new());
    for (row, copy) in itertools::iproduct!(&layout.rows, 1..=copies) {
        let suffix = if copies == 1 { String::new() } else { format!(".{copy}") };
        for (position, _) in &row.residues {
            let draws: [f64; COUNT] =
                std::array::from_fn(
                    |_| if copies == 1 { 1.0 } else { 0.05 - (1.0 - rng.f64()).ln() },
                );
            let start =
                Distribution::of_letters(&draws.map(|draw| draw / draws.iter().sum::<f64>()));
            writer.lexical(format!("p{}{suffix}", position + 1), start);
        }
    }
    writer.rows(copies, std::iter::repeat(1.0 / copies as f64));
    writer.rule(AFTER_ROWS, None, &[], 1.0);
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
    let mut writer = Writer::new(&beta.name, layout, beta.lexicon.clone());
    let plain = writer.lexical(PLAIN.into(), plain.clone());
    let flank = Loop { goes_on: Score::NULL_GOES_ON, letters: None };
    // Index 0 is for what comes before the rows, and 1 for what comes after.
    let mut loops = [
        vec![("Head".to_owned(), 0, &flank), ("Tail".to_owned(), 2 * layout.rank() + 1, &flank)],
        Vec::new(),
    ];
    let mut caps: [Vec<(usize, usize)>; 2] = Default::default();
    for (strand, (gap, how)) in gaps.iter().enumerate() {
        let (corner, next_corner) = (layout.corners[strand], layout.corners[strand + 1]);
        loops[1 - corner % 2].push((format!("Loop{}", strand + 1), corner, how));
        let ends = [(1 - corner % 2, corner), (next_corner % 2, next_corner)];
        ends.into_iter()
            .take(gap.len())
            .for_each(|(side, corner)| caps[side].push((corner, plain)));
    }
    writer.loops(
        &loops[0],
        plain,
        Some(&if caps[0].is_empty() { row_name(0) } else { "Open".into() }),
    );
    if !caps[0].is_empty() {
        writer.rule("Open", Some(&row_name(0)), &caps[0], 1.0);
    }
    writer.rows(beta.rules_of(0).count(), beta.rules.iter().map(|rule| rule.probability));
    if inserts > 0.0 {
        writer.inserts(plain, inserts);
    }
    writer.rule(AFTER_ROWS, loops[1].first().map(|first| &*first.0), &caps[1], 1.0);
    writer.loops(&loops[1], plain, None);
    writer.finish()
}
