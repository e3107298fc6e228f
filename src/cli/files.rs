//! The files that a command line names, checked before any work so that no output costs the user one.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::ArgMatches;
use itertools::Itertools;

use super::record_output::is_folder;
use crate::formats::folder::{Folder, Kind};
use crate::formats::output::{Output, real_path};
use crate::formats::sequences::fasta;
use crate::formats::{input, structures};
use crate::report::RecordFormat;
use crate::sheets::templates;

/// The arguments that name a file to write. Every other path is an input, so a new flag is safe
/// before anyone thinks of this list.
const OUTPUTS: [&str; 4] = ["output", "html", "scores", "plot"];
/// The arguments that name a folder that the command makes.
const NEW_FOLDERS: [&str; 3] = ["svg", "folder", "cache"];

/// Every path of a command line, with the id of its argument.
#[derive(Clone)]
pub struct Files {
    command: String,
    outputs: Vec<(String, PathBuf)>,
    inputs: Vec<(String, PathBuf)>,
    format: Option<RecordFormat>,
    /// The command, and every argument that is no path, each with its values.
    settings: Vec<(String, Vec<OsString>)>,
}

/// What is the same for a file under all its names. Devices and pipes hold nothing to lose.
fn identity(path: &Path) -> Option<[u64; 2]> {
    let file = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    Some([file.dev(), file.ino()])
}

impl Files {
    pub fn new(mut matches: &ArgMatches) -> Self {
        let (mut command, mut settings) = ("", Vec::new());
        while let Some(inner) = matches.subcommand() {
            (command, matches) = inner;
            settings.push((command.to_owned(), Vec::new()));
        }
        let paths = matches.ids().flat_map(|id| {
            let paths = matches.try_get_many::<PathBuf>(id.as_str()).ok().flatten();
            paths.into_iter().flatten().map(|path| (id.to_string(), path.clone()))
        });
        let (mut outputs, inputs): (Vec<_>, _) =
            paths.partition(|(id, _)| OUTPUTS.contains(&&**id));
        outputs.sort();
        // A group of arguments has the ids of those that are present for its values.
        let is_setting = |id: &&str| {
            matches.try_get_many::<PathBuf>(id).is_err()
                && matches.try_get_many::<clap::Id>(id).is_err()
        };
        for id in matches.ids().map(clap::Id::as_str).filter(is_setting).sorted() {
            let values = matches.get_raw(id).into_iter().flatten();
            settings.push((id.to_owned(), values.map(Into::into).collect()));
        }
        if command == "kernel" {
            let matrix =
                outputs.first().map(|(_, path)| path).filter(|path| !Output::is_stream(path));
            let beside = matrix.and_then(|path| real_path(path).ok());
            outputs.extend(beside.map(|path| ("output".into(), path.with_added_extension("json"))));
        }
        let format = matches.try_get_one::<RecordFormat>("format").ok().flatten().copied();
        Self { command: command.to_owned(), outputs, inputs, format, settings }
    }

    fn has(&self, argument: &str) -> bool {
        self.inputs.iter().any(|(id, _)| id == argument)
    }

    pub fn settings(&self) -> &[(String, Vec<OsString>)] {
        &self.settings
    }

    /// The ids of the arguments that name something to write.
    pub fn written(&self) -> impl Iterator<Item = &str> {
        let folders = self.inputs.iter().filter(|(id, _)| NEW_FOLDERS.contains(&&**id));
        self.outputs.iter().chain(folders).map(|(id, _)| id.as_str()).sorted()
    }

    /// Each path that is read, with the id of its argument.
    pub fn read(&self) -> impl Iterator<Item = &(String, PathBuf)> {
        self.inputs
            .iter()
            .filter(|(id, _)| !NEW_FOLDERS.contains(&&**id))
            .sorted_by_key(|(id, _)| id)
    }

    /// The paths that only rank 0 opens. Ranks that differ in them were meant to be separate jobs.
    pub fn of_root(&self) -> Vec<&Path> {
        self.outputs.iter().map(|(_, path)| path.as_path()).chain(self.of_root_read()).collect()
    }

    /// The inputs among those.
    pub fn of_root_read(&self) -> impl Iterator<Item = &Path> {
        let ids = ["sequences", "structures", "records", "predictions", "queries", "database"];
        self.inputs
            .iter()
            .filter(move |(id, _)| ids.contains(&&**id))
            .map(|(_, path)| path.as_path())
    }

