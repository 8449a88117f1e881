import subprocess
import sys


def run(script):
    start = "import logging, warnings; from pagelens import logs; logs.start(); logs.start()\n"
    return subprocess.run([sys.executable, "-c", start + script], capture_output=True, check=True)


def test_messages_and_warnings_go_once_to_the_file_and_not_the_terminal(pagelens_home):
    done = run("logging.getLogger('pagelens.x').info('caf\\xe9 \\udcff'); warnings.warn('careful')")
    log = (pagelens_home / "logs" / "pagelens.log").read_text("utf-8")
    assert (log.count("café"), log.count("UserWarning: careful")) == (1, 1)
    assert done.stdout + done.stderr == b""


def test_the_log_stays_small_and_private(pagelens_home):
    run("for _ in range(100): logging.warning('x' * 100_000)")
    files = [path.stat() for path in (pagelens_home / "logs").iterdir()]
    assert len(files) == 3
    assert all(file.st_size <= 1_000_000 for file in files)
    assert sys.platform == "win32" or {file.st_mode & 0o777 for file in files} == {0o600}


def test_nothing_is_lost_while_the_log_cannot_be_renamed(pagelens_home):
    run(
        "import os, unittest.mock; os.rename = unittest.mock.Mock(side_effect=PermissionError)\n"
        "for _ in range(12): logging.warning('x' * 100_000)"
    )
    assert len((pagelens_home / "logs" / "pagelens.log").read_bytes().splitlines()) == 12
