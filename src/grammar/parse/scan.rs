//! Scores a sequence against many profiles, one a vector lane, in time linear in its length.

use fearless_simd::{Simd, SimdBase, SimdInt, dispatch, u16x32};

use super::bound_profile::COSTS_PER_POSITION;
use super::costs::Ceiling;
use super::semiring::Semiring;
use super::{BoundProfile, Score};
use crate::protein::amino_acid;
use crate::runtime::Vectors;

const LANES: usize = 32;
const LOOP: usize = COSTS_PER_POSITION - 1;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([u16; LANES]);

/// Profiles of one length, side by side.
struct Batch {
    members: Vec<(usize, Ceiling)>,
    leading_loop: Lanes,
    positions: Vec<[Lanes; COSTS_PER_POSITION]>,
}

/// Profiles laid out for scanning.
pub struct Scanner {
    batches: Vec<Batch>,
}

impl Scanner {
    /// Takes each profile with a number by which its scores are reported.
    pub fn new(mut profiles: Vec<(usize, BoundProfile)>) -> Self {
        profiles.sort_by_key(|(_, profile)| profile.positions.len());
        let same_length =
            profiles.chunk_by(|(_, one), (_, other)| one.positions.len() == other.positions.len());
        Self {
            batches: same_length.flat_map(|group| group.chunks(LANES)).map(Batch::new).collect(),
        }
    }

    /// Reports, for each profile that is not longer than the protein, a score that no parse by
    /// its grammar exceeds.
    pub fn scan(&self, codes: &[u8], vectors: Vectors, mut report: impl FnMut(usize, Score)) {
        let mut composition = [0_i64; amino_acid::COUNT + 1];
        if !self.batches.is_empty() {
            for &code in codes {
                composition[usize::from(code)] += 1;
            }
        }
        for batch in self.batches.iter().take_while(|batch| batch.positions.len() <= codes.len()) {
            let costs = dispatch!(vectors.level, simd => batch.cheapest(simd, codes));
            for ((number, ceiling), cost) in batch.members.iter().zip(costs) {
                let charges = ceiling.letters.iter().zip(composition);
                let letters: i64 = charges.map(|(&charge, count)| i64::from(charge) * count).sum();
                report(
                    *number,
                    Score::saturating(i64::from(ceiling.constant) + letters - i64::from(cost)),
                );
            }
        }
    }
}

impl Batch {
    fn new(profiles: &[(usize, BoundProfile)]) -> Self {
        let mut leading_loop = Lanes([u16::ZERO; LANES]);
        let mut positions = vec![[leading_loop; COSTS_PER_POSITION]; profiles[0].1.positions.len()];
        for (position, costs) in positions.iter_mut().enumerate() {
            for (lane, (_, profile)) in profiles.iter().enumerate() {
                costs
                    .iter_mut()
                    .zip(profile.positions[position])
                    .for_each(|(lanes, cost)| lanes.0[lane] = cost);
            }
        }
        leading_loop
            .0
            .iter_mut()
            .zip(profiles)
            .for_each(|(lane, (_, profile))| *lane = profile.leading_loop);
        let members =
            profiles.iter().map(|(number, profile)| (*number, profile.ceiling.clone())).collect();
        Self { members, leading_loop, positions }
    }

    /// Viterbi. After position p, `costs[y]` is the cheapest way to spend y residues in loops:
    ///
    /// ```text
    /// cost[p][y] = min(cost[p - 1][y] + letter[p][σ[p + y]],  cost[p][y - 1] + loop[p])
    /// ```
    #[inline(always)]
    fn cheapest<S: Simd>(&self, simd: S, codes: &[u8]) -> [u16; LANES] {
        let load = |lanes: &Lanes| u16x32::load_array_ref(simd, &lanes.0);
        let slack = codes.len() - self.positions.len();
        let mut costs = Vec::with_capacity(slack + 1);
        let mut running = u16x32::splat(simd, 0);
        for _ in 0..=slack {
            costs.push(running);
            running = running.saturating_add(load(&self.leading_loop));
        }
        let (pairs, last) = self.positions.as_chunks::<2>();
        for (index, pair) in pairs.iter().enumerate() {
            sweep(simd, pair, &codes[2 * index..], &mut costs);
        }
        if let Some(last) = last.first_chunk::<1>() {
            sweep(simd, last, &codes[2 * pairs.len()..], &mut costs);
        }
        costs[slack].to_array()
    }
}

/// Advances by several positions at once, which halves the loads and stores of `costs`.
#[inline(always)]
fn sweep<S: Simd, const COUNT: usize>(
    simd: S,
    positions: &[[Lanes; COSTS_PER_POSITION]; COUNT],
    codes: &[u8],
    costs: &mut [u16x32<S>],
) {
    let mut running = [u16x32::splat(simd, u16::ZERO); COUNT];
    for (cost, letters) in costs.iter_mut().zip(codes.windows(COUNT)) {
        let mut value = *cost;
        for step in 0..COUNT {
            let letter =
                u16x32::load_array_ref(simd, &positions[step][usize::from(letters[step])].0);
            let looped = running[step]
                .saturating_add(u16x32::load_array_ref(simd, &positions[step][LOOP].0));
            value = value.saturating_add(letter).min(looped);
            running[step] = value;
        }
        *cost = value;
    }
}
