"""Compare a cell's pictures with its reference's, and show those that differ side by side."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lessonrun.files import write_atomic
from lessonrun.render.pictures import data_uri

TOLERANCE = 0.001
"""The share of a picture that may differ, unless a lesson says otherwise."""

_WIDTH = 320
_NOTICED = 24
"""Of 255, how far a colour must move once both pictures are blurred."""
_SIZE_DRIFT = 0.03
_SVG_NOISE = re.compile(rb"<metadata>.*?</metadata>|<!--.*?-->|\b[pmhC]?[0-9a-f]{10}\b", re.DOTALL)


@dataclass(frozen=True)
class ChangedPicture:
    name: str
    change: str
    before: str | None
    """A data URI, as the next two are."""
    after: str
    difference: str | None = None


def changed_pictures(
    before: Sequence[Path], after: Sequence[Path], tolerance: float
) -> Iterator[ChangedPicture]:
    """A change in the number of pictures is seen without this."""
    for old, new in zip(before, after, strict=False):
        now = new.read_bytes()
        then = old.read_bytes() if old.is_file() else None
        change, marked = (
            ("has no reference", None) if then is None else _change(then, now, tolerance)
        )
        if change:
            shown = then and data_uri(old.name, then)
            difference = marked and data_uri("marked.png", marked)
            yield ChangedPicture(
                new.name, change, shown or None, data_uri(new.name, now), difference or None
            )


def write_page(path: Path, pictures: Sequence[tuple[str, ChangedPicture]]) -> None:
    """`pictures` has each with its lesson's id."""
    from lessonrun.render.pages import render

    write_atomic(path, render("lessonrun.authoring", "pictures.html", pictures=pictures).encode())


def _change(then: bytes, now: bytes, tolerance: float) -> tuple[str | None, bytes | None]:
    """Say how two pictures differ, and mark where. Blurring hides how each machine draws text."""
    from PIL import Image, ImageChops, ImageFilter

    if _SVG_NOISE.sub(b"", then) == _SVG_NOISE.sub(b"", now):
        return None, None
    try:
        pictures = [Image.open(io.BytesIO(data)).convert("RGBA") for data in (then, now)]
    except (OSError, Image.DecompressionBombError):
        return "differs", None
    old, new = (
        Image.alpha_composite(Image.new("RGBA", one.size, "white"), one).convert("RGB")
        for one in pictures
    )
    if any(abs(a - b) > _SIZE_DRIFT * a for a, b in zip(old.size, new.size, strict=True)):
        return "was {}×{} pixels, and is now {}×{}".format(*old.size, *new.size), None
    size = (min(_WIDTH, new.width), max(1, new.height * min(_WIDTH, new.width) // new.width))
    blurred = (one.resize(size).filter(ImageFilter.GaussianBlur(1)) for one in (old, new))
    red, green, blue = ImageChops.difference(*blurred).split()
    moved = ImageChops.lighter(red, ImageChops.lighter(green, blue))
    mask = moved.point(lambda level: 255 * (level > _NOTICED))
    if (share := mask.histogram()[255] / (size[0] * size[1])) <= tolerance:
        return None, None
    marked = Image.blend(new, Image.new("RGB", new.size, "white"), 0.7)
    marked.paste("crimson", mask=mask.resize(new.size))
    marked.save(saved := io.BytesIO(), "PNG")
    return f"differs in {share:.2%} of its area", saved.getvalue()
