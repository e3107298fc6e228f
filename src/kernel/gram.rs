//! Exact Gram matrices, a stripe of rows at a time.
//!
//! | Words | Method |
//! |---|---|
//! | a few thousand, as for doubles | byte tables, added up on vectors |
//! | up to 200,000 a pattern, as for triples | an inverted index |
//! | more | the words that occur are sorted and numbered, then indexed |

use std::ops::{AddAssign, Range};

use bytesize::ByteSize;
use fearless_simd::dispatch;
use rayon::prelude::*;

use super::dense::{self, HIGHEST_COUNT, Row, TILE};
use super::inverted::{Inverted, PANEL, SLOTS};
use super::vocabulary::Vocabulary;
use super::{Kernel, KernelError, Pattern};
use crate::cluster::Resources;
use crate::vector::Vectors;

/// With more words than this a byte table leaves the cache, and is mostly zeros.
const MOST_DENSE_WORDS: u128 = 8_000;

/// What a matrix holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    /// K(X, Y) / √(K(X, X) K(Y, Y)), or 0 if either has no sample.
    Normalised,
    /// Counts that all fit in `i32`.
    Narrow,
    /// Counts that need `i64`.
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
    /// By tile, then by word of all patterns. Empty unless the kernel is dense.
    tables: Vec<Vec<Row>>,
    /// By pattern.
    lists: Vec<Inverted>,
}

/// The kernel of each query with each reference.
///
/// ```
/// # use sheetgram::{cluster::Cluster, kernel::{Gram, Kernel}, protein::Sequence};
/// let proteins = ["ACAC", "CACW"].map(|text| Sequence::from_text("", text).unwrap().codes());
/// let gram = Gram::new(Kernel::Spatial { k: 1, t: 2, d: 2 }, &proteins, None, Cluster::local().resources())?;
/// assert_eq!(gram.stripe::<i64>(0..2, 0), [7, 4, 4, 5]);
/// # Ok::<(), sheetgram::kernel::KernelError>(())
/// ```
pub struct Gram<'a> {
    queries: &'a [Vec<u8>],
    is_square: bool,
    vocabularies: Vec<Vocabulary>,
    panels: Vec<Panel>,
    /// One over the length of each query's vector, and of each reference's.
    scales: [Vec<f64>; 2],
    is_wide: bool,
    vectors: Vectors,
}

