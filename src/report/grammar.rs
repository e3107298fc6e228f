//! A grammar for people to read, after the paper's Figure 10.

use std::fmt::{self, Display, Formatter};

use super::printable;
use crate::grammar::rules::{Distribution, Grammar, Label, LetterClass, LinearGrammar, Tree};

/// Classes are listed down to this probability, and at least the likeliest is.
const LEAST_SHOWN: f64 = 0.08;

/// Shows each rule with its classes of letters, and then the rows of the sheet.
pub struct Shown<'a>(pub &'a Grammar);

impl Display for Shown<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (grammar, linear) = (self.0, self.0.linear());
        let (name, rank, rules) = (printable(&grammar.name), grammar.rank(), grammar.rules.len());
        writeln!(out, "{name}: rank {rank}, {rules} rules, alphabet {}", grammar.alphabet)?;
        if let Err(reason) = &linear {
            writeln!(out, "It can be sampled, but not parsed with: {reason}.")?;
        }
        for (key, value) in &grammar.notes {
            let value = value.as_str().map_or_else(|| value.to_string(), printable);
            writeln!(out, "{}: {value}", printable(key))?;
        }
        writeln!(out, "\nstart         {}", grammar.tree_text(&grammar.start))?;
        for (index, rule) in grammar.rules.iter().enumerate() {
            let text = grammar.rule_text(index);
            writeln!(out, "{:>4}  {:<7.4} {text}", index + 1, rule.probability)?;
            for lexical in lexicals(&rule.tree).into_iter().map(|lexical| &grammar.lexicon[lexical])
            {
                if let Distribution::Classes(classes) = &lexical.distribution {
                    let likeliest = likeliest_classes(grammar, classes).join("  ");
                    writeln!(out, "{:18}{}: {likeliest}", "", lexical.name)?;
                }
            }
        }
        linear.map_or(Ok(()), |linear| self.rows(out, &linear))
    }
}

fn lexicals(tree: &Tree) -> Vec<usize> {
    match tree.label {
        Label::Lexical(index) => vec![index],
        _ => tree.children.iter().flat_map(lexicals).collect(),
    }
}

/// The likeliest classes with their probabilities, and then what the others have together.
pub(super) fn likeliest_classes(grammar: &Grammar, classes: &[LetterClass]) -> Vec<String> {
    let mut classes: Vec<&LetterClass> = classes.iter().collect();
    classes.sort_by(|one, other| other.probability.total_cmp(&one.probability));
    let shown = classes.partition_point(|class| class.probability >= LEAST_SHOWN).max(1);
    let rest: f64 = classes[shown..].iter().map(|class| class.probability).sum();
    let parts = classes[..shown].iter().map(|class| {
        let letters: String =
            class.letters.iter().map(|&code| grammar.alphabet.letter(code)).collect();
        format!("{{{}}} {:.2}", printable(&letters), class.probability)
    });
    parts.chain((rest >= 0.005).then(|| format!("others {rest:.2}"))).collect()
}

impl Shown<'_> {
    /// The class of an emission whose letters are each the likeliest.
    fn likeliest(&self, linear: &LinearGrammar, emission: usize) -> String {
        let probabilities = &linear.emissions[emission];
        let most = probabilities.iter().copied().fold(0.0, f64::max);
        let codes =
            (0..=u8::MAX).zip(probabilities).filter(|&(_, &probability)| probability == most);
        match self.0.lexicon.get(emission).map(|lexical| &lexical.distribution) {
            Some(Distribution::Background) => "*".to_owned(),
            _ => codes.map(|(code, _)| self.0.alphabet.letter(code)).collect(),
        }
    }

    /// A line for each rule that writes strand residues, and a column for each strand.
    fn rows(&self, out: &mut Formatter<'_>, linear: &LinearGrammar) -> fmt::Result {
        let marked: Vec<_> = linear
            .rules
            .iter()
            .filter(|rule| !linear.moves[rule.of_move].marks.strand.is_empty())
            .collect();
        let corners = sheet_order(linear);
        if marked.is_empty() {
            return Ok(());
        }
        writeln!(
            out,
            "\nRows of the sheet. Strands are numbered along the chain; == is a bridge.\n"
        )?;
        let number = |corner: &usize| corners.iter().filter(|other| *other <= corner).count();
        let heads = corners.iter().map(|corner| {
            format!("{:<10}", format!("{} {}", number(corner), ["↓", "↑"][corner % 2]))
        });
        writeln!(out, "rule  {}", String::from_iter(heads).trim_end())?;
        for rule in marked {
            let marks = &linear.moves[rule.of_move].marks;
            let cell = |(column, &corner): (usize, &usize)| {
                let letters = if marks.strand.contains(&corner) {
                    self.likeliest(linear, rule.emissions[corner])
                } else {
                    ":".to_owned()
                };
                let is_bonded = corners.get(column + 1).is_some_and(|&next| {
                    marks
                        .bonds
                        .iter()
                        .any(|bond| bond.places == [corner.min(next), corner.max(next)])
                });
                if is_bonded { format!("{:=<9} ", letters + " ") } else { format!("{letters:<9} ") }
            };
            let cells: String = corners.iter().enumerate().map(cell).collect();
            let number = rule.source.map_or(0, |source| source + 1);
            writeln!(out, "{number:>4}  {}", cells.trim_end())?;
        }
        Ok(())
    }
}

/// The corners that write strands, with bonded ones side by side as far as a line allows.
fn sheet_order(linear: &LinearGrammar) -> Vec<usize> {
    let marks = || linear.moves.iter().map(|step| &step.marks);
    let mut rest: Vec<usize> = (0..2 * linear.tracks)
        .filter(|corner| marks().any(|marks| marks.strand.contains(corner)))
        .collect();
    let are_bonded = |one: usize, other: usize| {
        marks()
            .flat_map(|marks| &marks.bonds)
            .any(|bond| bond.places == [one.min(other), one.max(other)])
    };
    let mut order: Vec<usize> = Vec::new();
    while !rest.is_empty() {
        let is_apart = |corner: usize| !order.last().is_some_and(|&last| are_bonded(last, corner));
        let partners =
            |corner: usize| rest.iter().filter(|&&other| are_bonded(corner, other)).count();
        let next =
            (0..rest.len()).min_by_key(|&place| (is_apart(rest[place]), partners(rest[place])));
        order.extend(next.map(|place| rest.remove(place)));
    }
    order
}
