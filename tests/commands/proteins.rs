//! Made-up proteins with known sheets, written as DSSP and A3M files.

use fastrand::Rng;

use crate::support::Scratch;

/// A ladder: its first two residues, counted from 1, its length, and 1 if parallel or -1 if not.
pub type Ladder = (usize, usize, usize, isize);

/// Four strands in a meander, with a bulge at 17 and ragged ends: 3-8, 14-20, 25-30, 35-38.
pub const MEANDER: &[Ladder] =
    &[(3, 20, 3, -1), (6, 16, 3, -1), (14, 30, 3, -1), (18, 27, 3, -1), (26, 38, 4, -1)];
pub const MEANDER_STRANDS: &str = "3-8,14-20,25-30,35-38";
/// Four parallel strands in the order 2 1 3 4, which need rank 3.
pub const PARALLEL: &[Ladder] = &[(3, 13, 5, 1), (3, 24, 5, 1), (24, 35, 5, 1)];

pub fn random_sequence(length: usize, rng: &mut Rng) -> String {
    (0..length).map(|_| char::from(b"ACDEFGHIKLMNPQRSTVWY"[rng.usize(..20)])).collect()
}

pub fn sequence(seed: u64) -> String {
    random_sequence(42, &mut Rng::with_seed(seed))
}

pub fn random_fasta(lengths: impl IntoIterator<Item = usize>) -> String {
    let mut rng = Rng::with_seed(99);
    lengths
        .into_iter()
        .enumerate()
        .map(|(index, length)| format!(">r{index}\n{}\n", random_sequence(length, &mut rng)))
        .collect()
}

pub fn dssp(sequence: &str, ladders: &[Ladder]) -> String {
    let mut partners = vec![Vec::new(); sequence.len() + 2];
    for &(first, second, length, way) in ladders {
        for step in 0..length {
            let (i, j, label) = (
                first + step,
                second.strict_add_signed(way * step as isize),
                if way > 0 { 'a' } else { 'A' },
            );
            partners[i].push((j, label));
            partners[j].push((i, label));
        }
    }
    let row = |(number, letter): (usize, char)| {
        let is_bonded = |number: usize| !partners[number].is_empty();
        let state = if is_bonded(number) || (is_bonded(number - 1) && is_bonded(number + 1)) {
            'E'
        } else {
            ' '
        };
        let [(one, one_label), (other, other_label)] =
            [0, 1].map(|side| partners[number].get(side).copied().unwrap_or((0, ' ')));
        format!(
            "{number:5}{number:5} A {letter}  {state}      {one_label}{other_label}{one:4}{other:4}    0\n"
        )
    };
    "  #  RESIDUE AA STRUCTURE BP1 BP2  ACC\n".to_owned()
        + &(1..).zip(sequence.chars()).map(row).collect::<String>()
}

/// The sequence, and twenty relatives that each differ from it at every second residue.
pub fn a3m(sequence: &str) -> String {
    let mut rng = Rng::with_seed(7);
    let mut relative = |index: usize| {
        let changed = sequence.chars().enumerate().map(|(at, own)| {
            if (at + index).is_multiple_of(2) { own.into() } else { random_sequence(1, &mut rng) }
        });
        format!(">h{index}\n{}\n", changed.collect::<String>())
    };
    format!(">query\n{sequence}\n{}", (0..20).map(&mut relative).collect::<String>())
}

/// A folder with the structures 1mea (a meander) and 2par (parallel), 1mea's alignment, their
/// sequences in `known.fasta`, and `meander.json` trained with two copies.
pub fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("dssp/1mea.dssp", dssp(&sequence(1), MEANDER));
    scratch.write("dssp/2par.dssp", dssp(&sequence(2), PARALLEL));
    scratch.write("a3m/1MEAA.a3m", a3m(&sequence(1)));
    scratch.write("known.fasta", format!(">1meaA\n{}\n>2parA\n{}\n", sequence(1), sequence(2)));
    scratch.run("train fragment --structure dssp/1mea.dssp --alignment a3m/1MEAA.a3m --copies 2 -o meander.json").ok();
    scratch
}
