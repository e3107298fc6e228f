//! What the Python package calls. Results cross as the JSON that the commands write.

mod call;
mod homologs;
mod records;
mod sequences;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::homologs::{Classifier, kernel, search};
    #[pymodule_export]
    use super::records::{Predictor, annotate, evaluate, page, pictures, read_records, render};

    #[pymodule_export]
    const VERSION: &str = sheetgram::VERSION;

    /// Runs the command, and returns its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| sheetgram::cli::run(arguments))
    }
}
