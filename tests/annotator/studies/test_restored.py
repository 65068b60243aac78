"""A restored study stays shut until an owner resumes it. test_backup.py restores real backups."""

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotator.studies.members.joining import invite
from annotator.studies.restored.links import restore_paths
from annotator.studies.restored.suspension import suspend_all
from annotator.work import people
from annotator.work.tokens import open_link_path, ticket_path
from tests.support.cast import signed_in, video_rows
from tests.support.forms import form_on


@pytest.fixture
def resuming(study):
    return reverse("resume_study", args=[study.pk])


def restore_for(owner):
    suspend_all(timezone.now())
    owner.get(*restore_paths())


def by_token(token, path="/api/studies/"):
    return Client().get(path, headers={"Authorization": f"Bearer {token}"}).status_code


def test_only_an_owner_gets_in_until_the_study_is_resumed(study, owner, viewer, resuming):
    video, token = video_rows(study, recorder="Ann"), owner.user.new_token()
    links = [
        ticket_path(people.admit(study)),
        ticket_path(people.admit(study, recorder="Ann")),
        open_link_path(study.open_links.create()),
        reverse("invitation", args=[invite(study, "owner").token]),
    ]
    overview = reverse("overview", args=[study.pk])

    def answers():
        return {
            *(Client().get(link).status_code for link in links),
            viewer.get(overview).status_code,
            by_token(token),
        }

    restore_for(owner)
    assert answers() == {401, 403}
    assert not study.videos.filter(released=True).exists()
    assert resuming in owner.get(overview).text

    form_on(owner, resuming, "Resume").send()
    assert answers() == {200}
    assert study.videos.get(released=True) == video


def test_resuming_leaves_out_what_the_owner_ticks_and_what_was_never_released(study, owner, viewer, resuming):
    held, _, _ = video_rows(study, "held"), video_rows(study, "out"), video_rows(study, "new", released=False)
    kept, replaced = owner.user.new_token(), viewer.user.new_token()
    restore_for(owner)
    first, stale = (form_on(owner, resuming, "Resume") for _ in range(2))

    first.send(held=held.pk, revoked=viewer.user.pk)
    stale.send()
    assert study.videos.get(released=True).name == "out"
    assert [by_token(kept), by_token(replaced)] == [200, 401]


def test_resuming_one_study_opens_no_other_to_a_token(study, owner, outsider, resuming):
    other, token = outsider.user.memberships.get().study, owner.user.new_token()
    other.members.create(user=owner.user, role="owner")
    restore_for(owner)
    form_on(owner, resuming, "Resume").send()
    assert [by_token(token, reverse("api_videos", args=[each.pk])) for each in (study, other)] == [200, 403]


def test_an_owner_who_was_removed_after_the_backup_is_not_let_in_by_their_password(study, owner, resuming):
    former = signed_in("former@example.org")
    study.members.create(user=former.user, role="owner")
    restore_for(owner)
    assert former.get(reverse("restore_link", args=["guess"])).status_code == 404
    tries = former.get(reverse("api_videos", args=[study.pk])), former.post(resuming), former.get(resuming)
    assert [answer.status_code for answer in tries] == [403] * 3
    assert "The labels of" not in former.get("/").text
    [link] = restore_paths()
    form_on(owner, resuming, "Resume").send()
    assert (restore_paths(), owner.get(link).status_code) == ([], 404)
