//! Puts a sweep's results together, if all are there.

use std::fs;
use std::io;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::de::DeserializeOwned;

use super::work::{Fragments, Prediction};
use super::{Method, Phase, Setting, Sweep};
use crate::error::{Error, require};
use crate::evaluate::{Counts, Measures, evaluate};
use crate::formats::output::Output;
use crate::formats::record::{self, Record};
use crate::formats::tables::table;
use crate::grammar::library::Archive;
use crate::runtime::{Journal, Raw, Role};
use crate::wording::{counted, some_of};

const NOT_WHOLE: &str = "the sweep is not whole, so nothing was merged; run it again to resume";

/// The pooled measures of one setting, over some of the chains.
pub struct SummaryRow {
    pub setting: String,
    /// `all`; for a library also a fold from 1; for a model also `unseen` or `trained`.
    pub part: String,
    /// Whether it is one of those that sum the setting up.
    pub is_headline: bool,
    pub chains: usize,
    /// The fragments that were trained on them.
    pub fragments: usize,
    pub measures: Measures,
}

impl Sweep {
    /// Writes each setting's library, predictions and evaluation, and last of all the summary.
    pub fn merge(&self) -> Result<Vec<SummaryRow>, Error> {
        let (journal, mut is_whole) = (self.journal(Role::Merge)?, true);
        for (index, setting) in self.plan.settings.iter().enumerate() {
            if matches!(setting.method, Method::Library { .. }) {
                is_whole &= self.outcomes::<Fragments>(&journal, Phase::Train, index).is_ok();
            }
            is_whole &= self.outcomes::<Prediction>(&journal, Phase::Predict, index).is_ok();
        }
        require!(is_whole, "{NOT_WHOLE}");
        let truths = Vec::from_iter(self.plan.members.iter().map(|member| member.truth.clone()));
        let mut summary = Vec::new();
        for setting in 0..self.plan.settings.len() {
            summary.extend(self.merge_setting(&journal, setting, &truths)?);
        }
        self.write(
            "truth.jsonl",
            String::from_iter(truths.iter().map(|record| record.to_json() + "\n")),
        )?;
        self.write("chains.tsv", self.chain_table())?;
        self.write("summary.tsv", self.summary_table(&summary))?;
        Ok(summary)
    }

    /// Every chain's. If some have none, it names them.
    fn outcomes<T: DeserializeOwned>(
        &self,
        journal: &Journal,
        phase: Phase,
        setting: usize,
    ) -> Result<Vec<T>, Error> {
        let (mut found, mut gaps) = (Vec::new(), IndexMap::<String, Vec<&str>>::new());
        for (index, member) in self.plan.members.iter().enumerate() {
            match phase.stage(journal, setting).outcome(index) {
                Some(Ok(outcome)) => found.push(outcome),
                lack => {
                    let reason =
                        lack.and_then(Result::err).map(|reason| format!("failed: {reason}"));
                    gaps.entry(reason.unwrap_or("missing".into())).or_default().push(&member.id.id);
                }
            }
        }
        for (reason, ids) in &gaps {
            let (name, chains) = (&self.plan.settings[setting].name, counted(ids.len(), "chain"));
            log::error!("{name}: {} {chains} ({}): {reason}", phase.name(), some_of(ids));
        }
        require!(gaps.is_empty(), "{NOT_WHOLE}");
        Ok(found)
    }

    fn merge_setting(
        &self,
        journal: &Journal,
        index: usize,
        truths: &[Record],
    ) -> Result<Vec<SummaryRow>, Error> {
        let (Setting { name, method }, members) = (&self.plan.settings[index], &self.plan.members);
        let predictions = self.outcomes::<Prediction>(journal, Phase::Predict, index)?;
        let lines = String::from_iter(predictions.iter().map(|one| format!("{}\n", one.json)));
        let found = record::read(lines.as_bytes()).map_err(Error::invalid)?;
        let folder = self.folder.join(name);
        fs::create_dir_all(&folder).map_err(|error| Error::file(&folder, error))?;
        self.write(&format!("{name}/predictions.jsonl"), lines)?;
        self.write(
            &format!("{name}/evaluation.json"),
            evaluate(&found, truths, self.plan.seed)?.to_json(),
        )?;

        let (mut fragments, mut parts) = (vec![0; members.len()], Vec::new());
        let chosen = |is_in: &dyn Fn(usize) -> bool| {
            Vec::from_iter((0..members.len()).filter(|&at| is_in(at)))
        };
        if let Method::Library { recipe, .. } = method {
            let mut all = Vec::new();
            for (Raw(bytes), count) in self
                .outcomes::<Fragments>(journal, Phase::Train, index)?
                .into_iter()
                .zip(&mut fragments)
            {
                let archive = Archive::decode(bytes)?;
                *count = archive.size();
                all.extend(archive.into_packed());
            }
            let chains = fragments.iter().filter(|&&count| count > 0).count();
            self.write(&format!("{name}/library.sgl"), recipe.library(&all, chains))?;
            let of_fold = |fold: usize| {
                ((fold + 1).to_string(), false, chosen(&|at| members[at].fold == fold))
            };
            parts.extend((0..self.plan.folds).map(of_fold));
        } else {
            let [unseen, trained] =
                [false, true].map(|kind| chosen(&|at| predictions[at].is_trained_on == Some(kind)));
            let ids = trained.iter().map(|&at| format!("{}\n", members[at].id.id));
            self.write(&format!("{name}/trained.txt"), String::from_iter(ids))?;
            parts.extend([("unseen".into(), true, unseen), ("trained".into(), true, trained)]);
            parts.retain(|(_, _, chains)| !chains.is_empty());
        }
        parts.insert(0, ("all".into(), !parts.iter().any(|part| part.1), chosen(&|_| true)));
        let row = |(part, is_headline, chains): (String, bool, Vec<usize>)| SummaryRow {
            setting: name.clone(),
            part,
            is_headline,
            chains: chains.len(),
            fragments: chains.iter().map(|&at| fragments[at]).sum(),
            measures: Measures::new(
                &chains.iter().map(|&at| Counts::new(&found[at], &truths[at])).sum(),
            ),
        };
        Ok(parts.into_iter().map(row).collect())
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
            let labels = [row.setting.clone(), row.part.clone()];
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
