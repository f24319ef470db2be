"""BERTScore F1, as the bert-score package computes it without idf or rescaling."""

import json
from functools import cached_property, lru_cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from evalpress.config.scoring import BertScoreConfig
from evalpress.errors import UserError
from evalpress.phrases import phrase
from evalpress.resources import ProjectDir, write_atomic
from evalpress.schema import digest
from evalpress.scoring.measured import Exchange

_MOST_TOKENS = 512


def is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


class BertScore:
    """Scores are cached by their texts, so the model loads only for a pair not seen before."""

    def __init__(self, project: ProjectDir, settings: BertScoreConfig) -> None:
        if not is_installed():
            raise UserError(
                "bertscore needs torch and transformers, which are not installed",
                fix="Install them with `pip install torch transformers`, "
                "or take bertscore out of the metrics.",
            )
        self._project, self._settings = project, settings
        self.settings = f"model:{settings.model}|layer:{settings.layer}"
        if settings.revision:
            self.settings += f"|revision:{settings.revision}"

    def __call__(self, exchange: Exchange) -> float | None:
        reference, answer = (exchange.expected or "").strip(), exchange.output.strip()
        if not reference:
            return None
        if not answer:
            return 0.0
        f1, cut_at = self._cached(*sorted((reference, answer)))  # F1 is the same both ways
        if cut_at:
            exchange.notes.append(phrase("metric.bertscore.cut", tokens=cut_at))
        return f1

    def _cached(self, one: str, other: str) -> tuple[float, int]:
        path = self._project.cache("bertscore") / digest(self.settings, one, other)[:32]
        try:
            f1, cut_at = json.loads(path.read_bytes())
            path.touch()  # what is not used gets pruned
            return float(f1), int(cut_at)
        except (OSError, ValueError, TypeError):  # not there yet, or damaged
            score = self._encoder.compare(one, other)
            write_atomic(path, json.dumps(score).encode())
            return score

    @cached_property
    def _encoder(self) -> "_Encoder":
        folder = self._project.root / self._settings.model
        return _load(str(folder) if folder.is_dir() else self._settings.model, self._settings)


class _Embedded(NamedTuple):
    vectors: Any  # one of unit length a token, with the start and end marks
    cut: bool


class _Encoder:
    def __init__(self, source: str, settings: BertScoreConfig) -> None:
        from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

        logging.set_verbosity_error()  # it would list the upper layers as unused
        logging.disable_progress_bar()
        options = {"revision": settings.revision, "trust_remote_code": False}
        shape = AutoConfig.from_pretrained(source, **options)
        if settings.layer > shape.num_hidden_layers:
            raise ValueError(f"it has {shape.num_hidden_layers} layers, not {settings.layer}")
        shape.num_hidden_layers = settings.layer
        self._tokenizer = AutoTokenizer.from_pretrained(source, **options)
        self._model = AutoModel.from_pretrained(source, config=shape, **options).eval()
        self._limit = min(self._tokenizer.model_max_length, _MOST_TOKENS)
        # In `agree`, each answer meets every other model's answer to the same case.
        self._embedded = lru_cache(maxsize=64)(self._embed)

    def compare(self, one: str, other: str) -> tuple[float, int]:
        """The F1, and the number of tokens at which a text was cut (0 if neither was)."""
        first, second = self._embedded(one), self._embedded(other)
        cosines = first.vectors @ second.vectors.T
        if min(cosines.shape) <= 2:  # nothing but the marks
            return 0.0, 0
        precision, recall = (float(cosines.amax(dim=side)[1:-1].mean()) for side in (0, 1))
        f1 = 2 * precision * recall / (precision + recall) if min(precision, recall) > 0 else 0.0
        return min(round(f1, 6), 1.0), self._limit if first.cut or second.cut else 0

    def _embed(self, text: str) -> _Embedded:
        import torch

        ids = self._tokenizer(text, verbose=False)["input_ids"]
        kept = [*ids[:-1][: self._limit - 1], ids[-1]]
        with torch.inference_mode():
            states = self._model(torch.tensor([kept])).last_hidden_state[0]
        return _Embedded(torch.nn.functional.normalize(states, dim=-1), len(kept) < len(ids))


@lru_cache(maxsize=1)  # one load serves every run of a command
def _load(source: str, settings: BertScoreConfig) -> _Encoder:
    try:
        return _Encoder(source, settings)
    except (OSError, ValueError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"the BERTScore model {settings.model!r} could not be loaded: {cause}",
            fix="Its first use downloads it. Check the network, and `model` and `layer` "
            "under [scoring.bertscore]; `model` may be a folder.",
        ) from None
