from django.urls import include, path

from annotator.results.truth import agreement_views, api, editor_views, reconciling, views

pages = [
    path("agreement/", agreement_views.agreement, name="agreement"),
    path("agreement/moments/", agreement_views.moments, name="moments"),
    path("agreement/reconcile/", reconciling.reconcile, name="reconcile"),
    path("annotators/", views.annotators, name="annotators"),
    path("annotators/<int:annotator_id>/", views.annotator, name="annotator"),
    path("references/<int:chunk_id>/", editor_views.reference, name="reference"),
    path("timelines/<int:video_id>/correct/", editor_views.correct, name="correct"),
]
routes = [
    path("consensus/", api.ConsensusList.as_view(), name="api_consensus_list"),
    path("videos/<int:video_id>/consensus/", api.ConsensusDetail.as_view(), name="api_consensus"),
    path("videos/<int:video_id>/correction/", api.CorrectionDetail.as_view(), name="api_correction"),
    path("videos/<int:video_id>/disputes/", api.Disputes.as_view(), name="api_disputes"),
    path("references/", api.ReferenceList.as_view(), name="api_references"),
    path("chunks/<int:chunk_id>/reference/", api.ReferenceDetail.as_view(), name="api_reference"),
    path("agreement/", api.AgreementDetail.as_view(), name="api_agreement"),
    path("profiles/", api.ProfileList.as_view(), name="api_profiles"),
    path("profiles/<int:annotator_id>/exclusion/", api.ExclusionDetail.as_view(), name="api_exclusion"),
]
urlpatterns = [
    path("studies/<int:study_id>/", include(pages)),
    path("api/studies/<int:study_id>/", include(routes)),
]
