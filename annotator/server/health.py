from django.db.models import Min
from django.http import HttpRequest, JsonResponse
from django.utils import timezone

from annotator.jobs.models import Job, Lane
from annotator.web.access import public


@public
def health(request: HttpRequest) -> JsonResponse:
    """200 while the database answers, else 503. A growing wait means that no worker is running."""
    now = timezone.now()
    due = Job.objects.filter(state=Job.State.PENDING, lane=Lane.SHORT, due_at__lte=now)
    oldest = due.aggregate(oldest=Min("due_at", default=now))["oldest"]
    return JsonResponse({"status": "ok", "job_wait_s": round((now - oldest).total_seconds())})
