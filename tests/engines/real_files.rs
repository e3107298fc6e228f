//! The readers on real files, and bridges from coordinates against those of published DSSP files.

use std::path::{Path, PathBuf};

use crate::formats::{input, structures};
use crate::protein::{Bridge, Chain};

use crate::formats::sequences::alignment;
use crate::formats::tables::chain_list;

fn data(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("SHEETGRAM_DATA").expect("it names the data folder")).join(name)
}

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
    for (folder, ending, least) in
        [("pdbselect25", "dssp.gz", 3_200), ("paper-proteins", "dssp", 470)]
    {
        let (folder, mut totals) = (data(folder), [0; 3]);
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
    for (coordinates, dssp) in [
        ("1cbs.cif.gz", "formats/dssp/1cbs.dssp"),
        ("2BEG.pdb.gz", "formats/dssp/2BEG.dssp"),
        ("9rnt-mkdssp4.cif.gz", "paper-proteins/dssp/9rnt.dssp"),
    ] {
        let [own, published] = [&format!("formats/structures/{coordinates}"), dssp].map(|file| {
            let records = crate::Record::of_structure(data(file)).unwrap();
            Vec::from_iter(records.into_iter().map(|record| (record.pairing(), record.sequence)))
        });
        assert_eq!(own, published);
    }
}

#[test]
#[ignore = "needs the data folder"]
fn every_list_and_alignment_is_read() {
    let files = |folder: &str| input::files_in(&data(folder)).unwrap();
    let lists = files("formats/lists").into_iter().chain([data("pdbselect25/pdb_select25.txt")]);
    assert_eq!(
        Vec::from_iter(lists.map(|path| input::read(&path, chain_list::read).unwrap().len())),
        [3940, 15139, 5299]
    );
    for path in [files("formats/a3m"), files("formats/stockholm")].concat() {
        assert!(input::read(&path, alignment::read).unwrap().rows.len() > 2);
    }
}
