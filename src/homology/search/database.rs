//! A database as a stream of chunks, from FASTA or from stored embeddings.
//!
//! Rank 0 only cuts the stream. Whoever searches a chunk checks its records and embeds them.
//! `docs/formats.md` describes the stored file.

use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};

use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::projection::{DIMENSIONS, ResidueEmbedder};
use crate::error::{Error, require};
use crate::esm::Size;
use crate::formats::container::{StoredFormat, Tensor};
use crate::formats::input;
use crate::formats::sequences::fasta::{self, FastaRecord};
use crate::protein::Sequence;
use crate::runtime::{self, Cluster, Raw, Total};

const FORMAT: StoredFormat =
    StoredFormat { name: "sheetgram-embeddings", version: 1, first_wholly_checked: 1 };
/// A stored file starts with this, and then the name of its model and a line break.
const SIGNATURE: &[u8] = b"\x89sheetgram-embeddings ";
/// The residues of a chunk. A language model takes seconds for the smaller number.
const RESIDUES_PER_CHUNK: [usize; 2] = [50_000, 4_000];

#[derive(Clone, Serialize, Deserialize)]
pub enum Chunk {
    Records(Vec<FastaRecord>),
    Sequences(Vec<Sequence>),
    /// One block of a stored file, and the number of its sequences.
    Stored(Raw<u8>, usize),
}

#[derive(Serialize, Deserialize)]
struct Header {
    model: Size,
    sequences: Vec<Sequence>,
}

/// A sequence, with its embeddings if there is a model.
pub type Target = (Sequence, Vec<i8>);

impl Chunk {
    /// The number of its records.
    pub fn size(&self) -> usize {
        match self {
            Self::Records(records) => records.len(),
            Self::Sequences(sequences) => sequences.len(),
            Self::Stored(_, count) => *count,
        }
    }

    /// Cuts sequences that are in memory.
    pub fn all(sequences: &[Sequence], has_model: bool) -> impl Iterator<Item = Self> {
        let mut rest = sequences.iter().cloned().map(Ok::<_, std::convert::Infallible>);
        std::iter::from_fn(move || {
            let Ok(some) = take(&mut rest, has_model, |sequence| sequence.residues.len());
            (!some.is_empty()).then_some(Self::Sequences(some))
        })
    }

    /// Why a record is no target goes to `skipped`. The error is that of a damaged block.
    pub fn targets(
        self,
        embedder: Option<&ResidueEmbedder>,
        skipped: &mut Vec<String>,
    ) -> Result<Vec<Target>, String> {
        let proteins: Vec<_> = match self {
            Self::Stored(Raw(block), _) => return decode(&block),
            Self::Sequences(sequences) => sequences.into_iter().map(Ok).collect(),
            Self::Records(records) => {
                records.iter().flat_map(FastaRecord::placed_proteins).collect()
            }
        };
        let embedded = |protein: Result<Sequence, Error>| {
            let sequence = protein.map_err(|error| error.to_string())?;
            let embeddings =
                embedder.map_or(Ok(Vec::new()), |embedder| embedder.embed(&sequence.codes()));
            let embeddings = embeddings.map_err(|error| format!("{}: {error}", sequence.id))?;
            Ok((sequence, embeddings))
        };
        let targets = proteins.into_iter().map(embedded);
        Ok(targets
            .filter_map(|target| target.map_err(|problem| skipped.push(problem)).ok())
            .collect())
    }
}

/// The next items, until they have a chunk's residues.
fn take<T, E>(
    items: &mut impl Iterator<Item = Result<T, E>>,
    has_model: bool,
    length: fn(&T) -> usize,
) -> Result<Vec<T>, E> {
    let (mut taken, mut residues) = (Vec::new(), 0);
    while residues < RESIDUES_PER_CHUNK[usize::from(has_model)]
        && let Some(item) = items.next().transpose()?
    {
        residues += length(&item).max(10);
        taken.push(item);
    }
    Ok(taken)
}

fn decode(block: &[u8]) -> Result<Vec<Target>, String> {
    let container = FORMAT.decode::<Header>(block)?;
    let mut rest: &[i8] = bytemuck::cast_slice(container.tensor("embeddings")?);
    let target = |sequence: Sequence| {
        let embeddings = rest
            .split_off(..sequence.residues.len() * DIMENSIONS)
            .filter(|rows| !rows.is_empty() && sequence.residues.is_ascii());
        Ok((sequence, embeddings.ok_or("its embeddings do not fit its sequences")?.to_vec()))
    };
    container.header.sequences.into_iter().map(target).collect()
}

enum Source {
    Fasta(Box<fasta::Reader<input::Reader>>),
    Stored(input::Reader),
}

