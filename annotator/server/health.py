from django.db.models import Count, Min
from django.http import HttpRequest, JsonResponse
from django.utils import timezone

from annotator.jobs.turns import due_jobs
from annotator.web.access import public


@public
def health(request: HttpRequest) -> JsonResponse:
    """200 while the database answers, else 503. It tells how long jobs have been waiting, and where."""
    lanes = due_jobs().values_list("lane").annotate(Count("pk"), Min("due_at"))
    waiting = {
        lane: {"jobs": jobs, "wait_s": round((timezone.now() - due_at).total_seconds())}
        for lane, jobs, due_at in lanes
    }
    wait_s = max((lane["wait_s"] for lane in waiting.values()), default=0)
    return JsonResponse({"status": "ok", "job_wait_s": wait_s} | ({"waiting": waiting} if wait_s else {}))
