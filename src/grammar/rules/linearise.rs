//! Compiles a [`Grammar`] of the linear class to a [`LinearGrammar`].

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{
    CORNERS, Grammar, Label, LinearGrammar, LinearRule, MAX_RANK, Marks, Move, Shape, Tree,
};
use crate::error::{Error, require};

/// What a tree yields, from left to right.
#[derive(Clone, Copy, PartialEq)]
enum Item {
    /// A letter, by its index into the emissions.
    Letter(usize),
    /// One track of a non-terminal.
    Track(usize),
    /// An empty node, which parts two tracks.
    Gap,
}

/// A non-terminal with the tracks that it spans. Those of a lower rank leave some tracks out.
type State = (usize, Vec<usize>);

/// A rule before the states are put in order.
struct Draft {
    source: Option<usize>,
    /// An index into the states in order of discovery, or `None` for the end.
    to: Option<usize>,
    shape: Shape,
    marks: Marks,
    emissions: [usize; CORNERS],
}

struct Compiler<'a> {
    grammar: &'a Grammar,
    states: IndexSet<State>,
    /// The letters that trees name outright.
    letters: IndexSet<u8>,
}

impl Grammar {
    /// Compiles the grammar for parsing and training.
    pub(crate) fn linear(&self) -> Result<LinearGrammar, Error> {
        let mut compiler =
            Compiler { grammar: self, states: IndexSet::new(), letters: IndexSet::new() };
        let (first, tracks) = compiler.starting_rule()?;
        let mut drafts: Vec<Vec<Draft>> = Vec::new();
        while let Some((nonterminal, tracks)) = compiler.states.get_index(drafts.len()).cloned() {
            let possible = self.rules_of(nonterminal).filter(|(_, rule)| rule.probability > 0.0);
            let draft = |(index, rule): (usize, &super::Rule)| {
                let items = compiler.items(&rule.tree);
                compiler.draft(Some(index), &items, &tracks)
            };
            drafts.push(possible.map(draft).collect::<Result<_, _>>()?);
        }
        let mut order = compiler.silent_order(&drafts)?;
        // A starting tree without letters needs no state of its own.
        let mut start = 0;
        if first.to.is_none() || first.shape.letters() > 0 {
            start = drafts.len();
            order.insert(0, start);
            drafts.push(vec![first]);
        }
        Ok(compiler.assemble(&drafts, &order, start, tracks.max(2)))
    }
}

