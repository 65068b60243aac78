from typing import Any

from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotator.accounts.views import researcher
from annotator.results.api import attachment
from annotator.results.detection import library, queries, serializers
from annotator.results.detection.models import Evaluation, TrainedModel
from annotator.results.detection.predictions import VisiblePrediction, video_predictions
from annotator.studies.access import StudyAPIView
from annotator.web.api import validated
from engine.detection.figures import LONG_HEADER, long_rows
from engine.formats.safe_csv import table_bytes


class ModelView(StudyAPIView):
    serializer_class: type[Serializer[Any]] = serializers.TrainedModelSerializer

    def model(self) -> TrainedModel:
        return get_object_or_404(self.study.trained_models, pk=self.kwargs["model_id"])

    def card(self, model: TrainedModel, status: int = 200) -> Response:
        return Response(self.get_serializer(*queries.model_cards(self.study, [model])).data, status)


class ModelList(ModelView):
    @extend_schema(
        operation_id="studies_models_list", responses=serializers.TrainedModelSerializer(many=True)
    )
    def get(self, request: Request, **ids: int) -> Response:
        """The study's models, newest first."""
        cards = queries.model_cards(self.study, self.paginate_queryset(self.study.trained_models.all()) or [])
        return self.get_paginated_response(self.get_serializer(cards, many=True).data)

    @extend_schema(
        request=serializers.TrainingSerializer, responses={202: serializers.TrainedModelSerializer}
    )
    def post(self, request: Request, **ids: int) -> Response:
        """Train a model on the study's truth, and predict every video with it."""
        options = validated(serializers.TrainingSerializer, request.data)
        return self.card(library.request_training(self.study, **options), 202)


class ModelUpload(ModelView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=serializers.ModelFileSerializer, responses={202: serializers.TrainedModelSerializer}
    )
    def post(self, request: Request, **ids: int) -> Response:
        """Add a model from another study or from `linger train`. Its job fails if the file is not sound."""
        options = validated(serializers.ModelFileSerializer, request.data)
        return self.card(library.add_model_file(self.study, **options), 202)


class ModelDetail(ModelView):
    def get(self, request: Request, **ids: int) -> Response:
        """One model. Ask again until its job is null, or has failed."""
        return self.card(self.model())

    def delete(self, request: Request, **ids: int) -> Response:
        """Delete a model and its predictions."""
        library.delete_model(self.model())
        return Response(status=204)


class ModelFile(ModelView):
    @extend_schema(responses={302: None})
    def get(self, request: Request, **ids: int) -> HttpResponse:
        """Redirects to the model's file."""
        return HttpResponseRedirect(library.download_url(self.model()))


class ModelPredictions(ModelView):
    serializer_class = serializers.PredictionSerializer

    @extend_schema(responses=serializers.PredictionSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """A model's intervals, for each video and label."""
        rows = self.model().predictions.select_related("video").defer("scores").order_by("video__name", "pk")
        rows = rows.prefetch_related("video__study")
        page = [VisiblePrediction(row, row.video) for row in self.paginate_queryset(rows) or []]
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class VideoPredictions(StudyAPIView):
    pagination_class = None

    @extend_schema(responses=serializers.PredictionCurveSerializer(many=True))
    def get(self, request: Request, video_id: int, **ids: int) -> Response:
        """A video's scores and intervals: by the chosen model, and then by the newest others."""
        predictions = video_predictions(get_object_or_404(self.study.videos, pk=video_id))
        return Response(serializers.PredictionCurveSerializer(predictions, many=True).data)


class ModelChoice(StudyAPIView):
    serializer_class = serializers.ModelChoiceSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """The chosen model, and whether the chunks that it is least sure of go out first."""
        return Response(self.get_serializer(queries.choice_of(self.study)).data)

    def patch(self, request: Request, **ids: int) -> Response:
        """Choose a model, or the order in which chunks go out."""
        changes = validated(serializers.ModelChoiceSerializer, request.data)
        if "model_id" in changes:
            library.choose(get_object_or_404(self.study.trained_models, pk=changes["model_id"]))
        if "least_sure_first" in changes:
            library.set_least_sure_first(self.study, changes["least_sure_first"])
        return self.get(request)


class EvaluationView(StudyAPIView):
    serializer_class = serializers.EvaluationSerializer

    def evaluation(self, **conditions: bool) -> Evaluation:
        return get_object_or_404(self.study.evaluations, pk=self.kwargs["evaluation_id"], **conditions)

    def card(self, evaluation: Evaluation, status: int = 200) -> Response:
        return Response(self.get_serializer(*queries.evaluation_cards(self.study, [evaluation])).data, status)


class EvaluationList(EvaluationView):
    @extend_schema(
        operation_id="studies_evaluations_list", responses=serializers.EvaluationSerializer(many=True)
    )
    def get(self, request: Request, **ids: int) -> Response:
        """The study's evaluations, newest first."""
        page = (
            self.paginate_queryset(
                self.study.evaluations.select_related("test_study").defer("figures", "plots")
            )
            or []
        )
        cards = queries.evaluation_cards(self.study, page)
        return self.get_paginated_response(self.get_serializer(cards, many=True).data)

    @extend_schema(
        request=serializers.EvaluatingSerializer, responses={202: serializers.EvaluationSerializer}
    )
    def post(self, request: Request, **ids: int) -> Response:
        """Compare methods on videos that they did not train on."""
        options = validated(serializers.EvaluatingSerializer, request.data)
        if options["split"] not in (splits := queries.split_names(self.study)):
            raise ValidationError({"split": [f"Choose from: {', '.join(splits)}."]})
        if "test_study" in options:
            others = queries.studies_to_test_on(self.study, researcher(request))
            options["test_study"] = get_object_or_404(others, pk=options["test_study"])
        return self.card(library.request_evaluation(self.study, **options), 202)


class EvaluationDetail(EvaluationView):
    def get(self, request: Request, **ids: int) -> Response:
        """One evaluation. Ask again until it is ready, or its job has failed."""
        return self.card(self.evaluation())

    def delete(self, request: Request, **ids: int) -> Response:
        """Delete an evaluation."""
        library.delete_evaluation(self.evaluation())
        return Response(status=204)


class EvaluationFigures(EvaluationView):
    @extend_schema(responses=dict)
    def get(self, request: Request, **ids: int) -> Response:
        """All figures and curves, as `linger evaluate --json` prints them."""
        return Response(queries.figures_of(self.evaluation(ready=True)))


class EvaluationTable(EvaluationView):
    @extend_schema(responses={(200, "text/csv"): str})
    def get(self, request: Request, evaluation_id: int, **ids: int) -> HttpResponse:
        """The figures by method and fold, as `linger evaluate -o` writes them."""
        table = table_bytes(LONG_HEADER, long_rows(queries.figures_of(self.evaluation(ready=True))))
        return attachment(f"evaluation-{evaluation_id}.csv", table, "text/csv")
