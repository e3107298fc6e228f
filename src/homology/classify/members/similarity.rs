//! How near a query's embedding is to each member's: the cosine after whitening, in units of its
//! spread among unrelated proteins.

use half::f16;
use itertools::Itertools;
use rayon::prelude::*;

use super::whitening::{directions, normalise, padded_transpose, product};
use super::{Members, evenly};
use crate::homology::classify::Instance;
use crate::homology::classify::embedding::Standard;
use crate::nn::{LANES, Matrix, add_scaled, dot};
use crate::runtime::Vectors;

/// Each takes a byte of every member.
const MOST_DIMENSIONS: usize = 512;
/// With fewer, whitening would fit the very proteins that it has seen.
const PROTEINS_PER_DIMENSION: usize = 3;
const MOST_FITTED_PROTEINS: usize = 12_000;
/// Some members are near to everything. Their *hubness* is the mean similarity to so many of the
/// nearest proteins outside their group, and this share of it is taken off.
const HUB_NEIGHBOURS: usize = 5;
const HUB_SHARE: f32 = 0.6;
/// Half floats are most precise far above 1.
const LARGEST_WEIGHT: f32 = 1_000.0;

pub struct Similarity {
    /// A row for each number of an embedding, and a column for each dimension.
    projection: Matrix,
    /// What is added to each dimension, and then what is taken off each member's similarity.
    pub offsets: Vec<f32>,
    /// Each member's projection, scaled to fill int8.
    pub points: Vec<i8>,
    /// Those at length 1, with a column for each member.
    columns: Matrix,
}

fn unit_columns(mut points: Matrix) -> Matrix {
    points.iter_mut().for_each(normalise);
    padded_transpose(&points)
}

impl Similarity {
    /// For embeddings of some width. `None` unless the parts fit together.
    pub fn new(
        projection: &[f16],
        offsets: Vec<f32>,
        points: Vec<i8>,
        [width, members]: [usize; 2],
    ) -> Option<Self> {
        let columns = projection.len() / width;
        let is_sound = columns > 0
            && columns.is_multiple_of(LANES)
            && members > 0
            && [projection.len(), offsets.len(), points.len()]
                == [width * columns, columns + members, members * columns];
        is_sound.then(|| Self {
            projection: Matrix {
                columns,
                values: projection.iter().map(|half| half.to_f32()).collect(),
            },
            columns: unit_columns(Matrix {
                columns,
                values: points.iter().copied().map(f32::from).collect(),
            }),
            offsets,
            points,
        })
    }

    pub fn projection(&self) -> Vec<f16> {
        self.projection.values.iter().copied().map(f16::from_f32).collect()
    }

    /// About the most bytes that [`Self::fit`] holds for so many proteins.
    pub fn fitting_bytes(proteins: usize, width: usize) -> usize {
        size_of::<f32>()
            * (4 * width * proteins.min(MOST_FITTED_PROTEINS) + 4 * MOST_DIMENSIONS * proteins)
    }

