//! Predicted classes, and the results of the benchmark.

use itertools::Itertools;
use serde::Serialize;

use super::{TableFormat, printable};
use crate::formats::tables::table;
use crate::homology::classify::{
    ClassDomain, Classification, Classifier, ClassifierSettings, FamilyResult,
};
use crate::protein::Sequence;

/// The first line of a table of predictions.
pub const PREDICTION_HEADER: &str =
    "id\tclass\tprobability\tscore\tis_chosen\tsettings\tnearest\tranges\n";

/// What is written for one sequence.
pub fn prediction(
    format: TableFormat,
    sequence: &Sequence,
    prediction: &Classification,
    settings: &ClassifierSettings,
) -> String {
    match format {
        TableFormat::Text => prediction_text(sequence, prediction),
        TableFormat::Tsv => prediction_rows(&sequence.id, prediction, settings),
        TableFormat::Json | TableFormat::Jsonl => prediction_json(sequence, prediction, settings),
    }
}

impl Classifier {
    /// What it has said of a sequence, as one line of `classify predict --format jsonl`.
    pub fn to_json(&self, sequence: &Sequence, classification: &Classification) -> String {
        prediction_json(sequence, classification, self.settings())
    }
}

fn range(ClassDomain { range: [first, last], .. }: &ClassDomain) -> String {
    format!("{first}-{last}")
}

/// A line with the answer and the other choices. A sequence that is more than one domain has a line
/// for each below it.
fn prediction_text(sequence: &Sequence, prediction: &Classification) -> String {
    let Classification { class, none_probability, ranking, nearest, domains } = prediction;
    let choice = |class: &str, probability: f64, nearest: Option<&String>| {
        let nearest = nearest.map(|id| format!(" (nearest: {id})")).unwrap_or_default();
        format!("{class} {probability:.3}{nearest}")
    };
    let nearest = [nearest.as_ref()].into_iter().chain(std::iter::repeat(None));
    let ranked = ranking.iter().zip(nearest);
    let mut choices =
        Vec::from_iter(ranked.map(|(one, nearest)| choice(&one.class, one.probability, nearest)));
    let place =
        ranking.iter().filter(|one| class.is_some() || one.probability > *none_probability).count();
    choices.insert(place, choice("none of these", *none_probability, None));
    let doubt = if class.is_none() && place > 0 { "unsure; " } else { "" };
    let mut lines = vec![format!("{}: {doubt}{}", sequence.id, choices.join(", "))];
    let covered = |domain: &ClassDomain| domain.range[1] + 1 - domain.range[0];
    if domains.iter().any(|domain| 10 * covered(domain) < 9 * sequence.residues.len()) {
        lines.extend(domains.iter().map(|domain| {
            format!(
                "  {}: {}",
                range(domain),
                choice(&domain.class, domain.probability, domain.nearest.as_ref())
            )
        }));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// A row for each class that is ranked or has a domain, and one with an empty class for none of
/// them. The first has the settings of the classifier.
fn prediction_rows(id: &str, prediction: &Classification, settings: &ClassifierSettings) -> String {
    let mut settings =
        serde_json::json!({"sheetgram": crate::VERSION, "settings": settings}).to_string();
    let mut nearest = prediction.nearest.as_ref();
    let mut row = |class: Option<&String>, probability: f64, score: String| {
        let domains = prediction.domains.iter().filter(|domain| Some(&domain.class) == class);
        let is_chosen = class == prediction.class.as_ref() || domains.clone().next().is_some();
        let nearest =
            nearest.take().or_else(|| domains.clone().find_map(|domain| domain.nearest.as_ref()));
        table::line([
            id,
            class.map_or("", String::as_str),
            &probability.to_string(),
            &score,
            &is_chosen.to_string(),
            &std::mem::take(&mut settings),
            nearest.map_or("", String::as_str),
            &domains.map(range).join(","),
        ])
    };
    let ranked =
        prediction.ranking.iter().map(|one| (&one.class, one.probability, one.score.to_string()));
    let domains = prediction
        .domains
        .iter()
        .sorted_by(|one, other| other.probability.total_cmp(&one.probability));
    let classes =
        ranked.chain(domains.map(|domain| (&domain.class, domain.probability, String::new())));
    let rows = classes
        .unique_by(|class| class.0)
        .map(|(class, probability, score)| row(Some(class), probability, score));
    String::from_iter(rows) + &row(None, prediction.none_probability, String::new())
}

/// A prediction with the id of its sequence and the settings of its classifier, as JSON.
fn prediction_json(
    sequence: &Sequence,
    prediction: &Classification,
    settings: &ClassifierSettings,
) -> String {
    #[derive(Serialize)]
    struct Named<'a> {
        id: &'a str,
        #[serde(skip_serializing_if = "str::is_empty")]
        description: &'a str,
        #[serde(flatten)]
        prediction: &'a Classification,
        sheetgram: &'a str,
        settings: &'a ClassifierSettings,
    }
    let Sequence { id, description, .. } = sequence;
    serde_json::to_string(&Named {
        id,
        description,
        prediction,
        sheetgram: crate::VERSION,
        settings,
    })
    .expect("a prediction is plain data")
}

pub fn means(families: &[FamilyResult]) -> [f64; 2] {
    let mean = |measure: fn(&FamilyResult) -> f64| {
        families.iter().map(measure).sum::<f64>() / families.len() as f64
    };
    [mean(|family| family.roc), mean(|family| family.roc50)]
}

/// A row for each family, and one for the means.
pub fn benchmark_table(families: &[FamilyResult]) -> String {
    let row = |name: &str, positives: String, [roc, roc50]: [f64; 2]| {
        table::line([printable(name), positives, format!("{roc:.4}"), format!("{roc50:.4}")])
    };
    let rows = families.iter().map(|result| {
        row(&result.family, result.positives.to_string(), [result.roc, result.roc50])
    });
    [table::line(["family", "positives", "roc", "roc50"])]
        .into_iter()
        .chain(rows)
        .chain([row("mean", String::new(), means(families))])
        .collect()
}
