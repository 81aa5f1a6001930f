"""The `triage` kind."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from lessonrun.questions.marks import Evidence, Mark, is_blank, note, status_of
from lessonrun.questions.options import (
    has_no_entries,
    pick_label,
    require_among,
    require_distinct,
    rows_by_label,
)
from lessonrun.questions.spec import Spec
from lessonrun.records.result import Feedback
from lessonrun.settings import Settings, Text, Texts, shorthand

_LABEL = "failureMode"
_AXES = ("likelihood", "impact")


class Risk(Settings):
    text: Text
    description: Text | None = None
    likelihood: Texts = ()
    """The ratings that are accepted; any, if there are none."""
    impact: Texts = ()
    feedback: Text | None = None
    """Shown when a rating is not accepted."""


class Triage(Spec):
    """Rate risks by likelihood and impact, so that the worst stand out."""

    default_field: ClassVar[str] = "triage"
    facts: ClassVar[tuple[str, ...]] = ("topBandFailureModes",)

    kind: Literal["triage"]
    impact: Texts = Field(min_length=2)
    """The impact scale, from least to most."""
    bands: dict[Text, Texts] = Field(min_length=2)
    """For each likelihood, the band at each impact."""
    top_band: Text = "red"
    most_in_top_band: int | None = Field(None, ge=1)
    """With more risks than this in the top band, the triage ranks nothing."""
    risks: tuple[Annotated[Risk, shorthand("text", Text | Risk)], ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_matrix(self) -> Self:
        require_distinct((risk.text for risk in self.risks), "risks")
        require_distinct(self.impact, "impact")
        for likelihood, bands in self.bands.items():
            if len(bands) != len(self.impact):
                raise ValueError(f"bands: {likelihood!r} needs one band for each impact.")
        used = sorted({band for bands in self.bands.values() for band in bands})
        require_among([self.top_band], used, "bands, so it cannot be top_band")
        for risk in self.risks:
            require_among(risk.likelihood, list(self.bands), "likelihoods")
            require_among(risk.impact, self.impact, "impacts")
        return self

    def view(self) -> dict[str, Any]:
        return super().view() | {
            "impact": list(self.impact),
            "likelihood": list(self.bands),
            "bands": [list(row) for row in self.bands.values()],
            "risks": [risk.model_dump(include={"text", "description"}) for risk in self.risks],
        }

    def outputs(self) -> set[str]:
        return super().outputs() | {"severityBand"}

    def is_blank(self, value: Any) -> bool:
        return has_no_entries(value, _AXES)

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        given = rows_by_label(value, _LABEL, [risk.text for risk in self.risks])
        ratings = {text: self._rating(row) for text, row in given.items()}
        bands = {
            text: rating and self.bands[rating[0]][self.impact.index(rating[1])]
            for text, rating in ratings.items()
        }
        top = [text for text, band in bands.items() if band == self.top_band]
        remarks = [
            remark for risk in self.risks if (remark := _objection(risk, ratings.get(risk.text)))
        ]
        credit = 1 - len(remarks) / len(self.risks)
        if self.most_in_top_band and len(top) > self.most_in_top_band:
            credit /= 2
            crowded = (
                f"{len(top)} of {len(self.risks)} risks are {self.top_band}, which ranks nothing. "
                f"Keep it to {self.most_in_top_band}: which are less likely, or do less harm?"
            )
            remarks.insert(0, note("error", "No priorities", crowded))
        praise = note("success", "Ranked", self.explanation or "The worst risks stand out.")
        annotated = [{**row, "severityBand": bands[text]} for text, row in given.items()]
        return Mark(
            status_of(not remarks, credit),
            credit,
            tuple(remarks or [praise]),
            value=annotated,
            annotated=annotated,
            facts={"topBandFailureModes": top},
        )

    def _rating(self, row: Mapping[str, Any]) -> tuple[str, str] | None:
        if any(is_blank(row.get(axis)) for axis in _AXES):
            return None
        return (
            pick_label(row["likelihood"], list(self.bands), "likelihoods"),
            pick_label(row["impact"], self.impact, "impacts"),
        )


def _objection(risk: Risk, rating: tuple[str, str] | None) -> Feedback | None:
    if rating is None:
        return note("warning", risk.text, "Rate both its likelihood and its impact.")
    for axis, given, accepted in zip(_AXES, rating, (risk.likelihood, risk.impact), strict=True):
        if accepted and given not in accepted:
            return note("warning", risk.text, f"Look again at its {axis}.", risk.feedback)
    return None
