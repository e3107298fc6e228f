//! Searches, kernels and classifiers.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use sheetgram::{ClassifierFiles, ClassifierOptions, Error, Gram, Kernel, SearchOptions, Searcher};

use crate::call::{ONE_THREAD, Threads, call};
use crate::records::records;
use crate::sequences::Sequences;

#[derive(FromPyObject)]
pub enum Queries {
    Records(Vec<String>),
    Others(Sequences),
}

#[pyfunction]
pub fn search(
    py: Python<'_>,
    queries: Queries,
    database: Sequences,
    alignments: Option<PathBuf>,
    model: Option<PathBuf>,
    max_e_value: f64,
    threads: Threads,
) -> PyResult<Vec<String>> {
    let mut options = SearchOptions::default();
    (options.alignments, options.model, options.max_e_value) = (alignments, model, max_e_value);
    call(py, threads, move || {
        let searcher = match queries {
            Queries::Records(lines) => Searcher::new(&records(&lines)?, &options),
            Queries::Others(Sequences::File(path)) => Searcher::open(path, &options),
            Queries::Others(sequences) => Searcher::of_sequences(&sequences.read(false)?, &options),
        }?;
        let hits = match database {
            Sequences::File(path) => searcher.search_file(path),
            sequences => searcher.search(&sequences.read(false)?),
        }?;
        hits.iter()
            .flatten()
            .map(|hit| Ok(serde_json::to_string(hit).map_err(std::io::Error::from)?))
            .collect()
    })
}

/// `shape` is the paper's k, t and d.
#[pyfunction]
pub fn kernel(
    py: Python<'_>,
    sequences: Sequences,
    references: Option<Sequences>,
    shape: [usize; 3],
    raw: bool,
    threads: Threads,
) -> PyResult<Bound<'_, PyAny>> {
    let [k, t, d] = shape;
    let gram = call(py, threads, move || {
        let (kernel, rows) = (Kernel::Spatial { k, t, d }, sequences.read(false)?);
        match references {
            Some(columns) => Gram::between(kernel, &rows, &columns.read(false)?),
            None => Gram::new(kernel, &rows),
        }
    })?;
    let size @ [rows, _] = gram.shape();
    Ok(match raw {
        true => call(py, threads, move || gram.counts(0..rows))?
            .into_pyarray(py)
            .reshape(size)?
            .into_any(),
        false => call(py, threads, move || gram.normalised(0..rows))?
            .into_pyarray(py)
            .reshape(size)?
            .into_any(),
    })
}

#[derive(FromPyObject)]
pub enum Labels {
    Pairs(Vec<(String, String)>),
    File(PathBuf),
}

#[pyclass(frozen)]
pub struct Classifier {
    inner: Arc<sheetgram::Classifier>,
    threads: Threads,
}

#[pymethods]
impl Classifier {
    #[new]
    fn new(
        py: Python<'_>,
        path: Option<PathBuf>,
        model: Option<PathBuf>,
        unlabelled: Option<PathBuf>,
        threads: Threads,
    ) -> PyResult<Self> {
        let mut files = ClassifierFiles::default();
        (files.model, files.unlabelled) = (model, unlabelled);
        call(py, threads, move || {
            let inner = match path {
                Some(path) => sheetgram::Classifier::open_with(path, files)?,
                None if files.unlabelled.is_some() => {
                    return Err(Error::Invalid(
                        "the built-in classifier takes no unlabelled sequences".into(),
                    ));
                }
                None => sheetgram::Classifier::scop(files.model.as_deref())?,
            };
            Ok(Self { inner: inner.into(), threads })
        })
    }

    #[staticmethod]
    fn train(
        py: Python<'_>,
        sequences: Sequences,
        labels: Labels,
        model: Option<PathBuf>,
        unlabelled: Option<PathBuf>,
        threads: Threads,
    ) -> PyResult<Self> {
        let mut options = ClassifierOptions::default();
        (options.files.model, options.files.unlabelled) = (model, unlabelled);
        call(py, threads, move || {
            let sequences = sequences.read(false)?;
            let labels = match labels {
                Labels::Pairs(pairs) => pairs,
                Labels::File(path) => sheetgram::Classifier::read_labels(path, &sequences)?,
            };
            let labels = Vec::from_iter(labels.iter().map(|(id, class)| (&**id, &**class)));
            let inner = sheetgram::Classifier::train(&sequences, &labels, &options)?;
            Ok(Self { inner: inner.into(), threads })
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let classifier = Arc::clone(&self.inner);
        call(py, ONE_THREAD, move || classifier.save(path))
    }

    fn classify(
        &self,
        py: Python<'_>,
        sequences: Sequences,
        top: usize,
        skip_failures: bool,
    ) -> PyResult<Vec<String>> {
        let classifier = Arc::clone(&self.inner);
        call(py, self.threads, move || {
            let sequences = sequences.read(skip_failures)?;
            let found = classifier.classify_top(&sequences, top)?;
            Ok(sequences
                .iter()
                .zip(&found)
                .map(|(one, found)| classifier.to_json(one, found))
                .collect())
        })
    }
}
