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

pub use canvas::Picture;
pub(super) use canvas::STYLE;
pub use plot::benchmark_plot;
pub use rules::{MOST_DRAWN_NODES, grammar_picture};
use view::View;

use crate::formats::record::Record;

/// Every picture of a protein. Given the truth, which must have the same sequence, they mark right,
/// wrong and missed pairs.
///
/// ```
/// use sheetgram::{formats::record::Record, report::pictures};
/// use sheetgram::protein::{Bridge, Orientation, Pairing, Sequence};
///
/// let hairpin = [(1, 9), (2, 8), (3, 7)].map(|(i, j)| Bridge::new(i, j, Orientation::Antiparallel));
/// let record = Record::new(&Sequence::from_text("demo", "SWTWENGKWTWK")?, &Pairing::new([], hairpin.into()));
/// let topology = pictures::of_protein(&record, None).into_iter().find(|picture| picture.name == "topology");
/// assert!(topology.unwrap().file().starts_with("<svg"));
/// # Ok::<(), sheetgram::protein::SequenceError>(())
/// ```
pub fn of_protein(record: &Record, truth: Option<&Record>) -> Vec<Picture> {
    let (own, truth) = View::both(record, truth);
    let shade = match record.strand_probabilities {
        Some(_) => "Sequence, shaded by the probability of a strand",
        None => "Sequence",
    };
    let map = match record.bridges.iter().any(|bridge| bridge.probability.is_some()) {
        true => "Pair probabilities above the diagonal, bridges below",
        false => "Bridges",
    };
    let all = [
        ("topology", "Topology", topology::draw(&own)),
        ("true-topology", "True topology", truth.as_ref().and_then(topology::draw)),
        ("ladder", "Residues and their bridges", ladder::draw(&own)),
        ("true-ladder", "True bridges", truth.as_ref().and_then(ladder::draw)),
        ("sequence", shade, Some(sequence::draw(&own, truth.as_ref()))),
        ("map", map, Some(map::draw(&own, truth.as_ref()))),
    ];
    all.into_iter()
        .filter_map(|(name, caption, block)| Some(Picture { name, caption, block: block? }))
        .collect()
}
