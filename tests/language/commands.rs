//! The commands with the smallest model.

use std::path::PathBuf;

use itertools::Itertools;
use sheetgram::Record;

use crate::support::Scratch;
use crate::support::hub::{Answer, serve};

const UBIQUITIN: &str =
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG";
const SNAPSHOT: &str =
    "models--facebook--esm2_t6_8M_UR50D/snapshots/c731040fcd8d73dceaa04b0a8e6329b345b0f5df";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("one.fasta", format!(">ubiquitin\n{UBIQUITIN}\n"));
    scratch
}

fn published_folder() -> PathBuf {
    Scratch::new().run("download esm2-8m").ok();
    let home = std::env::home_dir().unwrap().join(".cache/huggingface");
    std::env::var_os("HF_HOME").map_or(home, PathBuf::from).join("hub").join(SNAPSHOT)
}

/// The rungs of the first hairpin of a copy of ubiquitin that starts after so many residues.
fn hairpin(record: &Record, offset: usize) -> usize {
    record
        .bridges
        .iter()
        .filter(|bridge| bridge.i > offset && bridge.i + bridge.j == 18 + 2 * offset)
        .count()
}

#[test]
#[ignore = "downloads 31 MB"]
fn a_name_a_folder_threads_and_ranks_give_the_same_bytes() {
    let scratch = scratch();
    scratch.write("odd.fasta", ">one\nM\n>two\nVV\n>unknown\nXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX\n");
    std::os::unix::fs::symlink(published_folder(), scratch.path("weights")).unwrap();
    let command = "predict one.fasta odd.fasta --format jsonl --model";
    let run = scratch.run(&format!("{command} esm2-8m --threads 1"));
    let expected = run.stdout.clone();
    assert!(hairpin(&run.records()[0], 0) >= 4, "{expected}");
    assert_eq!(scratch.run(&format!("{command} ESM2-8M --threads 3")).ok(), expected);
    assert_eq!(
        scratch.launch("env HF_HOME=empty HF_HUB_OFFLINE=1", &format!("{command} weights")).ok(),
        expected
    );
    #[cfg(feature = "mpi")]
    assert_eq!(scratch.run_on(3, &format!("{command} esm2-8m")).ok(), expected);
}

#[test]
#[ignore = "downloads 31 MB"]
fn a_chain_longer_than_the_window_is_predicted_to_its_end() {
    let scratch = scratch();
    let linker = "GSAEAAAKEAAAKEAAAKAGSPG".repeat(30);
    scratch.write("long.fasta", format!(">long\n{}\n", [UBIQUITIN; 3].join(&linker)));
    let record =
        scratch.run("predict long.fasta --model esm2-8m --format jsonl").records().remove(0);
    assert!(
        (0..3).all(|copy| hairpin(&record, copy * (UBIQUITIN.len() + linker.len())) >= 3),
        "{:?}",
        record.bridges
    );
}

#[test]
#[ignore = "downloads 31 MB"]
fn a_download_that_keeps_breaking_is_resumed_and_made_by_one_rank() {
    let (scratch, weights) =
        (scratch(), std::fs::read(published_folder().join("model.safetensors")).unwrap());
    let server = serve(move |start| Answer::Part {
        bytes: weights[start..weights.len().min(start + 12_000_000)].to_vec(),
        of: weights.len() - start,
    });
    let launcher = if cfg!(feature = "mpi") { "mpirun --oversubscribe -np 3" } else { "" };
    let environment = format!("env HF_HOME=home HF_ENDPOINT={}", server.endpoint);
    let found = scratch
        .launch(&format!("{environment} {launcher}"), "predict one.fasta --model esm2-8m")
        .ok();
    assert_eq!(Vec::from_iter(server.starts.try_iter()), [0, 12_000_000, 24_000_000]);
    assert!(scratch.path(&format!("home/hub/{SNAPSHOT}/model.safetensors")).is_file());
    scratch.write("home/assets/sheetgram/esm2-8m.bytes-1", "cut short");
    assert_eq!(scratch.launch(&environment, "predict one.fasta --model esm2-8m").ok(), found);
    assert_eq!(server.starts.try_iter().count(), 0);
}

