//! What a classifier says of one sequence.

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::numbers::decimals;

/// How well a sequence fits one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassScore {
    /// The class.
    pub class: String,
    /// The log-odds of the probability. With a named kernel it is the machine's score instead, whose
    /// margins are at 1 and -1.
    pub score: f64,
    /// The chance that the sequence, or its best-fitting domain, belongs to the class.
    pub probability: f64,
}

/// A stretch of a sequence that has a class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassDomain {
    /// Its first and last residue, counted from 1.
    pub range: [usize; 2],
    /// Its class. Where classes overlap, a domain is listed once for each.
    pub class: String,
    /// The chance that it belongs to that class.
    pub probability: f64,
    /// The id of the member of the class that it resembles most, if it resembles any.
    pub nearest: Option<String>,
}

/// The classes of one sequence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Classification {
    /// The likeliest class, if that is likelier right than wrong. With a named kernel it need only
    /// be likelier than none.
    pub class: Option<String>,
    /// The chance that it belongs to no class.
    pub none_probability: f64,
    /// The likeliest classes, in order.
    pub ranking: Vec<ClassScore>,
    /// The id of the member of the first class that it resembles most, if it resembles any.
    #[serde(default)]
    pub nearest: Option<String>,
    /// Its domains that have a class, along the chain.
    #[serde(default)]
    pub domains: Vec<ClassDomain>,
}

/// One class as a stretch of a sequence fits it.
#[derive(Clone, Copy)]
pub(super) struct Choice<'a> {
    pub class: &'a str,
    pub score: f64,
    pub probability: f64,
    pub nearest: Option<&'a str>,
}

/// All classes as a stretch of a sequence fits them.
pub(super) struct Verdict<'a> {
    pub range: Range<usize>,
    pub choices: Vec<Choice<'a>>,
    pub none_probability: f64,
    /// What a class must pass to be chosen.
    pub least_probability: f64,
    /// How many classes may be chosen.
    pub most_chosen: usize,
}

impl Classification {
    /// Each class counts where it fits best. Without any verdict, the sequence fits no class.
    pub(super) fn of<'a>(verdicts: impl Iterator<Item = Verdict<'a>>, most_ranked: usize) -> Self {
        let (mut all, mut domains, mut none) = (Vec::new(), Vec::new(), 1.0_f64);
        let by_probability =
            |one: &Choice, other: &Choice| other.probability.total_cmp(&one.probability);
        for Verdict { range, mut choices, none_probability, least_probability, most_chosen } in
            verdicts
        {
            choices.sort_by(by_probability);
            let best = choices
                .iter()
                .take(most_chosen)
                .take_while(|best| best.probability > least_probability);
            domains.extend(best.map(|best| ClassDomain {
                range: [range.start + 1, range.end],
                class: best.class.into(),
                probability: decimals(best.probability, 4),
                nearest: best.nearest.map(Into::into),
            }));
            all.extend(choices.into_iter().take(most_ranked.max(1)));
            none = none.min(none_probability);
        }
        all.sort_by(by_probability);
        let shown = |choice: &Choice| ClassScore {
            class: choice.class.into(),
            score: decimals(choice.score, 4),
            probability: decimals(choice.probability, 4),
        };
        let ranked = all.iter().unique_by(|choice| choice.class);
        Self {
            class: all.first().filter(|_| !domains.is_empty()).map(|best| best.class.into()),
            none_probability: decimals(none, 4),
            ranking: ranked.take(most_ranked).map(shown).collect(),
            nearest: all.first().and_then(|best| best.nearest).map(Into::into),
            domains,
        }
    }
}
