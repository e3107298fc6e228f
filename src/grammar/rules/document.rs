//! A grammar as its JSON file has it.

use std::io::Read;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Alphabet, Bond, Distribution, Grammar, LetterClass};
use crate::error::{Error, require};

const FORMAT: &str = "sheetgram-grammar";
const VERSION: u32 = 1;

/// A grammar file, not yet checked. `docs/grammars.md` describes the fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    format: String,
    version: u32,
    pub name: String,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub notes: IndexMap<String, serde_json::Value>,
    /// `protein`, or the letters.
    pub alphabet: String,
    pub start: String,
    pub rules: Vec<RuleEntry>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub lexicon: IndexMap<String, LexicalEntry>,
}

/// A rule in a grammar file. Its letters are numbered from 1, left to right.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleEntry {
    /// A non-terminal, an arrow and a tree.
    pub rule: String,
    /// The chance that this rule is the one applied.
    pub probability: f64,
    /// Letters that are in a strand without a bond.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub strand: Vec<usize>,
    /// Letters that form bridges.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bonds: Vec<Bond>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a lexical entry is \"background\", \"uniform\" or letters with probabilities"
)]
pub enum LexicalEntry {
    /// `background` or `uniform`.
    Named(String),
    /// Classes of letters with their probabilities, such as `{"ILV": 0.9, "Y": 0.1}`.
    Classes(IndexMap<String, f64>),
}

impl LexicalEntry {
    /// A distribution as it is written in a file.
    pub fn new(distribution: &Distribution, alphabet: &Alphabet) -> Self {
        let entry = |LetterClass { letters, probability }: &LetterClass| {
            (letters.iter().map(|&code| alphabet.letter(code)).collect(), *probability)
        };
        match distribution {
            Distribution::Background => Self::Named("background".into()),
            Distribution::Classes(classes) => Self::Classes(classes.iter().map(entry).collect()),
        }
    }
}

impl Document {
    fn parse(text: &str) -> Result<Self, Error> {
        /// Read first, so that a later version is named as such whatever else has changed.
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        let unreadable = |error| Error::Invalid(format!("it is not a grammar: {error}"));
        let Header { format, version } = serde_json::from_str(text).map_err(unreadable)?;
        require!(format == FORMAT, "it is not a grammar: its format is {format:?}");
        require!(
            version == VERSION,
            "it has format version {version}, and this release reads version {VERSION}; upgrade sheetgram"
        );
        serde_json::from_str(text).map_err(unreadable)
    }
}

impl From<&Grammar> for Document {
    fn from(grammar: &Grammar) -> Self {
        let rules = grammar.rules.iter().enumerate().map(|(index, rule)| {
            let mut marks = rule.marks.moved(|letter| letter + 1);
            marks
                .strand
                .retain(|letter| !marks.bonds.iter().any(|bond| bond.places.contains(letter)));
            let (strand, bonds) = (marks.strand, marks.bonds);
            RuleEntry {
                rule: grammar.rule_text(index),
                probability: rule.probability,
                strand,
                bonds,
            }
        });
        let lexicon = grammar.lexicon.iter().map(|lexical| {
            (lexical.name.clone(), LexicalEntry::new(&lexical.distribution, &grammar.alphabet))
        });
        Self {
            notes: grammar.notes.clone(),
            rules: rules.collect(),
            lexicon: lexicon.collect(),
            format: FORMAT.into(),
            version: VERSION,
            name: grammar.name.clone(),
            alphabet: grammar.alphabet.to_string(),
            start: grammar.tree_text(&grammar.start),
        }
    }
}

impl Grammar {
    pub(crate) fn read(reader: impl Read) -> Result<Self, Error> {
        Self::from_json(&std::io::read_to_string(reader)?)
    }

    /// Checks the text of a grammar file.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        Document::parse(text)?.validated()
    }

    /// The text of a grammar file, with one rule or lexical entry a line.
    pub fn to_json(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("a document is plain data")
        }
        fn block([open, close]: [char; 2], lines: impl Iterator<Item = String>) -> String {
            let lines: Vec<String> = lines.map(|line| format!("\n    {line}")).collect();
            format!("{open}{}\n  {close}", lines.join(","))
        }
        fn object(map: &IndexMap<String, impl Serialize>) -> String {
            block(
                ['{', '}'],
                map.iter().map(|(key, value)| format!("{}: {}", json(key), json(value))),
            )
        }
        let document = Document::from(self);
        let fields = [
            ("format", json(&document.format)),
            ("version", json(&document.version)),
            ("name", json(&document.name)),
            ("notes", object(&document.notes)),
            ("alphabet", json(&document.alphabet)),
            ("start", json(&document.start)),
            ("rules", block(['[', ']'], document.rules.iter().map(json))),
            ("lexicon", object(&document.lexicon)),
        ];
        format!(
            "{{\n{}\n}}\n",
            fields.map(|(key, value)| format!("  \"{key}\": {value}")).join(",\n")
        )
    }
}
