//! The program has no way to panic, so one test launches another as its ranks.

#[path = "../support/launcher.rs"]
mod launcher;

use crate::runtime::{Cluster, Launch};

#[test]
#[ignore = "only a part of another test"]
fn rank_1_panics_while_the_others_wait_for_it() {
    let cluster = Cluster::join(Launch::from_environment(), Default::default()).unwrap();
    assert_ne!(cluster.rank(), 1, "as planned");
    cluster.least(0);
}

#[test]
fn a_panic_on_one_rank_ends_the_job() {
    let run = std::process::Command::new("timeout")
        .arg("600")
        .args(launcher::mpirun(3).split(' '))
        .arg(std::env::current_exe().unwrap())
        .args(["--ignored", "--nocapture", "rank_1_panics"])
        .envs(launcher::ENVIRONMENT)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&run.stderr);
    assert!(run.status.code() == Some(1) && said.contains("as planned"), "{} {said}", run.status);
}
