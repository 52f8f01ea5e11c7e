import os
import subprocess
import sys

SCRIPT = "from anxdb.features.families.successive import _sign; _sign(1.0); _sign(1)"


def test_the_wait_for_compiling_is_announced_once(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, check=True)
        for _ in range(2)
    )
    assert first.stderr.count(b"Compiling") == 1
    assert first.stdout == second.stderr == b""
