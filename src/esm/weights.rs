//! A model's tensors in one block of memory, which can be mapped from a file and shared.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use memmap2::{Mmap, MmapMut};
use rustc_hash::FxHashMap;
use safetensors::{Dtype, SafeTensors};

use super::{Size, each, int8};
use crate::error::Error;
use crate::formats::checksum::crc;

pub(super) const FILE_NAME: &str = "model.safetensors";
/// The version of the layout of packed weights, which is part of their file's name.
pub(super) const PACKING: u32 = 1;
pub(super) const EMBEDDINGS: &str = "embeddings.word_embeddings";
pub(super) const LAST_NORM: &str = "encoder.emb_layer_norm_after";
const TOKENS: usize = 33;

/// How a language model holds and multiplies its large matrices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Precision {
    /// Whole numbers of 7 and 8 bits, with a scale for each block of 64.
    #[default]
    Int8,
    /// 32-bit floats, as published; slower, and not shared among ranks.
    Full,
}

impl Precision {
    /// As `--precision` and records spell it.
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Int8 { "bytes" } else { "full" }
    }
}

pub struct Weights {
    pub size: Size,
    pub(super) precision: Precision,
    memory: Mmap,
    places: FxHashMap<String, Range<usize>>,
}

struct Tensor {
    name: String,
    shape: [usize; 2],
    is_packed: bool,
    place: Range<usize>,
}

/// Every tensor, each on a cache line of its own.
fn layout(size: Size, precision: Precision) -> Vec<Tensor> {
    let width = size.width();
    let mut modules = vec![(LAST_NORM.to_owned(), [width, 1])];
    for layer in 0..size.layers() {
        let of_layer = [
            ("attention.LayerNorm", [width, 1]),
            ("attention.self.query", [width, width]),
            ("attention.self.key", [width, width]),
            ("attention.self.value", [width, width]),
            ("attention.output.dense", [width, width]),
            ("LayerNorm", [width, 1]),
            ("intermediate.dense", [4 * width, width]),
            ("output.dense", [width, 4 * width]),
        ];
        modules
            .extend(of_layer.map(|(name, shape)| (format!("encoder.layer.{layer}.{name}"), shape)));
    }
    let tensors = modules.into_iter().flat_map(|(name, shape)| {
        let is_packed = shape[1] > 1 && precision == Precision::Int8;
        [
            (format!("{name}.weight"), shape, is_packed),
            (format!("{name}.bias"), [shape[0], 1], false),
        ]
    });
    let tensors = tensors.chain([(format!("{EMBEDDINGS}.weight"), [TOKENS, width], false)]);
    let placed = tensors.scan(0, |start, (name, shape, is_packed)| {
        let length = if is_packed {
            int8::packed_size(shape)
        } else {
            size_of::<f32>() * shape[0] * shape[1]
        };
        let place = std::mem::replace(start, *start + length)..*start;
        Some(Tensor { name, shape, is_packed, place })
    });
    placed.collect()
}

fn map(path: &Path) -> io::Result<Mmap> {
    let file = File::open(path)?;
    // SAFETY: files of weights are replaced by renaming, never changed in place.
    #[expect(unsafe_code, reason = "ranks share the largest model's 690 MB, and start at once")]
    unsafe {
        Mmap::map(&file)
    }
}

/// Gives `read` the floats of a published file by name.
fn with_tensors<T>(
    path: &Path,
    read: impl for<'a> FnOnce(
        &'a (dyn Fn(&str) -> Result<&'a [u8], String> + Sync),
    ) -> Result<T, String>,
) -> Result<T, Error> {
    let file = map(path).map_err(|error| Error::file(path, error))?;
    let tensors = SafeTensors::deserialize(&file)
        .map_err(|error| Error::file(path, format!("it is cut short or damaged ({error})")))?;
    let floats = |name: &str| {
        let tensor = tensors.tensor(&format!("esm.{name}")).or_else(|_| tensors.tensor(name)).ok();
        let floats =
            tensor.filter(|tensor| tensor.dtype() == Dtype::F32).map(|tensor| tensor.data());
        floats.ok_or_else(|| format!("it is not ESM-2 in 32-bit floats: it lacks {name}"))
    };
    read(&floats).map_err(|problem| Error::file(path, problem))
}

/// The size whose published weights a file has, whole and unchanged.
pub(super) fn identify(path: &Path) -> Result<Size, Error> {
    with_tensors(path, |floats| {
        let width = floats(&format!("{LAST_NORM}.weight"))?.len() / size_of::<f32>();
        let other = "these are not the published weights of ESM-2 8M, 35M, 150M or 650M, or they are damaged";
        let size = Size::ALL.into_iter().find(|size| size.width() == width).ok_or(other)?;
        let tensors = layout(size, Precision::Full).into_iter().map(|tensor| floats(&tensor.name));
        let is_published =
            crc(tensors.collect::<Result<Vec<_>, _>>()?) == size.published().fingerprint;
        is_published.then_some(size).ok_or(other.into())
    })
}

impl Weights {
    fn new(size: Size, precision: Precision, memory: Mmap) -> io::Result<Self> {
        let layout = layout(size, precision);
        if layout.last().is_none_or(|last| last.place.end > memory.len()) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(Self {
            size,
            precision,
            memory,
            places: layout.into_iter().map(|tensor| (tensor.name, tensor.place)).collect(),
        })
    }

    /// Maps what [`Self::write`] wrote, if it is undamaged.
    pub(super) fn mapped(path: &Path, size: Size) -> io::Result<Self> {
        let memory = map(path)?;
        match memory.split_last_chunk() {
            Some((bytes, &sum)) if crc([bytes]) == u32::from_le_bytes(sum) => {
                Self::new(size, Precision::Int8, memory)
            }
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    /// Converts a published file.
    pub(super) fn read(path: &Path, size: Size, precision: Precision) -> Result<Self, Error> {
        with_tensors(path, |floats| {
            let layout = layout(size, precision);
            let length = layout.last().map_or(0, |last| last.place.end);
            let mut memory = MmapMut::map_anon(length).map_err(|error| error.to_string())?;
            let (mut rest, mut jobs) = (&mut memory[..], Vec::new());
            for tensor @ Tensor { name, shape, place, .. } in &layout {
                let source = floats(name)?;
                if source.len() != size_of::<f32>() * shape[0] * shape[1] {
                    return Err(format!("its tensor {name} has the wrong size"));
                }
                jobs.extend(
                    rest.split_off_mut(..place.len()).map(|target| (tensor, source, target)),
                );
            }
            each(jobs.into_iter(), |(tensor, source, target)| match tensor.is_packed {
                true => int8::pack(source, tensor.shape[1], bytemuck::cast_slice_mut(target)),
                false => target.copy_from_slice(source),
            });
            memory
                .make_read_only()
                .and_then(|memory| Self::new(size, precision, memory))
                .map_err(|error| error.to_string())
        })
    }

    pub(super) fn write(&self, mut file: impl Write) -> io::Result<()> {
        file.write_all(&self.memory)?;
        file.write_all(&crc([&self.memory[..]]).to_le_bytes())
    }

    /// A module's weights or biases.
    pub(super) fn tensor<T: bytemuck::Pod>(&self, module: &str, part: &str) -> &[T] {
        bytemuck::cast_slice(&self.memory[self.places[&format!("{module}.{part}")].clone()])
    }
}
