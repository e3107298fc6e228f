//! `train fragment`

use crate::proteins::{self, Ladder, MEANDER_STRANDS, dssp, scratch, sequence};

#[test]
fn a_fragment_finds_its_own_sheet_in_every_order_and_orientation() {
    let scratch = scratch();
    let sheets: [(&[Ladder], usize); 7] = [
        (&[(3, 18, 6, -1)], 0),
        (&[(3, 13, 5, 1)], 1),
        (&[(3, 17, 5, -1), (13, 24, 5, 1)], 1),
        (&[(3, 13, 5, 1), (3, 28, 5, -1)], 1),
        (&[(3, 39, 5, -1), (3, 17, 5, -1), (13, 28, 5, -1)], 1),
        (proteins::MEANDER, 1),
        (proteins::PARALLEL, 3),
    ];
    for (ladders, rank) in sheets {
        scratch.write("1key.dssp", dssp(&sequence(3), ladders));
        scratch.run("annotate 1key.dssp --format fasta -o key.fasta").ok();
        let truth = scratch.run("annotate 1key.dssp --format jsonl").records();
        for options in
            ["", "--copies 3 --inserts 0.01 --loops trained", "--clusters --loops uniform"]
        {
            let trained = scratch.run(&format!("train fragment --structure 1key.dssp --max-rank 3 --pseudocounts 1 {options} -o key.json"));
            assert!(
                trained.stderr.contains(&format!("rank {rank}, 0 homologs")),
                "{}",
                trained.stderr
            );
            let found =
                scratch.run("predict key.fasta --grammar key.json --format jsonl").records();
            assert_eq!(
                (&found[0].strands, &found[0].bridges),
                (&truth[0].strands, &truth[0].bridges),
                "{ladders:?} with {options}"
            );
        }
    }
}

#[test]
fn the_chosen_piece_is_named_and_fits_the_rank() {
    let scratch = scratch();
    let run = scratch.run("train fragment --structure dssp/1mea.dssp --alignment a3m/1MEAA.a3m");
    assert!(
        run.stderr.contains(&format!("strands {MEANDER_STRANDS}, 16 bridges, rank 1, 20 homologs")),
        "{}",
        run.stderr
    );
    assert!(
        scratch
            .run("train fragment --structure dssp/2par.dssp")
            .stderr
            .contains("strands 3-7,13-17, 5 bridges, rank 1")
    );
}

#[test]
fn a_range_may_be_part_of_a_strand() {
    let scratch = scratch();
    scratch.run("train fragment --structure dssp/1mea.dssp --strands 14-20,3-6 --pseudocounts 1 -o part.json").ok();
    let record =
        scratch.run("predict known.fasta --grammar part.json --format jsonl").records().remove(0);
    assert_eq!(record.strands, [[3, 6], [14, 20]]);
    assert_eq!(
        Vec::from_iter(record.bridges.iter().map(|bridge| (bridge.i, bridge.j))),
        [(3, 20), (4, 19), (5, 18), (6, 16)]
    );
}

#[test]
fn the_bridges_that_close_a_barrel_are_left_out_and_named() {
    let scratch = scratch();
    scratch.write(
        "1bar.dssp",
        dssp(&sequence(3), &[(3, 17, 5, -1), (13, 28, 5, -1), (24, 39, 5, -1), (3, 37, 3, -1)]),
    );
    let run = scratch.run("train fragment --structure 1bar.dssp");
    assert!(
        run.stderr.contains("bridges 3-37, 4-36, 5-35 fit no row")
            && run.stderr.contains("15 bridges"),
        "{}",
        run.stderr
    );
}

#[test]
fn the_seed_alone_decides_how_copies_start() {
    let scratch = scratch();
    let train = |seed: u64| {
        scratch.run(&format!("train fragment --structure dssp/1mea.dssp --alignment a3m/1MEAA.a3m --copies 2 --seed {seed}")).json()
    };
    assert_eq!(train(5), train(5));
    assert_ne!(train(5)["lexicon"], train(6)["lexicon"]);
}

#[test]
fn clusters_are_shown_with_the_rows() {
    let scratch = scratch();
    let trained = scratch
        .run("train fragment --structure dssp/1mea.dssp --alignment a3m/1MEAA.a3m --clusters");
    scratch.write("clustered.json", &trained.stdout);
    let classes = trained.json()["lexicon"]["p3"].as_object().unwrap().clone();
    assert!(
        classes.len() < 20 && classes.keys().map(String::len).sum::<usize>() == 20,
        "{classes:?}"
    );
    let shown = scratch.run("grammar show clustered.json").ok();
    assert!(
        shown.contains("p3: {") && shown.contains("rule  1 ↓       2 ↑       3 ↓       4 ↑"),
        "{shown}"
    );
}
