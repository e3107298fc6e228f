//! `sheetgram grammar score`

use std::path::{Path, PathBuf};

use super::Context;
use super::options::TextOrJson;
use crate::formats::FileError;
use crate::grammar::library::Stored;
use crate::grammar::parse::Parser;
use crate::grammar::rules::Grammar;
use crate::numbers::significant;
use crate::runtime::Cluster;

/// The sums are good to about this many digits, whichever engine makes them.
const DIGITS: usize = 10;

/// Give the probability that a linear grammar derives a string, summed over all parses.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sheetgram grammar score www.json ababab")]
pub struct Score {
    /// A grammar
    file: PathBuf,
    /// The string itself
    string: String,
    /// How to write the result [default: by the ending of -o, or else text]
    #[arg(long, value_enum)]
    format: Option<TextOrJson>,
}

impl Score {
    pub fn run(self, Context { common, cluster, .. }: &Context) -> anyhow::Result<()> {
        let grammar = Stored::read_grammar(&self.file)?;
        let (parser, codes) = parser_and_codes(&self.file, &grammar, &self.string)?;
        let log = parser.log_probability(&codes, &Cluster::alone(cluster.resources()))?;
        let [probability, log2] =
            [log.exp(), log / std::f64::consts::LN_2].map(|value| significant(value, DIGITS));
        let text = match common.format(self.format).unwrap_or_default() {
            TextOrJson::Text => format!("probability {probability:?}\nlog2_probability {log2}\n"),
            TextOrJson::Json => {
                serde_json::json!({"probability": probability, "log2_probability": log2})
                    .to_string()
                    + "\n"
            }
        };
        Ok(common.write(&text)?)
    }
}

/// The parser of a file's grammar, and letters as they were typed.
pub fn parser_and_codes(
    file: &Path,
    grammar: &Grammar,
    letters: &str,
) -> anyhow::Result<(Parser, Vec<u8>)> {
    let parser = Parser::new(grammar.linear().map_err(|error| FileError::new(file, error))?);
    Ok((parser, grammar.alphabet.encode(&String::from_iter(letters.split_whitespace()))?))
}
