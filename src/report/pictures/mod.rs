//! Pictures of proteins and grammars, as SVG.

mod canvas;
mod ladder;
mod map;
mod plot;
mod rules;
mod sequence;
mod style;
mod topology;
mod tree;
mod view;

use canvas::Block;
pub use canvas::Picture;
use maud::html;
pub use plot::benchmark_plot;
pub use rules::{MOST_DRAWN_NODES, grammar_picture};
use style::Verdict::{self, Missed, Paired, Right, Shifted, Unobserved, Wrong};
use view::View;

use super::{printable, sheet_text};
use crate::error::Error;
use crate::evaluate::Comparison;
use crate::formats::record::Record;

impl Record {
    /// Its pictures. Given the true record of any form of the protein, they mark right, shifted,
    /// wrong and missed pairs.
    pub fn pictures(&self, truth: Option<&Self>) -> Result<Vec<Picture>, Error> {
        self.check()?;
        let compared = |truth: &Self| truth.check().and_then(|()| Comparison::new(self, truth));
        Ok(of_protein(self, truth.map(compared).transpose()?.as_ref()))
    }
}

/// The same for records that were checked.
pub fn of_protein(record: &Record, truth: Option<&Comparison>) -> Vec<Picture> {
    let lacks_residues = truth.is_some_and(|truth| truth.is_observed.contains(&false));
    let (view, truth) = View::both(record, truth);
    let shade = match record.strand_probabilities {
        Some(_) => "Sequence, shaded by the probability of a strand",
        None => "Sequence",
    };
    let map = if view.has_probabilities() {
        "Pair probabilities above the diagonal, bridges below"
    } else {
        "Bridges"
    };
    let keyed = |block: Option<Block>, verdicts: &[Verdict]| {
        let entry = |verdict: &Verdict| {
            (html! { path d="M0 6h24" style=(verdict.bond(None)) {} }, verdict.meaning().to_owned())
        };
        let entries =
            verdicts.iter().filter(|&&verdict| verdict != Unobserved || lacks_residues).map(entry);
        block.map(|block| if truth.is_some() { block.with_key(entries) } else { block })
    };
    let (of_own, of_truth) = (&[Wrong, Shifted, Right, Unobserved], &[Missed, Shifted, Right]);
    let all = [
        (
            "topology",
            "Topology",
            keyed(topology::draw(&view), &[Wrong, Shifted, Right, Paired, Unobserved]),
        ),
        (
            "true-topology",
            "True topology",
            keyed(truth.as_ref().and_then(topology::draw), &[Missed, Shifted, Right, Paired]),
        ),
        ("ladder", "Residues and their bridges", keyed(ladder::draw(&view), of_own)),
        ("true-ladder", "True bridges", keyed(truth.as_ref().and_then(ladder::draw), of_truth)),
        ("sequence", shade, Some(sequence::draw(&view, truth.as_ref()))),
        (
            "map",
            map,
            keyed(
                Some(map::draw(&view, truth.as_ref())),
                &[Wrong, Missed, Shifted, Right, Unobserved],
            ),
        ),
    ];
    let origin = format!("{}. {}", printable(&record.id), sheet_text::origin(record));
    let picture = |(name, caption, block): (_, _, Option<Block>)| {
        Some(Picture { name, caption, origin: origin.clone(), block: block? })
    };
    all.into_iter().filter_map(picture).collect()
}
