//! PDB and mmCIF files, against the first columns of what `mkdssp` 4.2.2 makes of a real toxin.

use super::atoms::{ATOMS, mmcif, rewritten, with};
use crate::formats::structures;
use crate::protein::{Chain, Pairing};

fn displaced(line: &str) -> String {
    with(line, 30, &format!("{:8.3}", line[30..38].trim().parse::<f32>().unwrap() + 300.0))
}

fn chains(text: &str) -> Vec<Chain> {
    structures::read(text.as_bytes(), "1tii").unwrap().chains
}

#[test]
fn sheets_and_helices_are_those_of_dssp() {
    let expected = chains(include_str!("../commands/1tii.dssp"));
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
            "force field",
            rewritten(|line, number| match (number, &line[17..20]) {
                (1, name) => with(line, 17, &format!("N{name}")),
                (_, "LYS" | "ASP" | "CYS") => with(line, 20, "H"),
                _ => line.into(),
            }),
        ),
        ("ion", format!("{ATOMS}TER\nATOM      1 CA    CA Z   1       1.000   1.000   1.000\n")),
        (
            "segments",
            rewritten(|line, _| {
                format!("{:72}{}", with(line, 21, " ").replace("HIS", "HSD"), &line[21..22])
            }),
        ),
    ] {
        let unnumbered = |text: &str| {
            let mut all = chains(text);
            for chain in &mut all {
                chain.residue_numbers = None;
                chain.interchain_bridges.iter_mut().for_each(|own| own.residue_number.clear());
            }
            all
        };
        assert!(unnumbered(&text) == unnumbered(ATOMS), "{name}");
    }
    let unnamed = [d, e]
        .map(|chain| chain.lines().map(|line| with(line, 21, " ") + "\n").collect::<String>());
    assert_eq!(chains(&unnamed.join("TER\n"))[1].pairing, chains(ATOMS)[1].pairing);
    let long = chains(&mmcif(|name| format!("{name}aa")));
    assert_eq!((&*long[1].sequence.id, &long[1].pairing), ("1tiiEaa", &chains(ATOMS)[1].pairing));
}

fn sheets(text: &str) -> Vec<(String, Pairing)> {
    chains(text).into_iter().map(|chain| (chain.name, chain.pairing)).collect()
}

#[test]
fn chains_that_share_a_name_are_told_apart() {
    let named = |names: [&str; 2]| {
        Vec::from_iter(
            names.map(str::to_owned).into_iter().zip(sheets(ATOMS).into_iter().map(|own| own.1)),
        )
    };
    let ended = |line: &str, number: usize| match number == 98 && line.contains(" O ") {
        true => format!("{}\n{}", with(line, 13, "O1"), with(line, 13, "O2")),
        false => line.to_owned(),
    };
    let counted_on = |line: &str, number: usize| {
        with(line, 21, &format!(" {:4}", number + if &line[21..22] == "E" { 98 } else { 0 }))
    };
    for (text, names) in [
        (rewritten(|line, _| with(line, 21, "P")), ["P", "P2"]),
        (
            rewritten(|line, number| {
                format!("{:72}PRO{}", with(&counted_on(line, number), 21, "P"), &line[21..22])
            }),
            ["P", "P2"],
        ),
        (rewritten(|line, number| ended(&counted_on(line, number), number)), ["", "2"]),
        (
            rewritten(|line, number| ended(&with(&counted_on(line, number), 21, "X"), number)),
            ["X", "X2"],
        ),
        (mmcif(|_| "P".into()), ["P", "P2"]),
        (rewritten(|line, _| with(line, 20, "H")), ["HD", "HE"]),
    ] {
        assert!(sheets(&text) == named(names), "{}", &text[..400]);
    }
    let fused = rewritten(|line, number| match number {
        40 => String::new(),
        41..60 => with(line, 22, &format!("{:4}", 1000 + number)),
        60 => String::new(),
        _ => line.into(),
    });
    assert_eq!(chains(&fused).len(), 2, "numbers that jump back after an insert end no chain");
    let glycines = ('A'..='Z').chain(['A']).zip(0..).flat_map(|(name, copy)| {
        let line = move |line| {
            with(
                &with(line, 21, &format!("{name}{copy:4}")),
                30,
                &format!("{:8.3}", 20.0 * copy as f32),
            )
        };
        ATOMS.lines().take(4).map(move |own| line(own) + "\n")
    });
    assert_eq!(chains(&String::from_iter(glycines))[26].name, "A2");
}

#[test]
fn a_periodic_box_is_undone_or_named() {
    // The box's second edge is (45, 77.942, 0).
    let wrapped = rewritten(|line, _| {
        let [x, y] = [30, 38].map(|start| line[start..start + 8].trim().parse::<f32>().unwrap());
        if y < -11.0 {
            with(line, 30, &format!("{:8.3}{:8.3}", x + 45.0, y + 77.942))
        } else {
            line.into()
        }
    });
    let cell = "CRYST1   90.000   90.000   90.000  90.00  90.00  60.00 P 1\n";
    assert!(sheets(&format!("{cell}{wrapped}")) == sheets(ATOMS));
    let gapped = |text: &str| {
        let kept =
            text.lines().filter(|line| !(20..=30).contains(&line[22..26].trim().parse().unwrap()));
        String::from_iter(kept.map(|line| format!("{line}\n")))
    };
    assert!(sheets(&format!("{cell}{}", gapped(&wrapped))) == sheets(&gapped(ATOMS)));
    let error = structures::read(wrapped.as_bytes(), "").unwrap_err();
    assert!(error.to_string().contains("periodic box"), "{error}");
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
