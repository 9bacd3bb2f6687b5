"""Random damage to a file's bytes, to its JSON and to its database's rows."""

import json
import re
import sqlite3
from contextlib import closing, suppress

WORDS = [
    *(bytes([each]) for each in b'\0\n\r\t ,;.|"#-\xff'), b"\xef\xbb\xbf", b"\xc2\xa0", b"\n\n", b"nan", b"inf", b"n/a",
    b"1e999", b"1,234", b"x", b"list", b"-1", b"0", b"4294967295", b"9" * 30, b"\xff\xff\xff\x7f", b"\0\0\0\0",
]  # fmt: skip
SYNTAX = [
    *(bytes([each]) for each in b"'=:[](){}\\\f\x1c"), b"--", b"\\ud800", b"\\n", b"\\d", b"null", b"True", b"9" * 5000,
    "²".encode(), "٣".encode(), "\u2028".encode(), b"[" * 2000, b"-" * 5000, b" " * 20_000,
    b"a " * 10_000, b"a" * 140_000,
]  # fmt: skip
VALUES = [
    None, True, 0, -1, 1, 2, 0.5, 2**31, 2**63, 10**400, 1e308, 1e-300, float("nan"), float("-inf"), "", "town", "1",
    "\0", "\ud800", "a" * 5000, ".", "..", "inputs", "inputs/photo.png", "inputs/points.txt", [], [[]], [0, 0], ["x"],
    [None], {}, {"sample": "coffee"}, {"path": 1}, json.loads("[" * 300 + "]" * 300),
]  # fmt: skip
KEYS = ["", "filter", "truth", "columns", "attachments", "origin"]


def in_bytes(content, chance, words=WORDS):
    changed = bytearray(content)
    for _ in range(chance.choice((1, 1, 2, 3, 8))):
        # Headers and indices lie at the ends.
        size = len(changed)
        place = chance.choice(
            (chance.randint(0, size), chance.randint(0, min(size, 500)), max(size - chance.randint(0, 30), 0))
        )
        word, length = chance.choice(words), chance.randint(1, 40)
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


def in_text(content, chance):
    return in_bytes(content, chance, WORDS + SYNTAX)


def places_in(value):
    """Of a long list, only the first few."""
    for key in value if isinstance(value, dict) else range(min(len(value), 6)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


def in_json(content, chance):
    """Mostly as sound JSON, which gets further."""
    if chance.random() < 0.15:
        return in_text(content, chance)
    stored = json.loads(content)
    if not (places := list(places_in(stored))) or chance.random() < 0.02:
        return json.dumps(chance.choice(VALUES)).encode()
    texts = [json.dumps(owner[key]) for owner, key in chance.choices(places, k=9)]
    for owner, key in chance.choices(places, k=chance.choice([1, 1, 2, 4])):
        value = json.loads(chance.choice(texts)) if chance.random() < 0.25 else chance.choice(VALUES)
        if isinstance(owner, dict) and chance.random() < 0.2:
            owner[chance.choice([*owner, *KEYS])] = owner.pop(key, 0)
        else:
            owner[key] = value
    return json.dumps(stored).encode()


def in_rows(content, chance):
    """Mostly as a sound SQLite database, with one cell changed, or a row, a column or a table lost."""
    if chance.random() < 0.2:
        return in_bytes(content, chance)
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.deserialize(content[:18] + b"\1\1" + content[20:])  # memory has no write-ahead log
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        table = chance.choice(tables + [each for each in tables if "user_attr" in each] * 6)
        found = database.execute(f"SELECT * FROM {table}")
        names, rows = [each[0] for each in found.description], found.fetchall()
        row = dict(zip(names, chance.choice(rows or [names]), strict=True))
        column, value = chance.choice(names), chance.choice([None, -1, 0.5, 1e308, "", "x", "RUNNING", b"\xff"])
        if rows and "value_json" in row and chance.random() < 0.8:
            column, value = "value_json", in_json(row["value_json"].encode(), chance).decode(errors="replace")
        where, key = f"WHERE {names[0]} = :key", row[names[0]]
        losses = f"DELETE FROM {table} {where}", f"ALTER TABLE {table} DROP {column}", f"DROP TABLE {table}"
        statement = chance.choice([f"UPDATE {table} SET {column} = :value {where}"] * 15 + [*losses])
        with suppress(sqlite3.DatabaseError):  # a constraint
            database.execute(statement, {"key": key, "value": value})
        return database.serialize()
