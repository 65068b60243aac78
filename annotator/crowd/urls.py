from django.urls import include, path

from annotator.crowd import api
from annotator.crowd.views import payments, recruit, review, visitors

app_name = "crowd"
RECRUIT = "studies/<int:study_id>/recruit/"
REVIEW = "studies/<int:study_id>/review/"

routes = [
    path("reviews/", api.ReviewList.as_view(), name="api_reviews"),
    path("reviews/<int:assignment_id>/", api.ReviewDetail.as_view(), name="api_review"),
    path("decisions/", api.Decisions.as_view(), name="api_decisions"),
]
urlpatterns = [
    path("api/studies/<int:study_id>/", include(routes)),
    path("join/<slug:token>/", visitors.join, name="join"),
    path("finish/<slug:token>/", visitors.finish, name="finish"),
    path(RECRUIT, recruit.overview, name="recruit"),
    path(f"{RECRUIT}new/<slug:platform>/", recruit.new, name="new"),
    path(f"{RECRUIT}<int:recruitment_id>/", recruit.detail, name="recruitment"),
    path(f"{RECRUIT}<int:recruitment_id>/places/", recruit.more_places, name="places"),
    path(f"{RECRUIT}<int:recruitment_id>/to-pay.csv", payments.to_pay, name="to_pay"),
    path(f"{RECRUIT}ledger/", payments.entries, name="ledger"),
    path(f"{RECRUIT}ledger/<int:entry_id>/", payments.resolve, name="resolve"),
    path(f"{RECRUIT}decisions.csv", payments.decisions, name="decisions"),
    path(REVIEW, review.waiting, name="review"),
    path(f"{REVIEW}unflagged/", review.approve_unflagged, name="approve_unflagged"),
    path(f"{REVIEW}clips/<int:assignment_id>/", review.clip, name="clip"),
    path(f"{REVIEW}chunks/<int:assignment_id>/", review.assignment, name="assignment"),
    path(f"{REVIEW}work/<slug:key>/", review.judge, name="judge"),
]
