//! Rewriting, one node at a time, for grammars of any rank, linear or not.
//!
//! Derived trees are as deep as their strings are long, so nothing here recurses over them.

use fastrand::Rng;

use super::{Grammar, Label, Marks, Tree};
use crate::error::Error;
use crate::protein::Pairing;

const MOST_NODES: usize = 2_000_000;

#[derive(Clone)]
struct Node<'a> {
    label: &'a Label,
    children: Vec<usize>,
    /// The code of a letter, or of a lexical node once it is chosen.
    letter: Option<u8>,
    rule: Option<usize>,
}

/// A node of a derived tree.
#[derive(Clone, Copy, Debug)]
pub struct DerivedNode<'a> {
    /// Its parent's place in [`Derivation::nodes`].
    pub parent: Option<usize>,
    /// Its label in the rule that made it.
    pub label: &'a Label,
    /// The code of its letter, if it has one.
    pub letter: Option<u8>,
    /// The rule that made it, unless it is of the starting tree.
    pub rule: Option<usize>,
}

/// A partly derived tree.
#[derive(Clone)]
pub struct Derivation<'a> {
    grammar: &'a Grammar,
    /// The root is the first.
    nodes: Vec<Node<'a>>,
    /// Nodes still to be rewritten, the next one last.
    open: Vec<(usize, usize)>,
    /// The marks of the rules applied; their places are nodes.
    marks: Vec<Marks>,
}

impl<'a> Derivation<'a> {
    /// The starting tree.
    pub fn new(grammar: &'a Grammar) -> Self {
        let root = Node { label: &Label::Lambda, children: Vec::new(), letter: None, rule: None };
        let mut derivation =
            Self { grammar, nodes: vec![root], open: Vec::new(), marks: Vec::new() };
        derivation.replace(0, &grammar.start);
        derivation
    }

    /// Draws a whole derivation. `observe` sees each rule and the tree that it leaves.
    pub fn sample(
        grammar: &'a Grammar,
        rng: &mut Rng,
        mut observe: impl FnMut(usize, &Self),
    ) -> Result<Self, Error> {
        let mut derivation = Self::new(grammar);
        derivation.draw_letters(0, rng);
        let mut steps = 0..MOST_NODES;
        while let Some(nonterminal) = derivation.next_nonterminal() {
            let first_new = derivation.nodes.len();
            if first_new > MOST_NODES || steps.next().is_none() {
                return Err(Error::TooLarge(format!(
                    "a derivation grew past {MOST_NODES} nodes; make the rules that end it more probable"
                )));
            }
            let rule = draw(
                grammar.rules_of(nonterminal).map(|(index, rule)| (index, rule.probability)),
                rng,
            );
            derivation.rewrite(rule);
            derivation.draw_letters(first_new, rng);
            observe(rule, &derivation);
        }
        Ok(derivation)
    }

    /// Applies the rules of a parse of `codes`. `observe` is as for [`Self::sample`].
    pub fn replay(
        grammar: &'a Grammar,
        rules: &[usize],
        codes: &[u8],
        mut observe: impl FnMut(usize, &Self),
    ) -> Self {
        let mut whole = Self::new(grammar);
        for &rule in rules {
            whole.rewrite(rule);
        }
        whole
            .letter_nodes()
            .into_iter()
            .zip(codes)
            .for_each(|(node, &code)| whole.nodes[node].letter = Some(code));
        // Nodes are numbered alike the second time, when their letters are known.
        let mut derivation = Self::new(grammar);
        for &rule in rules {
            derivation.rewrite(rule);
            derivation
                .nodes
                .iter_mut()
                .zip(&whole.nodes)
                .for_each(|(node, known)| node.letter = known.letter);
            observe(rule, &derivation);
        }
        whole
    }

