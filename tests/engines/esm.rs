//! The forward pass against numbers from `transformers`, which `bench/language_peer.py` printed.

use crate::esm::{Encoder, Hub, Precision, Size};
use crate::protein::Sequence;
use crate::runtime::Vectors;
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    sequence: String,
    embeddings: Samples,
    maps: Samples,
}

#[derive(Deserialize)]
struct Samples {
    step: usize,
    values: Vec<f32>,
}

impl Samples {
    /// The length of the differences, over that of the values.
    fn error(&self, all: &[f32]) -> f32 {
        assert_eq!(all.len().div_ceil(self.step), self.values.len());
        let differences =
            all.iter().step_by(self.step).zip(&self.values).map(|(own, other)| own - other);
        let squares =
            [differences.map(|x| x * x).sum::<f32>(), self.values.iter().map(|x| x * x).sum()];
        (squares[0] / squares[1]).sqrt()
    }
}

fn check(size: Size, reference: &str, all_vectors: &[Vectors]) {
    let reference: Reference = serde_json::from_str(reference).unwrap();
    let codes = Sequence::from_text("", &reference.sequence).unwrap().codes();
    let pairs = codes.len() * (codes.len() - 1) / 2;
    for (&vectors, (precision, tolerance)) in
        itertools::iproduct!(all_vectors, [(Precision::Full, 1e-4), (Precision::Int8, 0.06)])
    {
        let encoder =
            Encoder::new(Hub::from_environment().weights(size, precision).unwrap(), vectors);
        let mut maps = Vec::new();
        let mut keep = |layer: &[f32]| {
            layer.chunks(layer.len() / 20).for_each(|map| maps.extend(&map[..pairs]))
        };
        let embeddings = encoder.read(&codes, Some(&mut keep));
        let errors = [reference.embeddings.error(&embeddings), reference.maps.error(&maps)];
        println!("{size:?} {precision:?} {}: {errors:?}", vectors.name());
        assert!(errors.iter().all(|&error| error < tolerance));
    }
}

#[test]
#[ignore = "downloads 31 MB"]
fn the_smallest_model_agrees_at_every_vector_width() {
    check(Size::M8, include_str!("esm/esm2-8m.json"), &Vectors::available());
}

#[test]
#[ignore = "downloads 3.3 GB"]
fn the_larger_models_agree() {
    check(Size::M35, include_str!("esm/esm2-35m.json"), &[Vectors::widest()]);
    check(Size::M150, include_str!("esm/esm2-150m.json"), &[Vectors::widest()]);
    check(Size::M650, include_str!("esm/esm2-650m.json"), &[Vectors::widest()]);
}
