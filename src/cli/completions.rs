//! `sheetgram completions`

use super::Context;

/// Write the script that lets a shell complete commands and flags.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sheetgram completions bash -o sheetgram.bash")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(
        self,
        mut program: clap::Command,
        Context { common, .. }: &Context,
    ) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "sheetgram", &mut script);
        Ok(common.output()?.finish_with(script)?)
    }
}
