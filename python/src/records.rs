//! Predicted and true sheets.

use std::path::PathBuf;

use clap::ValueEnum;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sheetgram::{Error, Evidence, Precision, Record, RecordFormat};

use crate::call::{ONE_THREAD, Threads, call, exception};
use crate::sequences::{Sequences, of_sequence, succeeded};

#[pyclass(frozen)]
pub struct Predictor {
    inner: sheetgram::Predictor,
    threads: Threads,
}

#[pymethods]
impl Predictor {
    /// `templates` is `None` to use none at all.
    #[new]
    fn new(
        py: Python<'_>,
        model: PathBuf,
        precision: &str,
        templates: Option<Vec<PathBuf>>,
        max_template_identity: Option<f64>,
        min_probability: f64,
        threads: Threads,
    ) -> PyResult<Self> {
        let precision: Precision = choice("precision", precision)?;
        call(py, threads, move || {
            let mut inner = sheetgram::Predictor::open_with(model, precision)?;
            inner = match templates {
                None => inner.without_templates(),
                Some(paths) if paths.is_empty() => inner,
                Some(paths) => inner.with_templates(&paths)?,
            };
            if let Some(percent) = max_template_identity {
                inner = inner.with_max_template_identity(percent)?;
            }
            Ok(Self { inner: inner.with_min_probability(min_probability)?, threads })
        })
    }

    fn predict(
        &self,
        py: Python<'_>,
        sequences: Sequences,
        alignments: Option<PathBuf>,
        strands: Option<PathBuf>,
        contacts: Option<PathBuf>,
        skip_failures: bool,
    ) -> PyResult<Vec<String>> {
        let (predictor, mut evidence) = (self.inner.clone(), Evidence::default());
        (evidence.alignments, evidence.strands, evidence.contacts) =
            (alignments, strands, contacts);
        call(py, self.threads, move || {
            let sequences = sequences.read(skip_failures)?;
            let each = predictor.predict_with(&sequences, &evidence)?.into_iter().zip(&sequences);
            let each = each.map(|(record, sequence)| {
                record
                    .map(|record| record.to_json())
                    .map_err(|error| of_sequence(sequence.id(), error))
            });
            succeeded(each, skip_failures)
        })
    }
}

/// A value as the command line spells it.
fn choice<T: ValueEnum>(what: &str, name: &str) -> PyResult<T> {
    T::from_str(name, true).map_err(|_| {
        let known = T::value_variants().iter().filter_map(T::to_possible_value);
        let known = Vec::from_iter(known.map(|value| value.get_name().to_owned())).join(", ");
        PyValueError::new_err(format!("{name:?} is no {what}; there are {known}"))
    })
}

fn record(json: &str) -> Result<Record, Error> {
    serde_json::from_str(json).map_err(|error| Error::Invalid(format!("it is no record: {error}")))
}

pub fn records(lines: &[String]) -> Result<Vec<Record>, Error> {
    lines.iter().map(|line| record(line)).collect()
}

#[pyfunction]
pub fn annotate(py: Python<'_>, path: PathBuf, chain: Option<String>) -> PyResult<Vec<String>> {
    call(py, ONE_THREAD, move || {
        let records = match chain {
            Some(chain) => Record::of_chain_in(path, &chain)?,
            None => Record::of_structure(path)?,
        };
        Ok(records.iter().map(Record::to_json).collect())
    })
}

#[pyfunction]
pub fn read_records(py: Python<'_>, path: PathBuf) -> PyResult<Vec<String>> {
    call(py, ONE_THREAD, move || Ok(Record::read(path)?.iter().map(Record::to_json).collect()))
}

#[pyfunction]
pub fn render(json: &str, format: &str) -> PyResult<String> {
    let format: RecordFormat = choice("format", format)?;
    record(json).and_then(|record| record.render(format)).map_err(exception)
}

/// The name and the SVG file of each.
#[pyfunction]
pub fn pictures(json: &str, truth: Option<&str>) -> PyResult<Vec<(&'static str, String)>> {
    let draw = || record(json)?.pictures(truth.map(record).transpose()?.as_ref());
    Ok(draw().map_err(exception)?.iter().map(|picture| (picture.name, picture.file())).collect())
}

#[pyfunction]
pub fn page(py: Python<'_>, lines: Vec<String>) -> PyResult<String> {
    call(py, ONE_THREAD, move || Record::page(&records(&lines)?))
}

#[pyfunction]
pub fn evaluate(py: Python<'_>, predictions: Vec<String>, truths: Vec<String>) -> PyResult<String> {
    call(py, None, move || {
        Ok(sheetgram::evaluate(&records(&predictions)?, &records(&truths)?, 1)?.to_json())
    })
}
