"""How much the demo downloads, from an empty cache, before it takes plain words.

A proxy on this machine counts what arrives. The demo is usable once the privacy filter is ready, which is
when the next download begins.
"""

import asyncio
import os
import sys
import tempfile
from contextlib import asynccontextmanager, suppress
from pathlib import Path


class Meter:
    def __init__(self):
        self.received = 0

    async def tunnel(self, reader, writer):
        host, port = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode().rsplit(":", 1)
        far_reader, far_writer = await asyncio.open_connection(host, int(port))
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with suppress(asyncio.CancelledError):  # the demo is stopped in the middle of a download
            await asyncio.gather(self._copy(reader, far_writer, False), self._copy(far_reader, writer, True))

    async def _copy(self, reader, writer, counts):
        with suppress(ConnectionError):
            while data := await reader.read(1 << 20):
                self.received += len(data) * counts
                writer.write(data)
                await writer.drain()
        writer.close()


@asynccontextmanager
async def new_demo(meter, port):
    with tempfile.TemporaryDirectory() as folder:
        proxy = await asyncio.start_server(meter.tunnel, "127.0.0.1", 0)
        environment = dict.fromkeys(("XDG_CACHE_HOME", "HF_HOME", "COUNTERSIGN_DATA_DIR"), folder)
        environment["HTTPS_PROXY"] = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        demo = await asyncio.create_subprocess_exec(
            Path(sys.executable).with_name("countersign"),
            *("demo", "--no-browser", f"--port={port}"),
            cwd=folder,
            env=os.environ | environment,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        try:
            yield demo
        finally:
            demo.terminate()
            await demo.communicate()
            proxy.close()


async def until_usable(demo):
    async for line in demo.stdout:
        if b"Downloading the model that searches" in line or b"Downloading the model that checks" in line:
            return
    raise SystemExit("The demo stopped.")


async def main():
    meter = Meter()
    async with new_demo(meter, port=3917) as demo:
        await until_usable(demo)
        print(f"before plain words: {meter.received / 1e6:.0f} MB")


if __name__ == "__main__":
    asyncio.run(main())
