"""CSV or TSV, a block for each row. It needs no extra."""

import csv

import clevercsv

from ledger.sources.extraction import Extraction
from ledger.sources.plain import extract_plain, table_row
from ledger.tables import readings
from projections.events.evidence import BlockKind

_SAMPLE = 8192


def extract_separated(text: str, into: Extraction) -> None:
    into.extractor = f"csv/2 clevercsv/{clevercsv.__version__}"
    tables = {table.delimiter: table for table in readings(text)}
    # `csv.Sniffer` gives up on a title above the header, and on rows of uneven length.
    dialect = clevercsv.Detector().detect(text[:_SAMPLE].replace("\0", ""), list(tables))
    delimiter = dialect.delimiter if dialect else None
    table = tables.get(delimiter or "") or next(iter(tables.values()))
    try:
        for line, cells in table.rows():
            into.add(BlockKind.TABLE_ROW, f"line {line}", table_row(cells))
    except csv.Error:
        into.blocks.clear()
        extract_plain(text, into)
