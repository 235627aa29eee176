"""Finding the lines of a page, and the order in which to read them.

`page.find_layout` works on pixels. `order.reading_order` needs only boxes, and no heavy library.
"""
