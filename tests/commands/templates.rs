//! `predict --templates`, the embedded templates, and `train templates`.

use itertools::Itertools;
use sheetgram::{Predictor, Record};

use crate::proteins::{MEANDER, dssp, random_fasta, sequence};
use crate::support::Scratch;
use crate::whole::GB1;

const UBIQUITIN: &str =
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG";

/// A made-up structure, and a relative of it that has a tag and differs at every seventh residue.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mine/1mea.dssp", dssp(&sequence(1), MEANDER));
    scratch.write("mine/notes.txt", "This is no structure.");
    let changed =
        sequence(1).char_indices().map(|(at, own)| if at % 7 == 3 { 'T' } else { own }).join("");
    scratch.write("relative.fasta", format!(">relative\nGSHM{changed}\n"));
    scratch
}

fn relative(scratch: &Scratch, options: &str) -> Record {
    scratch.run(&format!("predict relative.fasta --format jsonl {options}")).records().remove(0)
}

fn ids(record: &Record) -> Vec<&str> {
    record.templates.iter().flatten().map(|template| template.id.as_str()).collect()
}

#[test]
fn the_examples_have_the_sheets_of_the_textbook() {
    let text = Scratch::with_examples().run("predict examples/proteins.fasta").ok();
    let sheets = Vec::from_iter(text.lines().filter(|line| line.starts_with("sheet 1: ")));
    assert!(sheets[0].starts_with("sheet 1: B- A+ G+ D- E+, probability 0."), "{text}");
    assert!(sheets[1].starts_with("sheet 1: B- A+ D+ C-, probability "), "{text}");
    assert_eq!(sheets.len(), 2, "{text}");
}

#[test]
fn a_users_structure_gives_its_sheet_to_a_relative_in_any_form() {
    let scratch = scratch();
    let record = relative(&scratch, "--templates mine");
    let template = &record.templates.as_ref().unwrap()[0];
    assert!(
        template.id == "1meaA" && template.range[0] >= 5 && template.e_value < 1e-6,
        "{template:?}"
    );
    assert!((80.0..90.0).contains(&template.identity), "{template:?}");
    let truth = Record::of_structure(scratch.path("mine/1mea.dssp")).unwrap().remove(0);
    let is_true = |bridge: &&sheetgram::RecordBridge| {
        truth.bridges.iter().any(|own| (own.i + 4, own.j + 4) == (bridge.i, bridge.j))
    };
    let right = |record: &Record| record.bridges.iter().filter(is_true).count();
    assert!(right(&record) >= 8 && right(&relative(&scratch, "")) < 3, "{record:?}");
    scratch.write("mirror/notes.txt", "");
    scratch.run("annotate mine/1mea.dssp -o mine.jsonl.gz").ok();
    scratch.shell("mkdir deep && cp -r mine deep").ok();
    scratch.run("annotate mine/1mea.dssp -o mirror/2abc.jsonl").ok();
    scratch.run("train templates mine mine.jsonl.gz -o mine.sgt").ok();
    for form in [
        "mine/1mea.dssp",
        "mirror",
        "deep",
        "mine.jsonl.gz",
        "mine.sgt",
        "mine.sgt --templates mine",
    ] {
        assert_eq!(relative(&scratch, &format!("--templates {form}")), record, "{form}");
    }
    let predictor =
        Predictor::open("builtin").unwrap().with_templates(&[scratch.path("mine")]).unwrap();
    assert_eq!(predictor.predict(record.sequence.as_str()).unwrap().bridges, record.bridges);
}

#[test]
fn templates_are_left_out_by_identity_or_altogether() {
    let scratch = scratch();
    assert!(
        ids(&relative(&scratch, "--templates mine --max-template-identity 90")).contains(&"1meaA")
    );
    assert!(
        !ids(&relative(&scratch, "--templates mine --max-template-identity 80")).contains(&"1meaA")
    );
    // A tag must not dilute the identity of a copy.
    scratch.write("relative.fasta", format!(">tagged\nMGSSHHHHHHSSGLVPRGSH{UBIQUITIN}LEHHHHHH\n"));
    let most = |options| {
        let all = relative(&scratch, options).templates.unwrap();
        all.iter().map(|template| template.identity).fold(0.0, f64::max)
    };
    assert!(most("") > 90.0 && (30.0..90.0).contains(&most("--max-template-identity 90")));
    let blanked =
        UBIQUITIN.char_indices().map(|(at, own)| if at % 8 == 7 { 'X' } else { own }).join("");
    scratch.write("relative.fasta", format!(">blanked\n{blanked}\n"));
    assert_eq!(most(""), 100.0);
    let alone = relative(&scratch, "--templates none");
    assert_eq!(
        (alone.templates, alone.evidence),
        (Some(vec![]), Some(vec!["sequence".to_owned()]))
    );
}