#[test]
#[ignore = "downloads 31 MB"]
fn a_head_learns_from_cached_maps_what_it_then_predicts_from_folded_ones() {
    let scratch = scratch();
    // A hairpin that is two residues out of ubiquitin's true register.
    let partner =
        |at: usize| if (3..=8).contains(&at) || (12..=17).contains(&at) { 20 - at } else { 0 };
    let row = |field: &dyn Fn(usize) -> String| {
        Vec::from_iter((1..=UBIQUITIN.len()).map(field)).join(" ")
    };
    let rows = [
        row(&|at| UBIQUITIN[at - 1..at].into()),
        row(&|at| if partner(at) > 0 { "E" } else { "." }.into()),
        row(&|at| partner(at).to_string()),
        row(&|_| "0".into()),
    ];
    scratch.write(
        "shifted.dat",
        format!("1UBQA\n{}\n{}\n", UBIQUITIN.len(), rows.join("\n")).repeat(2),
    );
    scratch.write("held.dat", "1HELA\n4\nA E A K\n. . . .\n0 0 0 0\n0 0 0 0\n");
    scratch.run("train model --chains held.dat shifted.dat --start builtin --language esm2-8m --cache maps --epochs 30 -o mine.sgm").ok();
    // The two chains, and the shuffle of the held-out one.
    assert_eq!(std::fs::read_dir(scratch.path("maps")).unwrap().count(), 3);
    let record = scratch
        .run("predict one.fasta --model mine.sgm --templates none --min-probability 0.7 --format jsonl")
        .records()
        .remove(0);
    assert!(
        record.bridges.iter().map(|bridge| bridge.i + bridge.j).eq([20; 6]),
        "{:?}",
        record.bridges
    );
}

#[test]
#[ignore = "downloads 31 MB"]
fn damaged_weights_are_refused_or_replaced_and_never_used() {
    let (scratch, weights) =
        (scratch(), std::fs::read(published_folder().join("model.safetensors")).unwrap());
    let damaged = |mut bytes: Vec<u8>| {
        bytes[5_000_000..6_000_000].fill(0);
        bytes
    };
    scratch.write("bad/model.safetensors", damaged(weights.clone()));
    let server = serve(move |_| Answer::Part { bytes: weights.clone(), of: weights.len() });
    let run = |command: &str| {
        scratch.launch(&format!("env HF_HOME=home HF_ENDPOINT={}", server.endpoint), command)
    };
    assert!(run("predict one.fasta --model bad").stderr.contains("or they are damaged"));
    let expected = run("predict one.fasta --model esm2-8m").ok();
    for file in
        [&format!("home/hub/{SNAPSHOT}/model.safetensors"), "home/assets/sheetgram/esm2-8m.bytes-1"]
    {
        scratch.write(file, damaged(std::fs::read(scratch.path(file)).unwrap()));
    }
    assert_eq!(run("predict one.fasta --model esm2-8m").ok(), expected);
    assert_eq!(server.starts.try_iter().count(), 2);
}

/// Ubiquitin's fold, and helical bundles. No test protein has a near relative among the others.
const FAMILIES: &str = ">ubiquitin d.15.1.1\nMQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG
>nedd8 d.15.1.1\nMLIKVKTLTGKEIEIDIEPTDKVERIKERVEEKEGIPPQQQRLIYSGKQMNDEKTAADYKILGGSVLHLVLALRGG
>engrailed a.4.1.1\nEKRPRTAFSSEQLARLKREFNENRYLTERRRQQLSSELGLNEAQIKIWFQNKRAKIKKS
>antennapedia a.4.1.1\nRKRGRQTYTRYQTLELEKEFHFNRYLTRRRRIEIAHALCLTERQIKIWFQNRRMKWKKEN\n";
const STRANGERS: &str =
    ">sumo1\nEYIKLKVIGQDSSEIHFKVKMTTHLKKLKESYCQRQGVPMNSLRFLFEGQRIADNHTPKELGMEEEDVIEVYQEQTGG
