//! Pages and SVG files as text. `scripts/check_page.py` uses a page in a browser.

use sheetgram::formats::input;

use crate::proteins::{MEANDER, dssp, scratch, sequence};

#[test]
fn pictures_are_the_same_on_any_workers_and_leave_the_records_alone() {
    let scratch = scratch();
    for method in ["", "--grammar meander.json --probabilities"] {
        let command = format!("predict known.fasta {method}");
        let records = scratch.run(&format!("{command} --html one.html --svg one --threads 1")).ok();
        assert_eq!(records, scratch.run(&command).ok());
        scratch.run(&format!("{command} --html many.html --svg many --threads 3")).ok();
        #[cfg(feature = "mpi")]
        scratch.run_on(3, &format!("{command} --html many.html --svg many")).ok();
        scratch.shell("cmp one.html many.html && diff -r one many").ok();
    }
    let ladder = scratch.read("one/1-1meaA-ladder.svg");
    assert!(ladder.contains("<line class=\"bridge"));
    assert!(scratch.read("one.html").contains(ladder.split_once("</rect>").unwrap().1.trim_end()));
}

#[test]
fn pairs_are_marked_right_wrong_and_missed() {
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
        ["right", "wrong", "missed"].map(|mark| picture.matches(&format!("bridge {mark}")).count())
    };
    assert_eq!(
        ["ladder", "true-ladder", "map", "topology"].map(marks),
        [[12, 3, 0], [12, 0, 4], [12, 3, 4], [3, 0, 0]]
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
    assert!(
        input::files_in(&scratch.path("out"))
            .unwrap()
            .contains(&scratch.path("out/1-______x-map.svg"))
    );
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
