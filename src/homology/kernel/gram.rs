//! Exact Gram matrices, a stripe of rows at a time.
//!
//! | Words | Method |
//! |---|---|
//! | up to 210,000, as for doubles and triples | tables of bits; what passes their range is indexed |
//! | up to 200,000 for each pattern | an inverted index |
//! | more | the words that occur are sorted and numbered, then indexed |

use std::ops::{AddAssign, Mul, Range};

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::bit_tables::{Samples, TILE, Table};
use super::inverted::{Inverted, PANEL, SLOTS};
use super::vocabulary::Vocabulary;
use super::{Kernel, Pattern};
use crate::error::{Error, OutOfMemory, require};
use crate::protein::Sequence;
use crate::runtime::{Cluster, Resources, Vectors};

/// The bits of a count that tables hold, by the most words for which that pays. A protein seldom
/// has a word twice unless there are few words, and with many it has too few of them.
const TABLE_BITS: [(u128, usize); 2] = [(8_000, 3), (210_000, 1)];
/// Tables count in 32 bits.
const MOST_TABLED_SAMPLES: usize = 1 << 28;

/// What a matrix holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    /// K(X, Y) / √(K(X, X) K(Y, Y)), or 0 if either has no sample.
    Normalised,
    Narrow,
    Wide,
}

/// `f32` for normalised values; `i32` or `i64` for counts.
pub trait Value: bytemuck::Pod + Send + Sync {
    /// From a count and the factor that would normalise it.
    fn new(count: u64, scale: f64) -> Self;
}

impl Value for f32 {
    #[inline(always)]
    fn new(count: u64, scale: f64) -> Self {
        (count as i64 as f64 * scale) as Self
    }
}

impl Value for i32 {
    #[inline(always)]
    fn new(count: u64, _: f64) -> Self {
        count as Self
    }
}

impl Value for i64 {
    #[inline(always)]
    fn new(count: u64, _: f64) -> Self {
        count as Self
    }
}

/// Consecutive references with their indices.
struct Panel {
    references: Range<usize>,
    /// By tile, over the words of all patterns. Empty if there are too many words.
    tables: Vec<Table>,
    /// By pattern.
    lists: Vec<Inverted>,
}

/// The kernel of each query with each reference. The [crate](crate#homologs) has an example.
pub struct Gram {
    queries: Vec<Vec<u8>>,
    is_square: bool,
    vocabularies: Vec<Vocabulary>,
    panels: Vec<Panel>,
    /// One over the length of each query's vector, and of each reference's.
    scales: [Vec<f64>; 2],
    is_wide: bool,
    vectors: Vectors,
}

impl Gram {
    /// Prepares the kernel of each of some sequences with each.
    pub fn new(kernel: Kernel, sequences: &[Sequence]) -> Result<Self, Error> {
        Self::of_codes(kernel, codes_of(sequences), None, Cluster::local().resources())
    }

    /// Prepares a row for each query and a column for each reference.
    pub fn between(
        kernel: Kernel,
        queries: &[Sequence],
        references: &[Sequence],
    ) -> Result<Self, Error> {
        let (queries, references) = (codes_of(queries), codes_of(references));
        Self::of_codes(kernel, queries, Some(&references), Cluster::local().resources())
    }

