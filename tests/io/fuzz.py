"""`python -m tests.io.fuzz PARSER SECONDS [SEED]`: read damaged files, and keep those that are handled badly.

A file must be read, or refused in one line, within a second and with no warning. After a crash, the file to blame
is the one named `trying`, in the folder that is printed first.
"""

import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

import numpy as np
import pypcd4
import trimesh

import latticescope as ls
from tests.io.specimens import RGB, XYZ, write_specimen

PARSERS = {
    "tables": (".csv", ".xyz", ".pts"),
    "ply": (".ply",),
    "pcd": (".pcd",),
    "las": (".las", ".laz"),
    "arrays": (".npy", ".npz", ".bin"),
    "meshes": (".obj", ".off", ".stl", ".glb"),
    "e57": (".e57",),
    "images": (".png", ".tif", ".exr", ".avif", ".npy"),
}
WORDS = [
    *(bytes([each]) for each in b'\0\n\r\t ,;.|"#-\xff'), b"\xef\xbb\xbf", b"\xc2\xa0", b"\n\n", b"nan", b"inf", b"n/a",
    b"1e999", b"1,234", b"x", b"list", b"-1", b"0", b"4294967295", b"9" * 30, b"\xff\xff\xff\x7f", b"\0\0\0\0",
]  # fmt: skip
TYPED = [
    b"Title\n\nX;Y;Z;Code\n1,5;2,5;3,5;tree\n4,5;;6,5;\n7;8;9;wall\n",
    b'"id","Lon","Lat","h"\r\n"a",4.1,52.1,3\r\n"b, c",4.2,52.2,n/a\r\n,,,\r\n',
    b"2\n1 2 3 0 0 1\n4 5 6 0 1 0\n1\n7 8 9 1 0 0\n",
]


def seeds(parser, folder):
    """Pairs of a suffix and a sound file."""
    for suffix in PARSERS[parser]:
        path = folder / f"seed{suffix}"
        if parser == "images":
            for image in RGB.reshape(6, 7, 3), RGB.reshape(9, 7, 2).astype(np.uint16):
                ls.write_image(path, image, overwrite=True)
                yield suffix, path.read_bytes()
        else:
            yield suffix, write_specimen(path).read_bytes()
    mesh = trimesh.creation.box()
    if parser == "tables":
        yield from ((".txt", each) for each in TYPED)
    elif parser == "ply":
        yield from ((".ply", mesh.export(file_type="ply", encoding=each)) for each in ("ascii", "binary"))
    elif parser == "meshes":
        yield ".stl", mesh.export(file_type="stl_ascii").encode()
    elif parser == "arrays":
        np.save(folder / "plain.npy", np.hstack([XYZ, RGB]))
        yield ".npy", (folder / "plain.npy").read_bytes()
    elif parser == "pcd":
        for encoding in pypcd4.Encoding.ASCII, pypcd4.Encoding.BINARY_COMPRESSED:
            pypcd4.PointCloud.from_path(path).save(folder / "other.pcd", encoding)
            yield ".pcd", (folder / "other.pcd").read_bytes()


def damaged(content, chance):
    changed = bytearray(content)
    for _ in range(chance.choice((1, 1, 2, 3, 8))):
        # Headers and indices lie at the ends.
        size = len(changed)
        place = chance.choice(
            (chance.randint(0, size), chance.randint(0, min(size, 500)), max(size - chance.randint(0, 30), 0))
        )
        word, length = chance.choice(WORDS), chance.randint(1, 40)
        match chance.randrange(7):
            case 0:
                changed[place : place + 1] = chance.randbytes(1)
            case 1:
                changed[place : place + len(word)] = word
            case 2:
                changed[place:place] = word
            case 3:
                del changed[place : place + length]
            case 4:
                changed[place:place] = changed[chance.randint(0, size) :][:length]
            case 5 if token := re.compile(rb"[\w.]+").search(changed, place):
                changed[slice(*token.span())] = word
            case 6 if chance.random() < 0.3:
                del changed[place:]
    return bytes(changed)


def fault(parser, path):
    """What is wrong with how the file is handled, if anything."""
    started = time.process_time()
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        try:
            if not len((ls.read_image if parser == "images" else ls.read_cloud)(path)):
                return "an empty result"
        except OSError as error:
            cause = error.__cause__
            if "\n" in str(error) or isinstance(cause, MemoryError):
                return "a bad refusal"
            if parser == "tables" and "damaged or misnamed" in str(error):  # there, the cause can always be named
                return f"{type(cause).__name__} in {traceback.extract_tb(cause.__traceback__)[-1].name}"
    if heard:
        return f"a warning from {Path(heard[0].filename).name} {heard[0].lineno}"
    return "over a second" if time.process_time() - started > 1 else None


def faults(parser, folder, seed=0):
    """Without end: each damaged file's path, and its fault or None."""
    chance, sound = random.Random(seed), list(seeds(parser, folder))
    while True:
        suffix, content = chance.choice(sound)
        (path := folder / f"trying{suffix}").write_bytes(damaged(content, chance))
        yield path, fault(parser, path)
        path.unlink(missing_ok=True)


def main(parser, seconds, seed="0"):
    folder, found, end = Path(tempfile.mkdtemp(prefix=f"fuzz-{parser}-")), set(), time.monotonic() + float(seconds)
    print(folder, flush=True)
    for count, (path, wrong) in enumerate(faults(parser, folder, int(seed)), 1):
        if wrong and wrong not in found:
            found.add(wrong)
            print(f"{path.rename(path.with_stem(str(count)))}: {wrong}", flush=True)
        if time.monotonic() > end:
            break
    print(f"{parser}: {count:,} files in {time.process_time():.0f} s of processor time, {len(found)} kinds of fault")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
