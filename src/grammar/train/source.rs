//! A fragment from the files that a user names.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use itertools::Itertools;

use super::{Family, FragmentSettings, Layout, largest_piece, train_fragment};
use crate::error::{Error, require};
use crate::formats::sequences::alignment;
use crate::formats::structures::{self, Entry};
use crate::grammar::rules::{Grammar, MAX_RANK};
use crate::protein::Chain;

/// The known sheet from which a fragment is made, as for `sheetgram train fragment`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FragmentSource {
    /// A PDB, mmCIF, DSSP, HSSP or BetaSheet file.
    pub structure: PathBuf,
    /// The chain, if not the first.
    pub chain: Option<String>,
    /// Homologs to train on.
    pub alignment: Option<PathBuf>,
    /// The percentage of identical residues in the homologs that are used.
    pub identity: RangeInclusive<usize>,
    /// The strands, counted from 1 along the chain. Without any, the largest piece of a sheet is taken.
    pub strands: Vec<RangeInclusive<usize>>,
    /// The highest rank of that piece.
    pub max_rank: usize,
}

impl FragmentSource {
    /// The largest piece of the first chain, without homologs.
    pub fn new(structure: impl Into<PathBuf>) -> Self {
        let (chain, alignment, strands) = Default::default();
        Self {
            structure: structure.into(),
            chain,
            alignment,
            identity: 30..=70,
            strands,
            max_rank: 1,
        }
    }

    fn layout(&self, chain: &Chain) -> Result<Layout, String> {
        if self.strands.is_empty() {
            return largest_piece(chain, self.max_rank).ok_or_else(|| {
                format!("it has no two paired strands that rank {} can express", self.max_rank)
            });
        }
        let from_zero =
            |strand: &RangeInclusive<usize>| Some(strand.start().checked_sub(1)?..*strand.end());
        let strands = self.strands.iter().map(from_zero).collect::<Option<_>>();
        let known = chain
            .pairing
            .strands
            .iter()
            .map(|strand| format!("{}-{}", strand.start + 1, strand.end));
        Layout::new(chain, strands.ok_or("positions count from 1")?)
            .map_err(|error| format!("{error} (the chain's strands are [{}])", known.format(",")))
    }
}

impl Grammar {
    /// Builds the grammar of one sheet, and trains it on the protein's family.
    pub fn train_fragment(
        source: &FragmentSource,
        settings: &FragmentSettings,
    ) -> Result<Self, Error> {
        let FragmentSettings { copies, pseudocounts, substitutes, inserts, .. } = *settings;
        require!((1..=32).contains(&copies), "copies must be from 1 to 32");
        require!((0.0..=1e6).contains(&pseudocounts), "pseudocounts must be from 0 to a million");
        require!((0.0..=1.0).contains(&substitutes), "substitutes must be from 0 to 1");
        require!((0.0..=0.1).contains(&inserts), "inserts must be from 0 to 0.1");
        require!(source.max_rank <= MAX_RANK, "the rank must be at most {MAX_RANK}");
        require!(!source.identity.is_empty(), "the lower identity must come first");
        let Entry { chains, left_out } =
            structures::read_file(&source.structure, source.chain.as_deref())?;
        for omission in &left_out {
            log::warn!("{}: {omission}", source.structure.display());
        }
        let (chain, id) = (&chains[0], &chains[0].sequence.id);
        if chains.len() > 1 {
            log::info!(
                "taking {id}, the first of {} chains; --chain chooses another",
                chains.len()
            );
        }
        let layout = source
            .layout(chain)
            .map_err(|problem| Error::file(&source.structure, format!("{id}: {problem}")))?;
        if !layout.left_out.is_empty() {
            let bridges =
                layout.left_out.iter().map(|bridge| format!("{}-{}", bridge.i + 1, bridge.j + 1));
            log::warn!("bridges {} fit no row and are left out", bridges.format(", "));
        }
        let homologs = alignment::homologs(chain, source.alignment.as_deref())?;
        let family = Family::new(&chain.sequence, homologs, &source.identity);
        let mut grammar = train_fragment(&family, &layout, settings);
        let (low, high) = source.identity.clone().into_inner();
        grammar.notes.insert("identity".into(), format!("{low}-{high}").into());
        log::info!(
            "{id}: strands {}, {} bridges, rank {}, {} homologs of {low} to {high}% identity",
            layout.ranges(),
            layout.pairing.bridges.len(),
            layout.rank(),
            grammar.notes["homologs"]
        );
        Ok(grammar)
    }
}
