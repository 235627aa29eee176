"""Rebuilds samples/ and the probe page of `harvester doctor`: python -m tools.samples

The texts are in sample_texts/, where a line of three hyphens starts a new page.
"""

from pathlib import Path

from tools.typeset import scanned, typeset

ROOT = Path(__file__).parent.parent
TEXTS = ROOT / "tools" / "sample_texts"
SCANS = {"AU102_hindi"}
HEADER_LINES = 6
PROBE = "लोक सभा प्रश्न संख्या 1918"


def sample_pages(stem: str) -> list[str]:
    return (TEXTS / f"{stem}.txt").read_text(encoding="utf-8").split("\n---\n")


def main() -> None:
    for stem in sorted(path.stem for path in TEXTS.glob("*.txt")):
        pdf = typeset(sample_pages(stem), centred=HEADER_LINES)
        (ROOT / "samples" / f"{stem}.pdf").write_bytes(scanned(pdf) if stem in SCANS else pdf)
    (ROOT / "harvester" / "ocr" / "probe.pdf").write_bytes(scanned(typeset([PROBE], size=14)))


if __name__ == "__main__":
    main()
