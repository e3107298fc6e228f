//! Cuts a sweep's chains into shards, and its shards into shares, of about equal cost.

use std::ops::Range;

use super::plan::{Member, Plan};

/// On average. Small shards lose little to a kill, and can be dealt evenly to any number of tasks.
const CHAINS_PER_SHARD: usize = 12;

/// What is done to every chain. All training comes before any prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Training its fragments.
    Train,
    /// Predicting it with the fragments of the other folds.
    Predict,
}

impl Stage {
    /// As on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Predict => "predict",
        }
    }

    /// In any unit. Fragments are about as many as pairs of strands, and a scan is linear.
    fn cost(self, member: &Member) -> u64 {
        match self {
            Self::Train => {
                50 + member.truth.pairing().strand_pairs().len() * (100 + member.homologs)
            }
            Self::Predict => 10 + member.truth.length(),
        }
        .try_into()
        .unwrap_or(u64::MAX)
    }
}

/// One of some equal parts of a stage, such as a task of a job array does. It is written `3/8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    index: usize,
    count: usize,
}

impl Share {
    /// The whole stage.
    pub const ALL: Self = Self { index: 0, count: 1 };
}

impl std::str::FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(number, count)| (number.parse::<usize>(), count.parse())) {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => {
                Ok(Self { index: number - 1, count })
            }
            _ => Err("expected I/N with I from 1 to N, such as 3/8"),
        }
    }
}

/// Consecutive members of one fold.
#[derive(Clone, Debug)]
pub(super) struct Shard {
    pub stage: Stage,
    pub number: usize,
    pub fold: usize,
    pub members: Range<usize>,
    cost: u64,
}

/// For each item, which of some runs of equal cost its middle falls in.
fn runs(costs: &[u64], count: usize) -> impl Iterator<Item = usize> {
    let total: u128 = costs.iter().copied().map(u128::from).sum();
    costs.iter().scan(0, move |before, &cost| {
        *before += u128::from(cost);
        Some(((2 * *before - u128::from(cost)) * count as u128 / (2 * total)) as usize)
    })
}

impl Plan {
    /// They depend on the plan alone, so a sweep can be resumed with any number of tasks.
    pub(super) fn shards(&self, stage: Stage) -> Vec<Shard> {
        let (mut shards, mut start) = (Vec::new(), 0);
        for members in self.members.chunk_by(|one, other| one.fold == other.fold) {
            let costs = Vec::from_iter(members.iter().map(|member| stage.cost(member)));
            let dealt =
                Vec::from_iter(runs(&costs, costs.len().div_ceil(CHAINS_PER_SHARD)).zip(&costs));
            for run in dealt.chunk_by(|one, other| one.0 == other.0) {
                let (number, fold, cost) =
                    (shards.len() + 1, members[0].fold, run.iter().map(|member| member.1).sum());
                shards.push(Shard { stage, number, fold, members: start..start + run.len(), cost });
                start += run.len();
            }
        }
        shards
    }

    /// A share's shards are consecutive, so that it loads the libraries of few folds.
    pub(super) fn shards_of(&self, stage: Stage, share: Share) -> Vec<Shard> {
        let shards = self.shards(stage);
        let costs = Vec::from_iter(shards.iter().map(|shard| shard.cost));
        let dealt = runs(&costs, share.count).zip(shards);
        dealt.filter(|&(run, _)| run == share.index).map(|(_, shard)| shard).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_run_passes_its_fair_cost_by_more_than_one_item() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in [1, 2, 7, 64, 500] {
            let costs = Vec::from_iter((0..300).map(|at| rng.u64(1..=1 + at * at / 100)));
            let mut sums = vec![0; count];
            runs(&costs, count).zip(&costs).for_each(|(run, cost)| sums[run] += cost);
            let most = costs.iter().sum::<u64>() / count as u64 + costs.iter().max().unwrap();
            assert!(runs(&costs, count).is_sorted() && sums.iter().all(|&sum| sum <= most));
        }
    }
}
