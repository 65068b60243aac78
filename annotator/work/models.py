"""The people who mark videos, their ways in, and what they were given and sent back."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotator.studies.models import Chunk, Snapshot, Study, Video
from annotator.web.links import new_token
from engine.intervals import Interval, Intervals
from engine.scheme import LabelSpec


class Annotator(models.Model):
    """One person in one study. Results use `name`, a pseudonym; only `identity` says who they are."""

    class Role(models.TextChoices):
        CROWD = "crowd"
        RECORDER = "recorder"

    study = models.ForeignKey(Study, models.CASCADE, related_name="annotators")
    name = models.CharField(max_length=200)
    identity = models.CharField(max_length=200, blank=True)  # a real name, or "platform:id"
    role = models.CharField(max_length=10, choices=Role, default=Role.CROWD)
    recorder = models.CharField(max_length=200, blank=True)  # a recorder's name on their videos
    next_recorder = models.CharField(max_length=200, blank=True)  # what that name is being corrected to
    is_coder = models.BooleanField(default=False)  # has a list of duties, and is handed no chunks
    # Set if this annotator is an owner who codes.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    was_owner = models.BooleanField(default=False)  # outlasts `user`, as the report must say who was blind
    excluded = models.BooleanField(default=False)
    failed_test = models.BooleanField(default=False)
    test_waived = models.BooleanField(default=False)  # an owner let them in, whatever their score
    consent = models.TextField(blank=True)  # the text that they agreed to
    consented_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="one_annotator_per_name"),
            models.UniqueConstraint(
                fields=["study", "identity"], condition=~Q(identity=""), name="one_annotator_per_identity"
            ),
        ]

    @property
    def has_list(self) -> bool:
        """Whether they pick their work from a list of their own, and are handed no chunks."""
        return bool(self.recorder) or self.is_coder

    @property
    def known_as(self) -> str:
        """Their real name, if known. Show it only to owners and to the person themselves."""
        return self.identity or self.name


class CodingPlan(models.Model):
    """How a study's coders work, and the options with which its videos were last shared out."""

    class Unit(models.TextChoices):
        VIDEO = "video", "Whole videos"
        CHUNK = "chunk", "Chunks"

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="coding_plan")
    hide_names = models.BooleanField(default=True)
    names_shown = models.BooleanField(default=False)  # whether any coder has ever had names on their list
    # If set, coders fill only some of a chunk's seats and the crowd the rest.
    crowd_too = models.BooleanField(default=False)
    unit = models.CharField(max_length=10, choices=Unit, default=Unit.VIDEO)
    double_percent = models.PositiveSmallIntegerField(default=20)
    # The video column within which double coding is drawn.
    condition = models.CharField(max_length=100, blank=True)
    drawn = models.BooleanField(default=False)  # whether any second coder was drawn at random

    @classmethod
    def of(cls, study: Study) -> "CodingPlan":
        return cls.objects.filter(pk=study.pk).first() or cls(study_id=study.pk)


class Duty(models.Model):
    """A video or chunk that a coder was given. If two coders have it, their duties are equal in rank."""

    coder = models.ForeignKey(Annotator, models.CASCADE, related_name="duties")
    video = models.ForeignKey(Video, models.CASCADE, related_name="duties")
    # Null for the whole video.
    chunk = models.ForeignKey(Chunk, models.CASCADE, null=True, related_name="duties")
    # The position in the coder's list. Coders never see the id, which would reveal the order of sharing.
    number = models.PositiveIntegerField()
    locked = models.BooleanField(default=False)

    # `coding.duties.with_states` reads these with the row.
    is_submitted: bool
    has_draft: bool

    class Meta:
        constraints = [models.UniqueConstraint(fields=["coder", "number"], name="one_duty_per_number")]

    @property
    def stretch(self) -> Interval:
        return (self.chunk or self.video).interval

    @property
    def blind_title(self) -> str:
        return f"{'Chunk' if self.chunk_id else 'Video'} {self.number}"

    @property
    def state(self) -> str:
        if self.is_submitted:
            return "locked" if self.locked else "reopened" if self.has_draft else "submitted"
        return "begun" if self.has_draft else "waiting"


class OpenLink(models.Model):
    """A link for anybody. Each visitor who presses Begin becomes an annotator with a ticket."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="open_links")
    token = models.CharField(max_length=40, unique=True, default=new_token)
    cap = models.PositiveIntegerField(default=30)  # people
    quota = models.PositiveIntegerField(default=10)  # chunks for each
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)


class Ticket(models.Model):
    """A person's permission to work in a study. A personal link holds its token."""

    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="tickets")
    token = models.CharField(max_length=40, unique=True, default=new_token)
    quota = models.PositiveIntegerField(null=True)  # chunks; practice and entry tests do not count
    finish_route = models.CharField(max_length=100, blank=True)  # a URL name that takes the token
    open_link = models.ForeignKey(OpenLink, models.CASCADE, null=True, related_name="tickets")
    newcomer = models.BooleanField(default=False)  # came by an open link, and has submitted nothing yet
    network = models.CharField(max_length=16, blank=True)  # a newcomer's address, hashed
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)


