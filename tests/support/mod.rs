//! Runs the program in a scratch folder.

pub mod hub;

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use sheetgram::formats::record::{self, Record};

/// A hang must fail its test, not the whole run.
const TIME_LIMIT_SECONDS: &str = "600";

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

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Runs `sheetgram` with arguments that are parted by spaces.
    pub fn run(&self, arguments: &str) -> Run {
        self.launch("", arguments)
    }

    /// The same under `mpirun`, with all ranks on this machine.
    #[cfg(feature = "mpi")]
    pub fn run_on(&self, ranks: usize, arguments: &str) -> Run {
        self.launch(&format!("mpirun --oversubscribe -np {ranks}"), arguments)
    }

    pub fn launch(&self, launcher: &str, arguments: &str) -> Run {
        let Output { status, stdout, stderr } = Command::new("timeout")
            .arg(TIME_LIMIT_SECONDS)
            .args(launcher.split_whitespace())
            .arg(env!("CARGO_BIN_EXE_sheetgram"))
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .envs([
                ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
                ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
                ("OMPI_MCA_btl", "self,vader"),
                ("OMPI_MCA_pml", "ob1"),
                ("OMPI_MCA_oob_tcp_if_include", "lo"),
                ("OMPI_MCA_mpi_yield_when_idle", "1"),
            ])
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
        record::read(self.ok().as_bytes()).unwrap()
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// A figure from the line that `predict -v` ends with.
    #[track_caller]
    pub fn effort(&self, name: &str) -> f64 {
        let value = self
            .stderr
            .split_whitespace()
            .find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
        value.unwrap_or_else(|| panic!("no {name} in {}", self.stderr)).parse().unwrap()
    }
}