#[test]
fn each_repeat_and_each_domain_of_a_long_chain_gets_its_sheet() {
    let chain = [UBIQUITIN.repeat(15), GB1.into(), UBIQUITIN.into()].concat();
    let record = Predictor::open("builtin").unwrap().predict(chain.as_str()).unwrap();
    let widths =
        record.sheets.iter().flatten().map(|sheet| sheet.order.len()).filter(|&width| width > 3);
    assert_eq!(widths.collect_vec(), [&[5; 15][..], &[4, 5]].concat());
}

#[test]
fn random_and_repetitive_sequences_seldom_get_a_sheet() {
    let scratch = Scratch::new();
    let synuclein = "MDVFMKGLSKAKEGVVAAAEKTKQGVAEAAGKTKEGVLYVGSKTKEGVVHGVATVAEKTKEQVTNVGGAVVTGVTAVAQKTVEGAGSIAAATGFVKKDQLGKNEEGAPQEGILEDMPVDPDNEAYEMPSEEGYQDYEPEA";
    let repeats =
        ["VT", "GAGAGS", "Q", "KVKVNG"].map(|motif| format!(">{motif}\n{}\n", motif.repeat(30)));
    scratch.write("odd.fasta", format!(">synuclein\n{synuclein}\n{}", repeats.concat()));
    scratch.write("random.fasta", random_fasta(80..140));
    let with_sheets = |file: &str| {
        let records = scratch.run(&format!("predict {file} --format jsonl")).records();
        records.iter().filter(|record| record.sheets != Some(vec![])).count()
    };
    assert_eq!(with_sheets("odd.fasta"), 0);
    assert!(with_sheets("random.fasta") <= 3);
}

#[test]
fn every_output_names_the_templates() {
    let scratch = scratch();
    for format in ["text", "tsv", "gff3"] {
        let command =
            format!("predict relative.fasta --templates mine --format {format} --html page.html");
        assert!(scratch.run(&command).ok().contains("1meaA"), "{format}");
    }
    assert!(scratch.read("page.html").contains("<summary>Templates: 1meaA"));
}

#[test]
fn records_without_helices_do_not_turn_helices_into_coil() {
    let scratch = Scratch::with_examples();
    let mut record = Record::of_structure(scratch.path("examples/1tii.pdb")).unwrap().remove(0);
    let true_states = record.states.take().unwrap();
    scratch.write("old.jsonl", record.to_json());
    scratch.write("relative.fasta", format!(">toxin\n{}\n", record.sequence));
    let states =
        relative(&scratch, "--templates old.jsonl --max-template-identity 100").states.unwrap();
    let with_record = relative(&scratch, "--templates old.jsonl").states.unwrap();
    let helix = |states: &str| {
        states.chars().zip(true_states.chars()).filter(|&both| both == ('H', 'H')).count()
    };
    assert!(helix(&with_record) + 2 >= helix(&states) && helix(&with_record) > 10, "{with_record}");
}

#[test]
fn unusable_templates_are_refused_by_name() {
    let scratch = scratch();
    scratch.write("broken/2bad.pdb", "ATOM  nonsense\n");
    scratch.write("other/notes.txt", "");
    scratch.write("cut.sgt", &include_bytes!("../../models/templates.sgt")[..5_000]);
    scratch.write(
        "bad.jsonl",
        r#"{"id": "a", "sequence": "MKV", "states": "HH", "strands": [], "bridges": []}"#,
    );
    for (options, message) in [
        ("missing.pdb", "missing.pdb"),
        ("broken", "2bad.pdb: line 1"),
        ("other", "other has no structure that can be a template"),
        ("relative.fasta", "relative.fasta: it is no PDB"),
        ("cut.sgt", "cut.sgt: not usable as templates: it is cut short"),
        ("bad.jsonl", "bad.jsonl: record a: its states are not"),
        ("none --templates mine", "cannot stand beside others"),
    ] {
        let run = scratch.run(&format!("predict relative.fasta --templates {options}"));
        assert!(run.status == 1 && run.stderr.contains(message), "{options}: {}", run.stderr);
    }
}
