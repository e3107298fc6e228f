//! `sheetgram grammar show`

use std::path::PathBuf;

use anyhow::{Context as _, bail, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use serde_json::json;

use super::Context;
use crate::grammar::library::{Archive, Stored, Summary};
use crate::grammar::parse::ParseSettings;
use crate::grammar::rules::{Derivation, Grammar};
use crate::report::grammar::Shown;
use crate::report::pictures::{MOST_DRAWN_NODES, grammar_picture};
use crate::report::steps::Steps;
use crate::runtime::Cluster;

/// Show or draw a grammar's rules, clusters and rows, or list the fragments of a library.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sheetgram grammar show toxin.json --derivation -o toxin.svg\n  \
sheetgram grammar show fragments.sgl --name 1FASA-22-34-48 --format json -o toxin.json"
)]
pub struct Show {
    /// A grammar or a library
    file: PathBuf,
    /// One fragment of a library
    #[arg(long)]
    name: Option<String>,
    /// Add one derivation, drawn at random
    #[arg(long, conflicts_with = "sequence")]
    derivation: bool,
    /// Add the most likely derivation of these letters
    #[arg(long, value_name = "LETTERS")]
    sequence: Option<String>,
    /// How to show it [default: by the ending of -o, or else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The rules, their classes of letters, and the rows of the sheet
    Text,
    /// The grammar's own file
    #[value(alias = "jsonl")]
    Json,
    /// The rules as trees
    Svg,
}

impl Show {
    pub fn run(self, context @ Context { common, .. }: &Context) -> anyhow::Result<()> {
        let format = common.format(self.format).unwrap_or(Format::Text);
        let wanted = self.name.as_deref().unwrap_or_default();
        let missing = || format!("{}: it has no grammar named {wanted}", self.file.display());
        let grammar = match (Stored::read(&self.file)?, &self.name) {
            (Stored::Archive(archive), None) => {
                return Ok(common.write(&listing(&archive, format)?)?);
            }
            (Stored::Archive(archive), Some(name)) => {
                let is_it = |&index: &usize| {
                    archive.summary(index).map_or(true, |summary| summary.name == *name)
                };
                let indices = (0..archive.size()).into_par_iter().by_exponential_blocks();
                archive.grammar(indices.find_first(is_it).with_context(missing)?)?
            }
            (Stored::Grammar(grammar), name) => {
                ensure!(name.as_ref().is_none_or(|name| *name == grammar.name), missing());
                grammar
            }
        };
        let mut steps = Steps::new(&grammar);
        let derivation = self.derive(&grammar, context, |rule, tree| steps.add(rule, tree))?;
        let text = match (format, &derivation) {
            (Format::Text, None) => Shown(&grammar).to_string(),
            (Format::Text, Some(whole)) => {
                format!("{}\nOne derivation:\n{}", Shown(&grammar), steps.finish(whole)?)
            }
            (Format::Json, None) => grammar.to_json(),
            (Format::Json, Some(_)) => bail!("a grammar's file has no derivation; use text or svg"),
            (Format::Svg, _) => {
                ensure!(
                    derivation.as_ref().is_none_or(|whole| whole.nodes().len() <= MOST_DRAWN_NODES),
                    "a tree of over {MOST_DRAWN_NODES} nodes is not drawn; try a shorter one, or another --seed"
                );
                grammar_picture(&grammar, derivation.as_ref()).file()
            }
        };
        Ok(common.write(&text)?)
    }

    fn derive<'a>(
        &self,
        grammar: &'a Grammar,
        Context { common, cluster, .. }: &Context,
        observe: impl FnMut(usize, &Derivation<'a>),
    ) -> anyhow::Result<Option<Derivation<'a>>> {
        let Some(letters) = &self.sequence else {
            let sample = || Derivation::sample(grammar, &mut Rng::with_seed(common.seed), observe);
            return Ok(self.derivation.then(sample).transpose()?);
        };
        let (parser, codes) = grammar.parser_and_codes(letters)?;
        ensure!(
            codes.len() <= MOST_DRAWN_NODES,
            "--sequence takes up to {MOST_DRAWN_NODES} letters"
        );
        let parse = parser.best_parse(
            &codes,
            &ParseSettings::default(),
            &Cluster::alone(cluster.resources()),
        )?;
        let rules = parse.context("the grammar cannot derive that sequence")?.rules;
        let sources = Vec::from_iter(
            rules.into_iter().filter_map(|rule| parser.grammar().rules[rule].source),
        );
        Ok(Some(Derivation::replay(grammar, &sources, &codes, observe)))
    }
}

fn listing(archive: &Archive, format: Format) -> anyhow::Result<String> {
    ensure!(
        format != Format::Svg,
        "a library is drawn one fragment at a time; choose one with --name"
    );
    let fragments: Vec<Summary> = (0..archive.size())
        .into_par_iter()
        .map(|index| archive.summary(index))
        .collect::<Result<_, _>>()?;
    if format == Format::Json {
        return Ok(format!("{}\n", json!({"notes": archive.notes, "fragments": fragments})));
    }
    let mut text = format!(
        "{} fragments\n{}\n\nname\trank\tstrands\thomologs\n",
        archive.size(),
        archive.notes
    );
    for Summary { name, rank, strands, homologs } in fragments {
        text += &format!(
            "{name}\t{rank}\t{}\t{}\n",
            strands.unwrap_or_default(),
            homologs.unwrap_or(0)
        );
    }
    Ok(text)
}
