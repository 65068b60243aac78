from django.apps import AppConfig

from annotator.web.wording import reword_fields


class WebConfig(AppConfig):
    name = "annotator.web"

    def ready(self) -> None:
        reword_fields()
