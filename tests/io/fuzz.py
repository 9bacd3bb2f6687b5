"""`python -m tests.io.fuzz PARSER SECONDS [SEED]`: read damaged files, and keep those that are handled badly.

A file must be read, or refused in one line, within a second and with no warning. SECONDS are of processor time. After a
crash, the file to blame is the one named `trying`, in the folder that is printed first.
"""

import random
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

from tests.io.fuzz_seeds import PARSERS

_TEXT_PARSERS = "tables", "settings", "classes"  # which can always name the cause


def _origin(error):
    frames = [each for each in traceback.extract_tb(error.__traceback__) if "site-packages" not in each.filename]
    return f"{type(error).__name__} in {frames[-1].name}"


def fault(parser, read, path):
    """What is wrong with how the file is handled, if anything."""
    started = time.process_time()
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        try:
            if not len(read(path)):
                return "an empty result"
        except OSError as error:
            if "\n" in str(error) or isinstance(error.__cause__, MemoryError):
                return "a bad refusal"
            if parser in _TEXT_PARSERS and "damaged or misnamed" in str(error):
                return f"{_origin(error.__cause__)}, with no cause named"
        except Exception as error:
            return _origin(error)
    if heard:
        return f"a warning from {Path(heard[0].filename).name} {heard[0].lineno}"
    return "over a second" if time.process_time() - started > 1 else None


def faults(parser, folder, seed=0):
    """Without end: each damaged file's path, and its fault or None."""
    chance, sound = random.Random(seed), list(PARSERS[parser](folder))
    for suffix, content, read, _ in sound:  # which also imports the libraries
        (path := folder / f"trying{suffix}").write_bytes(content)
        read(path)
        path.unlink()
    while True:
        suffix, content, read, damaged = chance.choice(sound)
        (path := folder / f"trying{suffix}").write_bytes(damaged(content, chance))
        yield path, fault(parser, read, path)
        path.unlink(missing_ok=True)


def main(parser, seconds, seed="0"):
    folder, found, began = Path(tempfile.mkdtemp(prefix=f"fuzz-{parser}-")), set(), None
    print(folder, flush=True)
    for count, (path, wrong) in enumerate(faults(parser, folder, int(seed)), 1):
        began = began or time.process_time()
        if wrong and wrong not in found:
            found.add(wrong)
            print(f"{path.rename(path.with_stem(str(count)))}: {wrong}", flush=True)
        if (spent := time.process_time() - began) > float(seconds):
            break
    print(f"{parser}: {count:,} files in {spent:.0f} s of processor time, {len(found)} kinds of fault")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
