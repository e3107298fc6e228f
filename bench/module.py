"""Times the Python module, and so the library behind it, against the command."""

from pathlib import Path

import workload
from harness import Report, command_line, execute, sheetgram, write_fasta

# Each with its usual number of sequences, its command, and the same in Python. The file is `fasta`.
JOBS = [
    (60, "predict {fasta} --format jsonl", "[r.to_dict() for r in sheetgram.predict(fasta)]"),
    (60, "classify predict {fasta} --format jsonl", "sheetgram.classify(fasta)"),
    (20, "search {fasta} {all} --format jsonl", "sheetgram.search(fasta, '{all}')"),
    (500, "kernel {fasta} -o {out}", "sheetgram.kernel(fasta)"),
]
SCRIPT = """import sys, time, numpy, sheetgram
fasta, started = sys.argv[1], time.perf_counter()
{}
print(f"seconds={{time.perf_counter() - started}}")"""


def main() -> None:
    parser = command_line(__doc__, "bench/module")
    parser.add_argument("--python", type=Path, required=True, help="one that has the wheel")
    options, rows = parser.parse_args(), []
    report = Report(options.output)
    database = write_fasta(options.output / "all.fasta", workload.domains(options.data, 4_000))
    names = {"all": database, "out": options.output / "out.npy"}
    for usual, command, call in JOBS:
        for count in (usual, 10 * usual):
            fasta = write_fasta(options.output / "in.fasta", workload.domains(options.data, count))
            script, words = SCRIPT.format(call.format(**names)), command.split()
            own = [word.format(fasta=fasta, **names) for word in words]
            alone = min(sheetgram(*own).seconds for _ in range(2))
            runs = (execute(options.python, "-c", script, fasta) for _ in range(2))
            called = min(run.figure("seconds") for run in runs)
            rows.append([command.split(" {")[0], count, alone, called, called / alone])
    header = ["job", "sequences", "command, s", "module, s", "ratio"]
    report.table("On all cores, without Python's start-up", header, rows)


if __name__ == "__main__":
    main()
