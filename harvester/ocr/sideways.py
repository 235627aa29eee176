"""Reading the words that stand on end in an upright page, such as the heads of narrow columns."""

from harvester.ocr.attempt import Attempt
from harvester.ocr.layout.arrays import crossed, stacked
from harvester.ocr.layout.page import Crop, lay_out

FEWEST_SCRAPS, MOST_SCRAPS = 3, 400
CELL = 100


def read_sideways(attempt: Attempt) -> None:
    """Turn the ink that read badly, both ways, and put whatever then reads well in its place."""
    layout = attempt.layout
    scraps = [crop for crop in layout.crops if _is_scrap(crop) and not attempt.is_sure(crop)]
    if not FEWEST_SCRAPS <= sum(crop.height > 1 for crop in scraps) <= MOST_SCRAPS:
        return
    rest = layout.sheet.without([crop.box for crop in layout.crops if attempt.is_telling(crop)])
    found: list[Crop] = []
    for degrees in (90, 270):
        sheet = rest.turned(degrees)
        crops = [crop for crop in lay_out(sheet).crops if not _is_scrap(crop)]
        for crop in crops:
            crop.box = sheet.on_page(crop.box)
        crops = _touching(crops, scraps)
        found += [crop for crop in crops if attempt.is_sure(crop) and attempt.is_telling(crop)]
        taken = set(_touching(scraps, found))
        scraps = [crop for crop in scraps if crop not in taken]
    if found:
        layout.substitute(_touching(layout.crops, found), found)


def _is_scrap(crop: Crop) -> bool:
    """Words that stand on end fall into crops that are hardly wider than high."""
    return crop.aspect < (4 if crop.height > 2.6 else 1.5)


def _touching(crops: list[Crop], others: list[Crop]) -> list[Crop]:
    boxes, other_boxes = (stacked([crop.box for crop in some]) for some in (crops, others))
    return [crop for crop, hit in zip(crops, crossed(boxes, other_boxes, CELL), strict=True) if hit]
