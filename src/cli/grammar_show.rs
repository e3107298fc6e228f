//! `sheetgram grammar show`

use std::path::PathBuf;

use anyhow::{Context as _, ensure};
use fastrand::Rng;
use serde_json::json;

use super::options::TextOrJson;
use super::{Context, grammar_sample};
use crate::grammar::Grammar;
use crate::library::{Archive, Stored};
use crate::report::grammar::Shown;

/// Show a grammar's rules, clusters and rows, or list the fragments of a library.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram grammar show fragments.sgl --name 1FASA-22-34-48 --format json -o toxin.json"
)]
pub struct Show {
    /// A grammar or a library
    file: PathBuf,
    /// One fragment of a library
    #[arg(long)]
    name: Option<String>,
    /// Add one derivation, step by step
    #[arg(long, conflicts_with = "format")]
    derivation: bool,
    /// With json, the grammar's own file
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

impl Show {
    pub fn run(self, Context { common, .. }: &Context) -> anyhow::Result<()> {
        let missing = || {
            format!(
                "{}: it has no grammar named {}",
                self.file.display(),
                self.name.as_deref().unwrap_or_default()
            )
        };
        let grammar = match (Stored::read(&self.file)?, &self.name) {
            (Stored::Archive(archive), None) => return Ok(common.write(&self.listing(&archive)?)?),
            (Stored::Archive(archive), Some(name)) => {
                let mut grammars = (0..archive.size()).map(|index| archive.grammar(index));
                grammars
                    .find(|grammar| grammar.as_ref().map_or(true, |grammar| grammar.name == *name))
                    .with_context(missing)??
            }
            (Stored::Grammar(grammar), name) => {
                ensure!(name.as_ref().is_none_or(|name| *name == grammar.name), missing());
                grammar
            }
        };
        let mut text = if self.format == TextOrJson::Json {
            grammar.to_json()
        } else {
            Shown(&grammar).to_string()
        };
        if self.derivation {
            text += "\nOne derivation:\n";
            text += &grammar_sample::step_by_step(&grammar, &mut Rng::with_seed(common.seed))?;
        }
        Ok(common.write(&text)?)
    }

    fn listing(&self, archive: &Archive) -> anyhow::Result<String> {
        let mut text = format!(
            "{} fragments\n{}\n\nname\trank\tstrands\thomologs\n",
            archive.size(),
            archive.notes
        );
        let mut fragments = Vec::new();
        for index in 0..archive.size() {
            let grammar @ Grammar { name, notes, .. } = &archive.grammar(index)?;
            let [strands, homologs] =
                ["strands", "homologs"].map(|key| notes.get(key).cloned().unwrap_or_default());
            text += &format!(
                "{name}\t{}\t{}\t{homologs}\n",
                grammar.rank(),
                strands.as_str().unwrap_or_default()
            );
            fragments.push(json!({"name": name, "rank": grammar.rank(), "strands": strands, "homologs": homologs}));
        }
        Ok(match self.format {
            TextOrJson::Text => text,
            TextOrJson::Json => {
                format!("{}\n", json!({"notes": archive.notes, "fragments": fragments}))
            }
        })
    }
}
