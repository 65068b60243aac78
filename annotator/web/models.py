from django.db import models
from django.utils import timezone


class Receipt(models.Model):
    """Records that a form was sent, and the redirect that answered it. It holds none of the form's values."""

    key = models.CharField(max_length=64, primary_key=True)
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
    location = models.TextField(blank=True)  # blank while the form is being carried out
    cookies = models.JSONField(default=list)  # Set-Cookie headers, kept only for a double click
