"""Things that a page can show. They are data, so that results can store them."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np


@dataclass(frozen=True)
class Table:
    """A table whose rows start with their heading. `shaded` colours counts by their share of the row."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | float | None]]
    note: str = ""
    shaded: bool = False
    kind: Literal["table"] = "table"


@dataclass(frozen=True)
class Bars:
    title: str
    labels: Sequence[str]
    values: Sequence[int | float]
    note: str = ""
    kind: Literal["bars"] = "bars"


@dataclass(frozen=True)
class Figure:
    """A picture as a `data:` address."""

    title: str
    source: str
    pixelated: bool = False
    kind: Literal["figure"] = "figure"

    @classmethod
    def plot(cls, figure: Any, title: str) -> Self:
        """Make a picture of a matplotlib figure."""
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=130, bbox_inches="tight", metadata={"Software": None})
        return cls(title, _address(png))

    @classmethod
    def pixels(cls, image: np.ndarray, palette: Sequence[str], title: str = "") -> Self:
        """Make a picture of a grid of positions in `palette`, whose colours are written as "#ffd43b"."""
        from PIL import Image

        picture = Image.fromarray(np.asarray(image, dtype=np.uint8))
        picture.putpalette(bytes.fromhex("".join(colour.lstrip("#") for colour in palette)))
        png = io.BytesIO()
        picture.save(png, format="png")
        return cls(title, _address(png), pixelated=True)

    @classmethod
    def picture(cls, file: Path | bytes, title: str = "") -> Self | None:
        """Make a small copy of a picture file, or return None if it is no picture."""
        from PIL import Image, ImageOps

        try:
            with Image.open(file if isinstance(file, Path) else io.BytesIO(file)) as opened:
                opened.draft(None, (256, 256))
                picture = ImageOps.exif_transpose(opened) or opened
                if picture.mode[0] in "IF":  # More than eight bits, which would all turn white.
                    values = np.nan_to_num(np.asarray(picture, float))
                    picture = Image.fromarray((values - values.min()) * 255 / (np.ptp(values) or 1))
                picture = picture.convert("RGBA")
        except Exception:  # Pillow's readers fail in many ways.
            return None
        picture.thumbnail((256, 128))
        picture.info.clear()
        picture.save(png := io.BytesIO(), format="png")
        return cls(title, _address(png), pixelated=True)


def _address(png: io.BytesIO) -> str:
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


Exhibit = Table | Bars | Figure
