"""Search by words, for an index on disk."""

from collections.abc import Sequence
from pathlib import Path

import tantivy

_FOLDER = "words"
_MOST_POSTINGS = 30_000  # of a search's terms together; the commonest are left out
_WRITERS_MEMORY = 32_000_000  # bytes


class WordSearch:
    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder / _FOLDER))
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()

    def search(self, some_terms: Sequence[str], most: int) -> list[int]:
        clauses: list[tuple[tantivy.Occur, tantivy.Query]] = []
        postings = 0
        for count, term in sorted((self._searcher.doc_freq("terms", t), t) for t in some_terms):
            if clauses and (postings := postings + count) > _MOST_POSTINGS:
                break
            if count:
                query = tantivy.Query.term_query(self._schema, "terms", term, "freq")
                clauses.append((tantivy.Occur.Should, query))
        if not clauses:
            return []
        hits = self._searcher.search(tantivy.Query.boolean_query(clauses), most, count=False).hits
        rows = self._searcher.fast_field_values("row", [address for _, address in hits])
        return [int(row or 0) for row in rows]


class WordWriter:
    def __init__(self, folder: Path) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        schema.add_integer_field("row", fast=True)
        (folder / _FOLDER).mkdir()
        index = tantivy.Index(schema.build(), str(folder / _FOLDER))
        self._writer = index.writer(_WRITERS_MEMORY, 1)

    def add(self, row: int, its_terms: Sequence[str]) -> None:
        document = tantivy.Document()
        document.add_text("terms", " ".join(its_terms))
        document.add_integer("row", row)
        self._writer.add_document(document)

    def finish(self) -> None:
        self._writer.commit()
        self._writer.wait_merging_threads()
