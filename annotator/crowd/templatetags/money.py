from django import template

from annotator.crowd.money import decimal_text, shown

register = template.Library()
register.filter("money", shown)  # {{ cents|money:currency }}
register.filter("decimal", decimal_text)
