//! A sweep's folder: its plan, and a part for each shard that is done.

use std::fmt;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::plan::{Member, Plan};
use super::shards::{Shard, Stage};
use crate::error::Error;
use crate::formats::output::Output;
use crate::formats::record::{self, Record};
use crate::formats::{checksum, input};
use crate::grammar::library::Archive;

/// Packed, so that its checksum shows any damage.
const PLAN: &str = "plan.json.gz";

/// A planned sweep in its folder.
pub struct Sweep {
    pub plan: Plan,
    pub(super) folder: PathBuf,
    /// Named by the plan's checksum, so that no other plan's parts can be taken for these.
    parts: PathBuf,
}

/// Consecutive shards that have no result, all for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub setting: String,
    pub stage: Stage,
    /// The numbers of the first and the last.
    pub shards: [usize; 2],
    pub chains: Vec<String>,
    /// Why they failed, or `None` if they were killed or have not run.
    pub failure: Option<String>,
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { setting, stage, shards: [first, last], chains, failure } = self;
        let shards =
            if first == last { format!("shard {first}") } else { format!("shards {first}-{last}") };
        let chains = crate::wording::some_of(chains);
        write!(out, "{setting}: {} {shards} ({chains}): ", stage.name())?;
        failure
            .as_ref()
            .map_or_else(|| "missing".to_owned(), |reason| format!("failed: {reason}"))
            .fmt(out)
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
        fs::create_dir_all(&parts).map_err(|error| Error::file(&parts, error))?;
        Ok(Self { plan, folder: folder.to_owned(), parts })
    }

    pub(super) fn members(&self, shard: &Shard) -> &[Member] {
        &self.plan.members[shard.members.clone()]
    }

    fn path(&self, setting: usize, shard: &Shard, ending: &str) -> PathBuf {
        self.parts.join(format!("{}-{}-{}.{ending}", shard.stage.name(), setting + 1, shard.number))
    }

    fn result_path(&self, setting: usize, shard: &Shard) -> PathBuf {
        self.path(setting, shard, if shard.stage == Stage::Train { "sgl" } else { "jsonl.gz" })
    }

    /// Keeps a shard's result, or the reason why it has none.
    pub(super) fn keep(
        &self,
        setting: usize,
        shard: &Shard,
        outcome: &Result<Vec<u8>, String>,
    ) -> io::Result<()> {
        let note = self.path(setting, shard, "failed");
        match outcome {
            Err(reason) => Output::create(Some(&note))?.finish_with(reason),
            Ok(bytes) => {
                // There is seldom one, and another worker may have been quicker.
                let _ = fs::remove_file(note);
                Output::create(Some(&self.result_path(setting, shard)))?.finish_with(bytes)
            }
        }
    }

    /// What a shard of training gave, unless that is absent or damaged.
    pub(super) fn fragments(&self, setting: usize, shard: &Shard) -> Option<Archive> {
        Archive::decode(input::bytes(&self.result_path(setting, shard)).ok()?).ok()
    }

    /// The same for a shard of predictions.
    pub(super) fn predictions(&self, setting: usize, shard: &Shard) -> Option<Vec<Record>> {
        let records = input::read(&self.result_path(setting, shard), record::read).ok()?;
        let ids = self.members(shard).iter().map(|member| &member.id.id);
        records.iter().map(|record| &record.id).eq(ids).then_some(records)
    }

    pub(super) fn is_done(&self, setting: usize, shard: &Shard) -> bool {
        match shard.stage {
            Stage::Train => self.fragments(setting, shard).is_some(),
            Stage::Predict => self.predictions(setting, shard).is_some(),
        }
    }

    pub(super) fn gap(&self, setting: usize, shard: &Shard) -> Gap {
        Gap {
            setting: self.plan.settings[setting].name.clone(),
            stage: shard.stage,
            shards: [shard.number; 2],
            chains: self.members(shard).iter().map(|member| member.id.id.clone()).collect(),
            failure: fs::read_to_string(self.path(setting, shard, "failed")).ok(),
        }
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
