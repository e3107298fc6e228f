//! Slow checks with a real language model, which is downloaded once; run with `--ignored`.

mod commands;
#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "these tests need only part of it")]
mod support;
