//! Long jobs go on where they stopped, and can be done in shares.

use crate::proteins::{MEANDER, dssp, random_fasta, scratch, sequence};
use crate::support::Scratch;

/// Each command that resumes, with every way in which it hands out its work.
const COMMANDS: [&str; 6] = [
    "predict many.fasta --templates none --format json --html page",
    "predict many.fasta --grammar meander.json --format tsv",
    "predict many.fasta --grammar meander.json --split always",
    "search known.fasta database.fasta --max-e-value 100",
    "classify predict many.fasta --format tsv",
    "annotate structures --format gff3",
];

fn with_inputs() -> Scratch {
    let scratch = scratch();
    scratch.write("many.fasta", random_fasta([45; 50]));
    scratch.write("database.fasta", random_fasta([200; 1_000]) + &scratch.read("known.fasta"));
    for number in 0..9 {
        scratch.write(&format!("structures/{number}abc.dssp"), dssp(&sequence(number), MEANDER));
    }
    scratch
}

#[test]
fn shares_and_a_run_that_goes_on_from_them_give_the_bytes_of_one_run() {
    let scratch = with_inputs();
    for command in COMMANDS {
        scratch.run(&format!("{command} -o whole")).ok();
        scratch.shell("mv page whole.page || true").ok();
        let run = |options: &str| scratch.run(&format!("{command} -o out {options}"));
        let assert_whole = || {
            scratch.shell("cmp whole out && rm out && ! ls -d out.* && { ! [ -e page ] || cmp page whole.page; } && rm -f page").ok();
        };
        run("--share 0/3").ok();
        run("--share 2/3 --threads 3").ok();
        let early = run("--merge");
        assert!(
            early.status == 1 && early.stderr.contains("nothing was merged"),
            "{command}: {}",
            early.stderr
        );
        assert!(!scratch.path("out").exists() && !scratch.path("page").exists());
        run("--share 1/3 --threads 1").ok();
        #[cfg(feature = "mpi")]
        scratch.run_on(3, &format!("{command} -o out --share 1/2")).ok();
        run("--share 3/3").ok();
        run("--merge").ok();
        assert_whole();

        run("--share 1/2").ok();
        assert!(run("--max-memory 2G").stderr.contains("going on from"), "{command}");
        assert_whole();
    }
}

#[test]
fn a_killed_run_keeps_its_work_and_says_where() {
    let scratch = Scratch::new();
    scratch.write("many.fasta", random_fasta([150; 600]));
    let command = "predict many.fasta --format jsonl -o";
    scratch.run(&format!("{command} whole")).ok();
    let kill = format!(
        "$0 {command} out --threads 1 2>log & until [ -s out.unfinished/*/*.log ]; do sleep 0.01; done; kill -KILL $!; wait"
    );
    scratch.shell(&kill).ok();
    assert!(scratch.read("log").contains("out.unfinished") && !scratch.path("out").exists());
    assert!(scratch.run(&format!("{command} out --threads 2")).stderr.contains("going on from"));
    scratch.shell("cmp whole out && rm whole out log many.fasta && [ -z \"$(ls -A)\" ]").ok();
}

#[test]
#[cfg(target_os = "linux")]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's devices or limits")]
fn the_work_on_a_file_that_is_replaced_at_once_is_not_taken_for_the_new_one() {
    let scratch = Scratch::new();
    scratch.write("in.fasta", random_fasta([150; 600]));
    scratch.write("new.fasta", random_fasta([40; 3]));
    let kill = "$0 predict in.fasta -o out --threads 1 &
        until ls -l /proc/$!/fd | grep -q in.fasta; do :; done; mv new.fasta in.fasta
        until [ -s out.unfinished/*/*.log ]; do sleep 0.01; done; kill -KILL $!; wait";
    scratch.shell(kill).ok();
    scratch.run("predict in.fasta -o out").ok();
    assert_eq!(scratch.read("out"), scratch.run("predict in.fasta").ok());
}

#[test]
fn other_inputs_and_settings_are_noticed_and_cost_no_earlier_work() {
    let scratch = with_inputs();
    scratch.write("a3m/other.a3m", ">other\nMKVLAT\n");
    let command = "predict many.fasta --templates none --alignments a3m -o out.jsonl";
    let is_reused = |options: &str| {
        let run = scratch.run(&format!("{command} --share 1/9 {options}"));
        assert!(
            run.stderr.contains("going on") || run.stderr.contains("other inputs or settings"),
            "{}",
            run.stderr
        );
        run.stderr.contains("going on")
    };
    scratch.run(&format!("{command} --share 1/9")).ok();
    for options in ["--min-probability 0.3", "--format tsv", "--html page", "known.fasta"] {
        assert!(!is_reused(options), "{options}");
    }
    // Neither the time of a file nor a file that is not read bears on the results.
    scratch.write("many.fasta", scratch.read("many.fasta"));
    scratch.write("a3m/run.log", "");
    assert!(is_reused("-v --threads 2"));
    scratch.write("a3m/other.a3m", ">other\nMKVLATE\n");
    assert!(!is_reused(""));
    scratch.write("many.fasta", scratch.read("many.fasta").replacen('W', "Y", 1));
    assert!(!is_reused(""));
    scratch.write("bad.fasta", ">bad\n1234\n");
    assert_eq!(scratch.run("predict bad.fasta -o out.jsonl").status, 1);
    assert!(is_reused(""));
    assert_eq!(scratch.run(&format!("{command} --model many.fasta --share 0/1")).status, 1);
    scratch.run(command).ok();
    assert!(!scratch.path("out.jsonl.unfinished").exists());
    assert!(
        scratch.shell("$0 predict - -o out --share 1/2 <many.fasta").stderr.contains("not pipes")
    );
}

#[test]
fn a_merge_reports_what_failed_in_a_share() {
    let scratch = with_inputs();
    scratch.write("structures/bad.pdb", "no structure");
    assert_eq!(scratch.run("annotate structures -o out --share 1/1").status, 1);
    let run = scratch.run("annotate structures -o out --merge");
    assert!(
        run.status == 1 && run.stderr.contains("bad.pdb") && scratch.path("out").exists(),
        "{}",
        run.stderr
    );
}

#[test]
fn an_archive_gives_each_model_once_as_its_files_do() {
    let scratch = Scratch::with_examples();
    let pack = "mkdir all once; for name in AF-P1-F1 AF-P2-F1; do
        gzip <examples/1tii.pdb | tee once/$name.ent.gz all/$name.ent.gz >all/$name.pdb.gz; echo {} >all/$name.json
    done; cd all; tar cf ../all.tar *; tar czf ../all.tgz *; tar cf ../none.tar *.json";
    scratch.shell(pack).ok();
    let expected = scratch.run("annotate once --format jsonl").ok();
    for command in ["$0 annotate all.tar", "$0 annotate all.tgz", "cat all.tar | $0 annotate -"] {
        assert_eq!(scratch.shell(&format!("{command} --format jsonl")).ok(), expected, "{command}");
    }
    #[cfg(feature = "mpi")]
    assert_eq!(scratch.run_on(3, "annotate all.tar --format jsonl").ok(), expected);
    scratch
        .shell("head -c 20000 all.tar >cut.tar; tar cf - -b1 once | head -c -1024 >open.tar")
        .ok();
    for (archive, message) in [
        ("cut.tar", "cut.tar: it is cut short"),
        ("open.tar", "cut short"),
        ("none.tar", "no file in it ends in"),
    ] {
        let run = scratch.run(&format!("annotate {archive}"));
        assert!(run.status == 1 && run.stderr.contains(message), "{}", run.stderr);
    }
}
