from django.urls import path

from annotator.results.exchange import api, views

PAGES = "studies/<int:study_id>/files/"
API = "api/studies/<int:study_id>/"

urlpatterns = [
    path(PAGES, views.files, name="files"),
    path(PAGES + "imports/<int:import_id>/", views.import_page, name="import"),
    path(API + "marks/", api.Marks.as_view(), name="api_marks"),
    path(API + "imports/", api.ImportList.as_view(), name="api_imports"),
    path(API + "imports/<int:import_id>/", api.ImportDetail.as_view(), name="api_import"),
    path(API + "imports/<int:import_id>/confirm/", api.ConfirmImport.as_view(), name="api_confirm_import"),
    path(API + "imports/<int:import_id>/undo/", api.UndoImport.as_view(), name="api_undo_import"),
]
