"""Predicts the β-sheets of proteins, and finds and classifies their remote homologs.

>>> import sheetgram
>>> protein_g = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"
>>> sheetgram.Predictor().predict(protein_g).sheets[0].topology
'2-1+4+3-'
"""

from ._homologs import Classifier, classify, kernel, search
from ._native import VERSION as __version__
from ._record import Bridge, Record, Sheet, StrandPair, Template
from ._results import Classification, ClassScore, Domain, Hit
from ._sheets import Predictor, annotate, evaluate, page, predict, read_records

__all__ = [
    "Bridge",
    "ClassScore",
    "Classification",
    "Classifier",
    "Domain",
    "Hit",
    "Predictor",
    "Record",
    "Sheet",
    "StrandPair",
    "Template",
    "__version__",
    "annotate",
    "classify",
    "evaluate",
    "kernel",
    "page",
    "predict",
    "read_records",
    "search",
]
