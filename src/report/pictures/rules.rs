//! A grammar's rules with their classes of letters, and a derived tree, as in Figures 10(a) and
//! 11(a) of Abe and Mamitsuka.

use maud::html;

use super::canvas::{Block, Picture};
use super::style::{BOLD, GRID, LINE, SMALL, START, rainbow};
use super::tree::{self, Twig};
use crate::grammar::rules::{Derivation, Distribution, Grammar, Label, Tree};
use crate::report::grammar::likeliest_classes;
use crate::report::{printable, strand_name};

/// A larger derived tree could not be read.
pub const MOST_DRAWN_NODES: usize = 5_000;
const WIDTH: i32 = 1_100;
/// About the width of a character, and the height of a line.
const LETTER: i32 = 8;
const LINE_HEIGHT: i32 = 14;

/// The rules, and below them any derived tree. What a rule that writes strands has made has one
/// colour in both.
pub fn grammar_picture(grammar: &Grammar, derivation: Option<&Derivation>) -> Picture {
    let marked = Vec::from_iter(
        (0..grammar.rules.len()).filter(|&rule| !grammar.rules[rule].marks.strand.is_empty()),
    );
    let colour = |rule: usize| {
        marked.binary_search(&rule).ok().map(|index| rainbow(index, marked.len(), 42))
    };
    let start = card(grammar, "start".into(), &grammar.start, None);
    let rules = grammar.rules.iter().enumerate().map(|(index, rule)| {
        let name = printable(&grammar.nonterminals[rule.nonterminal].name);
        let title = format!("{}. {name} → ({:.2})", index + 1, rule.probability);
        card(grammar, title, &rule.tree, Some((index, colour(index))))
    });
    let title = heading(&format!("{}, rank {}", printable(&grammar.name), grammar.rank()));
    let tree = derivation
        .map(|derivation| [heading("A derived tree"), derived(grammar, derivation, colour)]);
    let parts = [title]
        .into_iter()
        .chain(Block::flow([start].into_iter().chain(rules), WIDTH))
        .chain(tree.into_iter().flatten());
    let block = Block::flow(parts, 0).expect("there is a title");
    Picture { name: "grammar", caption: "The rules of a grammar", origin: String::new(), block }
}

fn width_of(text: &str) -> i32 {
    LETTER * (text.chars().count() as i32 + 1)
}

fn heading(text: &str) -> Block {
    Block {
        size: [width_of(text) * 3 / 2, 20],
        body: html! { text style={(START) (BOLD)} font-size="15" x="2" y="16" { (text) } },
    }
}

/// One tree in a frame. Each lexical leaf has a box of its classes, and a dashed arc is a bond.
fn card(
    grammar: &Grammar,
    title: String,
    tree: &Tree,
    rule: Option<(usize, Option<String>)>,
) -> Block {
    let (mut twigs, mut letters, mut stack) = (Vec::new(), Vec::new(), vec![(tree, None)]);
    let (bonds, colour) =
        rule.map_or((&[][..], None), |(index, colour)| (&grammar.rules[index].marks.bonds, colour));
    while let Some((Tree { label, children }, parent)) = stack.pop() {
        stack.extend(children.iter().rev().map(|child| (child, Some(twigs.len()))));
        letters
            .extend(matches!(label, Label::Lexical(_) | Label::Letter(_)).then_some(twigs.len()));
        twigs.push(Twig { parent, colour: colour.clone(), ..node(grammar, label) });
    }
    let (Block { size, body }, points) = tree::draw(&twigs, 2 * LINE_HEIGHT + 4);
    let size = [size[0].max(width_of(&title)) + 16, size[1] + 38 + 9 * bonds.len() as i32];
    let foot = |letter: usize| {
        [points[letters[letter]][0], points[letters[letter]][1] + twigs[letters[letter]].size[1]]
    };
    // Bonds that share a leaf leave it side by side.
    let shift = |depth: i32, letter| {
        4 * bonds[..depth as usize].iter().filter(|bond| bond.places.contains(&letter)).count()
            as i32
    };
    let body = html! {
        rect style=(GRID) x="1" y="1" width=(size[0] - 2) height=(size[1] - 2) rx="6" {}
        text style={(START) (BOLD)} x="8" y="17" { (title) }
        g transform="translate(8 26)" {
            @for (depth, bond) in (0..).zip(bonds) {
                @let [[x1, y1], [x2, y2]] = bond.places.map(foot);
                path style=(LINE) stroke-dasharray="4 3" d={"M" (x1 - shift(depth, bond.places[0])) " " (y1) "V" (size[1] - 32 - 9 * (bonds.len() as i32 - 1 - depth)) "H" (x2 + shift(depth, bond.places[1])) "V" (y2)} {}
            }
            (body)
        }
    };
    Block { size, body }
}

