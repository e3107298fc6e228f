//! Runs the program in a scratch folder.

pub mod hub;
mod launcher;
pub mod manual;

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

#[cfg(feature = "mpi")]
pub use launcher::mpirun;
use sheetgram::Record;

/// A hang must fail its test, not the whole run. A Mac has no `timeout`.
const TIME_LIMIT: &[&str] = if cfg!(target_os = "linux") { &["timeout", "600"] } else { &["env"] };
#[cfg(feature = "mpi")]
pub const TIMED_OUT: i32 = 124;

/// A script that runs its arguments, and on one rank kills them after two seconds. It leaves
/// the file `killed` if they were still running.
#[cfg(feature = "mpi")]
pub fn killing_rank(victim: usize) -> String {
    format!(
        "if [ ${{PMIX_RANK:-$PMI_RANK}} = {victim} ]; then (sleep 2; kill -0 $$ && touch killed; kill -9 $$) & fi; exec \"$@\""
    )
}

/// The instruction sets that `--vectors` takes here, the narrowest first.
pub fn vectors() -> Vec<String> {
    let refusal = Scratch::new().run("predict --vectors none").stderr;
    let names = refusal.split_once("this processor has ").unwrap().1.lines().next().unwrap();
    names.split(", ").map(str::to_owned).collect()
}

pub fn records(text: &str) -> Vec<Record> {
    let scratch = Scratch::new();
    scratch.write("records", text);
    Record::read(scratch.path("records")).unwrap()
}

pub struct Scratch(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the examples and models where a checkout has them.
    pub fn with_examples() -> Self {
        let scratch = Self::new();
        for folder in ["examples", "models"] {
            std::os::unix::fs::symlink(
                format!("{}/{folder}", env!("CARGO_MANIFEST_DIR")),
                scratch.path(folder),
            )
            .unwrap();
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// What a folder holds, in order of name.
    pub fn list(&self, folder: &str) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        itertools::sorted(entries.map(|entry| entry.unwrap().path())).collect()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a shell script, in which `$0` is the program.
    pub fn shell(&self, script: &str) -> Run {
        self.execute(["bash", "-c", script], "")
    }

    /// Runs `sheetgram` with arguments that are parted by spaces.
    pub fn run(&self, arguments: &str) -> Run {
        self.launch("", arguments)
    }

    /// The same under `mpirun`, with all ranks on this machine.
    #[cfg(feature = "mpi")]
    pub fn run_on(&self, ranks: usize, arguments: &str) -> Run {
        self.launch(&mpirun(ranks), arguments)
    }

    pub fn launch(&self, launcher: &str, arguments: &str) -> Run {
        self.execute(launcher.split_whitespace(), arguments)
    }

    fn execute<'a>(&self, launcher: impl IntoIterator<Item = &'a str>, arguments: &str) -> Run {
        let Output { status, stdout, stderr } = Command::new(TIME_LIMIT[0])
            .args(&TIME_LIMIT[1..])
            .args(launcher)
            .arg(env!("CARGO_BIN_EXE_sheetgram"))
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .envs(launcher::ENVIRONMENT)
            .env("TMPDIR", self.0.path())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Run { status: status.code().unwrap_or(-1), stdout: text(stdout), stderr: text(stderr) }
    }
}

impl Run {
    /// The standard output of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn records(self) -> Vec<Record> {
        records(&self.ok())
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// A figure from the line that `predict -v` ends with.
    #[cfg_attr(not(feature = "mpi"), allow(dead_code))]
    #[track_caller]
    pub fn effort(&self, name: &str) -> f64 {
        let value = self
            .stderr
            .split_whitespace()
            .find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
        value.unwrap_or_else(|| panic!("no {name} in {}", self.stderr)).parse().unwrap()
    }
}