impl Compiler<'_> {
    fn items(&mut self, tree: &Tree) -> Vec<Item> {
        let item = match tree.label {
            Label::Nonterminal(index) => Some(Item::Track(index)),
            Label::Lexical(index) => Some(Item::Letter(index)),
            Label::Letter(code) => {
                Some(Item::Letter(self.grammar.lexicon.len() + self.letters.insert_full(code).0))
            }
            Label::Empty => Some(Item::Gap),
            Label::Inner(_) | Label::Lambda => None,
        };
        let mut items = Vec::from_iter(item);
        for child in &tree.children {
            items.extend(self.items(child));
            items.extend(item);
        }
        items
    }

    /// The starting tree as a rule, with gaps put between its tracks, and the number of tracks.
    fn starting_rule(&mut self) -> Result<(Draft, usize), Error> {
        let mut items: Vec<Item> = Vec::new();
        let mut last_track: Option<usize> = None;
        for item in self.items(&self.grammar.start) {
            if let Item::Track(_) = item {
                if let Some(last) = last_track {
                    items.insert((last + 2).min(items.len()), Item::Gap);
                }
                last_track = Some(items.len());
            }
            items.push(item);
        }
        let tracks = Vec::from_iter(0..=items.iter().filter(|&&item| item == Item::Gap).count());
        Ok((self.draft(None, &items, &tracks)?, tracks.len()))
    }

    fn draft(
        &mut self,
        source: Option<usize>,
        items: &[Item],
        tracks: &[usize],
    ) -> Result<Draft, Error> {
        let grammar = self.grammar;
        let name = || {
            source.map_or("the starting tree".into(), |rule| {
                format!("rule {} ({})", rule + 1, grammar.rule_text(rule))
            })
        };
        let tree = source.map_or(&grammar.start, |rule| &grammar.rules[rule].tree);
        // These are the constraints of the paper's section 3.
        let refuse = |what: &str, advice: &str| {
            Err(Error::Invalid(format!(
                "{} has {what}, so the grammar is not linear{advice}",
                name()
            )))
        };
        let crowded = || refuse("two letters at one corner", "; split it in two rules");
        if tree.count(|label| matches!(label, Label::Nonterminal(_))) > 1 {
            return refuse("several non-terminals besides lexical ones", "");
        }
        let rank = tracks.len() - 1;
        require!(rank <= MAX_RANK, "it has rank {rank}, and parsing stops at rank {MAX_RANK}");
        let (mut next, mut next_tracks, mut corners) = (None, Vec::new(), Vec::new());
        let mut emissions = [0; CORNERS];
        for (span, &track) in items.split(|&item| item == Item::Gap).zip(tracks) {
            let mut corner = 2 * track;
            for &item in span {
                match item {
                    Item::Track(_) if next_tracks.last() == Some(&track) => {
                        return refuse(
                            "a branch of its non-terminal without an empty node (#)",
                            "; only the starting tree may close a branch",
                        );
                    }
                    _ if corner > 2 * track + 1 => return crowded(),
                    Item::Track(nonterminal) => {
                        (next, corner) = (Some(nonterminal), 2 * track + 1);
                        next_tracks.push(track);
                    }
                    Item::Letter(emission) => {
                        emissions[corner] = emission;
                        corners.push(corner);
                        corner += 1;
                    }
                    Item::Gap => unreachable!("spans lie between gaps"),
                }
            }
        }
        Ok(Draft {
            source,
            to: next.map(|nonterminal| self.states.insert_full((nonterminal, next_tracks)).0),
            shape: Shape(corners.iter().map(|corner| 1 << corner).sum()),
            marks: source
                .map(|rule| grammar.rules[rule].marks.moved(|letter| corners[letter]))
                .unwrap_or_default(),
            emissions,
        })
    }

    /// The states in order of discovery, except that silent rules must lead to later ones.
    fn silent_order(&self, drafts: &[Vec<Draft>]) -> Result<Vec<usize>, Error> {
        let silent_targets = |state: usize| {
            drafts[state]
                .iter()
                .filter(|draft| draft.shape.letters() == 0)
                .filter_map(|draft| draft.to)
        };
        let mut sources = vec![0; drafts.len()];
        (0..drafts.len()).flat_map(silent_targets).for_each(|target| sources[target] += 1);
        let mut ready: BTreeSet<usize> =
            (0..drafts.len()).filter(|&state| sources[state] == 0).collect();
        let mut order = Vec::new();
        while let Some(state) = ready.pop_first() {
            order.push(state);
            for target in silent_targets(state) {
                sources[target] -= 1;
                ready.extend((sources[target] == 0).then_some(target));
            }
        }
        // Each state that is left has a source that is left, so walking back ends in a cycle.
        let source_of = |&target: &usize| {
            (0..drafts.len())
                .find(|&state| sources[state] > 0 && silent_targets(state).any(|to| to == target))
        };
        match std::iter::successors(sources.iter().position(|&count| count > 0), source_of)
            .nth(drafts.len())
        {
            Some(state) => Err(Error::Invalid(format!(
                "the rules that write nothing form a cycle through {}",
                self.grammar.nonterminals[self.states[state].0].name
            ))),
            None => Ok(order),
        }
    }

    fn assemble(
        &self,
        drafts: &[Vec<Draft>],
        order: &[usize],
        start: usize,
        tracks: usize,
    ) -> LinearGrammar {
        let Grammar { alphabet, lexicon, .. } = self.grammar;
        let mut place = vec![0; order.len()];
        order.iter().enumerate().for_each(|(index, &state)| place[state] = index);
        let (mut states, mut moves, mut rules) = (Vec::new(), Vec::new(), Vec::new());
        for (from, &state) in order.iter().enumerate() {
            let first_move = moves.len();
            let mut rest: Vec<&Draft> = drafts[state].iter().collect();
            while let Some(&Draft { to, shape, ref marks, .. }) = rest.first().copied() {
                let first_rule = rules.len();
                let is_alike = |draft: &mut &Draft| {
                    (draft.to, draft.shape, &draft.marks) == (to, shape, marks)
                };
                rules.extend(rest.extract_if(.., is_alike).map(|draft| LinearRule {
                    of_move: moves.len(),
                    source: draft.source,
                    probability:
                        draft.source.map_or(1.0, |rule| self.grammar.rules[rule].probability),
                    emissions: draft.emissions,
                }));
                let to = to.map_or(order.len(), |state| place[state]);
                moves.push(Move {
                    from,
                    to,
                    shape,
                    marks: marks.clone(),
                    rules: first_rule..rules.len(),
                });
            }
            states.push(first_move..moves.len());
        }
        states.push(moves.len()..moves.len());
        let only = |&letter: &u8| {
            (0..alphabet.size()).map(|code| f64::from(code == usize::from(letter))).collect()
        };
        let lexical = lexicon.iter().map(|lexical| lexical.distribution.probabilities(alphabet));
        let emissions = lexical.chain(self.letters.iter().map(only)).collect();
        LinearGrammar {
            alphabet: alphabet.clone(),
            tracks,
            start: place[start],
            states,
            moves,
            rules,
            emissions,
        }
    }
}
