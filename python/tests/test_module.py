"""The installed module against the Rust build, which SHEETGRAM_PROGRAM names."""

import doctest
import json
import logging
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import sheetgram

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
PROTEINS, DOMAINS = EXAMPLES / "proteins.fasta", EXAMPLES / "tutorial/domains.fasta"
PROGRAM = os.environ.get("SHEETGRAM_PROGRAM", str(ROOT / "target/release/sheetgram"))
GB1 = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"


def run(*arguments: object, program: object = PROGRAM) -> str:
    words = [str(word) for word in (program, *arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def lines(*arguments: object) -> list[Any]:
    return [json.loads(line) for line in run(*arguments, "--format", "jsonl").splitlines()]


def dicts(results: list[Any]) -> list[Any]:
    assert results
    return [result.to_dict() for result in results]


def test_the_installed_command_is_the_rust_build() -> None:
    installed = Path(sys.executable).with_name("sheetgram")
    assert run("predict", PROTEINS, program=installed) == run("predict", PROTEINS)
    assert subprocess.run([installed, "predict"], capture_output=True).returncode == 2


def test_results_are_those_of_the_command() -> None:
    structure, alignment = EXAMPLES / "1tii.pdb", EXAMPLES / "tutorial/fn3.sto"
    assert dicts(sheetgram.predict(PROTEINS)) == lines("predict", PROTEINS)
    assert dicts(sheetgram.annotate(structure, "E")) == lines("annotate", structure, "--chain", "E")
    assert dicts(sheetgram.classify(str(PROTEINS))) == lines("classify", "predict", PROTEINS)
    query = EXAMPLES / "tutorial/fn3.fasta"
    hits = sheetgram.search(query, DOMAINS, alignments=alignment)
    assert dicts(hits) == lines("search", query, DOMAINS, "--alignments", alignment)
    predictor = sheetgram.Predictor(templates=None, min_probability=0.3)
    flags = ["--templates", "none", "--min-probability", 0.3, "--alignments", alignment]
    found = predictor.predict_many(query, alignments=alignment)
    assert dicts(found) == lines("predict", query, *flags)


def test_the_kernel_is_that_of_the_command(tmp_path: Path) -> None:
    run("kernel", DOMAINS, "-o", tmp_path / "gram.npy")
    np.testing.assert_array_equal(sheetgram.kernel(DOMAINS), np.load(tmp_path / "gram.npy"))
    assert sheetgram.kernel(["ACAC", "CACW"], ["ACAC"], t=2, d=2, raw=True).tolist() == [[7], [4]]


def test_a_trained_classifier_is_stored_for_the_command(tmp_path: Path) -> None:
    classifier = sheetgram.Classifier.train(DOMAINS, EXAMPLES / "tutorial/labels.tsv")
    classifier.save(stored := tmp_path / "own.sgc")
    found = classifier.classify_many(PROTEINS)
    assert [one.name for one in found] == [None, None, "globin"]
    assert dicts(found) == lines("classify", "predict", PROTEINS, "--classifier", stored)
    assert found[2].domains[0].name == found[2].ranking[0].name == "globin"


def test_sequences_may_be_given_in_many_ways() -> None:
    expected = sheetgram.Predictor().predict(GB1)
    for given in (GB1.lower(), f">query\n{GB1}\n", {"query": GB1}, iter([("query", GB1)])):
        assert sheetgram.predict(given) == [expected]
    assert [record.id for record in sheetgram.predict([GB1, "MKV"])] == ["query1", "query2"]
    for query in (GB1, expected, [expected]):
        assert sheetgram.search(query, {"twice": GB1 * 2})[1].bridges


@pytest.mark.parametrize("name", ["missing.FA", "proteins", "folder/x"])
def test_a_mistyped_file_is_no_protein(name: str) -> None:
    with pytest.raises(FileNotFoundError):
        sheetgram.predict(name)


def test_tables_and_open_files_keep_their_ids() -> None:
    table = pd.DataFrame({"id": ["a", "b", "c"], "sequence": [GB1, None, GB1[:30]]})
    by_id = table.set_index("id")["sequence"]
    found = sheetgram.Predictor().predict_many(by_id, skip_failures=True)
    assert [record.id for record in found] == ["a", "c"]
    with PROTEINS.open() as file:
        assert sheetgram.predict(file) == sheetgram.predict(PROTEINS)
    for ambiguous in (table, ("a", GB1), [str(PROTEINS)]):
        with pytest.raises(TypeError):
            sheetgram.predict(ambiguous)
    classifier = sheetgram.Classifier.train(found, pd.Series({"a": "G", "c": np.nan}))
    assert [one.name for one in classifier.classify(GB1).ranking] == ["G"]


def test_a_record_is_typed_and_draws_itself() -> None:
    record = pickle.loads(pickle.dumps(sheetgram.Predictor().predict(GB1, id="<b>")))
    i, j, _, probability = record.bridges[0]
    assert record.pair_probabilities[j - 1, i - 1] == probability
    assert record.strand_probabilities.shape == record.helix_probabilities.shape == (56,)
    assert record.templates[0].range[1] <= 56 and record.strand_pairs and record.motifs
    assert ElementTree.fromstring(record._repr_svg_()).tag.endswith("svg")
    assert "<svg" in record._repr_html_() and "<b>" not in record._repr_html_()
    [true] = sheetgram.annotate(EXAMPLES / "1tii.pdb", "D")
    assert true.strand_probabilities.sum() == (true.states or "").count("E")
    assert sheetgram.evaluate([true], [true])["total"]["bridge_f1"] == 1
    assert record.format("rr").startswith("PFRMAT RR") and "<svg" in sheetgram.page([record])


def test_exceptions_name_the_cause(caplog: pytest.LogCaptureFixture) -> None:
    with pytest.raises(FileNotFoundError, match=r"missing\.fasta"):
        sheetgram.predict("missing.fasta")
    with pytest.raises(ValueError, match="gene: it is DNA"):
        sheetgram.predict({"gene": "ACGT" * 9})
    with pytest.raises(TypeError, match="sequence 2"):
        sheetgram.predict([GB1, None])  # type: ignore[list-item]
    with pytest.raises(ValueError, match="there are text"):
        sheetgram.predict(GB1)[0].format("pdf")
    mixed = {"giant": "A" * 40_001, "gene": "ACGT" * 9, "gb1": GB1}
    with caplog.at_level(logging.WARNING):
        found = sheetgram.Predictor().predict_many(mixed, skip_failures=True)
    assert [record.id for record in found] == ["gb1"] and "giant: it has 40001" in caplog.text


@pytest.mark.parametrize("job", ["predict", "classify", "search"])
def test_ctrl_c_ends_the_work_too(job: str) -> None:
    """The timer's thread runs only if the call has released the GIL."""
    many = [GB1 * 5] * 200_000
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        getattr(sheetgram, job)(*[[GB1] * 50, many] if job == "search" else [many])
    for _ in range(20):
        before = time.process_time()
        time.sleep(0.5)
        if time.process_time() - before < 0.05:
            return
    pytest.fail("the threads are still at work")


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_work_too() -> None:
    expected = sheetgram.predict(GB1), sheetgram.search(GB1, PROTEINS), sheetgram.classify(GB1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(sheetgram.predict, [GB1]).get(60) == expected[0]
        assert pool.apply_async(sheetgram.search, [GB1, PROTEINS]).get(60) == expected[1]
        assert pool.apply_async(sheetgram.classify, [GB1]).get(60) == expected[2]


def test_the_examples_of_the_manual_work(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    assert doctest.testmod(sheetgram) == (0, 3)
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.chdir(tmp_path)
    for name in ("README.md", "docs/python.md"):
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / name).read_text(), re.DOTALL)
        assert blocks
        exec("".join(blocks), {})
