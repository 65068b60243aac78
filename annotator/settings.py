"""Django's settings. Whatever differs between installations comes from `environment`."""

from datetime import timedelta
from importlib.metadata import version
from pathlib import Path

import frontend
from annotator import environment
from annotator.web.api_groups import TAGS

DATA_DIR = environment.data_folder()
FRONTEND_DIR = Path(frontend.__file__).parent
# A wheel installs the manual beside the packages, as linger_manual. In a checkout it is docs/.
_INSTALLED_MANUAL = FRONTEND_DIR.with_name("linger_manual")
MANUAL_DIR = _INSTALLED_MANUAL if _INSTALLED_MANUAL.is_dir() else FRONTEND_DIR.with_name("docs")
PUBLIC_URL = environment.public_url()
REDIS_URL = environment.address("REDIS_URL", ("redis", "rediss"), "redis://host:6379/0")
SECRET_KEY = environment.secret_key(DATA_DIR)
DATABASES = {"default": environment.database(DATA_DIR)}
STORAGES = {
    "default": environment.media_storage(DATA_DIR),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
PIPELINE = "annotator.pipeline"

INSTALLED_APPS = [
    "annotator.web",  # first, as it rewords fields before any form is defined
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.forms",
    "axes",
    "drf_spectacular",
    "annotator.accounts",
    "annotator.jobs",
    "annotator.studies",
    "annotator.work",
    "annotator.results.truth",
    "annotator.results.detection",
    "annotator.results.checking",
    "annotator.results.gaze",
    "annotator.results.highlights",
    "annotator.results.exchange",
    "annotator.crowd",
    "annotator.dashboard",
    "annotator.downloads",
]
MIDDLEWARE = [
    "django.middleware.gzip.GZipMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "annotator.web.middleware.BrowserPolicy",
    "annotator.web.middleware.RoomToDelete",
    "annotator.web.once.SentOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.web.middleware.EarlyRefusals",
    "django.contrib.messages.middleware.MessageMiddleware",
    "annotator.web.held_forms.HeldForms",
    "annotator.web.middleware.ReadableErrors",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotator.urls"
CSRF_FAILURE_VIEW = "annotator.web.held_forms.stale_form"
STATIC_URL = "/static/"
FORM_RENDERER = "annotator.web.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [FRONTEND_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["annotator.web.tags", "django.templatetags.static"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

# Who gets in
AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "annotator.accounts.passwords.LongEnough", "OPTIONS": {"min_length": 10}},
    {"NAME": "annotator.accounts.passwords.Uncommon"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "studies"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # a whole lab may share one address
AXES_USERNAME_CALLABLE = "annotator.accounts.passwords.account_tried"
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_USERNAME_FORM_FIELD = "username"
AXES_DISABLE_ACCESS_LOG = True

ALLOWED_HOSTS = environment.allowed_hosts()
SECURE_REFERRER_POLICY = "strict-origin"  # paths hold tokens
if PUBLIC_URL:
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600

DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 2500
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "annotator.web.spool.SpoolHandler",
]
MAX_FORM_FILE_BYTES = 320 * 2**20  # label and model files; videos come in pieces, by a route of their own

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.accounts.authentication.PersonalToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["annotator.web.api.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["annotator.web.api.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,  # no OPTIONS: the schema describes the API
    "DEFAULT_PAGINATION_CLASS": "annotator.web.api.Pages",
    "DEFAULT_SCHEMA_CLASS": "annotator.web.api_docs.Schema",
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": "3000/min"},
    "EXCEPTION_HANDLER": "annotator.web.errors.answer_api_error",
    "NUM_PROXIES": 0,  # the server has already read the forwarding headers of proxies that it trusts
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Linger",
    "DESCRIPTION": "Make a personal token on your account page, and send `Authorization: Bearer TOKEN`.",
    "TAGS": TAGS,
    "ENUM_NAME_OVERRIDES": {"MemberRoleEnum": "annotator.studies.models.Member.Role"},
    "VERSION": version("linger-video"),
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"redacted": {"()": "annotator.web.logs.Redacted"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "redacted"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "axes": {"level": "ERROR"},  # it would log what people type as their name, at times a password
    },
}
