//! `kernel` and `classify`

use std::fmt::Write;

use fastrand::Rng;

use crate::proteins::{random_fasta, random_sequence};
use crate::support::Scratch;

#[test]
fn every_format_holds_the_same_matrix() {
    let scratch = Scratch::new();
    scratch.write("three.fasta", ">a\nACAC\n>b\"\nCACW\n>short\nM\n");
    scratch.write("one.fasta", ">w\nWCAXC\n");
    let kernel =
        |options: &str| scratch.run(&format!("kernel three.fasta -t 2 -d 2 {options}")).ok();
    assert_eq!(
        kernel("--raw"),
        "id\ta\t\"b\"\"\"\tshort\na\t7\t4\t0\n\"b\"\"\"\t4\t5\t0\nshort\t0\t0\t0\n"
    );
    assert_eq!(
        kernel("--format libsvm"),
        "0 0:1 1:1.0 2:0.6761234 3:0.0\n0 0:2 1:0.6761234 2:1.0 3:0.0\n0 0:3 1:0.0 2:0.0 3:0.0\n"
    );
    kernel("--raw --references one.fasta -o gram.npy");
    let bytes = std::fs::read(scratch.path("gram.npy")).unwrap();
    let file = npyz::NpyFile::new(&bytes[..]).unwrap();
    assert_eq!(file.shape(), [3, 1]);
    assert_eq!(file.into_vec::<i32>().unwrap(), [1, 1, 0]);
    let beside: serde_json::Value =
        serde_json::from_slice(&std::fs::read(scratch.path("gram.npy.json")).unwrap()).unwrap();
    assert_eq!(
        (&beside["rows"][2], &beside["columns"][0], &beside["kernel"]["d"]),
        (&"short".into(), &"w".into(), &2.into())
    );
}

#[test]
fn threads_ranks_and_little_memory_change_no_byte() {
    let scratch = Scratch::new();
    scratch.write("many.fasta", random_fasta((0..700).map(|index| 1 + index % 40)));
    let expected = scratch.run("kernel many.fasta --threads 1").ok();
    for options in ["--threads 3", "--max-memory 3M", "--references many.fasta"] {
        assert!(scratch.run(&format!("kernel many.fasta {options}")).ok() == expected, "{options}");
    }
    #[cfg(feature = "mpi")]
    assert!(scratch.run_on(3, "kernel many.fasta").ok() == expected);
}

pub fn mutated(text: &str, fraction: f64, rng: &mut Rng) -> String {
    text.chars()
        .map(|own| if rng.f64() < fraction { random_sequence(1, rng) } else { own.into() })
        .collect()
}

/// Three superfamilies of twelve in `known.fasta`, and a new member of each in `new.fasta`.
pub fn with_superfamilies() -> (Scratch, [String; 3]) {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(1));
    let ancestors = [(); 3].map(|()| random_sequence(90, &mut rng));
    let (mut known, mut new, mut membership) =
        (String::new(), String::new(), "ID first second\n".to_owned());
    for (class, ancestor) in ancestors.iter().enumerate() {
        for member in 0..12 {
            writeln!(
                known,
                ">d{class}_{member} a.1.{class}.{member} a domain\n{}",
                mutated(ancestor, 0.3, &mut rng)
            )
            .unwrap();
            let role =
                |positive: usize| 1 + usize::from(class != positive) + 2 * usize::from(member >= 8);
            writeln!(membership, "d{class}_{member} {} {}", role(0), role(1)).unwrap();
        }
        writeln!(new, ">new{class}\n{}", mutated(ancestor, 0.3, &mut rng)).unwrap();
    }
    scratch.write("known.fasta", known);
    scratch.write(
        "new.fasta",
        format!("{new}>stranger\n{}\n>short\nMK\n", random_sequence(90, &mut rng)),
    );
    scratch.write("membership.txt", membership);
    (scratch, ancestors)
}

fn classes(scratch: &Scratch, arguments: &str) -> Vec<serde_json::Value> {
    let predictions = scratch
        .run(&format!("classify predict {arguments} --classifier own.sgc --format json"))
        .json();
    predictions.as_array().unwrap().iter().map(|prediction| prediction["class"].clone()).collect()
}

#[test]
fn new_sequences_get_their_classes_or_none() {
    let (scratch, _) = with_superfamilies();
    let none = serde_json::Value::Null;
    for options in ["", "-t 2 -d 5", "-k 3 -t 1", "--mismatch -k 4"] {
        scratch.run(&format!("classify train known.fasta {options} -o own.sgc")).ok();
        assert_eq!(
            classes(&scratch, "new.fasta"),
            ["a.1.0".into(), "a.1.1".into(), "a.1.2".into(), none.clone(), none.clone()],
            "{options}"
        );
    }
    scratch.run("classify train known.fasta -o own.sgc").ok();
    scratch.write(
        "junk.fasta",
        ">peptide\nMKEL\n>tag\nMHHHHHHHH\n>repeat\nAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n",
    );
    assert!(classes(&scratch, "junk.fasta").iter().all(serde_json::Value::is_null));
    scratch.write(
        "labels.csv",
        "id,class\n".to_owned()
            + &String::from_iter((0..12).map(|member| format!("d1_{member},\"mine, all\"\n"))),
    );
    scratch.run("classify train known.fasta --labels labels.csv -t 3 -o own.sgc").ok();
    assert_eq!(classes(&scratch, "new.fasta")[..3], [none.clone(), "mine, all".into(), none]);
    assert!(
        scratch
            .run("classify predict new.fasta --classifier own.sgc")
            .ok()
            .ends_with("short: none of these 1.000\n")
    );
}

