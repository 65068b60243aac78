"""Checking by script, and what the Check page calls for owners and for coders."""

from typing import Any

from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.views import researcher
from annotator.results.checking import handout, serializers, tasks
from annotator.results.checking.handout import Checker
from annotator.results.checking.jobs import is_updating
from annotator.results.checking.models import Checking
from annotator.studies.access import StudyAPIView
from annotator.web.access import Access
from annotator.web.api import validated
from annotator.work.api import Answer, endpoint
from annotator.work.models import Ticket


class CheckingDetail(StudyAPIView):
    """Whether checking is running, and how accurate the model is estimated to be where nobody has looked."""

    serializer_class = serializers.CheckingSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """Read the state of checking."""
        checking, current = Checking.of(self.study), not is_updating(self.study)
        state = {"running": checking.running, "coders_too": checking.coders_too, "current": current}
        return Response(self.get_serializer(state | {"milestones": self.study.milestones.all()}).data)

    def patch(self, request: Request, **ids: int) -> Response:
        """Start or stop checking."""
        handout.change_checking(self.study, **validated(self.serializer_class, request.data))
        return self.get(request)


class CheckerView(StudyAPIView):
    access = Access.OWNER

    @property
    def checker(self) -> Checker:
        return Checker(self.study, user=researcher(self.request))


class NextStretches(CheckerView):
    """Take the next few stretches to check. Asking again gives the same ones, until they are answered."""

    @extend_schema(request=None, responses=serializers.NextStretchesSerializer)
    def post(self, request: Request, study_id: int) -> Response:
        return Response(
            tasks.next_stretches(self.checker, lambda pk: reverse("api_check", args=[study_id, pk]))
        )


class CheckDetail(CheckerView):
    """A stretch that you have taken."""

    @extend_schema(responses=serializers.CheckClipSerializer)
    def get(self, request: Request, check_id: int, **ids: int) -> Response:
        """Get fresh addresses for the stretch's video."""
        return Response(tasks.fresh_clip(self.checker, check_id))

    @extend_schema(
        request=serializers.CheckAnswerSerializer,
        responses={200: serializers.CheckVersionSerializer, 409: None},
    )
    def post(self, request: Request, check_id: int, **ids: int) -> Response:
        """Say what is in the stretch. That becomes part of the truth."""
        return Response(tasks.save_answer(self.checker, check_id, request.data))


@require_POST
@endpoint
def coder_next(ticket: Ticket, body: Any) -> Answer:
    return tasks.next_stretches(
        Checker.of(ticket), lambda pk: reverse("coder_check", args=[ticket.token, pk])
    )


@require_http_methods(["GET", "POST"])
@endpoint
def coder_check(ticket: Ticket, body: Any, check_id: int) -> Answer:
    """As `CheckDetail`."""
    checker = Checker.of(ticket)
    return tasks.save_answer(checker, check_id, body) if body else tasks.fresh_clip(checker, check_id)
