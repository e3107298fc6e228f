//! The `sheetgram` program.

fn main() -> std::process::ExitCode {
    sheetgram::cli::run(std::env::args_os()).into()
}
