"""What researchers type: a new recruitment, amounts of money, and messages to people."""

from decimal import Decimal
from typing import Any, TypeVar

from django import forms
from django.core.validators import URLValidator
from django.http import HttpRequest

from annotator.crowd.models import Recruitment
from annotator.crowd.money import decimal_text, divided_up, reward_for, to_cents
from annotator.crowd.pay_rate import FAIR_HOURLY_CENTS, expected_minutes
from annotator.crowd.platforms import platform_named
from annotator.crowd.platforms.base import MAX_ID_LENGTH, Ground, Setting
from annotator.crowd.recruiting import MAX_PLACES, demand
from annotator.studies.models import Audience, Study
from annotator.studies.videos.recipes import may_hear
from engine.errors import InputError

MAX_PAYMENT_CENTS = 500_00
MAX_BUDGET_CENTS = 1_000_000_00
MAX_CLIPS = 50
MAX_MESSAGE = 1000
PILOT_PLACES = 5
USUAL_CLIPS = 3
USUAL_READING_MINUTES = 3
GROUNDS = {
    Ground.LOW_EFFORT: (
        "Plainly no effort",
        "We looked at your marks beside the video. They show no attempt to follow the instructions, so we "
        "cannot accept this work.",
    ),
    Ground.TOO_FAST: (
        "Far too fast",
        "You handed this in much faster than the video can be watched, so your marks cannot describe it and "
        "we cannot accept them.",
    ),
    Ground.FAILED_CHECK: (
        "Failed the checks",
        "Some of the chunks had a known answer, as a check of attention. Your marks missed it by far, so we "
        "cannot accept this work.",
    ),
    Ground.NO_WORK: (
        "Did not do the work",
        "You handed in this study, but the marks that it asks for did not reach us. If something went wrong "
        "on our side, please tell us.",
    ),
}
AnyForm = TypeVar("AnyForm", bound=forms.Form)


def posted(form_class: type[AnyForm], request: HttpRequest) -> dict[str, Any]:
    """The cleaned values of a small form that the browser has already validated."""
    form = form_class(request.POST)
    if not form.is_valid():
        raise InputError(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


class CentsField(forms.DecimalField):
    """Typed as 12.50, and cleaned to 1250."""

    def __init__(self, least_cents: int, most_cents: int, **options: Any) -> None:
        low, high = Decimal(decimal_text(least_cents)), Decimal(decimal_text(most_cents))
        super().__init__(min_value=low, max_value=high, decimal_places=2, **options)

    def clean(self, value: Any) -> int:
        return to_cents(super().clean(value))


class CapForm(forms.Form):
    cap = CentsField(0, MAX_BUDGET_CENTS, label="Budget")


class PlacesForm(forms.Form):
    places = forms.IntegerField(min_value=1, max_value=MAX_PLACES)


class ParticipantForm(forms.Form):
    participant_id = forms.CharField(label="Their id", max_length=MAX_ID_LENGTH)


class ShareForm(forms.Form):
    amount = CentsField(0, MAX_PAYMENT_CENTS)


class MessageForm(forms.Form):
    message = forms.CharField(max_length=MAX_MESSAGE)


class BonusForm(MessageForm):
    amount = CentsField(1, MAX_PAYMENT_CENTS)
    key = forms.RegexField(r"^[0-9a-f]{32}$")


class RejectionForm(MessageForm):
    ground = forms.ChoiceField(choices=[(ground, label) for ground, (label, _) in GROUNDS.items()])


class RecruitmentForm(forms.Form):
    title = forms.CharField(
        max_length=128, help_text="People see this and the description before they accept."
    )
    description = forms.CharField(max_length=2000, widget=forms.Textarea({"rows": 3}))
    clips = forms.IntegerField(label="Chunks for each person", min_value=1, max_value=MAX_CLIPS)
    reading_minutes = forms.IntegerField(label="Minutes to read the instructions", min_value=0, max_value=60)
    reward = CentsField(0, MAX_PAYMENT_CENTS, label="Reward for all of their chunks")
    currency = forms.ChoiceField()
    places = forms.IntegerField(
        label="Places to start with",
        min_value=1,
        max_value=MAX_PLACES,
        help_text="Each person who accepts your offer takes one place.",
    )
    most_places = forms.IntegerField(
        label="Add places as chunks need them, up to", min_value=1, max_value=MAX_PLACES, required=False
    )

    def __init__(self, study: Study, platform_name: str, data: Any, earlier: Recruitment | None) -> None:
        self.study, self.platform_name = study, platform_name
        self.terms = platform_named(platform_name).terms
        super().__init__(data, initial=_values_of(earlier) if earlier else self._suggestions())
        self.fields["currency"] = forms.ChoiceField(choices=[(code, code) for code in self.terms.currencies])
        self.fields["most_places"].help_text = "Leave this empty to add any further places yourself."
        self.fields |= {setting.name: _field(setting) for setting in self.terms.settings}

    def platform_fields(self) -> list[forms.BoundField]:
        return [self[setting.name] for setting in self.terms.settings]

    def clean(self) -> None:
        places, most_places = self.cleaned_data.get("places"), self.cleaned_data.get("most_places")
        if places and most_places and most_places < places:
            self.add_error("most_places", "This is fewer than the places to start with.")

    def recruitment(self) -> Recruitment:
        values = dict(self.cleaned_data)
        return Recruitment(
            study=self.study,
            platform_name=self.platform_name,
            settings={setting.name: values.pop(setting.name) for setting in self.terms.settings},
            reward_cents=values.pop("reward"),
            most_places=values.pop("most_places") or values["places"],
            **values,
        )

    def _suggestions(self) -> dict[str, object]:
        needed = demand(self.study)
        clips = min(USUAL_CLIPS, divided_up(needed.viewings, needed.people)) if needed.people else USUAL_CLIPS
        budget = getattr(self.study, "budget", None)
        currency = budget.currency if budget else self.terms.currencies[0]
        seconds = 60 * expected_minutes(self.study, clips, USUAL_READING_MINUTES)
        videos, needs = "short, silent videos", "a computer or a tablet"
        if may_hear(self.study, Audience.CROWD):
            videos, needs = "short videos", f"{needs}, with speakers or headphones"
        return {
            "title": "Mark moments in short videos",
            "description": f"Watch {videos} and mark when something happens in them. You need {needs}.",
            "clips": clips,
            "reading_minutes": USUAL_READING_MINUTES,
            "currency": currency,
            "reward": decimal_text(reward_for(FAIR_HOURLY_CENTS[currency], seconds)),
            "places": min(PILOT_PLACES, needed.people or PILOT_PLACES),
        }


def _values_of(earlier: Recruitment) -> dict[str, object]:
    same = ("title", "description", "clips", "reading_minutes", "currency", "places")
    return {
        **{name: getattr(earlier, name) for name in same},
        **earlier.settings,
        "reward": decimal_text(earlier.reward_cents),
        "most_places": earlier.most_places if earlier.most_places > earlier.places else None,
    }


def _field(setting: Setting) -> forms.Field:
    shared: dict[str, Any] = {
        "label": setting.label,
        "help_text": setting.help,
        "initial": setting.default,
        "required": setting.required,
    }
    if setting.kind == "number":
        return forms.IntegerField(min_value=0, max_value=setting.most, **shared)
    validators = [URLValidator(["https", "http"])] if setting.kind == "url" else []
    return forms.CharField(max_length=setting.most, validators=validators, **shared)
