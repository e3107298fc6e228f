//! The default classifier, in which a search of the members joins the machines.

use fastrand::Rng;
use serde_json::{Value, json};
use sheetgram::Sequence;

use crate::kernels::{mutated, with_superfamilies};
use crate::proteins::{random_fasta, random_sequence};
use crate::support::Scratch;

fn predicted(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    serde_json::from_value(
        scratch.run(&format!("classify predict {arguments} --format json")).json(),
    )
    .unwrap()
}

/// Each domain's class, if it lies within ten residues of its range.
fn classes_at(record: &Value, ranges: &[[u64; 2]]) -> Vec<Value> {
    let domains = record["domains"].as_array().unwrap();
    assert_eq!(domains.len(), ranges.len(), "{record}");
    for (domain, range) in domains.iter().zip(ranges) {
        let is_near =
            |end: usize| domain["range"][end].as_u64().unwrap().abs_diff(range[end]) <= 10;
        assert!(is_near(0) && is_near(1), "{record}");
    }
    domains.iter().map(|domain| domain["class"].clone()).collect()
}

#[test]
fn the_built_in_classifier_places_each_domain() {
    let scratch = Scratch::with_examples();
    let proteins = Sequence::read(scratch.path("examples/proteins.fasta")).unwrap();
    let [ubiquitin, myoglobin] = [0, 2].map(|index| proteins[index].residues());
    let (tag, repeat, chance) =
        ("MGSSHHHHHHSSGLVPRGSH", ubiquitin.repeat(20), random_fasta([150; 8]));
    let made = format!(">fusion\n{tag}{ubiquitin}{myoglobin}\n>repeat\n{repeat}\n{chance}");
    scratch.write("made.fasta", made);
    let records = predicted(&scratch, "examples/proteins.fasta made.fasta");
    let classes = Vec::from_iter(records.iter().map(|record| record["class"].as_str()));
    assert_eq!(classes[..3], [Some("d.15.1"), Some("d.15.7"), Some("a.1.1")]);
    assert!(classes[5..].iter().all(Option::is_none), "{classes:?}");
    assert!(records[2]["nearest"].as_str().unwrap().starts_with('d'));
    assert_eq!(classes_at(&records[3], &[[21, 96], [97, 249]]), ["d.15.1", "a.1.1"]);
    let copies = Vec::from_iter((0..20).map(|copy| [76 * copy + 1, 76 * copy + 76]));
    assert_eq!(classes_at(&records[4], &copies), ["d.15.1"; 20]);

    let (start, end) = myoglobin.split_at(80);
    scratch.write("inserted.fasta", format!(">inserted\n{start}{ubiquitin}{end}\n"));
    let inserted = predicted(&scratch, "inserted.fasta").remove(0);
    assert_eq!(classes_at(&inserted, &[[1, 229], [81, 156]]), ["a.1.1", "d.15.1"]);

    let text = scratch.run("classify predict made.fasta").ok();
    assert!(text.lines().nth(2).unwrap().starts_with("  9") && text.contains(": a.1.1 "), "{text}");
    let table = scratch.run("classify predict made.fasta --top 1 --format tsv").ok();
    let chosen =
        table.lines().filter(|row| row.starts_with("fusion\t") && row.contains("\ttrue\t"));
    assert_eq!(chosen.filter(|row| row.rsplit('\t').next().unwrap().contains('-')).count(), 2);
}

#[test]
fn single_members_and_overlapping_classes_are_chosen() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(3));
    let known = [(); 4].map(|()| random_sequence(120, &mut rng));
    let fasta = |all: &[String]| {
        String::from_iter(all.iter().zip(0..).map(|(one, at)| format!(">p{at}\n{one}\n")))
    };
    scratch.write("known.fasta", fasta(&known));
    scratch.write("new.fasta", fasta(&known.map(|one| mutated(&one, 0.4, &mut rng))));
    scratch.write("labels", "p0 alone\np1 kinase\np2 kinase\np2 receptor\n");
    scratch.run("classify train known.fasta --labels labels -o own.sgc").ok();
    let likely = |record: &Value| {
        let ranking = record["ranking"].as_array().unwrap().iter();
        let likely = ranking.filter(|one| one["probability"].as_f64() > Some(0.9));
        json!([
            Vec::from_iter(likely.map(|one| &one["class"])),
            record["domains"][0]["nearest"],
            record["domains"].as_array().unwrap().len()
        ])
    };
    assert_eq!(
        json!(Vec::from_iter(
            predicted(&scratch, "new.fasta --classifier own.sgc").iter().map(likely)
        )),
        json!([
            [["alone"], "p0", 1],
            [["kinase"], "p1", 1],
            [["kinase", "receptor"], "p2", 2],
            [[], null, 0]
        ])
    );
}

