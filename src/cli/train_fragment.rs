//! `sheetgram train fragment`

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context as _, anyhow, ensure};

use super::training::Training;
use super::{Context, options};
use crate::formats::sequences::alignment;
use crate::formats::structures::{self, Entry};
use crate::grammar::rules::MAX_RANK;
use crate::grammar::train::{Family, Layout, largest_piece, train_fragment};
use crate::protein::Chain;

/// Build the grammar of one sheet, and train it on the protein's family.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sheetgram train fragment --structure 1fas.dssp --alignment 1fas.sto --strands 22-27,34-39,48-53 -o toxin.json"
)]
pub struct TrainFragment {
    /// A PDB, mmCIF, DSSP, HSSP or BetaSheet file
    #[arg(long, value_name = "FILE")]
    structure: PathBuf,
    /// The chain [default: the first]
    #[arg(long, value_name = "C")]
    chain: Option<String>,
    /// Homologs in Stockholm, A3M or aligned FASTA [default: those of an HSSP file, or none]
    #[arg(long, value_name = "FILE")]
    alignment: Option<PathBuf>,
    /// Positions along the chain as `annotate` shows them, not PDB numbers [default: the largest piece that fits]
    #[arg(long, value_name = "RANGES", value_delimiter = ',', value_parser = options::range)]
    strands: Vec<RangeInclusive<usize>>,
    /// The highest rank of the piece that is chosen without --strands
    #[arg(long, value_name = "K", default_value_t = 1, conflicts_with = "strands", value_parser = clap::value_parser!(u8).range(..=MAX_RANK as i64))]
    max_rank: u8,
    #[command(flatten)]
    training: Training,
}

impl TrainFragment {
    pub fn run(self, Context { common, .. }: &Context) -> anyhow::Result<()> {
        let Entry { chains, left_out } =
            structures::read_file(&self.structure, self.chain.as_deref())?;
        for own in &left_out {
            log::warn!("{}: {own}", self.structure.display());
        }
        let chain = &chains[0];
        if chains.len() > 1 {
            log::info!(
                "taking {}, the first of {} chains; --chain chooses another",
                chain.sequence.id,
                chains.len()
            );
        }
        let layout = self
            .layout(chain)
            .with_context(|| format!("{}: {}", self.structure.display(), chain.sequence.id))?;
        if !layout.left_out.is_empty() {
            let bridges: Vec<String> = layout
                .left_out
                .iter()
                .map(|bridge| format!("{}-{}", bridge.i + 1, bridge.j + 1))
                .collect();
            log::warn!("bridges {} fit no row and are left out", bridges.join(", "));
        }
        let family = Family::new(
            &chain.sequence,
            alignment::homologs(chain, self.alignment.as_deref())?,
            &self.training.identity,
        );
        let mut grammar = train_fragment(&family, &layout, &self.training.settings(common.seed));
        let (low, high) = self.training.identity.clone().into_inner();
        grammar.notes.insert("identity".into(), format!("{low}-{high}").into());
        log::info!(
            "{}: strands {}, {} bridges, rank {}, {} homologs of {low} to {high}% identity",
            family.id,
            layout.ranges(),
            layout.pairing.bridges.len(),
            layout.rank(),
            grammar.notes["homologs"]
        );
        Ok(common.write(&grammar.to_json())?)
    }

    fn layout(&self, chain: &Chain) -> anyhow::Result<Layout> {
        if self.strands.is_empty() {
            return largest_piece(chain, self.max_rank.into()).with_context(|| {
                format!("it has no two paired strands that rank {} can express", self.max_rank)
            });
        }
        ensure!(self.strands.iter().all(|strand| *strand.start() > 0), "positions count from 1");
        let known: Vec<String> = chain
            .pairing
            .strands
            .iter()
            .map(|strand| format!("{}-{}", strand.start + 1, strand.end))
            .collect();
        let strands = self.strands.iter().map(|strand| strand.start() - 1..*strand.end()).collect();
        Layout::new(chain, strands)
            .map_err(|error| anyhow!("{error} (the chain's strands are [{}])", known.join(",")))
    }
}
