"""Jinja: the project's templates first, and the functions and filters that templates may use."""

import re
import traceback
from collections.abc import Mapping
from functools import cache, partial

import jinja2
import jinja2.ext
from markupsafe import Markup, escape

from generator.config import Config
from generator.errors import UserError
from generator.i18n import DASH, Language
from generator.phrases import say
from generator.resources import Project
from generator.site import urls
from generator.site.assets import Assets
from generator.site.authored import Authored
from generator.site.text.excerpt import excerpt, without_controls
from generator.site.text.notes import note_html
from generator.site.wording import Wording

POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "font-src 'self'; base-uri 'none'; form-action 'self'"
)


class _Unindent(jinja2.ext.Extension):
    """Indents are for the people who read templates; on 100,000 pages they are only weight."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return source if (name or "").endswith(".txt") else re.sub(r"(?m)^[ \t]+", "", source)


class Renderer:
    def __init__(
        self,
        project: Project,
        config: Config,
        language: Language,
        assets: Assets,
        authored: Authored,
    ) -> None:
        self._config, self._language, self._here = config, language, urls.HOME
        self._layers = project.layers("templates")
        bundled = jinja2.FileSystemLoader(self._layers[-1])
        self._env = jinja2.Environment(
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
            extensions=["jinja2.ext.i18n", _Unindent],
            bytecode_cache=jinja2.FileSystemBytecodeCache(str(project.cache("templates"))),
        )
        self._env.newstyle_gettext = True  # type: ignore[attr-defined]
        self._env.policies["ext.i18n.trimmed"] = True
        self._translated = cache(lambda message: escape(language.translations.gettext(message)))
        self._plain = cache(lambda message: self._translated(message) % {})
        self._install(Wording(language), assets, authored)

    def render(self, template: str, url: str, context: Mapping[str, object]) -> str:
        self._here = url
        try:
            page = self._env.get_template(template).render(
                {"suite": None, "section": None, "url": url, **context}
            )
        except UserError:
            raise
        except Exception as error:
            raise self._blame(error) or error from None
        return without_controls(page)

    def _install(self, wording: Wording, assets: Assets, authored: Authored) -> None:
        language, config = self._language, self._config
        self._env.globals.update(
            _=self._gettext,
            gettext=self._gettext,
            ngettext=self._ngettext,
            href=self._href,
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
            number=language.number,
            percent=language.percent,
            duration=language.duration,
            money=language.money,
            p_value=language.p_value,
            date=language.date,
            moment=language.moment,
            listing=language.listing,
            say=partial(say, language=language),
            excerpt=excerpt,
            note=lambda text, top=3: note_html(text, self._here, top),
            **wording.filters(),
        )

    def _gettext(self, message: str, /, **params: object) -> Markup:
        return self._translated(message) % params if params else self._plain(message)

    def _ngettext(self, one: str, many: str, count: int, /, **params: object) -> Markup:
        message = escape(self._language.translations.ngettext(one, many, count))
        return message % {**params, "num": self._language.number(count)}

    def _href(self, target: str) -> str:
        base_url = self._config.site.base_url
        if self._here == urls.NOT_FOUND and base_url:  # a host shows it at any depth
            return urls.root_path(base_url) + target
        return urls.relative(target, self._here)

    def _blame(self, error: Exception) -> UserError | None:
        """The error as the user's, if it arose in one of the project's own templates."""
        places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, jinja2.TemplateSyntaxError):
            places.append((error.filename or "", error.lineno))
        own = tuple(str(folder) for folder in self._layers[:-1])
        for file, line in reversed(places):
            if own and file.startswith(own):
                fix = "Mend the template; docs/site.md lists the blocks and how to extend a page."
                cause = str(getattr(error, "message", None) or error)
                return UserError(cause, file=file, place=f"line {line}", fix=fix)
        return None
