//! Pictures of proteins and grammars, as SVG.

mod canvas;
mod ladder;
mod map;
mod plot;
mod rules;
mod sequence;
mod topology;
mod tree;
mod view;

use canvas::Block;
pub use canvas::Picture;
pub(super) use canvas::STYLE;
use maud::html;
pub use plot::benchmark_plot;
pub use rules::{MOST_DRAWN_NODES, grammar_picture};
use view::View;

use super::{printable, sheet_text};
use crate::error::Error;
use crate::evaluate::check_same_sequence;
use crate::formats::record::Record;

impl Record {
    /// Its pictures. Given the true record, they mark right, wrong and missed pairs.
    pub fn pictures(&self, truth: Option<&Self>) -> Result<Vec<Picture>, Error> {
        self.check()?;
        truth.map_or(Ok(()), |truth| truth.check().and(check_same_sequence(self, truth)))?;
        Ok(of_protein(self, truth))
    }
}

/// The same for records that were checked.
pub fn of_protein(record: &Record, truth: Option<&Record>) -> Vec<Picture> {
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
    let keyed =
        |block: Option<Block>, verdicts: &[&str]| {
            let entry = |verdict: &&str| {
                (html! { path class={"key " (verdict)} d="M0 6h24" {} }, verdict.to_string())
            };
            block.map(|block| {
                if truth.is_some() { block.with_key(verdicts.iter().map(entry)) } else { block }
            })
        };
    let (of_own, of_truth) = (&["right", "wrong"], &["right", "missed"]);
    let all = [
        ("topology", "Topology", keyed(topology::draw(&view), of_own)),
        (
            "true-topology",
            "True topology",
            keyed(truth.as_ref().and_then(topology::draw), of_truth),
        ),
        ("ladder", "Residues and their bridges", keyed(ladder::draw(&view), of_own)),
        ("true-ladder", "True bridges", keyed(truth.as_ref().and_then(ladder::draw), of_truth)),
        ("sequence", shade, Some(sequence::draw(&view, truth.as_ref()))),
        ("map", map, keyed(Some(map::draw(&view, truth.as_ref())), &["right", "wrong", "missed"])),
    ];
    let origin = format!("{}. {}", printable(&record.id), sheet_text::origin(record));
    let picture = |(name, caption, block): (_, _, Option<Block>)| {
        Some(Picture { name, caption, origin: origin.clone(), block: block? })
    };
    all.into_iter().filter_map(picture).collect()
}
