"""The media files that the runs use, each copied once, and a thumbnail of each image."""

from collections.abc import Iterator
from functools import partial

from evalpress import urls
from evalpress.errors import UserError
from evalpress.history.media import stored_path
from evalpress.media.content import thumbnail
from evalpress.site.context import Site
from evalpress.site.jobs import File, Job

JOB_PREFIX = "media "


def jobs(site: Site) -> Iterator[Job]:
    """A job for each folder, so that a new file leaves most thumbnails as they are."""
    folders: dict[str, list[str]] = {}
    for name in sorted(site.media - site.missing_media):
        folders.setdefault(name[:2], []).append(name)
    for folder, names in folders.items():
        yield Job(JOB_PREFIX + folder, names, partial(_files, site, names))


def _files(site: Site, names: list[str]) -> Iterator[File]:
    for name in names:
        path = stored_path(site.project.runs, name)
        data = path.read_bytes()
        yield File(urls.media(name), data)
        if small := urls.thumbnail(name):
            try:
                yield File(small, thumbnail(data).data)
            except (OSError, ValueError, SyntaxError):
                raise UserError(
                    "this image is damaged",
                    file=path,
                    fix="Restore it from git. If it is kept in Git LFS, run `git lfs pull`.",
                ) from None