    /// `proteins` are the members, and then any others.
    pub fn fit(members: &Members, proteins: &[&Instance], vectors: Vectors) -> Self {
        let (count, width) = (members.codes.len(), proteins[0].embedding.len());
        let group = |protein: usize| (protein < count).then(|| members.group(protein));
        let sample = evenly(proteins.len(), MOST_FITTED_PROTEINS);
        let standard = Standard::of(sample.clone().map(|at| proteins[at]), width);
        let z_scores =
            Matrix::padded(width, sample.clone().map(|at| standard.z_scores(proteins[at])));
        let related =
            sample.clone().map(|at| group(at).filter(|_| !members.classes_of(at).is_empty()));
        let dimensions =
            (sample.len() / PROTEINS_PER_DIMENSION).next_multiple_of(LANES).min(MOST_DIMENSIONS);
        let mut directions = directions(&z_scores, &Vec::from_iter(related), dimensions, vectors);
        drop(z_scores);
        let (means, deviations): (Vec<_>, Vec<_>) =
            standard.0.iter().map(|&[mean, deviation]| (mean, deviation)).unzip();
        for (weight, deviation) in directions.values.iter_mut().zip(deviations.iter().cycle()) {
            *weight /= deviation;
        }
        let scale = LARGEST_WEIGHT / largest(&directions.values);
        directions
            .values
            .iter_mut()
            .for_each(|weight| *weight = f16::from_f32(scale * *weight).to_f32());
        let offsets = directions.iter().map(|direction| -dot(direction, &means)).collect();
        let mut fitted = Self {
            projection: directions.transposed(),
            offsets,
            points: Vec::new(),
            columns: Matrix::zeros(0, 0),
        };
        let mut points = fitted.project(&proteins[..count], vectors);
        for point in points.iter_mut() {
            let scale = f32::from(i8::MAX) / largest(point);
            for value in point {
                *value = (scale * *value).round();
            }
        }
        fitted.points = points.values.iter().map(|&value| value as i8).collect();
        let others =
            fitted.project(&Vec::from_iter(sample.clone().map(|at| proteins[at])), vectors);
        let groups = Vec::from_iter(sample.map(group));
        fitted.offsets.extend(hubness(members, &points, (&unit_columns(others), &groups), vectors));
        Self { columns: unit_columns(points), ..fitted }
    }

    /// A row for each, of length 1.
    fn project(&self, instances: &[&Instance], vectors: Vectors) -> Matrix {
        let embeddings = instances.iter().map(|instance| instance.embedding.iter().copied());
        let mut points =
            product(&Matrix::padded(self.projection.rows(), embeddings), &self.projection, vectors);
        for point in points.iter_mut() {
            add_scaled(point, 1.0, &self.offsets);
            normalise(point);
        }
        points
    }

    /// For each instance, its similarity to each member.
    pub fn of(&self, instances: &[&Instance], vectors: Vectors) -> Vec<Vec<f32>> {
        let (dimensions, cosines) = (
            self.projection.columns,
            product(&self.project(instances, vectors), &self.columns, vectors),
        );
        let similarity =
            |(cosine, hubness): (&f32, &f32)| (dimensions as f32).sqrt() * cosine - hubness;
        cosines
            .iter()
            .map(|row| row.iter().zip(&self.offsets[dimensions..]).map(similarity).collect())
            .collect()
    }
}

fn largest(values: &[f32]) -> f32 {
    values.iter().map(|value| value.abs()).fold(f32::MIN_POSITIVE, f32::max)
}

/// What is taken off each member's similarities. `others` has a column for each of some proteins.
fn hubness(
    members: &Members,
    points: &Matrix,
    (others, groups): (&Matrix, &[Option<usize>]),
    vectors: Vectors,
) -> Vec<f32> {
    let of_some = |(chunk, values): (usize, &[f32])| {
        let mut some = Matrix { columns: points.columns, values: values.to_vec() };
        some.iter_mut().for_each(normalise);
        let of_member = |(member, cosines): (usize, &[f32])| {
            let outside = cosines
                .iter()
                .zip(groups)
                .filter(|(_, group)| **group != Some(members.group(member)));
            let nearest =
                outside.map(|(&cosine, _)| cosine).k_largest_by(HUB_NEIGHBOURS, f32::total_cmp);
            nearest.sum::<f32>() / HUB_NEIGHBOURS as f32
        };
        Vec::from_iter((chunk * LANES..).zip(product(&some, others, vectors).iter()).map(of_member))
    };
    let chunks = points.values.par_chunks(LANES * points.columns).enumerate();
    let cosines: Vec<f32> = chunks.flat_map_iter(of_some).collect();
    let mean = cosines.iter().sum::<f32>() / cosines.len() as f32;
    cosines
        .iter()
        .map(|cosine| HUB_SHARE * (points.columns as f32).sqrt() * (cosine - mean))
        .collect()
}
