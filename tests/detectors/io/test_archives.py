import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from compression import zstd

import pytest

from detectors.errors import InputError
from detectors.io import archives

LINE = b"<a:s> <a:p> <a:o> .\n"


def build_zip(contents_by_name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents_by_name.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_tar(contents_by_name):
    """Build a tar archive. A content of None makes a symbolic link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in contents_by_name.items():
            member = tarfile.TarInfo(name)
            member.size = len(content or b"")
            member.type = tarfile.SYMTYPE if content is None else tarfile.REGTYPE
            archive.addfile(member, io.BytesIO(content or b""))
    return buffer.getvalue()


COMPRESSORS = {
    "G.NT.GZ": gzip.compress,
    "g.nt.bz2": bz2.compress,
    "g.nt.xz": lzma.compress,
    "g.nt.zst": zstd.compress,
    "g.zip": lambda content: build_zip({"in/g.nt": content}),
    "g.tar.gz": lambda content: gzip.compress(build_tar({"./in/g.nt": content})),
    "g.tgz": lambda content: gzip.compress(build_tar({"g.nt.zst": zstd.compress(content)})),
    "g.tar.zst": lambda content: zstd.compress(build_tar({"g.nt": content})),
}


@pytest.mark.parametrize("name", COMPRESSORS)
def test_a_compressed_file_is_read(read, facts, name):
    graph = read(COMPRESSORS[name](LINE), name)
    assert (facts(graph), graph.manifest["problems"]) == ({"<a:s> <a:p> <a:o>"}, 0)


@pytest.mark.parametrize("name", COMPRESSORS)
def test_a_truncated_file_is_refused(read, name):
    content = COMPRESSORS[name](b"".join(b"<a:s> <a:p> <a:%d> .\n" % n for n in range(5000)))
    with pytest.raises(InputError, match="truncated"):
        read(content[: len(content) // 2], name)


@pytest.mark.parametrize("name", COMPRESSORS)
def test_an_excessive_compression_ratio_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(archives, "MIN_BYTE_LIMIT", 1000)
    with pytest.raises(InputError, match="may decompress to 500 times"):
        read(COMPRESSORS[name](b" " * 5_000_000), name)


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda content: content[:1024],
        lambda content: content[:1100],
        lambda content: content[:1024] + b"x" + content[1025:],
        lambda content: content + content,
    ],
    ids=["between members", "within a header", "checksum", "concatenated"],
)
def test_a_tar_archive_with_unreachable_members_is_refused(read, corrupt):
    with pytest.raises(InputError, match="truncated, corrupt"):
        read(corrupt(build_tar({"one.nt": LINE, "two.nt": LINE})), "g.tar")


@pytest.mark.parametrize(("name", "build"), [("g.zip", build_zip), ("g.tar", build_tar)])
def test_every_skipped_member_is_named(read, name, build):
    members = {
        "g.nt": LINE,
        "README": b"Hello",
        "._g.nt.gz": b"metadata",
        "__MACOSX/a": b"x",
        "__MACOSX/b": b"x",
        "inner.zip": build_zip({"g.nt": LINE}),
        "part.txt": LINE,
    }
    graph = read(build(members), name)
    expected = {"README": True, "._g.nt.gz": True, "__MACOSX/": True}
    expected |= {"inner.zip": False, "part.txt": False}
    rows = graph.fetch_rows("SELECT file, loaded FROM problems")
    assert sorted(rows) == sorted((f"{name}/{path}", value) for path, value in expected.items())


def test_a_link_in_a_tar_archive_is_reported_and_not_followed(read):
    graph = read(build_tar({"g.nt": LINE, "link.nt": None}), "g.tar")
    assert graph.fetch_rows("SELECT file, loaded FROM problems") == [("g.tar/link.nt", False)]


def test_an_empty_archive_and_too_many_members_are_refused(read, monkeypatch):
    with pytest.raises(InputError, match="is empty"):
        read(build_zip({}), "g.zip")
    monkeypatch.setattr(archives, "MAX_MEMBER_COUNT", 1)
    with pytest.raises(InputError, match="more than 1 files"):
        read(build_tar({"one.nt": LINE, "two.nt": LINE}), "g.tar")
