from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.studies.access import member
from annotator.studies.models import Study


@member
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "study.html", {"study": study})