>mat-alpha2\nKPYRGHRFTKENVRILESWFAKNIENPYLDTKGLENLMKNTSLSRIQIKNWVSNRRRKEKT\n>short\nM\n";

#[test]
#[ignore = "downloads 31 MB"]
fn embeddings_raise_remote_homologs_on_any_number_of_ranks() {
    let scratch = scratch();
    scratch.write("families.fasta", FAMILIES);
    scratch.write("strangers.fasta", STRANGERS);
    scratch.run("classify train families.fasta -o plain.sgc").ok();
    scratch.run("classify train families.fasta --model esm2-8m -o embedded.sgc").ok();
    let predict =
        |file: &str| format!("classify predict strangers.fasta --format json --classifier {file}");
    let [plain, embedded] =
        ["plain.sgc", "embedded.sgc"].map(|file| scratch.run(&predict(file)).json());
    for (index, class) in ["d.15.1", "a.4.1"].into_iter().enumerate() {
        let [plain, embedded] = [&plain, &embedded].map(|found| &found[index]["ranking"][0]);
        assert_eq!(embedded["class"], class);
        assert!(embedded["score"].as_f64() > plain["score"].as_f64(), "{embedded} {plain}");
    }
    assert!(
        scratch.run(&predict("plain.sgc --model esm2-8m")).stderr.contains("no language model")
    );
    #[cfg(feature = "mpi")]
    {
        scratch.run_on(3, "classify train families.fasta --model esm2-8m -o ranks.sgc").ok();
        assert_eq!(scratch.run_on(3, &predict("ranks.sgc")).json(), embedded);
    }
}

#[test]
#[ignore = "downloads 31 MB"]
fn the_command_of_the_readme_works_with_the_smallest_model() {
    let commands = crate::support::manual::commands("README.md");
    let command = commands.iter().find(|command| command.contains("esm2-150m")).unwrap();
    assert!(
        Scratch::with_examples()
            .shell(&command.replace("150m", "8m"))
            .ok()
            .contains("model esm2-8m")
    );
}

#[test]
#[ignore = "downloads 31 MB"]
fn download_fails_where_it_cannot_keep_the_converted_weights() {
    let scratch = scratch();
    published_folder();
    let run = scratch.launch("env HF_ASSETS_CACHE=one.fasta/assets", "download esm2-8m");
    assert!(run.status == 1 && !run.stderr.contains("ready"), "{}", run.stderr);
}

#[test]
#[ignore = "downloads 31 MB"]
fn every_vector_width_gives_the_same_bytes() {
    let scratch = scratch();
    let mut outputs = crate::support::vectors().into_iter().map(|vectors| {
        scratch
            .run(&format!("predict one.fasta --model esm2-8m --format jsonl --vectors {}", vectors))
            .ok()
    });
    assert!(outputs.all_equal());
}

#[test]
#[ignore = "downloads 31 MB"]
fn a_classifier_of_version_2_with_embeddings_opens() {
    let scratch = scratch();
    scratch.write("stored", include_bytes!("classifier-2.sgc"));
    scratch.write("collagen.fasta", ">collagen\nGPPGAPGPPGPPGEP\n");
    let found =
        scratch.run("classify predict collagen.fasta --classifier stored --format json").json();
    assert_eq!(found[0]["ranking"][0]["probability"], 0.8433);
}

