//! A valid grammar of any rank.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Alphabet, Distribution, Tree};
use crate::protein::{Bridge, Orientation, Pairing};

/// A stochastic ranked node rewriting grammar. The [crate](crate#grammars) has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct Grammar {
    pub(crate) name: String,
    /// Free-form facts, such as what it was trained on and with which settings.
    pub(crate) notes: IndexMap<String, serde_json::Value>,
    pub(crate) alphabet: Alphabet,
    pub(crate) start: Tree,
    pub(crate) nonterminals: Vec<Nonterminal>,
    /// The rewrite rules, in the order of the file.
    pub(crate) rules: Vec<Rule>,
    pub(crate) lexicon: Vec<Lexical>,
}

/// A symbol that rules rewrite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nonterminal {
    pub name: String,
    /// The number of children of every node that it labels.
    pub rank: usize,
}

/// A non-terminal that becomes one letter.
#[derive(Clone, Debug, PartialEq)]
pub struct Lexical {
    pub name: String,
    /// The letters that it becomes.
    pub distribution: Distribution,
}

/// One way to rewrite a non-terminal.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// An index into [`Grammar::nonterminals`].
    pub nonterminal: usize,
    /// What takes its place.
    pub tree: Tree,
    /// The chance that this rule is the one applied to it.
    pub probability: f64,
    /// What the rule's letters are in a sheet.
    pub marks: Marks,
}

/// What a rule says of the places that it writes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// The places that are in a strand, bonded ones included, in order.
    pub strand: Vec<usize>,
    /// The places that face each other, in order.
    pub bonds: Vec<Bond>,
}

/// Two places of a rule that form a bridge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "(usize, usize, Orientation)", into = "(usize, usize, Orientation)")]
pub struct Bond {
    pub places: [usize; 2],
    pub orientation: Orientation,
}

impl From<(usize, usize, Orientation)> for Bond {
    fn from((one, other, orientation): (usize, usize, Orientation)) -> Self {
        Self { places: [one.min(other), one.max(other)], orientation }
    }
}

impl From<Bond> for (usize, usize, Orientation) {
    fn from(bond: Bond) -> Self {
        (bond.places[0], bond.places[1], bond.orientation)
    }
}

impl Marks {
    /// Puts the marks in order and counts every bonded place as in a strand.
    pub fn new(mut strand: Vec<usize>, mut bonds: Vec<Bond>) -> Self {
        strand.extend(bonds.iter().flat_map(|bond| bond.places));
        strand.sort_unstable();
        strand.dedup();
        bonds.sort_unstable();
        bonds.dedup_by_key(|bond| bond.places);
        Self { strand, bonds }
    }

    /// The same marks with every place renamed.
    pub fn moved(&self, to: impl Fn(usize) -> usize) -> Self {
        let bond =
            |bond: &Bond| Bond::from((to(bond.places[0]), to(bond.places[1]), bond.orientation));
        Self::new(
            self.strand.iter().map(|&place| to(place)).collect(),
            self.bonds.iter().map(bond).collect(),
        )
    }

    /// Joins marks whose places are positions of one sequence.
    pub fn pairing(marks: impl IntoIterator<Item = Self>) -> Pairing {
        let (mut strand, mut bridges) = (Vec::new(), Vec::new());
        for marks in marks {
            strand.extend(marks.strand);
            let bridge = |Bond { places: [i, j], orientation }| Bridge { i, j, orientation };
            bridges.extend(marks.bonds.into_iter().map(bridge));
        }
        let mut pairing = Pairing::new(strand, bridges);
        // Two strands with no loop between them are told apart by their bridges.
        for bridge in pairing.bridges.clone().into_iter().sorted_by_key(|bridge| bridge.j) {
            if pairing.pair_of(&bridge).is_none() {
                pairing.cut_before(bridge.j);
            }
        }
        pairing
    }
}

impl Grammar {
    /// The name that predictions give.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The highest rank of a non-terminal.
    pub fn rank(&self) -> usize {
        self.nonterminals.iter().map(|nonterminal| nonterminal.rank).max().unwrap_or(0)
    }

    /// The rules of a non-terminal, with their indices.
    pub(crate) fn rules_of(
        &self,
        nonterminal: usize,
    ) -> impl Iterator<Item = (usize, &Rule)> + Clone {
        self.rules.iter().enumerate().filter(move |(_, rule)| rule.nonterminal == nonterminal)
    }
}
