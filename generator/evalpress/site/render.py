"""Jinja: the project's templates first, and the functions and filters that templates may use."""

import re
import traceback
from collections.abc import Callable, Hashable, Mapping, MutableMapping
from functools import lru_cache, partial
from typing import Any

import jinja2
import jinja2.ext
from markupsafe import Markup, escape

from evalpress import urls
from evalpress.analysis.differences import commit_url
from evalpress.config import Config
from evalpress.errors import UserError
from evalpress.i18n import DASH, Language
from evalpress.resources import ProjectDir
from evalpress.site.assets import Assets
from evalpress.site.authored import Authored
from evalpress.site.compiler import LeanGenerator, TemplateCache
from evalpress.site.text.excerpt import escaped, excerpt, page_bytes
from evalpress.site.text.links import linked
from evalpress.site.text.notes import note_html
from evalpress.site.wording import wording_filters

POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "font-src 'self'; base-uri 'none'; form-action 'self'"
)
# Only for pages that may have a player, and for the host's header, which covers those too.
PLAYER_POLICY = Markup(f"{POLICY}; media-src 'self'")


class _Unindent(jinja2.ext.Extension):
    """Indents are for the people who read templates; on 100,000 pages they are only weight."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return source if (name or "").endswith(".txt") else re.sub(r"(?m)^[ \t]+", "", source)


class _Environment(jinja2.Environment):
    code_generator_class = LeanGenerator

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        return {**self.globals, **(d or {})}  # Jinja's ChainMap is slow to copy for each page


class Renderer:
    def __init__(
        self,
        project: ProjectDir,
        config: Config,
        language: Language,
        assets: Assets,
        authored: Authored,
        code_version: str,
    ) -> None:
        self._config, self._language, self._here = config, language, urls.HOME
        # Both hold for the pages of one folder, which are rendered together.
        self._folder, self._folder_links, self._shared = (
            "",
            dict[str, str](),
            dict[Hashable, Markup](),
        )
        self._layers = project.layers("templates")
        bundled = jinja2.FileSystemLoader(self._layers[-1])
        self._env = _Environment(
            loader=jinja2.ChoiceLoader(
                [
                    jinja2.PrefixLoader({"evalpress": bundled}),
                    jinja2.FileSystemLoader(self._layers, encoding="utf-8-sig"),
                ]
            ),
            autoescape=lambda name: not (name or "").endswith(".txt"),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            auto_reload=False,
            cache_size=-1,
            optimized=False,  # compiled templates are cached, and the filters follow the config
            extensions=["jinja2.ext.i18n", _Unindent],
            bytecode_cache=TemplateCache(project.cache("templates"), code_version[:12]),
        )
        self._env.newstyle_gettext = True  # type: ignore[attr-defined]
        self._env.policies["ext.i18n.trimmed"] = True
        self._install(assets, authored)

    def render(self, template: str, url: str, context: Mapping[str, object]) -> bytes:
        self._here = url
        if (folder := url.rpartition("/")[0] or url) != self._folder:
            self._folder, self._folder_links, self._shared = folder, {}, {}
        try:
            page = self._env.get_template(template).render(
                {"suite": None, "section": None, "url": url, **context}
            )
        except UserError:
            raise
        except Exception as error:
            raise self._as_user_error(error) or error from None
        return page_bytes(page)

    def _install(self, assets: Assets, authored: Authored) -> None:
        language, config = self._language, self._config
        # By type, since a `Markup` equals the `str` that must be escaped.
        remembered = lru_cache(maxsize=4096, typed=True)
        self._env.globals.update(
            commit_url=commit_url,
            _=remembered(self._gettext),
            gettext=self._gettext,
            ngettext=remembered(self._ngettext),
            href=self._href,
            once_a_folder=self._once_a_folder,
            absolute=partial(urls.absolute, config.site.base_url),
            asset=assets.url,
            logo=assets.logo,
            urls=urls,
            config=config,
            language=language.tag,
            pages=authored.pages,
            policy=Markup(POLICY),
            dash=DASH,
            suite_title=lambda name: config.suite(name).title or name,
        )
        self._env.filters.update(
            number=remembered(language.number),
            percent=language.percent,
            duration=remembered(language.duration),
            money=language.money,
            p_value=language.p_value,
            date=remembered(language.date),
            moment=remembered(language.moment),
            listing=language.listing,
            escaped=remembered(escaped),
            excerpt=excerpt,
            linked=linked,
            note=lambda text, top=3: note_html(text, self._here, top),
            **wording_filters(language, config),
        )

    def _gettext(self, message: str, /, **params: object) -> Markup:
        return escape(self._language.translations.gettext(message)) % params

    def _ngettext(self, one: str, many: str, count: int, /, **params: object) -> Markup:
        message = escape(self._language.translations.ngettext(one, many, count))
        return message % {**params, "num": self._language.number(count)}

    def _href(self, target: str) -> str:
        folder, slash, name = target.rpartition("/")
        if (prefix := self._folder_links.get(folder)) is None:
            prefix = self._folder_links[folder] = self._link_to_folder(folder + slash)
        return prefix + name

    def _link_to_folder(self, folder: str) -> str:
        base_url = self._config.site.base_url
        if self._here == urls.NOT_FOUND and base_url:  # a host shows it at any depth
            return urls.root_path(base_url) + folder
        return urls.relative(folder, self._here)

    def _once_a_folder(self, *key: Hashable, caller: Callable[[], Markup]) -> Markup:
        """For `{% call %}` around a part that depends only on the page's folder and the key."""
        if key not in self._shared:
            self._shared[key] = caller()
        return self._shared[key]

    def _as_user_error(self, error: Exception) -> UserError | None:
        """The error as the user's, if it arose in one of the project's own templates."""
        places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, jinja2.TemplateSyntaxError):
            places.append((error.filename or "", error.lineno))
        own = tuple(str(folder) for folder in self._layers[:-1])
        for file, line in reversed(places):
            if own and file.startswith(own):
                fix = (
                    "Fix the template. To change one block of a bundled page, start with "
                    '{% extends "evalpress/base.html" %}, or that page\'s own name.'
                )
                cause = str(getattr(error, "message", None) or error)
                return UserError(cause, file=file, place=f"line {line}", fix=fix)
        return None
