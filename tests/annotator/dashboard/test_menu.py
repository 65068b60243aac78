import re

from django.urls import reverse

from annotator.work import people
from annotator.work.coding.roster import add_coders

FOR_A_CROWD = {"Links", "Practice and tests", "Recruit and pay", "Review"}


def menu(client, study, route="overview"):
    """The titles that are in sight, and those under "More"."""
    bar = client.get(reverse(route, args=[study.pk])).text.partition('<nav class="menu"')[2]
    shown, _, folded = bar.partition("</nav>")[0].partition("<details>")
    return [set(re.findall(r">([^<]+)</a>", part)) for part in (shown, folded)]


def test_the_side_bar_follows_what_a_study_uses_and_loses_no_section(owner, study):
    shown, folded = menu(owner, study)
    everything = shown | folded
    assert {"Coders", "Links", "Recruit and pay", "Check"} <= shown

    add_coders(study, ["Ann"])
    shown, folded = menu(owner, study)
    assert "Coders" in shown
    assert folded >= FOR_A_CROWD
    assert shown | folded == everything
    assert "Review" in menu(owner, study, "crowd:review")[0]

    people.admit(study)
    assert menu(owner, study)[0] >= FOR_A_CROWD | {"Coders"}

    study.annotators.filter(is_coder=True).delete()
    shown, folded = menu(owner, study)
    assert "Coders" in folded
    assert shown >= FOR_A_CROWD
    assert shown | folded == everything


def test_a_viewer_is_offered_no_page_of_the_owners(viewer, study):
    assert not set.union(*menu(viewer, study)) & {*FOR_A_CROWD, "Coders", "Settings", "Members"}