    /// Every node, each before its children, and those from left to right.
    pub fn nodes(&self) -> Vec<DerivedNode<'a>> {
        let (mut nodes, mut stack) = (Vec::new(), vec![(0, None)]);
        while let Some((node, mut parent)) = stack.pop() {
            let Node { label, ref children, letter, rule } = self.nodes[node];
            if *label != Label::Empty {
                nodes.push(DerivedNode { parent, label, letter, rule });
                parent = Some(nodes.len() - 1);
            }
            stack.extend(children.iter().rev().map(|&child| (child, parent)));
        }
        nodes
    }

    /// The non-terminal that is rewritten next, or `None` when the tree is complete.
    pub fn next_nonterminal(&self) -> Option<usize> {
        self.open.last().map(|&(_, nonterminal)| nonterminal)
    }

    /// Applies a rule of [`Self::next_nonterminal`]. Lexical leaves stay open.
    ///
    /// # Panics
    /// If the rule is for another non-terminal.
    pub fn rewrite(&mut self, index: usize) {
        let (rule, first_new) = (&self.grammar.rules[index], self.nodes.len());
        let open = self.open.pop().filter(|&(_, nonterminal)| nonterminal == rule.nonterminal);
        let letters = self.replace(open.expect("the rule fits the open node").0, &rule.tree);
        self.nodes[first_new..].iter_mut().for_each(|node| node.rule = Some(index));
        if !rule.marks.strand.is_empty() {
            self.marks.push(rule.marks.moved(|letter| letters[letter]));
        }
    }

    /// Hangs `tree` below `node`, which becomes an invisible link. Returns the new letter nodes.
    fn replace(&mut self, node: usize, tree: &'a Tree) -> Vec<usize> {
        let first_new = self.nodes.len();
        let mut orphans = std::mem::take(&mut self.nodes[node].children).into_iter();
        let root = self.copy(tree, &mut orphans);
        self.nodes[node] =
            Node { label: &Label::Empty, children: vec![root], letter: None, rule: None };
        let new = first_new..self.nodes.len();
        for node in new.clone().rev() {
            if let Label::Nonterminal(nonterminal) = self.nodes[node].label {
                self.open.push((node, *nonterminal));
            }
        }
        new.filter(|&node| self.is_letter(node)).collect()
    }

    fn copy(&mut self, tree: &'a Tree, orphans: &mut impl Iterator<Item = usize>) -> usize {
        if tree.label == Label::Empty {
            return orphans.next().expect("a rule has an empty node for each child");
        }
        let node = self.nodes.len();
        let letter = if let Label::Letter(code) = tree.label { Some(code) } else { None };
        self.nodes.push(Node { label: &tree.label, children: Vec::new(), letter, rule: None });
        self.nodes[node].children =
            tree.children.iter().map(|child| self.copy(child, orphans)).collect();
        node
    }

    fn draw_letters(&mut self, first: usize, rng: &mut Rng) {
        for node in &mut self.nodes[first..] {
            if let Label::Lexical(index) = node.label {
                let probabilities =
                    self.grammar.lexicon[*index].distribution.probabilities(&self.grammar.alphabet);
                node.letter = Some(draw(probabilities.iter().copied().enumerate(), rng) as u8);
            }
        }
    }

    fn is_letter(&self, node: usize) -> bool {
        matches!(self.nodes[node].label, Label::Letter(_) | Label::Lexical(_))
    }

    fn letter_nodes(&self) -> Vec<usize> {
        let (mut letters, mut stack) = (Vec::new(), vec![0]);
        while let Some(node) = stack.pop() {
            letters.extend(self.is_letter(node).then_some(node));
            stack.extend(self.nodes[node].children.iter().rev());
        }
        letters
    }

    /// The labels of the letter and lexical leaves, from left to right.
    #[cfg(test)]
    pub fn leaves(&self) -> Vec<&'a Label> {
        self.letter_nodes().into_iter().map(|node| self.nodes[node].label).collect()
    }

    /// The yield: the letters at the leaves, from left to right.
    pub fn text(&self) -> String {
        let codes = self.letter_nodes().into_iter().filter_map(|node| self.nodes[node].letter);
        codes.map(|code| self.grammar.alphabet.letter(code)).collect()
    }

    /// The strands and bridges that the rules have marked in the yield.
    pub fn pairing(&self) -> Pairing {
        let mut positions = vec![0; self.nodes.len()];
        self.letter_nodes()
            .into_iter()
            .enumerate()
            .for_each(|(position, node)| positions[node] = position);
        Marks::pairing(self.marks.iter().map(|marks| marks.moved(|node| positions[node])))
    }
}

/// Writes the tree as grammar files write trees.
impl std::fmt::Display for Derivation<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        enum Next {
            Node(usize),
            Mark(&'static str),
        }
        let mut stack = vec![Next::Node(0)];
        while let Some(next) = stack.pop() {
            match next {
                Next::Mark(mark) => formatter.write_str(mark)?,
                Next::Node(node) if *self.nodes[node].label == Label::Empty => {
                    stack.push(Next::Node(self.nodes[node].children[0]));
                }
                Next::Node(node) => {
                    let Node { label, children, letter, .. } = &self.nodes[node];
                    let drawn = letter.map(Label::Letter);
                    formatter
                        .write_str(&self.grammar.label_text(drawn.as_ref().unwrap_or(label)))?;
                    stack.extend(children.first().map(|_| Next::Mark(")")));
                    for (place, &child) in children.iter().enumerate().rev() {
                        stack.extend([
                            Next::Node(child),
                            Next::Mark(if place == 0 { "(" } else { ", " }),
                        ]);
                    }
                }
            }
        }
        Ok(())
    }
}

/// One of the choices, by weights that need not sum to exactly 1.
fn draw(choices: impl Iterator<Item = (usize, f64)> + Clone, rng: &mut Rng) -> usize {
    let mut rest = rng.f64() * choices.clone().map(|(_, weight)| weight).sum::<f64>();
    let mut drawn = 0;
    for (choice, weight) in choices.filter(|&(_, weight)| weight > 0.0) {
        drawn = choice;
        rest -= weight;
        if rest < 0.0 {
            break;
        }
    }
    drawn
}
