import pytest

RATES = [
    {"service": "Parcel", "countries": ["Germany", "fr"], "base": 4.9, "per_kg": 1.1, "max_kg": 10},
    {"service": "Letter", "countries": ["DE"], "base": 2, "max_kg": 0.5},
]


@pytest.mark.parametrize(
    "destination", ["Berlin", "柏林", "de", "Köln, Germany", "Ringweg 2, 50667 Köln, DE"]
)
async def test_a_quote_counts_each_kilogram_begun(counter, destination):
    counter.follows(shipping={"rates": RATES})

    view = await counter.ok("quote_shipping", destination=destination, weight_kg=2.1)

    assert (view.country, [(rate.service, rate.price) for rate in view.rates]) == (
        "Germany",
        [("Parcel", "$8.20")],
    )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"destination": "France"}, "I need the parcel's weight."),
        ({"destination": "France", "weight_kg": 11}, "at most 10 kg"),
        ({"destination": "Japan", "weight_kg": 1}, "no service to Japan"),
        ({"destination": "Dover, DE", "weight_kg": 1}, "the destination's country"),
    ],
)
async def test_no_quote_is_made_up(counter, arguments, reason):
    counter.follows(shipping={"rates": RATES})

    assert reason in await counter.refused("quote_shipping", **arguments)


async def test_example_rates_say_that_they_are(counter):
    assert "example rates" in (await counter.ok("quote_shipping", destination="Berlin", weight_kg=3)).source
