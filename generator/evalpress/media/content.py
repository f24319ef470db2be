"""What a file is, by its bytes, and the copy of it that is safe to publish."""

import io
import re
import warnings
from typing import TYPE_CHECKING, NamedTuple

from evalpress.phrases import phrase
from evalpress.schema import Phrase

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_BYTES = 10 * 2**20
MOST_PIXELS = 50_000_000
THUMBNAIL_PIXELS = 480  # its longer side

# Every type that is stored. None can run a script on the site: SVG and HTML are plain text.
EXTENSIONS = {
    "image/png": "png",
    "image/jpeg": "jpg",
    "image/gif": "gif",
    "image/webp": "webp",
    "image/avif": "avif",
    "audio/mpeg": "mp3",
    "audio/wav": "wav",
    "audio/ogg": "ogg",
    "audio/flac": "flac",
    "audio/aac": "aac",
    "audio/mp4": "m4a",
    "video/mp4": "mp4",
    "video/quicktime": "mov",
    "video/webm": "webm",
    "application/pdf": "pdf",
    "text/plain": "txt",
}
_STANDARD_NAMES = {
    "audio/x-wav": "audio/wav",
    "audio/x-flac": "audio/flac",
    "video/x-m4v": "video/mp4",
    "image/apng": "image/png",
}
# No other text is media, or a result file could name a file of secrets and have it published.
_MARKUP = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)?<(svg|html|!doctype)", re.IGNORECASE
)
_CONVERTED_TO_PNG = ("image/bmp", "image/tiff")
_MP4_FAMILY = ("audio/mp4", "video/mp4", "video/quicktime")
# Pillow's keys for what may tell where a picture was taken: EXIF, XMP, IPTC and their PNG forms.
_METADATA = ("exif", "xmp", "XML:com.adobe.xmp", "photoshop", "Raw profile type", "comment")


class NotStorable(Exception):
    def __init__(self, reason: Phrase) -> None:
        self.reason = reason


class Content(NamedTuple):
    media_type: str
    data: bytes
    width: int | None = None
    height: int | None = None


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise NotStorable(phrase("media.too_large", megabytes=MOST_BYTES // 2**20))


def media_type_of(data: bytes) -> str | None:
    """Return the type that the bytes show, whatever the name says; None for an unknown one."""
    import filetype

    if _MARKUP.match(data):
        return "text/plain"
    media_type: str | None = filetype.guess_mime(data)
    return _STANDARD_NAMES.get(media_type or "", media_type)


def publishable(data: bytes) -> Content:
    """Return the file without its location metadata. Raises `NotStorable`."""
    check_size(len(data))
    media_type = media_type_of(data) or ""
    if not data or (media_type not in EXTENSIONS and media_type not in _CONVERTED_TO_PNG):
        raise NotStorable(phrase("media.unreadable"))
    if media_type.startswith("image/"):
        return _image(data, media_type)
    if media_type in _MP4_FAMILY:
        blanked = bytearray(data)
        _blank_metadata_boxes(blanked, 0, len(data), ("moov", "trak"))
        return Content(media_type, bytes(blanked))
    return Content(media_type, data)


def thumbnail(data: bytes) -> Content:
    """Return a small WebP of a stored image's first frame."""
    from PIL import Image

    size = (THUMBNAIL_PIXELS, THUMBNAIL_PIXELS)
    with Image.open(io.BytesIO(data)) as image:
        image.draft("RGB", size)
        small = image.convert("RGBA")
    small.thumbnail(size)
    saved = io.BytesIO()
    small.save(saved, "WEBP", quality=80)
    return Content("image/webp", saved.getvalue(), small.width, small.height)


def _image(data: bytes, media_type: str) -> Content:
    from PIL import Image

    too_many = NotStorable(phrase("media.too_many_pixels", megapixels=MOST_PIXELS // 10**6))
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
            if image.width * image.height * getattr(image, "n_frames", 1) > MOST_PIXELS:
                raise too_many
            image.load()  # a PNG's metadata may follow its pixels
            has_metadata = any(str(key).startswith(_METADATA) for key in image.info)
            if media_type in _CONVERTED_TO_PNG:
                return _saved_again(image, "image/png")
            if has_metadata or image.format == "MPO":
                return _saved_again(image, media_type)
            return Content(media_type, data, image.width, image.height)
    except Image.DecompressionBombError:
        raise too_many from None
    except (OSError, ValueError, SyntaxError, EOFError, IndexError, RuntimeError):
        raise NotStorable(phrase("media.unreadable")) from None


def _saved_again(image: "Image", media_type: str) -> Content:
    """Return the pixels alone, turned the way that the metadata said."""
    from PIL import ImageOps

    is_animated = getattr(image, "is_animated", False) and image.format not in ("MPO", "TIFF")
    if not is_animated:
        image = ImageOps.exif_transpose(image)
    if media_type == "image/png" and image.mode in ("CMYK", "YCbCr", "F", "I"):
        image = image.convert("RGB")
    for key in list(image.info):
        if str(key).startswith(_METADATA):
            del image.info[key]
    saved = io.BytesIO()
    image.save(
        saved,
        media_type.removeprefix("image/").upper(),
        quality=92,
        exif=b"",
        icc_profile=image.info.get("icc_profile"),
        save_all=is_animated,
    )
    check_size(saved.tell())
    return Content(media_type, saved.getvalue(), image.width, image.height)


def _blank_metadata_boxes(data: bytearray, start: int, end: int, inside: tuple[str, ...]) -> None:
    """Overwrite an MP4's metadata boxes in place, so that the offsets of its samples still hold."""
    while start + 8 <= end:
        size, header = int.from_bytes(data[start : start + 4]), 8
        if size == 1:
            size, header = int.from_bytes(data[start + 8 : start + 16]), 16
        stop = min(start + size, end) if size else end
        if stop < start + header:
            return
        name = data[start + 4 : start + 8].decode("latin-1")
        if name in ("udta", "meta", "uuid"):
            data[start + 4 : start + 8] = b"free"
            data[start + header : stop] = bytes(stop - start - header)
        elif inside and name == inside[0]:
            _blank_metadata_boxes(data, start + header, stop, inside[1:])
        start = stop
