//! The classifier file, and the two that are built in. `docs/formats.md` describes it.

use half::f16;
use itertools::Itertools;
use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::embedding::Standard;
use super::members::{Catalogue, Members, Similarity};
use super::one_vs_rest::{Class, OneVsRest};
use super::smoothing::LANES;
use super::support::Support;
use super::{Classifier, ClassifierSettings, FeatureSpace, Instance, Preparer};
use crate::error::Error;
use crate::formats::container::{Container, StoredFormat, Tensor};
use crate::formats::zlib;
use crate::protein::amino_acid::{self, LETTERS};
use crate::runtime::Resources;

const FORMAT: StoredFormat =
    StoredFormat { name: "sheetgram-classifier", version: 4, first_wholly_checked: 3 };

#[derive(Serialize, Deserialize)]
struct Header<Members = Catalogue> {
    sheetgram: String,
    settings: ClassifierSettings,
    /// Those that have a machine.
    classes: Vec<Class>,
    /// How many instances support each machine. Without this, the weights of the words are stored.
    supports: Option<Vec<usize>>,
    members: Option<Members>,
}

/// The file of the built-in classifier, without a language model or with `esm2-35m`.
pub(super) fn scop(has_model: bool) -> &'static [u8] {
    match has_model {
        false => include_bytes!("../../../models/scop.sgc"),
        true => include_bytes!("../../../models/scop-esm2-35m.sgc"),
    }
}

/// The domains of the built-in classifier.
pub(super) fn scop_members() -> Members {
    let members = FORMAT.decode(scop(false)).ok().and_then(|mut file| members(&mut file).ok()?);
    members.expect("the built-in classifier is whole")
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("it is not a readable classifier: {cause}"))
}

/// A line for each protein, with a space between its parts.
fn pack<'a>(proteins: impl Iterator<Item = &'a [Vec<u8>]>) -> Vec<u8> {
    let letter =
        |&code: &u8| char::from(*LETTERS.as_bytes().get(usize::from(code)).unwrap_or(&b'X'));
    let letters = |codes: &Vec<u8>| String::from_iter(codes.iter().map(letter));
    zlib::pack(&String::from_iter(proteins.map(|parts| parts.iter().map(letters).join(" ") + "\n")))
}

fn unpack(file: &Container<Header>, name: &str) -> Result<Vec<Vec<Vec<u8>>>, Error> {
    let text = zlib::unpack(file.tensor(name).map_err(damaged)?).map_err(damaged)?;
    let codes = |letters: &str| letters.bytes().map(amino_acid::code).collect();
    Ok(text.lines().map(|line| line.split(' ').map(codes).collect()).collect())
}

fn numbers<T: bytemuck::Pod>(file: &Container<Header>, name: &str) -> Result<Vec<T>, Error> {
    Ok(bytemuck::pod_collect_to_vec(file.tensor(name).map_err(damaged)?))
}

fn members(file: &mut Container<Header>) -> Result<Option<Members>, Error> {
    let Some(catalogue) = file.header.members.take() else { return Ok(None) };
    let codes = unpack(file, "members")?.concat();
    let mut members = Members::new(catalogue, codes)
        .ok_or_else(|| damaged("its members do not fit their classes"))?;
    if let Some(size) = file.header.settings.language {
        let (projection, shape): (Vec<f16>, _) =
            (numbers(file, "projection")?, [size.summary_width(true), members.codes.len()]);
        let similarity = Similarity::new(
            &projection,
            numbers(file, "offsets")?,
            numbers(file, "points")?,
            shape,
        );
        members.similarity =
            Some(similarity.ok_or_else(|| damaged("its members do not fit its language model"))?);
    }
    Ok(Some(members))
}

fn support(file: &Container<Header>) -> Result<Option<Support>, Error> {
    let Some(counts) = &file.header.supports else { return Ok(None) };
    let instance = |parts| Instance { parts, embedding: Vec::new() };
    let instances = Vec::from_iter(unpack(file, "supports")?.into_iter().map(instance));
    let mut all =
        numbers::<u32>(file, "indices")?.into_iter().zip(numbers::<f32>(file, "amounts")?);
    let amounts =
        Vec::from_iter(counts.iter().map(|&count| Vec::from_iter(all.by_ref().take(count))));
    let is_sound = counts.len() == file.header.classes.len()
        && amounts.iter().map(Vec::len).eq(counts.iter().copied())
        && amounts.iter().flatten().all(|&(index, _)| (index as usize) < instances.len());
    if is_sound {
        Ok(Some(Support { instances, amounts }))
    } else {
        Err(damaged("its machines do not fit their sequences"))
    }
}

