//! A language model's summary of a protein, as one more part of its vector.

use std::ffi::OsString;
use std::path::Path;

use super::Instance;
use crate::error::Error;
use crate::esm::{Encoder, Precision, Size};
use crate::runtime::{self, Cluster};

/// A number that hardly varies among the instances must not be blown up.
const LEAST_DEVIATION: f64 = 1e-3;

/// Rank 0's side of embedding, in which all ranks help.
pub struct Embedder {
    name: OsString,
    encoder: Encoder,
}

impl Embedder {
    pub fn open(name: &Path, cluster: &Cluster) -> Result<Self, Error> {
        Ok(Self { name: name.into(), encoder: Encoder::named(name, Precision::Int8, cluster)? })
    }

    pub fn size(&self) -> Size {
        self.encoder.size()
    }

    /// Gives each instance the summary of its own protein.
    pub fn embed(&self, instances: &mut [Instance], is_deep: bool, cluster: &Cluster) {
        cluster.wait_for_root(Some((self.name.clone(), is_deep)));
        self.farm(instances, is_deep, cluster);
    }

    /// That of one protein, without the other ranks.
    pub fn summary(&self, codes: &[u8], is_deep: bool) -> Vec<f32> {
        self.encoder.summary(codes, is_deep)
    }

    /// Runs `work` on rank 0, while the other ranks wait to help with its embeddings. Collective.
    pub fn serve<E: From<Error>>(
        cluster: &Cluster,
        work: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        if cluster.is_root() {
            work()?;
        }
        let mut opened = None;
        while let Some((name, is_deep)) = cluster.wait_for_root(None::<(OsString, bool)>) {
            let embedder = opened.take().map_or_else(|| Self::open(name.as_ref(), cluster), Ok)?;
            opened.insert(embedder).farm(&mut [], is_deep, cluster);
        }
        Ok(())
    }

    fn farm(&self, instances: &mut [Instance], is_deep: bool, cluster: &Cluster) {
        let progress = runtime::progress("embeddings", Some(instances.len()));
        let proteins = Vec::from_iter(instances.iter().map(|instance| instance.codes().to_vec()));
        let mut in_order = instances.iter_mut();
        let keep = |summary| {
            if let Some(instance) = in_order.next() {
                instance.embedding = summary;
            }
            progress(1);
            Ok::<(), std::convert::Infallible>(())
        };
        let Ok(()) = cluster.farm(proteins, |codes: Vec<u8>| self.summary(&codes, is_deep), keep);
    }
}

/// The mean and the standard deviation of each of the first numbers of the embeddings.
pub(super) struct Standard(pub Vec<[f32; 2]>);

impl Standard {
    pub fn of<'a>(instances: impl Iterator<Item = &'a Instance>, width: usize) -> Self {
        let (mut sums, mut count) = (vec![[0.0; 2]; width], 0.0);
        for instance in instances {
            count += 1.0;
            for ([sum, squares], &value) in sums.iter_mut().zip(&instance.embedding) {
                *sum += f64::from(value);
                *squares += f64::from(value).powi(2);
            }
        }
        let moments = |sums: [f64; 2]| {
            let [mean, square] = sums.map(|sum| sum / count);
            [mean as f32, (square - mean * mean).sqrt().max(LEAST_DEVIATION) as f32]
        };
        Self(sums.into_iter().map(moments).collect())
    }

    pub fn z_scores(&self, instance: &Instance) -> impl Iterator<Item = f32> {
        assert!(
            instance.embedding.len() >= self.0.len(),
            "the instance lacks this model's embedding"
        );
        instance
            .embedding
            .iter()
            .zip(&self.0)
            .map(|(value, [mean, deviation])| (value - mean) / deviation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::homology::classify::{ClassifierSettings, FeatureSpace};
    use crate::nn::dot;
    use crate::runtime::Vectors;

    #[test]
    fn the_kernel_is_the_mean_of_the_spatial_one_and_the_cosine_of_z_scores() {
        let mut rng = fastrand::Rng::with_seed(1);
        let instances = Vec::from_iter((20..40).map(|length| Instance {
            parts: vec![(0..length).map(|_| rng.u8(..20)).collect()],
            embedding: (0..32).map(|at| at as f32 + rng.f32()).collect(),
        }));
        let ClassifierSettings { kernel, smoothing, .. } = ClassifierSettings::default();
        let mut space = FeatureSpace::new(kernel, smoothing, Vectors::widest()).unwrap();
        let spatial = space.gram(&Vec::from_iter(&instances));
        let standard = space.standard.insert(Standard::of(instances.iter(), 32));
        let z = Vec::from_iter(instances.iter().map(|one| Vec::from_iter(standard.z_scores(one))));
        assert!(z.iter().map(|one| one[7]).sum::<f32>().abs() < 1e-3);
        assert!((z.iter().map(|one| one[7].powi(2)).sum::<f32>() - 20.0).abs() < 1e-3);
        let both = space.gram(&Vec::from_iter(&instances));
        for (a, b) in itertools::iproduct!(0..20, 0..20) {
            let cosine = dot(&z[a], &z[b]) / (dot(&z[a], &z[a]) * dot(&z[b], &z[b])).sqrt();
            assert!((2.0 * both[a][b] - spatial[a][b] - cosine).abs() < 1e-4);
        }
    }
}
