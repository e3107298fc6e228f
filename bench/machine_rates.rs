//! Prints what one core can do at best: bytes copied and 16-bit vector operations, a second.

use std::hint::black_box;
use std::time::Instant;

use fearless_simd::{Level, Simd, SimdBase, SimdInt, dispatch};

const ROUNDS: usize = 20_000_000;
const CHAINS: usize = 10;

fn best_seconds(mut work: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..5).map(time).fold(f64::INFINITY, f64::min)
}

/// The wavefront's mix of two saturating additions to one minimum, all in registers.
#[inline(always)]
fn add_and_compare<S: Simd>(simd: S) {
    let (step, limit) = black_box((S::u16s::splat(simd, 1), S::u16s::splat(simd, 999)));
    let mut chains = black_box([step; CHAINS]);
    for _ in 0..ROUNDS {
        for chain in &mut chains {
            *chain = chain.saturating_add(step).min(limit).saturating_add(step);
        }
    }
    black_box(chains);
}

fn main() {
    let (source, mut target) = (vec![1_u8; 1 << 29], vec![2_u8; 1 << 29]);
    let copying = best_seconds(|| black_box(&mut target).copy_from_slice(black_box(&source)));
    let computing = best_seconds(|| dispatch!(Level::new(), simd => add_and_compare(simd)));
    println!(
        "bytes={} operations={}",
        2.0 * source.len() as f64 / copying,
        (3 * ROUNDS * CHAINS) as f64 / computing
    );
}
