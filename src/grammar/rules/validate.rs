//! Checks a [`Document`] and turns it into a [`Grammar`].

use indexmap::IndexMap;

use super::term::{self, Term};
use super::{
    Alphabet, Distribution, Document, Grammar, Label, LetterClass, Lexical, LexicalEntry, Marks,
    Nonterminal, Rule, RuleEntry, Tree,
};
use crate::error::{Error, require};

/// Probabilities written with four digits sum to within this of 1.
const SUM_TOLERANCE: f64 = 1e-3;

/// What the names in trees mean.
struct Symbols<'a> {
    alphabet: &'a Alphabet,
    ranks: IndexMap<&'a str, usize>,
    lexicon: &'a IndexMap<String, LexicalEntry>,
}

impl Document {
    pub fn validated(self) -> Result<Grammar, Error> {
        let alphabet = Alphabet::parse(&self.alphabet)?;
        let in_rule = |index: usize| {
            let text = &self.rules[index].rule;
            move |problem| Error::Invalid(format!("rule {} ({text}): {problem}", index + 1))
        };
        let mut symbols =
            Symbols { alphabet: &alphabet, ranks: IndexMap::new(), lexicon: &self.lexicon };
        let mut terms = Vec::new();
        for (index, entry) in self.rules.iter().enumerate() {
            terms.push(symbols.declare(&entry.rule).map_err(in_rule(index))?);
        }
        let mut rules = Vec::new();
        for (index, (entry, (nonterminal, term))) in self.rules.iter().zip(terms).enumerate() {
            rules.push(symbols.rule(nonterminal, &term, entry).map_err(in_rule(index))?);
        }
        let start = symbols.start(&self.start);
        let start =
            start.map_err(|problem| Error::Invalid(format!("the starting tree: {problem}")))?;
        let mut sums = vec![0.0; symbols.ranks.len()];
        for rule in &rules {
            sums[rule.nonterminal] += rule.probability;
        }
        symbols.ranks.keys().zip(sums).try_for_each(|(name, sum)| check_sum(name, sum))?;
        let nonterminal = |(&name, &rank): (&&str, &usize)| Nonterminal { name: name.into(), rank };
        let nonterminals = symbols.ranks.iter().map(nonterminal).collect();
        let lexicon = self.lexicon.iter().map(|(name, entry)| lexical(name, entry, &alphabet));
        let lexicon = lexicon.collect::<Result<_, _>>()?;
        Ok(Grammar {
            name: self.name,
            notes: self.notes,
            alphabet,
            start,
            nonterminals,
            rules,
            lexicon,
        })
    }
}

impl<'a> Symbols<'a> {
    /// Splits a rule at its arrow. A non-terminal's first rule sets its rank.
    fn declare(&mut self, rule: &'a str) -> Result<(usize, Term<'a>), String> {
        let halves = rule.split_once('→').or_else(|| rule.split_once("->"));
        let (name, tree) =
            halves.ok_or("expected a non-terminal, an arrow (-> or →) and a tree")?;
        let (name, term) = (name.trim(), Term::parse(tree)?);
        if !term::is_name(name) {
            return Err(format!("{name:?} cannot name a non-terminal"));
        }
        if self.lexicon.contains_key(name) {
            return Err(format!("{name} is in the lexicon, so it cannot have rules too"));
        }
        let entry = self.ranks.entry(name);
        let (index, found) = (entry.index(), term.rank());
        let rank = *entry.or_insert(found);
        if found != rank {
            return Err(format!(
                "it has {found} empty nodes (#), but the first rule of {name} has {rank}"
            ));
        }
        Ok((index, term))
    }

    fn start(&self, text: &str) -> Result<Tree, String> {
        let tree = self.tree(&Term::parse(text)?)?;
        if tree.rank() > 0 {
            Err("it cannot have an empty node (#); write λ".into())
        } else {
            Ok(tree)
        }
    }

