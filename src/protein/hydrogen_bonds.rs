//! The hydrogen bonds of a backbone, by the electrostatic model of Kabsch and Sander (1983).

use itertools::iproduct;
use rustc_hash::FxHashMap;

use crate::error::Error;

/// In ångströms.
pub type Point = [f32; 3];

/// In kcal Å/mol: the product of the partial charges, times 332.
const COUPLING: f32 = 27.888;
/// In kcal/mol. A bond is stronger than the first, and none counts as stronger than the second.
const WEAKEST_BOND: f32 = -0.5;
const STRONGEST_BOND: f32 = -9.9;
/// Residues whose α carbons are further apart have no bond.
const REACH: f32 = 9.0;
const LONGEST_PEPTIDE_BOND: f32 = 2.5;
/// A cube as wide as the reach holds about six residues of a protein.
const MOST_PER_CUBE: usize = 200;

/// The main chain of one residue, in ångströms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Backbone {
    pub nitrogen: Point,
    pub alpha_carbon: Point,
    /// The carbonyl's C.
    pub carbon: Point,
    /// The carbonyl's O.
    pub oxygen: Point,
    /// Proline has no hydrogen to give.
    pub is_proline: bool,
}

pub fn distance(one: Point, other: Point) -> f32 {
    (0..3).map(|axis| (one[axis] - other[axis]).powi(2)).sum::<f32>().sqrt()
}

/// Whether a carbonyl's C and an N are close enough to be bonded.
pub fn is_peptide_bond(carbon: Point, nitrogen: Point) -> bool {
    distance(carbon, nitrogen) <= LONGEST_PEPTIDE_BOND
}

impl Backbone {
    /// Whether a peptide bond leads from this residue to another.
    pub fn leads_to(&self, next: &Self) -> bool {
        is_peptide_bond(self.carbon, next.nitrogen)
    }

    /// It lies 1 Å from N, opposite to the carbonyl before.
    fn hydrogen(&self, before: &Self) -> Point {
        let length = distance(before.carbon, before.oxygen);
        [0, 1, 2]
            .map(|axis| self.nitrogen[axis] + (before.carbon[axis] - before.oxygen[axis]) / length)
    }

    fn energy_to(&self, hydrogen: Point, acceptor: &Self) -> f32 {
        let pull = |atom| {
            distance(atom, acceptor.oxygen).recip() - distance(atom, acceptor.carbon).recip()
        };
        let energy = COUPLING * (pull(self.nitrogen) - pull(hydrogen));
        ((energy * 1000.0).round() / 1000.0).clamp(STRONGEST_BOND, 0.0)
    }
}

/// For each residue's N-H, the C=O groups of its two strongest bonds.
pub(super) struct Bonds(Vec<Vec<usize>>);

impl Bonds {
    /// `None` stands for a break, as in [`super::assign`].
    pub fn new(residues: &[Option<Backbone>]) -> Result<Self, Error> {
        let cube_of = |residue: &Backbone| {
            residue.alpha_carbon.map(|x| i64::from((x / REACH).floor() as i32))
        };
        let mut cubes: FxHashMap<[i64; 3], Vec<(usize, &Backbone)>> = FxHashMap::default();
        for (index, residue) in residues.iter().enumerate() {
            if let Some(backbone) = residue {
                cubes.entry(cube_of(backbone)).or_default().push((index, backbone));
            }
        }
        if cubes.values().any(|cube| cube.len() > MOST_PER_CUBE) {
            return Err(Error::Invalid(format!(
                "over {MOST_PER_CUBE} residues lie on top of each other"
            )));
        }
        let acceptors = |index: usize| {
            let donor = residues[index].as_ref().filter(|donor| !donor.is_proline)?;
            let hydrogen = donor.hydrogen(residues[index.checked_sub(1)?].as_ref()?);
            let [x, y, z] = cube_of(donor);
            let mut bonds: Vec<(f32, usize)> =
                iproduct!(x - 1..=x + 1, y - 1..=y + 1, z - 1..=z + 1)
                    .filter_map(|cube| cubes.get(&<[i64; 3]>::from(cube)))
                    .flatten()
                    .filter(|(other, _)| !(index - 1..=index).contains(other))
                    .filter(|(_, acceptor)| {
                        distance(donor.alpha_carbon, acceptor.alpha_carbon) < REACH
                    })
                    .map(|&(other, acceptor)| (donor.energy_to(hydrogen, acceptor), other))
                    .filter(|&(energy, _)| energy < WEAKEST_BOND)
                    .collect();
            bonds.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
            Some(bonds.into_iter().take(2).map(|(_, acceptor)| acceptor).collect())
        };
        Ok(Self((0..residues.len()).map(|index| acceptors(index).unwrap_or_default()).collect()))
    }

    /// Whether the C=O of one residue is bonded to the N-H of another: the paper's Hbond(i, j).
    pub fn has(&self, acceptor: usize, donor: usize) -> bool {
        self.0.get(donor).is_some_and(|acceptors| acceptors.contains(&acceptor))
    }

    /// Every bond, as its acceptor and its donor.
    pub fn all(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..)
            .zip(&self.0)
            .flat_map(|(donor, acceptors)| acceptors.iter().map(move |&acceptor| [acceptor, donor]))
    }
}
