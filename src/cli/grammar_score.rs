//! `sheetgram grammar score`

use std::path::PathBuf;

use super::Context;
use super::options::TextOrJson;

use crate::grammar::rules::Grammar;
use crate::numbers::significant;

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
        let grammar = Grammar::open(&self.file)?;
        let log = grammar.log_probability_within(&self.string, cluster.resources())?;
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
