"""Hand-ins for fuzz.py at and beyond the limits of size."""

import gzip
import tarfile
import zipfile
from collections.abc import Callable

from fuzz_inputs import Files, tarred, workbook, zipped


def extremes(right: bytes) -> dict[str, tuple[int, Callable[[int], Files]]]:
    """By name: the largest size, and the hand-in of a given size."""

    def many(name: str, content: bytes, n: int) -> Files:
        return {name.format(i): content.replace(b"@", b"%d" % i) for i in range(n)}

    def archive(name: str, content: bytes) -> Callable[[int], Files]:
        return lambda n: {"a.zip": zipped(many(name, content, n) | {"p.csv": right})}

    def one(name: str, unit: bytes, head: bytes = b"") -> Callable[[int], Files]:
        return lambda n: {"a/predictions.csv": right, f"a/{name}": head + unit * (n // len(unit))}

    def members(n: int) -> Files:
        lines = (b'[[members]]\nname="S"\nid="%d"\n' % i for i in range(n))
        return {"a/predictions.csv": right, "a/team.toml": b"".join(lines)}

    def tables(n: int) -> Files:
        return {"a.zip": zipped(dict.fromkeys(many("{}.csv", b"", n), b"1,0\n" * 1_999_000))}

    def long_name(megabytes: int) -> Files:
        name = tarfile.TarInfo("a")
        name.type, name.size = tarfile.GNUTYPE_LONGNAME, megabytes * 10**6
        return {"a.tgz": gzip.compress(name.tobuf()) + gzip.compress(b"a" * 10**6) * megabytes}

    entries, size, header = 49_990, 99_999_000, tarfile.TarInfo("a")
    header.type = tarfile.DIRTYPE
    folder = header.tobuf()
    return {
        "entries": (entries, archive("{}.py", b"@")),
        "entries, too many": (4 * entries, archive("{}.py", b"")),
        "entries in a folder": (entries, lambda n: many("a/{}.py", b"@", n) | {"a/p.csv": right}),
        "entries in a tar": (
            entries,
            lambda n: {"a.tgz": gzip.compress(tarred(many("{}.py", b"@", n)), 1)},
        ),
        "entries, tables": (entries, archive("{}.csv", b"@")),
        "entries, texts": (entries, archive("{}.txt", b"@")),
        "entries, settings": (entries, archive("{}.toml", b"@")),
        "entries, manifests": (entries, archive("{}/manifest.json", b"@")),
        "entries, archives": (entries // 2, archive("{}.zip", zipped({"a.py": b""}))),
        "entries, deep": (entries, archive("a/" * 480 + "{}.py", b"")),
        "folders in a tar": (2_000_000, lambda n: {"a.tgz": gzip.compress(folder * 1000) * (n // 1000)}),
        "bzip2 in a zip": (size, lambda n: {"a.zip": zipped({"a": bytes(n)}, zipfile.ZIP_BZIP2)}),
        "deep folders": (900, lambda n: {"a/" * n + "predictions.csv": right}),
        "deep paths in a zip": (32_000, lambda n: {"a.zip": zipped(many("a/" * n + "{}", b"", 100))}),
        "long name in a tar": (1900, long_name),
        "zeros in a zip": (
            19,
            lambda n: {"a.zip": zipped(dict.fromkeys(map(str, range(n)), bytes(size)))},
        ),
        "large tables in a zip": (240, tables),
        "large predictions": (size, one("predictions.csv", b"1\n")),
        "large test table": (size, one("predictions.csv", b"1,2,3,1\n", b"x1,x2,x3,target\n")),
        "large line": (size, one("predictions.csv", b"1,", b"x1,x2,x3,target\n")),
        "large cell": (size, one("predictions.csv", b"1", b'x1,x2,x3,target\n"')),
        "large blank": (size, one("predictions.csv", b"\n", b"x1,x2,x3,target\n")),
        "large undecodable": (size, one("predictions.csv", b"\xe4\x81\xf0 ", b"x1,x2,x3,target\n")),
        "large workbook": (1_000_000, lambda n: {"a.xlsx": zipped(workbook([[1]] * n))}),
        "large manifest": (size, one("manifest.json", b"{},", b"[")),
        "large method": (size, one("method.md", b"[*$")),
        "large answers": (size, one("answers.txt", b"q1: 1\n")),
        "blank text": (49_000, one("notes.txt", b"\n")),
        "long answer": (99_000, one("answers.txt", b"(", b"sheet: 1\nq1: ")),
        "members": (600, members),
        "members, too many": (100_000, members),
        "nested team.toml": (19_000, one("team.toml", b"[", b"members = ")),
    }
