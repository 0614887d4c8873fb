"""Opening Redis, and the version of the records in it."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from redis.asyncio import Redis
from redis.asyncio.sentinel import MasterNotFoundError
from redis.exceptions import AuthenticationError, RedisError

from bot.runtime.errors import SetupError
from bot.storage.clients import open_client

FORMAT_KEY = "cs:format"
FORMAT_VERSION = b"1"
_PROBE_KEY = "cs:probe"

_RUNNING = "check that REDIS_URL names a running Redis 7.2 or later, or unset it for the embedded one"
_TRUST = "use the host name on its certificate, and add ?ssl_ca_certs=FILE for a private authority"


@asynccontextmanager
async def open_redis(url: str) -> AsyncIterator[Redis]:
    async with AsyncExitStack() as stack:
        try:
            redis = await stack.enter_async_context(open_client(url))
            stored = await redis.set(FORMAT_KEY, FORMAT_VERSION, nx=True, get=True)
        except (ValueError, TypeError):
            raise SetupError(
                "REDIS_URL is wrong: write it as redis://host:6379/0, "
                "or as redis+sentinel://host1:26379,host2:26379/service."
            ) from None
        except AuthenticationError:
            raise SetupError("Redis refused the login: correct the user and password in REDIS_URL.") from None
        except MasterNotFoundError:
            raise SetupError(
                "No Sentinel in REDIS_URL names a master for that service: check the hosts, "
                "the service's name and `sentinel_password`."
            ) from None
        except RedisError as error:
            fix = _TRUST if "CERTIFICATE_VERIFY_FAILED" in str(error) else _RUNNING
            raise SetupError(f"Redis can't be used ({str(error).rstrip('.')}): {fix}.") from None
        if stored not in (None, FORMAT_VERSION):
            raise SetupError("The Redis at REDIS_URL holds a newer Countersign's records: upgrade this one.")
        yield redis


async def try_a_write(redis: Redis) -> None:
    """A Redis that is full, a replica, or short of replicas answers PING, and yet stores no message."""
    await redis.set(_PROBE_KEY, 1, px=1)
