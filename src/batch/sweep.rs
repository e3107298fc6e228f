//! A sweep's folder: its plan, and the journal of what is done.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::plan::Plan;
use crate::error::Error;
use crate::formats::output::Output;
use crate::formats::{checksum, input};
use crate::runtime::{Journal, Role, Stage};

/// Packed, so that its checksum shows any damage.
const PLAN: &str = "plan.json.gz";

/// A planned sweep in its folder.
pub struct Sweep {
    pub plan: Plan,
    pub(super) folder: PathBuf,
    /// Named by the plan's checksum, so that no other plan's results can be taken for these.
    parts: PathBuf,
}

/// What is done to every chain. All training comes before any prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Training its fragments, if the setting is a library.
    Train,
    /// Predicting it. A library has the fragments of the other folds.
    Predict,
}

impl Phase {
    /// As on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Predict => "predict",
        }
    }

    /// Its place in the journal under a setting. A job there is a chain.
    pub(super) fn stage(self, journal: &Journal, setting: usize) -> Stage<'_> {
        journal.stage(2 * setting + self as usize)
    }
}

impl Sweep {
    /// Starts a sweep in a new or empty folder, or takes up the same one where it is.
    pub fn start(folder: &Path, plan: Plan) -> Result<Self, Error> {
        let (name, advice) = (folder.display(), "name another folder, or delete that one");
        let occupied = |content| Error::Invalid(format!("{name} holds {content}; {advice}"));
        fs::create_dir_all(folder).map_err(|error| Error::file(folder, error))?;
        let (path, text) =
            (folder.join(PLAN), serde_json::to_vec(&plan).map_err(io::Error::other)?);
        let is_empty = input::files_in(folder)?.is_empty() && input::folders_in(folder)?.is_empty();
        if !is_empty && !path.exists() {
            return Err(occupied("files that are of no sweep".into()));
        }
        let mut output = Output::create(Some(&path))?;
        output.write_all(&text)?;
        output.finish_unless_present()?;
        let found = read_plan(folder)?.essentials();
        if let Some(((what, _), _)) =
            plan.essentials().into_iter().zip(found).find(|(planned, other)| planned != other)
        {
            return Err(occupied(format!("a sweep with {what}")));
        }
        // The inputs may have moved.
        Output::create(Some(&path))?.finish_with(text)?;
        Self::new(folder, plan)
    }

    /// Opens a sweep that has been started.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let plan = read_plan(folder)?;
        if plan.sheetgram != crate::VERSION {
            let problem =
                format!("it was planned by sheetgram {}, which must finish it", plan.sheetgram);
            return Err(Error::file(folder, problem));
        }
        Self::new(folder, plan)
    }

    fn new(folder: &Path, plan: Plan) -> Result<Self, Error> {
        let essentials = serde_json::json!(plan.essentials()).to_string();
        let parts = folder.join("parts").join(&checksum::sha256(essentials.as_bytes())?[..16]);
        Ok(Self { plan, folder: folder.to_owned(), parts })
    }

    pub(super) fn journal(&self, role: Role) -> Result<Journal, Error> {
        Journal::open(&self.parts, role).map_err(|error| Error::file(&self.parts, error))
    }
}

fn read_plan(folder: &Path) -> Result<Plan, Error> {
    let path = folder.join(PLAN);
    if !path.exists() {
        return Err(Error::file(folder, "it holds no sweep; `sweep plan` starts one"));
    }
    let plan = input::bytes(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    plan.ok_or_else(|| {
        Error::file(&path, "it is damaged or of another release; start again in a new folder")
    })
}
