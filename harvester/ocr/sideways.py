"""Reading the words that stand on end in an upright page, such as the heads of narrow columns."""

from harvester.ocr.attempt import DOUBTFUL, Attempt
from harvester.ocr.crops import SURE
from harvester.ocr.layout.page import Crop, lay_out, touching

FEWEST_SCRAPS, MOST_SCRAPS = 3, 400


def read_sideways(attempt: Attempt) -> None:
    """Turn the ink that read badly, both ways, and put whatever then reads well in its place."""
    layout, read = attempt.layout, attempt.read
    scraps = [crop for crop in layout.crops if _is_scrap(crop) and read(crop).confidence < SURE]
    if not FEWEST_SCRAPS <= sum(crop.height > 1 for crop in scraps) <= MOST_SCRAPS:
        return
    level = [crop.box for crop in layout.crops if read(crop).is_telling]
    if not level:
        return
    rest = layout.sheet.without(level)
    found: list[Crop] = []
    for degrees in (90, 270):
        sheet = rest.turned(degrees)
        crops = [crop for crop in lay_out(sheet).crops if not _is_scrap(crop)]
        for crop in crops:
            crop.box = sheet.on_page(crop.box)
        crops = touching(crops, scraps)
        found += [c for c in crops if read(c).is_telling and read(c).confidence >= DOUBTFUL]
        taken = set(touching(scraps, found))
        scraps = [crop for crop in scraps if crop not in taken]
    if found:
        # A running head up the side of a turned table belongs to none of its rows.
        left, right = min(box[0] for box in level), max(box[2] for box in level)
        is_aside = all(crop.box[2] < left or crop.box[0] > right for crop in found)
        layout.substitute(touching(layout.crops, found), [] if is_aside else found)
        if is_aside:
            layout.rows.append(found)


def _is_scrap(crop: Crop) -> bool:
    """Words that stand on end fall into crops that are hardly wider than high."""
    return crop.aspect < (4 if crop.height > 2.6 else 1.5)