impl<'a> Gram<'a> {
    /// Indexes the references, or the queries themselves if there are none, on the current rayon pool.
    pub fn new(
        kernel: Kernel,
        queries: &'a [Vec<u8>],
        references: Option<&[Vec<u8>]>,
        resources: Resources,
    ) -> Result<Self, KernelError> {
        let (patterns, indexed) = (kernel.patterns()?, references.unwrap_or(queries));
        check_memory(&patterns, indexed, resources.memory / 2)?;
        let is_dense = patterns.iter().all(|pattern| pattern.weight == 1)
            && patterns.iter().map(Pattern::words).fold(0, u128::saturating_add)
                <= MOST_DENSE_WORDS;
        let vocabularies: Vec<Vocabulary> =
            patterns.into_par_iter().map(|pattern| Vocabulary::new(pattern, indexed)).collect();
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
        let of_queries = self_products(queries);
        let products = [references.map_or_else(|| of_queries.clone(), self_products), of_queries];
        // No count passes the larger of its two sequences' own.
        let highest = products.iter().flatten().copied().fold(0, u128::max);
        i64::try_from(highest).map_err(|_| KernelError::Overflow)?;
        let scale =
            |product: u128| if product == 0 { 0.0 } else { (product as f64).sqrt().recip() };
        let [of_references, of_queries] =
            products.map(|products| products.into_iter().map(scale).collect());
        let panel = |start: usize| {
            Panel::new(&vocabularies, indexed, start..(start + PANEL).min(indexed.len()), is_dense)
        };
        Ok(Self {
            queries,
            is_square: references.is_none(),
            panels: (0..indexed.len()).into_par_iter().step_by(PANEL).map(panel).collect(),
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

    /// Whether the queries are the references.
    pub fn is_square(&self) -> bool {
        self.is_square
    }

    /// The narrowest type that holds every count.
    pub fn count_type(&self) -> ValueType {
        if self.is_wide { ValueType::Wide } else { ValueType::Narrow }
    }

    /// Some rows from one column on, one row after another.
    ///
    /// # Panics
    /// If `V` is `i32` and [`Self::count_type`] is wide.
    pub fn stripe<V: Value>(&self, rows: Range<usize>, first_column: usize) -> Vec<V> {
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
        Sum: bytemuck::Pod + AddAssign + From<u16> + From<u32> + Into<u64>,
    {
        let width = self.shape()[1] - first_column;
        let mut values: Vec<V> = bytemuck::zeroed_vec(rows.len() * width);
        let mut sums: Vec<[Sum; SLOTS]> = bytemuck::zeroed_vec(rows.len());
        for panel in self.panels.iter().filter(|panel| panel.references.end > first_column) {
            let first = first_column.saturating_sub(panel.references.start);
            self.add_panel(panel, &self.queries[rows.clone()], first, &mut sums);
            let columns = panel.references.start + first..panel.references.end;
            for ((values, sums), own) in
                values.chunks_mut(width).zip(&mut sums).zip(&self.scales[0][rows.clone()])
            {
                let cells = sums[first..].iter().zip(&self.scales[1][columns.clone()]);
                for (value, (&sum, other)) in
                    values[columns.start - first_column..].iter_mut().zip(cells)
                {
                    *value = V::new(sum.into(), own * other);
                }
                sums.fill(Sum::zeroed());
            }
        }
        values
    }

    fn add_panel<Sum>(
        &self,
        panel: &Panel,
        queries: &[Vec<u8>],
        first: usize,
        sums: &mut [[Sum; SLOTS]],
    ) where
        Sum: Copy + AddAssign + From<u16> + From<u32>,
    {
        let mut numbers = Vec::new();
        let mut dense_words = vec![Vec::new(); queries.len()];
        // One pattern's lists serve all queries in turn, while they are in cache.
        for (pattern, (vocabulary, lists)) in self.vocabularies.iter().zip(&panel.lists).enumerate()
        {
            for ((codes, sums), dense_words) in queries.iter().zip(&mut *sums).zip(&mut dense_words)
            {
                vocabulary.number(codes, &mut numbers);
                lists.add(&numbers, Sum::from(vocabulary.pattern.weight), first, sums);
                if !panel.tables.is_empty() {
                    dense_words.extend(
                        numbers.iter().map(|word| word + (pattern * vocabulary.size()) as u32),
                    );
                }
            }
        }
        for (tile, table) in panel.tables.iter().enumerate().skip(first / TILE) {
            for (words, sums) in dense_words.iter().zip(&mut *sums) {
                dispatch!(self.vectors.level, simd => dense::add(simd, table, words, &mut sums[tile * TILE..]));
            }
        }
    }
}

impl Panel {
    fn new(
        vocabularies: &[Vocabulary],
        sequences: &[Vec<u8>],
        references: Range<usize>,
        is_dense: bool,
    ) -> Self {
        let sequences = &sequences[references.clone()];
        let index = |vocabulary: &Vocabulary, words_of: &dyn Fn(usize, &mut Vec<u32>)| {
            Inverted::new(vocabulary.size(), sequences.len(), words_of)
        };
        if !is_dense {
            let lists = vocabularies.par_iter().map(|own| {
                index(own, &|reference, numbers| own.number(&sequences[reference], numbers))
            });
            return Self { references, tables: Vec::new(), lists: lists.collect() };
        }
        let words = vocabularies[0].size();
        let mut tables = vec![
            vec![Row([[0; 64]; TILE / 64]); words * vocabularies.len()];
            sequences.len().div_ceil(TILE)
        ];
        let mut lists = Vec::new();
        for (pattern, vocabulary) in vocabularies.iter().enumerate() {
            let mut numbers = Vec::new();
            let excess_of = |(reference, codes): (usize, &Vec<u8>)| {
                vocabulary.number(codes, &mut numbers);
                let is_full = |&word: &u32| {
                    let count = &mut tables[reference / TILE][pattern * words + word as usize]
                        .0
                        .as_flattened_mut()[reference % TILE];
                    std::mem::replace(count, (*count + 1).min(HIGHEST_COUNT)) == HIGHEST_COUNT
                };
                Vec::from_iter(numbers.iter().copied().filter(is_full))
            };
            let excess: Vec<Vec<u32>> = sequences.iter().enumerate().map(excess_of).collect();
            lists.push(index(vocabulary, &|reference, numbers| {
                numbers.clone_from(&excess[reference])
            }));
        }
        Self { references, tables, lists }
    }
}

fn check_memory(
    patterns: &[Pattern],
    references: &[Vec<u8>],
    limit: u64,
) -> Result<(), KernelError> {
    let (samples, panels) =
        (references.iter().map(Vec::len).sum::<usize>(), references.len().div_ceil(PANEL));
    let of_pattern = |pattern: &Pattern| {
        let (words, a_word) = (pattern.words().min(samples as u128) as usize, 4 * panels + 6);
        if Vocabulary::is_direct(pattern, samples) {
            4 * samples + pattern.words() as usize * a_word
        } else {
            2 * samples + words * (16 + a_word)
        }
    };
    let needed = patterns.iter().map(of_pattern).sum::<usize>() as u64;
    // A list's entries are numbered in 32 bits.
    if needed <= limit && samples / panels.max(1) < 1 << 28 {
        return Ok(());
    }
    let fitting = (references.len() as f64 * (limit as f64 / needed as f64).min(1.0)) as usize;
    Err(KernelError::Memory {
        sequences: references.len(),
        needed: ByteSize(needed),
        limit: ByteSize(limit),
        fitting,
    })
}
