//! `grammar` and `train grammar`

use crate::support::Scratch;

fn with_www() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("www.json", include_str!("../../examples/grammars/www.json"));
    scratch
}

#[test]
fn www_gives_the_papers_probability() {
    let scratch = with_www();
    let probability = |text: &str| {
        scratch.run(&format!("grammar score www.json {text} --format json")).json()["probability"]
            .as_f64()
    };
    assert_eq!((probability("ababab"), probability("abab")), (Some(0.03), Some(0.0)));
}

#[test]
fn a_derivation_is_shown_step_by_step() {
    let shown = with_www().run("grammar sample www.json --derivation -n 30").ok();
    let steps = "start      S(λ, λ)\nrule 1     t(a, S(t(λ, a), t(λ, a)))\nrule 3     t(a, t(t(λ, a), t(λ, a)))\nyield      aaa\n";
    assert!(shown.contains(steps), "{shown}");
}

#[test]
fn samples_train_the_grammar_that_gave_them() {
    let scratch = with_www();
    scratch.run("grammar sample www.json -n 1000 -o samples.fasta").ok();
    scratch.write(
        "flat.json",
        include_str!("../../examples/grammars/www.json")
            .replace("0.5", "0.1")
            .replace("0.2,", "0.6,")
            .replace("0.2}", "0.6}"),
    );
    let trained = scratch.run("train grammar --grammar flat.json samples.fasta").json();
    for (rule, expected) in [0.5, 0.3, 0.2].into_iter().enumerate() {
        assert!(
            (trained["rules"][rule]["probability"].as_f64().unwrap() - expected).abs() < 0.02,
            "{trained}"
        );
    }
}

#[test]
fn parsing_a_sample_gives_back_its_bridges() {
    let scratch = with_www();
    scratch.write("three.json", include_str!("../../examples/grammars/rank-three.json"));
    for grammar in ["www.json", "three.json"] {
        scratch.run(&format!("grammar sample {grammar} -n 20 -o samples.fasta")).ok();
        let drawn =
            scratch.run(&format!("grammar sample {grammar} -n 20 --format jsonl")).records();
        let parsed = scratch
            .run(&format!("predict samples.fasta --grammar {grammar} --format jsonl"))
            .records();
        assert!(
            drawn
                .iter()
                .map(|record| &record.bridges)
                .eq(parsed.iter().map(|record| &record.bridges))
        );
    }
}

#[test]
fn strands_without_loops_between_them_stay_apart() {
    let scratch = with_www();
    scratch.write("thrice.fasta", ">thrice\nababab\n");
    let run = scratch.run("predict thrice.fasta --grammar www.json --probabilities --format jsonl");
    assert!(run.stderr.contains("no probabilities"), "{}", run.stderr);
    assert_eq!(run.records()[0].strands, [[1, 2], [3, 4], [5, 6]]);
    for engine in ["reference", "wavefront"] {
        let run =
            scratch.run(&format!("predict thrice.fasta --grammar www.json --engine {engine}"));
        assert!(run.status == 1 && run.stderr.contains("parses up to rank 1"), "{}", run.stderr);
    }
}
