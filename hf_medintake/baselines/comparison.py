"""Running each system on each round and seed, unless that very run has been made before."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..data import Labelled
from ..data.digests import digest
from ..metric.scores import positive_ids
from ..training.dependencies import code_identity
from ..training.splits import contents_of
from .catalogue import Entry
from .outcomes import Outcome
from .resources import Resources, check_encoder, source_identity
from .rounds import Round, choose_rounds
from .scoring import Row, Runs, score_systems
from .settings import Settings
from .terms import correct, mention_class
from .trial import Trial


class Comparison:
    """Whatever is wrong with the data, the systems or the resources shows here, before `run`."""

    def __init__(
        self,
        data: Labelled,
        systems: Sequence[Entry],
        *,
        cache: Path,
        settings: Settings,
        seeds: int = 1,
        fold_count: int | None = None,
        positives: Sequence[str] | None = None,
        corrector: bool = False,
    ) -> None:
        self.systems, self.cache, self.seeds, self.labels = systems, cache, seeds, data.labels
        self.positives = [data.labels[index] for index in positive_ids(data.labels, positives)]
        self.scored_on, self.rounds = choose_rounds(data, fold_count)
        self.mention = mention_class(self.labels, self.positives) if corrector else None
        self.resources = Resources(settings)
        for entry in systems:
            entry.load()
            if entry.is_encoder:
                check_encoder(entry.name)
        used = {name for entry in systems for name in entry.uses}
        used |= {"drug_list"} if corrector else set()
        self.identities = {name: self.resources.identify(name) for name in sorted(used)}
        self.stand_ins = self.resources.stand_ins(used)

    def run(self, announce: Callable[[str], None] = lambda line: None) -> list[Row]:
        self.cache.mkdir(parents=True, exist_ok=True)
        results: dict[str, Runs] = {}
        for entry in self.systems:
            runs = [list(self._outcomes(entry, seed, announce)) for seed in range(self.seeds)]
            results[entry.name] = runs
            if self.mention is not None:
                corrected = [self._corrected(outcomes, self.mention) for outcomes in runs]
                results[f"{entry.name}+corrector"] = corrected
        return score_systems(results, self.rounds, self.labels, self.positives)

    def path_of(self, entry: Entry, seed: int, round_: Round) -> Path:
        tables = (*round_.split, round_.scored)
        settings = {name: self.identities[name] for name in entry.uses}
        system = source_identity(entry.name) if entry.is_encoder else entry.name
        task = (list(map(len, tables)), *contents_of(tables), self.labels, self.positives)
        key = digest(code_identity(entry.module), system, settings, seed, *task)
        return self.cache / f"{'encoder' if entry.is_encoder else entry.name}-{key}.json"

    def _outcomes(
        self, entry: Entry, seed: int, announce: Callable[[str], None]
    ) -> Iterator[Outcome]:
        for number, round_ in enumerate(self.rounds, 1):
            path = self.path_of(entry, seed, round_)
            if (outcome := Outcome.load(path)) is None:
                fold = f", fold {number}" if len(self.rounds) > 1 else ""
                announce(f"Training {entry.name}, seed {seed + 1} of {self.seeds}{fold}")
                outcome = self._measure(entry, seed, round_)
                outcome.save(path)
            yield outcome

    def _measure(self, entry: Entry, seed: int, round_: Round) -> Outcome:
        task = (round_.split, self.labels, self.positives)
        with TemporaryDirectory(".partial", dir=self.cache) as scratch:
            trial = Trial(*task, self.resources, seed, Path(scratch))
            return Outcome.measure(entry.load(), trial, round_.texts)

    def _corrected(self, outcomes: list[Outcome], mention: int) -> list[Outcome]:
        names, corrected = self.resources.drug_names, []
        for outcome, round_ in zip(outcomes, self.rounds, strict=True):
            started = time.perf_counter()
            predictions = correct(outcome.predictions, round_.texts, names, mention)
            seconds = outcome.predicting_seconds + time.perf_counter() - started
            corrected.append(replace(outcome, predictions=predictions, predicting_seconds=seconds))
        return corrected
