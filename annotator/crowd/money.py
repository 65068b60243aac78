"""Amounts are whole cents (or pence) everywhere. Decimals exist only in text."""

from decimal import Decimal

SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


def decimal_text(cents: int) -> str:
    """1250 -> "12.50"."""
    return str(Decimal(cents).scaleb(-2))


def to_cents(amount: str | Decimal) -> int:
    """The inverse of `decimal_text`."""
    return round(Decimal(amount).scaleb(2))


def money_text(cents: int, currency: str) -> str:
    """125000, "GBP" -> "£1,250.00"."""
    sign = "\N{MINUS SIGN}" if cents < 0 else ""
    return f"{sign}{SYMBOLS.get(currency, f'{currency} ')}{Decimal(abs(cents)).scaleb(-2):,}"


def divided_up(dividend: int, divisor: int) -> int:
    """Division that rounds up, so that an estimate of a cost is never too low."""
    return -(-dividend // divisor)


def hourly_cents(reward_cents: int, seconds: int) -> int:
    """Rounded down, so that pay just under a minimum never appears to reach it."""
    return reward_cents * 3600 // max(seconds, 1)


def reward_for(hourly_cents: int, seconds: int) -> int:
    """The least reward that reaches an hourly rate."""
    return divided_up(hourly_cents * seconds, 3600)
