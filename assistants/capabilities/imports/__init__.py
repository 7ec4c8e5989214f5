"""The spreadsheet reader that every import shares. A domain describes its rows with an `Importer`."""

from assistants.capabilities.imports import contacts, uploading
from assistants.capabilities.imports.checking import check
from assistants.capabilities.imports.columns import Column
from assistants.capabilities.imports.export import to_csv, to_xlsx
from assistants.capabilities.imports.importer import (
    Change,
    Importer,
    Line,
    Report,
    Trail,
    importers_of,
    without_repeats,
)
from assistants.capabilities.imports.journal import UNDO, settled
from assistants.capabilities.imports.loading import load
from assistants.capabilities.imports.problems import Answers, BadCell, Problem, Question
from assistants.capabilities.imports.rows import Row
from gateway.parts import Part

PART = Part(
    "imports",
    configured=uploading.capabilities,
    jobs=[UNDO, uploading.DISCARD],
    importers=[contacts.IMPORTER],
    uploads={"imports": uploading.stage},
    words=uploading.WORDS,
)

__all__ = [
    "PART",
    "Answers",
    "BadCell",
    "Change",
    "Column",
    "Importer",
    "Line",
    "Problem",
    "Question",
    "Report",
    "Row",
    "Trail",
    "check",
    "importers_of",
    "load",
    "settled",
    "to_csv",
    "to_xlsx",
    "without_repeats",
]
