//! The twenty amino acids and their properties. Every table is in the order of [`LETTERS`].

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub const COUNT: usize = 20;

/// The one-letter names, in the order of their codes.
pub const LETTERS: &str = "ACDEFGHIKLMNPQRSTVWY";

/// The code of every non-standard residue (B, J, O, U, X, Z).
pub const UNKNOWN: u8 = COUNT as u8;

const CODES: [u8; 256] = {
    let mut codes = [UNKNOWN; 256];
    let mut code = 0;
    while code < COUNT {
        let letter = LETTERS.as_bytes()[code];
        codes[letter as usize] = code as u8;
        codes[letter.to_ascii_lowercase() as usize] = code as u8;
        code += 1;
    }
    codes
};

/// The code of a letter in either case.
pub fn code(letter: u8) -> u8 {
    CODES[usize::from(letter)]
}

/// After each letter, its name in the PDB, those of its common modifications, and those that force
/// fields give its states.
const COMPOUNDS: &str = "A:ALA C:CYS,CSO,CSD,CME,OCS,CSX,CAS,CYX,CYM D:ASP,AS4,ASH E:GLU,GL4,CGU,GLH F:PHE G:GLY \
    H:HIS,HIC,HID,HIE,HIP,HSD,HSE,HSP I:ILE K:LYS,MLY,MLZ,M3L,ALY,KCX,LLP,LYN,LSN,LYP L:LEU M:MET,MSE,FME N:ASN \
    P:PRO,HYP Q:GLN,PCA R:ARG S:SER,SEP T:THR,TPO V:VAL W:TRP Y:TYR,PTR,TYS B:ASX O:PYL U:SEC Z:GLX";

/// The letter of a compound such as `ALA`. A modified residue has its parent's, and a rare one X.
/// Force fields add a letter for the end of a chain or for a state, as in `NPRO` and `LYSH`.
pub fn letter_of_compound(name: &str) -> u8 {
    static LETTERS: LazyLock<FxHashMap<&str, u8>> = LazyLock::new(|| {
        let of_letter =
            |row: &'static str| row[2..].split(',').map(|name| (name, row.as_bytes()[0]));
        COMPOUNDS.split_whitespace().flat_map(of_letter).collect()
    });
    let terminal = name.strip_prefix(['N', 'C']).and_then(|rest| LETTERS.get(rest));
    terminal.or_else(|| LETTERS.get(name.get(..3)?)).copied().unwrap_or(b'X')
}

/// Frequencies among the 2.1 million residues of NetSurfP-2.0's training chains.
///
/// Stored grammars refer to these by name, so they are part of the grammar format.
pub const BACKGROUND: [f64; COUNT] = [
    0.0794, 0.0116, 0.0590, 0.0685, 0.0408, 0.0693, 0.0280, 0.0561, 0.0579, 0.0941, 0.0230, 0.0440,
    0.0451, 0.0387, 0.0512, 0.0636, 0.0539, 0.0665, 0.0139, 0.0354,
];

/// Frequencies among the strand residues of the same chains.
pub const IN_STRANDS: [f64; COUNT] = [
    0.0608, 0.0158, 0.0335, 0.0474, 0.0594, 0.0467, 0.0235, 0.0966, 0.0462, 0.1045, 0.0220, 0.0281,
    0.0205, 0.0296, 0.0478, 0.0532, 0.0662, 0.1268, 0.0190, 0.0524,
];

/// Molecular weights of the free amino acids, in daltons.
pub const MOLECULAR_WEIGHT: [f64; COUNT] = [
    89.09, 121.16, 133.10, 147.13, 165.19, 75.07, 155.16, 131.17, 146.19, 131.17, 149.21, 132.12,
    115.13, 146.15, 174.20, 105.09, 119.12, 117.15, 204.23, 181.19,
];

