//! Files as people really save them give the results of clean ones, and huge ones are refused.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::proteins::{scratch, sequence};

fn packed(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

#[test]
fn every_spelling_of_fasta_gives_the_same_records() {
    let (scratch, one, other) = (scratch(), sequence(1) + "BZJUOX", sequence(2));
    let records = [format!(">a\n{one}\n"), format!(">b\n{other}\n")];
    let clean = records.concat();
    let (start, end) = one.split_at(10);
    let utf16 = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes);
    scratch.write("clean", &clean);
    let expected = scratch.run("predict clean").ok();
    for (index, bytes) in [
        format!("\u{feff}\r\n\r\n{}", clean.replace('\n', "\r\n")).into(),
        format!("> a note\r{}*\r>b\r{other}", one.to_lowercase()).into(),
        format!(">a\n  1 {start} --.\n 11 {end}\t48\n{}", records[1]).into(),
        format!(">a\n{start}{}{end}\n{}", "-".repeat(3_000_000), records[1]).into(),
        records.map(packed).concat(),
        utf16.collect(),
    ]
    .into_iter()
    .enumerate()
    {
        scratch.write("saved", bytes);
        assert_eq!(scratch.run("predict saved").ok(), expected, "{index}");
    }
    assert_eq!(scratch.shell("cat saved | $0 predict -").ok(), expected);
}

#[test]
fn a_name_that_ends_in_gz_is_packed_and_read_back() {
    let scratch = scratch();
    scratch.write("list", "1meaA\n");
    scratch.run("train library --list list --structures dssp -o library.sgl.gz").ok();
    scratch.run("predict known.fasta --grammar library.sgl.gz --format tsv -o found.tsv.gz").ok();
    assert!(
        scratch
            .shell("$0 kernel known.fasta -o gram.npy.gz; gzip -dc gram.npy.gz")
            .ok()
            .contains("NUMPY")
    );
    assert!(
        scratch
            .shell("gzip -t library.sgl.gz && gzip -dc found.tsv.gz")
            .ok()
            .contains("1meaA\tbridge")
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's devices or limits")]
fn what_is_too_large_is_refused_under_a_memory_cap() {
    let scratch = scratch();
    let repeated = |start: &str, line: &str, megabytes: usize| {
        [packed(start), packed(line.repeat(1_000_000 / line.len())).repeat(megabytes)].concat()
    };
    scratch.write("line.gz", repeated(">a\n", "M", 3_000));
    scratch.write("record.gz", repeated(">a\n", &("M".repeat(999) + "\n"), 3_000));
    scratch.write("rows.gz", repeated("", ">a\nM\n", 3_000));
    scratch.write("wide.gz", repeated("", &format!(">a\n{}\n", "M".repeat(900_000)), 3_000));
    scratch.write("long.fasta", format!(">a\n{}", "MKV".repeat(1_000_000)));
    scratch.write("table.fasta", format!(">a\n{}", "MKV".repeat(500)));
    for (arguments, message) in [
        ("predict line.gz", "line 2: a line may have up to 64 MiB"),
        ("annotate /dev/zero", "must unpack to under 195"),
        ("predict record.gz", "line 1: a record may have up to 64 MiB"),
        ("predict known.fasta --alignments rows.gz", "up to 1000000 rows"),
        ("predict known.fasta --alignments wide.gz", "must unpack to under 195"),
        ("predict long.fasta", "40000"),
        ("predict table.fasta --grammar meander.json --engine wavefront", "residues would fit"),
    ] {
        let run = scratch.shell(&format!("ulimit -v 1000000; $0 {arguments} --threads 2"));
        assert!(run.status == 1 && run.stderr.contains(message), "{arguments}: {}", run.stderr);
    }
}

#[test]
fn a_file_that_the_shell_appends_to_keeps_its_content() {
    let script = "for name in stdout fd/1; do $0 annotate dssp --format fasta -o /dev/$name >> all; done; grep -c '>' all";
    assert_eq!(scratch().shell(script).ok(), "4\n");
}

#[test]
fn headers_that_start_alike_are_told_apart_and_a_folder_is_read() {
    let scratch = scratch();
    scratch.write("designs/a.fa", format!(">design one\n{}\n", sequence(1)));
    scratch.write("designs/b.fa", format!(">design two\n{}\n", sequence(2)));
    let records = scratch.run("predict designs --format jsonl").records();
    assert_eq!((&*records[1].id, &*records[1].description), ("design#2", "two"));
    assert!(scratch.run("kernel designs").ok().starts_with("id\tdesign\t\"design#2\"\n"));
    assert!(scratch.run("predict designs --format gff3").ok().contains("ID=design%232;"));
    scratch.write("designs/a.fa.fai", "design\t42\n");
    let run = scratch.run("predict designs --format jsonl");
    assert!(run.status == 1 && run.stderr.contains("a.fa.fai") && run.stdout.lines().count() == 2);
}

#[test]
fn gff3_never_repeats_an_id() {
    for arguments in ["predict known.fasta known.fasta", "annotate dssp dssp"] {
        let run = scratch().run(&format!("{arguments} --format gff3"));
        assert_eq!((run.status, run.stdout.matches("polypeptide").count()), (1, 2));
    }
}
