"""Results as Parquet, with the rows and fields of the JSON Lines output."""

from collections.abc import Iterable
from itertools import batched
from typing import IO

from kgtax.classify.results import Result

_ROWS_PER_GROUP = 10_000


def write_parquet(results: Iterable[Result], output: IO[bytes]) -> None:
    import pyarrow
    from pyarrow import parquet

    text, whole = pyarrow.string(), pyarrow.int64()
    evidence = pyarrow.struct(
        {"passage": text, "start": whole, "end": whole, "label": text, "via": text, "match": text}
    )
    concept = {"uri": text, "notation": text, "label": text, "score": pyarrow.float64(), "taxonomy": text}
    path, concepts = (pyarrow.list_(pyarrow.struct(fields)) for fields in (concept, concept | {"evidence": evidence}))
    schema = pyarrow.schema({"id": text, "path": path, "concepts": concepts, "also_paths": pyarrow.list_(path)})
    rows = (result.as_dict() for result in results)
    with parquet.ParquetWriter(output, schema, compression="zstd") as writer:
        for some in batched(rows, _ROWS_PER_GROUP, strict=False):
            writer.write_table(pyarrow.Table.from_pylist(some, schema))
