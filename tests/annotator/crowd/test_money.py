from hypothesis import given
from hypothesis import strategies as st

from annotator.crowd.money import decimal_text, hourly_cents, money_text, reward_for, to_cents


def test_amounts_are_written_with_two_decimals():
    assert [decimal_text(cents) for cents in (0, 5, 30, 3000)] == ["0.00", "0.05", "0.30", "30.00"]
    assert money_text(125_000, "GBP") == "£1,250.00"


@given(st.integers(0, 10**10))
def test_an_amount_survives_being_written(cents):
    assert to_cents(decimal_text(cents)) == cents


@given(st.integers(1, 5000), st.integers(1, 20_000))
def test_the_reward_for_a_rate_is_the_least_that_reaches_it(rate, seconds):
    reward = reward_for(rate, seconds)
    assert hourly_cents(reward - 1, seconds) < rate <= hourly_cents(reward, seconds)


def test_the_sign_stands_before_the_currency():
    assert money_text(-228, "USD") == "\N{MINUS SIGN}$2.28"
