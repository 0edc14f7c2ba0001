"""Downloads the Debian packages in sources.tsv and decodes them to 16 kHz mono samples.

Writes FOLDER/audio/USE/KIND/NAME.raw: one file for each track, and one for each voice.
"""

import csv
import re
import struct
import subprocess
import sys
import zipfile
from fnmatch import fnmatch
from pathlib import Path

RATE = 16000
TRACK_SECONDS = range(45, 270)
CLIPS_PER_VOICE = 180
# Faster or shorter renderings of another track, and pieces that are sound effects.
NO_SONG = re.compile(r"[-_](f|fast|short)$|^(win|lose|death|intro\d)|ambien|_atmo", re.IGNORECASE)
SYNTHETIC_VOICES = ["en-us", "en-gb+f3", "de+m3", "es+f2"]


def unpacked(package: str, folder: Path) -> Path:
    root = folder / "packages" / package
    if not root.exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", package], cwd=root.parent, check=True)
        (deb,) = root.parent.glob(f"{package}_*.deb")
        partial = root.with_name("partial")
        subprocess.run(["dpkg-deb", "-x", deb, partial], check=True)
        partial.rename(root)
        deb.unlink()
    for archive in [*root.rglob("*.pk3"), *root.rglob("base.wz")]:
        if not archive.with_suffix(".d").exists():
            with zipfile.ZipFile(archive) as files:
                sounds = [name for name in files.namelist() if name.endswith(".ogg")]
                files.extractall(archive.with_suffix(".d"), sounds)
    return root


def ffmpeg(*args, data: bytes = b"") -> bytes:
    command = ["ffmpeg", "-v", "fatal", *args, "-vn", "-ac", 1, "-ar", RATE, "-f", "s16le", "-"]
    return subprocess.run(list(map(str, command)), input=data, stdout=subprocess.PIPE, check=True).stdout


def dialogue(archive: Path) -> bytes:
    """Every other spoken line in a ScummVM archive of Flight of the Amazon Queen, as MP3."""
    data = archive.read_bytes()
    (count,) = struct.unpack_from(">H", data, 13)
    entries = struct.iter_unpack(">12sBII", data[15 : 15 + 21 * count])
    lines = [data[at : at + size] for name, _, at, size in entries if re.match(rb"JOE|\d{5}.[JP]|\d\d.{4}P", name)]
    return b"".join(lines[::2])


def voice(clips: list[Path]) -> bytes:
    if clips[0].suffix == ".1c":
        return ffmpeg("-f", "mp3", "-i", "-", data=dialogue(clips[0]))
    longest = sorted(clips, key=lambda clip: -clip.stat().st_size)[:CLIPS_PER_VOICE]
    if clips[0].suffix in (".g722", ".gsm"):
        return ffmpeg("-f", clips[0].suffix[1:], "-i", "-", data=b"".join(map(Path.read_bytes, longest)))
    inputs = [word for clip in longest for word in ("-i", clip)]
    return ffmpeg(*inputs, "-filter_complex", f"concat=n={len(longest)}:v=0:a=1")


def synthetic_voice(name: str) -> bytes:
    speak = ["espeak-ng", "-v", name, "-f", "/usr/share/common-licenses/BSD", "--stdout"]
    return ffmpeg("-i", "-", data=subprocess.run(speak, stdout=subprocess.PIPE, check=True).stdout)


def track(path: Path) -> bytes:
    """Empty if the file is too short to be a song."""
    samples = ffmpeg("-t", TRACK_SECONDS.stop, "-i", path)
    return samples if len(samples) >= 2 * RATE * TRACK_SECONDS.start else b""


def keep(target: Path, decode, source) -> None:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(decode(source))


def main(folder: Path) -> None:
    with open(Path(__file__).with_name("sources.tsv")) as table:
        sources = list(csv.DictReader(table, delimiter="\t"))
    for name in SYNTHETIC_VOICES:
        keep(folder / "audio/train/voice" / f"espeak-{name}.raw", synthetic_voice, name)
    for source in sorted(sources, key=lambda source: source["kind"] == "music"):
        print("decoding", source["name"], flush=True)
        paths = sorted(unpacked(source["package"], folder).rglob("*"))
        files = [p for p in paths if fnmatch(p, source["files"]) and p.is_file() and not p.is_symlink()]
        to = folder / "audio" / source["use"] / source["kind"]
        if source["kind"] == "voice":
            keep(to / f"{source['name']}.raw", voice, files)
            continue
        for path in files:
            if path.stat().st_size > 300_000 and not NO_SONG.search(path.stem):
                keep(to / f"{source['name']}-{path.stem}.raw", track, path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
