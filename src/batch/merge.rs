//! Puts a sweep's parts together, if all are there.

use std::fs;
use std::io;

use itertools::Itertools;

use super::plan::Member;
use super::{Gap, Stage, Sweep};
use crate::error::Error;
use crate::evaluate::{Counts, Measures, evaluate};
use crate::formats::output::Output;
use crate::formats::record::Record;
use crate::formats::tables::table;

/// The pooled measures of one setting, over one fold or all.
pub struct SummaryRow {
    pub setting: String,
    /// The fold, from 1.
    pub fold: Option<usize>,
    pub chains: usize,
    /// The fragments that were trained on them.
    pub fragments: usize,
    pub measures: Measures,
}

/// For each setting, a row for all folds and then one for each.
pub type Summary = Vec<SummaryRow>;

fn incomplete(gaps: Vec<Gap>) -> Error {
    for gap in gaps {
        log::error!("{gap}");
    }
    Error::invalid("the sweep is not whole, so nothing was merged; run it again to resume")
}

impl Sweep {
    /// Writes each setting's library, predictions and evaluation, and last of all the summary.
    pub fn merge(&self) -> Result<Summary, Error> {
        let gaps = self.gaps();
        if !gaps.is_empty() {
            return Err(incomplete(gaps));
        }
        let listed = Vec::from_iter(self.plan.members.iter().sorted_by_key(|member| member.place));
        let truths = Vec::from_iter(listed.iter().map(|member| member.truth.clone()));
        let mut summary = Vec::new();
        for setting in 0..self.plan.settings.len() {
            summary.extend(self.merge_setting(setting, &listed, &truths)?);
        }
        self.write("truth.jsonl", lines(&truths))?;
        self.write("chains.tsv", self.chain_table())?;
        self.write("summary.tsv", self.summary_table(&summary))?;
        Ok(summary)
    }

    fn gaps(&self) -> Vec<Gap> {
        let shards = [Stage::Train, Stage::Predict].map(|stage| self.plan.shards(stage)).concat();
        let all = (0..self.plan.settings.len()).cartesian_product(&shards);
        let mut gaps: Vec<Gap> = Vec::new();
        for (setting, shard) in all.filter(|&(setting, shard)| !self.is_done(setting, shard)) {
            let gap = self.gap(setting, shard);
            match gaps.last_mut() {
                Some(last)
                    if (&last.setting, last.stage, &last.failure, last.shards[1] + 1)
                        == (&gap.setting, gap.stage, &gap.failure, shard.number) =>
                {
                    last.shards[1] = shard.number;
                    last.chains.extend(gap.chains);
                }
                _ => gaps.push(gap),
            }
        }
        gaps
    }

    fn merge_setting(
        &self,
        setting: usize,
        listed: &[&Member],
        truths: &[Record],
    ) -> Result<Vec<SummaryRow>, Error> {
        let (name, recipe) =
            (&self.plan.settings[setting].name, &self.plan.settings[setting].recipe);
        let lost = |shard| incomplete(vec![self.gap(setting, shard)]);
        let [training, predicting] =
            [Stage::Train, Stage::Predict].map(|stage| self.plan.shards(stage));
        let (mut fragments, mut chains, mut by_fold) = (Vec::new(), 0, vec![0; self.plan.folds]);
        for shard in &training {
            let part = self.fragments(setting, shard).ok_or_else(|| lost(shard))?;
            chains += part.notes["chains"].as_u64().unwrap_or(0) as usize;
            by_fold[shard.fold] += part.size();
            fragments.extend(part.into_packed());
        }
        let mut placed = Vec::new();
        for shard in &predicting {
            let part = self.predictions(setting, shard).ok_or_else(|| lost(shard))?;
            placed.extend(self.members(shard).iter().map(|member| member.place).zip(part));
        }
        let found =
            Vec::from_iter(placed.into_iter().sorted_by_key(|entry| entry.0).map(|entry| entry.1));
        let evaluation = evaluate(&found, truths, self.plan.seed)?;

        let folder = self.folder.join(name);
        fs::create_dir_all(&folder).map_err(|error| Error::file(&folder, error))?;
        self.write(&format!("{name}/library.sgl"), recipe.library(&fragments, chains))?;
        self.write(&format!("{name}/predictions.jsonl"), lines(&found))?;
        self.write(&format!("{name}/evaluation.json"), evaluation.to_json())?;

        let row = |fold: Option<usize>| {
            let members = listed
                .iter()
                .zip(&found)
                .filter(|(member, _)| fold.is_none_or(|fold| member.fold == fold));
            let counts = members.clone().map(|(member, found)| Counts::new(found, &member.truth));
            SummaryRow {
                setting: name.clone(),
                fold: fold.map(|fold| fold + 1),
                chains: members.count(),
                fragments: fold.map_or(fragments.len(), |fold| by_fold[fold]),
                measures: Measures::new(&counts.sum()),
            }
        };
        Ok(std::iter::once(None).chain((0..self.plan.folds).map(Some)).map(row).collect())
    }

    fn chain_table(&self) -> String {
        let members = self.plan.members.iter().map(|member| {
            let [fold, homologs] = [member.fold + 1, member.homologs].map(|n| n.to_string());
            (member.place, table::line([&member.id.id, "used", &fold, &homologs, ""]))
        });
        let left_out = self.plan.left_out.iter().map(|chain| {
            let status = if chain.fault.is_some() { "unusable" } else { "no_file" };
            (
                chain.place,
                table::line([&chain.id, status, "", "", chain.fault.as_deref().unwrap_or("")]),
            )
        });
        let rows = members.chain(left_out).sorted().map(|(_, row)| row);
        std::iter::once(table::line(["id", "status", "fold", "homologs", "reason"]))
            .chain(rows)
            .collect()
    }

    fn summary_table(&self, summary: &[SummaryRow]) -> String {
        let left_out = self.plan.left_out.len();
        let unusable = self.plan.left_out.iter().filter(|chain| chain.fault.is_some()).count();
        let names = summary.iter().take(1).flat_map(|row| row.measures.0.keys().copied());
        let header = ["setting", "fold", "listed", "no_file", "unusable", "chains", "fragments"];
        let line = |row: &SummaryRow| {
            let labels =
                [row.setting.clone(), row.fold.map_or("all".into(), |fold| fold.to_string())];
            let listed = self.plan.chains() + left_out;
            let counts = [listed, left_out - unusable, unusable, row.chains, row.fragments];
            let numbers = counts
                .iter()
                .map(usize::to_string)
                .chain(row.measures.0.values().map(f64::to_string));
            table::line(labels.into_iter().chain(numbers))
        };
        std::iter::once(table::line(header.into_iter().chain(names)))
            .chain(summary.iter().map(line))
            .collect()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> io::Result<()> {
        Output::create(Some(&self.folder.join(name)))?.finish_with(content)
    }
}

fn lines(records: &[Record]) -> String {
    records.iter().map(|record| record.to_json() + "\n").collect()
}