#[test]
fn a_classifier_is_the_same_on_any_threads_and_vectors() {
    let (scratch, _) = with_superfamilies();
    let trained = |options: &str| {
        scratch
            .run(&format!(
                "classify train known.fasta -t 3 -d 2 --smoothing 0.5 {options} -o own.sgc"
            ))
            .ok();
        std::fs::read(scratch.path("own.sgc")).unwrap()
    };
    assert!(
        trained("--threads 3")
            == trained(&format!("--threads 1 --vectors {}", crate::support::vectors().remove(0)))
    );
}

#[test]
fn the_benchmark_writes_measures_scores_and_a_plot() {
    let (scratch, _) = with_superfamilies();
    let result = scratch.run("classify benchmark known.fasta --membership membership.txt -t 3 --scores scores.tsv --plot plot.svg --format json").json();
    assert_eq!(
        (&result["mean_roc50"], &result["families"][1]["positives"]),
        (&1.0.into(), &4.into())
    );
    let read = |name: &str| std::fs::read_to_string(scratch.path(name)).unwrap();
    assert!(
        read("scores.tsv").starts_with("family\tid\tscore\nfirst\td0_8\t0.")
            && read("scores.tsv").lines().count() == 25
    );
    assert!(read("plot.svg").contains("Mean ROC50 1.000 over 2 families"));
}

/// The orphan shares nothing with its class but a neighbour, of which it matches only the tail.
#[test]
fn neighbours_come_from_mmseqs2_or_from_a_table() {
    let ((scratch, ancestors), mut rng) = (with_superfamilies(), Rng::with_seed(2));
    let orphan = random_sequence(40, &mut rng);
    scratch.write("orphan.fasta", format!(">sp|Q1|orphan\n{orphan}\n"));
    scratch.write(
        "pool.fasta",
        format!(">sp|P1|fusion\n{}{orphan}\n{}", ancestors[2], random_fasta([80; 30])),
    );
    scratch.write("hits.tsv", "# BLASTP\nQ1\tP1\t100\t40\t0\t0\t1\t40\t91\t130\t1e-20\t80\n");
    for (region, expected) in
        [("--whole-neighbours", "a.1.2".into()), ("", serde_json::Value::Null)]
    {
        scratch.run(&format!("classify train known.fasta -t 3 --unlabelled pool.fasta --hits hits.tsv {region} -o own.sgc")).ok();
        assert_eq!(
            classes(&scratch, "orphan.fasta --unlabelled pool.fasta --hits hits.tsv")[0],
            expected
        );
        if !region.is_empty() {
            assert_eq!(classes(&scratch, "orphan.fasta --unlabelled pool.fasta")[0], expected);
        }
    }
    assert!(
        scratch
            .run("classify predict orphan.fasta --classifier own.sgc")
            .stderr
            .contains("was trained with --unlabelled")
    );
}

#[test]
fn each_fault_is_named() {
    let (scratch, _) = with_superfamilies();
    scratch.write("stray.tsv", "d0_0\tx\nd9_9\tx\n");
    scratch.write("far.tsv", "d0_0\tnew0\t9\t9\t0\t0\t1\t9\t1\t999\t0\t9\n");
    scratch.write("lopsided.txt", "ID only\nd0_0 2\nd0_1 3\nd0_2 4\n");
    for (arguments, message) in [
        ("kernel known.fasta known.fasta", "d0_0: an earlier sequence has the same id"),
        ("kernel known.fasta -k 0", "at least 1"),
        ("kernel known.fasta -k 10", "at most 29"),
        ("kernel known.fasta -t 9 -d 9", "at most 10000"),
        ("kernel known.fasta --max-memory 100K", "such sequences would fit"),
        ("classify train known.fasta --class b.1.1", "class \"b.1.1\" has no positives"),
        ("classify train known.fasta --level fold -t 3", "class \"a.1\" has no negatives"),
        (
            "classify train known.fasta --labels stray.tsv",
            "stray.tsv: line 2: no sequence has the id d9_9",
        ),
        ("classify train new.fasta", "new0 has no SCOP class"),
        ("classify train known.fasta -k 2", "up to 5 letters"),
        ("classify train known.fasta -t 3 --max-memory 500K", "of them would fit"),
        ("classify predict new.fasta --model esm2-150m", "takes no model but esm2-35m"),
        ("classify predict new.fasta --unlabelled new.fasta", "takes no --unlabelled"),
        (
            "classify train known.fasta --unlabelled new.fasta --hits far.tsv",
            "far.tsv: line 1: new0 has only 90 residues",
        ),
        (
            "classify predict new.fasta --classifier known.fasta",
            "known.fasta: it is not a readable classifier",
        ),
        (
            "classify benchmark known.fasta --membership lopsided.txt",
            "only has no positives to train on",
        ),
    ] {
        let run = scratch.run(&format!("{arguments} -o result"));
        assert!(
            run.status == 1 && run.stderr.contains(message) && !scratch.path("result").exists(),
            "{arguments}: {}",
            run.stderr
        );
    }
    let without = scratch
        .launch("env PATH=/absent", "classify train known.fasta --unlabelled new.fasta -o result");
    assert!(
        without.status == 1 && without.stderr.contains("MMseqs2 is not on PATH"),
        "{}",
        without.stderr
    );
}
