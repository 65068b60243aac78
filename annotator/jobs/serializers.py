from rest_framework import serializers

from annotator.jobs.models import Job


class JobSerializer(serializers.ModelSerializer[Job]):
    state = serializers.CharField(help_text="pending, running, done, failed or cancelled")
    seconds_left = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Job
        fields = ["id", "title", "state", "progress", "seconds_left", "error", "started_at", "finished_at"]
