from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    """`{{ form }}` and `{{ form.field.as_field_group }}` in the markup that the style sheet expects."""

    field_template_name = "forms/field.html"
    form_template_name = "forms/form.html"
