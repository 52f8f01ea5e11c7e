"""European Data Format: EDF and continuous EDF+."""

import warnings
from datetime import datetime
from pathlib import Path

import numpy as np

from anxdb.errors import AnxdbError
from anxdb.readers.channels import choose
from anxdb.readers.recording import Hints, Recording


def recognises(path: Path, head: bytes) -> bool:
    return path.suffix.lower() == ".edf"


def read(path: Path, hints: Hints) -> list[Recording]:
    import edfio

    try:
        with warnings.catch_warnings():
            # edfio only warns of a file that is shorter than its header says, and reads what is there.
            warnings.simplefilter("error", UserWarning)
            edf = edfio.read_edf(path, header_encoding="latin-1")
        if not edf.is_continuous:
            raise AnxdbError("it is an interrupted recording (EDF+D). Export each stretch as its own file.")
        try:
            start = datetime.combine(edf.startdate, edf.starttime)
        except edfio.AnonymizedDateError:
            start = None
        chosen = choose(edf.labels, hints, simultaneous=True)
        channels = [(signal, edf.signals[index]) for index, signal in chosen.items()]
        return [
            Recording(
                signal,
                np.array(each.data),
                each.label,
                each.sampling_frequency,
                each.physical_dimension,
                start,
            )
            for signal, each in channels
        ]
    except (UserWarning, ValueError, LookupError, ArithmeticError) as error:
        cause = str(error).split(". ")[0]
        raise AnxdbError(f"it is cut short or is not EDF ({cause}). Copy or export it again.") from None
