import os
import pickle
from datetime import date, datetime, time

import edfio
import numpy as np
import pytest
import wfdb

from anxdb.errors import AnxdbError
from anxdb.readers.signal_files import read_signals
from tests.exports import wave

SAMPLES = wave(1000)


@pytest.fixture
def edf(tmp_path):
    signals = [
        edfio.EdfSignal(SAMPLES * 1000, 250, label="ECG II", physical_dimension="uV"),
        edfio.EdfSignal(SAMPLES[:40], 10, label="GSR", physical_dimension="uS"),
    ]
    recording = edfio.Recording(startdate=date(2025, 3, 14))
    edfio.Edf(signals, recording=recording, starttime=time(9), annotations=[]).write(tmp_path / "a.edf")
    return tmp_path / "a.edf"


def test_edf_channels_keep_their_own_rates(edf):
    ecg, eda = read_signals(edf)
    assert (ecg.rate, ecg.unit, eda.rate, ecg.start) == (250, "mV", 10, datetime(2025, 3, 14, 9))
    np.testing.assert_allclose(ecg.values, SAMPLES, atol=1e-4)


@pytest.mark.parametrize("kept_bytes", [100, 1100, -100])
def test_a_cut_edf_is_refused(edf, kept_bytes):
    edf.write_bytes(edf.read_bytes()[:kept_bytes])
    with pytest.raises(AnxdbError, match="cut short"):
        read_signals(edf)


def test_wfdb_gives_lead_ii_and_refuses_cut_samples(tmp_path):
    leads = np.column_stack([-SAMPLES, SAMPLES])
    wfdb.wrsamp("a", 360, ["mV", "mV"], ["V5", "MLII"], leads, fmt=["16", "16"], write_dir=str(tmp_path))
    np.testing.assert_allclose(read_signals(tmp_path / "a.hea")[0].values, SAMPLES, atol=1e-3)
    os.truncate(tmp_path / "a.dat", 2000)
    with pytest.raises(AnxdbError, match="cut short"):
        read_signals(tmp_path / "a.hea")


def subject(**changes):
    chest = {"ECG": SAMPLES[:, None], "EDA": SAMPLES[:, None] + 1}
    return {"subject": "S2", "label": np.ones(1000, np.int32), "signal": {"chest": chest}, **changes}


@pytest.mark.parametrize("protocol", [0, 2, 4, 5])
def test_a_wesad_pickle_is_read_under_any_protocol(tmp_path, protocol):
    (tmp_path / "S2.pkl").write_bytes(pickle.dumps(subject(), protocol))
    ecg, eda = read_signals(tmp_path / "S2.pkl")
    np.testing.assert_array_equal([ecg.values, eda.values], [SAMPLES, SAMPLES + 1])


def test_python_2_strings_and_module_names_are_read(tmp_path):
    def string(data):
        return b"T" + len(data).to_bytes(4, "little") + data

    def array(values):
        dtype = b"cnumpy\ndtype\n(U\x02f8K\x00K\x01tR(K\x03U\x01<NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb"
        empty = b"cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\nK\x00\x85U\x01btR"
        return (
            empty + b"(K\x01K\x03\x85" + dtype + b"\x89" + string(np.array(values, "<f8").tobytes()) + b"tb"
        )

    def mapping(**items):
        return b"}(" + b"".join(string(key.encode()) + value for key, value in items.items()) + b"u"

    chest = mapping(ECG=array([0.1, -0.2, 0.3]), EDA=array([1, 2, 3]))
    (tmp_path / "S2.pkl").write_bytes(mapping(label=array([1, 1, 1]), signal=mapping(chest=chest)) + b".")
    assert read_signals(tmp_path / "S2.pkl")[0].values.tolist() == [0.1, -0.2, 0.3]


def test_a_pickle_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "S2.pkl").write_bytes(pickle.dumps(subject(subject=MakesAFolder())))
    with pytest.raises(AnxdbError, match="only arrays are allowed"):
        read_signals(tmp_path / "S2.pkl")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    "data",
    [pickle.dumps(subject())[:-3000], pickle.dumps([1]), pickle.dumps(subject(label=np.array([None])))],
    ids=["cut", "a list", "objects"],
)
def test_other_pickles_are_refused(tmp_path, data):
    (tmp_path / "S2.pkl").write_bytes(data)
    with pytest.raises(AnxdbError, match="not a WESAD pickle"):
        read_signals(tmp_path / "S2.pkl")
