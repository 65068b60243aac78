from django.urls import path
from django.views.decorators.cache import cache_page
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotator.web.access import public
from annotator.web.manual import show_manual

schema = cache_page(3600)(SpectacularAPIView.as_view(authentication_classes=[]))
docs = SpectacularSwaggerSplitView.as_view(url_name="schema", authentication_classes=[])

urlpatterns = [
    path("api/schema/", public(require_safe(schema)), name="schema"),
    path("api/docs/", public(require_safe(docs)), name="api_docs"),
    path("manual/", public(require_safe(show_manual)), name="manual"),
    path("manual/<path:manual_path>", public(require_safe(show_manual)), name="manual"),
]
