//! Finds neighbours with MMseqs2 (Steinegger and Söding 2017).

use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::Error;
use crate::formats::input;
use crate::formats::sequences::fasta;
use crate::formats::tables::table;
use crate::protein::Sequence;

/// Profiles over three rounds, at its highest sensitivity: the nearest that it comes to PSI-BLAST.
const SEARCH: [&str; 10] =
    ["--num-iterations", "3", "-s", "7.5", "--dbtype", "1", "--format-mode", "0", "-v", "1"];

/// Searches a FASTA file for each sequence, working in `folder`, and returns the table of hits.
pub fn search(
    sequences: &[Sequence],
    unlabelled: &Path,
    max_e_value: f64,
    folder: &Path,
    threads: usize,
) -> Result<PathBuf, Error> {
    let run = |arguments: &[&str]| {
        let output = Command::new("mmseqs").args(arguments).current_dir(folder).output().map_err(|error| match error.kind() {
            ErrorKind::NotFound => "MMseqs2 is not on PATH; install it (Debian: mmseqs2), or give a table with --hits".to_owned(),
            _ => format!("MMseqs2 could not be started: {error}"),
        })?;
        let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
        let said = String::from_utf8_lossy(said);
        output
            .status
            .success()
            .then_some(())
            .ok_or_else(|| format!("MMseqs2 failed: {}", said.trim().replace('\n', "; ")))
    };
    run(&["version"]).map_err(Error::Unavailable)?;

    // It gets numbers for ids and bare letters, since it reads both in ways of its own.
    let mut ids = [sequences.iter().map(|sequence| sequence.id.clone()).collect(), Vec::new()];
    write_numbered(
        &folder.join("queries"),
        sequences.iter().map(|sequence| Ok(sequence.residues.clone())),
    )?;
    let targets = fasta::Reader::new(input::open(unlabelled)?).map(|record| {
        let mut record = record.map_err(|error| Error::file(unlabelled, error))?;
        ids[1].push(record.id);
        record.text.retain(|letter| letter.is_ascii_alphabetic());
        Ok(record.text.to_ascii_uppercase())
    });
    write_numbered(&folder.join("targets"), targets)?;
    if ids[1].is_empty() {
        return Err(Error::file(unlabelled, "it has no sequences"));
    }
    let (threads, e_value) = (threads.to_string(), max_e_value.to_string());
    let job = ["easy-search", "queries", "targets", "numbered", "scratch"];
    let job = [&job[..], &["--threads", &threads, "-e", &e_value]].concat();
    run(&[&job[..], &SEARCH].concat()).map_err(Error::Unavailable)?;

    let (numbered, named) = (folder.join("numbered"), folder.join("hits"));
    let rename = |line: &str| {
        let id = |(column, field): (usize, &str)| {
            ids.get(column)
                .and_then(|ids| ids.get(field.parse::<usize>().ok()?))
                .map_or(field.to_owned(), String::clone)
        };
        table::line(line.split('\t').enumerate().map(id))
    };
    let text = std::fs::read_to_string(&numbered).map_err(|error| Error::file(&numbered, error))?;
    std::fs::write(&named, String::from_iter(text.lines().map(rename)))
        .map_err(|error| Error::file(&named, error))?;
    Ok(named)
}

fn write_numbered(
    path: &Path,
    texts: impl Iterator<Item = Result<String, Error>>,
) -> Result<(), Error> {
    let fault = |error| Error::file(path, error);
    let mut file = BufWriter::new(std::fs::File::create(path).map_err(fault)?);
    for (number, text) in texts.enumerate() {
        if let Some(text) = Some(text?).filter(|text| !text.is_empty()) {
            file.write_all(fasta::entry(&number.to_string(), &text).as_bytes()).map_err(fault)?;
        }
    }
    file.flush().map_err(fault)
}
