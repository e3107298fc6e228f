//! Imports run one way: between the folders of `src`, and between the files of one folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each may import from those before it.
const ORDER: &str = "numbers wording error protein runtime formats nn esm align evaluate grammar \
                     homology sheets searcher batch report cli";

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|ending| ending == "rs")).collect()
}

/// The names that follow a prefix such as `crate::` outside comments and tests, also within braces.
fn imports(file: &Path, prefix: &str) -> BTreeSet<String> {
    let text = std::fs::read_to_string(file).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests").next().unwrap().lines();
    let code = String::from_iter(lines.filter(|line| !line.trim().starts_with("//")));
    let paths = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    let name =
        |path: &str| path.trim().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    paths.map(name).collect()
}

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let place = |name: &str| ORDER.split_whitespace().position(|known| known == name);
    for file in files(&source()) {
        let top = file.strip_prefix(source()).unwrap().iter().next().unwrap();
        let top = top.to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main"].contains(&top) {
            continue;
        }
        let floor = place(top).unwrap_or_else(|| panic!("{top} has no place in the order"));
        for name in imports(&file, "crate::").iter().filter(|name| *name != "VERSION") {
            let is_below = place(name).is_some_and(|other| other <= floor);
            assert!(is_below, "{} imports crate::{name}", file.display());
        }
        let text = std::fs::read_to_string(&file).unwrap();
        assert!(top == "cli" || !text.contains("clap"), "{} names clap", file.display());
        assert!(top == "runtime" || !text.contains("mpi::"), "{} names mpi", file.display());
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let siblings = |file: &PathBuf| {
        let named =
            imports(file, "super::").into_iter().map(|name| file.with_file_name(name + ".rs"));
        Vec::from_iter(named.filter(|_| !file.ends_with("mod.rs")))
    };
    let mut left = BTreeMap::from_iter(
        files(&source()).into_iter().map(|file| (file.clone(), siblings(&file))),
    );
    while let Some((free, _)) =
        left.iter().find(|(_, used)| !used.iter().any(|file| left.contains_key(file)))
    {
        left.remove(&free.clone());
    }
    assert!(left.is_empty(), "these are in a circle, or import one: {:#?}", left.keys());
}
