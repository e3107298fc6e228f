//! Enumeration checks the plain recurrence of local alignment, and that checks the aligner.

use fastrand::Rng;

use super::assert_close;
use crate::align::{Aligner, Filter, Stripe};
use crate::runtime::Vectors;

const EXTENSION: f32 = 0.8;

/// The odds by row of the target and position of the query, and the weight of opening each gap.
struct Case {
    odds: Vec<Vec<f32>>,
    opening: Vec<f32>,
}

impl Case {
    /// Noise, with a relative that lacks and adds long runs of residues.
    fn random(rng: &mut Rng, length: usize, rows: usize, likeness: f32) -> Self {
        let mut position = 0;
        let mut row = |_| {
            let mut odds = Vec::from_iter((0..length).map(|_| 0.1 + rng.f32()));
            position += if rng.u8(..20) == 0 {
                rng.usize(..length.div_ceil(3))
            } else {
                usize::from(rng.u8(..9) > 0)
            };
            if let Some(odds) = odds.get_mut(position) {
                *odds *= likeness;
            }
            odds
        };
        let odds = (0..rows).map(&mut row).collect();
        Self { odds, opening: (0..length).map(|_| 0.001 + 0.05 * rng.f32()).collect() }
    }

    fn weight(&self, pairs: &[[usize; 2]]) -> f64 {
        let gap = |&[[i, j], [next_i, next_j]]: &[[usize; 2]; 2]| match [
            next_i - i - 1,
            next_j - j - 1,
        ] {
            [0, 0] => 1.0,
            [0, gap] | [gap, 0] => {
                f64::from(self.opening[i]) * f64::from(EXTENSION).powi(gap as i32 - 1)
            }
            _ => 0.0,
        };
        pairs
            .iter()
            .map(|&[i, j]| f64::from(self.odds[j][i]))
            .chain(pairs.array_windows().map(gap))
            .product()
    }

    /// The weights of all alignments that begin with some pairs.
    fn enumerate(&self, pairs: &[[usize; 2]]) -> Vec<f64> {
        let [first, row] = pairs.last().map_or([0, 0], |&[i, j]| [i + 1, j + 1]);
        let next = itertools::iproduct!(first..self.opening.len(), row..self.odds.len());
        let longer = next.flat_map(|(i, j)| self.enumerate(&[pairs, &[[i, j]]].concat()));
        longer.chain((!pairs.is_empty()).then(|| self.weight(pairs))).collect()
    }

    /// The recurrence, in bits. `plus` is a sum or a maximum.
    fn reference(&self, plus: fn(f64, f64) -> f64) -> f64 {
        let (mut above, mut total) = (vec![[0.0; 3]; self.opening.len() + 1], 0.0);
        for odds in &self.odds {
            let mut row = vec![[0.0; 3]];
            for (i, &odds) in odds.iter().enumerate() {
                let gap = |[matched, gapped]: [f64; 2], at: usize| {
                    plus(matched * f64::from(self.opening[at]), gapped * f64::from(EXTENSION))
                };
                let matched = f64::from(odds) * above[i].into_iter().fold(1.0, plus);
                let inserted = gap([above[i + 1][0], above[i + 1][1]], i);
                row.push([matched, inserted, gap([row[i][0], row[i][2]], i.saturating_sub(1))]);
                total = plus(total, matched);
            }
            above = row;
        }
        total.log2()
    }
}

#[test]
fn the_reference_sums_and_maximises_over_all_alignments() {
    let mut rng = Rng::with_seed(1);
    for (length, rows) in itertools::iproduct!(1..7, 1..7) {
        let case = Case::random(&mut rng, length, rows, 30.0);
        for plus in [std::ops::Add::add, f64::max] {
            assert_close(
                case.reference(plus),
                case.enumerate(&[]).into_iter().fold(0.0, plus).log2(),
                1e-9,
            );
        }
    }
}

#[test]
fn the_aligner_agrees_with_the_reference_and_at_every_width() {
    let mut rng = Rng::with_seed(2);
    // The last is so long that its traceback keeps only some rows.
    for (length, rows, likeness) in
        itertools::iproduct!([1, 15, 16, 17, 70, 150], [1, 40, 150], [1.0, 30.0])
            .chain([(30, 900, 4.0)])
    {
        let case = Case::random(&mut rng, length, rows, likeness);
        let aligner = Aligner::new(&case.opening, EXTENSION);
        let table =
            Vec::from_iter(case.odds.iter().map(|row| aligner.striped(|position| row[position])));
        let logs =
            Vec::from_iter(table.iter().map(|row| Vec::from_iter(row.iter().map(Stripe::log2))));
        let results = Vectors::available().into_iter().map(|vectors| {
            (
                aligner.forward(|row| &table[row], 0..rows, vectors),
                aligner.viterbi(|row| &logs[row], 0..rows, vectors),
            )
        });
        let (bits, pairs) = itertools::Itertools::all_equal_value(&mut { results }).unwrap();
        assert_close(bits, case.reference(std::ops::Add::add), 1e-3);
        assert_close(case.weight(&pairs).log2(), case.reference(f64::max), 1e-2);
    }
}

#[test]
fn the_filter_finds_the_best_run_on_any_diagonal() {
    let mut rng = Rng::with_seed(3);
    for (length, rows) in itertools::iproduct!([1, 63, 64, 130, 200, 300], [1, 70, 500]) {
        let bits = Vec::from_iter(
            (0..length).map(|_| std::array::from_fn::<_, 21, _>(|_| rng.i32(-4..3))),
        );
        let codes = Vec::from_iter((0..rows).map(|_| rng.u8(..21)));
        let (mut runs, mut best) = (vec![0; length + 1], 0);
        for &code in &codes {
            for position in (0..length).rev() {
                runs[position + 1] = (runs[position] + bits[position][usize::from(code)]).max(0);
                best = best.max(runs[position + 1]);
            }
        }
        let filter = Filter::new(length, 21, |position, code| bits[position][code] as f32);
        for vectors in Vectors::available() {
            assert_eq!(filter.score(&codes, vectors), f64::from(best), "{length} by {rows}");
        }
    }
}
