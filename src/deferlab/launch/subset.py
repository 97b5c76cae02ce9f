"""The part of a study that the config key `only` names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Self

from deferlab.ensemble.checkpoints import Member
from deferlab.errors import InputError, listing, suggestion
from deferlab.launch.design import Design

# Each data set, model or split, with the words that name it.
_Names = Mapping[str, Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class Subset:
    """Some data sets, models and splits.

    Words of one kind add up, and the kinds intersect.
    """

    datasets: Sequence[str]
    models: Sequence[str]
    splits: Sequence[int]

    @classmethod
    def of(cls, design: Design) -> Self:
        """Read `only`. A word that names nothing is refused, with the nearest name."""
        config = design.config
        datasets = [*design.datasets, *design.retrained, *design.multiclass_cohorts]
        kinds: list[_Names] = [
            {
                name: [name, design.title(name)] if name in design.entries else [name]
                for name in datasets
            },
            {model: [model] for model in config.models},
            {str(split): [str(split), f"{split:02}"] for split in range(config.splits)},
        ]
        chosen: list[set[str]] = [set() for _ in kinds]
        for word in config.only:
            matches = [_matching(word, names) for names in kinds]
            if not any(matches):
                raise InputError(_unknown(word, datasets, design))
            kind = next(place for place, found in enumerate(matches) if found)
            chosen[kind].update(matches[kind])
        in_order = [
            [name for name in names if name in found or not found]
            for names, found in zip(kinds, chosen, strict=True)
        ]
        return cls(
            datasets=in_order[0], models=in_order[1], splits=list(map(int, in_order[2]))
        )

    def __contains__(self, member: Member) -> bool:
        is_of_a_learner = member.model in self.models and member.split in self.splits
        return is_of_a_learner and member.dataset in self.datasets

    def fan_out(self, design: Design) -> str:
        """Give the config's `fan_out`, or `dataset` if only a part of some row is
        wanted.
        """
        chosen = set(self.datasets)
        cuts_a_row = any(chosen & set(row) and set(row) - chosen for row in design.rows)
        return (
            "dataset"
            if design.config.fan_out == "row" and cuts_a_row
            else design.config.fan_out
        )

    def finer_batch(self, design: Design) -> str | None:
        """Give the batch that holds no unwanted member, if the config's does hold
        some.
        """
        config = design.config
        if len(self.splits) < config.splits and config.fan_out != "member":
            return "member"
        if len(self.models) < len(config.models) and config.fan_out in (
            "dataset",
            "row",
        ):
            return "model"
        return None


def _matching(word: str, names: _Names) -> list[str]:
    pattern = word.casefold()
    return [
        name
        for name, spellings in names.items()
        if any(
            text.casefold() == pattern or fnmatchcase(text.casefold(), pattern)
            for text in spellings
        )
    ]


def _unknown(word: str, datasets: Sequence[str], design: Design) -> str:
    config = design.config
    known = [*datasets, *config.models]
    hint = suggestion(word, known) or suggestion(word.upper(), known)
    examples = [*design.cohorts, *design.multiclass_cohorts, *datasets[:1]]
    return (
        f"config key only: {word!r} names nothing{hint}. It takes data sets such as "
        f"{listing(dict.fromkeys(examples), 4)}, the models {listing(config.models)}, "
        f"and the splits 0 to {config.splits - 1}"
    )