    /// Fails if an output would replace an input or another output, or cannot be made.
    pub fn check(&self) -> anyhow::Result<()> {
        for [(_, one), (_, other)] in self.outputs.iter().array_combinations() {
            let is_same = one == other
                || real_path(one)
                    .is_ok_and(|real| real_path(other).is_ok_and(|other| real == other));
            ensure!(
                !is_same || (one.exists() && !one.is_file()),
                "{} would be written twice; the outputs need a file each",
                one.display()
            );
        }
        let standard_output = identity(Path::new("/dev/stdout"));
        for (_, path) in self.inputs.iter().filter(|_| standard_output.is_some()) {
            ensure!(
                identity(path) != standard_output,
                "{} is an input, and standard output too",
                path.display()
            );
        }
        for (id, path) in &self.outputs {
            let is_picture =
                ["html", "htm", "svg", "pdf", "png"].contains(&&*input::name_and_ending(path).1);
            ensure!(
                !(is_picture
                    && id == "output"
                    && self.format.is_none()
                    && ["predict", "annotate"].contains(&&*self.command)),
                "-o would write text into {}; for pictures, use --html or --svg of `predict` or `draw`",
                path.display()
            );
            let ending = self.format.and_then(RecordFormat::ending_of_each);
            if let Some(ending) = ending.filter(|_| id == "output" && is_folder(path)) {
                self.check_folder(path, ending)?;
                continue;
            }
            self.check_keeps_inputs(id, path)?;
            let mut folders = self.inputs.iter().filter(|(id, _)| NEW_FOLDERS.contains(&&**id));
            let waits_for_folder =
                folders.any(|(_, folder)| !folder.exists() && path.parent() == Some(folder));
            if !waits_for_folder {
                Output::check(path)?;
            }
        }
        Ok(())
    }

    /// Fails if the files with some ending in a folder could replace inputs, or cannot be made.
    fn check_folder(&self, folder: &Path, ending: &str) -> anyhow::Result<()> {
        let Ok(real) = folder.canonicalize() else {
            return Ok(Output::check(&PathBuf::from_iter(folder))?);
        };
        let mut inputs = self.read().flat_map(|(id, path)| self.files_read(id, path));
        let is_at_risk = |file: &PathBuf| {
            file.extension().is_some_and(|own| own == ending)
                && real_path(file).is_ok_and(|file| file.parent() == Some(&real))
        };
        if let Some(input) = inputs.find(is_at_risk) {
            bail!(
                "files in {} could replace the input {}; name another folder",
                folder.display(),
                input.display()
            );
        }
        Ok(Output::check(&real.join(format!("any.{ending}")))?)
    }

    fn check_keeps_inputs(&self, id: &str, output: &Path) -> anyhow::Result<()> {
        let Some(replaced) = identity(output) else { return Ok(()) };
        let mut inputs = self.inputs.iter().flat_map(|(id, path)| self.files_read(id, path));
        if let Some(input) = inputs.find(|input| identity(input) == Some(replaced)) {
            bail!(
                "{} would replace the input {}; name another file",
                output.display(),
                input.display()
            );
        }
        // In `--html *.fasta` the shell makes the first file the page, so it is no input.
        let ending = input::name_and_ending(output).1;
        let is_fasta = || {
            input::open(output)
                .is_ok_and(|text| matches!(fasta::Reader::new(text).next(), Some(Ok(_))))
        };
        let is_data = structures::ENDINGS.contains(&&*ending)
            || (id == "html" && ["json", "jsonl"].contains(&&*ending))
            || ((self.has("sequences") || self.has("database"))
                && !(id == "output" && self.format == Some(RecordFormat::Fasta))
                && is_fasta());
        ensure!(
            !is_data,
            "{} looks like an input, which --{id} would replace; name another file, or delete that one first",
            output.display()
        );
        Ok(())
    }

    /// The files that the command may read through one argument.
    pub fn files_read(&self, id: &str, path: &Path) -> Vec<PathBuf> {
        let of_kind = |kind| Folder::open(path, kind).map(|folder| folder.files().to_vec());
        let ending_in = |endings: &[&str]| {
            let has_ending = |file: &PathBuf| endings.contains(&&*input::name_and_ending(file).1);
            input::files_in(path).map(|files| files.into_iter().filter(has_ending).collect())
        };
        let files = match id {
            _ if input::is_standard_input(path) => Ok(vec!["/dev/stdin".into()]),
            _ if !path.is_dir() => Ok(vec![path.to_owned()]),
            "svg" | "cache" => Ok(Vec::new()),
            "structures" if self.command != "annotate" || self.has("list") => {
                of_kind(Kind::Structures)
            }
            "alignments" => of_kind(Kind::Alignments),
            "templates" => templates::files_at(path),
            "strands" => of_kind(Kind::Strands),
            "contacts" => of_kind(Kind::Contacts),
            "grammar" | "folder" => ending_in(&["json", "sgl"]),
            "model" | "start" | "language" => ending_in(&["safetensors"]),
            _ => input::files_in(path),
        };
        // The command itself will say what is wrong with a folder.
        files.unwrap_or_default()
    }
}
