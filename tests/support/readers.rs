//! Every reader, with a first use of what it has read. The tests and the fuzzer share this.

use crate::formats::evidence::{contacts, known_strands, ss2};
use crate::formats::record::{self, Record};
use crate::formats::sequences::{alignment, fasta};
use crate::formats::structures;
use crate::formats::tables::{chain_list, hits, labels, membership, states};
use crate::grammar::GrammarPredictor;
use crate::grammar::library::{Archive, LibraryBuilder};
use crate::grammar::rules::Grammar;
use crate::homology::classify::Classifier;
use crate::protein::Sequence;
use crate::report::grammar::Shown;
use crate::report::{RecordFormat, pictures};
use crate::runtime::{Cluster, Resources, Vectors};
use crate::sheets::Predictor;
use crate::sheets::features::templates::TemplateFeatures;
use crate::sheets::network::Model;
use crate::sheets::templates::{TemplateSearch, Templates};

/// Gives `None` if the bytes are refused.
pub type Reader = fn(&[u8]) -> Option<()>;

/// By the names of the folders of `tests/samples`.
pub const ALL: &[(&str, Reader)] = &[
    ("alignment", |bytes| alignment::read(bytes).ok()?.homologs_of(&hairpin()).ok().map(drop)),
    ("betasheet", structure),
    ("classifier", classifier),
    ("contacts", |bytes| {
        contacts::read(bytes, &Sequence::from_text("", "MKVLA").ok()?).ok().map(drop)
    }),
    ("dssp", structure),
    ("fasta", sequences),
    ("grammar", grammar),
    ("hits", |bytes| hits::read(bytes).try_for_each(|hit| hit.ok().map(drop))),
    ("hssp", structure),
    ("labels", |bytes| labels::read(bytes, &ids()).ok().map(drop)),
    ("library", library),
    ("list", |bytes| chain_list::read(bytes).ok().map(drop)),
    ("membership", |bytes| membership::read(bytes, &ids()).ok().map(drop)),
    ("mmcif", structure),
    ("model", model),
    ("pdb", structure),
    ("records", records),
    ("ss2", |bytes| ss2::read(bytes).ok().map(drop)),
    ("states", |bytes| states::read(bytes).ok().map(drop)),
    ("strands", strands),
    ("templates", templates),
];

fn hairpin() -> Sequence {
    Sequence::from_text("hairpin", "GSMKVTVNGDKYEIRPA").unwrap()
}

fn ids() -> labels::Ids<'static> {
    ["a", "b", "c"].into_iter().zip(0..).collect()
}

fn resources() -> Resources {
    Resources { threads: 1, memory: 100_000_000, vectors: Vectors::widest() }
}

fn show(record: &Record) {
    use RecordFormat::{Gff3, Pymol, Rr, Ss2, Summary, Text, Tsv};
    for format in [Text, Tsv, Gff3, Summary, Ss2, Rr, Pymol] {
        format.render(record);
    }
    pictures::of_protein(record, crate::evaluate::Comparison::new(record, record).ok().as_ref());
}

fn sequences(bytes: &[u8]) -> Option<()> {
    fasta::Reader::new(bytes).try_for_each(|record| {
        record.ok()?.proteins().into_iter().try_for_each(|own| own.1.ok().map(drop))
    })
}

fn structure(bytes: &[u8]) -> Option<()> {
    let chains = structures::read(bytes, "1abc").ok()?.chains;
    for chain in &chains {
        show(&Record::new(&chain.sequence, &chain.pairing));
        chain.pairing.sheets();
        crate::grammar::train::largest_piece(chain, 1);
    }
    chains.first().map(drop)
}

fn records(bytes: &[u8]) -> Option<()> {
    let records = record::read(bytes).ok()?;
    records.iter().for_each(show);
    crate::evaluate::evaluate(&records, &records, 1).ok().map(drop)
}

fn strands(bytes: &[u8]) -> Option<()> {
    known_strands::read(str::from_utf8(bytes).ok()?)
        .ok()?
        .get("a")
        .and_then(|known| record::strand_ranges(&known.strands, 5).ok())
        .map(drop)
}

fn search(library: LibraryBuilder) -> Option<()> {
    let library = library.build();
    let mut sequence = hairpin();
    if !library.alphabet().is_protein() {
        sequence.residues = "ababab".into();
    }
    GrammarPredictor::of_library(library)
        .predict_on(&sequence, &Cluster::alone(resources()))
        .ok()
        .as_ref()
        .map(show)
}

fn grammar(bytes: &[u8]) -> Option<()> {
    let (grammar, mut library) = (Grammar::read(bytes).ok()?, LibraryBuilder::default());
    Shown(&grammar).to_string();
    pictures::grammar_picture(&grammar, None);
    library.add(&grammar).ok()?;
    search(library)
}

fn library(bytes: &[u8]) -> Option<()> {
    let mut library = LibraryBuilder::default();
    let archive = Archive::decode(bytes.to_vec()).ok()?;
    (0..archive.size()).try_for_each(|index| archive.summary(index).ok().map(drop))?;
    library.add_archive(archive).ok()?;
    search(library)
}

fn classifier(bytes: &[u8]) -> Option<()> {
    let classifier = Classifier::decode(bytes, resources()).ok()?;
    classifier
        .settings()
        .language
        .is_none()
        .then(|| classifier.classify(&hairpin()))?
        .ok()
        .map(drop)
}

/// The bytes stand for the header, since a megabyte of weights would soak up every mutation.
fn model(header: &[u8]) -> Option<()> {
    let (length, rest) = include_bytes!("../commands/stored/model-1.sgm").split_first_chunk()?;
    let weights = &rest[usize::from_le_bytes(*length)..];
    let model = Model::decode(&[&header.len().to_le_bytes(), header, weights].concat()).ok()?;
    Predictor::of_model(model, resources()).predict(hairpin()).ok().as_ref().map(show)
}

fn templates(bytes: &[u8]) -> Option<()> {
    let search =
        TemplateSearch { templates: Templates::decode(bytes).ok()?.into(), ..Default::default() };
    let (codes, states) = (hairpin().codes(), vec![[0.1, 0.5]; hairpin().residues.len()]);
    TemplateFeatures::new(&search.hits(&[&codes], &states, Vectors::widest()), &states);
    Some(())
}
