from django import template

from annotator.crowd.money import decimal_text, money_text

register = template.Library()
register.filter("money", money_text)  # {{ cents|money:currency }}
register.filter("decimal", decimal_text)
