//! `sheetgram grammar score`

use std::path::PathBuf;

use super::Context;
use super::options::TextOrJson;
use crate::cluster::Cluster;
use crate::formats::FileError;
use crate::library::Stored;
use crate::numbers::significant;
use crate::parse::Parser;
use crate::predict::PredictError;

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
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

impl Score {
    pub fn run(self, Context { common, cluster, .. }: &Context) -> anyhow::Result<()> {
        let grammar = Stored::read_grammar(&self.file)?;
        let parser =
            Parser::new(grammar.linear().map_err(|error| FileError::new(&self.file, error))?);
        let letters: String = self.string.split_whitespace().collect();
        let codes = grammar.alphabet.encode(&letters).map_err(PredictError::Letter)?;
        let log = parser.log_probability(&codes, &Cluster::alone(cluster.resources()))?;
        let [probability, log2] =
            [log.exp(), log / std::f64::consts::LN_2].map(|value| significant(value, DIGITS));
        let text = match self.format {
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
