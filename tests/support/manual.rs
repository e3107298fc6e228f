//! Reads the manual's blocks of code.

/// The blocks of a page that are marked with a language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(format!("{}/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    text.split("```")
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

/// The lines that run the program, for [`Scratch::shell`](super::Scratch::shell).
pub fn commands(page: &str) -> Vec<String> {
    let lines =
        blocks(page, "sh").concat().replace("\\\n", "").replace("scripts/sheetgram ", "sheetgram ");
    lines
        .lines()
        .filter(|line| line.starts_with("sheetgram "))
        .map(|line| line.replace("sheetgram ", "$0 "))
        .collect()
}