/// The hydrophobicity scale of Fauchère and Pliška (1983).
pub const HYDROPHOBICITY: [f64; COUNT] = [
    0.31, 1.54, -0.77, -0.64, 1.79, 0.00, 0.13, 1.80, -0.99, 1.70, 1.23, -0.60, 0.72, -0.22, -1.01,
    -0.04, 0.26, 1.22, 2.25, 0.96,
];

/// BLOSUM62 (Henikoff and Henikoff 1992), in half bits.
#[rustfmt::skip]
pub const BLOSUM62: [[i8; COUNT]; COUNT] = [
    [ 4,  0, -2, -1, -2,  0, -2, -1, -1, -1, -1, -2, -1, -1, -1,  1,  0,  0, -3, -2],
    [ 0,  9, -3, -4, -2, -3, -3, -1, -3, -1, -1, -3, -3, -3, -3, -1, -1, -1, -2, -2],
    [-2, -3,  6,  2, -3, -1, -1, -3, -1, -4, -3,  1, -1,  0, -2,  0, -1, -3, -4, -3],
    [-1, -4,  2,  5, -3, -2,  0, -3,  1, -3, -2,  0, -1,  2,  0,  0, -1, -2, -3, -2],
    [-2, -2, -3, -3,  6, -3, -1,  0, -3,  0,  0, -3, -4, -3, -3, -2, -2, -1,  1,  3],
    [ 0, -3, -1, -2, -3,  6, -2, -4, -2, -4, -3,  0, -2, -2, -2,  0, -2, -3, -2, -3],
    [-2, -3, -1,  0, -1, -2,  8, -3, -1, -3, -2,  1, -2,  0,  0, -1, -2, -3, -2,  2],
    [-1, -1, -3, -3,  0, -4, -3,  4, -3,  2,  1, -3, -3, -3, -3, -2, -1,  3, -3, -1],
    [-1, -3, -1,  1, -3, -2, -1, -3,  5, -2, -1,  0, -1,  1,  2,  0, -1, -2, -3, -2],
    [-1, -1, -4, -3,  0, -4, -3,  2, -2,  4,  2, -3, -3, -2, -2, -2, -1,  1, -2, -1],
    [-1, -1, -3, -2,  0, -3, -2,  1, -1,  2,  5, -2, -2,  0, -1, -1, -1,  1, -1, -1],
    [-2, -3,  1,  0, -3,  0,  1, -3,  0, -3, -2,  6, -2,  0,  0,  1,  0, -3, -4, -2],
    [-1, -3, -1, -1, -4, -2, -2, -3, -1, -3, -2, -2,  7, -1, -2, -1, -1, -2, -4, -3],
    [-1, -3,  0,  2, -3, -2,  0, -3,  1, -2,  0,  0, -1,  5,  1,  0, -1, -2, -2, -1],
    [-1, -3, -2,  0, -3, -2,  0, -3,  2, -2, -1,  0, -2,  1,  5, -1, -1, -3, -3, -2],
    [ 1, -1,  0,  0, -2,  0, -1, -2,  0, -2, -1,  1, -1,  0, -1,  4,  1, -2, -3, -2],
    [ 0, -1, -1, -1, -2, -2, -2, -1, -1, -1, -1,  0, -1, -1, -1,  1,  5,  0, -2, -2],
    [ 0, -1, -3, -2, -1, -3, -3,  3, -2,  1,  1, -3, -2, -2, -3, -2,  0,  4, -3, -1],
    [-3, -2, -4, -3,  1, -2, -2, -3, -3, -2, -1, -4, -4, -2, -3, -3, -2, -3, 11,  2],
    [-2, -2, -3, -2,  3, -3,  2, -1, -2, -1, -1, -2, -3, -1, -2, -2, -2, -1,  2,  7],
];

/// How often one amino acid stands in for another by BLOSUM62. Over all of them it sums to about 1.
pub fn substitution_share(original: usize, substitute: usize) -> f64 {
    BACKGROUND[substitute] * (f64::from(BLOSUM62[original][substitute]) / 2.0).exp2()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequencies_sum_to_one() {
        for table in [BACKGROUND, IN_STRANDS] {
            assert!((table.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        }
    }
}
