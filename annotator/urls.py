from django.urls import include, path

APPS = [
    "work",  # first, as its routes are the busiest
    "web",
    "accounts",
    "studies",
    "results.truth",
    "results.summaries",
    "results.detection",
    "results.checking",
    "results.gaze",
    "results.highlights",
    "results.exchange",
    "crowd",
    "dashboard",
    "downloads",
    "server",
    "demo",
]

urlpatterns = [path("", include(f"annotator.{app}.urls")) for app in APPS]

handler400 = handler403 = handler404 = "annotator.web.errors.answer_early_error"
handler500 = "annotator.web.errors.answer_crash"
