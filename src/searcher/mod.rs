//! The front door of `search`. It joins the methods: a query's sheets are predicted if it has none,
//! and a grammar is a query too.

mod queries;

use std::path::{Path, PathBuf};

use itertools::Itertools;
pub use queries::Given;
use queries::Known;

use crate::error::{Error, require};
use crate::esm::Precision;
use crate::formats::input;
use crate::formats::output::Output;
use crate::formats::record::Record;
use crate::grammar::GrammarPredictor;
use crate::homology::search::{
    self, Chunk, Database, DomainQuery, Hit, Prepared, ResidueEmbedder, Scan,
};
use crate::protein::Sequence;
use crate::runtime::{self, Cluster, Journal, Total};
use crate::sheets::features::Sources;
use crate::sheets::network::Model;
use crate::sheets::{Predictor, Query};
use crate::wording::some_of;

/// How to search, as for `sheetgram search`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchOptions {
    /// Homologs of the queries: one alignment, or a folder with one for each.
    pub alignments: Option<PathBuf>,
    /// Compares residues by the embeddings of `esm2-8m` or `esm2-35m`, or of a folder with their weights.
    pub model: Option<PathBuf>,
    /// Hits with a higher E-value are left out.
    pub max_e_value: f64,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { alignments: None, model: None, max_e_value: 10.0 }
    }
}

/// Finds the relatives of some queries among sequences. The [crate](crate#searching) has an example.
pub struct Searcher {
    pub(crate) queries: Vec<Prepared>,
    embedder: Option<ResidueEmbedder>,
    max_e_value: f64,
}

impl Searcher {
    /// For records with true or predicted sheets.
    pub fn new(queries: &[Record], options: &SearchOptions) -> Result<Self, Error> {
        Self::of_given(queries.iter().map(Given::of_record).collect::<Result<_, _>>()?, options)
    }

    /// For sequences, whose sheets are predicted first.
    pub fn of_sequences(queries: &[Sequence], options: &SearchOptions) -> Result<Self, Error> {
        let given = queries.iter().map(|query| Given::Domain(query.clone(), None)).collect();
        Self::of_given(given, options)
    }

    fn of_given(given: Vec<Given>, options: &SearchOptions) -> Result<Self, Error> {
        let cluster =
            if options.model.is_some() { Cluster::within_pool() } else { Cluster::local() };
        Self::prepare(given, options, (&cluster, &Journal::default()), Err)
    }

    /// For a file or a folder of structures, records, FASTA, grammars or libraries.
    pub fn open(queries: impl AsRef<Path>, options: &SearchOptions) -> Result<Self, Error> {
        Self::of_given(Given::read(queries.as_ref(), None, &mut Err)?, options)
    }

    /// Only rank 0's queries count. One that is unusable goes to `skip`. Collective.
    pub(crate) fn prepare(
        given: Vec<Given>,
        options: &SearchOptions,
        (cluster, journal): (&Cluster, &Journal),
        mut skip: impl FnMut(Error) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let SearchOptions { alignments, model, max_e_value } = options;
        require!(*max_e_value >= 0.0, "an E-value is 0 or more");
        let (given, share) = (cluster.wait_for_root(given), cluster.resources().for_one_thread());
        let has_grammars = given.iter().any(|query| matches!(query, Given::Grammars(_)));
        require!(
            !has_grammars || (alignments.is_none() && model.is_none()),
            "a grammar searches without alignments and without a model"
        );
        let embedder = model
            .as_ref()
            .map(|name| cluster.root_first(|| ResidueEmbedder::open(name, cluster)))
            .transpose()?;
        let sources = Sources::open(alignments.as_deref(), None, None)?;
        let name = model.as_deref().unwrap_or(Path::new("builtin"));
        let predictor = Predictor::of_model(Model::named(name, Precision::Int8, cluster)?, share);
        let prepare = |sequence: &Sequence, known: &Option<Known>| {
            DomainQuery::check_length(sequence)?;
            let homologs = sources.homologs(sequence)?;
            let predicted = || {
                predictor
                    .predict(Query::from(sequence).with_homologs(&homologs))
                    .map(|record| record.pairing())
            };
            let pairing =
                known.as_ref().map_or_else(predicted, |known| Ok(known.pairing.clone()))?;
            let mut query = DomainQuery::new(
                sequence.clone(),
                pairing,
                &homologs,
                embedder.as_ref(),
                share.vectors,
            )?;
            query.residue_numbers = known.as_ref().and_then(|known| known.residue_numbers.clone());
            Ok::<_, Error>((query, homologs.is_empty()))
        };
        let work = |index: usize| match &given[index] {
            Given::Domain(sequence, known) => prepare(sequence, known)
                .map(Some)
                .map_err(|error| format!("{}: {error}", sequence.id)),
            Given::Grammars(_) => Ok(None),
        };
        let (mut domains, mut alone) = (Vec::new(), Vec::new());
        let progress = runtime::progress("queries", Some(given.len()));
        let jobs = (0..given.len()).map(|index| (index, ((), index)));
        journal.common_stage(0).farm(cluster, jobs, work, |(), outcome| {
            progress(1);
            let prepared =
                outcome.or_else(|problem| skip(Error::Invalid(problem)).map(|()| None))?;
            alone.extend(
                prepared
                    .iter()
                    .filter(|(_, is_alone)| *is_alone)
                    .map(|(query, _)| query.sequence.id.clone()),
            );
            domains.push(prepared.map(|(query, _)| Box::new(query)));
            Ok::<_, Error>(())
        })?;
        if alignments.is_some() && !alone.is_empty() {
            log::warn!("the alignments have nothing for {}; searched without", some_of(&alone));
        }
        let mut queries = Vec::new();
        for (given, domain) in given.iter().zip(cluster.broadcast(domains)) {
            if let Given::Grammars(path) = given {
                queries.push(grammars(path)?);
            }
            queries.extend(domain.map(Prepared::Domain));
        }
        for id in queries.iter().map(Prepared::id).duplicates() {
            log::warn!("several queries have the id {id}");
        }
        require!(!queries.is_empty(), "there is no query to search with");
        Ok(Self { queries, embedder, max_e_value: *max_e_value })
    }

