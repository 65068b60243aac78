from django.urls import path

from annotator.server.health import health

urlpatterns = [path("healthz", health, name="health")]
