//! A rank that dies ends its job, and nothing leaves half a file.

use crate::proteins::{random_fasta, scratch};
use crate::support::Scratch;

fn hidden_files(scratch: &Scratch) -> String {
    scratch.shell("find . -name '.sheetgram*'").ok()
}

#[test]
fn a_file_that_cannot_grow_fails_loudly_and_the_earlier_one_stays() {
    let scratch = scratch();
    scratch.write("many.fasta", random_fasta([60; 100]));
    for name in ["result", "result.gz"] {
        scratch.write(name, "earlier");
        let run =
            scratch.shell(&format!("trap '' XFSZ; ulimit -f 1; $0 predict many.fasta -o {name}"));
        assert!(
            run.status == 1 && run.stderr.contains(&format!("cannot write {name}")),
            "{}",
            run.stderr
        );
        assert_eq!((&*scratch.read(name), &*hidden_files(&scratch)), ("earlier", ""));
    }
}

#[cfg(feature = "mpi")]
#[test]
fn a_kill_of_any_rank_ends_the_job() {
    let scratch = scratch();
    scratch.write("endless.fasta", random_fasta([200; 20_000]));
    scratch.write("result", "earlier");
    for victim in 0..3 {
        scratch.write("rank", crate::support::killing_rank(victim));
        let launcher = format!("{} sh rank", crate::support::mpirun(3));
        let run = scratch.launch(
            &launcher,
            "predict endless.fasta --grammar meander.json --split always -o result",
        );
        assert!(![0, crate::support::TIMED_OUT].contains(&run.status), "{}", run.stderr);
        std::fs::remove_file(scratch.path("killed")).unwrap();
        assert_eq!(scratch.read("result"), "earlier");
    }
}
