//! Pages and SVG files as text. `scripts/check_page.py` uses a page in a browser.

use crate::proteins::{MEANDER, dssp, scratch, sequence};

#[test]
fn pictures_are_the_same_on_any_workers_and_leave_the_records_alone() {
    let scratch = scratch();
    for method in ["", "--grammar meander.json --probabilities"] {
        let command = format!("predict known.fasta {method}");
        scratch.shell("rm -rf one").ok();
        let records = scratch.run(&format!("{command} --html one.html --svg one --threads 1")).ok();
        assert_eq!(records, scratch.run(&command).ok());
        let compare = "cmp one.html many.html && diff -r one many && rm -r many*";
        scratch.run(&format!("{command} --html many.html --svg many --threads 3")).ok();
        scratch.shell(compare).ok();
        #[cfg(feature = "mpi")]
        {
            scratch.run_on(3, &format!("{command} --html many.html --svg many")).ok();
            scratch.shell(compare).ok();
        }
    }
    let ladder = scratch.read("one/1-1meaA-ladder.svg");
    assert!(ladder.contains("<line class=\"bridge"));
    assert!(scratch.read("one.html").contains(ladder.split_once("</rect>").unwrap().1.trim_end()));
}

#[test]
fn a_slipped_ladder_is_marked_as_shifted_in_every_picture() {
    let scratch = scratch();
    // The last ladder, of four bridges, has slipped by one and lost one.
    scratch.write(
        "slipped/1mea.dssp",
        dssp(&sequence(1), &[&MEANDER[..4], &[(26, 39, 3, -1)]].concat()),
    );
    scratch.run("annotate dssp --format jsonl -o truth").ok();
    scratch.run("annotate slipped --format jsonl -o found").ok();
    scratch.run("draw found --truth truth --svg out --html page").ok();
    let marks = |kind: &str| {
        let picture = scratch.read(&format!("out/1-1meaA-{kind}.svg"));
        ["right", "shifted", "missed"]
            .map(|mark| picture.matches(&format!("bridge {mark}")).count())
    };
    assert_eq!(
        ["ladder", "true-ladder", "map", "topology"].map(marks),
        [[12, 3, 0], [12, 4, 0], [12, 3, 4], [2, 1, 0]]
    );
    assert!(scratch.read("page").contains("4 missed"));
    scratch.write("other.fasta", format!(">1meaA\n{}\n>new\nMKV\n", sequence(9)));
    let run = scratch.run("predict other.fasta --truth truth --html page");
    assert!(
        run.status == 1
            && run.stderr.contains("1meaA has another sequence")
            && run.stderr.contains("nothing for new")
    );
}

#[test]
fn ids_never_become_markup_or_paths() {
    let scratch = scratch();
    scratch.write(
        "odd.fasta",
        format!(">../../x\n{0}\n></script><b>\u{1}{1}\n{0}\n", sequence(1), "é".repeat(300)),
    );
    scratch.run("predict odd.fasta --html page --svg out").ok();
    assert!(
        !scratch.read("page").contains("<b>") && scratch.read("page").contains("&lt;/script&gt;")
    );
    assert!(scratch.list("out").contains(&scratch.path("out/1-______x-map.svg")));
    assert!(scratch.run("predict odd.fasta --html page -o page").stderr.contains("a file each"));
}

#[test]
fn a_grammar_is_drawn_with_the_parse_that_predict_finds() {
    let scratch = scratch();
    let residues = sequence(1) + "X";
    scratch.write("one.fasta", format!(">a\n{residues}"));
    let record =
        scratch.run("predict one.fasta --grammar meander.json --format jsonl").records().remove(0);
    let command = format!("grammar show meander.json --sequence {residues}");
    scratch.run(&format!("{command} -o rules.svg")).ok();
    let picture = scratch.read("rules.svg");
    assert!(
        record.strands.iter().all(|[first, last]| picture.contains(&format!(" {first}–{last}<")))
    );
    assert!(picture.contains(&format!(">{{{}}} 0.", &residues[2..3])));
    assert!(scratch.run(&command).ok().ends_with(&format!("yield      {residues}\n")));
}

#[test]
fn the_page_has_descriptions_and_failures_and_outlasts_a_closed_pipe() {
    let scratch = scratch();
    scratch.write("in.fasta", format!(">giant\n{}\n>last a kinase\nMKV\n", "MKV".repeat(20_000)));
    scratch.shell("$0 predict in.fasta --html page | true").ok();
    let page = scratch.read("page");
    assert!(page.contains("Failed: giant") && page.contains("last</a> <small>a kinase"));
}

#[test]
fn a_ring_is_cut_at_its_weakest_ladder() {
    let scratch = scratch();
    let ring = [
        (4, 13, 4, 1),
        (14, 23, 4, 1),
        (24, 33, 1, 1),
        (34, 43, 3, 1),
        (44, 53, 3, 1),
        (3, 54, 3, 1),
    ];
    scratch.write("ring.dssp", dssp(&sequence(1).repeat(2), &ring));
    scratch.shell("$0 annotate ring.dssp --format jsonl | $0 draw - --svg .").ok();
    let ghost =
        scratch.read("1-ringA-ladder.svg").split_once("class=\"ghost\"").unwrap().1.to_owned();
    assert_eq!(ghost.matches("<circle").count(), 4);
    assert!(ghost.contains(">C 23<") || ghost.contains(">D 33<"));
}

#[test]
fn a_pair_without_a_register_is_in_the_topology_but_not_among_the_ladders() {
    let scratch = scratch();
    let record = r#"{"id": "a", "sequence": "VKVGGVKVGGVKV", "strands": [[1, 3], [6, 8], [11, 13]],
        "bridges": [{"i": 1, "j": 8, "orientation": "antiparallel"}, {"i": 2, "j": 7, "orientation": "antiparallel"}],
        "strand_pairs": [{"first": 2, "second": 3, "orientation": "antiparallel", "probability": 0.6}]}"#;
    scratch.write("loose.json", record);
    scratch.run("draw loose.json --svg out").ok();
    let [topology, ladder] =
        ["topology", "ladder"].map(|kind| scratch.read(&format!("out/1-a-{kind}.svg")));
    assert_eq!(topology.matches("rotate(-90)").count(), 3);
    assert_eq!(topology.matches("stroke-dasharray:2,3").count(), 1);
    assert_eq!(ladder.matches("<circle").count(), 6);
}
