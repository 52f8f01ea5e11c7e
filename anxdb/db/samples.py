"""A recording's samples on disk: one Parquet column on a uniform grid, NULL where a sample is missing."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from anxdb.db.models.recordings import StoredFile
from anxdb.db.store import NewFiles

COLLECTION = "signals"
SAMPLES_PER_GROUP = 1 << 18
_SCHEMA = pa.schema({"value": pa.float32()})


def write_samples(files: NewFiles, chunks: Iterable[NDArray[np.floating]]) -> StoredFile:
    """Store consecutive chunks of one channel. NaN marks a missing sample."""

    def write(path: Path) -> None:
        with pq.ParquetWriter(
            path, _SCHEMA, use_dictionary=False, use_byte_stream_split=True, write_statistics=False
        ) as writer:
            for chunk in chunks:
                for start in range(0, len(chunk), SAMPLES_PER_GROUP):
                    values = _to_arrow(chunk[start : start + SAMPLES_PER_GROUP])
                    writer.write_batch(pa.RecordBatch.from_arrays([values], schema=_SCHEMA))

    return files.write(COLLECTION, ".parquet", write)


def read_samples(path: Path, start: int = 0, stop: int | None = None) -> NDArray[np.float32]:
    """Samples `start` to `stop`, as far as the file has them, reading only the row groups needed."""
    with pq.ParquetFile(path) as file:
        sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        edges = np.cumsum([0, *sizes])
        start, stop = max(start, 0), edges[-1] if stop is None else stop
        groups = np.flatnonzero((edges[1:] > start) & (edges[:-1] < stop))
        if not len(groups) or stop <= start:
            return np.empty(0, np.float32)
        values = file.read_row_groups(groups.tolist(), use_threads=False)["value"]
    samples: NDArray[np.float32] = values.slice(start - edges[groups[0]], stop - start).to_numpy()
    return samples


def _to_arrow(samples: NDArray[np.floating]) -> pa.Array:
    # From buffers, because pa.array() would import pandas, which takes longer than a small import does.
    values = np.ascontiguousarray(samples, np.float32)
    present = np.packbits(~np.isnan(values), bitorder="little")
    return pa.Array.from_buffers(pa.float32(), len(values), [pa.py_buffer(present), pa.py_buffer(values)])
