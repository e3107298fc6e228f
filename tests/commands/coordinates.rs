//! PDB and mmCIF files on the command line.

use crate::atoms::{ATOMS, mmcif, rewritten, with};
use crate::support::Scratch;

#[test]
fn what_is_left_out_is_said() {
    let scratch = Scratch::new();
    let lacking = rewritten(|line, number| {
        if number == 7 && line.contains(" O ") { "" } else { line }.into()
    });
    scratch.write("two.pdb", format!("MODEL 1\n{lacking}ENDMDL\nMODEL 2\n{lacking}"));
    let run = scratch.run("annotate two.pdb --chain E");
    for message in ["chain E: 1 residue left out for lack of N, C or O: 7", "further models"] {
        assert!(run.status == 0 && run.stderr.contains(message), "{}", run.stderr);
    }
    assert!(!run.stderr.contains("chain D"));
}

#[test]
fn bridges_between_chains_stand_apart_in_every_format() {
    let scratch = Scratch::with_examples();
    let annotate =
        |format: &str| scratch.run(&format!("annotate examples/1tii.pdb --format {format}"));
    let [d, e] = annotate("jsonl").records().try_into().unwrap();
    let (count, first) = (d.interchain_bridges.len(), &d.interchain_bridges[0]);
    assert!(
        e.interchain_bridges
            .iter()
            .any(|back| (back.i, &*back.chain, back.j) == (first.j, "D", first.i))
    );
    assert!(
        annotate("text").ok().contains(&format!("within the chain and {count} to other chains"))
    );
    assert_eq!(annotate("tsv").ok().matches("\tchain=E\t").count(), count);
    assert_eq!(annotate("gff3").ok().matches(";partner=E:").count(), count);
}

#[test]
fn what_cannot_be_assigned_is_named() {
    let scratch = Scratch::new();
    let traced = rewritten(|line, _| {
        if &line[21..22] == "D" || line.contains(" CA ") { line } else { "" }.into()
    });
    scratch
        .write("traced.pdb", traced + "ATOM      1  C4'  DA X   1       1.000   1.000   1.000\n");
    let run = scratch.run("annotate traced.pdb --format jsonl");
    assert_eq!((run.status, run.stdout.lines().count()), (1, 1));
    assert!(run.stderr.contains("chain E has no backbone: 0 of its 98 residues"), "{}", run.stderr);
    assert!(run.stderr.contains("chain X is a nucleic acid"));
    scratch.run("annotate traced.pdb --chain D").ok();
    scratch.write("list", "traced.pdb");
    assert!(scratch.run("annotate . --list list").stderr.contains("list it as traced.pdb:CHAIN"));
    let cif = mmcif(str::to_owned);
    for (text, message) in [
        (&ATOMS[..100], "line 2: this atom's record is cut short"),
        (&format!("SEQRES\n{ATOMS}"), "it is cut short"),
        (&cif[..cif.find("\"CA\"").unwrap()], "this atom's row is cut short"),
        (
            &cif[..cif.find("1 \"CA\"").unwrap()].replace("loop_", "#\n#\n#\n#\n#\nloop_"),
            "no # follows its atoms",
        ),
        (&ATOMS.replace(" D ", " DEF "), "line 1: its columns are shifted"),
        ("# STOCKHOLM 1.0\n#=GF RI 1 1 A T\n", "HSSP 3"),
        (&ATOMS.replace("42.704", "42,704"), "line 2: expected three coordinates"),
        (
            &rewritten(|line, _| with(line, 30, &"   0.000".repeat(3))).repeat(2),
            "on top of each other",
        ),
    ] {
        scratch.write("bad", text);
        let run = scratch.run("annotate bad");
        assert!(run.status == 1 && run.stderr.contains(message), "{message}: {}", run.stderr);
    }
}

#[test]
fn coordinates_serve_wherever_dssp_does() {
    let scratch = Scratch::new();
    scratch.write("dssp/1tii.dssp", include_str!("1tii.dssp"));
    scratch.write("mirror/ti/pdb1tii.ent", ATOMS);
    scratch.write("list", "1TIID\n1TIIE\n");
    for command in ["annotate --list list {}", "train library --list list --structures {}"] {
        let [from_dssp, from_atoms] =
            ["dssp", "mirror"].map(|folder| scratch.run(&command.replace("{}", folder)).ok());
        assert!(from_dssp == from_atoms, "{command}");
    }
    let fragment =
        |file: &str| scratch.run(&format!("train fragment --chain E --structure {file}")).ok();
    assert_eq!(fragment("mirror/ti/pdb1tii.ent"), fragment("dssp/1tii.dssp"));
}