fn node(grammar: &Grammar, label: &Label) -> Twig {
    let name = printable(&grammar.label_text(label));
    let classes = match label {
        Label::Lexical(index) => match &grammar.lexicon[*index].distribution {
            Distribution::Classes(classes) => likeliest_classes(grammar, classes),
            Distribution::Background => Vec::new(),
        },
        _ => Vec::new(),
    };
    let width = classes
        .iter()
        .map(|class| width_of(class) * 7 / 8)
        .fold(width_of(&name).max(5 * LETTER), i32::max)
        + 6;
    let height = LINE_HEIGHT * classes.len() as i32 + if classes.is_empty() { 0 } else { 6 };
    let body = html! {
        text style=[matches!(label, Label::Nonterminal(_)).then_some(BOLD)] y="11" { (name) }
        @if !classes.is_empty() { rect fill="#ffffff" stroke="#a9b1bd" x=(3 - width / 2) y=(LINE_HEIGHT + 1) width=(width - 6) height=(height - 1) rx="3" {} }
        @for (line, class) in (2..).zip(&classes) { text font-size="11" y=(LINE_HEIGHT * line) { (class) } }
    };
    Twig { parent: None, size: [width, LINE_HEIGHT + height], body, colour: None }
}

/// Its yield stands in a line below it, and strands are shaded.
fn derived(
    grammar: &Grammar,
    derivation: &Derivation,
    colour: impl Fn(usize) -> Option<String>,
) -> Block {
    let nodes = derivation.nodes();
    let twigs = Vec::from_iter(nodes.iter().map(|node| {
        let text = node
            .letter
            .map(|code| grammar.alphabet.letter(code))
            .or((*node.label == Label::Lambda).then_some('λ'));
        Twig {
            parent: node.parent,
            size: [LINE_HEIGHT, if text.is_some() { LINE_HEIGHT } else { 0 }],
            body: html! { @if let Some(text) = text { text y="11" { (text) } } },
            colour: node.rule.and_then(&colour),
        }
    }));
    let (Block { size: [width, height], body }, points) = tree::draw(&twigs, 10);
    let leaves = Vec::from_iter(
        nodes.iter().zip(points).filter_map(|(node, point)| Some((node.letter?, point[0]))),
    );
    let body = html! {
        @for (index, strand) in derivation.pairing().strands.iter().enumerate() {
            @let [left, right] = [strand.start, strand.end - 1].map(|at| leaves[at].1);
            rect x=(left - LINE_HEIGHT / 2 + 1) width=(right - left + LINE_HEIGHT - 2) height=(height + 26) fill="#e9edf3" {}
            text style=(SMALL) x=((left + right) / 2) y=(height + 38) { (strand_name(index)) " " (strand.start + 1) "–" (strand.end) }
        }
        (body)
        @for &(code, x) in &leaves { text style=(BOLD) x=(x) y=(height + 20) { (grammar.alphabet.letter(code)) } }
    };
    Block { size: [width, height + 42], body }
}
