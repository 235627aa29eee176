import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from harvester.ocr.layout.arrays import overlaps, stacked
from harvester.ocr.layout.ink import Runs, Shapes

boxes = st.lists(
    st.tuples(*[st.integers(-20, 80)] * 2, *[st.integers(1, 50)] * 2).map(
        lambda r: (r[0], r[1], r[0] + r[2], r[1] + r[3])
    ),
    max_size=15,
)
masks = arrays(np.uint8, (14, 17), elements=st.sampled_from([0, 255]), fill=st.nothing())


@given(boxes, boxes, st.integers(3, 60))
def test_overlaps_finds_each_pair_once(first, second, cell):
    expected = [
        (i, j)
        for i, a in enumerate(first)
        for j, b in enumerate(second)
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
    ]
    assert sorted(zip(*overlaps(stacked(first), stacked(second), cell), strict=True)) == expected


@given(masks)
def test_blobs_agree_with_opencv(mask):
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask)
    blobs = Shapes.of(Runs.of(mask))
    ours = np.column_stack([blobs.left, blobs.top, blobs.width, blobs.height, blobs.area])
    assert sorted(ours.tolist()) == sorted(stats[1:].tolist())


@given(masks)
def test_painted_runs_give_back_the_mask(mask):
    runs = Runs.of(mask)
    assert np.array_equal(runs.paint(mask.shape, np.full(len(runs.y), 255)), mask)
