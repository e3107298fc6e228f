//! Trees as people write them: `t(x, S(t(#, 'a')), λ)`.

use super::{Grammar, Label, Tree};

const DEEPEST: usize = 100;

/// A tree whose names are not yet looked up.
pub struct Term<'a> {
    /// A quoted letter keeps its quotes.
    pub name: &'a str,
    pub children: Vec<Term<'a>>,
}

impl<'a> Term<'a> {
    pub fn parse(mut text: &'a str) -> Result<Self, String> {
        let term = Self::take(&mut text, 0)?;
        if text.is_empty() { Ok(term) } else { Err(expected("the end of the tree", text)) }
    }

    fn take(text: &mut &'a str, depth: usize) -> Result<Self, String> {
        if depth > DEEPEST {
            return Err(format!("the tree is more than {DEEPEST} nodes deep"));
        }
        *text = text.trim_start();
        let length = match text.strip_prefix('\'') {
            Some(quoted) => quoted.find('\'').map_or(0, |end| end + 2),
            None => text.find(ends_name).unwrap_or(text.len()),
        };
        if length == 0 {
            return Err(expected("a name", text));
        }
        let (name, rest) = text.split_at(length);
        *text = rest.trim_start();
        let mut children = Vec::new();
        if skip(text, '(') {
            children.push(Self::take(text, depth + 1)?);
            while !skip(text, ')') {
                if !skip(text, ',') {
                    return Err(expected("\",\" or \")\"", text));
                }
                children.push(Self::take(text, depth + 1)?);
            }
        }
        Ok(Self { name, children })
    }

    pub fn rank(&self) -> usize {
        usize::from(self.name == "#") + self.children.iter().map(Self::rank).sum::<usize>()
    }
}

fn ends_name(character: char) -> bool {
    character.is_whitespace() || "(),'".contains(character)
}

/// Whether a text can name a non-terminal.
pub(super) fn is_name(text: &str) -> bool {
    !text.contains(ends_name) && !matches!(text, "" | "#" | "λ" | "_")
}

fn skip(text: &mut &str, mark: char) -> bool {
    text.strip_prefix(mark).map(|rest| *text = rest.trim_start()).is_some()
}

fn expected(what: &str, text: &str) -> String {
    match text {
        "" => format!("expected {what} at the end"),
        _ => format!("expected {what} at {:?}", text.chars().take(20).collect::<String>()),
    }
}

impl Grammar {
    /// A label as it is written in a tree.
    pub(crate) fn label_text(&self, label: &Label) -> String {
        match label {
            Label::Nonterminal(index) => self.nonterminals[*index].name.clone(),
            Label::Lexical(index) => self.lexicon[*index].name.clone(),
            Label::Inner(name) => name.clone(),
            Label::Empty => "#".into(),
            Label::Lambda => "λ".into(),
            Label::Letter(code) => {
                let letter = self.alphabet.letter(*code).to_string();
                let is_taken = self.nonterminals.iter().any(|other| other.name == letter)
                    || self.lexicon.iter().any(|other| other.name == letter);
                if is_taken || !is_name(&letter) { format!("'{letter}'") } else { letter }
            }
        }
    }

    /// A tree as it is written in a grammar file.
    pub(crate) fn tree_text(&self, tree: &Tree) -> String {
        let label = self.label_text(&tree.label);
        if tree.children.is_empty() {
            return label;
        }
        let children: Vec<String> =
            tree.children.iter().map(|child| self.tree_text(child)).collect();
        format!("{label}({})", children.join(", "))
    }

    /// A rule as it is written in a grammar file, such as `S → t(a, S(#))`.
    pub(crate) fn rule_text(&self, index: usize) -> String {
        let rule = &self.rules[index];
        format!("{} → {}", self.nonterminals[rule.nonterminal].name, self.tree_text(&rule.tree))
    }
}
