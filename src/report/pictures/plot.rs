//! How many families reach each ROC50, as in Figures 1 and 2 of Kuksa, Huang and Pavlovic.

use itertools::Itertools;
use maud::html;

use super::canvas::{Block, Picture, ticks};
use super::style::{END, GRID};
use crate::homology::classify::FamilyResult;
use crate::report::classes::means;

pub fn benchmark_plot(families: &[FamilyResult]) -> Picture {
    let count = families.len();
    let x = |roc50: f64| (60.0 + 400.0 * roc50).round();
    let y = |families: usize| 330 - 290 * families / count.max(1);
    let scores = families.iter().map(|family| family.roc50).sorted_by(f64::total_cmp);
    let steps: String = (1..)
        .zip(scores)
        .map(|(below, roc50)| format!("H{}V{}", x(roc50), y(count - below)))
        .collect();
    let body = html! {
        @for roc50 in (0..=5).map(|fifth| f64::from(fifth) / 5.0) {
            path style=(GRID) d={"M" (x(roc50)) " 40V330"} {}
            text x=(x(roc50)) y="348" { (roc50) }
        }
        @for families in ticks(count).chain([0]) {
            path style=(GRID) d={"M60 " (y(families)) "H460"} {}
            text style=(END) x="54" y=(y(families) + 4) { (families) }
        }
        path fill="none" stroke="#1f5fa8" stroke-width="2" d={"M60 40" (steps)} {}
        text x="260" y="24" { (format!("Mean ROC50 {:.3} over {count} families", means(families)[1])) }
        text x="260" y="370" { "ROC50" }
        g transform="rotate(-90)" { text x="-185" y="20" { "families that reach it" } }
    };
    Picture {
        name: "benchmark",
        caption: "Families by ROC50",
        origin: String::new(),
        block: Block { size: [480, 380], body },
    }
}
