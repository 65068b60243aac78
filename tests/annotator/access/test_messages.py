"""No message comes raw from a library. The walk in test_routes.py reads every route's refusals too."""

from unittest.mock import patch

import httpx
import pytest
from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import get_resolver, reverse
from django.utils.functional import Promise
from rest_framework import serializers

from annotator.studies import views


def ours(base):
    for kind in base.__subclasses__():
        yield from [kind] * kind.__module__.startswith("annotator.")
        yield from ours(kind)


def test_every_field_that_takes_input_has_our_words_for_every_error():
    assert get_resolver().url_patterns  # imports every form
    fields = [field for form in ours(forms.BaseForm) for field in form.base_fields.values()]
    for serializer in ours(serializers.Serializer):
        fields += [field for field in serializer._declared_fields.values() if not field.read_only]
    raw = {
        (type(field).__name__, code)
        for field in fields
        for code, message in field.error_messages.items()
        if isinstance(message, Promise)  # a library's messages are all translatable
    }
    assert raw == {each for each in raw if each[0] == "DateTimeField"}  # only ever sent, never read
    assert len(fields) > 100


def test_an_api_refusal_has_a_sentence_as_well_as_a_message_for_each_field(owner):
    answer = owner.post(reverse("api_studies"), {"name": "x" * 201}, format="json")
    assert answer.json()["name"] == ["Use at most 200 characters."]
    assert answer.json()["detail"] == "name: Use at most 200 characters."


def test_too_many_files_are_told_the_limit(owner, study):
    files = [SimpleUploadedFile(f"{number}.csv", b"start,end") for number in range(2501)]
    answer = owner.post(reverse("files", args=[study.pk]), {"files": files})
    assert "up to 2500 files" in answer.text
    assert "LINGER_PUBLIC_URL" not in answer.text


def test_only_an_unknown_host_is_told_of_the_public_address(db):
    assert "LINGER_PUBLIC_URL" in Client().get("/", HTTP_HOST="elsewhere.example").text


@pytest.mark.parametrize("path", ["/nowhere/", "/api/nowhere/"])
def test_an_unknown_address_is_answered_in_its_own_kind(db, path):
    answer = Client().get(path)
    assert "does not exist" in answer.text
    assert ("json" in answer["Content-Type"]) == path.startswith("/api/")


def test_a_crash_shows_none_of_its_own_words(owner):
    owner.raise_request_exception = False
    with patch.object(views, "create_study", side_effect=KeyError("inner workings")):
        answer = owner.post("/", {"name": "Walks"})
    assert (answer.status_code, "inner workings" in answer.text) == (500, False)
    assert "already saved is safe" in answer.text


def test_a_form_that_is_too_large_gets_a_page(live):
    answer = httpx.post(live, data={"name": "x" * 3 * 2**20}, headers={"Accept": "text/html"})
    assert (answer.status_code, "<h1>" in answer.text, "limit of 2 MB" in answer.text) == (413, True, True)
