import pytest

from bot.privacy.keyring import Unreadable, open_keyring
from bot.runtime.errors import SetupError

FIRST, SECOND, THIRD = (letter * 32 for letter in "abc")


async def test_a_wrong_secret_stops_start_up_and_names_the_fix(redis):
    await open_keyring(redis, FIRST)
    with pytest.raises(SetupError, match=r"COUNTERSIGN_SECRET.*COUNTERSIGN_PREVIOUS_SECRET"):
        await open_keyring(redis, SECOND, THIRD)
    await open_keyring(redis, FIRST)


async def test_after_two_rotations_old_records_open_and_old_secrets_open_nothing_new(redis):
    first = await open_keyring(redis, FIRST)
    await open_keyring(redis, SECOND, FIRST)
    await open_keyring(redis, THIRD, SECOND)
    third = await open_keyring(redis, THIRD)

    assert third.open(first.seal(b"old", "record"), "record") == b"old"
    assert third.digest("customer", "1") == first.digest("customer", "1")
    with pytest.raises(Unreadable):
        first.open(third.seal(b"new", "record"), "record")
    with pytest.raises(SetupError):
        await open_keyring(redis, FIRST)


async def test_what_is_sealed_for_one_record_does_not_open_as_another(keyring):
    with pytest.raises(Unreadable):
        keyring.open(keyring.seal(b"value", "one"), "another")
