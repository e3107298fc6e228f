//! Predicted classes, and the results of the benchmark.

use serde::Serialize;

use super::printable;
use crate::formats::tables::table;
use crate::homology::classify::{Classification, ClassifierSettings, FamilyResult};
use crate::protein::Sequence;

/// The first line of a table of [`prediction_rows`].
pub const PREDICTION_HEADER: &str = "id\tclass\tprobability\tscore\tis_chosen\tsettings\n";

/// One line for a sequence: its answer, then the other choices.
pub fn prediction_text(id: &str, prediction: &Classification) -> String {
    let mut choices: Vec<String> = prediction
        .ranking
        .iter()
        .map(|ranked| format!("{} {:.3}", ranked.class, ranked.probability))
        .collect();
    let place = if prediction.class.is_some() { choices.len() } else { 0 };
    choices.insert(place, format!("none of these {:.3}", prediction.none_probability));
    printable(&format!("{id}: {}", choices.join(", "))) + "\n"
}

/// A row for each ranked class, and one with an empty class for none of them. The first
/// has the settings of the classifier.
pub fn prediction_rows(
    id: &str,
    prediction: &Classification,
    settings: &ClassifierSettings,
) -> String {
    let mut settings =
        serde_json::json!({"sheetgram": crate::VERSION, "settings": settings}).to_string();
    let mut row = |class: Option<&String>, probability: f64, score: String| {
        let is_chosen = (class == prediction.class.as_ref()).to_string();
        let (class, probability) = (class.map_or("", String::as_str), probability.to_string());
        table::line([id, class, &probability, &score, &is_chosen, &std::mem::take(&mut settings)])
    };
    let ranked = prediction
        .ranking
        .iter()
        .map(|ranked| row(Some(&ranked.class), ranked.probability, ranked.score.to_string()));
    String::from_iter(ranked) + &row(None, prediction.none_probability, String::new())
}

/// A prediction with the id of its sequence and the settings of its classifier, as JSON.
pub fn prediction_json(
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