class Purpose(models.TextChoices):
    LABEL = "label"  # the only one that votes
    PRACTICE = "practice"
    TEST = "test"
    CHECK = "check"


WARM_UPS: tuple[str, ...] = (Purpose.PRACTICE, Purpose.TEST)


class Reference(models.Model):
    """The right answer for a chunk, which makes it a practice chunk, an entry test or a hidden check."""

    class Use(models.TextChoices):
        PRACTICE = Purpose.PRACTICE.value, "Practice chunk"
        TEST = Purpose.TEST.value, "Entry test"
        CHECK = Purpose.CHECK.value, "Hidden check"

    chunk = models.OneToOneField(Chunk, models.CASCADE, related_name="reference")
    use = models.CharField(max_length=10, choices=Use, blank=True)  # blank: not handed out as any of them
    labels = models.JSONField(default=list)  # the keys of those that it answers for
    marks = models.JSONField(default=list)  # `StoredMark`s


class Assignment(models.Model):
    """One person's look at one stretch of a video: a draft until it is submitted.

    It keeps its own stretch, frame rate and scheme, so later changes to the study cannot spoil it.

        working -> submitted   final, except that recorders and coders can reopen their own
        working <-> released   its seat was freed; it can still be saved, resumed and submitted
        working -> skipped     given up; it is not offered again
    """

    class State(models.TextChoices):
        WORKING = "working"
        RELEASED = "released"
        SKIPPED = "skipped"
        SUBMITTED = "submitted"

    class Review(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        REJECTED = "rejected"

    Purpose = Purpose
    DRAFT_STATES = (State.WORKING, State.RELEASED)

    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="assignments")
    ticket = models.ForeignKey(Ticket, models.SET_NULL, null=True, related_name="assignments")
    video = models.ForeignKey(Video, models.CASCADE, related_name="assignments")
    # Null for the whole video.
    chunk = models.ForeignKey(Chunk, models.SET_NULL, null=True, related_name="assignments")
    # Set for a coder's work, which then has no `chunk`.
    duty = models.ForeignKey(Duty, models.SET_NULL, null=True, related_name="assignments")
    ends_with_video = models.BooleanField(default=False)  # imported, by a file that names no stretch
    purpose = models.CharField(max_length=10, choices=Purpose.choices, default=Purpose.LABEL)

    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    fps = models.PositiveSmallIntegerField()
    # The keys of the labels that were looked for; all others are unseen.
    labels = models.JSONField(default=list)
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT, null=True, related_name="+")  # none if imported
    must_watch = models.BooleanField(default=False)

    marks = models.JSONField(default=list)  # `StoredMark`s, in the video's time
    open = models.JSONField(default=dict)  # by label, a draft's start that has no end yet
    position_ms = models.PositiveIntegerField(null=True)  # where its playhead was
    watched = models.JSONField(default=list)  # [[start_ms, end_ms]]
    active_ms = models.PositiveIntegerField(default=0)
    writer = models.CharField(max_length=32, blank=True)  # the browser tab that saved last
    sequence = models.PositiveIntegerField(default=0)  # how many edits that tab had made by then
    includes = models.JSONField(default=dict)  # for each tab, how many of its edits the draft holds

    state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    created_at = models.DateTimeField(default=timezone.now)
    touched_at = models.DateTimeField(default=timezone.now)
    submitted_at = models.DateTimeField(null=True)
    score = models.FloatField(null=True)  # against the chunk's reference
    review = models.CharField(max_length=10, choices=Review, default=Review.PENDING)
    review_reason = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotator", "chunk"], name="never_twice_to_one_person")
        ]
        indexes = [models.Index(fields=["state", "touched_at"])]

    @property
    def seen(self) -> Interval:
        return Interval(self.start_ms, self.end_ms)

    @property
    def scheme(self) -> list[LabelSpec]:
        """The labels as they were when this was handed out, which is what its editor shows."""
        return self.snapshot.specs if self.snapshot else []

    @property
    def watched_time(self) -> Intervals:
        return Intervals(map(tuple, self.watched))

    @property
    def watched_share(self) -> float:
        return self.watched_time.total_ms / self.seen.length_ms

    @property
    def begun(self) -> bool:
        return bool(self.marks or self.watched)


class SpotCheck(models.Model):
    """A short stretch that an owner or a coder was handed on the Check page. It never votes."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="spot_checks")
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    role = models.CharField(max_length=10)  # one of `CHECKING_ROLES`
    coder = models.ForeignKey(Annotator, models.CASCADE, null=True, related_name="spot_checks")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    taken_at = models.DateTimeField(default=timezone.now)

    version = models.PositiveIntegerField(default=0)  # raised by each answer, so 0 until there is one
    labels = models.JSONField(default=list)  # the keys of those looked for
    marks = models.JSONField(default=list)  # `StoredMark`s
    active_ms = models.PositiveIntegerField(default=0)

    @property
    def stretch(self) -> Interval:
        return Interval(self.start_ms, self.end_ms)


class Problem(models.Model):
    """What an annotator reported about a chunk."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="problems")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