impl OneVsRest {
    /// The first pattern whose weights are stored. The support stands for those before it.
    fn first_stored(&self) -> usize {
        if self.support.is_some() { self.space.patterns() } else { 0 }
    }

    fn decode(file: &Container<Header>, resources: Resources) -> Result<Self, Error> {
        let (settings, classes) = (file.header.settings, file.header.classes.clone());
        let mut space = FeatureSpace::new(settings.kernel, settings.smoothing, resources.vectors)?;
        if let Some(size) = settings.language {
            let standard = space.standard.insert(Standard(numbers(file, "standard")?));
            if standard.0.len() != size.summary_width(false) {
                return Err(damaged("it does not fit its language model"));
            }
        }
        let (weights, support) = (space.zero_weights(classes.len()), support(file)?);
        let mut machines = Self { settings, space, classes, weights, support };
        let (stored, first) = (file.tensor("weights").map_err(damaged)?, machines.first_stored());
        let sizes = Vec::from_iter(machines.space.sizes().skip(first));
        let (stored, words) = (stored.as_chunks::<4>().0, sizes.iter().sum::<usize>());
        if stored.len() != machines.classes.len() * words {
            return Err(damaged("its weights do not fit its kernel"));
        }
        if machines.support.is_none() {
            // The file is in memory too.
            machines.check_memory_for_weights(resources.memory / 2)?;
        }
        for (group, stored) in
            machines.weights.iter_mut().zip(stored.chunks((LANES * words).max(1)))
        {
            let weight = |at: usize| stored.get(at).map_or(0.0, |&bytes| f32::from_le_bytes(bytes));
            let mut all =
                (0..words).map(|word| std::array::from_fn(|lane| weight(lane * words + word)));
            for (table, &size) in group[first..].iter_mut().zip(&sizes) {
                table.extend(all.by_ref().take(size));
            }
        }
        machines.expand(resources.memory)?;
        Ok(machines)
    }
}

impl Classifier {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let Self { machines: machines @ OneVsRest { space, support, .. }, members, .. } = self;
        let first = machines.first_stored();
        let of_class = |class: usize| {
            let tables = &machines.weights[class / LANES][first..];
            tables.iter().flatten().map(move |lanes| lanes[class % LANES])
        };
        let weights = Vec::from_iter((0..machines.classes.len()).flat_map(of_class));
        let mut tensors = vec![("weights", Dtype::F32, bytes_of(&weights))];
        if let Some(Standard(moments)) = &space.standard {
            tensors.push(("standard", Dtype::F32, bytes_of(moments)));
        }
        if let Some(Support { instances, amounts }) = support {
            let (indices, amounts): (Vec<u32>, Vec<f32>) =
                amounts.iter().flatten().copied().unzip();
            tensors.push(("supports", Dtype::U8, pack(instances.iter().map(|one| &one.parts[..]))));
            tensors.push(("indices", Dtype::U32, bytes_of(&indices)));
            tensors.push(("amounts", Dtype::F32, bytes_of(&amounts)));
        }
        if let Some(Members { codes, similarity, .. }) = members {
            tensors.push(("members", Dtype::U8, pack(codes.chunks(1))));
            if let Some(similarity) = similarity {
                tensors.push(("projection", Dtype::F16, bytes_of(&similarity.projection())));
                tensors.push(("offsets", Dtype::F32, bytes_of(&similarity.offsets)));
                tensors.push(("points", Dtype::I8, bytes_of(&similarity.points)));
            }
        }
        let header = Header {
            sheetgram: crate::VERSION.into(),
            settings: machines.settings,
            classes: machines.classes.clone(),
            supports: support
                .as_ref()
                .map(|support| support.amounts.iter().map(Vec::len).collect()),
            members: members.as_ref().map(|members| &members.catalogue),
        };
        let flat = tensors.iter().map(|(name, dtype, bytes)| Tensor {
            name,
            dtype: *dtype,
            width: 1,
            bytes,
        });
        FORMAT.encode(&header, &Vec::from_iter(flat))
    }

    /// It has no language model or unlabelled sequences yet.
    pub(crate) fn decode(bytes: &[u8], resources: Resources) -> Result<Self, Error> {
        let mut file: Container<Header> = FORMAT.decode(bytes).map_err(damaged)?;
        if file.header.settings.searches() != file.header.members.is_some() {
            return Err(damaged("its members do not fit its settings"));
        }
        let (members, machines) = (members(&mut file)?, OneVsRest::decode(&file, resources)?);
        Ok(Self { machines, members, preparer: Preparer::default(), vectors: resources.vectors })
    }
}

fn bytes_of<T: bytemuck::Pod>(numbers: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(numbers).to_vec()
}
