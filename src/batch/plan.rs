//! What a sweep will do, and to exactly which inputs.

use std::path::Path;

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::pinned::Pinned;
use super::{Method, Setting};
use crate::error::Error;
use crate::formats::folder::{self, Folder};
use crate::formats::record::Record;
use crate::formats::sequences::alignment;
use crate::formats::structures;
use crate::formats::tables::chain_list::ChainId;
use crate::grammar::parse::{LONGEST_SEQUENCE, ParseError};
use crate::protein::{Chain, Sequence};
use crate::wording::some_of;

/// The chains of a sweep, and where their files are.
pub struct Inputs<'a> {
    pub ids: &'a [ChainId],
    pub structures: &'a Folder,
    pub alignments: Option<&'a Folder>,
}

/// A chain that is trained on and predicted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Member {
    pub id: ChainId,
    /// Its row among those of the list.
    pub place: usize,
    pub fold: usize,
    pub structure: Pinned,
    pub alignment: Option<Pinned>,
    pub homologs: usize,
    pub truth: Record,
}

/// A listed chain that takes no part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SkippedChain {
    pub id: String,
    pub(super) place: usize,
    /// What is wrong with its files, or `None` if it has no structure.
    pub fault: Option<String>,
}

/// The chains in their folds, and the settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub(super) sheetgram: String,
    pub(super) seed: u64,
    pub folds: usize,
    pub settings: Vec<Setting>,
    /// In the order of the list.
    pub left_out: Vec<SkippedChain>,
    /// In the order of the list.
    pub(super) members: Vec<Member>,
}

impl Plan {
    /// Reads every input on the current rayon pool. The chains of one entry share a fold.
    pub fn new(
        inputs: &Inputs,
        settings: Vec<Setting>,
        folds: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let read = |(place, id): (usize, &ChainId)| {
            let left_out = |fault| SkippedChain { id: id.id.clone(), place, fault };
            let structure = inputs.structures.file_of(id).ok_or_else(|| left_out(None))?;
            Member::new(id, place, structure, inputs.alignments)
                .map_err(|error| left_out(Some(error.to_string())))
        };
        let all: Vec<_> = inputs.ids.par_iter().enumerate().map(read).collect();
        let (mut members, left_out): (Vec<Member>, Vec<SkippedChain>) =
            all.into_iter().partition_result();
        let mut entries =
            Vec::from_iter(members.iter().map(|member| member.id.entry.clone()).sorted().dedup());
        Rng::with_seed(seed).shuffle(&mut entries);
        let fold_of: FxHashMap<String, usize> =
            entries.into_iter().zip((0..folds).cycle()).collect();
        let has_library =
            settings.iter().any(|setting| matches!(setting.method, Method::Library { .. }));
        if fold_of.len() < if has_library { folds } else { 1 } {
            let reason = |chain: &SkippedChain| {
                chain.fault.clone().unwrap_or_else(|| format!("{} has no file", chain.id))
            };
            let reasons = some_of(&Vec::from_iter(left_out.iter().map(reason)));
            let need = if has_library {
                format!("{folds} folds need as many entries, but ")
            } else {
                String::new()
            };
            return Err(Error::Invalid(format!(
                "{need}only {} of those listed have a usable structure. {reasons}",
                fold_of.len()
            )));
        }
        for member in &mut members {
            member.fold = fold_of[&member.id.entry];
        }
        Ok(Self { sheetgram: crate::VERSION.into(), seed, folds, settings, left_out, members })
    }

    pub fn chains(&self) -> usize {
        self.members.len()
    }

    /// The number of those that have homologs.
    pub fn chains_with_homologs(&self) -> usize {
        self.members.iter().filter(|member| member.homologs > 0).count()
    }

    /// All that bears on the results, by what users would call it. Where the chains' files lie does not.
    pub(super) fn essentials(&self) -> [(&'static str, Value); 6] {
        let each = |part: fn(&Member) -> Value| Value::from_iter(self.members.iter().map(part));
        let left_out = self.left_out.iter().map(|chain| json!([chain.id, chain.fault.is_some()]));
        let chains = each(|member| json!([member.id.id, member.place]));
        let alignments = each(|member| json!(member.alignment.as_ref().map(|file| &file.sha256)));
        [
            ("another version of sheetgram", json!(self.sheetgram)),
            ("other folds or another seed", json!([self.folds, self.seed])),
            ("other settings", json!(self.settings)),
            ("other chains", json!([chains, Value::from_iter(left_out)])),
            ("other structures", each(|member| json!(member.structure.sha256))),
            ("other alignments", alignments),
        ]
    }
}

impl Member {
    /// Reads it again, with the file of its alignment. Planning has told what was left out of it.
    pub fn chain(&self) -> Result<(Chain, Option<&Path>), Error> {
        let chain = folder::listed_chain(self.structure.unchanged()?, &self.id, &mut |_, _| ())?;
        Ok((chain, self.alignment.as_ref().map(Pinned::unchanged).transpose()?))
    }

    pub fn sequence(&self) -> Sequence {
        Sequence::unchecked(self.id.id.clone(), self.truth.sequence.clone())
    }

    fn new(
        id: &ChainId,
        place: usize,
        structure: &Path,
        alignments: Option<&Folder>,
    ) -> Result<Self, Error> {
        let chain = folder::listed_chain(structure, id, &mut structures::log_note)?;
        let alignment = alignments.and_then(|folder| folder.alignment_of(&chain.sequence));
        if chain.sequence.residues.len() > LONGEST_SEQUENCE {
            return Err(Error::file(structure, ParseError::TooLong(chain.sequence.residues.len())));
        }
        if chain.alignment.is_some()
            && chain.pairing.strands.is_empty()
            && chain.in_helices.as_ref().is_none_or(Vec::is_empty)
        {
            return Err(Error::file(structure, "it gives no secondary structure"));
        }
        Ok(Self {
            id: id.clone(),
            place,
            fold: 0,
            structure: Pinned::new(structure)?,
            alignment: alignment.map(Pinned::new).transpose()?,
            homologs: alignment::homologs(&chain, alignment)?.len(),
            truth: Record::of_chain(&chain),
        })
    }
}
