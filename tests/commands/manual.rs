//! The commands that the README and the manual show.

use std::path::Path;

use crate::support::{Scratch, manual};

#[test]
fn the_commands_of_the_readme_work_and_print_what_it_shows() {
    let (scratch, commands) = (Scratch::with_examples(), manual::commands("README.md"));
    let offline = commands.iter().filter(|command| !command.contains("esm2"));
    let printed: String = offline.map(|command| scratch.shell(command).ok()).collect();
    let shown = manual::blocks("README.md", "text");
    assert!(!shown.is_empty() && shown.iter().all(|text| printed.contains(text)), "{printed}");
    assert!(scratch.read("sheets.html").contains("class=\"picture topology\""));
}

#[test]
fn the_tutorial_works_from_start_to_end_and_prints_what_it_shows() {
    let script = manual::blocks("docs/tutorial.md", "sh").concat().replace("sheetgram ", "$0 ");
    let script = script.replace("slurm/job ", "$0 ");
    let printed = Scratch::with_examples().shell(&format!("set -eo pipefail\n{script}")).ok();
    let shown = manual::blocks("docs/tutorial.md", "text");
    assert!(
        shown.len() > 3 && shown.iter().all(|text| printed.contains(text.trim_end())),
        "{printed}"
    );
    assert!(printed.contains("2 hits") && printed.ends_with("\nsevenless\n"), "{printed}");
}

#[test]
fn the_commands_of_the_manual_are_rightly_spelled_and_its_links_lead_somewhere() {
    let (scratch, root, mut count) =
        (Scratch::with_examples(), Path::new(env!("CARGO_MANIFEST_DIR")), 0);
    let pages = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    for page in pages.filter(|name| name.ends_with(".md")).chain(["README.md".into()]) {
        for command in manual::commands(&page)
            .iter()
            .filter(|own| !own.contains("esm2") && !page.contains("tutorial"))
        {
            // Most name files that only the reader has, which is a failure but no wrong usage.
            let run = scratch.shell(command);
            assert!(
                run.status == 0
                    || (run.status == 1
                        && ["No such file", "is no file"]
                            .iter()
                            .any(|words| run.stderr.contains(words))),
                "{command}: {}",
                run.stderr
            );
            count += 1;
        }
        let text = std::fs::read_to_string(root.join(&page)).unwrap();
        for link in text.split("](").skip(1).filter(|link| !link.starts_with("http")) {
            let file = link.split([')', '#']).next().unwrap();
            assert!(root.join(&page).with_file_name(file).exists(), "{page}: {file}");
        }
    }
    assert!(count > 25);
}

#[test]
fn bash_completes_commands_and_flags() {
    let complete = "source <($0 completions bash); COMP_WORDS=(sheetgram predict --ht); COMP_CWORD=2; _sheetgram sheetgram --ht predict; echo $COMPREPLY";
    assert_eq!(Scratch::new().shell(complete).ok(), "--html\n");
}
