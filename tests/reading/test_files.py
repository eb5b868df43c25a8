import bz2
import gzip
import io
import json
import lzma
import os
import sys
import tarfile
import tracemalloc
import zipfile

import pytest

from tests.reading.samples import OWN, line, lines, read, read_whole
from tickertone.errors import TickertoneError
from tickertone.reading import chunks, input_size, read_chunks, read_text, streams
from tickertone.reading.archives import zstd
from tickertone.settings.reading import ReadingSettings

COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}


def tar(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def ids(posts):
    return [int(post_id) for post_id in posts["post_id"]]


@pytest.fixture
def small_blocks(monkeypatch):
    """Put a boundary inside lines and characters."""
    monkeypatch.setattr(streams, "BLOCK_BYTES", 1031)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 3000)


@pytest.mark.parametrize("compress", [bytes, *COMPRESSORS.values()])
def test_compression_is_known_by_content_and_joined_files_are_read_whole(
    saved, compress, small_blocks
):
    path = saved(compress(lines(300)) * 2)
    assert ids(read_whole(path)) == [*range(300)] * 2


def test_long_window_zstd(saved):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    assert len(read_whole(saved(packer.compress(lines(5)) + packer.flush()))) == 5


@pytest.mark.parametrize("kind", COMPRESSORS)
@pytest.mark.parametrize("layout", ["lines", "array", "csv"])
def test_a_truncated_archive_keeps_what_was_read_and_other_files_go_on(saved, kind, layout):
    content = {
        "lines": lines(20_000),
        "array": b"[" + lines(20_000).replace(b"\n", b",")[:-1] + b"]",
        "csv": b"id,date,text\n"
        + b"".join(b"%d,1710426600,a%d\n" % (n, n**9) for n in range(20_000)),
    }[layout]
    level = {"gz": {"compresslevel": 1}, "bz2": {"compresslevel": 1}, "xz": {"preset": 0}}
    packed = COMPRESSORS[kind](content, **level.get(kind, {}))

    posts, rejects, problems = read(saved(packed[: len(packed) // 2]), saved(lines(1), "next"))

    assert len(posts) > 3000
    assert ids(posts) == [*range(len(posts) - 1), 0]
    assert (rejects, problems) == ([], ["truncated: the archive ends early"])


@pytest.mark.parametrize("pack", [tar, zipped, lambda files: gzip.compress(tar(files))])
def test_a_bad_member_does_not_stop_an_archive(saved, pack):
    files = {
        "01/00.json.bz2": bz2.compress(lines(2)),
        "01/01.json.gz": b"\x1f\x8bnonsense and more",
        "01/._02.json": b"\0\5\26",
        "01/02.json": lines(3),
    }
    posts, _, problems = read(saved(pack(files)))

    assert ids(posts) == [0, 1, 0, 1, 2]
    assert len(problems) == 1 and "damaged" in problems[0]


@pytest.mark.parametrize("end", [1024, 1100, 1600])
def test_a_tar_that_is_cut_anywhere_is_reported(saved, end):
    posts, _, problems = read(saved(tar({"a": lines(2), "b": lines(5)})[:end]))
    assert ids(posts)[:2] == [0, 1] and "truncated" in problems[0]


def test_a_damaged_tar_header_is_not_taken_for_the_end(saved):
    data = bytearray(tar({"a": lines(2), "b": lines(5)}))
    data[1030] ^= 1
    posts, _, (problem,) = read(saved(bytes(data)))
    assert ids(posts) == [0, 1] and "damaged" in problem


def test_chunks_number_their_lines(saved, small_blocks):
    for chunk in read_chunks([str(saved(lines(300)))], ReadingSettings()):
        assert json.loads(chunk.records()[0])["id"] == str(chunk.first - 1)
    assert chunk.first > 1


@pytest.mark.parametrize(
    "save",
    [
        lambda posts: json.dumps(posts).encode(),
        lambda posts: json.dumps(posts, indent=2, ensure_ascii=False).encode(),
        lambda posts: json.dumps({"rows": posts}, indent=1).encode("utf-8-sig"),
        lambda posts: "\n".join(json.dumps(post, indent=2) for post in posts).encode(),
        lambda posts: "\r\n\r\n".join(map(json.dumps, posts)).encode("utf-16"),
        lambda posts: "\r".join(map(json.dumps, posts)).encode(),
    ],
)
def test_json_as_programs_save_it(saved, save, small_blocks):
    posts = [json.loads(each) for each in lines(100).splitlines()]
    assert read_whole(saved(save(posts))).equals(read_whole(saved(lines(100))))


@pytest.mark.parametrize("tail", [b"", b",", b', {"id": '])
def test_a_truncated_array_is_reported(saved, tail):
    posts, _, problems = read(saved(b"[" + line(OWN) + tail))
    assert len(posts) == 1 and "record 2 is truncated" in problems[0]


@pytest.mark.parametrize(
    "first",
    [
        b"not json",
        b"{",
        b"[1, 2]",
        b'{"id": "1",',
        b"\xff\xfe",
        b"<html>",
        b"\0\0",
        b'[{"a"',
        b"[" * 100_000,
    ],
    ids=lambda line: repr(line[:12]),
)
@pytest.mark.parametrize("name", ["posts.jsonl", "posts"])
def test_a_broken_first_line_costs_only_itself(saved, first, name):
    posts, rejects, problems = read(saved(first + b"\n" + lines(3), name))
    assert (ids(posts), len(rejects), problems) == ([0, 1, 2], 1, [])


def test_an_endless_line_is_skipped_in_bounded_memory(saved):
    path = saved(
        zstd.compress(lines(1)) + zstd.compress(b"x" * 2**24) * 20 + zstd.compress(b"\n" + lines(2))
    )

    tracemalloc.start()
    posts, rejects, _ = read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert (ids(posts), rejects) == ([0, 0, 1], [chunks.TOO_LONG])
    assert peak < 2 * chunks.MAX_RECORD_BYTES


def test_a_slow_pipe_gives_its_lines_before_it_ends(monkeypatch):
    out, into = os.pipe()
    with os.fdopen(out) as stdin, os.fdopen(into, "wb", buffering=0) as writer:
        monkeypatch.setattr(sys, "stdin", stdin)
        writer.write(lines(2) + b'{"id"')
        assert b"".join(next(read_chunks(["-"], ReadingSettings())).lines) == lines(2)


def test_folders_and_patterns_are_read_in_order_with_progress(saved, tmp_path):
    files = [saved(lines(1), "a[1].json"), saved(gzip.compress(lines(2)), "b/c.json.gz")]
    saved(b"\0", ".DS_Store")
    saved(b"", "b/empty")
    steps = []

    list(read_chunks([str(tmp_path)], ReadingSettings(), steps.append))

    assert sum(steps) == input_size([str(tmp_path)]) == sum(file.stat().st_size for file in files)
    for paths in ([tmp_path], [tmp_path / "**/*.json*"], [tmp_path / "*"], files):
        assert ids(read_whole(*paths)) == [0, 0, 1]


def test_a_missing_file_is_refused_at_once(saved):
    with pytest.raises(TickertoneError, match=r"gone\.json: no such file"):
        input_size([str(saved(lines(1))), "gone.json"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not text"),
        (zipped({"[Content_Types].xml": b""}), "not a workbook"),
        (zipped({"a": lines(50)})[:-30], "truncated or damaged"),
        (b"PAR1 and no more of it", "Parquet"),
        (b"", "no records"),
        (b"date,text\n,\n", "no records"),
    ],
    ids=["image", "workbook", "zip", "parquet", "empty", "header"],
)
def test_other_files_are_refused_with_the_cause(saved, content, cause):
    assert cause in read(saved(content))[2][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a.txt": data})])
def test_read_text(saved, encoding, pack):
    assert read_text(saved(pack("Café’s\r\n£5".encode(encoding)))) == "Café’s\n£5"


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_damage_in_the_second_of_two_joined_streams_is_reported(saved, compress):
    second = bytearray(compress(lines(50)))
    second[len(second) // 2] ^= 0xFF
    posts, _, problems = read(saved(compress(lines(2)) + second))
    assert ids(posts)[:2] == [0, 1] and len(problems) == 1


def test_gzip_members_that_start_at_the_end_of_a_block(saved, monkeypatch):
    member = gzip.compress(lines(3))
    monkeypatch.setattr(streams, "BLOCK_BYTES", len(member) + 1)
    assert ids(read_whole(saved(member * 2))) == [0, 1, 2] * 2


def test_a_tar_header_too_large_to_hold_is_refused(saved):
    header = tarfile.TarInfo("names")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 2**32
    assert "oversized header" in read(saved(gzip.compress(header.tobuf() + bytes(2**23))))[2][0]
