"""From the data URLs and paths that a source names to checked bytes, ready to be stored."""

import base64
import binascii
import hashlib
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote_to_bytes

from evalpress.config.privacy import PrivacyConfig
from evalpress.errors import UserError
from evalpress.media.content import EXTENSIONS, NotStorable, check_size, publishable
from evalpress.phrases import phrase, say
from evalpress.privacy import mask_text
from evalpress.schema import Answer, Media, Part, Result, Step

_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+://", re.IGNORECASE)
# Bare, or as a Markdown image. A few characters are an example in a text, not a file.
_DATA_URL = r"data:(?:image|audio|video|application)/[\w.+-]{1,40};base64,[A-Za-z0-9+/]{40,}={0,2}"
_EMBEDDED = re.compile(rf"!\[[^\[\]\n]{{0,200}}\]\(({_DATA_URL})\)|({_DATA_URL})")


def file_name(media: Media) -> str:
    """Return the name of a stored file, in the history and on the site."""
    return f"{media.hash}.{EXTENSIONS.get(media.media_type, 'txt')}"


class MediaLoader:
    """Loads media, and holds its bytes until the run is stored. Paths stay inside `folder`."""

    def __init__(self, folder: Path, privacy: PrivacyConfig | None = None) -> None:
        self.folder = folder.resolve()
        self._privacy = privacy
        self.files: dict[str, bytes] = {}  # by `file_name`
        self._loaded: dict[str, Media] = {}

    def load_result(self, result: Result) -> None:
        """Load all of a result's media, with any data URL in its texts.

        What can't be stored is marked as omitted, with the reason.
        """
        result.input = self._take_embedded(result.input, result.attachments)
        result.expected = self._take_embedded(result.expected, result.expected_media)
        for message in result.messages:
            message.content = self._take_embedded(message.content, result.attachments) or ""
        for turn in result.turns:
            turn.input = self._take_embedded(turn.input, result.attachments)
            turn.expected = self._take_embedded(turn.expected, result.expected_media)
        for answer in result.answers():
            self._take_from_answer(answer)
        for media in result.all_media():
            self.load(media)
        for media_list in (result.attachments, result.expected_media, result.output_media):
            _drop_repeats(media_list)

    def load(self, media: Media) -> None:
        """Fill in the record from the bytes that its `url` names."""
        if media.hash or media.omitted:
            return
        address = media.url or ""
        if address not in self._loaded:
            self._loaded[address] = self._read(address)
        for name, value in vars(self._loaded[address]).items():
            if name != "name" or not media.name:
                setattr(media, name, value)

    def require(self, media: Media, place: str) -> None:
        """Load a file that the user named. A remote address is kept as a link."""
        self.load(media)
        if media.omitted and media.name and not media.url:
            raise UserError(
                f"the attachment {media.name!r} can't be stored: {say(media.omitted)}",
                place=place,
                fix=f"Name an image, audio, video or PDF file within {self.folder}.",
            )

    def _read(self, address: str) -> Media:
        media = Media(media_type="application/octet-stream")
        try:
            data = self._bytes(address, media)
            media.hash, media.size = hashlib.sha256(data).hexdigest(), len(data)
            content = publishable(data)
        except NotStorable as fault:
            media.omitted = fault.reason
            return media
        media.media_type, media.size = content.media_type, len(content.data)
        media.width, media.height = content.width, content.height
        self._hold(media, content.data)
        return media

    def adopt(self, media: Media, path: Path) -> None:
        """Take the file of a record from another history, if it is there and is what it claims."""
        if not path.is_file() or path.is_symlink():
            return
        with suppress(NotStorable):
            check_size(path.stat().st_size)
            content = publishable(path.read_bytes())
            if content.media_type == media.media_type:
                self._hold(media, content.data)

    def _hold(self, media: Media, data: bytes) -> None:
        if media.media_type == "text/plain":
            data = mask_text(data.decode(errors="replace"), self._privacy).encode()
        self.files[file_name(media)] = data

    def _bytes(self, address: str, media: Media) -> bytes:
        if not address:
            raise NotStorable(phrase("media.no_content"))
        if address.startswith("data:"):
            return _decode(address)
        if _REMOTE.match(address):
            media.url = address
            raise NotStorable(phrase("media.remote"))
        address = address.removeprefix("file://").replace("\\", "/")
        media.name = PurePosixPath(address).name[:200]
        try:
            path = (self.folder / address).resolve()
            if not path.is_relative_to(self.folder):
                raise NotStorable(phrase("media.outside"))
            if not path.is_file():
                raise NotStorable(phrase("media.missing"))
            check_size(path.stat().st_size)
            return path.read_bytes()
        except (OSError, ValueError, RuntimeError):
            raise NotStorable(phrase("media.missing")) from None

    def _take_from_answer(self, answer: Answer) -> None:
        answer.output = self._take_embedded(answer.output, answer.output_media)
        calls = list(answer.tool_calls or ())
        for step in answer.steps:
            self._take_from_step(step)
            calls.extend(step.calls)
        for call in calls:
            if isinstance(call.result, str):
                call.result = self._take_embedded(call.result, call.media)

    def _take_from_step(self, step: Step) -> None:
        found: list[Media] = []
        for part in step.parts:
            part.text = self._take_embedded(part.text, found)
        step.parts.extend(Part(kind="media", media=media) for media in found)

    def _take_embedded(self, text: str | None, found: list[Media]) -> str | None:
        """Return the text with a word in the place of each data URL, which moves to `found`."""
        if text is None or ";base64," not in text:
            return text

        def take(match: re.Match[str]) -> str:
            url = match[1] or match[2]
            found.append(Media(media_type="", url=url))
            kind = url.removeprefix("data:").partition("/")[0]
            return "[file]" if kind == "application" else f"[{kind}]"

        return _EMBEDDED.sub(take, text)


def _decode(data_url: str) -> bytes:
    header, _, payload = data_url.partition(",")
    if not header.endswith(";base64"):
        return unquote_to_bytes(payload)
    try:
        # Either alphabet is found. With `altchars`, a later Python will drop each + and /.
        return base64.b64decode(payload.replace("-", "+").replace("_", "/") + "==")
    except (binascii.Error, ValueError):
        raise NotStorable(phrase("media.unreadable")) from None


def _drop_repeats(records: list[Media]) -> None:
    unique = {media.hash or id(media): media for media in records}
    records[:] = unique.values()
