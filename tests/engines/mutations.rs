//! No reader panics on a damaged sample. `scripts/fuzz` does the same for longer, and with guidance.

use std::path::Path;

use crate::formats::input;
use fastrand::Rng;

use crate::readers;

fn damaged(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
    const PIECES: [&str; 10] =
        ["", "0", "9", "-", " ", "\n", "\"", "é", "1e99", "99999999999999999999"];
    let start = rng.usize(..sample.len());
    let end =
        if rng.u8(..8) == 0 { sample.len() } else { (start + rng.usize(..3)).min(sample.len()) };
    [&sample[..start], PIECES[rng.usize(..PIECES.len())].as_bytes(), &sample[end..]].concat()
}

#[test]
fn every_reader_accepts_its_samples_and_survives_their_damage() {
    let (samples, mut rng) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples"), Rng::with_seed(1));
    assert_eq!(input::folders_in(&samples).unwrap().len(), readers::ALL.len());
    for (name, read) in readers::ALL {
        for path in input::files_in(&samples.join(name)).unwrap() {
            let sample = std::fs::read(&path).unwrap();
            assert!(read(&sample).is_some(), "{}", path.display());
            let refused = (0..100).filter(|_| read(&damaged(&sample, &mut rng)).is_none()).count();
            assert!(refused > 0, "{}", path.display());
        }
    }
}
