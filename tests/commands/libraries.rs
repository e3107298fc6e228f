//! `train library`, and MAX over many grammars.

use crate::proteins::{random_fasta, scratch};
use crate::support::Scratch;

fn train(scratch: &Scratch, options: &str) -> Vec<String> {
    scratch.write("list.txt", "25 1MEAA 42\n25 2PARA 42\n");
    scratch
        .run(&format!(
            "train library --list list.txt --structures dssp --alignments a3m -o all.sgl {options}"
        ))
        .ok();
    let listing = scratch.run("grammar show all.sgl").ok();
    listing.lines().skip(4).map(|line| line.split('\t').next().unwrap().to_owned()).collect()
}

#[test]
fn filters_choose_the_pieces() {
    let scratch = scratch();
    assert_eq!(train(&scratch, "--sizes 2-4").len(), 12);
    assert_eq!(
        train(&scratch, "--sizes 3"),
        ["1MEAA-3-14-25", "1MEAA-14-25-35", "2PARA-3-13-24", "2PARA-3-24-35"]
    );
    assert_eq!(train(&scratch, "--sizes 3 --max-rank 1 --min-length 5"), ["1MEAA-3-14-25"]);
    assert_eq!(train(&scratch, "--isolated"), ["1MEAA-3-14-25-35", "2PARA-3-13-24-35"]);
    for condition in ["--meander", "--min-homologs 18"] {
        assert_eq!(train(&scratch, &format!("--sizes 4 {condition}")), ["1MEAA-3-14-25-35"]);
    }
}

#[test]
fn each_chain_is_won_by_its_own_fragment() {
    let scratch = scratch();
    train(&scratch, "--pseudocounts 1");
    let records = scratch.run("predict known.fasta --grammar all.sgl --format jsonl").records();
    assert_eq!(
        Vec::from_iter(records.iter().filter_map(|record| record.grammar.as_deref())),
        ["1MEAA-3-14-25-35", "2PARA-3-13-24-35"]
    );
    assert!(records.iter().all(|record| record.e_value < Some(0.001)));
}

#[test]
fn the_bounds_discard_no_winner() {
    let scratch = scratch();
    scratch.write("random.fasta", random_fasta(5..60));
    for options in ["", "--copies 2", "--inserts 0.05 --loops uniform", "--loops trained"] {
        for (index, name) in train(&scratch, &format!("--max-rank 1 {options}")).iter().enumerate()
        {
            scratch.write(
                &format!("each/{index:02}.json"),
                scratch.run(&format!("grammar show all.sgl --name {name} --format json")).ok(),
            );
        }
        let predict = |options: &str| {
            scratch.run(&format!("predict random.fasta --format jsonl {options}")).ok()
        };
        let of_every_grammar = predict("--grammar each --engine wavefront");
        assert_eq!(predict("--grammar all.sgl"), of_every_grammar, "{options}");
    }
}

#[test]
fn a_damaged_library_is_refused() {
    let scratch = scratch();
    train(&scratch, "");
    let bytes = std::fs::read(scratch.path("all.sgl")).unwrap();
    let mut changed = bytes.clone();
    changed[2000] ^= 1;
    for damaged in [&bytes[..bytes.len() / 2], &changed] {
        scratch.write("damaged.sgl", damaged);
        let run = scratch.run("predict known.fasta --grammar damaged.sgl");
        assert!(
            run.status == 1 && run.stderr.contains("damaged.sgl: it is not a readable library"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_listed_chain_without_a_file_is_named_and_the_rest_are_trained() {
    let scratch = scratch();
    scratch.write("list.txt", "9xyzA\n1meaA\n");
    let run = scratch.run("train library --list list.txt --structures dssp -o some.sgl");
    assert!(
        run.status == 1
            && run.stderr.contains("no structure of 9xyzA")
            && run.stderr.contains("from 1 of 2 chains"),
        "{}",
        run.stderr
    );
    assert!(scratch.path("some.sgl").exists());
}

#[test]
fn structures_and_alignments_may_share_a_folder() {
    let scratch = scratch();
    std::fs::rename(scratch.path("a3m/1MEAA.a3m"), scratch.path("dssp/1mea.fasta")).unwrap();
    scratch.write("list.txt", "1meaA\n");
    scratch.run("train library --list list.txt --structures dssp --alignments dssp --min-homologs 18 -o one.sgl").ok();
    assert!(scratch.run("grammar sample one.sgl").stderr.contains("one.sgl: it is a library"));
}
