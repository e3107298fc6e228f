//! Measurements of the library's insides. They are ignored tests, which `scripts/harness.py` runs.

mod ablation;
mod residue_states;
mod training_speed;

/// The lines of `PROBE_ARGUMENTS`.
fn arguments() -> Vec<String> {
    let lines = std::env::var("PROBE_ARGUMENTS").expect("PROBE_ARGUMENTS has one argument a line");
    lines.lines().map(str::to_owned).collect()
}
