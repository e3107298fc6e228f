//! Bridges from coordinates against those of the published DSSP files.

use std::path::Path;

use crate::formats::{input, structures};
use crate::protein::{Bridge, Chain};

use super::scratch;

/// Our bridges, those of DSSP that the coordinates could show, and those that are both.
fn compare(own: &Chain, published: &Chain) -> [usize; 3] {
    // Some coordinate files lack residues that DSSP saw, so residues are matched by their α carbons.
    // Two locations of one are nearer than those of neighbours, which are 3.8 Å apart.
    let place = |at: &[f32; 3]| {
        let is_there =
            |own: &[f32; 3]| (0..3).map(|axis| (own[axis] - at[axis]).powi(2)).sum::<f32>() < 7.0;
        own.trace.iter().flatten().position(is_there)
    };
    let places: Vec<Option<usize>> = published.trace.iter().flatten().map(place).collect();
    let visible = |at: usize| places[at - 1].and(places[at + 1]).and(places[at]);
    let bridges = published.pairing.bridges.iter();
    let expected = Vec::from_iter(bridges.filter_map(|bridge| {
        Some(Bridge::new(visible(bridge.i)?, visible(bridge.j)?, bridge.orientation))
    }));
    [
        own.pairing.bridges.len(),
        expected.len(),
        expected.iter().filter(|bridge| own.pairing.bridges.contains(bridge)).count(),
    ]
}

#[test]
#[ignore = "needs the data folder"]
fn bridges_are_those_of_dssp() {
    let scratch = scratch();
    for (folder, ending, least) in
        [("data/pdbselect25", "dssp.gz", 3_200), ("data/paper-proteins", "dssp", 470)]
    {
        let (folder, mut totals) = (scratch.path(folder), [0; 3]);
        let chains = |path: &Path| structures::read_file(path, None).unwrap().chains;
        for file in input::files_in(&folder.join("structures")).unwrap() {
            let published = chains(
                &folder.join(format!("dssp/{}.{ending}", input::stem(&file)[..4].to_lowercase())),
            );
            for own in chains(&file) {
                let counts =
                    compare(&own, published.iter().find(|other| other.name == own.name).unwrap());
                totals = [0, 1, 2].map(|kind| totals[kind] + counts[kind]);
            }
        }
        let [own, expected, shared] = totals;
        assert!(shared > least && 100 * shared >= 99 * own.max(expected), "{totals:?}");
    }
}

#[test]
#[ignore = "needs the data folder"]
fn the_sample_files_give_what_their_dssp_files_give() {
    let scratch = scratch();
    let annotate =
        |file: &str| scratch.run(&format!("annotate data/{file} --format jsonl")).records();
    for (coordinates, dssp) in [
        ("1cbs.cif.gz", "formats/dssp/1cbs.dssp"),
        ("2BEG.pdb.gz", "formats/dssp/2BEG.dssp"),
        ("9rnt-mkdssp4.cif.gz", "paper-proteins/dssp/9rnt.dssp"),
    ] {
        let [own, published] = [&format!("formats/structures/{coordinates}"), dssp].map(|file| {
            Vec::from_iter(
                annotate(file).into_iter().map(|record| (record.pairing(), record.sequence)),
            )
        });
        assert_eq!(own, published);
    }
}
