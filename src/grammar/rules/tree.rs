//! The trees of rules.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Label {
    /// A node that rules rewrite; an index into [`Grammar::nonterminals`](super::Grammar::nonterminals).
    Nonterminal(usize),
    /// A leaf that becomes one letter; an index into [`Grammar::lexicon`](super::Grammar::lexicon).
    Lexical(usize),
    /// A leaf that is the letter with this code.
    Letter(u8),
    /// A terminal that only holds its children together, such as `t`.
    Inner(String),
    /// An empty node, `#`, which takes a child of the rewritten node.
    Empty,
    /// A leaf that is the empty string, `λ`.
    Lambda,
}

/// An ordered, labelled tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub label: Label,
    /// The subtrees, from left to right.
    pub children: Vec<Tree>,
}

impl Tree {
    /// The number of nodes whose label passes a test.
    pub fn count(&self, test: fn(&Label) -> bool) -> usize {
        let below: usize = self.children.iter().map(|child| child.count(test)).sum();
        below + usize::from(test(&self.label))
    }

    pub fn rank(&self) -> usize {
        self.count(|label| *label == Label::Empty)
    }

    /// The number of leaves that are or become a letter.
    pub fn letters(&self) -> usize {
        self.count(|label| matches!(label, Label::Lexical(_) | Label::Letter(_)))
    }
}
