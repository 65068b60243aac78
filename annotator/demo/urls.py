from django.urls import path

from annotator.demo import entrance

urlpatterns = [path("demo/<str:token>/", entrance.enter, name="demo_entrance")]