    /// Indexes the references, or the queries themselves if there are none, on the current rayon pool.
    pub(crate) fn of_codes(
        kernel: Kernel,
        queries: Vec<Vec<u8>>,
        references: Option<&[Vec<u8>]>,
        resources: Resources,
    ) -> Result<Self, Error> {
        let (patterns, indexed) = (kernel.patterns()?, references.unwrap_or(&queries));
        check_memory(&patterns, indexed, resources.memory / 2)?;
        let vocabularies: Vec<Vocabulary> =
            patterns.into_par_iter().map(|pattern| Vocabulary::new(pattern, indexed)).collect();
        let words = vocabularies.iter().map(|vocabulary| vocabulary.size() as u128).sum::<u128>();
        let can_table = |bits: &usize| {
            vocabularies.iter().all(|vocabulary| vocabulary.pattern.weight == 1)
                && queries
                    .iter()
                    .all(|codes| codes.len() * vocabularies.len() < MOST_TABLED_SAMPLES)
                && words * (bits * indexed.len().next_multiple_of(TILE) / 8) as u128
                    <= u128::from(resources.memory / 8)
        };
        let table_bits = TABLE_BITS
            .iter()
            .find(|&&(most, _)| words <= most)
            .map(|&(_, bits)| bits)
            .filter(can_table);
        let self_products = |sequences: &[Vec<u8>]| {
            let add = |one: Vec<u128>, other: Vec<u128>| {
                one.iter().zip(other).map(|(one, other)| one + other).collect()
            };
            vocabularies
                .par_iter()
                .map(|vocabulary| vocabulary.self_products(sequences))
                .reduce_with(add)
                .unwrap_or_default()
        };
        let of_queries = self_products(&queries);
        let products = [references.map_or_else(|| of_queries.clone(), self_products), of_queries];
        // No count passes the larger of its two sequences' own.
        let highest = products.iter().flatten().copied().fold(0, u128::max);
        require!(
            highest <= i64::MAX as u128,
            "a sequence is so long and repetitive that its counts pass 63 bits"
        );
        let scale =
            |product: u128| if product == 0 { 0.0 } else { (product as f64).sqrt().recip() };
        let [of_references, of_queries] =
            products.map(|products| products.into_iter().map(scale).collect());
        let panel = |start: usize| {
            let references = start..(start + PANEL).min(indexed.len());
            Panel::new(&vocabularies, indexed, references, table_bits)
        };
        Ok(Self {
            is_square: references.is_none(),
            panels: (0..indexed.len()).into_par_iter().step_by(PANEL).map(panel).collect(),
            queries,
            vocabularies,
            scales: [of_queries, of_references],
            is_wide: highest > i32::MAX as u128,
            vectors: resources.vectors,
        })
    }

    /// The numbers of queries and of references.
    pub fn shape(&self) -> [usize; 2] {
        [self.scales[0].len(), self.scales[1].len()]
    }

    pub(crate) fn is_square(&self) -> bool {
        self.is_square
    }

    /// The narrowest type that holds every count.
    pub(crate) fn count_type(&self) -> ValueType {
        if self.is_wide { ValueType::Wide } else { ValueType::Narrow }
    }

    /// Some rows from one column on, one row after another.
    ///
    /// # Panics
    /// If `V` is `i32` and [`Self::count_type`] is wide.
    pub(crate) fn stripe<V: Value>(&self, rows: Range<usize>, first_column: usize) -> Vec<V> {
        assert!(
            !self.is_wide || std::any::TypeId::of::<V>() != std::any::TypeId::of::<i32>(),
            "the counts need 64 bits"
        );
        if self.is_wide {
            self.stripe_in::<u64, V>(rows, first_column)
        } else {
            self.stripe_in::<u32, V>(rows, first_column)
        }
    }

    fn stripe_in<Sum, V: Value>(&self, rows: Range<usize>, first_column: usize) -> Vec<V>
    where
        Sum: bytemuck::Pod + AddAssign + Mul<Output = Sum> + From<u32> + Into<u64>,
    {
        let (queries, width) = (&self.queries[rows.clone()], self.shape()[1] - first_column);
        let mut values: Vec<V> = bytemuck::zeroed_vec(rows.len() * width);
        let mut sums: Box<[Sum; SLOTS]> = bytemuck::zeroed_box();
        let mut numbers = Vec::new();
        for panel in self.panels.iter().filter(|panel| panel.references.end > first_column) {
            let first = first_column.saturating_sub(panel.references.start);
            let columns = panel.references.start + first..panel.references.end;
            let (tabled, tabled_width) = (
                self.tabled(panel, queries, first / TILE),
                panel.references.len() - first / TILE * TILE,
            );
            for (row, (codes, values)) in queries.iter().zip(values.chunks_mut(width)).enumerate() {
                match tabled.get(row * tabled_width..(row + 1) * tabled_width) {
                    Some(tabled) => sums[first / TILE * TILE..]
                        .iter_mut()
                        .zip(tabled)
                        .for_each(|(sum, &part)| *sum = part.into()),
                    None => sums.fill(Sum::zeroed()),
                }
                sums[..first].fill(Sum::zeroed());
                sums[PANEL..].fill(Sum::zeroed());
                for (vocabulary, lists) in self.vocabularies.iter().zip(&panel.lists) {
                    vocabulary.number(codes, &mut numbers);
                    lists.add(&mut numbers, Sum::from(vocabulary.pattern.weight), first, &mut sums);
                }
                let (row_scale, cells) = (
                    self.scales[0][rows.start + row],
                    sums[first..].iter().zip(&self.scales[1][columns.clone()]),
                );
                dispatch!(self.vectors.level, _ => {
                    for (value, (&sum, other)) in values[columns.start - first_column..].iter_mut().zip(cells) {
                        *value = V::new(sum.into(), row_scale * other);
                    }
                });
            }
        }
        values
    }