    fn rule(&self, nonterminal: usize, term: &Term, entry: &RuleEntry) -> Result<Rule, String> {
        let tree = self.tree(term)?;
        let (marks, letters) =
            (Marks::new(entry.strand.clone(), entry.bonds.clone()), tree.letters());
        if let Some(letter) = marks.strand.iter().find(|letter| !(1..=letters).contains(letter)) {
            return Err(format!("it marks letter {letter}, but it has {letters}, counted from 1"));
        }
        if marks.bonds.iter().any(|bond| bond.places[0] == bond.places[1]) {
            return Err("it bonds a letter to itself".into());
        }
        let probability = checked_probability(entry.probability)?;
        Ok(Rule { nonterminal, tree, probability, marks: marks.moved(|letter| letter - 1) })
    }

    fn tree(&self, term: &Term) -> Result<Tree, String> {
        let children =
            term.children.iter().map(|child| self.tree(child)).collect::<Result<_, _>>()?;
        Ok(Tree { label: self.label(term.name, term.children.len())?, children })
    }

    fn label(&self, name: &str, children: usize) -> Result<Label, String> {
        if let Some((index, _, &rank)) = self.ranks.get_full(name) {
            if children != rank {
                return Err(format!("{name} has rank {rank}, but here it has {children} children"));
            }
            return Ok(Label::Nonterminal(index));
        }
        let lexical = self.lexicon.get_index_of(name).map(Label::Lexical);
        if children > 0 {
            // Capitals are for non-terminals, so that a mistyped one does not pass as a terminal.
            return match lexical {
                None if name.starts_with(char::is_uppercase) => Err(format!("{name} has no rules")),
                None if term::is_name(name) => Ok(Label::Inner(name.into())),
                _ => Err(format!("{name} must be a leaf")),
            };
        }
        let letter =
            || self.alphabet.code(name.trim_matches('\'').parse().ok()?).map(Label::Letter);
        match name {
            "#" => Ok(Label::Empty),
            "λ" | "_" => Ok(Label::Lambda),
            _ => lexical
                .or_else(letter)
                .ok_or(format!("{name} is no letter, and has no rules or lexical entry")),
        }
    }
}

fn lexical(name: &str, entry: &LexicalEntry, alphabet: &Alphabet) -> Result<Lexical, Error> {
    let in_entry = |problem: String| Error::Invalid(format!("lexical entry {name:?}: {problem}"));
    if !term::is_name(name) {
        return Err(in_entry("this cannot name a non-terminal".into()));
    }
    let distribution = distribution(entry, alphabet).map_err(in_entry)?;
    check_sum(name, distribution.probabilities(alphabet).iter().sum())?;
    Ok(Lexical { name: name.into(), distribution })
}

fn distribution(entry: &LexicalEntry, alphabet: &Alphabet) -> Result<Distribution, String> {
    let classes = match entry {
        LexicalEntry::Classes(classes) => classes,
        LexicalEntry::Named(name) if name == "background" => return Ok(Distribution::Background),
        LexicalEntry::Named(name) if name == "uniform" => {
            return Ok(Distribution::of_letters(&vec![
                1.0 / alphabet.size() as f64;
                alphabet.size()
            ]));
        }
        LexicalEntry::Named(name) => {
            return Err(format!("{name:?} is neither \"background\" nor \"uniform\""));
        }
    };
    let mut is_taken = vec![false; alphabet.size()];
    let mut take = |letter: char| match alphabet.code(letter) {
        None => Err(format!("{letter:?} is not in the alphabet")),
        Some(code) if std::mem::replace(&mut is_taken[usize::from(code)], true) => {
            Err(format!("{letter:?} is listed twice"))
        }
        Some(code) => Ok(code),
    };
    let classes = classes.iter().map(|(letters, &probability)| {
        let letters = letters.chars().map(&mut take).collect::<Result<_, _>>()?;
        Ok(LetterClass { letters, probability: checked_probability(probability)? })
    });
    classes.collect::<Result<_, _>>().map(Distribution::Classes)
}

fn checked_probability(value: f64) -> Result<f64, String> {
    if (0.0..=1.0).contains(&value) {
        Ok(value)
    } else {
        Err(format!("{value} is not a probability"))
    }
}

fn check_sum(name: &str, sum: f64) -> Result<(), Error> {
    require!(
        (sum - 1.0).abs() <= SUM_TOLERANCE,
        "the probabilities of {name} sum to {sum:.4}, not 1"
    );
    Ok(())
}