    /// For each query, its hits among some sequences, the best first.
    pub fn search(&self, targets: &[Sequence]) -> Result<Vec<Vec<Hit>>, Error> {
        let chunks = Chunk::all(targets, self.embedder.is_some()).map(Ok);
        self.scan(&Journal::default(), Total::default()).run(
            (Path::new("the targets"), chunks),
            &self.local(),
            Err,
        )
    }

    /// The same in a FASTA file of any size, or in a file from [`Self::embed`].
    pub fn search_file(&self, database: impl AsRef<Path>) -> Result<Vec<Vec<Hit>>, Error> {
        self.search_on(
            Some(Database::open(database.as_ref())?),
            (&self.local(), &Journal::default()),
            Err,
        )
    }

    /// Only rank 0 has the database. Collective.
    pub(crate) fn search_on(
        &self,
        database: Option<Database>,
        (cluster, journal): (&Cluster, &Journal),
        skip: impl FnMut(Error) -> Result<(), Error>,
    ) -> Result<Vec<Vec<Hit>>, Error> {
        let (name, stored) = database
            .as_ref()
            .map(|database| (database.path.clone(), database.model))
            .unwrap_or_default();
        if let Some(size) = stored {
            let is_same = self.embedder.as_ref().is_some_and(|embedder| embedder.size() == size);
            require!(
                is_same,
                "{} holds embeddings by {}, so it needs that model",
                name.display(),
                size.name()
            );
        }
        let (has_model, total) = (self.embedder.is_some(), Total::default());
        let chunks =
            database.into_iter().flat_map(|database| database.chunks(has_model, total.clone()));
        self.scan(journal, total.clone()).run((&name, chunks), cluster, skip)
    }

    /// Stores the embeddings of a FASTA file, so that searches with that model need not make them again.
    pub fn embed(
        model: impl AsRef<Path>,
        sequences: impl AsRef<Path>,
        output: impl AsRef<Path>,
    ) -> Result<(), Error> {
        let (cluster, mut output) =
            (Cluster::within_pool(), Output::create(Some(output.as_ref()))?);
        let embedder = ResidueEmbedder::open(model.as_ref(), &cluster)?;
        search::store(
            Some(Database::open(sequences.as_ref())?),
            &embedder,
            &cluster,
            &mut output,
            Err,
        )?;
        Ok(output.finish()?)
    }

    fn scan<'a>(&'a self, journal: &'a Journal, total: Total) -> Scan<'a> {
        Scan {
            stage: journal.stage(1),
            total,
            queries: &self.queries,
            embedder: self.embedder.as_ref(),
            max_e_value: self.max_e_value,
        }
    }

    /// A language model spreads each sequence over the pool itself.
    fn local(&self) -> Cluster {
        if self.embedder.is_some() { Cluster::within_pool() } else { Cluster::local() }
    }
}

/// One grammar goes by its own name, and a library by that of its file.
fn grammars(path: &Path) -> Result<Prepared, Error> {
    let predictor = GrammarPredictor::open([path])?;
    require!(
        predictor.library.alphabet().is_protein(),
        "{}: its alphabet is not that of proteins",
        path.display()
    );
    let name = match predictor.library.size() {
        1 => predictor.library.member(0)?.name.clone(),
        _ => input::name_and_ending(path).0,
    };
    Ok(Prepared::Grammars(name, predictor))
}