#[test]
fn one_family_is_enough_and_its_tag_tells_nothing() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(5));
    let (tag, ancestor) = ("MSYYHHHHHHDYDIPTTENLYFQGA", random_sequence(100, &mut rng));
    let mut member =
        |id: usize| format!(">p{id} a.1.1\n{tag}{}\n", mutated(&ancestor, 0.3, &mut rng));
    scratch.write("known.fasta", String::from_iter((0..8).map(&mut member)));
    scratch.write(
        "new.fasta",
        member(8) + &format!(">other\n{tag}{}\n", random_sequence(100, &mut rng)),
    );
    scratch.run("classify train known.fasta -o own.sgc").ok();
    let records = predicted(&scratch, "new.fasta --classifier own.sgc");
    assert!(records[0]["class"] == "a.1.1" && records[1]["class"].is_null(), "{records:?}");
}

#[test]
fn the_nearest_of_long_close_relatives_is_found() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(6));
    let ancestor = random_sequence(800, &mut rng);
    let member = |id: usize| format!(">p{id} a.1.1\n{}\n", mutated(&ancestor, 0.05, &mut rng));
    scratch.write("known.fasta", String::from_iter((0..4).map(member)));
    scratch.run("classify train known.fasta --max-machines 0 -o own.sgc").ok();
    let records = predicted(&scratch, "known.fasta --classifier own.sgc");
    assert!(records.iter().all(|record| record["nearest"] == record["id"]), "{records:?}");
}

/// No member resembles another, so only the machine can tell.
#[test]
fn a_class_need_not_be_a_family() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(4));
    let mut protein = |index: usize| {
        let residues = random_sequence(150, &mut rng);
        let (class, from, to) = [("b.1.1", ['A', 'E'], "V"), ("b.2.1", ['V', 'T'], "E")][index % 2];
        format!(">p{index} {class}\n{}\n", residues.replace(from, to))
    };
    scratch.write("known.fasta", String::from_iter((0..80).map(&mut protein)));
    scratch.write("new.fasta", String::from_iter((80..100).map(&mut protein)));
    scratch.run("classify train known.fasta -o own.sgc").ok();
    let records = predicted(&scratch, "new.fasta --classifier own.sgc");
    assert!(records.iter().all(|record| record["ranking"][0]["class"] == record["description"]));
    assert!(records.iter().filter(|record| !record["class"].is_null()).count() >= 5);
}

#[test]
fn a_file_grows_with_the_sequences_and_not_with_the_words_of_each_class() {
    let scratch = Scratch::new();
    let text = random_fasta([40; 100]);
    let ids = text.lines().filter_map(|line| line.strip_prefix('>'));
    scratch.write("labels", String::from_iter(ids.map(|id| format!("{id} class-{id}\n"))));
    scratch.write("known.fasta", text);
    for options in ["", "-t 3 -d 5"] {
        scratch
            .run(&format!("classify train known.fasta --labels labels {options} -o own.sgc"))
            .ok();
        assert!(scratch.path("own.sgc").metadata().unwrap().len() < 500_000);
        let is_own = |record: &Value| {
            record["ranking"][0]["class"] == format!("class-{}", record["id"].as_str().unwrap())
        };
        assert!(predicted(&scratch, "known.fasta --classifier own.sgc").iter().all(is_own));
    }
}

#[test]
fn memory_threads_and_ranks_change_no_byte() {
    let (scratch, _) = with_superfamilies();
    let train = "classify train known.fasta -o";
    scratch.run(&format!("{train} own.sgc")).ok();
    scratch.run(&format!("{train} small.sgc --max-memory 6M --threads 1")).ok();
    scratch.shell("cmp own.sgc small.sgc").ok();
    let predict = "classify predict known.fasta new.fasta --classifier own.sgc --format jsonl";
    let expected = scratch.run(predict).ok();
    assert_eq!(scratch.run(&format!("{predict} --threads 1 --max-memory 20M")).ok(), expected);
    assert!(scratch.run(&format!("{predict} --max-memory 1M")).stderr.contains("may use 1.0 MB"));
    #[cfg(feature = "mpi")]
    {
        scratch.run_on(3, &format!("{train} ranks.sgc")).ok();
        scratch.shell("cmp own.sgc ranks.sgc").ok();
        assert_eq!(scratch.run_on(3, predict).ok(), expected);
    }
}

#[test]
fn a_machine_that_cannot_settle_is_reported() {
    let scratch = Scratch::new();
    let text = random_fasta([30; 200]);
    let ids = text.lines().filter_map(|line| line.strip_prefix('>')).step_by(2);
    scratch.write("labels", String::from_iter(ids.map(|id| format!("{id} half\n"))));
    scratch.write("known.fasta", text);
    let warns = |cost: &str| {
        let run = scratch
            .run(&format!("classify train known.fasta --labels labels -t 1 -C {cost} -o own.sgc"));
        run.stderr.contains("machines stopped short of the optimum")
    };
    assert!(warns("1000000") && !warns("1"));
}
