from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessonrun.prose.reading.offers import Pricing, read_offer

YEARLY = Pricing("€m", Decimal("2.9"), "year", ("kit", "boards"))


@pytest.mark.parametrize(
    ("said", "offer"),
    [
        ("It is €2.9m a year.", "2.9"),
        ("Say 2,9 million euros.", "2.9"),
        ("EUR 2,900,000 it is.", "2.9"),
        ("Shall we say 2.8?", "2.8"),
        ("I can move from €3.2m to €3m.", "3"),
        ("It is €3m; I will not go to €2m.", "3"),
        ("It is €10m.", "10"),
        ("It is €4m, and our rival charges €3m.", "4"),
        ("€3m, down from €4m.", "3"),
        ("It is €3.6m, but for three years I could do €3.1m.", "3.1"),
        ("I cannot go below €2.8m.", "2.8"),
        ("I will not go as low as €2.8m.", None),
        ("Sign for 3 years.", None),
        ("We reach 1.2 million fans, worth €10.3 each.", None),
        ("We earn €800m, and engagement is 80.2.", None),
        ("I can take 3% off.", None),
        ("It is $3m.", None),
        ("I propose €9m over three years.", "3"),
        ("Fifteen million euros, spread across five seasons.", "3"),
        ("A four-year contract worth €12.4m altogether.", "3.1"),
        ("Three-year deal, €9m a year.", "9"),
        ("€2.9m for three years.", "2.9"),
        ("The whole thing is €250k a month.", "3"),
        ("Two and three-quarter million a season.", "2.75"),
        ("Two point six million for everything.", "2.6"),
        ("The boards are €2.8m.", None),
        ("The kit costs €1.2m and the boards €800k.", None),
        ("The sleeve alone would be €2.8m.", None),
        ("Boards €1.4m, kit €1.5m: €2.9m for the lot.", "2.9"),
        ("I will include the boards for €3m.", "3"),
        ("The other clubs are asking €2.2m.", None),
        ("I know your budget is €3.2m.", None),
        ("Let us knock €200k off.", None),
        ("It is €3m. A similar deal costs €5m.", "3"),
        ("The list price is €4m.", None),
        ("We paid €4m for it, but you can have it for €3m.", "3"),
        ("A new deal at €3m would suit us.", "3"),
    ],
)
def test_offers_are_told_from_other_numbers(said, offer):
    assert read_offer(said, YEARLY) == (offer and Decimal(offer))


@pytest.mark.parametrize(
    ("said", "offer"),
    [
        ("Let us knock €200k off.", "3.3"),
        ("I can take 10% off.", "3.15"),
        ("I can take €0.4m off my €3.4m asking price.", "3"),
        ("I can take €500k off, which makes €3m.", "3"),
        ("I won't knock €200k off.", None),
        ("We are 3 off the top of the league.", None),
        ("I can take €9m off.", None),
    ],
)
def test_a_cut_comes_off_the_price_that_it_names_or_the_standing_offer(said, offer):
    assert read_offer(said, YEARLY, Decimal("3.5")) == (offer and Decimal(offer))


@given(st.decimals("1.5", "6", places=1), st.integers(2, 6))
def test_a_total_over_some_years_is_its_yearly_price(yearly, years):
    assert read_offer(f"I can do €{yearly * years}m over {years} years.", YEARLY) == yearly


@given(
    st.lists(st.sampled_from(["€0m", "3", "2.5m", "a", "year", "over", "0", "kit", ",", "every"]))
)
def test_no_jumble_of_amounts_breaks_it(words):
    offer = read_offer(" ".join(words), YEARLY)
    assert offer is None or offer > 0


def test_without_a_period_an_amount_stands_as_it_is_named():
    assert read_offer("€9m over three years.", Pricing("€m", Decimal(8))) == 9
