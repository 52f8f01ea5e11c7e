"""PhysioNet's WFDB records: a `.hea` header beside its `.dat` samples."""

from pathlib import Path

from anxdb.errors import AnxdbError
from anxdb.readers.channels import choose
from anxdb.readers.recording import MAX_SAMPLES, Hints, Recording


def recognises(path: Path, head: bytes) -> bool:
    return path.suffix == ".hea" or (path.suffix == ".dat" and path.with_suffix(".hea").is_file())


def read(path: Path, hints: Hints) -> list[Recording]:
    import wfdb

    name = str(path.absolute().with_suffix(""))
    try:
        header = wfdb.rdheader(name)
        if (header.sig_len or 0) * max(header.samps_per_frame) > MAX_SAMPLES:
            raise AnxdbError(f"it has over {MAX_SAMPLES:,} samples, the limit. Split it.")
        chosen = choose([label or "" for label in header.sig_name], hints, simultaneous=True)
        # Smoothing would average a fast channel's samples down to one for each frame.
        record = wfdb.rdrecord(name, channels=list(chosen.values()), smooth_frames=False)
    except FileNotFoundError as error:
        raise AnxdbError(f"its samples, {Path(error.filename).name}, are not beside it.") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise AnxdbError(f"it is cut short or is not a WFDB record ({error}). Copy it again.") from None
    channels = zip(
        chosen, record.e_p_signal, record.sig_name, record.samps_per_frame, record.units, strict=True
    )
    return [
        Recording(signal, values, label, float(record.fs * per_frame), unit, record.base_datetime)
        for signal, values, label, per_frame, unit in channels
    ]