/// An opened FASTA file or file of embeddings.
pub struct Database {
    pub path: PathBuf,
    /// The model whose embeddings it holds.
    pub model: Option<Size>,
    source: Source,
    meter: input::Meter,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (mut bytes, meter) = input::binary(path).map_err(|error| Error::file(path, error))?;
        let open = || -> io::Result<_> {
            if bytes.fill_buf()?.first() != SIGNATURE.first() {
                return Ok((None, Source::Fasta(fasta::Reader::new(input::as_text(bytes)).into())));
            }
            let mut line = Vec::new();
            bytes.by_ref().take(100).read_until(b'\n', &mut line)?;
            let name =
                line.strip_prefix(SIGNATURE).map(|name| String::from_utf8_lossy(name.trim_ascii()));
            let model = name.and_then(|name| Size::named(Path::new(&*name)));
            Ok((
                Some(model.ok_or(io::Error::other("it holds neither FASTA nor embeddings"))?),
                Source::Stored(bytes),
            ))
        };
        let (model, source) = open().map_err(|error| Error::file(path, error))?;
        Ok(Self { path: path.to_owned(), model, source, meter })
    }

    /// An error ends them. `total` gets an estimate of all records.
    pub fn chunks(
        mut self,
        has_model: bool,
        total: Total,
    ) -> impl Iterator<Item = Result<Chunk, Error>> {
        let (mut is_first, mut records) = (true, 0);
        std::iter::from_fn(move || {
            let chunk = match &mut self.source {
                Source::Stored(bytes) => {
                    next_block(bytes).map_err(|error| Error::file(&self.path, error))
                }
                Source::Fasta(records) => take(records, has_model, |record| record.text.len())
                    .map(|records| (!records.is_empty()).then_some(Chunk::Records(records)))
                    .map_err(|error| Error::file(&self.path, error)),
            };
            records += chunk.iter().flatten().map(Chunk::size).sum::<usize>();
            total.set(self.meter.extrapolated(records));
            match (chunk, std::mem::take(&mut is_first)) {
                (Ok(None), true) => Some(Err(Error::file(&self.path, "it has no sequences"))),
                (chunk, _) => chunk.transpose(),
            }
        })
        .fuse()
    }
}

/// Each block follows its size and its number of sequences. Two zeros end the file.
fn next_block(bytes: &mut input::Reader) -> io::Result<Option<Chunk>> {
    let cut_short = || io::Error::other("it is cut short or damaged");
    let (mut numbers, mut block) = ([[0; 4]; 2], Vec::new());
    bytes.read_exact(numbers.as_flattened_mut()).map_err(|_| cut_short())?;
    let [size, count] = numbers.map(u32::from_le_bytes);
    bytes.by_ref().take(size.into()).read_to_end(&mut block)?;
    if block.len() != size as usize || (size == 0 && (count > 0 || !bytes.fill_buf()?.is_empty())) {
        return Err(cut_short());
    }
    Ok((size > 0).then_some(Chunk::Stored(Raw(block), count as usize)))
}

/// The bytes of one block with what stands before it.
fn encode(model: Size, targets: Vec<Target>) -> Vec<u8> {
    let (sequences, embeddings): (Vec<_>, Vec<_>) = targets.into_iter().unzip();
    let (count, embeddings) = (sequences.len() as u32, embeddings.concat());
    let tensor = Tensor {
        name: "embeddings",
        dtype: Dtype::I8,
        width: DIMENSIONS,
        bytes: bytemuck::cast_slice(&embeddings),
    };
    let block = FORMAT.encode(&Header { model, sequences }, &[tensor]);
    [&(block.len() as u32).to_le_bytes()[..], &count.to_le_bytes(), &block].concat()
}

/// Embeds a FASTA file, which only rank 0 has, into `out`. Collective.
pub fn store(
    database: Option<Database>,
    embedder: &ResidueEmbedder,
    cluster: &Cluster,
    mut out: impl Write,
    mut skip: impl FnMut(Error) -> Result<(), Error>,
) -> Result<(), Error> {
    let path = database.as_ref().map(|database| database.path.clone()).unwrap_or_default();
    require!(
        database.as_ref().is_none_or(|database| database.model.is_none()),
        "{} holds embeddings already",
        path.display()
    );
    out.write_all(&[SIGNATURE, embedder.size().name().as_bytes(), b"\n"].concat())?;
    let (mut fault, mut stored, total) = (None, 0, Total::default());
    let progress = runtime::progress_toward("sequences", total.clone());
    let chunks = database.into_iter().flat_map(|database| database.chunks(true, total.clone()));
    let embed = |chunk: Chunk| {
        let mut skipped = Vec::new();
        let targets = chunk.targets(Some(embedder), &mut skipped).unwrap_or_default();
        (targets.len(), Raw(encode(embedder.size(), targets)), skipped)
    };
    cluster.farm(
        chunks.map_while(|chunk| chunk.map_err(|error| fault = Some(error)).ok()),
        embed,
        |(count, Raw(block), skipped)| {
            progress(count);
            stored += count;
            out.write_all(&block)?;
            skipped.into_iter().try_for_each(|problem| skip(Error::file(&path, problem)))
        },
    )?;
    fault.map_or(Ok(()), Err)?;
    require!(stored > 0 || !cluster.is_root(), "no sequence could be embedded");
    Ok(out.write_all(&[0; 8])?)
}
