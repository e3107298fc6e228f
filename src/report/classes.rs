//! Predicted classes, and the results of the benchmark.

use serde::Serialize;
use svg::node::element::{Line, Polyline, Text};

use super::printable;
use crate::classify::{FamilyResult, Prediction};
use crate::formats::table;

/// The first line of a table of [`prediction_rows`].
pub const PREDICTION_HEADER: &str = "id\tclass\tprobability\tscore\tis_chosen\n";

/// One line for a sequence: its answer, then the other choices.
pub fn prediction_text(id: &str, prediction: &Prediction) -> String {
    let mut choices: Vec<String> = prediction
        .ranking
        .iter()
        .map(|ranked| format!("{} {:.3}", ranked.class, ranked.probability))
        .collect();
    let place = if prediction.class.is_some() { choices.len() } else { 0 };
    choices.insert(place, format!("none of these {:.3}", prediction.none_probability));
    printable(&format!("{id}: {}", choices.join(", "))) + "\n"
}

/// A row for each ranked class, and one with an empty class for none of them.
pub fn prediction_rows(id: &str, prediction: &Prediction) -> String {
    let row = |class: Option<&String>, probability: f64, score: String| {
        let is_chosen = (class == prediction.class.as_ref()).to_string();
        table::line([
            id,
            class.map_or("", String::as_str),
            &probability.to_string(),
            &score,
            &is_chosen,
        ])
    };
    let ranked = prediction
        .ranking
        .iter()
        .map(|ranked| row(Some(&ranked.class), ranked.probability, ranked.score.to_string()));
    ranked.chain([row(None, prediction.none_probability, String::new())]).collect()
}

/// A prediction with the id of its sequence, as JSON.
pub fn prediction_json(id: &str, prediction: &Prediction) -> String {
    #[derive(Serialize)]
    struct Named<'a> {
        id: &'a str,
        #[serde(flatten)]
        prediction: &'a Prediction,
    }
    serde_json::to_string(&Named { id, prediction }).expect("a prediction is plain data")
}

/// The mean ROC and the mean ROC50.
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
    let rows = families
        .iter()
        .map(|own| row(&own.family, own.positives.to_string(), [own.roc, own.roc50]));
    [table::line(["family", "positives", "roc", "roc50"])]
        .into_iter()
        .chain(rows)
        .chain([row("mean", String::new(), means(families))])
        .collect()
}

/// The paper's Figures 1 and 2 as SVG: how many families reach each ROC50.
pub fn benchmark_plot(families: &[FamilyResult]) -> String {
    let count = families.len();
    let point = |roc50: f64, families: usize| {
        (60.0 + 400.0 * roc50, 330.0 - 290.0 * families as f64 / count as f64)
    };
    let label = |text: String, (x, y): (f64, f64), anchor: &str| {
        Text::new(text).set("x", x).set("y", y).set("text-anchor", anchor)
    };
    let rule = |(x1, y1): (f64, f64), (x2, y2): (f64, f64)| {
        Line::new().set("x1", x1).set("y1", y1).set("x2", x2).set("y2", y2).set("stroke", "#ddd")
    };
    let mut plot = svg::Document::new()
        .set("viewBox", (0, 0, 480, 380))
        .set("font-family", "sans-serif")
        .set("font-size", 13)
        .set("style", "background: white");
    for roc50 in (0..=5).map(|fifth| f64::from(fifth) / 5.0) {
        plot = plot.add(rule(point(roc50, 0), point(roc50, count))).add(label(
            roc50.to_string(),
            (point(roc50, 0).0, 348.0),
            "middle",
        ));
    }
    for families in (0..=count).step_by(
        10_usize.pow((count / 2).max(1).ilog10())
            * if count.to_string().starts_with('1') { 2 } else { 1 },
    ) {
        plot = plot.add(rule(point(0.0, families), point(1.0, families))).add(label(
            families.to_string(),
            (54.0, point(0.0, families).1 + 4.0),
            "end",
        ));
    }
    let mut scores: Vec<f64> = families.iter().map(|family| family.roc50).collect();
    scores.sort_by(f64::total_cmp);
    let steps = scores
        .iter()
        .enumerate()
        .flat_map(|(below, &roc50)| [point(roc50, count - below), point(roc50, count - below - 1)]);
    let points: Vec<String> = [point(0.0, count)]
        .into_iter()
        .chain(steps)
        .map(|(x, y)| format!("{x:.1},{y:.1}"))
        .collect();
    plot.add(
        Polyline::new()
            .set("points", points.join(" "))
            .set("fill", "none")
            .set("stroke", "#1f5fa8")
            .set("stroke-width", 2),
    )
    .add(label(
        format!("Mean ROC50 {:.3} over {count} families", means(families)[1]),
        (260.0, 24.0),
        "middle",
    ))
    .add(label("ROC50".into(), (260.0, 370.0), "middle"))
    .add(
        label("families that reach it".into(), (-185.0, 20.0), "middle")
            .set("transform", "rotate(-90)"),
    )
    .to_string()
}
