//! `sheetgram completions`

use clap::CommandFactory;

use super::{Cli, Context};

/// Write the script that lets a shell complete commands and flags.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sheetgram completions bash -o sheetgram.bash")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, Context { common, .. }: &Context) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "sheetgram", &mut script);
        Ok(common.output()?.finish_with(script)?)
    }
}