    /// What a panel's tables, from one tile on, add to each query's row. Empty if it has none.
    fn tabled(&self, panel: &Panel, queries: &[Vec<u8>], first_tile: usize) -> Vec<u32> {
        let Some(tables) = panel.tables.get(first_tile..).filter(|tables| !tables.is_empty())
        else {
            return Vec::new();
        };
        let words = self.vocabularies.iter().map(Vocabulary::size).sum();
        let (mut numbers, mut is_odd) = (Vec::new(), vec![false; words]);
        let words_of = |codes: &Vec<u8>| {
            let (mut words, mut offset) = (Vec::new(), 0);
            for vocabulary in &self.vocabularies {
                vocabulary.number(codes, &mut numbers);
                words.extend(numbers.iter().map(|word| word + offset));
                offset += vocabulary.size() as u32;
            }
            Samples::of(&words, &mut is_odd)
        };
        let words: Vec<Vec<Samples>> = queries.iter().map(words_of).collect();
        let width = panel.references.len() - first_tile * TILE;
        let mut sums = vec![0; queries.len() * width];
        // One table serves all queries in turn, while it is in cache.
        for (tile, table) in tables.iter().enumerate() {
            for (words, sums) in words.iter().zip(sums.chunks_mut(width)) {
                dispatch!(self.vectors.level, simd => table.add(simd, words, &mut sums[tile * TILE..]));
            }
        }
        sums
    }
}

fn codes_of(sequences: &[Sequence]) -> Vec<Vec<u8>> {
    sequences.iter().map(Sequence::codes).collect()
}

impl Panel {
    fn new(
        vocabularies: &[Vocabulary],
        sequences: &[Vec<u8>],
        references: Range<usize>,
        table_bits: Option<usize>,
    ) -> Self {
        let sequences = &sequences[references.clone()];
        let Some(bits) = table_bits else {
            let index = |vocabulary: &Vocabulary| {
                Inverted::new(vocabulary.size(), sequences.len(), |reference, numbers| {
                    vocabulary.number(&sequences[reference], numbers)
                })
            };
            return Self {
                references,
                tables: Vec::new(),
                lists: vocabularies.par_iter().map(index).collect(),
            };
        };
        let mut tables = Vec::from_iter(
            sequences
                .chunks(TILE)
                .map(|_| Table::new(vocabularies.iter().map(Vocabulary::size).sum(), bits)),
        );
        let (mut lists, mut offset, mut numbers) = (Vec::new(), 0, Vec::new());
        for vocabulary in vocabularies {
            let excess_of = |(reference, codes): (usize, &Vec<u8>)| {
                vocabulary.number(codes, &mut numbers);
                Vec::from_iter(numbers.iter().copied().filter(|&word| {
                    !tables[reference / TILE].count(offset + word as usize, reference)
                }))
            };
            let excess: Vec<Vec<u32>> = sequences.iter().enumerate().map(excess_of).collect();
            lists.push(Inverted::new(vocabulary.size(), sequences.len(), |reference, numbers| {
                numbers.clone_from(&excess[reference])
            }));
            offset += vocabulary.size();
        }
        Self { references, tables, lists }
    }
}

fn check_memory(patterns: &[Pattern], references: &[Vec<u8>], limit: u64) -> Result<(), Error> {
    let (samples, panels) =
        (references.iter().map(Vec::len).sum::<usize>(), references.len().div_ceil(PANEL));
    let of_pattern = |pattern: &Pattern| {
        let (words, bytes_per_word) =
            (pattern.words().min(samples as u128) as usize, 4 * panels + 6);
        if Vocabulary::is_direct(pattern, samples) {
            4 * samples + pattern.words() as usize * bytes_per_word
        } else {
            2 * samples + words * (16 + bytes_per_word)
        }
    };
    let needed = patterns.iter().map(of_pattern).sum::<usize>() as u64;
    // A list's entries are numbered in 32 bits.
    if needed <= limit && samples / panels.max(1) < 1 << 28 {
        return Ok(());
    }
    Err(OutOfMemory::of("the index", references.len(), "sequences", needed, limit).into())
}
