"""How often knowledge search has the right paragraph in its top 3, on a file in SQuAD's format such as XQuAD.

    python -m benchmarks.retrieval xquad.es.json [--language es] [--embeddings] [--bm25s] [--database URL]

Each paragraph is loaded as a document of its own, with no title.
"""

import asyncio
import json
import random
import tempfile
import time
from argparse import Namespace
from functools import partial
from pathlib import Path

from assistants.capabilities.knowledge import folder as documents
from benchmarks import business, invented
from gateway.policy import Tier
from gateway.search.words import fold
from tiergate.testing.sandbox import sandbox


def write_documents(source: Path, folder: Path) -> list[tuple[str, str]]:
    """Returns each question, with the name of its paragraph's file."""
    folder.mkdir()
    paragraphs = [
        each for article in json.loads(source.read_bytes())["data"] for each in article["paragraphs"]
    ]
    questions = []
    for number, paragraph in enumerate(paragraphs):
        (file := folder / f"{number:06}.txt").write_text(paragraph["context"], "utf-8")
        questions += [(each["question"], file.name) for each in paragraph["qas"]]
    return questions


def print_bm25s(folder: Path, questions: list[tuple[str, str]], language: str) -> None:
    """The usual baseline, with Snowball's stemmer and its own stop words."""
    import bm25s
    import Stemmer

    files, quietly = sorted(folder.iterdir()), {"show_progress": False}
    tokenize = partial(bm25s.tokenize, stopwords=language, stemmer=Stemmer.Stemmer(language), **quietly)
    index = bm25s.BM25()
    index.index(tokenize([each.read_text("utf-8") for each in files]), **quietly)
    found, _ = index.retrieve(tokenize([question for question, _ in questions]), k=3, **quietly)
    misses = sum(
        file not in [files[at].name for at in top] for (_, file), top in zip(questions, found, strict=True)
    )
    print(f"bm25s, as written: {1 - misses / len(questions):.1%}, {misses} misses of {len(questions)}")


async def main(options: Namespace, folder: str) -> None:
    questions, chance = write_documents(options.path, Path(folder, "documents")), random.Random(1)
    if options.bm25s:
        print_bm25s(Path(folder, "documents"), questions, options.language)
    settings = {"language": options.language, "knowledge": {"embeddings": options.embeddings}}
    config, database = business.write_config(folder, options.database, **settings)
    spellings = {
        "as written": str,
        "no accents": fold,
        "one typo": lambda text: invented.mistyped(chance, text),
    }
    async with sandbox(config, scripted=False, database=database) as shop:
        started = time.perf_counter()
        await documents.load(shop.assistant, Path(folder, "documents"), Tier.GUEST)
        print(f"loaded in {time.perf_counter() - started:.1f} s")
        for label, spell in spellings.items():
            misses, seconds = 0, []
            for question, file in questions:
                started = time.perf_counter()
                answer = await shop.data("knowledge_search", query=spell(question))
                seconds.append(time.perf_counter() - started)
                misses += file not in [passage["source"] for passage in answer["passages"][:3]]
            print(f"{label}: {1 - misses / len(questions):.1%}, {misses} misses; {business.spread(seconds)}")


if __name__ == "__main__":
    arguments = business.parser(__doc__)
    arguments.add_argument("path", type=Path)
    arguments.add_argument("--language", default="es")
    arguments.add_argument("--embeddings", action="store_true", help="Downloads the model, about 480 MB.")
    arguments.add_argument(
        "--bm25s", action="store_true", help="Beside that library, from the `peers` group."
    )
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(arguments.parse_args(), folder))
