from django.urls import include, path

APPS = [
    "web",
    "accounts",
    "studies",
    "work",
    "results.truth",
    "results.detection",
    "results.gaze",
    "results.highlights",
    "results.exchange",
    "crowd",
    "dashboard",
    "server",
    "demo",
]

urlpatterns = [path("", include(f"annotator.{app}.urls")) for app in APPS]
