from django.urls import include, path

from annotator.results.detection import api, views

pages = [
    path("models/", views.models, name="models"),
    path("models/upload/", views.upload_model, name="upload_model"),
    path("models/order/", views.order_chunks, name="order_chunks"),
    path("models/<int:model_id>/choose/", views.choose_model, name="choose_model"),
    path("models/<int:model_id>/delete/", views.delete_model, name="delete_model"),
    path("evaluation/", views.evaluation, name="evaluation"),
    path("evaluation/<int:evaluation_id>/", views.evaluation, name="evaluation"),
    path("evaluation/<int:evaluation_id>/delete/", views.delete_evaluation, name="delete_evaluation"),
]
routes = [
    path("models/", api.ModelList.as_view(), name="api_models"),
    path("models/upload/", api.ModelUpload.as_view(), name="api_model_upload"),
    path("models/choice/", api.ModelChoice.as_view(), name="api_model_choice"),
    path("models/<int:model_id>/", api.ModelDetail.as_view(), name="api_model"),
    path("models/<int:model_id>/file/", api.ModelFile.as_view(), name="api_model_file"),
    path("models/<int:model_id>/predictions/", api.ModelPredictions.as_view(), name="api_model_predictions"),
    path("videos/<int:video_id>/predictions/", api.VideoPredictions.as_view(), name="api_video_predictions"),
    path("evaluations/", api.EvaluationList.as_view(), name="api_evaluations"),
    path("evaluations/<int:evaluation_id>/", api.EvaluationDetail.as_view(), name="api_evaluation"),
    path(
        "evaluations/<int:evaluation_id>/json/", api.EvaluationFigures.as_view(), name="api_evaluation_json"
    ),
    path("evaluations/<int:evaluation_id>/csv/", api.EvaluationTable.as_view(), name="api_evaluation_csv"),
]
urlpatterns = [
    path("studies/<int:study_id>/", include(pages)),
    path("api/studies/<int:study_id>/", include(routes)),
]
