//! The atoms of a real toxin, written in other ways.

pub const ATOMS: &str = include_str!("../../examples/1tii.pdb");

/// Each atom's line, written anew from the line and its residue's number.
pub fn rewritten(write: impl Fn(&str, usize) -> String) -> String {
    ATOMS.lines().map(|line| write(line, line[22..26].trim().parse().unwrap()) + "\n").collect()
}

pub fn with(line: &str, column: usize, text: &str) -> String {
    format!("{}{text}{}", &line[..column], &line[column + text.len()..])
}

pub fn mmcif(chain: impl Fn(&str) -> String) -> String {
    let columns = "id label_atom_id label_comp_id label_asym_id auth_asym_id label_seq_id Cartn_x Cartn_y Cartn_z pdbx_PDB_model_num";
    let heading: String = columns.split(' ').map(|name| format!("_atom_site.{name}\n")).collect();
    let model = |model: usize| {
        rewritten(|line, number| {
            let (name, compound, chain) =
                (line[12..16].trim(), &line[17..20], chain(&line[21..22]));
            let wrap = if number == 30 { "\n" } else { " " };
            format!(
                "1 \"{name}\" {compound} Z{} {chain}{wrap}{number} {} {model}",
                &line[21..22],
                &line[30..54]
            )
        })
    };
    let decoy = "_struct.title\n;A title that mentions\n_atom_site.id\n;\n";
    format!(
        "#\\#CIF_2.0\ndata_1TII\n{decoy}loop_\n{heading}{}{}#\n_cell.length_a 1\n",
        model(1),
        model(2)
    )
}