#[test]
#[ignore = "downloads 31 MB"]
fn classifiers_can_be_trained_on_all_threads_of_the_pool_at_once() {
    use rayon::prelude::*;
    let protein = |start: usize| {
        sheetgram::Sequence::from_text(&start.to_string(), &UBIQUITIN[start..][..30])
    };
    let proteins = [0, 20, 40].map(|start| protein(start).unwrap());
    let mut options = sheetgram::ClassifierOptions::default();
    options.files.model = Some(published_folder());
    let train = |_| sheetgram::Classifier::train(&proteins, &[("0", "first")], &options).is_ok();
    assert!((0..rayon::current_num_threads()).into_par_iter().with_max_len(1).all(train));
}

#[test]
#[ignore = "downloads 31 MB"]
fn stored_embeddings_give_the_hits_of_fresh_ones() {
    let scratch = Scratch::new();
    scratch.write("query.fasta", format!(">ubiquitin\n{UBIQUITIN}\n"));
    // SUMO has ubiquitin's fold, and few of its residues.
    let sumo = "YIKLKVIGQDSSEIHFKVKMTTHLKKLKESYCQRQGVPMNSLRFLFEGQRIADNHTPKELGMEEEDVIEVYQEQTGG";
    scratch.write("database.fasta", format!(">sumo\n{sumo}\n>poly\n{}\n", UBIQUITIN.repeat(15)));
    let fresh = scratch
        .run("search query.fasta database.fasta --model esm2-8m --max-e-value 0.01 --format tsv")
        .ok();
    assert_eq!(["\tsumo\t", "\tpoly\t"].map(|id| fresh.matches(id).count()), [1, 15]);
    assert_eq!(
        scratch.run("search query.fasta database.fasta --model esm2-8m --format tsv").ok(),
        fresh
    );
    scratch.run("embed database.fasta --model esm2-8m -o stored.sge").ok();
    let search = "search query.fasta stored.sge --max-e-value 0.01 --format tsv";
    assert_eq!(scratch.run(search).ok(), fresh);
    #[cfg(feature = "mpi")]
    {
        scratch.run_on(2, "embed database.fasta --model esm2-8m -o ranks.sge").ok();
        scratch.shell("cmp stored.sge ranks.sge").ok();
        assert_eq!(scratch.run_on(2, search).ok(), fresh);
    }
    let whole = std::fs::read(scratch.path("stored.sge")).unwrap();
    let flipped = [&whole[..9_000], &[!whole[9_000]], &whole[9_001..]].concat();
    for (bytes, message) in [(&whole[..whole.len() - 8], "cut short"), (&flipped, "checksum")] {
        scratch.write("stored.sge", bytes);
        let run = scratch.run(search);
        assert!(
            run.status == 1 && run.stderr.contains(message) && run.stdout.is_empty(),
            "{}",
            run.stderr
        );
    }
    // A file of each released version must keep giving what it gave.
    scratch.write("stored.sge", include_bytes!("embeddings-1.sge"));
    assert!(scratch.run(search).ok().contains("ubiquitin\tsumo\t"));
}

#[test]
#[ignore = "downloads 136 MB"]
fn the_built_in_classifier_places_a_remote_relative_by_its_embedding() {
    let scratch = Scratch::new();
    // Most of ubiquitin's residues are exchanged for similar ones.
    let remote = "MKLYIRSVSGRSVSIDIDKNESVRDLRERVEEREKLSADEIKVVYRGRVIKNDQSLEELGLENNCSVIILVKV";
    scratch.write("two.fasta", format!(">remote\n{remote}\n>low\n{}\n", "QQSPG".repeat(20)));
    let command = "classify predict two.fasta --model esm2-35m --format json";
    let records = scratch.run(command).json();
    assert!(records[0]["class"] == "d.15.1" && records[1]["class"].is_null(), "{records}");
    assert_eq!(records[0]["settings"]["language"], "esm2-35m");
    #[cfg(feature = "mpi")]
    assert_eq!(scratch.run_on(2, command).json(), records);
}
