//! `--html`, `--svg` and `--truth`, which `predict` and `draw` share.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::console::Failures;
use crate::error::Error;
use crate::evaluate::Truths;
use crate::formats::output::Output;
use crate::formats::record::Record;
use crate::report::page::{Page, Section};
use crate::report::{file_stem, pictures};
use crate::wording::some_of;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Pictures")]
#[command(group(clap::ArgGroup::new("pictures").multiple(true).args(["html", "svg"])))]
pub struct PictureOptions {
    /// Write one page with a list of the proteins and the pictures of each
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write each picture as a file in this folder
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
    /// Mark right, wrong and missed pairs, given a structure, records from `annotate`, or a folder of them
    #[arg(long, value_name = "PATH", requires = "pictures")]
    truth: Option<PathBuf>,
}

/// One protein's pictures, on their way to rank 0.
#[derive(Default, Serialize, Deserialize)]
pub struct Drawn {
    section: Option<Section>,
    /// The kind and the text of each.
    files: Vec<(String, String)>,
    lacks_truth: bool,
    fault: Option<String>,
}

/// Draws, on any thread or rank.
pub struct Painter<'a> {
    options: &'a PictureOptions,
    truths: Option<Truths>,
}

/// Writes what was drawn, on rank 0. A page or folder that fails is reported and given up, so that
/// it does not cost the user the records.
pub struct Gallery<'a> {
    failures: &'a Failures,
    page: Option<Page<Output>>,
    folder: Option<&'a Path>,
    count: usize,
    without_truth: Vec<String>,
}

impl PictureOptions {
    pub fn are_wanted(&self) -> bool {
        self.html.is_some() || self.svg.is_some()
    }

    pub fn truth(&self) -> Option<&Path> {
        self.truth.as_deref()
    }

    pub fn painter(&self) -> anyhow::Result<Painter<'_>> {
        let read = |path: &Path| {
            Truths::new(Record::read_truths(path)?).map_err(|error| Error::file(path, error))
        };
        Ok(Painter { options: self, truths: self.truth().map(read).transpose()? })
    }

    pub fn gallery<'a>(
        &'a self,
        is_stdout_taken: bool,
        failures: &'a Failures,
    ) -> anyhow::Result<Gallery<'a>> {
        ensure!(
            !is_stdout_taken || self.html.as_deref() != Some(Path::new("-")),
            "--html and the records need a file each"
        );
        if let Some(folder) = &self.svg {
            std::fs::create_dir_all(folder).map_err(|error| Error::file(folder, error))?;
        }
        let page = self.html.as_deref().map(|path| Page::new(Output::create(Some(path))?));
        let page = page.and_then(|page| page.map_err(|error| failures.report(error)).ok());
        Ok(Gallery {
            failures,
            page,
            folder: self.svg.as_deref(),
            count: 0,
            without_truth: Vec::new(),
        })
    }
}

impl Painter<'_> {
    pub fn draw(&self, record: &Record) -> Drawn {
        let PictureOptions { html, svg, .. } = self.options;
        if !self.options.are_wanted() {
            return Drawn::default();
        }
        let found = self
            .truths
            .as_ref()
            .and_then(|truths| truths.named(record).or_else(|| truths.alike(record).map(Ok)));
        let truth = found.as_ref().and_then(|found| found.as_ref().ok());
        let pictures = pictures::of_protein(record, truth);
        Drawn {
            section: html.is_some().then(|| Section::new(record, truth, &pictures)),
            files: pictures
                .iter()
                .filter(|_| svg.is_some())
                .map(|picture| (picture.name.into(), picture.file()))
                .collect(),
            lacks_truth: self.truths.is_some() && found.is_none(),
            fault: found.and_then(Result::err).map(|error| error.to_string()),
        }
    }
}

impl Gallery<'_> {
    pub fn add(&mut self, [id, description]: [&str; 2], drawn: Drawn) {
        self.count += 1;
        if let Some(fault) = drawn.fault {
            self.failures.report(fault);
        }
        self.without_truth.extend(drawn.lacks_truth.then(|| id.to_owned()));
        // The number keeps names apart.
        let name = file_stem(id);
        let write_files = |folder: &Path| {
            drawn.files.iter().try_for_each(|(kind, text)| {
                let path = folder.join(format!("{}-{name}-{kind}.svg", self.count));
                Output::create(Some(&path))?.unsynced().finish_with(text)
            })
        };
        if let Some(Err(error)) = self.folder.map(write_files) {
            self.failures.report(error);
            self.folder = None;
        }
        if let (Some(page), Some(section)) = (&mut self.page, drawn.section)
            && let Err(error) = page.add(section, description)
        {
            self.failures.report(error);
            self.page = None;
        }
    }

    pub fn add_failure(&mut self, id: &str, reason: &str) {
        if let Some(page) = &mut self.page {
            page.add_failure(id, reason);
        }
    }

    pub fn finish(self) {
        if !self.without_truth.is_empty() {
            log::warn!("--truth has nothing for {}", some_of(&self.without_truth));
        }
        if let Some(Err(error)) = self.page.map(|page| page.finish()?.finish()) {
            self.failures.report(error);
        }
    }
}
