from django.urls import path
from django.views.decorators.cache import cache_page
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotator.web.access import public

urlpatterns = [
    path("api/schema/", public(cache_page(3600)(SpectacularAPIView.as_view())), name="schema"),
    path("api/docs/", public(SpectacularSwaggerSplitView.as_view(url_name="schema")), name="api_docs"),
]
