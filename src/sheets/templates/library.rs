//! A set of templates, and the file that holds one.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use safetensors::Dtype;

use crate::align::threading::{self, LETTERS};
use crate::error::{Error, require};
use crate::formats::container::{self, StoredFormat, Tensor};
use crate::formats::{input, structures};
use crate::protein::{Bridge, Chain, Orientation};

const FORMAT: StoredFormat =
    StoredFormat { name: "sheetgram-templates", version: 1, first_wholly_checked: 1 };
/// Positions are stored in 16 bits.
const LONGEST_TEMPLATE: usize = u16::MAX as usize;
/// The endings that count in a folder, beside those of structures.
const ENDINGS: [&str; 2] = ["jsonl", "sgt"];

/// A chain or domain of known structure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    pub id: String,
    /// The amino acid and the state of each residue, as [`threading::letter`] joins them.
    pub letters: Vec<u8>,
    /// The later residue stands first in a parallel one.
    bridges: Vec<[u16; 2]>,
}

impl Template {
    fn new(chain: &Chain) -> Result<Self, String> {
        let (id, codes) = (chain.sequence.id.clone(), chain.sequence.codes());
        if codes.len() > LONGEST_TEMPLATE {
            return Err(format!(
                "{id} has over {LONGEST_TEMPLATE} residues; split it into its domains"
            ));
        }
        let letters = codes.into_iter().zip(chain.states());
        let bridge = |&Bridge { i, j, orientation }: &Bridge| match orientation {
            Orientation::Antiparallel => [i as u16, j as u16],
            Orientation::Parallel => [j as u16, i as u16],
        };
        Ok(Self {
            id,
            letters: letters.map(|(code, state)| threading::letter(code, state)).collect(),
            bridges: chain.pairing.bridges.iter().map(bridge).collect(),
        })
    }

    pub fn bridges(&self) -> impl Iterator<Item = Bridge> {
        self.bridges.iter().map(|&[one, other]| {
            Bridge::new(one.into(), other.into(), Orientation::BOTH[usize::from(one > other)])
        })
    }
}

/// Templates in the order in which they win ties. They lie end to end, since every query reads
/// the letters of all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Templates {
    /// Where each template ends among the ids, the letters and the bridges.
    ends: Vec<[u64; 3]>,
    ids: Vec<u8>,
    letters: Vec<u8>,
    bridges: Vec<[u16; 2]>,
}

impl Extend<Template> for Templates {
    fn extend<All: IntoIterator<Item = Template>>(&mut self, templates: All) {
        for Template { id, letters, bridges } in templates {
            self.ids.extend(id.bytes());
            self.letters.extend(letters);
            self.bridges.extend(bridges);
            self.ends.push(
                [self.ids.len(), self.letters.len(), self.bridges.len()].map(|end| end as u64),
            );
        }
    }
}

impl Templates {
    pub fn embedded() -> &'static Arc<Self> {
        static EMBEDDED: LazyLock<Arc<Templates>> = LazyLock::new(|| {
            let bytes = include_bytes!("../../../models/templates.sgt");
            Templates::decode(bytes).expect("the embedded templates are whole").into()
        });
        &EMBEDDED
    }

    /// Those of some files of structures, records or templates, or of the files in folders that have
    /// such endings. Of those with one sequence, as the chains of a dimer have, the first is kept.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let (mut all, mut seen) = (Self::default(), FxHashSet::default());
        for path in paths.iter().map(AsRef::as_ref) {
            let files = files_at(path)?;
            let sets: Vec<_> = files.par_iter().map(|file| of_file(file)).collect();
            let templates = sets.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
            require!(
                !templates.is_empty(),
                "{} has no structure that can be a template",
                path.display()
            );
            all.extend(
                templates
                    .into_iter()
                    .filter(|template| seen.insert(threading::codes(&template.letters))),
            );
        }
        Ok(all)
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    fn ranges(&self, index: usize) -> [Range<usize>; 3] {
        let starts = index.checked_sub(1).map_or([0; 3], |before| self.ends[before]);
        [0, 1, 2].map(|part| starts[part] as usize..self.ends[index][part] as usize)
    }

    pub fn letters(&self, index: usize) -> &[u8] {
        let [_, letters, _] = self.ranges(index);
        &self.letters[letters]
    }

    pub fn template(&self, index: usize) -> Template {
        let [id, letters, bridges] = self.ranges(index);
        Template {
            id: String::from_utf8_lossy(&self.ids[id]).into_owned(),
            letters: self.letters[letters].to_vec(),
            bridges: self.bridges[bridges].to_vec(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Template> {
        (0..self.count()).map(|index| self.template(index))
    }

    pub fn encode(&self) -> Vec<u8> {
        let tensor = |name, dtype, width, bytes| Tensor { name, dtype, width, bytes };
        let tensors = [
            tensor("ends", Dtype::U64, 3, bytemuck::cast_slice(&self.ends)),
            tensor("ids", Dtype::U8, 1, &self.ids),
            tensor("letters", Dtype::U8, 1, &self.letters),
            tensor("bridges", Dtype::U16, 2, bytemuck::cast_slice(&self.bridges)),
        ];
        FORMAT.encode(&(), &tensors)
    }

    /// Checks the bytes of such a file. The error says what is wrong with them.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let container = FORMAT.decode::<()>(bytes)?;
        let all = Self {
            ends: bytemuck::pod_collect_to_vec(container.tensor("ends")?),
            ids: container.tensor("ids")?.to_vec(),
            letters: container.tensor("letters")?.to_vec(),
            bridges: bytemuck::pod_collect_to_vec(container.tensor("bridges")?),
        };
        let is_sound = |index: usize| {
            let [id, letters, bridges] = all.ranges(index);
            let (_, letters, bridges) =
                (all.ids.get(id)?, all.letters.get(letters)?, all.bridges.get(bridges)?);
            let last = bridges.as_flattened().iter().copied().fold(0, u16::max);
            Some(
                usize::from(letters.iter().copied().fold(0, u8::max)) < LETTERS
                    && (usize::from(last) + 1..=LONGEST_TEMPLATE).contains(&letters.len())
                    && bridges.iter().all(|[one, other]| one != other),
            )
        };
        let is_whole = (0..all.count()).all(|index| is_sound(index) == Some(true));
        if is_whole { Ok(all) } else { Err("a template in it is damaged".into()) }
    }
}

/// The file itself, or those with a fitting ending in a folder and one folder further down.
pub fn files_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let (mut files, endings) = (input::files_in(path)?, [structures::ENDINGS, &ENDINGS].concat());
    for folder in input::folders_in(path)? {
        files.extend(input::files_in(&folder)?);
    }
    files.retain(|file| endings.contains(&&*input::name_and_ending(file).1));
    Ok(files)
}

fn of_file(path: &Path) -> Result<Vec<Template>, Error> {
    let (bytes, in_file) = (input::bytes(path)?, |problem| Error::file(path, problem));
    if container::is_container(&bytes) {
        let all = Templates::decode(&bytes)
            .map_err(|problem| in_file(format!("not usable as templates: {problem}")))?;
        return Ok(all.iter().collect());
    }
    let entry = structures::read_from(path, input::text_of(bytes), None)?;
    let chains = entry.usable_chains(path, |omission| log::warn!("{omission}"));
    chains.iter().map(Template::new).collect::<Result<_, _>>().map_err(in_file)
}
