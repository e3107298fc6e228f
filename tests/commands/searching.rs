//! `search`, for a real toxin among made-up proteins.

use sheetgram::{Hit, Record, SearchOptions, Searcher};

use crate::proteins::random_fasta;
use crate::support::{Run, Scratch, vectors};

const SEARCH: &str = "search examples/1tii.pdb database.fasta --chain D";

/// The database has the toxin after a tag, without two residues of a loop, and three times in a row.
fn scratch() -> (Scratch, Record) {
    let scratch = Scratch::with_examples();
    let toxin = Record::of_structure(scratch.path("examples/1tii.pdb")).unwrap().remove(0);
    let residues = &toxin.sequence;
    let relatives = format!(
        ">tagged a relative\nMHHHHHH{}{}\n>thrice\n{}\n",
        &residues[..56],
        &residues[58..],
        residues.repeat(3)
    );
    scratch.write("database.fasta", random_fasta([150; 900]) + &relatives);
    scratch.write("toxin.fasta", format!(">toxin\n{residues}\n"));
    (scratch, toxin)
}

fn hits(run: Run) -> Vec<Hit> {
    run.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_domain_is_found_and_gets_the_sheets_of_the_query() {
    let (scratch, toxin) = scratch();
    let all = hits(scratch.run(&format!("{SEARCH} --format jsonl")));
    assert!(all.len() > 4 && all.is_sorted_by(|one, next| one.e_value <= next.e_value));
    let sure = hits(scratch.run(&format!("{SEARCH} --format jsonl --max-e-value 0.001")));
    assert_eq!(sure, all[..4]);
    let places = itertools::sorted(sure.iter().map(|hit| (&*hit.id, hit.range)));
    assert!(places.eq([
        ("tagged", [8, 103]),
        ("thrice", [1, 98]),
        ("thrice", [99, 196]),
        ("thrice", [197, 294])
    ]));
    let tagged = sure.iter().find(|hit| hit.id == "tagged").unwrap();
    let moved = |position: usize| if position <= 56 { position + 7 } else { position + 5 };
    assert!(
        tagged
            .bridges
            .iter()
            .map(|bridge| [bridge.i, bridge.j])
            .eq(toxin.bridges.iter().map(|bridge| [bridge.i, bridge.j].map(moved)))
    );
    assert!(
        tagged.strands.iter().copied().eq(toxin.strands.iter().map(|strand| strand.map(moved)))
    );
    assert!(tagged.alignment.as_ref().unwrap().target.contains("--"));

    let searcher = Searcher::new(&[toxin], &SearchOptions::default()).unwrap();
    assert_eq!(searcher.search_file(scratch.path("database.fasta")).unwrap(), [all]);
}

#[test]
fn a_part_before_a_whole_domain_is_a_hit_of_its_own() {
    let (scratch, Record { sequence, .. }) = scratch();
    scratch.write("part.fasta", format!(">part\n{}{sequence}\n", &sequence[..70]));
    let found = hits(scratch.run("search toxin.fasta part.fasta --format jsonl"));
    assert_eq!(Vec::from_iter(found.iter().map(|hit| hit.range)), [[71, 168], [1, 70]]);
}

#[test]
fn records_sequences_and_grammars_are_queries_too() {
    let (scratch, _) = scratch();
    scratch.run("annotate examples/1tii.pdb --chain D -o toxin.jsonl").ok();
    assert_eq!(
        scratch.shell("$0 search - database.fasta < toxin.jsonl").ok(),
        scratch.run(SEARCH).ok()
    );
    scratch.run("train fragment --structure examples/1tii.pdb -o toxin.json").ok();
    scratch.write("list", "1tiiD");
    scratch.run("train library --list list --structures examples -o toxin.sgl").ok();
    for query in ["toxin.fasta", "toxin.json", "toxin.sgl"] {
        let found = hits(
            scratch
                .run(&format!("search {query} database.fasta --max-e-value 0.05 --format jsonl")),
        );
        assert!(
            found.iter().all(|hit| !hit.id.starts_with('r') && !hit.bridges.is_empty()),
            "{query}"
        );
        let repeats = itertools::Itertools::unique(
            found.iter().filter(|hit| hit.id == "thrice").map(|hit| hit.range[0] / 98),
        );
        assert_eq!(repeats.count(), 3, "{query}");
    }
}

#[test]
fn homologs_lead_to_what_the_sequence_alone_misses() {
    let (scratch, toxin) = scratch();
    let other = String::from_iter(toxin.sequence.chars().rev());
    scratch.write("toxin.a3m", format!(">toxin\n{}\n>far\n{other}\n", toxin.sequence));
    scratch.write("far.fasta", format!(">far\n{other}\n"));
    let count = |options: &str| {
        hits(scratch.run(&format!(
            "search toxin.fasta far.fasta --max-e-value 1e-6 --format jsonl {options}"
        )))
        .len()
    };
    assert_eq!([count(""), count("--alignments toxin.a3m")], [0, 1]);
}

#[test]
fn e_values_count_the_database_and_allow_for_bias() {
    let (scratch, toxin) = scratch();
    let one = format!(">copy\n{}\n", toxin.sequence);
    scratch.write("one.fasta", &one);
    scratch.write("hundred.fasta", one + &random_fasta([50; 99]));
    let [one, hundred] = ["one", "hundred"].map(|name| {
        hits(scratch.run(&format!("search toxin.fasta {name}.fasta --format jsonl")))[0].e_value
    });
    assert!((hundred / one - 100.0).abs() < 1e-6);
    let rich = |seed: u64| {
        let mut rng = fastrand::Rng::with_seed(seed);
        format!(
            ">rich{seed}\n{}{}\n",
            crate::proteins::sequence(seed),
            String::from_iter(
                (0..80).filter_map(|_| rng.choice(b"CCCCGKSE").map(|&letter| char::from(letter)))
            )
        )
    };
    scratch.write("query.fasta", rich(0).replace(&crate::proteins::sequence(0), &toxin.sequence));
    scratch.write("rich.fasta", String::from_iter((1..100).map(rich)));
    assert_eq!(
        scratch.run("search query.fasta rich.fasta --max-e-value 0.001 --format jsonl").ok(),
        ""
    );
}

#[test]
fn seeds_threads_vectors_and_ranks_change_no_byte() {
    let (scratch, _) = scratch();
    scratch.run("train fragment --structure examples/1tii.pdb -o toxin.json").ok();
    for search in
        [SEARCH, "search toxin.json database.fasta", "predict toxin.fasta --grammar toxin.json"]
    {
        let expected = scratch.run(&format!("{search} --threads 1")).ok();
        assert!(
            scratch.run(&format!("{search} --threads 3 --seed 9 --vectors {}", vectors()[0])).ok()
                == expected
        );
        #[cfg(feature = "mpi")]
        assert!(scratch.run_on(3, search).ok() == expected);
    }
}

#[test]
fn each_format_has_the_hits() {
    let (scratch, toxin) = scratch();
    for (format, part) in [
        ("text", "> tagged 8-103: E-value"),
        ("tsv", "1tiiD\ttagged\t8\t103\t"),
        ("gff3", "thrice\tsheetgram\tprotein_match\t99\t196\t"),
        ("fasta", ">thrice/99-196 query=1tiiD"),
        ("fasta", &format!("\n{}\n", toxin.sequence)),
    ] {
        assert!(
            scratch.run(&format!("{SEARCH} --format {format}")).ok().contains(part),
            "{format}"
        );
    }
}

#[test]
fn what_cannot_be_searched_is_named() {
    let (scratch, _) = scratch();
    scratch.write(
        "mixed.fasta",
        format!(">dna\n{}\n{}", "ACGT".repeat(9), scratch.read("toxin.fasta")),
    );
    scratch.write("long.fasta", format!(">long\n{}\n", "MKV".repeat(1_001)));
    scratch.write("empty", "");
    scratch.write("rows.sto", "# STOCKHOLM 1.0\na MKV\n//\n");
    for (arguments, message, has_hits) in [
        ("toxin.fasta mixed.fasta", "mixed.fasta: line 1: dna: it is DNA", true),
        ("mixed.fasta toxin.fasta", "mixed.fasta: line 1: dna: it is DNA", true),
        ("long.fasta toxin.fasta", "a query may have 3000", false),
        ("rows.sto toxin.fasta", "give its sequence and --alignments", false),
        ("toxin.fasta empty", "empty: it has no sequences", false),
        ("empty toxin.fasta", "empty: it has no queries", false),
        ("toxin.fasta examples/1tii.pdb", "expected a FASTA header", false),
        ("toxin.fasta database.fasta --model esm2-650m", "esm2-8m or esm2-35m", false),
        ("examples/grammars/www.json toxin.fasta", "not that of proteins", false),
        (
            "toxin.fasta database.fasta --format fasta -o database.fasta",
            "would replace the input",
            false,
        ),
    ] {
        let run = scratch.run(&format!("search {arguments}"));
        assert!(run.status == 1 && run.stderr.contains(message), "{arguments}: {}", run.stderr);
        assert_eq!(!run.stdout.is_empty(), has_hits, "{arguments}");
    }
}
