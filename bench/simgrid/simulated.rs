//! The whole program as a static library, which SimGrid starts once for each rank.

/// Takes its arguments from `SHEETGRAM_ARGUMENTS`, one a line, since SimGrid owns the real ones.
#[expect(unsafe_code, reason = "C must find it by name")]
#[unsafe(no_mangle)]
pub extern "C" fn sheetgram_main() -> i32 {
    let arguments = std::env::var("SHEETGRAM_ARGUMENTS").unwrap_or_default();
    sheetgram::cli::run(std::iter::once("sheetgram").chain(arguments.lines()).map(Into::into))
        .into()
}
