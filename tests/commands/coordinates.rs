//! PDB and mmCIF files, against the first columns of what `mkdssp` 4.2.2 makes of a real toxin.

use sheetgram::formats::structure;
use sheetgram::protein::Chain;

use crate::support::Scratch;

const ATOMS: &str = include_str!("../../examples/1tii.pdb");

fn chains(text: &str) -> Vec<Chain> {
    structure::read(text.as_bytes(), "1tii").unwrap().chains
}

/// Each atom's line, written anew from the line and its residue's number.
fn rewritten(write: impl Fn(&str, usize) -> String) -> String {
    ATOMS.lines().map(|line| write(line, line[22..26].trim().parse().unwrap()) + "\n").collect()
}

fn with(line: &str, column: usize, text: &str) -> String {
    format!("{}{text}{}", &line[..column], &line[column + text.len()..])
}

fn displaced(line: &str) -> String {
    with(line, 30, &format!("{:8.3}", line[30..38].trim().parse::<f32>().unwrap() + 300.0))
}

fn mmcif(chain: impl Fn(&str) -> String) -> String {
    let columns = "id label_atom_id label_comp_id label_asym_id auth_asym_id label_seq_id Cartn_x Cartn_y Cartn_z pdbx_PDB_model_num";
    let heading: String = columns.split(' ').map(|name| format!("_atom_site.{name}\n")).collect();
    let model = |model: usize| {
        rewritten(|line, number| {
            let (name, compound, chain) =
                (line[12..16].trim(), &line[17..20], chain(&line[21..22]));
            let wrap = if number == 30 { "\n" } else { " " };
            format!("1 \"{name}\" {compound} Z {chain}{wrap}{number} {} {model}", &line[30..54])
        })
    };
    let decoy = "_struct.title\n;A title that mentions\n_atom_site.id\n;\n";
    format!(
        "#\\#CIF_2.0\ndata_1TII\n{decoy}loop_\n{heading}{}{}#\n_cell.length_a 1\n",
        model(1),
        model(2)
    )
}

#[test]
fn sheets_and_helices_are_those_of_dssp() {
    let expected = chains(include_str!("1tii.dssp"));
    assert!(
        expected
            .iter()
            .all(|chain| chain.pairing.bridges.len() > 15 && !chain.bonded_outside.is_empty())
    );
    assert_eq!(
        Vec::from_iter(chains(ATOMS).into_iter().map(|chain| Chain { trace: None, ..chain })),
        expected
    );
}

#[test]
fn the_ways_of_writing_one_structure_agree() {
    let ligands = "HETATM    1 CA    CA D 201       1.000   1.000   1.000\nHETATM    2  O   HOH W 202       5.000   1.000   1.000\n";
    let free_glycine: String =
        ATOMS.lines().take(4).map(|line| with(&displaced(line), 0, "HETATM") + "\n").collect();
    let alternate =
        |line: &str| format!("{}\n{}", with(line, 16, "A"), with(&displaced(line), 16, "BTRP"));
    let (d, e) = ATOMS.split_at(ATOMS.find(" E   1").unwrap() - 20);
    for (name, text) in [
        ("mmCIF", mmcif(str::to_owned)),
        (
            "models",
            format!("HEADER\nMODEL        1\n{ATOMS}ENDMDL\nMODEL        2\n{ATOMS}ENDMDL\n"),
        ),
        ("frames", format!("{ATOMS}END\n{ATOMS}END\n").replace('\n', "\r\n")),
        ("joined", format!("{d}END\n{e}END\n")),
        ("ligands", format!("{ATOMS}TER\n{ligands}{free_glycine}")),
        (
            "alternates",
            rewritten(|line, number| if number % 3 == 0 { alternate(line) } else { line.into() }),
        ),
        (
            "insertions",
            rewritten(|line, number| {
                with(line, 22, &format!("{:4}{}", number / 2, [" ", "A"][number % 2]))
            }),
        ),
        (
            "modified",
            rewritten(|line, _| {
                if line.contains("MET") {
                    with(&with(line, 17, "MSE"), 0, "HETATM")
                } else {
                    line.into()
                }
            }),
        ),
        (
            "segments",
            rewritten(|line, _| {
                format!("{:72}{}", with(line, 21, " ").replace("HIS", "HSD"), &line[21..22])
            }),
        ),
    ] {
        assert!(chains(&text) == chains(ATOMS), "{name}");
    }
    let unnamed = [d, e]
        .map(|chain| chain.lines().map(|line| with(line, 21, " ") + "\n").collect::<String>());
    assert_eq!(chains(&unnamed.join("TER\n"))[1].pairing, chains(ATOMS)[1].pairing);
    let long = chains(&mmcif(|name| format!("{name}aa")));
    assert_eq!((&*long[1].sequence.id, &long[1].pairing), ("1tiiEaa", &chains(ATOMS)[1].pairing));
}

#[test]
fn a_missing_residue_breaks_its_strand() {
    let (whole, broken) = (
        chains(ATOMS),
        chains(&rewritten(|line, number| if number == 38 { "" } else { line }.into())),
    );
    assert_eq!(broken[0].sequence.residues.len() + 1, whole[0].sequence.residues.len());
    let crosses = |chain: &Chain| {
        chain.pairing.strands.iter().any(|own| own.contains(&36) && own.contains(&37))
    };
    assert!(crosses(&whole[0]) && !crosses(&broken[0]));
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
